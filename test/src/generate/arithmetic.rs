//! Lane-wise statements on scalars and vectors. None can trap, make poison or expose the bits of a NaN.

use super::Syntax;
use super::function::{Fact, Function};
use super::types::{Scalar, Ty};

impl Function<'_> {
    pub fn arithmetic(&mut self, ty: Ty) {
        let value = match self.rng.u8(..12) {
            0 => {
                let mask = self.compare(ty);
                return self.keep(ty.of(Scalar::I1), mask);
            }
            1 => self.select(ty),
            2 => {
                let to = self.pick(&self.program.palette).scalar;
                let value = self.variable(ty);
                let converted = self.convert(ty, &value, to);
                return self.keep(ty.of(to), converted);
            }
            3 => return self.logic(ty.of(Scalar::I1)),
            4 if self.program.shader => return self.shader_arithmetic(ty),
            4 if self.syntax == Syntax::Llvm => self.newer_operation(ty),
            _ if ty.is_float() => {
                let op = self.pick(&["fadd", "fadd", "fsub", "fmul", "fmul", "fdiv"]);
                self.binary(op, ty)
            }
            5 | 6 => self.divide(ty),
            7 => self.shift(ty),
            8 => self.flagged(ty),
            _ => {
                let op = self.pick(&["add", "add", "sub", "mul", "and", "or", "xor"]);
                self.binary(op, ty)
            }
        };
        self.keep(ty, value);
    }

    fn binary(&mut self, op: &str, ty: Ty) -> String {
        let (a, b) = (self.operand(ty), self.operand(ty));
        self.emit(format_args!("{op} {ty} {a}, {b}"))
    }

    fn with_constant(&mut self, op: &str, ty: Ty, value: &str, constant: i64) -> String {
        let constant = self.splat(ty, constant);
        self.emit(format_args!("{op} {ty} {value}, {constant}"))
    }

    fn masked(&mut self, ty: Ty, mask: i64) -> String {
        let value = self.variable(ty);
        self.with_constant("and", ty, &value, mask)
    }

    pub fn compare(&mut self, ty: Ty) -> String {
        let op = if ty.is_float() {
            let predicates = ["oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq", "une", "ult", "uge", "uno"];
            format!("fcmp {}", self.pick(&predicates))
        } else {
            format!("icmp {}", self.pick(&["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]))
        };
        self.binary(&op, ty)
    }

    fn logic(&mut self, mask: Ty) {
        let op = self.pick(&["and", "or", "xor", "icmp ne", "icmp eq"]);
        let value = self.binary(op, mask);
        self.keep(mask, value);
    }

    fn select(&mut self, ty: Ty) -> String {
        let mask = self.pick(&[Ty::BOOL, ty.of(Scalar::I1)]);
        let (condition, a, b) = (self.operand(mask), self.operand(ty), self.operand(ty));
        self.emit(format_args!("select {mask} {condition}, {ty} {a}, {ty} {b}"))
    }

    fn divide(&mut self, ty: Ty) -> String {
        let divisor = self.proven(Fact::NonZero).filter(|_| ty == Ty::I32).unwrap_or_else(|| {
            if self.rng.bool() {
                let divisor = self.rng.i64(1..9);
                return self.splat(ty, divisor);
            }
            let small = self.masked(ty, 63);
            self.with_constant("or", ty, &small, 1)
        });
        let (op, value) = (self.pick(&["udiv", "sdiv", "urem", "srem"]), self.operand(ty));
        self.emit(format_args!("{op} {ty} {value}, {divisor}"))
    }

    fn shift(&mut self, ty: Ty) -> String {
        let most = i64::from(ty.scalar.bits()) - 1;
        let constant = self.rng.i64(0..=most);
        let amount = if self.rng.bool() { self.masked(ty, most) } else { self.splat(ty, constant) };
        let (op, value) = (self.pick(&["shl", "lshr", "ashr"]), self.operand(ty));
        self.emit(format_args!("{op} {ty} {value}, {amount}"))
    }

    /// An operation whose flags are true of its operands.
    fn flagged(&mut self, ty: Ty) -> String {
        let (a, b) = (self.masked(ty, 12), self.masked(ty, 3));
        match self.rng.u8(..6) {
            0 => self.with_constant("lshr exact", ty, &a, 2),
            1 if self.syntax == Syntax::Llvm => self.emit(format_args!("or disjoint {ty} {a}, {b}")),
            _ => {
                let op = self.pick(&["add nsw", "add nuw nsw", "sub nsw", "mul nuw", "shl nuw nsw"]);
                self.emit(format_args!("{op} {ty} {a}, {b}"))
            }
        }
    }

    fn newer_operation(&mut self, ty: Ty) -> String {
        let (a, b) = (self.operand(ty), self.operand(ty));
        let (name, operands) = match (ty.is_float(), self.rng.u8(..4)) {
            (_, 0) => return self.emit(format_args!("freeze {ty} {a}")),
            (true, 1) => return self.emit(format_args!("fneg {ty} {a}")),
            (true, _) => (self.pick(&["fabs", "sqrt", "floor"]), 1),
            (false, 1) => (self.pick(&["ctpop", "bitreverse"]), 1),
            (false, _) => (self.pick(&["smax", "smin", "umax", "umin", "uadd.sat", "ssub.sat"]), 2),
        };
        let name = format!("llvm.{name}.{}", ty.suffix());
        self.call(ty, &name, "nounwind willreturn memory(none)", &[(&ty as _, &*a), (&ty as _, &*b)][..operands])
    }

    pub fn convert(&mut self, from: Ty, value: &str, to: Scalar) -> String {
        let to = from.of(to);
        let widens = to.scalar.bits() > from.scalar.bits();
        let mut value = value.to_owned();
        let op = match (from.is_float(), to.is_float()) {
            _ if from == to => return value,
            (false, false) if widens => self.pick(&["zext", "sext"]),
            (false, false) => "trunc",
            (false, true) => self.pick(&["sitofp", "uitofp"]),
            (true, true) if widens => "fpext",
            (true, true) => "fptrunc",
            (true, false) => {
                for (test, bound) in [("fcmp olt", 100), ("fcmp ogt", -100)] {
                    let inside = self.with_constant(test, from, &value, bound);
                    value = self.or_one(from, &inside, &value);
                }
                "fptosi"
            }
        };
        self.emit(format_args!("{op} {from} {value} to {to}"))
    }

    fn or_one(&mut self, ty: Ty, condition: &str, value: &str) -> String {
        let one = self.splat(ty, 1);
        self.emit(format_args!("select {} {condition}, {ty} {value}, {ty} {one}", ty.of(Scalar::I1)))
    }

    /// An `i32` that depends on every bit of a scalar.
    pub fn digest(&mut self, ty: Ty, value: &str) -> String {
        if ty.is_float() {
            let integer = ty.of(if ty.scalar == Scalar::Float { Scalar::I32 } else { Scalar::I64 });
            let is_number = self.emit(format_args!("fcmp oeq {ty} {value}, {value}"));
            let number = self.or_one(ty, &is_number, value);
            let bits = self.emit(format_args!("bitcast {ty} {number} to {integer}"));
            return self.digest(integer, &bits);
        }
        if ty.scalar == Scalar::I64 {
            let high = self.emit(format_args!("lshr i64 {value}, 32"));
            let both = self.emit(format_args!("add i64 {value}, {high}"));
            return self.convert(ty, &both, Scalar::I32);
        }
        self.convert(ty, value, Scalar::I32)
    }
}
