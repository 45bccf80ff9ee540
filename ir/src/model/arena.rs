//! An append-only list that many threads read and extend at once.

use std::ops::Index;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Reading takes no lock, and items never move.
///
/// Passes look up a type or a constant for nearly every instruction, and mostly an early one. So the first `HEAD` items
/// lie in one array, which is a third of the work of finding a `boxcar` bucket.
pub(super) struct Arena<T, const HEAD: usize> {
    head: Box<[OnceLock<T>; HEAD]>,
    head_len: AtomicUsize,
    tail: boxcar::Vec<T>,
}

impl<T, const HEAD: usize> Default for Arena<T, HEAD> {
    fn default() -> Self {
        let head: Box<[_]> = std::iter::repeat_with(OnceLock::new).take(HEAD).collect();
        let head = head.try_into().unwrap_or_else(|_| unreachable!("it has HEAD items"));
        Self { head, head_len: AtomicUsize::new(0), tail: boxcar::Vec::new() }
    }
}

impl<T, const HEAD: usize> Arena<T, HEAD> {
    /// Adds an item, and returns its index.
    pub fn push(&self, item: T) -> usize {
        self.push_with(|_| item)
    }

    /// Adds an item that is made from its index.
    pub fn push_with(&self, make: impl FnOnce(usize) -> T) -> usize {
        match self.head_len.try_update(Relaxed, Relaxed, |len| (len < HEAD).then_some(len + 1)) {
            Ok(index) => {
                self.head[index].get_or_init(|| make(index));
                index
            }
            Err(_) => HEAD + self.tail.push_with(|index| make(HEAD + index)),
        }
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        match self.head.get_mut(index) {
            Some(item) => item.get_mut(),
            None => self.tail.get_mut(index - HEAD),
        }
    }

    pub fn len(&self) -> usize {
        self.head_len.load(Relaxed) + self.tail.count()
    }

    /// Each item with its index, in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        let head = self.head[..self.head_len.load(Relaxed)].iter().enumerate();
        let tail = self.tail.iter().map(|(index, item)| (HEAD + index, item));
        head.filter_map(|(index, item)| Some((index, item.get()?))).chain(tail)
    }
}

impl<T, const HEAD: usize> Index<usize> for Arena<T, HEAD> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        match self.head.get(index).and_then(OnceLock::get) {
            Some(item) => item,
            None => in_tail(&self.tail, index.wrapping_sub(HEAD)),
        }
    }
}

/// Out of line, so that each of the many lookups stays short.
#[inline(never)]
fn in_tail<T>(tail: &boxcar::Vec<T>, index: usize) -> &T {
    &tail[index]
}

impl<T: Clone, const HEAD: usize> Clone for Arena<T, HEAD> {
    fn clone(&self) -> Self {
        let copy = Self::default();
        self.iter().for_each(|(_, item)| _ = copy.push(item.clone()));
        copy
    }
}
