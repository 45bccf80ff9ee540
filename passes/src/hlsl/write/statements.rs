//! Control flow, variables and the copies into phis.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use waveopt_ir::dxil::DxOp;
use waveopt_ir::{BinaryOp, Block, Inst, Op, Type, Value};

use super::Writer;
use crate::hlsl::outline::{Exit, Step};
use crate::hlsl::plan::Form;
use crate::hlsl::types::{Binds, Class, Ty};
use crate::hlsl::variables::{Root, Variable};

/// The labels of each case of the switches seen so far.
type Labels = FxHashMap<(Block, Block), Vec<Value>>;

impl Writer<'_> {
    pub(super) fn statements(&mut self) {
        let (body, outline) = (self.body, self.outline);
        let mut declarations = std::mem::take(&mut self.plan.declarations).into_iter().peekable();
        let (mut flags, mut labels) = (FxHashMap::<(usize, usize), String>::default(), Labels::default());
        for (at, &step) in outline.steps.iter().enumerate() {
            while let Some((_, inst)) = declarations.next_if(|&(before, _)| before == at) {
                self.declare(inst);
            }
            match step {
                Step::Code(block) => {
                    for inst in body.insts(block) {
                        if matches!(self.plan.facts[inst].form, Form::Named | Form::Assigned) {
                            self.statement(inst);
                        }
                    }
                }
                Step::Copy(from, to) => self.copy(&outline.copies[&(from, to)]),
                Step::If { head, negated } => self.begin_if(head, negated),
                Step::Else => {
                    self.depth -= 1;
                    self.open("} else");
                }
                Step::Loop { latch, .. } => {
                    let has_hint = |last| self.cx.attachment(body.inst(last).attachments, "llvm.loop").is_some();
                    // FXC tries to unroll any loop that it is not told to keep.
                    if !self.language.has(0) || body.terminator(latch).is_some_and(has_hint) {
                        self.line.push_str("[loop] ");
                    }
                    self.open("while (true)");
                }
                Step::Switch { head, raises, has_cases } => {
                    for exit in (0..2).filter(|&exit| raises[exit]) {
                        let flag = flags.entry((at, exit)).or_insert(self.fresh(["breaks", "continues"][exit]));
                        self.say(&format!("bool {flag} = false;"), &[]);
                    }
                    if has_cases { self.begin_switch(head, &mut labels) } else { self.open("do") }
                }
                Step::Case { head, target } => self.begin_case(head, target, &labels),
                Step::Jump(Exit::Break) => self.say("break;", &[]),
                Step::Jump(Exit::Continue) => self.say("continue;", &[]),
                Step::Raise(switch, exit) => self.say(&format!("{} = true;", flags[&(switch, exit as usize)]), &[]),
                Step::IfRaised(switch, exit) => self.open(&format!("if ({})", flags[&(switch, exit as usize)])),
                Step::End | Step::EndOnce => {
                    self.depth -= 1;
                    self.say(if step == Step::End { "}" } else { "} while (false);" }, &[]);
                }
            }
        }
        if self.out.ends_with("\n    return;\n") {
            self.out.truncate(self.out.len() - "    return;\n".len());
        }
    }

    /// Finishes the statement being written.
    fn flush(&mut self) {
        const SPACES: &str = "                                ";
        (0..self.depth / 8).for_each(|_| self.out.push_str(SPACES));
        self.out.push_str(&SPACES[..self.depth % 8 * 4]);
        self.out.push_str(&self.line);
        self.out.push('\n');
        self.line.clear();
    }

    fn open(&mut self, text: &str) {
        self.line.push_str(text);
        self.line.push_str(" {");
        self.flush();
        self.depth += 1;
    }

    /// Writes a statement from a template.
    pub(super) fn say(&mut self, template: &str, operands: &[Value]) {
        self.put(template, operands);
        self.flush();
    }

    /// Writes several statements. Every operand is read before the first, which may write what they read.
    pub(super) fn say_all(&mut self, templates: &[String], operands: &[Value]) {
        if templates.len() > 1 {
            operands.iter().for_each(|&value| self.pin(value));
        }
        templates.iter().for_each(|template| self.say(template, operands));
    }

    /// Starts a branch or a switch with its attribute, and gives what it tests.
    fn begin_choice(&mut self, head: Block) -> Value {
        let cx = self.cx;
        self.current = self.body.terminator(head).expect("a block has a terminator");
        let hints = cx.attachment(self.body.inst(self.current).attachments, "dx.controlflow.hints");
        self.line.push_str(match hints.and_then(|hints| cx.md_uint(*cx.node_operands(hints).get(2)?)) {
            Some(1) => "[branch] ",
            Some(2) => "[flatten] ",
            _ => "",
        });
        self.body.operand(self.current, 0)
    }

    fn begin_if(&mut self, head: Block, negated: bool) {
        let (cx, body, condition) = (self.cx, self.body, self.begin_choice(head));
        self.line.push_str("if (");
        let folded = body.definition(condition).filter(|&(inst, _)| self.plan.facts[inst].form == Form::Folded);
        match folded {
            _ if !negated => self.value(condition),
            Some((inst, Op::ICmp(predicate))) => self.compare(predicate.inverse(), body.operands(inst)),
            Some((inst, Op::Binary(BinaryOp::Xor))) if cx.as_uint(body.operand(inst, 1)) == Some(1) => {
                self.value(body.operand(inst, 0))
            }
            _ => self.put("!#0", &[condition]),
        };
        self.open(")");
    }

    fn begin_switch(&mut self, head: Block, labels: &mut Labels) {
        let value = self.begin_choice(head);
        for (label, target) in self.body.cases(self.current) {
            labels.entry((head, target)).or_default().push(label);
        }
        let is_small = self.type_of(value).bits <= 16;
        self.put(if is_small { "switch ((uint)#0)" } else { "switch ($0)" }, &[value]);
        self.open("");
    }

    fn begin_case(&mut self, head: Block, target: Block, labels: &Labels) {
        let switch = self.body.terminator(head).expect("a block has a terminator");
        if self.body.operand(switch, 1) == target {
            return self.open("default:");
        }
        let ty = Some(self.type_of(self.body.operand(switch, 0))).filter(|ty| ty.bits > 32).unwrap_or(Ty::UINT);
        for (index, &label) in labels.get(&(head, target)).into_iter().flatten().enumerate() {
            if index > 0 {
                self.flush();
            }
            self.line.push_str("case ");
            ty.literal(self.cx.as_uint(label).unwrap_or(0), &mut self.line);
            self.line.push(':');
        }
        self.open("");
    }

    /// Assigns to all the phis of a block at once: a value that reads one which is assigned earlier is saved first.
    fn copy(&mut self, copies: &[(Inst, Value)]) {
        let (mut assigned, mut saved) = (FxHashSet::default(), FxHashMap::default());
        for &(phi, value) in copies.iter().filter(|_| copies.len() > 1) {
            let mut is_clobbered = false;
            self.plan.variables(self.body, value, |read| is_clobbered |= assigned.contains(&read));
            assigned.insert(phi);
            if is_clobbered {
                self.current = phi;
                let (ty, name) = (self.type_of(phi), self.name_text(phi));
                let next = saved.entry(phi).or_insert(self.fresh(&format!("next_{name}")));
                self.say(&format!("{ty} {next} = $0;"), &[value]);
            }
        }
        for &(phi, value) in copies {
            self.current = phi;
            self.begin_assignment(phi);
            self.plan.facts[phi].form = Form::Assigned;
            match saved.get(&phi) {
                Some(next) => self.line.push_str(next),
                None => _ = self.value(value),
            }
            self.end_statement();
        }
    }

    fn end_statement(&mut self) {
        self.line.push(';');
        self.flush();
    }

    fn declarator(&mut self, inst: Inst) {
        let ty = self.result_type(inst);
        if self.plan.facts[inst].is_precise && ty.lanes.is_none() {
            self.line.push_str("precise ");
        }
        ty.write(&mut self.line);
        self.line.push(' ');
    }

    fn begin_assignment(&mut self, inst: Inst) {
        if self.plan.facts[inst].form == Form::Named {
            self.declarator(inst);
        }
        self.value(inst.into());
        self.line.push_str(" = ");
    }

    /// The array that a root became. A stack slot that nesting made is a plain variable.
    pub(super) fn variable(&mut self, root: Value) -> Option<Variable> {
        let known = self.file.variables.get(&Root::of(self.cx, self.body.function(), root)).copied();
        known.or_else(|| match self.body.definition(root)? {
            (_, Op::Alloca { allocated, .. }) => Some(Variable { unit: allocated, ty: self.ty(allocated), count: 1 }),
            _ => None,
        })
    }

    /// Declares an instruction's variable with no value.
    fn declare(&mut self, inst: Inst) {
        self.current = inst;
        let name = self.name_text(inst);
        match (self.body.op(inst), self.plan.facts[inst].operation) {
            (Op::Alloca { .. }, _) => {
                let variable = self.variable(inst.into()).expect("a stack slot is a variable");
                self.uses_16_bits |= variable.ty.size() == 2;
                self.line.push_str(&variable.declarator(&name));
            }
            (_, Some(DxOp::AllocateRayQuery | DxOp::AllocateRayQuery2)) => self.declare_query(inst, &name),
            _ => {
                self.declarator(inst);
                self.line.push_str(&name);
            }
        }
        self.end_statement();
    }

    /// Makes sure that a variable which later statements fill is declared, and gives its name.
    pub(super) fn result_variable(&mut self, inst: Inst) -> String {
        if self.plan.facts[inst].form == Form::Named {
            self.declare(inst);
        }
        self.name_text(inst)
    }

    pub(super) fn statement(&mut self, inst: Inst) {
        let (data, operands) = (self.body.inst(inst), self.body.operands(inst));
        self.current = inst;
        match (data.op, self.plan.facts[inst].operation) {
            (Op::Phi | Op::Br | Op::CondBr | Op::Switch, _) => {}
            (Op::Ret | Op::Unreachable, _) => self.say(self.ports.return_statement(), &[]),
            (Op::Alloca { .. }, _) | (_, Some(DxOp::AllocateRayQuery | DxOp::AllocateRayQuery2)) => {
                self.result_variable(inst);
            }
            (Op::Store(_), _) => self.store(operands[0], operands[1]),
            (Op::Fence(_), _) => self.say("AllMemoryBarrier();", &[]),
            (Op::AtomicRmw(..) | Op::CmpXchg(..), _) => self.atomic_instruction(inst),
            (_, Some(op @ (DxOp::AtomicBinOp | DxOp::AtomicCompareExchange))) => self.atomic_operation(inst, op),
            (_, Some(DxOp::GetDimensions)) => self.dimensions(inst),
            (Op::InsertElement, _) => self.insert_element(inst),
            (Op::Call(_), _) if data.ty == Type::VOID => self.effect(inst),
            // DXC crashes on a subscript of a `precise` vector, and not on one of its copy.
            _ if self.plan.facts[inst].is_precise && self.result_type(inst).lanes.is_some() => {
                let (ty, exact) = (self.result_type(inst), self.fresh("exact"));
                _ = write!(self.line, "precise {ty} {exact} = ");
                self.expression(inst);
                self.end_statement();
                self.begin_assignment(inst);
                self.say(&(exact + ";"), &[]);
            }
            _ => {
                self.begin_assignment(inst);
                self.expression(inst);
                self.end_statement();
            }
        }
    }

    /// A chain of insertions fills one variable.
    fn insert_element(&mut self, inst: Inst) {
        let (body, operands) = (self.body, self.body.operands(inst));
        let earlier = body.definition(operands[0]).filter(|&(earlier, op)| {
            let is_own = |inst| self.plan.facts[inst].form == Form::Named;
            op == Op::InsertElement
                && body.only_use(earlier).is_some()
                && body.block_of(earlier) == body.block_of(inst)
                && is_own(earlier)
                && is_own(inst)
        });
        match earlier {
            Some((earlier, _)) => self.name_of[inst] = self.name_of[earlier],
            None => {
                self.begin_assignment(inst);
                self.value(operands[0]);
                self.end_statement();
            }
        }
        let lanes = self.type_of(inst).count();
        if self.cx.as_uint(operands[2]).is_none_or(|lane| lane < lanes.into()) {
            self.say("$0[$1] = $2;", &[inst.into(), operands[2], operands[1]]);
        }
    }

    /// Reads a field from the vector that stands for a struct.
    pub(super) fn extract(&mut self, inst: Inst, field: u32) -> Binds {
        let whole = self.body.operand(inst, 0);
        let Some(source) = whole.as_inst() else {
            self.fail("a struct value has no HLSL form");
            return Binds::Primary;
        };
        let operation = self.plan.facts[source].operation;
        if operation == Some(DxOp::CBufferLoadLegacy) {
            return self.constant_buffer_field(source, field);
        } else if crate::hlsl::plan::status_field(self.cx, operation, self.body.inst(source).ty) == Some(field) {
            let status = self.status(source).unwrap_or_default();
            return self.put(&status, &[]);
        }
        let (row, ty) = (self.result_type(source), self.type_of(inst));
        match (row.lanes, ty.lanes) {
            (None, _) | (_, Some(_)) if field == 0 => self.value(whole),
            (_, None) if field < 4 => {
                let is_flag = ty.class == Class::Bool && row.class != Class::Bool;
                self.line.push_str(if is_flag { "(bool)" } else { "" });
                self.bound(whole, Binds::Primary);
                _ = write!(self.line, ".{}", ['x', 'y', 'z', 'w'][field as usize]);
                if is_flag { Binds::Unary } else { Binds::Primary }
            }
            _ => {
                self.fail("this field has no HLSL form");
                Binds::Primary
            }
        }
    }
}
