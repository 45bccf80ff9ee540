//! Typed 32-bit indices, and dense side tables keyed by them.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A typed index into an arena.
pub trait Handle: Copy {
    /// The handle with this index.
    fn from_index(index: usize) -> Self;
    /// The position in the arena.
    fn index(self) -> usize;
}

/// Declares a handle type. It stores its index plus one, so that an `Option` of it is also 32 bits.
macro_rules! handle {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            /// The handle with this index.
            #[inline]
            pub const fn from_index(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }

            /// The position in the arena.
            #[inline]
            pub const fn index(self) -> usize {
                (self.0.get() - 1) as usize
            }
        }

        impl $crate::Handle for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self::from_index(index)
            }

            #[inline]
            fn index(self) -> usize {
                self.index()
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    };
}
pub(crate) use handle;

/// A dense table with a value for every handle. It grows when written to, and unwritten entries hold the default.
#[derive(Clone, Debug)]
pub struct HandleMap<K, V> {
    values: Vec<V>,
    default: V,
    key: PhantomData<fn(K)>,
}

impl<K, V: Default> Default for HandleMap<K, V> {
    fn default() -> Self {
        Self { values: Vec::new(), default: V::default(), key: PhantomData }
    }
}

impl<K: Handle, V: Clone> HandleMap<K, V> {
    /// A table whose entries all start as `default`, with room for `len` of them.
    pub fn filled(len: usize, default: V) -> Self {
        Self { values: vec![default.clone(); len], default, key: PhantomData }
    }

    /// Resets every entry to the default, keeping the memory.
    pub fn clear(&mut self) {
        self.values.clear();
    }

    /// The entries up to the last one written, in the order of their handles.
    pub fn values_mut(&mut self) -> std::slice::IterMut<'_, V> {
        self.values.iter_mut()
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        self.values.resize(len, self.default.clone());
    }
}

impl<K: Handle, V> Index<K> for HandleMap<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        self.values.get(key.index()).unwrap_or(&self.default)
    }
}

impl<K: Handle, V: Clone> IndexMut<K> for HandleMap<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.index() >= self.values.len() {
            self.grow(key.index() + 1);
        }
        &mut self.values[key.index()]
    }
}
