//! Calls: which are arithmetic, which the interpreter carries out, and which it knows only by their attributes.

use super::Lowerer;
use crate::dxil::{self, DxOp};
use crate::effects::Effect;
use crate::eval::{Builtin, Row, Scalar};
use crate::exec::code::{Action, Call, Operand, Step};
use crate::exec::fault::Trap;
use crate::exec::library::Library;
use crate::exec::{hash, wave};
use crate::{AttrValue, CastOp, ConstKind, GlobalKind, HandleMap, Inst, Op, Type, Value};

/// A larger pointee is not read whole by an unknown function.
const LARGEST_POINTEE: u64 = 1024;

impl Lowerer<'_> {
    /// The DXIL operation that an instruction calls in either spelling, with its arguments.
    fn dx_op(&self, inst: Inst) -> Option<(DxOp, Vec<Value>)> {
        let (cx, body) = (self.tape.cx, self.body);
        let callee = body.callee(cx, inst).filter(|&callee| cx.is_declaration(callee))?;
        if let Some(op) = dxil::op_of(cx, body, inst) {
            return Some((op, dxil::op_args(body, inst).to_vec()));
        }
        let (op, constants) = dxil::op_of_intrinsic(cx.global_name(callee))?;
        let constants = constants.iter().map(|&constant| cx.const_i32(constant).into());
        Some((op, body.call_args(cx, inst).iter().copied().chain(constants).collect()))
    }

    /// What has an effect, and what that depends on. Lanes do not wait for each other at a result that is not used.
    pub(super) fn live_instructions(&self) -> HandleMap<Inst, bool> {
        let (cx, body) = (self.tape.cx, self.body);
        let mut live = body.inst_map(false);
        let is_root = |&inst: &Inst| {
            body.op(inst).is_terminator()
                || self.program.effects.of(cx, body, inst).has_side_effects()
                    && !self.dx_op(inst).is_some_and(|(op, _)| wave::is_modelled(op))
        };
        let mut pending: Vec<Inst> = body.all_insts().filter(is_root).collect();
        while let Some(inst) = pending.pop() {
            if !std::mem::replace(&mut live[inst], true) {
                pending.extend(body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            }
        }
        live
    }

    pub(super) fn call(&mut self, inst: Inst) -> Result<(), Trap> {
        let (cx, body) = (self.tape.cx, self.body);
        let mut effect = self.program.effects.of(cx, body, inst);
        let mut arguments = body.call_args(cx, inst).to_vec();
        let mut callee = body.callee(cx, inst);
        if callee.is_some_and(|callee| !matches!(cx.global(callee).kind, GlobalKind::Function(_))) {
            callee = None;
        }
        let declared = callee.filter(|&callee| cx.is_declaration(callee)).map(|callee| cx.global_name(callee));
        let builtin = Builtin::of_call(cx, body, inst).or_else(|| match declared? {
            name if name.starts_with("dxil.convergent.marker") => {
                Some((Builtin::Each(crate::eval::Math::Identity), &arguments))
            }
            name => Some((
                Builtin::of_c_function(name).filter(|_| cx.float_kind(body.inst(inst).ty).is_some())?,
                &arguments[..],
            )),
        });
        if let Some((builtin, operands)) = builtin {
            let (operands, result) = (self.rows(operands)?, self.row(inst)?);
            return Ok(self.tape.expand_builtin(builtin, body.inst(inst).flags, result, &operands)?);
        }
        let mut name = callee.map_or("a call through a pointer", |callee| cx.global_name(callee));
        let action = match (self.dx_op(inst), declared, callee) {
            (Some((op, operands)), ..) => {
                (name, arguments) = (op.name(), operands);
                let is_per_lane = op.has(dxil::Traits::WAVE) && !wave::is_modelled(op);
                effect.set(Effect::CONVERGENT, op.is_convergent() && !is_per_lane);
                Action::Dx(op)
            }
            (_, Some(name), _) => Library::named(name).map_or(Action::Declared, Action::Library),
            (_, _, Some(callee)) => Action::Function(callee),
            _ if let Some(ConstKind::InlineAsm(_)) =
                body.operand(inst, 0).as_const().map(|callee| cx.const_kind(callee)) =>
            {
                name = "inline assembly";
                Action::Declared
            }
            _ => Action::Indirect(self.row(body.operand(inst, 0))?.start),
        };
        let at_call =
            body.op(inst).signature().map(|signature| cx.attr_list(cx.signature(signature).attributes).function);
        let is_marked = at_call
            .into_iter()
            .chain(callee.map(|callee| cx.attrs_of(callee)))
            .any(|set| cx.has_attr(set, "convergent"));
        let may_meet = matches!(action, Action::Dx(_))
            || action == Action::Declared && (is_marked || !self.program.trusts_attributes);
        if !may_meet {
            effect -= Effect::CONVERGENT;
        } else if effect.is_convergent() && self.live.as_ref().is_some_and(|live| !live[inst]) {
            return Ok(());
        }
        let mut call = self.describe_call(inst, action, name, &arguments)?;
        if let (Action::Declared | Action::Indirect(_), Some(signature)) = (action, body.op(inst).signature()) {
            let lists = [cx.signature(signature).attributes].into_iter();
            let lists = lists.chain(callee.and_then(|callee| Some(cx.global(callee).function()?.attributes)));
            for (index, argument) in call.arguments.iter_mut().enumerate() {
                let has = |key| lists.clone().any(|list| cx.has_attr(cx.attr_list(list).param(index), key));
                argument.is_read_only = has("readonly") || has("readnone") || has("byval");
            }
        }
        self.push_call(Call { effect, ..call });
        Ok(())
    }

    /// An instruction that runs as a call does.
    pub(super) fn simple_call(&mut self, inst: Inst, action: Action, arguments: &[Value]) -> Result<(), Trap> {
        let call = self.describe_call(inst, action, self.body.op(inst).keyword(), arguments)?;
        self.push_call(call);
        Ok(())
    }

    fn push_call(&mut self, call: Call) {
        self.emit(Step::Call(self.code.calls.len() as u32));
        self.code.calls.push(call);
    }

    fn operand(&mut self, row: Row) -> Result<Operand, Trap> {
        let cx = self.tape.cx;
        let pointee =
            cx.pointee(row.ty).filter(|&ty| ty != Type::I8 && cx.is_sized(ty) && cx.alloc_size(ty) <= LARGEST_POINTEE);
        Ok(Operand {
            start: row.start,
            leaves: self.tape.leaves(row.ty)?,
            is_placeholder: false,
            pointee: pointee
                .and_then(|ty| self.tape.leaves(ty).ok())
                .filter(|leaves| !leaves.iter().any(|leaf| leaf.is_packed)),
            is_read_only: false,
        })
    }

    fn describe_call(&mut self, inst: Inst, action: Action, name: &str, arguments: &[Value]) -> Result<Call, Trap> {
        let (cx, body) = (self.tape.cx, self.body);
        let operands = self.rows(arguments)?.into_iter().zip(arguments);
        let operands =
            operands.map(|(row, &value)| Ok(Operand { is_placeholder: cx.is_undefined(value), ..self.operand(row)? }));
        let arguments = operands.collect::<Result<_, Trap>>()?;
        let field = |user| match body.op(user) {
            Op::ExtractValue(indices) => cx.indices(indices).first().and_then(|&field| 1u64.checked_shl(field)),
            _ => None,
        };
        let (row, next) = (
            self.row(inst)?,
            match body.op(inst) {
                Op::Invoke(_) => body.successors(body.block_of(inst)).next().and_then(|block| body.first_inst(block)),
                _ => body.next_inst(inst),
            },
        );
        let makes_float = |user| {
            let is_cast = body.op(user) == Op::Cast(CastOp::Bitcast)
                || matches!(dxil::op_of(cx, body, user), Some(DxOp::MakeDouble | DxOp::BitcastI32toF32));
            is_cast && cx.float_kind(body.inst(user).ty).is_some()
        };
        let never_returns = body.callee(cx, inst).is_some_and(|callee| cx.has_attr(cx.attrs_of(callee), "noreturn"));
        // An operation and its form in an older shader model are one meeting of lanes.
        let family = match action {
            Action::Dx(DxOp::BarrierByMemoryType | DxOp::BarrierByMemoryHandle) => DxOp::Barrier.name(),
            Action::Dx(DxOp::QuadVote) => DxOp::QuadOp.name(),
            _ => name,
        };
        Ok(Call {
            action,
            arguments,
            result: self.operand(row)?,
            effect: Effect::empty(),
            name: name.into(),
            key: hash::of_name(family),
            used_fields: body.users(inst).fold(0, |used, user| used | field(user).unwrap_or(u64::MAX)),
            float_fields: body
                .users(inst)
                .filter(|&user| body.users(user).any(makes_float))
                .filter_map(field)
                .fold(0, |all, field| all | field),
            ends_lane: never_returns || next.is_some_and(|next| body.op(next) == Op::Unreachable),
        })
    }

    pub(super) fn copy_arguments_passed_by_value(&mut self) -> Result<(), Trap> {
        let cx = self.tape.cx;
        let Some(function) = cx.global(self.body.function()).function() else { return Ok(()) };
        for (index, row) in self.code.parameters.clone().into_iter().enumerate() {
            let ty = match (cx.attr(cx.attr_list(function.attributes).param(index), "byval"), cx.pointee(row.ty)) {
                (Some(AttrValue::Type(ty)), _) | (Some(_), Some(ty)) => ty,
                _ => continue,
            };
            let (copy, size) = (self.tape.row(row.ty)?, cx.alloc_size(ty));
            self.emit(Step::Alloca { to: copy.start, count: self.one, align_log2: 6, size });
            let size = Row { start: self.tape.literal(Scalar::new(size)), count: 1, ty: Type::I64 };
            let call = Call {
                action: Action::Library(Library::Memmove),
                arguments: [copy, row, size].into_iter().map(|row| self.operand(row)).collect::<Result<_, _>>()?,
                result: self.operand(row)?,
                effect: Effect::empty(),
                name: "byval".into(),
                key: 0,
                used_fields: u64::MAX,
                float_fields: 0,
                ends_lane: false,
            };
            self.push_call(call);
        }
        Ok(())
    }
}
