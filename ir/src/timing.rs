//! Measures time and allocation where they are spent, for whoever is collecting.
//!
//! An analysis wraps its work in [`measure`]. That is one thread-local read unless the thread is inside [`collect`],
//! which is how the pass manager learns which analyses a pass asked for.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A stretch of work on one thread.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    /// What was done.
    pub name: &'static str,
    /// How many measured intervals lie around this one.
    pub depth: u32,
    /// When it began.
    pub start: Instant,
    /// How long it took, inner intervals included.
    pub time: Duration,
    /// The bytes allocated meanwhile; zero unless the allocator calls [`count_allocation`].
    pub allocated: u64,
}

thread_local! {
    /// The depth of the next interval, while collecting.
    static DEPTH: Cell<Option<u32>> = const { Cell::new(None) };
    static INTERVALS: RefCell<Vec<Interval>> = const { RefCell::new(Vec::new()) };
    static THREAD: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Runs `work`, and notes it under `name` if this thread is collecting.
#[inline]
pub fn measure<T>(name: &'static str, work: impl FnOnce() -> T) -> T {
    let open = DEPTH.get().map(|depth| Open::new(name, depth));
    let result = work();
    drop(open);
    result
}

/// Runs `work` and returns its intervals, each after those inside it. The last, called `name`, covers all of `work`.
pub fn collect<T>(name: &'static str, work: impl FnOnce() -> T) -> (T, Vec<Interval>) {
    let first = INTERVALS.with_borrow(Vec::len);
    let open = Open::new(name, 0);
    let result = work();
    drop(open);
    (result, INTERVALS.with_borrow_mut(|intervals| intervals.drain(first..).collect()))
}

/// An interval that ends on drop, so that a panic leaves the depth right.
struct Open {
    interval: Interval,
    outer: Option<u32>,
}

impl Open {
    fn new(name: &'static str, depth: u32) -> Self {
        let outer = DEPTH.replace(Some(depth + 1));
        let allocated = own_counter().load(Relaxed);
        Self { interval: Interval { name, depth, start: Instant::now(), time: Duration::ZERO, allocated }, outer }
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        let time = self.interval.start.elapsed();
        let allocated = own_counter().load(Relaxed) - self.interval.allocated;
        DEPTH.set(self.outer);
        INTERVALS.with_borrow_mut(|intervals| intervals.push(Interval { time, allocated, ..self.interval }));
    }
}

/// A small number for this thread: threads are numbered from 0 as they first ask.
pub fn thread_number() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    THREAD.get().unwrap_or_else(|| {
        let number = NEXT.fetch_add(1, Relaxed);
        THREAD.set(Some(number));
        number
    })
}

/// Each thread counts on a cache line of its own.
#[repr(align(64))]
struct Counter(AtomicU64);

static COUNTERS: [Counter; 256] = [const { Counter(AtomicU64::new(0)) }; 256];
static COUNTING: AtomicBool = AtomicBool::new(false);

fn own_counter() -> &'static AtomicU64 {
    &COUNTERS[thread_number() % COUNTERS.len()].0
}

/// Makes [`count_allocation`] count from now on.
pub fn start_counting_allocations() {
    COUNTING.store(true, Relaxed);
}

/// For a global allocator to call with the size of each allocation. It does not allocate.
#[inline]
pub fn count_allocation(bytes: usize) {
    if COUNTING.load(Relaxed) {
        own_counter().fetch_add(bytes as u64, Relaxed);
    }
}

/// The bytes that all threads have allocated while counting.
pub fn allocated() -> u64 {
    COUNTERS.iter().map(|counter| counter.0.load(Relaxed)).sum()
}
