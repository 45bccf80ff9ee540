//! Scalar steps over a file of registers: what every operation without effects is broken into.

use smallvec::SmallVec;

use super::integer::{Undefined, narrow, wide};
use super::math::Math;
use super::scalar::{Kind, Scalar};
use super::{Rules, float};
use crate::{BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate};

/// An index into the registers.
pub(crate) type Register = u32;

/// An operation on two scalars of one type: a [`Kind`], or the width of an integer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Binary<Operator, Type> {
    pub op: Operator,
    pub flags: Flags,
    pub ty: Type,
    pub to: Register,
    pub a: Register,
    pub b: Register,
}

/// A cast from one width of integer to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Resize {
    pub op: CastOp,
    pub flags: Flags,
    pub from_width: u8,
    pub width: u8,
    pub to: Register,
    pub a: Register,
}

/// Computes register `to`. An integer of 65 to 128 bits takes two registers, the low word first.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Copy {
        to: Register,
        from: Register,
    },
    CopyMany {
        to: Register,
        from: Register,
        count: u32,
    },
    Integer(Binary<BinaryOp, u8>),
    Float(Binary<BinaryOp, Kind>),
    CompareIntegers(Binary<IntPredicate, u8>),
    CompareFloats(Binary<FloatPredicate, Kind>),
    Negate {
        flags: Flags,
        kind: Kind,
        to: Register,
        a: Register,
    },
    Resize(Resize),
    ToInteger {
        is_signed: bool,
        kind: Kind,
        width: u8,
        to: Register,
        a: Register,
    },
    FromInteger {
        is_signed: bool,
        flags: Flags,
        width: u8,
        kind: Kind,
        to: Register,
        a: Register,
    },
    WideInteger(Binary<BinaryOp, u8>),
    WideCompare(Binary<IntPredicate, u8>),
    WideResize(Resize),
    Select {
        kind: Kind,
        to: Register,
        condition: Register,
        yes: Register,
        no: Register,
    },
    Freeze {
        to: Register,
        a: Register,
    },
    /// `base + index * scale`, in the same object as `base`.
    Offset {
        index_width: u8,
        width: u8,
        to: Register,
        base: Register,
        index: Register,
        scale: u64,
    },
    /// Lane `index` of `lanes`, which start at `first` and are `stride` registers apart.
    Extract {
        kind: Kind,
        to: Register,
        first: Register,
        index: Register,
        lanes: u32,
        stride: u32,
    },
    /// `new` if `index` is `lane`, else `old`.
    Insert {
        kind: Kind,
        to: Register,
        old: Register,
        new: Register,
        index: Register,
        lane: u32,
        lanes: u32,
    },
    /// Puts `count` bits of `a` into `to`, which is cleared when they go to its bit 0.
    Splice {
        to: Register,
        a: Register,
        from_bit: u8,
        to_bit: u8,
        count: u8,
    },
    /// A function of the `count` registers listed from `list` on.
    Math {
        math: Math,
        flags: Flags,
        from: Kind,
        kind: Kind,
        to: Register,
        list: u32,
        count: u32,
    },
}

impl Rules {
    #[inline(always)]
    fn flush(self, kind: Kind, value: Scalar) -> Scalar {
        let is_flushed =
            matches!((self, kind), (Rules::Gpu { flushes: true }, Kind::Float)) && kind.is_subnormal(value.bits);
        if is_flushed { Scalar { bits: value.bits & kind.sign_bit(), ..value } } else { value }
    }

    /// LLVM 3.7 gives an undefined value where current LLVM gives poison.
    #[inline(always)]
    fn settle(self, kind: Kind, value: Scalar) -> Scalar {
        if value.poison && !self.has_poison() { Scalar { undef: kind.mask(), poison: false, ..value } } else { value }
    }
}

fn read_wide(registers: &[Scalar], at: Register, width: u8) -> Scalar<u128> {
    let low = registers[at as usize];
    let high = if width > 64 { registers[at as usize + 1] } else { Scalar::ZERO };
    let join = |low: u64, high: u64| u128::from(low) | u128::from(high) << 64;
    Scalar {
        bits: join(low.bits, high.bits),
        undef: join(low.undef, high.undef),
        object: 0,
        poison: low.poison | high.poison,
    }
}

fn write_wide(registers: &mut [Scalar], at: Register, width: u8, rules: Rules, value: Scalar<u128>) {
    for word in 0..width.div_ceil(64) {
        let part = |bits: u128| (bits >> (64 * word)) as u64;
        let scalar = Scalar { bits: part(value.bits), undef: part(value.undef), object: 0, poison: value.poison };
        registers[at as usize + usize::from(word)] = rules.settle(Kind::Int((width - 64 * word).min(64)), scalar);
    }
}

impl Step {
    /// Runs the step. `lists` holds the operand lists of [`Step::Math`].
    #[inline(always)]
    pub(crate) fn run(&self, registers: &mut [Scalar], lists: &[Register], rules: Rules) -> Result<(), Undefined> {
        macro_rules! at {
            ($register:expr) => {
                registers[$register as usize].get()
            };
        }
        macro_rules! set {
            ($register:expr, $value:expr) => {{
                let value = $value;
                registers[$register as usize].set(value)
            }};
        }
        /// Compiles a body apart for each of some values of a variable, so that it tests that variable no further.
        macro_rules! specialized {
            ($variable:ident in $($value:path)|+ => $body:expr) => {
                match $variable {
                    $($value => {
                        let $variable = $value;
                        $body
                    })+
                    _ => $body,
                }
            };
        }
        use BinaryOp::*;
        match *self {
            Step::Copy { to, from } => set!(to, at!(from)),
            Step::Integer(Binary { op, flags, ty: width, to, a, b }) => {
                let (a, b, kind) = (at!(a), at!(b), Kind::Int(width));
                specialized!(op in Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr => {
                    match narrow::binary(op, flags, width.into(), a, b) {
                        Ok(value) => set!(to, rules.settle(kind, value)),
                        Err(_) if matches!(rules, Rules::Gpu { .. }) => set!(to, Scalar::new(kind.mask())),
                        Err(_) if !rules.has_poison() && b.undef != 0 => set!(to, Scalar::undef(kind)),
                        Err(undefined) => return Err(undefined),
                    }
                })
            }
            Step::Float(Binary { op, flags, ty: kind, to, a, b }) => {
                specialized!(kind in Kind::Float | Kind::Double => {
                    let result = float::binary(op, flags, kind, rules.flush(kind, at!(a)), rules.flush(kind, at!(b)));
                    set!(to, rules.settle(kind, rules.flush(kind, result)))
                })
            }
            Step::CompareIntegers(Binary { op: predicate, flags, ty: width, to, a, b }) => {
                use IntPredicate::*;
                let (a, b) = (at!(a), at!(b));
                specialized!(predicate in Eq | Ne | Ult | Ugt | Slt | Sgt => {
                    set!(to, narrow::compare(predicate, flags, width.into(), a, b))
                })
            }
            Step::CompareFloats(Binary { op: predicate, flags, ty: kind, to, a, b }) => {
                specialized!(kind in Kind::Float => {
                    let (a, b) = (rules.flush(kind, at!(a)), rules.flush(kind, at!(b)));
                    set!(to, rules.settle(Kind::BOOL, float::compare(predicate, flags, kind, a, b)))
                })
            }
            Step::Resize(Resize { op, flags, from_width, width, to, a }) => {
                set!(to, narrow::resize(op, flags, from_width.into(), width.into(), at!(a)));
            }
            Step::Select { kind, to, condition, yes, no } => {
                let condition = at!(condition);
                let mut chosen = at!(if condition.bits != 0 { yes } else { no });
                if !condition.is_defined() {
                    let (yes, no) = (at!(yes), at!(no));
                    chosen.undef |= (yes.bits ^ no.bits | yes.undef | no.undef) & kind.mask();
                    chosen.poison |= condition.poison;
                }
                set!(to, chosen);
            }
            Step::Offset { index_width, width, to, base, index, scale } => {
                let (base, index, mask) = (at!(base), at!(index), Kind::Int(width).mask());
                let bits =
                    base.bits.wrapping_add((Kind::Int(index_width).signed(index.bits) as u64).wrapping_mul(scale))
                        & mask;
                let undef = if index.undef == 0 { base.undef } else { index.undef.wrapping_mul(scale) & mask | 1 };
                set!(to, Scalar { bits, undef, object: base.object, poison: base.poison | index.poison });
            }
            _ => return self.run_rare(registers, lists, rules),
        }
        Ok(())
    }

    /// Kept out of line, so that the interpreter's loop stays small.
    #[inline(never)]
    fn run_rare(&self, registers: &mut [Scalar], lists: &[Register], rules: Rules) -> Result<(), Undefined> {
        macro_rules! at {
            ($register:expr) => {
                registers[$register as usize]
            };
        }
        // What a vector operation gives when its index is not a defined lane.
        let indexed = |value: Scalar, kind: Kind, index: Scalar, lanes: u32| {
            let undef = if index.undef == 0 { value.undef } else { kind.mask() };
            rules.settle(
                kind,
                Scalar { undef, poison: value.poison || index.poison || index.bits >= lanes.into(), ..value },
            )
        };
        match *self {
            Step::CopyMany { to, from, count } => {
                registers.copy_within(from as usize..(from + count) as usize, to as usize)
            }
            Step::Negate { flags, kind, to, a } => {
                at!(to) = float::checked(flags, kind, Scalar { bits: at!(a).bits ^ kind.sign_bit(), ..at!(a) });
            }
            Step::ToInteger { is_signed, kind, width, to, a } => {
                write_wide(registers, to, width, rules, float::to_integer(is_signed, kind, width.into(), at!(a)));
            }
            Step::FromInteger { is_signed, flags, width, kind, to, a } => {
                at!(to) = float::from_integer(is_signed, flags, width.into(), kind, read_wide(registers, a, width));
            }
            Step::WideInteger(Binary { op, flags, ty: width, to, a, b }) => {
                let [a, b] = [a, b].map(|operand| read_wide(registers, operand, width));
                write_wide(registers, to, width, rules, wide::binary(op, flags, width.into(), a, b)?);
            }
            Step::WideCompare(Binary { op: predicate, flags, ty: width, to, a, b }) => {
                let [a, b] = [a, b].map(|operand| read_wide(registers, operand, width));
                at!(to) = wide::compare(predicate, flags, width.into(), a, b);
            }
            Step::WideResize(Resize { op, flags, from_width, width, to, a }) => {
                let value =
                    wide::resize(op, flags, from_width.into(), width.into(), read_wide(registers, a, from_width));
                write_wide(registers, to, width, rules, value);
            }
            Step::Freeze { to, a } => at!(to) = Scalar { undef: 0, poison: false, ..at!(a) },
            Step::Extract { kind, to, first, index, lanes, stride } => {
                let lane = at!(index).bits.min((lanes - 1).into()) as u32;
                at!(to) = indexed(at!(first + lane * stride), kind, at!(index), lanes);
            }
            Step::Insert { kind, to, old, new, index, lane, lanes } => {
                at!(to) = indexed(at!(if at!(index).bits == lane.into() { new } else { old }), kind, at!(index), lanes);
            }
            Step::Splice { to, a, from_bit, to_bit, count } => {
                let (a, old) = (at!(a), if to_bit == 0 { Scalar::ZERO } else { at!(to) });
                let moved = |bits: u64| (bits >> from_bit & Kind::Int(count).mask()) << to_bit;
                let (bits, undef) = (old.bits | moved(a.bits), old.undef | moved(a.undef));
                at!(to) = Scalar { bits, undef, object: 0, poison: old.poison | a.poison };
            }
            Step::Math { math, flags, from, kind, to, list, count } => {
                let flush = |value| if matches!(math, Math::Real(_)) { rules.flush(kind, value) } else { value };
                let listed = &lists[list as usize..(list + count) as usize];
                let operands: SmallVec<[Scalar; 8]> = listed.iter().map(|&operand| flush(at!(operand))).collect();
                at!(to) = rules.settle(kind, float::checked(flags, kind, flush(math.apply(from, kind, &operands))));
            }
            _ => unreachable!("`run` has handled the common steps"),
        }
        Ok(())
    }
}
