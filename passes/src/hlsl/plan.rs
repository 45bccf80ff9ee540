//! Which values are folded into their user, which get a variable, and where that is declared.
//!
//! A value with one use in its own block is folded, unless that would move it across a write that it could see, or
//! it is convergent. Expressions have a bounded size, so writing one may recurse, and every shared value has a name.

use smallvec::SmallVec;
use waveopt_ir::dxil::{self, DxOp};
use waveopt_ir::effects::Effect;
use waveopt_ir::{Attachments, Block, Body, Context, Flags, HandleMap, Inst, Op, Type, Value};

use super::outline::{Outline, Step};

/// The most operations in one expression.
const HEAVIEST: u8 = 8;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Form {
    /// Nothing needs it.
    Unused,
    /// A statement, which declares its variable. For a phi, the first copy does.
    Named,
    /// A statement that assigns to a variable of an outer scope.
    Assigned,
    /// Written within its only user.
    Folded,
    /// A mere path to something that cannot change, such as a resource or a lane of a variable. Written at each use.
    Path,
}

#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub form: Form,
    /// The compiler may not reorder the arithmetic that leads to it.
    pub is_precise: bool,
    pub operation: Option<DxOp>,
    weight: u8,
    can_fold: bool,
    /// If it reads memory, how many writes came before it.
    reads_after: Option<u32>,
    /// The first and the last step that names it.
    span: (u32, u32),
}

const BLANK: Facts = Facts {
    form: Form::Unused,
    is_precise: false,
    operation: None,
    weight: 1,
    can_fold: false,
    reads_after: None,
    span: (u32::MAX, 0),
};

pub(super) struct Plan {
    pub facts: HandleMap<Inst, Facts>,
    /// The variables to declare before a step, in the order of the steps.
    pub declarations: Vec<(usize, Inst)>,
}

/// Whether an instruction forbids fast arithmetic.
fn is_precise(cx: &Context, body: &Body, inst: Inst, operation: Option<DxOp>) -> bool {
    let data = body.inst(inst);
    let is_real = || cx.float_kind(cx.scalar_type(data.ty)).is_some();
    match data.op {
        Op::Binary(op) => op.is_float() && !data.flags.contains(Flags::FAST),
        Op::FCmp(_) | Op::FNeg => !data.flags.contains(Flags::FAST),
        Op::Call(_) if operation.is_some() => {
            data.attachments != Attachments::EMPTY && cx.attachment(data.attachments, "dx.precise").is_some()
        }
        Op::Call(_) => is_real() && !data.flags.contains(Flags::FAST),
        _ => false,
    }
}

/// Which field of a resource access's result says whether the memory was mapped.
pub(super) fn status_field(cx: &Context, operation: Option<DxOp>, result: Type) -> Option<u32> {
    let count = cx.element_count(result).filter(|_| operation.is_some_and(|op| op.info().result == dxil::Slot::ResRet));
    count.map(|count| count as u32 - 1)
}

/// The fields that are taken from a struct.
pub(super) fn fields_read<'a>(cx: &'a Context, body: &'a Body, inst: Inst) -> impl Iterator<Item = u32> + 'a {
    body.users(inst)
        .filter_map(|user| if let Op::ExtractValue(at) = body.op(user) { Some(cx.indices(at)[0]) } else { None })
}

impl Plan {
    pub fn new(cx: &Context, body: &Body, outline: &Outline) -> Plan {
        let mut plan = Plan { facts: body.inst_map(BLANK), declarations: Vec::new() };
        // Steps are in an order of dominance.
        for step in &outline.steps {
            if let &Step::Code(block) = step {
                plan.fold(cx, body, outline, block);
            }
        }
        plan.place(body, outline);
        plan
    }

    fn fold(&mut self, cx: &Context, body: &Body, outline: &Outline, block: Block) {
        let mut writes = 0;
        for inst in body.insts(block) {
            let (op, operands) = (body.op(inst), body.operands(inst));
            let (operation, effect) = match op {
                Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::ExtractValue(_) => {
                    (None, Effect::empty())
                }
                _ if op.is_debug() => continue,
                _ => (dxil::op_of(cx, body, inst), Effect::of(cx, body, inst)),
            };
            let uses = body.uses(inst).take(2).count();
            let is_needed = uses > 0 || effect.has_side_effects() || op.is_terminator();
            let mut facts = Facts {
                form: if is_needed { Form::Named } else { Form::Unused },
                is_precise: is_precise(cx, body, inst, operation),
                operation,
                can_fold: uses == 1 && !effect.has_side_effects() && !effect.is_convergent(),
                reads_after: effect.reads().then_some(writes),
                ..BLANK
            };
            let is_fixed = |index: usize| operands[index + 2].is_const();
            match (op, operation) {
                _ if !is_needed => continue,
                (Op::Gep(_), _) => facts.form = Form::Folded,
                (Op::Phi | Op::Alloca { .. } | Op::InsertElement, _) | (_, Some(DxOp::GetDimensions)) => {
                    facts.can_fold = false;
                }
                (_, Some(DxOp::AnnotateHandle | DxOp::CBufferLoadLegacy)) => facts.form = Form::Path,
                (_, Some(op)) if op.creates_handle() => facts.form = Form::Path,
                (_, Some(DxOp::ThreadId | DxOp::GroupId | DxOp::ThreadIdInGroup | DxOp::FlattenedThreadIdInGroup)) => {
                    facts.form = Form::Path;
                }
                (_, Some(DxOp::LoadInput)) if is_fixed(1) && body.name(inst).is_empty() => facts.form = Form::Path,
                (_, Some(DxOp::WaveGetLaneCount)) => facts.can_fold = uses == 1,
                (_, Some(_)) => {
                    let status = status_field(cx, operation, body.inst(inst).ty);
                    facts.can_fold &= status.is_none() || fields_read(cx, body, inst).all(|at| Some(at) != status);
                }
                _ => {}
            }
            if op == Op::Br {
                let next = operands[0].as_block().and_then(|next| outline.copies.get(&(block, next)));
                for &(_, value) in next.into_iter().flatten() {
                    self.absorb(body, &mut { facts }, value, block, writes);
                }
            } else if op != Op::Phi && facts.form != Form::Path {
                for &value in operands {
                    self.absorb(body, &mut facts, value, block, writes);
                }
            }
            if let (Op::ExtractValue(_), Some(source)) = (op, operands.first().and_then(|value| value.as_inst())) {
                let whole = self.facts[source];
                let is_indexed =
                    whole.form == Form::Path && !body.operands(source).last().is_some_and(|row| row.is_const());
                if whole.form != Form::Folded && !is_indexed {
                    facts.form = Form::Path;
                }
            }
            self.facts[inst] = facts;
            // Lanes meet at a convergent operation, so a load that moved past it could see what another then writes.
            writes += u32::from(effect.has_side_effects() || effect.is_convergent());
        }
    }

    /// Folds an operand into its user, if it may be.
    #[inline]
    fn absorb(&mut self, body: &Body, user: &mut Facts, operand: Value, block: Block, writes: u32) {
        let Some(inst) = operand.as_inst() else { return };
        let facts = &mut self.facts[inst];
        if !facts.can_fold {
            return;
        }
        let is_address = matches!(body.op(inst), Op::Gep(_));
        let may_move = facts.form == Form::Named
            && user.weight + facts.weight <= HEAVIEST
            && (user.is_precise || !facts.is_precise)
            && facts.reads_after.is_none_or(|seen| seen == writes)
            && body.block_of(inst) == block;
        // An address always stands right before its access.
        if may_move || is_address {
            facts.form = Form::Folded;
            user.weight = user.weight.saturating_add(facts.weight).min(2 * HEAVIEST);
            user.reads_after = user.reads_after.or(facts.reads_after);
        }
    }

    /// Calls `visit` with each variable that is read where `value` is written.
    pub fn variables(&self, body: &Body, value: Value, mut visit: impl FnMut(Inst)) {
        let mut pending = SmallVec::<[Inst; 16]>::new();
        let mut next = value.as_inst();
        while let Some(inst) = next.take().or_else(|| pending.pop()) {
            match self.facts[inst].form {
                Form::Folded | Form::Path => {
                    body.operands(inst).iter().filter_map(|at| at.as_inst()).for_each(|at| pending.push(at))
                }
                _ => visit(inst),
            }
        }
    }

    #[inline]
    fn mark(&mut self, body: &Body, value: Value, step: u32) {
        let Some(inst) = value.as_inst() else { return };
        match self.facts[inst].form {
            // Its user stands in its own block, where its operands were marked.
            Form::Folded => {}
            Form::Path => {
                let mut found = SmallVec::<[Inst; 4]>::new();
                self.variables(body, value, |inst| found.push(inst));
                found.into_iter().for_each(|inst| self.widen(inst, step));
            }
            _ => self.widen(inst, step),
        }
    }

    #[inline]
    fn widen(&mut self, inst: Inst, step: u32) {
        let span = &mut self.facts[inst].span;
        *span = (span.0.min(step), span.1.max(step));
    }

    /// Declares each variable in the innermost scope that holds all its uses.
    fn place(&mut self, body: &Body, outline: &Outline) {
        struct Scope {
            parent: usize,
            /// The step of the statement that it is part of.
            statement: u32,
            end: u32,
        }
        let mut scopes = vec![Scope { parent: 0, statement: 0, end: u32::MAX }];
        let (mut scope_of, mut current) = (Vec::with_capacity(outline.steps.len()), 0);
        let mut first_step = body.block_map(0);
        for (at, &step) in (0..).zip(&outline.steps) {
            scope_of.push(current);
            match step {
                Step::Code(block) => {
                    first_step[block] = at;
                    for inst in body.insts(block) {
                        if body.op(inst) != Op::Phi && !matches!(self.facts[inst].form, Form::Unused | Form::Path) {
                            self.widen(inst, at);
                            body.operands(inst).iter().for_each(|&value| self.mark(body, value, at));
                        }
                    }
                }
                Step::Copy(from, to) => {
                    for &(phi, value) in &outline.copies[&(from, to)] {
                        self.widen(phi, at);
                        self.mark(body, value, at);
                    }
                }
                _ => {}
            }
            let Scope { parent, statement, .. } = scopes[current];
            let opened = match step {
                Step::If { .. } | Step::Loop { .. } | Step::Switch { .. } | Step::IfRaised(..) => (current, at),
                // Nothing can be declared between two cases.
                Step::Case { .. } => (current, u32::MAX),
                Step::Else => (parent, statement),
                Step::End | Step::EndOnce => {
                    scopes[current].end = at;
                    current = parent;
                    continue;
                }
                _ => continue,
            };
            if step == Step::Else {
                scopes[current].end = at;
            }
            current = scopes.len();
            scopes.push(Scope { parent: opened.0, statement: opened.1, end: u32::MAX });
        }
        for inst in body.all_insts().filter(|&inst| body.inst(inst).ty != Type::VOID) {
            let Facts { form: Form::Named, span: (first, last), .. } = self.facts[inst] else { continue };
            let Some(&(mut scope)) = scope_of.get(first as usize) else { continue };
            let mut at = first;
            while scopes[scope].end < last || at == u32::MAX {
                (at, scope) = (scopes[scope].statement, scopes[scope].parent);
            }
            let is_first_write = match outline.steps[at as usize] {
                Step::Copy(_, to) => body.op(inst) == Op::Phi && to == body.block_of(inst),
                _ => body.op(inst) != Op::Phi && at == first_step[body.block_of(inst)],
            };
            if !is_first_write {
                self.facts[inst].form = Form::Assigned;
                self.declarations.push((at as usize, inst));
            }
        }
        self.declarations.sort_by_key(|&(step, _)| step);
    }
}
