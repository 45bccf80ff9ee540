//! The expressions of LLVM's own instructions.

use waveopt_ir::{BinaryOp, CastOp, FloatPredicate, Inst, IntPredicate, Op, Value};

use super::Writer;
use super::template::{construct, convert};
use crate::hlsl::types::{Binds, Class, Ty, swizzle};

/// A template that picks between two values, lane by lane if the condition is a vector.
pub(super) fn choose(shape: Ty, condition: &str, yes: &str, no: &str) -> String {
    match shape.lanes {
        Some(_) => format!("select({condition}, {yes}, {no})"),
        None => format!("({condition} ? {yes} : {no})"),
    }
}

impl Writer<'_> {
    pub(super) fn expression(&mut self, inst: Inst) -> Binds {
        let (cx, op, operands) = (self.cx, self.body.op(inst), self.body.operands(inst));
        match op {
            Op::Binary(op) => self.binary(inst, op, operands),
            Op::ICmp(predicate) => self.compare(predicate, operands),
            Op::FCmp(predicate) => self.compare_reals(predicate, operands),
            Op::Cast(op) => self.cast(inst, op, operands),
            Op::FNeg => self.put("-@0", operands),
            Op::Freeze => self.value(operands[0]),
            Op::Select if self.type_of(inst).lanes.is_some() => self.put("select($0, $1, $2)", operands),
            Op::Select => {
                for (&value, after) in operands.iter().zip([" ? ", " : ", ""]) {
                    self.bound(value, Binds::Comparison);
                    self.line.push_str(after);
                }
                Binds::Loose
            }
            Op::ExtractElement => match (cx.as_uint(operands[1]), self.type_of(operands[0]).count()) {
                (None, _) => self.put("@0[$1]", operands),
                (_, 1) => self.put("@0[0]", operands),
                (Some(lane), lanes) => {
                    self.put(&format!("@0{}", swizzle((lane % u64::from(lanes)) as u32, 1, lanes)), operands)
                }
            },
            Op::ShuffleVector => self.shuffle(inst, operands),
            Op::ExtractValue(indices) => self.extract(inst, cx.indices(indices)[0]),
            Op::Load(_) => self.load(inst, operands[0]),
            Op::Call(_) => self.call(inst),
            _ => {
                self.fail(format_args!("`{}` has no HLSL form here", op.keyword()));
                Binds::Primary
            }
        }
    }

    fn infix(&mut self, operands: &[Value], symbol: &str, [left, right]: [Binds; 2]) {
        self.bound(operands[0], left);
        self.line.push_str(symbol);
        self.bound(operands[1], right);
    }

    fn binary(&mut self, inst: Inst, op: BinaryOp, operands: &[Value]) -> Binds {
        use BinaryOp::*;
        let (cx, ty, start) = (self.cx, self.type_of(inst), self.line.len());
        if ty.class == Class::Bool {
            return self.logic(op, ty, operands);
        }
        let number = cx.as_int(operands[1]);
        let (symbol, binds) = match op {
            FSub if cx.as_float(operands[0]).is_some_and(|zero| zero.to_bits() == 1 << 63) => {
                return self.put("-@1", operands);
            }
            Xor if number == Some(-1) => return self.put_integer("~#0", operands, false, ty),
            Add if let Some(number @ -0xffff..0) = number => {
                let less = cx.const_int(self.body.inst(inst).ty, (-number).into());
                return self.binary(inst, Sub, &[operands[0], less.into()]);
            }
            FAdd if let Some(number) = cx.as_float(operands[1]).filter(|&number| number < 0.0) => {
                let less = cx.const_float(self.body.inst(inst).ty, -number);
                return self.binary(inst, FSub, &[operands[0], less.into()]);
            }
            // The result is undefined, and compilers refuse to compute it.
            UDiv | SDiv | URem | SRem if number == Some(0) => return self.value(operands[1]),
            Shl | LShr | AShr if number.is_some_and(|amount| amount as u64 >= ty.bits.into()) => {
                return self.value(operands[0]);
            }
            SDiv => return self.put_integer("`0 / `1", operands, true, ty),
            SRem => return self.put_integer("`0 % `1", operands, true, ty),
            // A literal without a suffix has no width.
            AShr if operands[0].is_const() => {
                return self.put_integer(&format!("({})`0 >> `1", ty.with(Class::Int)), operands, true, ty);
            }
            AShr => return self.put_integer("`0 >> `1", operands, true, ty),
            FRem if ty.bits == 64 => {
                self.fail("HLSL has no remainder of doubles");
                return Binds::Primary;
            }
            Add | FAdd => (" + ", Binds::Sum),
            Sub | FSub => (" - ", Binds::Sum),
            Mul | FMul => (" * ", Binds::Product),
            UDiv | FDiv => (" / ", Binds::Product),
            URem | FRem => (" % ", Binds::Product),
            Shl => (" << ", Binds::Loose),
            LShr => (" >> ", Binds::Loose),
            And => (" & ", Binds::Loose),
            Or => (" | ", Binds::Loose),
            Xor => (" ^ ", Binds::Loose),
        };
        let sides = match binds {
            Binds::Sum => [Binds::Sum, Binds::Product],
            Binds::Product => [Binds::Product, Binds::Unary],
            _ => [Binds::Unary; 2],
        };
        self.infix(operands, symbol, sides);
        if matches!(op, Add | Sub | Mul | Shl) { self.wrapped(start, binds, ty) } else { binds }
    }

    /// Arithmetic on one bit.
    fn logic(&mut self, op: BinaryOp, ty: Ty, operands: &[Value]) -> Binds {
        use BinaryOp::*;
        match (op, ty.lanes) {
            (Xor, _) if self.cx.as_uint(operands[1]) == Some(1) => self.put("!#0", operands),
            (Xor | Add | Sub, _) => self.put("@0 != #1", operands),
            (And | Mul, Some(_)) => self.put("and($0, $1)", operands),
            (Or, Some(_)) => self.put("or($0, $1)", operands),
            (And | Mul | Or, None) => {
                self.infix(operands, if op == Or { " || " } else { " && " }, [Binds::Comparison; 2]);
                Binds::Loose
            }
            // The only divisor is one, and the only shift is by zero.
            (URem | SRem, _) => self.put(&format!("({ty})false"), &[]),
            _ => self.value(operands[0]),
        }
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, operands: &[Value]) -> Binds {
        use IntPredicate::*;
        let ty = self.type_of(operands[0]);
        let symbol = match predicate {
            Eq => " == ",
            Ne => " != ",
            Ugt | Sgt => " > ",
            Uge | Sge => " >= ",
            Ult | Slt => " < ",
            Ule | Sle => " <= ",
        };
        if predicate.is_signed() {
            self.signed(operands[0]);
            self.line.push_str(symbol);
            self.signed(operands[1]);
        } else if ty.class == Class::Bool {
            let number = Ty { lanes: ty.lanes, ..Ty::UINT };
            self.put(&format!("({number})#0{symbol}({number})#1"), operands);
        } else {
            self.infix(operands, symbol, [Binds::Sum; 2]);
        }
        Binds::Comparison
    }

    /// HLSL's `!=` accepts a NaN, and its other comparisons do not.
    fn compare_reals(&mut self, predicate: FloatPredicate, operands: &[Value]) -> Binds {
        use FloatPredicate::*;
        let shape = Ty { lanes: self.type_of(operands[0]).lanes, ..Ty::BOOL };
        let symbol = match predicate {
            Oeq => " == ",
            Une => " != ",
            Ogt => " > ",
            Oge => " >= ",
            Olt => " < ",
            Ole => " <= ",
            False | True => return self.put(&format!("({shape}){}", predicate == True), &[]),
            // At most one of each pair holds.
            One => return self.put("(#0 < #1) != (#0 > #1)", operands),
            Ord => return self.put("(#0 < #1) != (#0 >= #1)", operands),
            Uno | Ueq | Ugt | Uge | Ult | Ule => {
                self.line.push_str("!(");
                self.compare_reals(predicate.inverse(), operands);
                self.line.push(')');
                return Binds::Unary;
            }
        };
        self.infix(operands, symbol, [Binds::Sum; 2]);
        Binds::Comparison
    }

    fn cast(&mut self, inst: Inst, op: CastOp, operands: &[Value]) -> Binds {
        use CastOp::*;
        let (from, to) = (self.type_of(operands[0]), self.type_of(inst));
        let signed = |ty: Ty| ty.with(Class::Int);
        match op {
            Trunc if to.class == Class::Bool => {
                let one = self.cx.const_int(self.body.value_type(self.cx, operands[0]), 1);
                self.put(&format!("({to})(#0 & $1)"), &[operands[0], one.into()])
            }
            FpToUi | FpToSi if to.class == Class::Bool => self.put(&format!("({to})({})#0", signed(to)), operands),
            Trunc | FpToUi => self.put_integer(&convert("#0".into(), from, to), operands, false, to),
            SExt if from.width == to.width => self.put_integer("`0", operands, true, to),
            SExt => self.put_integer(&format!("({})`0", signed(to)), operands, true, to),
            FpToSi => self.put_integer(&format!("({})#0", signed(to)), operands, true, to),
            SiToFp => self.put(&format!("({to})`0"), operands),
            ZExt | UiToFp | FpTrunc | FpExt => self.put(&convert("#0".into(), from, to), operands),
            Bitcast if from.lanes == to.lanes => {
                let template = self.reinterpret("#0".into(), from, to);
                self.put(&template, operands)
            }
            _ => {
                self.fail(format_args!("this `{}` has no HLSL form", op.keyword()));
                Binds::Primary
            }
        }
    }

    fn shuffle(&mut self, inst: Inst, operands: &[Value]) -> Binds {
        let (cx, ty, width) = (self.cx, self.type_of(inst), u64::from(self.type_of(operands[0]).count()));
        let lane = |index: u32| {
            let chosen = operands[2].as_const().and_then(|mask| cx.as_uint(cx.const_element(mask, index.into())?));
            chosen.map_or("@0[0]".into(), |lane| format!("@{}[{}]", (lane / width).min(1), lane % width))
        };
        let lanes: Vec<String> = (0..ty.count()).map(lane).collect();
        match lanes.iter().all(|lane| *lane == lanes[0]) {
            true => self.put(&format!("({ty}){}", lanes[0]), operands),
            false => self.put(&construct(ty, lanes), operands),
        }
    }
}
