//! The rules that tie the instructions of a function together.

use super::globals::check_constant;
use super::{Checked, Error, MOST_PER_FUNCTION, attributes, check_operation, ensure};
use crate::analysis::{Cfg, Dominators};
use crate::text::{operand_text, type_text};
use crate::{Block, Body, ConstKind, Context, HandleMap, Inst, Op, Signature, Type, Use, Value, ValueKind};

type Verdict = Result<(), String>;

pub(super) fn check(cx: &Context, body: &Body, checked: &mut Checked) -> Vec<Error> {
    let error =
        |inst: Option<Inst>, message: String| Error::new(cx, body.function(), inst.map(|inst| (body, inst)), message);
    if let Err((inst, message)) = check_blocks(cx, body) {
        return vec![error(inst, message)];
    }
    let dominance = (body.block_count() > 1).then(|| {
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(&cfg);
        (cfg, dominators)
    });
    let mut verifier = Verifier {
        cx,
        body,
        checked,
        dominance,
        passed: body.inst_map(false),
        edges: Vec::new(),
        incoming: Vec::new(),
    };
    let mut errors = Vec::new();
    for block in body.blocks() {
        verifier.edges.clear();
        for inst in body.insts(block) {
            if let Err(message) = verifier.instruction(block, inst) {
                errors.push(error(Some(inst), message));
                if errors.len() == MOST_PER_FUNCTION {
                    return errors;
                }
            }
            verifier.passed[inst] = true;
        }
    }
    errors
}

/// What must hold before there is a CFG to analyse.
fn check_blocks(cx: &Context, body: &Body) -> Result<(), (Option<Inst>, String)> {
    if body.block_count() == 0 {
        return Err((None, "a function body needs at least one block".into()));
    }
    for block in body.blocks() {
        let Some(terminator) = body.terminator(block) else {
            return Err((
                body.last_inst(block),
                format!("the block {} has no terminator", operand_text(cx, body, block)),
            ));
        };
        for successor in body.successors(block) {
            if body.is_block_erased(successor) {
                return Err((Some(terminator), "this branches to a block that was erased".into()));
            } else if successor == body.entry() {
                return Err((Some(terminator), "nothing may branch to the entry block".into()));
            }
        }
    }
    Ok(())
}

struct Verifier<'a> {
    cx: &'a Context,
    body: &'a Body,
    checked: &'a mut Checked,
    /// `None` where there is only the entry block.
    dominance: Option<(Cfg, Dominators)>,
    /// The instructions that come earlier in the text.
    passed: HandleMap<Inst, bool>,
    /// The source of each edge into the current block, sorted. Filled for its first phi.
    edges: Vec<Block>,
    incoming: Vec<(Block, u32)>,
}

impl Verifier<'_> {
    fn shown(&self, value: impl Into<Value>) -> String {
        format!("`{}`", operand_text(self.cx, self.body, value))
    }

    #[inline]
    fn instruction(&mut self, block: Block, inst: Inst) -> Verdict {
        let (cx, body) = (self.cx, self.body);
        let (data, operands) = (body.inst(inst), body.operands(inst));
        check_operation(cx, data, operands, &|operand| body.value_type(cx, operand))?;
        for (index, operand) in operands.iter().enumerate() {
            match operand.kind() {
                ValueKind::Const(constant) => check_constant(cx, constant, self.checked)?,
                ValueKind::Inst(definition) => {
                    ensure!(!body.is_erased(definition), "operand {index} was erased");
                    let is_local =
                        !matches!(data.op, Op::Phi) && self.passed[definition] && body.block_of(definition) == block;
                    if !is_local && !self.is_described(inst, index) {
                        self.dominance(definition, Use { user: inst, index })?;
                    }
                }
                ValueKind::Arg(_) | ValueKind::Block(_) => {}
            }
        }
        let follows_phis = || body.previous_inst(inst).is_none_or(|previous| body.op(previous) == Op::Phi);
        match data.op {
            Op::Phi => {
                ensure!(follows_phis(), "a phi must come before the other instructions of its block");
                self.phi(block, inst)?;
            }
            Op::Ret => {
                let wanted = cx.as_function(cx.global(body.function()).value_type).map_or(Type::VOID, |ty| ty.result);
                let found = operands.first().map_or(Type::VOID, |&value| body.value_type(cx, value));
                ensure!(
                    found == wanted,
                    "this function returns `{}`, not `{}`",
                    type_text(cx, wanted),
                    type_text(cx, found)
                );
            }
            op => op.signature().map_or(Ok(()), |signature| self.call(inst, signature))?,
        }
        if data.op.is_terminator() {
            ensure!(body.next_inst(inst).is_none(), "a terminator must end its block");
        }
        if let Op::Invoke(_) = data.op
            && let Some(unwind) = body.successors(block).next_back()
        {
            let is_pad = body.first_non_phi(unwind).is_some_and(|first| body.op(first).is_exception_pad());
            ensure!(
                is_pad,
                "{} takes an exception, so it must start with a pad such as `landingpad`",
                self.shown(unwind)
            );
        }
        if data.op.is_exception_pad() || matches!(data.op, Op::Resume) {
            let personality = cx.global(body.function()).function().and_then(|function| function.personality);
            ensure!(personality.is_some(), "`{}` needs a function with a personality", data.op.keyword());
            ensure!(data.op == Op::Resume || follows_phis(), "a pad must come first in its block, after the phis");
        }
        if let Op::LandingPad = data.op {
            let unwinds = |used: Use| {
                matches!(body.op(used.user), Op::Invoke(_)) && used.index + 1 == body.operands(used.user).len()
            };
            ensure!(
                block != body.entry() && body.uses(block).all(unwinds),
                "only an exception may enter a `landingpad`"
            );
        }
        Ok(())
    }

    /// Whether an operand is wrapped in metadata, which needs no dominance.
    fn is_described(&self, inst: Inst, index: usize) -> bool {
        let op = self.body.op(inst);
        let param = |signature| self.cx.signature_type(signature).params.get(index.checked_sub(1)?);
        op.is_debug() || op.signature().and_then(param) == Some(&Type::METADATA)
    }

    fn dominance(&self, definition: Inst, used: Use) -> Verdict {
        let body = self.body;
        let (home, place) = (body.block_of(definition), body.block_of_use(used));
        let in_phi = matches!(body.op(used.user), Op::Phi);
        let dominates = match &self.dominance {
            None => in_phi,
            Some((cfg, _)) if body.is_block_erased(place) || !cfg.is_reachable(place) => true,
            Some((cfg, _)) if !cfg.is_reachable(home) => false,
            // The result of an `invoke` exists only along its normal edge.
            Some((cfg, tree)) if matches!(body.op(definition), Op::Invoke(_)) => {
                body.successors(home).next().is_some_and(|normal| {
                    let only_entry = || {
                        body.predecessors(normal)
                            .all(|from| from == home || !cfg.is_reachable(from) || tree.dominates(normal, from))
                    };
                    in_phi && place == home && body.block_of(used.user) == normal
                        || tree.dominates(normal, place) && only_entry()
                })
            }
            Some((_, tree)) => (in_phi || home != place) && tree.dominates(home, place),
        };
        ensure!(
            dominates,
            "{} does not dominate this use: it is not defined on every path to here",
            self.shown(definition)
        );
        Ok(())
    }

    fn phi(&mut self, block: Block, phi: Inst) -> Verdict {
        if self.edges.is_empty() {
            self.edges.extend(self.body.predecessors(block));
            self.edges.sort_unstable();
        }
        self.incoming.clear();
        self.incoming.extend(self.body.incoming(phi).map(|(value, from)| (from, value.bits())));
        self.incoming.sort_unstable();
        let listed = self.incoming.iter().map(|entry| entry.0);
        if !listed.clone().eq(self.edges.iter().copied()) {
            let is_stray = |from: &Block| self.edges.binary_search(from).is_err();
            let is_missing = |from: &&Block| self.incoming.binary_search_by_key(*from, |entry| entry.0).is_err();
            return Err(match (listed.clone().find(is_stray), self.edges.iter().find(is_missing)) {
                (Some(stray), _) => format!("{} does not branch to the block of this phi", self.shown(stray)),
                (_, Some(&missing)) => format!("this phi has no value for {}", self.shown(missing)),
                _ => "a phi needs one value for each edge, and two for a block that branches here twice".into(),
            });
        }
        if let Some(pair) = self.incoming.windows(2).find(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1) {
            return Err(format!("this phi has different values for {}", self.shown(pair[0].0)));
        }
        Ok(())
    }

    #[inline]
    fn call(&mut self, inst: Inst, signature: Signature) -> Verdict {
        let (cx, body) = (self.cx, self.body);
        let (data, ty, args) = (cx.signature(signature), cx.signature_type(signature), body.call_args(cx, inst));
        let callee = body.operand(inst, 0);
        let callee_type = body.value_type(cx, callee);
        let is_callable =
            cx.is_pointer(callee_type) && cx.pointee(callee_type).is_none_or(|pointee| pointee == data.ty);
        ensure!(
            is_callable,
            "the callee has type `{}`, so it is no `{}`",
            type_text(cx, callee_type),
            type_text(cx, data.ty)
        );
        let counts_agree = args.len() == ty.params.len() || ty.variadic && args.len() > ty.params.len();
        ensure!(counts_agree, "this call has {} arguments for {} parameters", args.len(), ty.params.len());
        for (index, (&arg, &param)) in args.iter().zip(&ty.params).enumerate() {
            let found = body.value_type(cx, arg);
            ensure!(
                found == param || param == Type::METADATA,
                "argument {index} has type `{}`, not `{}`",
                type_text(cx, found),
                type_text(cx, param)
            );
        }
        if !self.checked.signatures[signature] {
            attributes::check(cx, data.attributes, ty)?;
            self.checked.signatures[signature] = true;
        }
        if let Some(callee) = cx.as_global(callee).filter(|&callee| cx.global_name(callee).starts_with("llvm.")) {
            let declared = cx.global(callee);
            ensure!(declared.value_type == data.ty, "this intrinsic has type `{}`", type_text(cx, declared.value_type));
            let params = declared.function().map_or(&[][..], |function| &cx.attr_list(function.attributes).params);
            for (index, (arg, &set)) in args.iter().zip(params).enumerate() {
                let is_number = arg
                    .as_const()
                    .is_some_and(|arg| matches!(cx.const_kind(arg), ConstKind::Int(_) | ConstKind::Float(_)));
                ensure!(
                    is_number || !cx.has_attr(set, "immarg"),
                    "argument {index} of this intrinsic must be a constant number"
                );
            }
        }
        Ok(())
    }
}
