//! Making instructions.

use smallvec::SmallVec;

use super::{Editor, InstData, Position};
use crate::{
    Access, Align, Attachments, BinaryOp, Block, CastOp, Context, Flags, FloatPredicate, Global, Inst, IntPredicate,
    Node, Op, Signature, Type, TypeKind, Value,
};

/// Adds instructions at one position, in order, and works out their types. It folds nothing.
///
/// Each gets the builder's debug location, flags and attachments. A type that cannot be worked out is a fault of the
/// caller, and panics.
pub struct Builder<'b, 'a> {
    /// The editor, to name what is made or to ask about it.
    pub editor: &'b mut Editor<'a>,
    position: Position,
    location: Option<Node>,
    flags: Flags,
    attachments: Attachments,
}

impl<'a> Editor<'a> {
    /// A builder at a position, with no debug location.
    #[inline]
    pub fn at(&mut self, position: Position) -> Builder<'_, 'a> {
        Builder { editor: self, position, location: None, flags: Flags::empty(), attachments: Attachments::EMPTY }
    }

    /// A builder just before an instruction, with its debug location.
    #[inline]
    pub fn before(&mut self, inst: Inst) -> Builder<'_, 'a> {
        let location = self.inst(inst).location;
        self.at(Position::Before(inst)).located(location)
    }

    /// A builder just after an instruction that is no terminator, with its debug location.
    /// After a phi, that is after all the phis.
    pub fn after(&mut self, inst: Inst) -> Builder<'_, 'a> {
        let InstData { op, location, .. } = *self.inst(inst);
        let position =
            if op == Op::Phi { self.position_after_phis(self.block_of(inst)) } else { self.position_after(inst) };
        self.at(position).located(location)
    }

    /// A builder at the end of a block.
    #[inline]
    pub fn at_end(&mut self, block: Block) -> Builder<'_, 'a> {
        self.at(Position::End(block))
    }
}

impl Context {
    /// The type that an operation yields, where its operands decide it: so not for a cast, a load or a phi.
    /// `None` also if the operands do not suit the operation well enough to tell.
    pub fn result_type(&self, op: Op, operands: &[Value], type_of: impl Fn(Value) -> Type) -> Option<Type> {
        let ty = |index: usize| operands.get(index).map(|&operand| type_of(operand));
        match op {
            Op::FNeg | Op::Binary(_) | Op::Freeze | Op::InsertElement | Op::InsertValue(_) => ty(0),
            Op::Select | Op::AtomicRmw(..) => ty(1),
            Op::ICmp(_) | Op::FCmp(_) => Some(self.with_element(ty(0)?, Type::I1)),
            Op::ExtractElement => Some(self.scalar_type(ty(0)?)),
            Op::ShuffleVector => Some(self.with_element(ty(2)?, self.scalar_type(ty(0)?))),
            Op::ExtractValue(indices) => self.extracted_type(ty(0)?, self.indices(indices)),
            Op::CmpXchg(..) => Some(self.struct_type(&[ty(1)?, Type::I1])),
            Op::Alloca { allocated, .. } => Some(self.pointer_type(allocated, self.layout().alloca_address_space())),
            Op::Gep(source) => {
                let (base, reached) = (self.scalar_type(ty(0)?), self.indexed_type(source, &operands[1..])?);
                let address_space = self.address_space(base)?;
                let pointer = if self.typed_pointers() { self.pointer_type(reached, address_space) } else { base };
                let shape = operands.iter().map(|&operand| type_of(operand)).find(|&ty| self.scalar_type(ty) != ty);
                Some(shape.map_or(pointer, |shape| self.with_element(shape, pointer)))
            }
            Op::Call(signature) | Op::Invoke(signature) | Op::CallBr(signature) | Op::DebugCall(signature) => {
                Some(self.signature_type(signature).result)
            }
            Op::CatchSwitch | Op::CatchPad | Op::CleanupPad => Some(Type::TOKEN),
            Op::Cast(_) | Op::Load(_) | Op::Phi | Op::VaArg | Op::LandingPad => None,
            _ => Some(Type::VOID),
        }
    }

    /// The type that `getelementptr` reaches from `source` with these indices. The first steps over whole objects.
    pub fn indexed_type(&self, source: Type, indices: &[Value]) -> Option<Type> {
        indices.iter().skip(1).try_fold(source, |ty, &index| match self.kind(ty) {
            TypeKind::Struct { .. } | TypeKind::Named { .. } => {
                let index = index.as_const()?;
                let field = if self.as_vector(self.const_type(index)).is_some() {
                    self.const_element(index, 0)
                        .filter(|&lane| self.const_splat(self.const_type(index), lane) == index)?
                } else {
                    index
                };
                self.element_type(ty, self.as_uint(field).filter(|_| self.const_type(field) == Type::I32)?)
            }
            _ => self.element_type(ty, 0),
        })
    }
}

impl Builder<'_, '_> {
    /// Sets the debug location of what is made next.
    #[inline]
    pub fn located(self, location: Option<Node>) -> Self {
        Self { location, ..self }
    }

    /// Sets the flags of what is made next.
    #[inline]
    pub fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// Sets the attachments of what is made next.
    #[inline]
    pub fn attachments(self, attachments: Attachments) -> Self {
        Self { attachments, ..self }
    }

    /// Any instruction, with its result type.
    #[inline]
    pub fn typed(&mut self, op: Op, ty: Type, operands: &[Value]) -> Inst {
        let Self { flags, location, attachments, .. } = *self;
        self.editor.insert(self.position, InstData { op, ty, flags, location, attachments }, operands)
    }

    /// Any instruction whose operands decide its type.
    #[inline]
    pub fn build(&mut self, op: Op, operands: &[Value]) -> Inst {
        let ty = self.editor.cx.result_type(op, operands, |operand| self.editor.ty(operand));
        self.typed(op, ty.unwrap_or_else(|| panic!("the operands do not suit `{}`", op.keyword())), operands)
    }

    /// `add`, `fmul` and their kin.
    pub fn binary(&mut self, op: BinaryOp, left: impl Into<Value>, right: impl Into<Value>) -> Inst {
        self.build(Op::Binary(op), &[left.into(), right.into()])
    }

    /// A conversion.
    pub fn cast(&mut self, op: CastOp, value: impl Into<Value>, to: Type) -> Inst {
        self.typed(Op::Cast(op), to, &[value.into()])
    }

    /// An integer at another width: truncated, extended, or as it is.
    pub fn resize(&mut self, value: impl Into<Value>, to: Type, signed: bool) -> Value {
        let (value, cx) = (value.into(), self.editor.cx);
        let op = match cx.primitive_bits(self.editor.ty(value)).cmp(&cx.primitive_bits(to)) {
            std::cmp::Ordering::Equal => return value,
            std::cmp::Ordering::Greater => CastOp::Trunc,
            std::cmp::Ordering::Less if signed => CastOp::SExt,
            std::cmp::Ordering::Less => CastOp::ZExt,
        };
        self.cast(op, value, to).into()
    }

    /// A pointer as one to `pointee`: a `bitcast` where pointers are typed and it points to something else.
    pub fn pointer_cast(&mut self, pointer: impl Into<Value>, pointee: Type) -> Value {
        let (pointer, cx) = (pointer.into(), self.editor.cx);
        let from = self.editor.ty(pointer);
        if cx.pointee(from).is_none_or(|old| old == pointee) {
            return pointer;
        }
        self.cast(CastOp::Bitcast, pointer, cx.pointer_type(pointee, cx.address_space(from).unwrap_or(0))).into()
    }

    /// `icmp`
    pub fn icmp(&mut self, predicate: IntPredicate, left: impl Into<Value>, right: impl Into<Value>) -> Inst {
        self.build(Op::ICmp(predicate), &[left.into(), right.into()])
    }

    /// `fcmp`
    pub fn fcmp(&mut self, predicate: FloatPredicate, left: impl Into<Value>, right: impl Into<Value>) -> Inst {
        self.build(Op::FCmp(predicate), &[left.into(), right.into()])
    }

    /// `select`
    pub fn select(&mut self, condition: impl Into<Value>, yes: impl Into<Value>, no: impl Into<Value>) -> Inst {
        self.build(Op::Select, &[condition.into(), yes.into(), no.into()])
    }

    /// `phi`. More incoming values can be added with [`Editor::add_incoming`].
    pub fn phi(&mut self, ty: Type, incoming: &[(Value, Block)]) -> Inst {
        let operands: SmallVec<[Value; 8]> =
            incoming.iter().flat_map(|&(value, block)| [value, block.into()]).collect();
        self.typed(Op::Phi, ty, &operands)
    }

    /// `extractelement`
    pub fn extract_element(&mut self, vector: impl Into<Value>, index: impl Into<Value>) -> Inst {
        self.build(Op::ExtractElement, &[vector.into(), index.into()])
    }

    /// `insertelement`
    pub fn insert_element(
        &mut self,
        vector: impl Into<Value>,
        lane: impl Into<Value>,
        index: impl Into<Value>,
    ) -> Inst {
        self.build(Op::InsertElement, &[vector.into(), lane.into(), index.into()])
    }

    /// `extractvalue`
    pub fn extract_value(&mut self, aggregate: impl Into<Value>, indices: &[u32]) -> Inst {
        self.build(Op::ExtractValue(self.editor.cx.intern_indices(indices)), &[aggregate.into()])
    }

    /// `insertvalue`
    pub fn insert_value(&mut self, aggregate: impl Into<Value>, element: impl Into<Value>, indices: &[u32]) -> Inst {
        self.build(Op::InsertValue(self.editor.cx.intern_indices(indices)), &[aggregate.into(), element.into()])
    }

    /// `alloca`
    pub fn alloca(&mut self, allocated: Type, align: Option<Align>) -> Inst {
        self.build(Op::Alloca { allocated, align }, &[])
    }

    /// A `load` that is not atomic.
    pub fn load(&mut self, ty: Type, pointer: impl Into<Value>, align: Option<Align>) -> Inst {
        self.typed(Op::Load(Access::aligned(align)), ty, &[pointer.into()])
    }

    /// A `store` that is not atomic.
    pub fn store(&mut self, value: impl Into<Value>, pointer: impl Into<Value>, align: Option<Align>) -> Inst {
        self.typed(Op::Store(Access::aligned(align)), Type::VOID, &[value.into(), pointer.into()])
    }

    /// `getelementptr`
    pub fn gep(&mut self, source: Type, pointer: impl Into<Value>, indices: &[Value]) -> Inst {
        self.build(Op::Gep(source), &prepend(pointer.into(), indices))
    }

    /// A plain call of a function.
    pub fn call(&mut self, function: Global, args: &[Value]) -> Inst {
        let cx = self.editor.cx;
        self.call_with(cx.signature_of(function), cx.address_of(function), args)
    }

    /// A call of any callee with a given signature.
    pub fn call_with(&mut self, signature: Signature, callee: impl Into<Value>, args: &[Value]) -> Inst {
        self.build(Op::Call(signature), &prepend(callee.into(), args))
    }

    /// `br label`
    pub fn br(&mut self, target: Block) -> Inst {
        self.typed(Op::Br, Type::VOID, &[target.into()])
    }

    /// `br i1`
    pub fn cond_br(&mut self, condition: impl Into<Value>, yes: Block, no: Block) -> Inst {
        self.typed(Op::CondBr, Type::VOID, &[condition.into(), yes.into(), no.into()])
    }

    /// `switch`
    pub fn switch(&mut self, value: impl Into<Value>, default: Block, cases: &[(Value, Block)]) -> Inst {
        let pairs = std::iter::once((value.into(), default)).chain(cases.iter().copied());
        let operands: Vec<_> = pairs.flat_map(|(value, block)| [value, block.into()]).collect();
        self.typed(Op::Switch, Type::VOID, &operands)
    }

    /// `ret`
    pub fn ret(&mut self, value: Option<Value>) -> Inst {
        self.typed(Op::Ret, Type::VOID, value.as_slice())
    }

    /// `unreachable`
    pub fn unreachable(&mut self) -> Inst {
        self.typed(Op::Unreachable, Type::VOID, &[])
    }
}

fn prepend(first: Value, rest: &[Value]) -> SmallVec<[Value; 12]> {
    std::iter::once(first).chain(rest.iter().copied()).collect()
}
