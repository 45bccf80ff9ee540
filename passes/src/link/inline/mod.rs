//! `always-inline`: replaces each call to an `alwaysinline` function by a copy of its body.
//!
//! ```llvm
//! %r = call i32 @twice(i32 %x)      =>      %sum.i = add i32 %x, %x
//! ```
//!
//! The lanes that made the call together run the copy together, and meet again after it as they did after the call, so
//! convergent operations keep their lane sets.
//!
//! Calls are expanded from the top down, and only in functions that stay. So the work is the size of the output, where
//! going up a chain of calls would copy the innermost body once for each link.

mod debug;
mod expand;

use waveopt_ir::analysis::CallGraph;
use waveopt_ir::dxil::{Target, is_handle_type};
use waveopt_ir::text::global_text;
use waveopt_ir::{Body, Context, Editor, Flags, Global, HandleMap, Inst, Module, Op, Type};

use crate::manager::{ModuleContext, Pass, PassError, PassInfo, PassOption, PassResult, Report};
use crate::util::globals::{Reached, named_by_dxil, remove_globals};

/// The pass.
pub const PASS: PassInfo = PassInfo::new("always-inline", "Inlines the functions marked alwaysinline", |options| {
    let choice = if options.flag("all") { Choice::All } else { Choice::Marked };
    Pass::module(move |module: &mut Module, pass: &mut ModuleContext<'_>| run(module, pass, choice))
})
.options(&[PassOption::flag("all", "Inline every function that is not marked noinline")]);

/// The variant that `legalize-dxil` runs.
pub const FOR_TARGET: PassInfo =
    PassInfo::new("dxil-inline", "Inlines the calls that the target does not allow", |_| {
        Pass::module(|module: &mut Module, pass: &mut ModuleContext<'_>| run(module, pass, Choice::Illegal))
    });

/// A few lines can ask for exponentially many copies. Past this many new instructions the pass refuses.
const MOST_GROWTH: u64 = 1 << 24;

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Marked,
    All,
    /// In a finished shader as `All`; and anywhere, functions whose signatures the target does not allow.
    Illegal,
}

/// What to do with the calls to one function.
#[derive(Clone, Copy, Default, PartialEq)]
enum Verdict {
    /// Inline only the calls that are marked themselves.
    #[default]
    Marked,
    /// Inline the calls that are not marked `noinline`.
    Wanted,
    /// Inline every call.
    Required,
}

struct Plan {
    verdicts: HandleMap<Global, Verdict>,
    /// Why a function cannot be inlined anywhere.
    obstacles: HandleMap<Global, Option<&'static str>>,
    /// The size of a function with its calls expanded.
    sizes: HandleMap<Global, u64>,
    /// Its calls have been expanded. Some that are left may have become direct since the plan was made.
    is_expanded: HandleMap<Global, bool>,
    growth: u64,
}

fn run(module: &mut Module, pass: &mut ModuleContext<'_>, choice: Choice) -> PassResult {
    let defined = module.defined_functions();
    if defined.len() < 2 || choice == Choice::Marked && module.cx.find_symbol("alwaysinline").is_none() {
        return Ok(());
    }
    let mut plan = Plan::new(module, pass.target, choice);
    let mut may_go = HandleMap::<Global, bool>::default();
    for &function in &defined {
        let data = module.cx.global(function);
        let is_wanted = plan.verdicts[function] != Verdict::Marked && plan.obstacles[function].is_none();
        may_go[function] = is_wanted && data.linkage.is_discardable();
    }
    let (candidates, staying): (Vec<_>, Vec<_>) = defined.iter().partition(|&&function| may_go[function]);
    staying.into_iter().try_for_each(|function| plan.expand_in(module, function, pass.report))?;

    // A candidate stays after all if its address is taken or a call to it could not be expanded.
    let split_candidates = |module: &Module| -> (Vec<Global>, Vec<Global>) {
        let roots = module.cx.globals().filter(|&global| !may_go[global]).chain(named_by_dxil(&module.cx));
        let reached = Reached::from(module, roots);
        candidates.iter().partition(|&&function| reached.contains(function))
    };
    if !candidates.is_empty() {
        let (used, mut dead) = split_candidates(module);
        if !used.is_empty() {
            used.into_iter().try_for_each(|function| plan.expand_in(module, function, pass.report))?;
            dead = split_candidates(module).1;
        }
        pass.report.count("functions removed", dead.len());
        remove_globals(module, &dead);
    }
    Ok(())
}

impl Plan {
    fn new(module: &Module, target: Target, choice: Choice) -> Plan {
        let (cx, calls) = (&module.cx, CallGraph::new(module));
        let (verdicts, obstacles, sizes, is_expanded) = Default::default();
        let mut plan = Plan { verdicts, obstacles, sizes, is_expanded, growth: 0 };
        for component in calls.bottom_up() {
            let is_recursive = calls.is_recursive(&component);
            for body in component.iter().filter_map(|&function| module.body(function)) {
                let function = body.function();
                plan.verdicts[function] = verdict(cx, function, target, choice);
                let is_called = calls.callers(function).next().is_some();
                if is_called || plan.verdicts[function] != Verdict::Marked {
                    plan.obstacles[function] = if is_recursive { Some("it is recursive") } else { obstacle(cx, body) };
                }
            }
            for body in component.iter().filter_map(|&function| module.body(function)) {
                let callees = body.calls().filter_map(|call| plan.wanted_callee(cx, body, call));
                let copied = callees.filter(|&callee| plan.obstacles[callee].is_none()).map(|f| plan.sizes[f]);
                plan.sizes[body.function()] = copied.fold(body.inst_count() as u64, u64::saturating_add);
            }
        }
        plan
    }

    /// The function that an instruction calls, if that call is meant to be inlined.
    fn wanted_callee(&self, cx: &Context, body: &Body, call: Inst) -> Option<Global> {
        let callee = body.callee(cx, call).filter(|&f| !cx.is_declaration(f) && cx.global(f).function().is_some())?;
        let attributes = cx.attr_list(cx.signature(body.op(call).signature()?).attributes).function;
        let is_wanted = match self.verdicts[callee] {
            Verdict::Marked => cx.has_attr(attributes, "alwaysinline"),
            Verdict::Wanted => !cx.has_attr(attributes, "noinline"),
            Verdict::Required => true,
        };
        is_wanted.then_some(callee)
    }

    fn expand_in(&mut self, module: &mut Module, caller: Global, report: &mut Report) -> PassResult {
        let Some(body) = module.body(caller) else { return Ok(()) };
        let mut work: Vec<Inst> =
            body.all_insts().filter(|&i| self.wanted_callee(&module.cx, body, i).is_some()).collect();
        self.growth = self.growth.saturating_add(self.sizes[caller].saturating_sub(body.inst_count() as u64));
        if self.growth > MOST_GROWTH {
            let name = global_text(&module.cx, caller);
            return Err(PassError::new(format!(
                "inlining into {name} would add more than {MOST_GROWTH} instructions; mark some functions `noinline`"
            )));
        }
        if work.is_empty() {
            return Ok(());
        }
        let Some(mut body) = module.take_body(caller) else { return Ok(()) };
        let (cx, mut ed) = (&module.cx, Editor::new(&module.cx, &mut body));
        // The last call goes first, so that splitting its block moves no instruction twice.
        while let Some(call) = work.pop() {
            let Some(source) = self.wanted_callee(cx, &ed, call).and_then(|callee| module.body(callee)) else {
                continue;
            };
            if let Some(reason) = self.obstacles[source.function()].or_else(|| obstacle_at(&ed, call, source)) {
                report.missed(|| format!("{} is not inlined: {reason}", global_text(cx, source.function())));
                continue;
            }
            // A call through an argument may become direct, and is left: the plan has not checked it for obstacles.
            let is_planned = !self.is_expanded[source.function()];
            let inner =
                source.all_insts().filter(|&inner| is_planned && self.wanted_callee(cx, source, inner).is_some());
            expand::expand(&mut ed, call, source, inner, &mut work);
            report.count("calls inlined", 1);
        }
        self.is_expanded[caller] = true;
        module.set_body(body);
        module.commit_declarations();
        Ok(())
    }
}

fn verdict(cx: &Context, function: Global, target: Target, choice: Choice) -> Verdict {
    let attributes = cx.attrs_of(function);
    let is_finished = target.stage.is_some() && !target.is_library();
    let takes_all = choice == Choice::All || choice == Choice::Illegal && is_finished;
    if choice == Choice::Illegal && has_illegal_signature(cx, function, target) {
        Verdict::Required
    } else if cx.has_attr(attributes, "alwaysinline") || takes_all && !cx.has_attr(attributes, "noinline") {
        Verdict::Wanted
    } else {
        Verdict::Marked
    }
}

/// Whether a function passes something that the target only allows inside one function.
fn has_illegal_signature(cx: &Context, function: Global, target: Target) -> bool {
    let Some(signature) = cx.as_function(cx.global(function).value_type) else { return false };
    let is_illegal = |&ty: &Type| {
        let arrays = std::iter::successors(Some(cx.pointee(ty).unwrap_or(ty)), |&ty| Some(cx.as_array(ty)?.0));
        let (depth, element) = arrays.enumerate().last().unwrap_or((0, ty));
        let is_lowered = cx.as_vector(element).is_some_and(|(_, lanes)| !target.keeps_vector(lanes.into()));
        match target.stage {
            _ if target.is_offline() => false,
            _ if target.is_library() => is_handle_type(cx, element),
            Some(_) => is_lowered || depth > 1 || cx.is_aggregate(element),
            // An opaque pointer may lead to a vector as well, and its memory can only be retyped in one function.
            None => is_lowered || depth > 1 || cx.pointee(ty).is_none() && cx.is_pointer(ty) && cx.has_dxil_triple(),
        }
    };
    signature.params.iter().chain([&signature.result]).any(is_illegal)
}

fn obstacle(cx: &Context, body: &Body) -> Option<&'static str> {
    let data = cx.global(body.function());
    if data.linkage.is_interposable() {
        return Some("linking may replace its definition");
    }
    if cx.as_function(data.value_type).is_some_and(|signature| signature.variadic) {
        return Some("it is variadic");
    }
    if body.blocks().any(|block| body.is_address_taken(block)) {
        return Some("the address of one of its blocks is taken");
    }
    if cx.has_attr(cx.attrs_of(body.function()), "naked") {
        return Some("it is naked");
    }
    if cx.has_attr(cx.attrs_of(body.function()), "presplitcoroutine") {
        return Some("it is a coroutine");
    }
    body.all_insts().find_map(|inst| match body.op(inst) {
        // A shader has no stack to run out of: every slot is static, wherever it stands.
        Op::Alloca { .. } if !expand::is_static_slot(body, inst) && !cx.has_dxil_triple() => {
            Some("it allocates stack space at run time")
        }
        Op::Call(_) if body.inst(inst).flags.contains(Flags::MUST_TAIL) => Some("it makes a musttail call"),
        _ => body.callee(cx, inst).and_then(|callee| {
            let needs_frame = cx.has_attr(cx.attrs_of(callee), "returns_twice")
                || matches!(cx.global_name(callee), "llvm.localescape" | "llvm.frameescape");
            needs_frame.then_some("it needs a stack frame of its own")
        }),
    })
}

fn obstacle_at(ed: &Editor<'_>, call: Inst, callee: &Body) -> Option<&'static str> {
    let cx = ed.cx;
    let Op::Call(signature) = ed.op(call) else { return Some("the call is an invoke") };
    let (signature, data) = (cx.signature(signature), cx.global(callee.function()));
    let (inner, outer) = (data.function()?, cx.global(ed.function()).function()?);
    let reasons = [
        (signature.ty != data.value_type, "the call has another type than the function"),
        (!signature.bundles.is_empty(), "the call has operand bundles"),
        (ed.inst(call).flags.contains(Flags::MUST_TAIL), "the call is musttail"),
        (inner.personality.is_some() && inner.personality != outer.personality, "the personalities differ"),
        (inner.gc.is_some() && inner.gc != outer.gc, "the garbage collectors differ"),
    ];
    reasons.into_iter().find(|reason| reason.0).map(|reason| reason.1)
}
