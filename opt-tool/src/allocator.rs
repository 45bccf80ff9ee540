//! The process's allocator.

use std::alloc::{GlobalAlloc, Layout};

use mimalloc::MiMalloc;
use waveopt_ir::timing::count_allocation;

/// mimalloc, with the count of bytes that profiles show. Install it with `#[global_allocator]`.
pub struct Allocator;

/// Asks for huge pages inside a large block, which spares most of its page faults. Small blocks go without: there a
/// huge page is mostly empty, and clearing it costs more than a small run does.
#[inline]
fn with_huge_pages(block: *mut u8, size: usize) -> *mut u8 {
    const HUGE_PAGE: usize = 2 << 20;
    if size >= 2 * HUGE_PAGE && !block.is_null() {
        #[cfg(target_os = "linux")]
        #[allow(unsafe_code)]
        // SAFETY: the range lies inside the block, and this advice changes neither its contents nor its mapping.
        unsafe {
            let skipped = block.align_offset(HUGE_PAGE);
            libc::madvise(block.add(skipped).cast(), (size - skipped) / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE);
        }
    }
    block
}

// An allocator cannot be wrapped without `unsafe`.
#[allow(unsafe_code)]
// SAFETY: each method passes its arguments on to `MiMalloc` unchanged, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count_allocation(layout.size());
        // SAFETY: the caller's promises are those that `MiMalloc` needs.
        with_huge_pages(unsafe { MiMalloc.alloc(layout) }, layout.size())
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
