//! Work shared between threads only where that pays: starting them costs more than a small module does.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// Maps each item, in parallel if `worth_it`. The results are in the order of the items.
pub fn map<T: Send, R: Send>(items: Vec<T>, worth_it: bool, f: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
    if worth_it && items.len() > 1 {
        items.into_par_iter().map(f).collect()
    } else {
        items.into_iter().map(f).collect()
    }
}

/// Like [`map`], with one `state` for each thread, such as a cache that later items gain from.
pub fn map_with<T: Sync, S, R: Send>(
    items: &[T],
    worth_it: bool,
    state: impl Fn() -> S + Sync,
    f: impl Fn(&mut S, &T) -> R + Sync,
) -> Vec<R> {
    let workers = if worth_it && items.len() > 1 { rayon::current_num_threads().min(items.len()) } else { 1 };
    let next = AtomicUsize::new(0);
    let work = |_| {
        let mut state = state();
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claims.map_while(|index| Some((index, f(&mut state, items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = map((0..workers).collect(), true, work).into_iter().flatten().collect();
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

/// Cuts `items` into runs that each weigh about `run_weight`, so that tiny items do not each become a task.
pub fn runs<T>(items: &[T], run_weight: usize, weight: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let mut total = 0;
    let is_last = |item: &T| {
        total += weight(item);
        let full = total >= run_weight;
        total *= usize::from(!full);
        full
    };
    items.split_inclusive(is_last).collect()
}
