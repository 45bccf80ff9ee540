//! A place in a variable, as a sum.

use smallvec::SmallVec;
use waveopt_ir::{Align, Context, Inst, Type, TypeKind, Use, Value};

use super::{child_at, sequence};

/// A pointer with more run-time indices than this is not followed further, which keeps a long chain linear.
const MAX_TERMS: usize = 16;

/// A run-time index, times a stride.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Term {
    /// The operand that holds the index. The value itself may be replaced while addresses are kept.
    pub index: Use,
    pub stride: u64,
    /// The length of the array that it indexes. `None` for a step of the pointer itself.
    pub len: Option<u64>,
}

/// Bytes from the start of a variable: `offset` plus each term.
#[derive(Default, PartialEq, Eq, Debug)]
pub struct Address {
    pub offset: i64,
    pub terms: SmallVec<[Term; 2]>,
}

// The derived one would copy the terms one by one, through an iterator.
impl Clone for Address {
    #[inline]
    fn clone(&self) -> Self {
        let terms = if self.terms.is_empty() { SmallVec::new() } else { SmallVec::from_slice(&self.terms) };
        Self { offset: self.offset, terms }
    }
}

impl Address {
    /// A constant address.
    pub fn at(offset: u64) -> Self {
        Self { offset: offset as i64, terms: SmallVec::new() }
    }

    pub fn is_zero(&self) -> bool {
        self.offset == 0 && self.terms.is_empty()
    }

    /// The address so many bytes further on.
    pub fn plus(&self, bytes: u64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes as i64), ..self.clone() }
    }

    /// What a `getelementptr` from here reaches. Only an instruction, `gep`, can have run-time indices.
    pub fn step(
        &self,
        cx: &Context,
        source: Type,
        indices: impl Iterator<Item = Value>,
        gep: Option<Inst>,
    ) -> Option<Self> {
        let (mut address, mut ty) = (self.clone(), source);
        for (position, index) in indices.enumerate() {
            let (stride, len);
            if position == 0 {
                (stride, len) = (cx.alloc_size(ty), None);
            } else if let Some(fields) = cx.fields(ty) {
                let field = cx.as_uint(index)? as usize;
                let inner = *fields.get(field)?;
                address.offset = address.offset.checked_add_unsigned(cx.field_offset(ty, field))?;
                ty = inner;
                continue;
            } else {
                let inner = sequence(cx, ty)?;
                (ty, stride, len) = (inner.0, inner.1, Some(inner.2));
            }
            if matches!(cx.kind(ty), TypeKind::ScalableVector { .. }) {
                return None;
            }
            match cx.as_int(index) {
                Some(known) => {
                    address.offset = address.offset.checked_add(known.checked_mul(stride.try_into().ok()?)?)?
                }
                None if stride == 0 => {}
                None => address.terms.push(Term { index: Use { user: gep?, index: position + 1 }, stride, len }),
            }
        }
        (address.terms.len() <= MAX_TERMS).then_some(address)
    }

    /// Takes out whole multiples of `stride`, and returns their sum counted in strides.
    pub fn take_multiples(&mut self, stride: u64) -> Self {
        let signed = i64::try_from(stride).unwrap_or(i64::MAX);
        let mut taken = Self { offset: self.offset.div_euclid(signed), terms: SmallVec::new() };
        self.offset = self.offset.rem_euclid(signed);
        self.terms.retain(|term| {
            let whole = term.stride % stride == 0;
            taken.terms.extend(whole.then_some(Term { stride: term.stride / stride, ..*term }));
            !whole
        });
        taken
    }

    /// Adds `count` times `stride`.
    pub fn add_scaled(&mut self, count: &Self, stride: u64) {
        self.offset = self.offset.wrapping_add(count.offset.wrapping_mul(stride as i64));
        self.terms.extend(count.terms.iter().map(|term| Term { stride: term.stride.saturating_mul(stride), ..*term }));
    }

    /// One past the last byte that `size` bytes here can reach, if each index stays within its array.
    pub fn end(&self, size: u64) -> Option<u64> {
        let start = u64::try_from(self.offset).ok()?.checked_add(size)?;
        self.terms
            .iter()
            .try_fold(start, |end, term| end.checked_add(term.len?.checked_sub(1)?.checked_mul(term.stride)?))
    }

    /// The lane of `vector` that an access of type `ty` here is, if it is exactly one.
    pub fn lane(&self, cx: &Context, vector: Type, ty: Type) -> Option<u64> {
        let (lane, element, start) = cx.as_vector(vector).and_then(|_| child_at(cx, vector, self.offset as u64))?;
        (element == ty && self.terms.is_empty() && start == self.offset as u64).then_some(lane)
    }

    /// The alignment here, given that of the variable.
    pub fn alignment(&self, of_variable: Align) -> Align {
        self.terms.iter().fold(of_variable.at_offset(self.offset as u64), |align, term| align.at_offset(term.stride))
    }

    /// The innermost part of `ty` that holds `size` bytes here, and their offset in it. A part of type `stop` is not
    /// entered. `None` if a run-time index moves by something else than whole elements.
    pub fn locate(&self, cx: &Context, mut ty: Type, size: u64, stop: Option<Type>) -> Option<(Type, u64)> {
        let mut rest = self.clone();
        while !(rest.is_zero() && Some(ty) == stop) {
            let mut inner = rest.clone();
            let child = match sequence(cx, ty) {
                Some((element, stride @ 1.., _)) => {
                    inner.take_multiples(stride);
                    element
                }
                _ => {
                    let Some((_, field, start)) = child_at(cx, ty, rest.offset as u64) else { break };
                    inner.offset -= start as i64;
                    field
                }
            };
            if (inner.offset as u64).saturating_add(size) > cx.alloc_size(child) {
                break;
            }
            (ty, rest) = (child, inner);
        }
        u64::try_from(rest.offset).ok().filter(|_| rest.terms.is_empty()).map(|offset| (ty, offset))
    }
}
