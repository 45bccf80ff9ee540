//! Things that the text knows by number.

/// Numbers are nearly always dense, and then a lookup is one index. Gaps cost a binary search, and no memory.
pub(super) struct Numbered<T>(Vec<(u32, T)>);

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Numbered<T> {
    /// From entries in any order. A number that is there twice gives its later entry as the error.
    pub fn from_unordered(mut entries: Vec<(u32, T)>) -> Result<Self, T> {
        entries.sort_by_key(|entry| entry.0);
        match entries.windows(2).position(|pair| pair[0].0 == pair[1].0) {
            Some(first) => Err(entries.swap_remove(first + 1).1),
            None => Ok(Self(entries)),
        }
    }

    /// The least number that may be pushed.
    pub fn next(&self) -> u32 {
        self.0.last().map_or(0, |last| last.0.saturating_add(1))
    }

    /// Adds an entry under `number`, or else the next one. Returns false if the number goes backwards.
    #[inline]
    pub fn push(&mut self, number: Option<u32>, item: T) -> bool {
        let next = self.next();
        self.0.push((number.unwrap_or(next), item));
        number.is_none_or(|number| number >= next)
    }

    #[inline]
    pub fn get(&self, number: u32) -> Option<&T> {
        match self.0.get(number as usize) {
            Some((found, item)) if *found == number => Some(item),
            _ => Some(&self.0[self.0.binary_search_by_key(&number, |entry| entry.0).ok()?].1),
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|entry| &entry.1)
    }
}

/// The number that a name without its sigil is, if it is one.
#[inline]
pub(super) fn as_number(name: &str) -> Option<u32> {
    let digit = |number: u32, byte: u8| number.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?);
    name.bytes().try_fold(0, digit)
}
