//! An append-only table that many threads read and extend at once.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::arena::Arena;

const SHARDS: usize = 16;

/// An item's index, and enough of its hash to grow the table without visiting the item.
#[derive(Clone, Copy)]
struct Slot {
    index: u32,
    hash: u32,
}

/// A cache line to itself, so that threads in different shards do not slow each other.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<Slot>>);

/// Reading an item takes no lock, and references to items live as long as the table.
pub(super) struct Interner<T, const HEAD: usize = 32> {
    items: Arena<T, HEAD>,
    shards: [Shard; SHARDS],
}

impl<T, const HEAD: usize> Default for Interner<T, HEAD> {
    fn default() -> Self {
        Self { items: Arena::default(), shards: Default::default() }
    }
}

pub(super) fn short_hash(key: &(impl Hash + ?Sized)) -> u32 {
    let hash = FxBuildHasher.hash_one(key);
    (hash ^ (hash >> 32)) as u32
}

/// A stored 32-bit hash as `hashbrown` wants it, which reads both ends of a 64-bit one.
#[inline]
pub fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<T, const HEAD: usize> Interner<T, HEAD> {
    #[inline]
    pub fn get(&self, index: usize) -> &T {
        &self.items[index]
    }

    /// Adds an item that no lookup will find.
    pub fn push_unshared(&self, item: T) -> usize {
        self.items.push(item)
    }

    /// Each item with its index, in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.items.iter()
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    fn shard(&self, hash: u32) -> MutexGuard<'_, HashTable<Slot>> {
        let shard = hash.wrapping_mul(0x9E37_79B9) >> (32 - SHARDS.ilog2());
        self.shards[shard as usize].0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn find<K: Hash + ?Sized>(&self, key: &K, matches: impl Fn(&T) -> bool) -> Option<usize> {
        let hash = short_hash(key);
        let shard = self.shard(hash);
        let slot = shard.find(widen(hash), |slot| slot.hash == hash && matches(self.get(slot.index as usize)))?;
        Some(slot.index as usize)
    }

    /// The index of the item that matches `key`, which `make` turns into an item if there is none.
    pub fn intern_with<K: Hash>(&self, key: K, matches: impl Fn(&T, &K) -> bool, make: impl FnOnce(K) -> T) -> usize {
        let hash = short_hash(&key);
        let mut shard = self.shard(hash);
        let same = |slot: &Slot| slot.hash == hash && matches(self.get(slot.index as usize), &key);
        match shard.entry(widen(hash), same, |slot| widen(slot.hash)) {
            Entry::Occupied(entry) => entry.get().index as usize,
            Entry::Vacant(entry) => {
                let index = self.items.push(make(key));
                entry.insert(Slot { index: index as u32, hash });
                index
            }
        }
    }
}

impl<T: Hash + Eq, const HEAD: usize> Interner<T, HEAD> {
    pub fn intern(&self, item: T) -> usize {
        self.intern_with(item, T::eq, |item| item)
    }
}

impl<T: Hash + Eq + Clone> Interner<Box<[T]>> {
    pub fn intern_slice(&self, items: &[T]) -> usize {
        self.intern_with(items, |stored, items| **stored == **items, Box::from)
    }
}
