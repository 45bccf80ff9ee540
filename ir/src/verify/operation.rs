//! The rules of one operation on its own: how many operands, of which types, with which flags.

use crate::text::type_text;
use crate::{
    Access, AtomicOp, AtomicOrdering, BinaryOp, CastOp, ConstKind, Context, Flags, InstData, Op, Type, TypeKind, Value,
};

type Checked = Result<(), String>;

/// Checks an instruction or a constant expression, apart from where it stands. The error is a sentence for the user.
#[inline]
pub fn check_operation(cx: &Context, data: &InstData, operands: &[Value], type_of: &impl Fn(Value) -> Type) -> Checked {
    let operation = Operation { cx, data, operands, type_of };
    if !has_right_arity(data.op, operands.len()) {
        return Err(format!("`{}` cannot have {} operands", data.op.keyword(), operands.len()));
    }
    operation.operands()?;
    if !data.flags.is_empty()
        && let Some(flag) = (data.flags - operation.allowed_flags()).keywords().next()
    {
        return Err(format!("this `{}` cannot be `{flag}`", data.op.keyword()));
    }
    match data.op {
        // A stack slot may be in any address space.
        Op::Alloca { .. } | Op::Binary(_) => Ok(()),
        op => cx.result_type(op, operands, type_of).map_or(Ok(()), |ty| operation.same(data.ty, ty, "the result")),
    }
}

#[inline]
fn has_right_arity(op: Op, count: usize) -> bool {
    use Op::*;
    match op {
        Unreachable | Fence(_) => count == 0,
        Ret | Alloca { .. } => count <= 1,
        Br | Resume | FNeg | Cast(_) | Freeze | ExtractValue(_) | Load(_) | VaArg => count == 1,
        Binary(_) | ICmp(_) | FCmp(_) | ExtractElement | InsertValue(_) | Store(_) | AtomicRmw(..) | CatchRet => {
            count == 2
        }
        CondBr | Select | InsertElement | ShuffleVector | CmpXchg(..) => count == 3,
        CleanupRet => count == 1 || count == 2,
        Phi => count.is_multiple_of(2),
        Switch => count >= 2 && count.is_multiple_of(2),
        Invoke(_) => count >= 3,
        CallBr(_) | CatchSwitch => count >= 2,
        IndirectBr | Gep(_) | Call(_) | DebugCall(_) | CatchPad | CleanupPad | DebugRecord(_) => count >= 1,
        LandingPad => true,
    }
}

struct Operation<'a, F> {
    cx: &'a Context,
    data: &'a InstData,
    operands: &'a [Value],
    type_of: &'a F,
}

impl<F: Fn(Value) -> Type> Operation<'_, F> {
    #[inline]
    fn ty(&self, index: usize) -> Type {
        (self.type_of)(self.operands[index])
    }

    #[inline]
    fn lane(&self, ty: Type) -> &TypeKind {
        match *self.cx.kind(ty) {
            TypeKind::Vector { element, .. } | TypeKind::ScalableVector { element, .. } => self.cx.kind(element),
            ref scalar => scalar,
        }
    }

    fn is_int(&self, ty: Type) -> bool {
        matches!(self.lane(ty), TypeKind::Int(_))
    }

    fn is_float(&self, ty: Type) -> bool {
        matches!(self.lane(ty), TypeKind::Float(_))
    }

    fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.lane(ty), TypeKind::Pointer { .. })
    }

    /// The number of lanes, and whether it scales. `None` for a scalar.
    fn shape(&self, ty: Type) -> Option<(u32, bool)> {
        match *self.cx.kind(ty) {
            TypeKind::Vector { lanes, .. } => Some((lanes, false)),
            TypeKind::ScalableVector { lanes, .. } => Some((lanes, true)),
            _ => None,
        }
    }

    #[inline]
    fn require(&self, holds: bool, what: &str, found: Type) -> Checked {
        if holds { Ok(()) } else { Err(self.unsuitable(what, found)) }
    }

    #[cold]
    fn unsuitable(&self, what: &str, found: Type) -> String {
        format!("`{}` needs {what}, not `{}`", self.data.op.keyword(), type_text(self.cx, found))
    }

    #[inline]
    fn same(&self, found: Type, wanted: Type, what: &str) -> Checked {
        if found == wanted { Ok(()) } else { Err(self.mismatch(found, wanted, what)) }
    }

    #[cold]
    fn mismatch(&self, found: Type, wanted: Type, what: &str) -> String {
        self.unsuitable(&format!("`{}` for {what}", type_text(self.cx, wanted)), found)
    }

    fn blocks(&self, operands: impl IntoIterator<Item = usize>) -> Checked {
        operands
            .into_iter()
            .try_for_each(|index| self.require(self.operands[index].as_block().is_some(), "a label", self.ty(index)))
    }

    /// The operand must be a pointer, and to `pointee` if pointers are typed.
    #[inline]
    fn address(&self, pointer: Type, pointee: Type) -> Checked {
        match *self.cx.kind(pointer) {
            TypeKind::Pointer { pointee: Some(found), .. } if found != pointee => {
                Err(self.unsuitable(&format!("a pointer to `{}`", type_text(self.cx, pointee)), pointer))
            }
            TypeKind::Pointer { .. } => Ok(()),
            _ => Err(self.unsuitable("a pointer", pointer)),
        }
    }

    fn sized(&self, ty: Type) -> Checked {
        self.require(self.cx.is_sized(ty), "a type with a size", ty)
    }

    #[inline]
    fn operands(&self) -> Checked {
        let (cx, ty, count) = (self.cx, self.data.ty, self.operands.len());
        match self.data.op {
            Op::Binary(op) => {
                self.same(self.ty(0), ty, "the first operand")?;
                self.same(self.ty(1), ty, "the second operand")?;
                if op.is_float() {
                    self.require(self.is_float(ty), "floating-point operands", ty)
                } else {
                    self.require(self.is_int(ty), "integer operands", ty)
                }
            }
            Op::FNeg => self.require(self.is_float(ty), "a floating-point operand", ty),
            Op::ICmp(_) => {
                self.same(self.ty(1), self.ty(0), "the second operand")?;
                self.require(self.is_int(self.ty(0)) || self.is_pointer(self.ty(0)), "integers or pointers", self.ty(0))
            }
            Op::FCmp(_) => {
                self.same(self.ty(1), self.ty(0), "the second operand")?;
                self.require(self.is_float(self.ty(0)), "floating-point operands", self.ty(0))
            }
            Op::Cast(op) if self.is_valid_cast(op, self.ty(0), ty) => Ok(()),
            Op::Cast(op) => {
                Err(format!("`{op}` cannot turn `{}` into `{}`", type_text(cx, self.ty(0)), type_text(cx, ty)))
            }
            Op::Select => {
                self.same(self.ty(2), self.ty(1), "both values")?;
                self.require(ty != Type::TOKEN, "a value", ty)?;
                if self.ty(0) == Type::I1 {
                    Ok(())
                } else {
                    self.same(self.ty(0), cx.with_element(ty, Type::I1), "the condition")
                }
            }
            Op::Phi => {
                self.require(
                    !matches!(ty, Type::VOID | Type::TOKEN | Type::METADATA) && cx.as_function(ty).is_none(),
                    "a value",
                    ty,
                )?;
                self.blocks((1..count).step_by(2))?;
                (0..count).step_by(2).try_for_each(|index| self.same(self.ty(index), ty, "each incoming value"))
            }
            Op::ExtractElement | Op::InsertElement => {
                self.require(self.shape(self.ty(0)).is_some(), "a vector", self.ty(0))?;
                self.require(cx.int_bits(self.ty(count - 1)).is_some(), "an integer index", self.ty(count - 1))?;
                if count == 3 { self.same(self.ty(1), cx.scalar_type(self.ty(0)), "the lane") } else { Ok(()) }
            }
            Op::ShuffleVector => self.shuffle(),
            Op::ExtractValue(indices) | Op::InsertValue(indices) => {
                let reached =
                    cx.extracted_type(self.ty(0), cx.indices(indices)).filter(|_| !cx.indices(indices).is_empty());
                let Some(reached) = reached else {
                    return Err(self.unsuitable("a struct or array that has these indices", self.ty(0)));
                };
                if count == 2 { self.same(self.ty(1), reached, "the element") } else { Ok(()) }
            }
            Op::Alloca { allocated, .. } => {
                self.sized(allocated)?;
                self.address(ty, allocated)?;
                (0..count)
                    .try_for_each(|_| self.require(cx.int_bits(self.ty(0)).is_some(), "an integer count", self.ty(0)))
            }
            Op::Load(access) => self.memory(self.ty(0), ty, access, &[AtomicOrdering::Release, AtomicOrdering::AcqRel]),
            Op::Store(access) => {
                self.memory(self.ty(1), self.ty(0), access, &[AtomicOrdering::Acquire, AtomicOrdering::AcqRel])
            }
            Op::Fence(access) => ordering(access.ordering, &[AtomicOrdering::Unordered, AtomicOrdering::Monotonic]),
            Op::CmpXchg(access, failure) => {
                ordering(access.ordering, &[AtomicOrdering::Unordered])?;
                ordering(Some(failure), &[AtomicOrdering::Unordered, AtomicOrdering::Release, AtomicOrdering::AcqRel])?;
                self.same(self.ty(2), self.ty(1), "both values")?;
                self.require(
                    cx.int_bits(self.ty(1)).is_some() || cx.is_pointer(self.ty(1)),
                    "integers or pointers",
                    self.ty(1),
                )?;
                self.memory(self.ty(0), self.ty(1), access, &[])
            }
            Op::AtomicRmw(op, access) => {
                use AtomicOp::*;
                ordering(access.ordering, &[AtomicOrdering::Unordered])?;
                match op {
                    Xchg => {}
                    FAdd | FSub | FMax | FMin | FMaximum | FMinimum => {
                        self.require(self.is_float(ty), "a floating-point value", ty)?
                    }
                    _ => self.require(cx.int_bits(ty).is_some(), "an integer", ty)?,
                }
                self.memory(self.ty(0), ty, access, &[])
            }
            Op::Gep(source) => self.gep(source),
            Op::Br => self.blocks([0]),
            Op::CondBr => self.same(self.ty(0), Type::I1, "the condition").and_then(|()| self.blocks([1, 2])),
            Op::Switch => self.switch(),
            Op::IndirectBr => {
                self.require(cx.is_pointer(self.ty(0)), "an address", self.ty(0)).and_then(|()| self.blocks(1..count))
            }
            Op::Invoke(_) => self.blocks(count - 2..count),
            Op::CatchRet | Op::CleanupRet | Op::CatchSwitch => self.blocks(1..count),
            Op::LandingPad if count == 0 && !self.data.flags.contains(Flags::CLEANUP) => {
                Err("`landingpad` needs a clause or `cleanup`".into())
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn memory(&self, pointer: Type, value: Type, access: Access, forbidden: &[AtomicOrdering]) -> Checked {
        self.address(pointer, value)?;
        self.sized(value)?;
        if access.ordering.is_none() {
            return Ok(());
        }
        ordering(access.ordering, forbidden)?;
        if access.align.is_none() && matches!(self.data.op, Op::Load(_) | Op::Store(_)) {
            return Err("an atomic access needs an alignment".into());
        }
        let bits = self.cx.size_in_bits(value);
        self.require(
            !self.cx.is_aggregate(value) && bits >= 8 && bits.is_power_of_two(),
            "a power of two of bytes",
            value,
        )
    }

    fn gep(&self, source: Type) -> Checked {
        self.address(self.cx.scalar_type(self.ty(0)), source)?;
        let mut shape = self.shape(self.ty(0));
        for index in 1..self.operands.len() {
            let (ty, own) = (self.ty(index), self.shape(self.ty(index)));
            self.require(self.is_int(ty), "integer indices", ty)?;
            self.require(own.is_none() || shape.is_none() || own == shape, "vectors of one length", ty)?;
            shape = shape.or(own);
        }
        if self.operands.len() > 1 {
            self.sized(source)?;
        }
        self.require(
            self.cx.indexed_type(source, &self.operands[1..]).is_some(),
            "a type that has these indices",
            source,
        )
    }

    fn shuffle(&self) -> Checked {
        let cx = self.cx;
        let Some((lanes, scalable)) = self.shape(self.ty(0)) else {
            return Err(self.unsuitable("vectors", self.ty(0)));
        };
        self.same(self.ty(1), self.ty(0), "both vectors")?;
        let is_mask_type =
            self.shape(self.ty(2)).is_some_and(|mask| mask.1 == scalable) && cx.scalar_type(self.ty(2)) == Type::I32;
        self.require(is_mask_type, "a vector of `i32` for the mask", self.ty(2))?;
        let in_range = |&lane: &crate::Const| {
            cx.as_uint(lane).map_or_else(|| cx.is_undefined(lane), |lane| lane < 2 * u64::from(lanes))
        };
        let is_mask = |mask| cx.as_expr(mask).is_none() && cx.const_operands(mask).iter().all(in_range);
        if self.operands[2].as_const().is_some_and(is_mask) {
            return Ok(());
        }
        Err(format!("the mask of this `shufflevector` must be constant, with lanes below {}", 2 * lanes))
    }

    fn switch(&self) -> Checked {
        let (ty, count) = (self.ty(0), self.operands.len());
        self.require(self.cx.int_bits(ty).is_some(), "an integer", ty)?;
        self.blocks((1..count).step_by(2))?;
        let mut seen = rustc_hash::FxHashSet::with_capacity_and_hasher(count / 2, Default::default());
        for index in (2..count).step_by(2) {
            self.same(self.ty(index), ty, "each case")?;
            let is_integer = |&case: &_| matches!(self.cx.const_kind(case), ConstKind::Int(_) | ConstKind::WideInt(_));
            let Some(case) = self.operands[index].as_const().filter(is_integer) else {
                return Err("each case of a `switch` is an integer constant".into());
            };
            if !seen.insert(case) {
                return Err(format!("this `switch` has the case {} twice", crate::text::const_text(self.cx, case)));
            }
        }
        Ok(())
    }

    fn is_valid_cast(&self, op: CastOp, from: Type, to: Type) -> bool {
        use CastOp::*;
        use TypeKind::{Float, Int, Pointer};
        let (from_shape, to_shape) = (self.shape(from), self.shape(to));
        let lanes_suit = match (op, self.lane(from), self.lane(to)) {
            (Trunc, Int(from), Int(to)) => from > to,
            (ZExt | SExt, Int(from), Int(to)) => from < to,
            (FpTrunc, Float(from), Float(to)) => from.bits() > to.bits(),
            (FpExt, Float(from), Float(to)) => from.bits() < to.bits(),
            (FpToUi | FpToSi, Float(_), Int(_)) | (UiToFp | SiToFp, Int(_), Float(_)) => true,
            (PtrToInt | PtrToAddr, Pointer { .. }, Int(_)) | (IntToPtr, Int(_), Pointer { .. }) => true,
            (AddrSpaceCast, Pointer { address_space: from, .. }, Pointer { address_space: to, .. }) => from != to,
            (Bitcast, Pointer { address_space: from, .. }, Pointer { address_space: to, .. }) => {
                return from == to && from_shape.unwrap_or((1, false)) == to_shape.unwrap_or((1, false));
            }
            (Bitcast, ..) => {
                let size = |ty, shape: Option<(u32, bool)>| {
                    let (lanes, scalable) = shape.unwrap_or((1, false));
                    Some((self.cx.primitive_bits(self.cx.scalar_type(ty))? * u64::from(lanes), scalable))
                };
                let is_target = from == to && matches!(self.cx.kind(from), TypeKind::Target(_));
                return is_target || size(from, from_shape).is_some_and(|bits| Some(bits) == size(to, to_shape));
            }
            _ => false,
        };
        lanes_suit && from_shape == to_shape
    }

    #[inline]
    fn allowed_flags(&self) -> Flags {
        use BinaryOp::*;
        let tail = Flags::TAIL | Flags::MUST_TAIL | Flags::NO_TAIL;
        match self.data.op {
            Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Flags::NUW | Flags::NSW,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Binary(Or) => Flags::DISJOINT,
            Op::Binary(FAdd | FSub | FMul | FDiv | FRem) | Op::FNeg | Op::FCmp(_) => Flags::FAST,
            Op::Cast(CastOp::FpTrunc | CastOp::FpExt) => Flags::FAST,
            Op::Cast(CastOp::ZExt | CastOp::UiToFp) => Flags::NNEG,
            Op::ICmp(_) => Flags::SAMESIGN,
            Op::Gep(_) => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) => Flags::VOLATILE,
            Op::CmpXchg(..) => Flags::VOLATILE | Flags::WEAK,
            Op::Alloca { .. } => Flags::INALLOCA | Flags::SWIFTERROR,
            Op::Select | Op::Phi | Op::Call(_) if self.holds_floats(self.data.ty) => Flags::FAST | tail,
            Op::Call(_) | Op::DebugCall(_) => tail,
            _ => Flags::empty(),
        }
    }

    fn holds_floats(&self, ty: Type) -> bool {
        match self.cx.kind(ty) {
            TypeKind::Array { element, .. } => self.holds_floats(*element),
            TypeKind::Struct { fields, .. } => {
                fields.first().is_some_and(|&first| self.is_float(first) && fields.iter().all(|&field| field == first))
            }
            _ => self.is_float(ty),
        }
    }
}

fn ordering(ordering: Option<AtomicOrdering>, forbidden: &[AtomicOrdering]) -> Checked {
    match ordering {
        None => Err("this needs an ordering, such as `seq_cst`".into()),
        Some(ordering) if forbidden.contains(&ordering) => Err(format!("this cannot have the ordering `{ordering}`")),
        Some(_) => Ok(()),
    }
}
