//! The kinds of field that records are made of, each with its reading and its writing side by side.

use smallvec::SmallVec;

use crate::bitcode::error::{Result, fault};

/// The unread numbers of a record.
pub(crate) struct Fields<'a> {
    numbers: &'a [u64],
    /// The id that the next value will get. Instructions name their operands by distance from it.
    next_value: u32,
}

impl<'a> Fields<'a> {
    pub(crate) fn new(numbers: &'a [u64], next_value: u32) -> Self {
        Self { numbers, next_value }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    pub(crate) fn get<T: Field>(&mut self) -> Result<T> {
        T::get(self)
    }
}

/// A record being written.
#[derive(Default)]
pub(crate) struct Operands {
    pub(crate) numbers: Vec<u64>,
    pub(crate) next_value: u32,
}

pub(crate) trait Field: Sized {
    fn get(from: &mut Fields<'_>) -> Result<Self>;
    fn put(&self, to: &mut Operands);
}

/// Defines a field by the simpler field that stores it and the conversion each way.
macro_rules! stored_as {
    ($field:ty: $stored:ty, |$raw:ident, $read_at:pat_param| $decode:expr, |$value:pat_param, $write_at:pat_param| $encode:expr) => {
        impl Field for $field {
            #[inline]
            fn get(from: &mut Fields<'_>) -> Result<Self> {
                let ($raw, $read_at): ($stored, _) = (from.get()?, from.next_value);
                Ok($decode)
            }

            #[inline]
            fn put(&self, to: &mut Operands) {
                let ($value, $write_at) = (*self, to.next_value);
                <$stored>::put(&$encode, to);
            }
        }
    };
}

impl Field for u64 {
    #[inline]
    fn get(from: &mut Fields<'_>) -> Result<Self> {
        from.numbers.split_off_first().copied().ok_or_else(|| fault!("the record has too few operands"))
    }

    #[inline]
    fn put(&self, to: &mut Operands) {
        to.numbers.push(*self);
    }
}

stored_as!(bool: u64, |raw, _| raw != 0, |value, _| value.into());
stored_as!(u32: u64, |raw, _| raw.try_into().map_err(|_| fault!("{raw} is too large for its field"))?, |value, _| value.into());
// DXC widens some strings' bytes as signed characters.
stored_as!(u8: u64, |raw, _| raw as u8, |value, _| value.into());

// The sign is the low bit of the magnitude. "Minus zero" stands for the least number.
stored_as!(
    i64: u64,
    |raw, _| match (raw >> 1) as i64 {
        magnitude if raw & 1 == 0 => magnitude,
        0 => i64::MIN,
        magnitude => -magnitude,
    },
    |value, _| value.unsigned_abs() << 1 | u64::from(value < 0)
);

/// An index that may be absent, stored plus one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Maybe(pub(crate) Option<u32>);

stored_as!(Maybe: u32, |raw, _| Maybe(raw.checked_sub(1)), |Maybe(index), _| index.map_or(0, |index| index + 1));

/// A value whose type the instruction implies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Relative(pub(crate) u32);

stored_as!(Relative: u64, |raw, next| Relative(next.wrapping_sub(raw as u32)), |Relative(id), next| next.wrapping_sub(id).into());

/// A phi's operand, which often comes later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Incoming(pub(crate) u32);

stored_as!(Incoming: i64, |raw, next| Incoming(next.wrapping_sub(raw as u32)), |Incoming(id), next| i64::from(next) - i64::from(id));

/// A value, followed by its type if it is not defined yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Typed {
    pub(crate) id: u32,
    pub(crate) forward_type: Option<u32>,
}

impl Field for Typed {
    #[inline]
    fn get(from: &mut Fields<'_>) -> Result<Self> {
        let Relative(id) = from.get()?;
        Ok(Self { id, forward_type: if id >= from.next_value { Some(from.get()?) } else { None } })
    }

    #[inline]
    fn put(&self, to: &mut Operands) {
        Relative(self.id).put(to);
        self.forward_type.put(to);
    }
}

/// A field that the record may end before.
impl<T: Field> Field for Option<T> {
    fn get(from: &mut Fields<'_>) -> Result<Self> {
        if from.is_empty() { Ok(None) } else { from.get().map(Some) }
    }

    fn put(&self, to: &mut Operands) {
        if let Some(value) = self {
            value.put(to);
        }
    }
}

impl<A: Field, B: Field> Field for (A, B) {
    fn get(from: &mut Fields<'_>) -> Result<Self> {
        Ok((from.get()?, from.get()?))
    }

    fn put(&self, to: &mut Operands) {
        self.0.put(to);
        self.1.put(to);
    }
}

/// All that is left of the record.
pub(crate) type Rest<T> = SmallVec<[T; 12]>;
/// A string that fills the rest of the record.
pub(crate) type Text = SmallVec<[u8; 64]>;

impl<T: Field, const N: usize> Field for SmallVec<[T; N]> {
    fn get(from: &mut Fields<'_>) -> Result<Self> {
        let mut rest = Self::new();
        while !from.is_empty() {
            rest.push(from.get()?);
        }
        Ok(rest)
    }

    fn put(&self, to: &mut Operands) {
        self.iter().for_each(|item| item.put(to));
    }
}

/// A string that ends at a zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Terminated(pub(crate) Vec<u8>);

impl Field for Terminated {
    fn get(from: &mut Fields<'_>) -> Result<Self> {
        std::iter::from_fn(|| from.get().map(|byte| (byte != 0).then_some(byte)).transpose())
            .collect::<Result<_>>()
            .map(Self)
    }

    fn put(&self, to: &mut Operands) {
        self.0.iter().chain(&[0]).for_each(|byte| byte.put(to));
    }
}

/// The records of one kind of block.
pub(crate) trait Record: Sized {
    fn decode(code: u32, from: Fields<'_>) -> Result<Self>;
    /// Appends the operands and returns the code.
    fn encode(&self, to: &mut Operands) -> u32;
}

/// Describes the records of a block once, for the reader and the writer: each one's code and its fields in order.
macro_rules! records {
    ($(#[$doc:meta])* $block:ident, $what:literal {
        $($(#[$record_doc:meta])* $record:ident = $code:literal $({ $($field:ident: $kind:ty),* $(,)? })?),* $(,)?
    }) => {
        $(#[$doc])*
        #[derive(Debug, PartialEq)]
        #[allow(clippy::large_enum_variant, reason = "one record exists at a time, and a box would cost each an allocation")]
        pub(crate) enum $block {
            $($(#[$record_doc])* $record $({ $($field: $kind),* })?),*
        }

        impl Record for $block {
            #[inline]
            fn decode(code: u32, mut from: Fields<'_>) -> Result<Self> {
                Ok(match code {
                    $($code => Self::$record $({ $($field: from.get()?),* })?,)*
                    _ => return Err(fault!("{} record {code} is not part of DXIL", $what)),
                })
            }

            #[inline]
            fn encode(&self, to: &mut Operands) -> u32 {
                match self {
                    $(Self::$record $({ $($field),* })? => {
                        $($($field.put(to);)*)?
                        $code
                    })*
                }
            }
        }
    };
}

pub(super) use records;
