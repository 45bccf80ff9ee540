//! The process's allocator.
//!
//! Page faults are a third of a run's time, so memory comes in huge pages. mimalloc spreads even a few blocks over
//! several of those, and clearing them takes as long as reading a shader. So the first blocks are cut from a nursery,
//! one after another, and a small run never needs mimalloc.

// An allocator cannot be written without `unsafe`.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mimalloc::MiMalloc;
use waveopt_ir::timing::count_allocation;

/// mimalloc, with a quick start and the count of bytes that profiles show. Install it with `#[global_allocator]`.
pub struct Allocator;

const HUGE_PAGE: usize = 2 << 20;
const NURSERY_LEN: usize = 2 * HUGE_PAGE;

/// Memory that is given out once, and never taken back.
struct Nursery {
    /// With room to start at a huge page.
    bytes: UnsafeCell<[u8; NURSERY_LEN + HUGE_PAGE]>,
    used: AtomicUsize,
}

// SAFETY: `bytes` is reached only through the blocks of `take`, which the atomic `used` keeps apart.
unsafe impl Sync for Nursery {}

static NURSERY: Nursery = Nursery { bytes: UnsafeCell::new([0; _]), used: AtomicUsize::new(0) };

impl Nursery {
    #[inline]
    fn start(&self) -> *mut u8 {
        self.bytes.get().cast::<u8>().map_addr(|address| address.next_multiple_of(HUGE_PAGE))
    }

    #[inline]
    fn holds(&self, block: *mut u8) -> bool {
        block.addr().wrapping_sub(self.bytes.get().addr()) < NURSERY_LEN + HUGE_PAGE
    }

    /// A block of zeros. The first that does not fit closes the nursery, since the run is no small one.
    #[inline]
    fn take(&self, layout: Layout) -> Option<*mut u8> {
        if self.used.load(Relaxed) >= NURSERY_LEN || layout.align() > HUGE_PAGE {
            return None;
        }
        let end = |used: usize| used.next_multiple_of(layout.align()) + layout.size();
        let used = self.used.update(Relaxed, Relaxed, |used| end(used).min(NURSERY_LEN));
        if used == 0 {
            self.ask_for_huge_pages();
        }
        (end(used) <= NURSERY_LEN).then(|| self.start().wrapping_add(end(used) - layout.size()))
    }

    #[cold]
    fn ask_for_huge_pages(&self) {
        #[cfg(target_os = "linux")]
        // SAFETY: the range lies inside `bytes`, and this advice changes neither its contents nor its mapping.
        unsafe {
            libc::madvise(self.start().cast(), NURSERY_LEN, libc::MADV_HUGEPAGE);
        }
    }
}

// SAFETY: a block is either the nursery's, which is aligned, given out once and valid for ever, or `MiMalloc`'s, and
// only then goes back to it. Counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count_allocation(layout.size());
        // SAFETY: the caller's promises are those that `MiMalloc` needs.
        NURSERY.take(layout).unwrap_or_else(|| unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count_allocation(layout.size());
        // SAFETY: as in `alloc`.
        NURSERY.take(layout).unwrap_or_else(|| unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count_allocation(size.saturating_sub(layout.size()));
        // SAFETY: the caller promises that `block` has `layout`, and that `size` makes a valid one with its alignment.
        // A new block is apart from the old, and both hold the bytes that are copied.
        unsafe {
            if !NURSERY.holds(block) {
                return MiMalloc.realloc(block, layout, size);
            }
            if size <= layout.size() {
                return block;
            }
            let larger = Layout::from_size_align_unchecked(size, layout.align());
            let new = NURSERY.take(larger).unwrap_or_else(|| MiMalloc.alloc(larger));
            if !new.is_null() {
                new.copy_from_nonoverlapping(block, layout.size());
            }
            new
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !NURSERY.holds(block) {
            // SAFETY: any other block came from `MiMalloc`, with this layout.
            unsafe { MiMalloc.dealloc(block, layout) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_keep_their_bytes_and_alignment_as_they_outgrow_the_nursery() {
        let mut blocks = Vec::new();
        for (fill, size) in (1..=60u8).zip((1..).step_by(3001)) {
            let layout = Layout::from_size_align(size, 1 << (fill % 13)).unwrap();
            // SAFETY: no size is zero, and each block is used within its size.
            let grown = unsafe {
                let block = Allocator.alloc_zeroed(layout);
                assert!(std::slice::from_raw_parts(block, size).iter().all(|&byte| byte == 0));
                block.write_bytes(fill, size);
                Allocator.realloc(block, layout, 2 * size)
            };
            assert!(grown.addr().is_multiple_of(layout.align()));
            blocks.push((grown, fill, size, Layout::from_size_align(2 * size, layout.align()).unwrap()));
        }
        assert!(NURSERY.holds(blocks[0].0) && !NURSERY.holds(blocks[59].0));
        for (block, fill, size, layout) in blocks {
            // SAFETY: the first `size` bytes were written, and `layout` is the block's.
            unsafe {
                assert!(std::slice::from_raw_parts(block, size).iter().all(|&byte| byte == fill));
                Allocator.dealloc(block, layout);
            }
        }
    }
}
