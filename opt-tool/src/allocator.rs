//! The process's allocator.

use std::alloc::{GlobalAlloc, Layout};

use mimalloc::MiMalloc;
use waveopt_ir::timing::count_allocation;

/// mimalloc, with the count of bytes that profiles show. Install it with `#[global_allocator]`.
pub struct Allocator;

// An allocator cannot be wrapped without `unsafe`.
#[allow(unsafe_code)]
// SAFETY: each method passes its arguments on to `MiMalloc` unchanged, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count_allocation(layout.size());
        // SAFETY: the caller's promises are those that `MiMalloc` needs.
        unsafe { MiMalloc.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count_allocation(layout.size());
        // SAFETY: as in `alloc`.
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count_allocation(size.saturating_sub(layout.size()));
        // SAFETY: as in `alloc`; `pointer` came from `MiMalloc`.
        unsafe { MiMalloc.realloc(pointer, layout, size) }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as in `realloc`.
        unsafe { MiMalloc.dealloc(pointer, layout) }
    }
}
