//! Decides how many threads a run gets.

use std::num::NonZeroUsize;

/// Below this much input, threads cost more than they save: each has pest parse the same shapes.
const PARALLEL_BYTES: u64 = 160 * 1024;

/// Idle threads look for work in each other's queues, so thousands of them leave no time for it.
const MOST_THREADS_PER_CORE: usize = 8;

/// The `-j` option.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Jobs {
    /// Use N threads, up to 8 a core [default: one a core, or one in all for a small input]
    #[arg(short = 'j', long = "jobs", value_name = "N")]
    pub count: Option<NonZeroUsize>,
}

impl Jobs {
    /// Sets up the pool for several files, which gain from threads however small they are.
    pub fn start_for_batch(self) {
        self.start(u64::MAX);
    }

    /// Sets up rayon's pool for `bytes` of input. This thread is one of the pool's, so a pool of one starts none.
    pub fn start(self, bytes: u64) {
        let count = match self.count {
            Some(count) if count.get() == 1 => 1,
            Some(count) => count.get().min(MOST_THREADS_PER_CORE * cores()),
            None if bytes < PARALLEL_BYTES => 1,
            // Each thread must have enough to read to be worth starting.
            None => cores().min(usize::try_from(bytes / (PARALLEL_BYTES / 2)).unwrap_or(usize::MAX)),
        };
        // This fails only if a program that embeds the tool has a pool already, which then serves.
        _ = rayon::ThreadPoolBuilder::new().num_threads(count).use_current_thread().build_global();
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}
