//! Turns the record of an instruction into its operation and operands.

use super::body::BodyReader;
use super::lookup;
use super::metadata::Slot;
use super::types::check_pointer;
use crate::bitcode::codes::*;
use crate::bitcode::error::{Result, ensure, fault};
use crate::bitcode::records::*;
use crate::{Access, Flags, InstData, Md, Op, SignatureData, Type, Value};

impl BodyReader<'_> {
    /// Adds an operand and returns its type.
    #[inline]
    fn typed(&mut self, Typed { id, forward_type }: Typed) -> Result<Type> {
        let ty = match forward_type {
            Some(ty) => self.value_type(ty)?,
            None => self.ed.ty(self.tables.values[id as usize]),
        };
        self.push(id, ty);
        Ok(ty)
    }

    /// Adds two operands of one type, and returns it.
    #[inline]
    fn pair(&mut self, first: Typed, Relative(second): Relative) -> Result<Type> {
        let ty = self.typed(first)?;
        self.push(second, ty);
        Ok(ty)
    }

    fn push_block(&mut self, id: u32) -> Result<()> {
        self.operands.push(self.block(id)?.into());
        Ok(())
    }

    /// A type that the result of an instruction can have.
    fn value_type(&self, id: u32) -> Result<Type> {
        let ty = self.tables.ty(id)?;
        let has_values =
            ![Type::VOID, Type::LABEL, Type::METADATA].contains(&ty) && self.ed.cx.as_function(ty).is_none();
        ensure!(has_values, "no value can have type {id}");
        Ok(ty)
    }

    /// Adds a pointer operand and returns what it points to.
    fn pointer(&mut self, pointer: Typed) -> Result<Type> {
        let ty = self.typed(pointer)?;
        self.ed.cx.pointee(ty).ok_or_else(|| fault!("memory is accessed through a value that is not a pointer"))
    }

    /// Fills `self.operands`, in the order that [`Op`] documents.
    pub(super) fn instruction(&mut self, record: BodyRecord) -> Result<InstData> {
        let cx = self.ed.cx;
        let volatile_if = |volatile| flag_if(volatile, Flags::VOLATILE);
        let (mut flags, mut stated_type) = (Flags::empty(), None);
        let op = match record {
            BodyRecord::Binary { lhs, rhs, operator, flags: bits } => {
                let op = decode_binary(cx, operator, self.pair(lhs, rhs)?)?;
                flags = decode_flags(op, bits);
                op
            }
            BodyRecord::Compare { lhs, rhs, predicate, flags: bits } => {
                self.pair(lhs, rhs)?;
                let op = decode_comparison(predicate)?;
                flags = decode_flags(op, bits);
                op
            }
            BodyRecord::Cast { value, ty, operator } => {
                self.typed(value)?;
                stated_type = Some(ty);
                Op::Cast(CASTS.decode(operator)?)
            }
            BodyRecord::Select { then, otherwise, condition } => {
                self.typed(condition)?;
                self.pair(then, otherwise)?;
                Op::Select
            }
            BodyRecord::Phi { ty, incoming } => {
                let value_type = self.value_type(ty)?;
                for (Incoming(id), block) in incoming {
                    self.push(id, value_type);
                    self.push_block(block)?;
                }
                stated_type = Some(ty);
                Op::Phi
            }
            BodyRecord::ExtractElement { vector, index } => {
                self.typed(vector)?;
                self.typed(index)?;
                Op::ExtractElement
            }
            BodyRecord::InsertElement { vector, element, index } => {
                let ty = self.typed(vector)?;
                self.push(element.0, cx.scalar_type(ty));
                self.typed(index)?;
                Op::InsertElement
            }
            BodyRecord::Shuffle { lhs, rhs, mask } => {
                let ty = self.pair(lhs, rhs)?;
                ensure!(cx.as_vector(ty).is_some(), "a shuffle's operands are not vectors");
                self.operands.push(self.tables.constant(mask.0)?.into());
                Op::ShuffleVector
            }
            BodyRecord::ExtractValue { aggregate, indices } => {
                ensure!(!indices.is_empty(), "an `extractvalue` has no index");
                self.typed(aggregate)?;
                Op::ExtractValue(cx.intern_indices(&indices))
            }
            BodyRecord::InsertValue { aggregate, element, indices } => {
                ensure!(!indices.is_empty(), "an `insertvalue` has no index");
                self.typed(aggregate)?;
                self.typed(element)?;
                Op::InsertValue(cx.intern_indices(&indices))
            }
            BodyRecord::Alloca { ty, count_type, count, align } => {
                let ty = self.tables.ty(ty)?;
                let allocated =
                    if align & ALLOCA_EXPLICIT_TYPE == 0 { cx.pointee(ty).unwrap_or(Type::VOID) } else { ty };
                check_pointer(allocated, 0)?;
                if self.tables.values.get(count as usize) != Some(&Value::from(cx.const_i32(1))) {
                    self.push(count, self.value_type(count_type)?);
                }
                flags = flag_if(align & ALLOCA_IN_ALLOCA != 0, Flags::INALLOCA);
                Op::Alloca { allocated, align: decode_align(Maybe((align % ALLOCA_IN_ALLOCA).checked_sub(1)))? }
            }
            BodyRecord::Address { in_bounds, source, operands } => {
                ensure!(!operands.is_empty(), "an address computation has no pointer");
                operands.into_iter().try_for_each(|operand| self.typed(operand).map(drop))?;
                flags = flag_if(in_bounds, Flags::INBOUNDS);
                Op::Gep(self.value_type(source)?)
            }
            BodyRecord::Load { pointer, ty, align, volatile } => {
                self.pointer(pointer)?;
                (flags, stated_type) = (volatile_if(volatile), Some(ty));
                Op::Load(Access::aligned(decode_align(align)?))
            }
            BodyRecord::AtomicLoad { pointer, ty, align, volatile, ordering, across_threads } => {
                self.pointer(pointer)?;
                (flags, stated_type) = (volatile_if(volatile), Some(ty));
                Op::Load(decode_atomic(cx, align, ordering, across_threads)?)
            }
            BodyRecord::Store { pointer, value, align, volatile } => {
                self.typed(value)?;
                self.pointer(pointer)?;
                flags = volatile_if(volatile);
                Op::Store(Access::aligned(decode_align(align)?))
            }
            BodyRecord::AtomicStore { pointer, value, align, volatile, ordering, across_threads } => {
                self.typed(value)?;
                self.pointer(pointer)?;
                flags = volatile_if(volatile);
                Op::Store(decode_atomic(cx, align, ordering, across_threads)?)
            }
            BodyRecord::Fence { ordering, across_threads } => {
                Op::Fence(decode_atomic(cx, Maybe(None), ordering, across_threads)?)
            }
            BodyRecord::AtomicUpdate { pointer, value, operator, volatile, ordering, across_threads } => {
                let ty = self.pointer(pointer)?;
                self.push(value.0, ty);
                flags = volatile_if(volatile);
                Op::AtomicRmw(
                    ATOMIC_OPERATORS.decode(operator)?,
                    decode_atomic(cx, Maybe(None), ordering, across_threads)?,
                )
            }
            BodyRecord::CompareExchange {
                pointer,
                expected,
                value,
                volatile,
                ordering,
                across_threads,
                failure_ordering,
                weak,
            } => {
                self.pointer(pointer)?;
                self.pair(expected, value)?;
                flags = volatile_if(volatile) | flag_if(weak, Flags::WEAK);
                Op::CmpXchg(
                    decode_atomic(cx, Maybe(None), ordering, across_threads)?,
                    ORDERINGS.decode(failure_ordering)?,
                )
            }
            BodyRecord::Call { attributes, convention, ty, callee, arguments } => {
                let must_tail = flag_if(convention & CALL_MUST_TAIL != 0, Flags::MUST_TAIL);
                flags = must_tail | flag_if(convention & CALL_TAIL != 0 && must_tail.is_empty(), Flags::TAIL);
                self.call(attributes, convention, ty, callee, &arguments)?
            }
            BodyRecord::Return { value } => {
                value.map(|value| self.typed(value)).transpose()?;
                Op::Ret
            }
            BodyRecord::Branch { then, otherwise: None } => {
                self.push_block(then)?;
                Op::Br
            }
            BodyRecord::Branch { then, otherwise: Some((otherwise, condition)) } => {
                self.push(condition.0, Type::I1);
                self.push_block(then)?;
                self.push_block(otherwise)?;
                Op::CondBr
            }
            BodyRecord::Switch { ty, value, default, cases } => {
                self.push(value.0, self.value_type(ty)?);
                self.push_block(default)?;
                for (constant, block) in cases {
                    self.operands.push(self.tables.constant(constant)?.into());
                    self.push_block(block)?;
                }
                Op::Switch
            }
            BodyRecord::Unreachable => Op::Unreachable,
            BodyRecord::BlockCount { .. } | BodyRecord::Location { .. } | BodyRecord::SameLocation => {
                unreachable!("the caller deals with records that are not instructions")
            }
        };
        let ty = match stated_type {
            Some(id) => self.value_type(id)?,
            None => cx
                .result_type(op, &self.operands, |operand| self.ed.ty(operand))
                .ok_or_else(|| fault!("the operands of `{}` do not suit it", op.keyword()))?,
        };
        Ok(InstData { flags, ..InstData::new(op, ty) })
    }

    fn call(&mut self, attributes: Maybe, convention: u32, ty: u32, callee: Typed, arguments: &[u64]) -> Result<Op> {
        let cx = self.ed.cx;
        ensure!(convention & CALL_EXPLICIT_TYPE != 0, "a call does not state its type, as those of LLVM 3.7 do");
        let ty = self.tables.ty(ty)?;
        let function = cx.as_function(ty).ok_or_else(|| fault!("a call's type is not that of a function"))?;
        ensure!(self.pointer(callee)? == ty, "a call's type is not that of its callee");
        let mut arguments = Fields::new(arguments, self.next_value());
        for &parameter in &function.params {
            let Relative(id) = arguments.get()?;
            if parameter != Type::METADATA {
                self.push(id, parameter);
                continue;
            }
            match lookup(&self.tables.metadata.slots, id, "metadata")? {
                Slot::Local { id, ty } => self.push(id, ty),
                Slot::Ready(Md::Const(constant)) => self.operands.push(constant.into()),
                Slot::Ready(md) => self.operands.push(cx.const_metadata(md).into()),
                Slot::Waiting(_) | Slot::Open(_) => unreachable!("a block's nodes are built when it ends"),
            }
        }
        while !arguments.is_empty() {
            ensure!(function.variadic, "a call has more arguments than its callee has parameters");
            self.typed(arguments.get()?)?;
        }
        let attributes = self.tables.attributes.list(cx, attributes, self.operands.len() - 1)?;
        let convention = decode_convention(cx, convention >> 1 & CONVENTION_MASK);
        let signature = cx.intern_signature(SignatureData { ty, convention, attributes, bundles: Vec::new() });
        let is_debug = function.params.first() == Some(&Type::METADATA)
            && cx.as_global(self.operands[0]).is_some_and(|callee| cx.global_name(callee).starts_with("llvm.dbg."));
        Ok(if is_debug { Op::DebugCall(signature) } else { Op::Call(signature) })
    }
}
