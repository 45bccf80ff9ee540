//! Seeded inputs: arguments, and the contents of memory that the program did not write.
//!
//! Memory gets its value when it is first read, so that it can suit the type it is read as: a float of moderate size,
//! an index that is likely in range, a pointer to more such memory. Every run of one seed then sees the same bytes,
//! whatever type it reads them as.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::bytes::byte_mask;
use super::hash::{fraction, mix};
use crate::eval::{Kind, Scalar};

/// The constants of a module, which are likely to matter as inputs.
#[derive(Default, Debug)]
pub(super) struct Constants {
    pub integers: Vec<i64>,
    pub floats: Vec<f64>,
}

/// Sparse memory in aligned words. Only the bytes of each word that `present` covers hold anything.
#[derive(Default)]
pub(super) struct Sparse(FxHashMap<(u32, i64), Word>);

#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    pub present: u64,
    pub bits: u64,
    pub undef: u64,
    pub poison: u64,
}

impl Word {
    fn map(self, f: impl Fn(u64) -> u64) -> Word {
        Word { present: f(self.present), bits: f(self.bits), undef: f(self.undef), poison: f(self.poison) }
    }

    /// This word's bytes where it has them, else the other's.
    pub(super) fn over(self, other: Word) -> Word {
        let (top, below) = (self.map(|plane| plane & self.present), other.map(|plane| plane & !self.present));
        Word {
            present: top.present | below.present,
            bits: top.bits | below.bits,
            undef: top.undef | below.undef,
            poison: top.poison | below.poison,
        }
    }

    pub(super) fn of(kind: Kind, value: Scalar) -> Word {
        let present = byte_mask(kind);
        Word { present, bits: value.bits, undef: value.undef, poison: if value.poison { present } else { 0 } }
    }
}

impl Sparse {
    pub(super) fn read(&self, object: u32, offset: i64, kind: Kind) -> Word {
        let at = |index| self.0.get(&(object, index)).copied().unwrap_or_default();
        let (index, shift) = (offset >> 3, (offset & 7) as u32 * 8);
        let mut word = at(index).map(|plane| plane >> shift);
        if shift + 8 * kind.bytes() > 64 {
            word = word.over(at(index + 1).map(|plane| plane << (64 - shift)));
        }
        word.map(|plane| plane & byte_mask(kind))
    }

    pub(super) fn write(&mut self, object: u32, offset: i64, word: Word) {
        let (index, shift) = (offset >> 3, (offset & 7) as u32 * 8);
        for (index, part) in
            [(index, word.map(|plane| plane << shift)), (index + 1, word.map(|plane| plane.unbounded_shr(64 - shift)))]
        {
            if part.present != 0 {
                let stored = self.0.entry((object, index)).or_default();
                *stored = part.over(*stored);
            }
        }
    }
}

/// What kinds of numbers a seed favours. Most programs only get far on small ones.
#[derive(Clone, Copy)]
struct Profile {
    /// Small integers lie in `least..least + spread`.
    least: u64,
    spread: u64,
    /// Out of 16 numbers, how many are near a constant of the module, and how many are anything at all.
    constants: u64,
    wild: u64,
    /// Ordinary floats lie in `low..high`.
    low: f64,
    high: f64,
}

const fn profile(least: u64, spread: u64, constants: u64, wild: u64, low: f64, high: f64) -> Profile {
    Profile { least, spread, constants, wild, low, high }
}

const PROFILES: [Profile; 8] = [
    profile(1, 7, 0, 0, 0.0, 1.0),
    profile(0, 16, 4, 0, -2.0, 2.0),
    profile(0, 3, 1, 0, -1.0, 1.0),
    profile(0, 8, 5, 4, -8.0, 8.0),
    profile(2, 40, 0, 0, 0.0, 4.0),
    profile(0, 5, 8, 0, -0.25, 1.25),
    profile(1, 4, 0, 0, -0.5, 0.5),
    profile(0, 300, 3, 8, -100.0, 100.0),
];

/// The inputs of one seed.
pub(super) struct Inputs<'c> {
    seed: u64,
    profile: Profile,
    constants: &'c Constants,
    /// The objects outside the program, by key, with what to call them.
    objects: IndexMap<u64, String, FxBuildHasher>,
    contents: Sparse,
    /// Whether any run has asked for an input.
    pub is_used: bool,
}

impl<'c> Inputs<'c> {
    pub(super) fn new(seed: u64, constants: &'c Constants) -> Inputs<'c> {
        let profile = PROFILES[(seed % PROFILES.len() as u64) as usize];
        Inputs { seed, profile, constants, objects: IndexMap::default(), contents: Sparse::default(), is_used: false }
    }

    /// The number of the outside object with this key.
    pub(super) fn object(&mut self, key: u64, name: impl FnOnce() -> String) -> u32 {
        let entry = self.objects.entry(key);
        let index = entry.index();
        entry.or_insert_with(name);
        index as u32
    }

    /// An outside object's key and name.
    pub(super) fn describe(&self, object: u32) -> Option<(u64, &str)> {
        self.objects.get_index(object as usize).map(|(&key, name)| (key, name.as_str()))
    }

    /// What an outside object held before the run.
    pub(super) fn initial(&mut self, object: u32, offset: i64, kind: Kind) -> Word {
        let known = self.contents.read(object, offset, kind);
        if known.present == byte_mask(kind) {
            return known;
        }
        let key = mix(self.describe(object).map_or(0, |(key, _)| key), offset as u64);
        let word = known.over(Word::of(kind, self.value(key, kind, || "memory behind a pointer in an input".into())));
        self.contents.write(object, offset, word);
        word
    }

    /// The input with this key. A pointer leads to a new outside object with the given name.
    pub(super) fn value(&mut self, key: u64, kind: Kind, name: impl FnOnce() -> String) -> Scalar {
        self.is_used = true;
        match kind {
            Kind::Pointer(_) => super::memory::outside_pointer(self.object(key, name)),
            _ => Scalar::new(self.number(key, kind)),
        }
    }

    pub(super) fn salted(&mut self, key: u64) -> u64 {
        self.is_used = true;
        mix(self.seed, key)
    }

    /// The ordinary float that lies this far through the seed's range.
    pub(super) fn ordinary_float(&self, fraction: f64) -> f64 {
        self.profile.low + fraction * (self.profile.high - self.profile.low)
    }

    pub(super) fn number(&mut self, key: u64, kind: Kind) -> u64 {
        let Profile { least, spread, constants, wild, .. } = self.profile;
        let choice = self.salted(key);
        let (roll, variant, random) = (choice % 16, choice >> 4 & 7, mix(choice, 1));
        fn pick<T: Copy>(pool: &[T], random: u64) -> Option<T> {
            pool.get(random as usize % pool.len().max(1)).copied()
        }
        if kind.is_float() {
            let ordinary = self.ordinary_float(fraction(random));
            return kind.round(match pick(&self.constants.floats, random) {
                Some(constant) if roll < constants && variant < 3 => constant,
                Some(constant) if roll < constants => constant * (0.5 + fraction(random)),
                _ if 15 - roll < wild => [0.0, 1.0, ordinary.round(), ordinary / 1024.0][variant as usize % 4],
                _ => ordinary,
            });
        }
        kind.mask()
            & match pick(&self.constants.integers, random) {
                _ if kind.width() == 1 => random,
                Some(constant) if roll < constants => constant.wrapping_add([-1, 1, 0, 0][variant as usize % 4]) as u64,
                _ if 15 - roll < wild && variant < 2 => !(random % spread),
                _ if 15 - roll < wild => random,
                _ => least + random % spread,
            }
    }
}
