//! Many short lists in one allocation.

/// A list of items for each key in `0..keys`, in the order they were given.
#[derive(Clone, Debug)]
pub struct Adjacency<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Adjacency<T> {
    fn default() -> Self {
        Self { starts: Vec::new(), items: Vec::new() }
    }
}

impl<T: Copy> Adjacency<T> {
    /// Groups `pairs` by key with a counting sort. The iterator is walked twice.
    pub fn new(keys: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let Some((_, filler)) = pairs.clone().next() else {
            return Self::default();
        };
        // Shifted by one place, so that filling a list leaves its cursor at the start of the next.
        let mut starts = vec![0u32; keys + 2];
        pairs.clone().for_each(|(key, _)| starts[key + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = vec![filler; starts[keys + 1] as usize];
        pairs.for_each(|(key, item)| {
            items[starts[key + 1] as usize] = item;
            starts[key + 1] += 1;
        });
        Self { starts, items }
    }

    /// The list of `key`, which is empty for a key out of range.
    #[inline]
    pub fn of(&self, key: usize) -> &[T] {
        match self.starts.get(key..key + 2) {
            Some(&[start, end]) if start < end => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }

    /// The total length of all lists.
    pub fn total(&self) -> usize {
        self.items.len()
    }
}
