//! Writes the body of a function.

use super::Writer;
use super::numbering::Numbering;
use crate::bitcode::codes::*;
use crate::bitcode::error::{Result, ensure, fault};
use crate::bitcode::records::*;
use crate::{
    Attachments, Block, Body, Context, Flags, HandleMap, IndexSet, Inst, Md, Op, Signature, Type, Value, ValueKind,
};

/// The arguments of a call that are passed as metadata.
pub(super) fn metadata_arguments<'a>(cx: &'a Context, body: &'a Body, inst: Inst) -> impl Iterator<Item = Value> + 'a {
    let parameters = body.op(inst).signature().map_or(&[][..], |signature| &cx.signature_type(signature).params);
    let arguments = parameters.iter().zip(body.operands(inst).iter().skip(1));
    arguments.filter(|pair| *pair.0 == Type::METADATA).map(|pair| *pair.1)
}

/// The numbers of what belongs to one function.
struct Locals {
    first_argument: u32,
    first_result: u32,
    results: HandleMap<Inst, u32>,
    blocks: HandleMap<Block, u32>,
    /// The values that are passed as metadata. Their numbers follow those of the module's metadata.
    wrapped: IndexSet<Value>,
}

impl Writer<'_> {
    fn number_locals(&mut self, body: &Body) -> Locals {
        let (cx, ids) = (self.cx, &mut self.ids);
        let (module_constants, arguments) = (ids.constants.len() as u32, body.args().len() as u32);
        let mut wrapped = IndexSet::default();
        for inst in body.all_insts() {
            let constants = body.operands(inst).iter().filter_map(|operand| operand.as_const());
            match body.op(inst) {
                Op::Alloca { .. } if body.operands(inst).is_empty() => ids.want(cx.const_i32(1)),
                Op::Call(_) | Op::DebugCall(_) => {
                    wrapped.extend(metadata_arguments(cx, body, inst).filter(|value| !value.is_const()));
                    constants
                        .filter(|&constant| cx.const_type(constant) != Type::METADATA)
                        .for_each(|constant| ids.want(constant));
                }
                _ => constants.for_each(|constant| ids.want(constant)),
            }
        }
        ids.number_wanted(module_constants + arguments);
        let first_result = ids.constants.len() as u32 + arguments;
        let (mut results, mut blocks) = (body.inst_map(0), body.block_map(0));
        let with_results = body.all_insts().filter(|&inst| body.inst(inst).ty != Type::VOID);
        (first_result..).zip(with_results).for_each(|(id, inst)| results[inst] = id);
        (0..).zip(body.blocks()).for_each(|(id, block)| blocks[block] = id);
        Locals { first_argument: module_constants, first_result, results, blocks, wrapped }
    }

    pub(super) fn body(&mut self, body: &Body) -> Result<()> {
        let module_constants = self.ids.constants.len();
        let locals = self.number_locals(body);
        self.out.stream.enter(block::FUNCTION, 4);
        self.out.put(&BodyRecord::BlockCount { count: body.block_count() as u32 });
        self.constants(module_constants)?;

        let mut encoder =
            Encoder { cx: self.cx, ids: &self.ids, body, locals: &locals, next_value: locals.first_result };
        let wrapper = |&value| MetadataRecord::Value { ty: encoder.type_of(value), id: encoder.id(value) };
        self.out.block(block::METADATA, 3, locals.wrapped.iter().map(wrapper));
        let (mut last_location, mut numbers) = (None, Vec::new());
        for inst in body.all_insts() {
            let data = body.inst(inst);
            self.out.operands.next_value = encoder.next_value;
            self.out.put(&encoder.record(inst)?);
            encoder.next_value += u32::from(data.ty != Type::VOID);
            match data.location {
                None => {}
                Some(location) if last_location.replace(location) == Some(location) => {
                    self.out.put(&BodyRecord::SameLocation)
                }
                Some(location) => {
                    let ([line, column], [scope, inlined_at]) = self.location(location, &mut numbers)?;
                    self.out.put(&BodyRecord::Location { line, column, scope, inlined_at });
                }
            }
        }
        self.out.block(block::NAMES, 4, encoder.names());
        self.out.block(block::ATTACHMENTS, 3, encoder.attachments());
        self.out.stream.exit();
        self.ids.forget_constants(module_constants);
        Ok(())
    }
}

struct Encoder<'a> {
    cx: &'a Context,
    ids: &'a Numbering<'a>,
    body: &'a Body,
    locals: &'a Locals,
    next_value: u32,
}

impl Encoder<'_> {
    /// Blocks are numbered apart from values.
    #[inline]
    fn id(&self, value: Value) -> u32 {
        match value.kind() {
            ValueKind::Inst(inst) => self.locals.results[inst],
            ValueKind::Arg(arg) => self.locals.first_argument + arg.index() as u32,
            ValueKind::Block(block) => self.locals.blocks[block],
            ValueKind::Const(constant) => self.ids.constant(constant),
        }
    }

    fn type_of(&self, value: Value) -> u32 {
        self.ids.ty(self.body.value_type(self.cx, value))
    }

    #[inline]
    fn typed(&self, value: Value) -> Typed {
        let id = self.id(value);
        Typed { id, forward_type: (id >= self.next_value).then(|| self.type_of(value)) }
    }

    fn record(&self, inst: Inst) -> Result<BodyRecord> {
        let (cx, data, operands) = (self.cx, self.body.inst(inst), self.body.operands(inst));
        let id = |index: usize| self.id(operands[index]);
        let typed = |index: usize| self.typed(operands[index]);
        let relative = |index: usize| Relative(id(index));
        let pairs = |from: usize| {
            operands[from..].as_chunks().0.iter().map(|pair: &[Value; 2]| pair.map(|value| self.id(value)))
        };
        let (ty, flags) = (self.ids.ty(data.ty), encode_flags(data.op, data.flags));
        let volatile = data.flags.contains(Flags::VOLATILE);
        Ok(match data.op {
            Op::Call(signature) | Op::DebugCall(signature) => self.call(signature, data.flags, operands)?,
            Op::Binary(op) => {
                BodyRecord::Binary { lhs: typed(0), rhs: relative(1), operator: encode_binary(op)?, flags }
            }
            Op::ICmp(_) | Op::FCmp(_) => {
                BodyRecord::Compare { lhs: typed(0), rhs: relative(1), predicate: encode_comparison(data.op), flags }
            }
            Op::Cast(op) => BodyRecord::Cast { value: typed(0), ty, operator: CASTS.encode(op)? },
            Op::Select => BodyRecord::Select { then: typed(1), otherwise: relative(2), condition: typed(0) },
            Op::Phi => {
                BodyRecord::Phi { ty, incoming: pairs(0).map(|[value, block]| (Incoming(value), block)).collect() }
            }
            Op::ExtractElement => BodyRecord::ExtractElement { vector: typed(0), index: typed(1) },
            Op::InsertElement => BodyRecord::InsertElement { vector: typed(0), element: relative(1), index: typed(2) },
            Op::ShuffleVector => BodyRecord::Shuffle { lhs: typed(0), rhs: relative(1), mask: relative(2) },
            Op::ExtractValue(indices) => {
                BodyRecord::ExtractValue { aggregate: typed(0), indices: cx.indices(indices).into() }
            }
            Op::InsertValue(indices) => {
                BodyRecord::InsertValue { aggregate: typed(0), element: typed(1), indices: cx.indices(indices).into() }
            }
            Op::Alloca { allocated, align } => {
                ensure!(cx.address_space(data.ty) == Some(0), "in DXIL an `alloca` has no address space");
                let count = operands.first().copied().unwrap_or_else(|| cx.const_i32(1).into());
                let in_alloca = if data.flags.contains(Flags::INALLOCA) { ALLOCA_IN_ALLOCA } else { 0 };
                let align = encode_align(align)?.0.map_or(0, |log2| log2 + 1) | in_alloca | ALLOCA_EXPLICIT_TYPE;
                BodyRecord::Alloca {
                    ty: self.ids.ty(allocated),
                    count_type: self.type_of(count),
                    count: self.id(count),
                    align,
                }
            }
            Op::Gep(source) => BodyRecord::Address {
                in_bounds: data.flags.contains(Flags::INBOUNDS),
                source: self.ids.ty(source),
                operands: (0..operands.len()).map(typed).collect(),
            },
            Op::Load(access) if access.ordering.is_none() => {
                BodyRecord::Load { pointer: typed(0), ty, align: encode_align(access.align)?, volatile }
            }
            Op::Store(access) if access.ordering.is_none() => {
                BodyRecord::Store { pointer: typed(1), value: typed(0), align: encode_align(access.align)?, volatile }
            }
            Op::Load(access)
            | Op::Store(access)
            | Op::Fence(access)
            | Op::AtomicRmw(_, access)
            | Op::CmpXchg(access, _) => {
                let (align, (ordering, across_threads)) = (encode_align(access.align)?, encode_atomic(cx, access)?);
                match data.op {
                    Op::Load(_) => {
                        BodyRecord::AtomicLoad { pointer: typed(0), ty, align, volatile, ordering, across_threads }
                    }
                    Op::Store(_) => BodyRecord::AtomicStore {
                        pointer: typed(1),
                        value: typed(0),
                        align,
                        volatile,
                        ordering,
                        across_threads,
                    },
                    Op::AtomicRmw(op, _) => {
                        let (pointer, value, operator) = (typed(0), relative(1), ATOMIC_OPERATORS.encode(op)?);
                        BodyRecord::AtomicUpdate { pointer, value, operator, volatile, ordering, across_threads }
                    }
                    Op::CmpXchg(_, failure) => BodyRecord::CompareExchange {
                        pointer: typed(0),
                        expected: typed(1),
                        value: relative(2),
                        volatile,
                        ordering,
                        across_threads,
                        failure_ordering: ORDERINGS.encode(failure)?,
                        weak: data.flags.contains(Flags::WEAK),
                    },
                    _ => BodyRecord::Fence { ordering, across_threads },
                }
            }
            Op::Ret => BodyRecord::Return { value: operands.first().map(|&value| self.typed(value)) },
            Op::Br => BodyRecord::Branch { then: id(0), otherwise: None },
            Op::CondBr => BodyRecord::Branch { then: id(1), otherwise: Some((id(2), relative(0))) },
            Op::Switch => BodyRecord::Switch {
                ty: self.type_of(operands[0]),
                value: relative(0),
                default: id(1),
                cases: pairs(2).map(Into::into).collect(),
            },
            Op::Unreachable => BodyRecord::Unreachable,
            op => return Err(fault!("DXIL has no `{}` instruction", op.keyword())),
        })
    }

    fn call(&self, signature: Signature, flags: Flags, operands: &[Value]) -> Result<BodyRecord> {
        let (cx, data) = (self.cx, self.cx.signature(signature));
        ensure!(data.bundles.is_empty(), "DXIL has no operand bundles");
        ensure!(!flags.contains(Flags::ARG_LIST), "DXIL has no !DIArgList");
        let parameters = &cx.signature_type(signature).params;
        let mut arguments = Rest::new();
        for (index, &value) in operands[1..].iter().enumerate() {
            ensure!(value.as_block().is_none(), "in DXIL a block cannot be an argument");
            let id =
                if parameters.get(index) == Some(&Type::METADATA) { self.metadata_id(value)? } else { self.id(value) };
            arguments.push(self.next_value.wrapping_sub(id).into());
            if index >= parameters.len() {
                arguments.extend(self.typed(value).forward_type.map(u64::from));
            }
        }
        let tail = match flags {
            _ if flags.contains(Flags::MUST_TAIL) => CALL_MUST_TAIL | CALL_TAIL,
            _ if flags.contains(Flags::TAIL) => CALL_TAIL,
            _ => 0,
        };
        Ok(BodyRecord::Call {
            attributes: self.ids.attributes(data.attributes),
            convention: encode_convention(cx, data.convention)? << 1 | tail | CALL_EXPLICIT_TYPE,
            ty: self.ids.ty(data.ty),
            callee: self.typed(operands[0]),
            arguments,
        })
    }

    fn metadata_id(&self, value: Value) -> Result<u32> {
        match (value.as_const(), self.locals.wrapped.get_index_of(&value)) {
            (Some(constant), _) => self.ids.required_md(self.cx.as_metadata(constant).unwrap_or(Md::Const(constant))),
            (None, index) => Ok((self.ids.metadata.len() + index.expect("local metadata is numbered first")) as u32),
        }
    }

    fn names(&self) -> impl Iterator<Item = NameRecord> {
        let body = self.body;
        let values =
            body.args().map(Value::from).chain(body.blocks().map(Value::from)).chain(body.all_insts().map(Value::from));
        values.filter(|&value| !body.name(value).is_empty()).map(|value| {
            let (id, name) = (self.id(value), body.name(value).into());
            if value.as_block().is_some() { NameRecord::Block { id, name } } else { NameRecord::Value { id, name } }
        })
    }

    fn attachments(&self) -> impl Iterator<Item = MetadataRecord> {
        let own = (None, self.cx.global(self.body.function()).attachments);
        let of_insts =
            (0..).zip(self.body.all_insts()).map(|(index, inst)| (Some(index), self.body.inst(inst).attachments));
        std::iter::once(own).chain(of_insts).filter(|entry| entry.1 != Attachments::EMPTY).map(|(index, list)| {
            MetadataRecord::Attachment { numbers: index.into_iter().chain(self.ids.attachments(list)).collect() }
        })
    }
}
