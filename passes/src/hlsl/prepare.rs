//! Takes a module to the IR that the writer knows: one function a shader, in nested scopes, with no pointers.

use waveopt_ir::analysis::Analyses;
use waveopt_ir::dxil::{self, DxOp, Metadata, Target, Version};
use waveopt_ir::{Body, CastOp, Context, Editor, Global, Inst, IntPredicate, Module, Op, Type, TypeKind, Value};

use super::shader::{self, Shader};
use super::types::Language;
use super::variables::Variables;
use super::{Error, MODEL_5_1, memory};
use crate::manager::{PassManager, Pipeline, Registry};
use crate::util::edges::remove_unreachable_blocks;
use crate::util::simplify::holds_loop_together;

pub(super) struct Prepared {
    pub module: Module,
    pub metadata: Metadata,
    pub language: Language,
    pub shaders: Vec<Shader>,
    pub variables: Variables,
}

pub(super) fn prepare(mut module: Module, model: Option<Version>) -> Result<Prepared, Error> {
    let own = Target::of(&module.cx);
    let model = model.unwrap_or(own.model);
    let read = |module: &Module| Metadata::read(&module.cx).map_err(Error::new);
    let shaders = shader::find(&module, &read(&module)?)?;
    if model != MODEL_5_1 && !(Version::new(6, 0)..=Version::new(6, 9)).contains(&model) {
        return Err(Error::new(format!("HLSL is written for shader model 5.1 and 6.0 to 6.9, not {model}")));
    }
    let language = Language { model, is_minimum_precision: module.cx.alloc_size(Type::HALF) == 4 };
    let target = Target { model: model.max(Version::new(6, 0)), ..own };
    let needs = shaders.iter().fold(Needs::default(), |needs, shader| needs.add(&module, shader, target));
    if needs.inlining {
        module.defined_functions().into_iter().for_each(|function| allow_inlining(&mut module.cx, function));
        run(&mut module, "always-inline<all>")?;
    }
    let kept: rustc_hash::FxHashSet<_> = shaders.iter().map(|shader| shader.function).collect();
    for function in module.defined_functions().into_iter().filter(|function| !kept.contains(function)) {
        module.take_body(function);
    }
    if needs.legalizing {
        target.write(&mut module.cx);
        run(&mut module, if needs.inlining { "legalize-dxil,instsimplify,dce" } else { "legalize-dxil" })?;
    }
    if needs.scalars && target.has_native_vectors() {
        Target { model: Version::new(6, 8), ..target }.write(&mut module.cx);
        run(&mut module, "hlsl-dxil-scalarize-vector-intrinsics,scalarizer<load-store>,dce")?;
    }
    for mut ed in module.editors() {
        remove_unreachable_blocks(&mut ed, &mut Analyses::default());
        tidy(&mut ed, language);
    }
    module.commit_declarations();
    let variables = memory::flatten(&mut module, language, &shaders)?;
    let queries: Vec<_> = module.bodies().map(|body| ray_queries(&module.cx, body)).collect();
    run(&mut module, "scopenested")?;
    for (mut ed, queries) in module.editors().into_iter().zip(queries) {
        queries.into_iter().for_each(|query| bypass_copies(&mut ed, query));
    }
    Ok(Prepared { metadata: read(&module)?, module, language, shaders, variables })
}

/// HLSL's compilers inline every function in any case.
fn allow_inlining(cx: &mut Context, function: Global) {
    let Some(mut list) = cx.global(function).function().map(|own| cx.attr_list(own.attributes).clone()) else { return };
    let kept: Vec<_> = cx.attrs(list.function).iter().filter(|attr| cx.str(attr.key) != "noinline").cloned().collect();
    list.function = cx.intern_attrs(&kept);
    let attributes = cx.intern_attr_list(list);
    if let Some(own) = cx.global_mut(function).function_mut() {
        own.attributes = attributes;
    }
}

fn run(module: &mut Module, passes: &str) -> Result<(), Error> {
    let pipeline = Pipeline::parse(passes, &Registry::builtin()).map_err(Error::new)?;
    PassManager::new(&pipeline).run(module).map(drop).map_err(Error::new)
}

/// A finished shader needs none of the lowering passes, which would cost more than writing it.
#[derive(Default)]
struct Needs {
    inlining: bool,
    legalizing: bool,
    /// It does something with vectors that HLSL cannot say.
    scalars: bool,
}

impl Needs {
    fn add(mut self, module: &Module, shader: &Shader, target: Target) -> Self {
        let cx = &module.cx;
        // An earlier nest may fall through its cases. Legalizing forgets it.
        self.legalizing |= cx.find_symbol("dx.BranchKind").is_some();
        let mut pending = vec![shader.function];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(body) = pending.pop().and_then(|function| module.body(function)) {
            for inst in body.all_insts() {
                let (op, ty) = (body.op(inst), body.inst(inst).ty);
                let first = || body.value_type(cx, body.operand(inst, 0));
                let lanes = |ty| cx.as_vector(ty).map(|(_, lanes)| lanes);
                let is_plain = matches!(ty, Type::I32 | Type::FLOAT | Type::I1 | Type::VOID);
                self.legalizing |= !is_plain && lanes(ty).is_some() && !target.has_native_vectors();
                match op {
                    Op::Call(_) => match (dxil::op_of(cx, body, inst), body.callee(cx, inst)) {
                        (Some(op), _) => self.legalizing |= !target.has_op(op) || op == DxOp::CreateHandleForLib,
                        (None, Some(callee)) if module.body(callee).is_some() => {
                            self.inlining = true;
                            pending.extend(seen.insert(callee).then_some(callee));
                        }
                        (None, Some(callee)) => {
                            let name = cx.global_name(callee);
                            self.legalizing |= name.starts_with("llvm.mem");
                            self.scalars |= name.starts_with("llvm.vector.");
                        }
                        (None, None) => {}
                    },
                    Op::Cast(CastOp::Bitcast) => self.scalars |= lanes(ty) != lanes(first()),
                    Op::Gep(_) => self.scalars |= lanes(ty).is_some(),
                    Op::Alloca { allocated, .. } => {
                        self.legalizing |= !matches!(cx.kind(allocated), TypeKind::Array { .. });
                    }
                    Op::ExtractValue(_) | Op::Store(_) if body.operand(inst, 0).is_const() => {
                        self.legalizing |= cx.is_aggregate(first()) || lanes(first()).is_some();
                    }
                    Op::InsertValue(_) | Op::Phi | Op::Select | Op::Load(_) => {
                        self.legalizing |= !is_plain && cx.is_aggregate(ty);
                    }
                    _ => {}
                }
            }
        }
        self.legalizing |= self.scalars || self.inlining;
        self
    }
}

fn tidy(ed: &mut Editor<'_>, language: Language) {
    let cx = ed.cx;
    let has_guards = ["dx.break", "dx.break.cond"].iter().any(|name| cx.find_global(name).is_some());
    let may_change = |&inst: &Inst| has_guards || matches!(ed.op(inst), Op::ExtractValue(_) | Op::Phi);
    for inst in ed.all_insts().filter(may_change).collect::<Vec<_>>() {
        match ed.op(inst) {
            _ if ed.is_erased(inst) => {}
            // Nesting then never has to carry a struct, which no variable can hold.
            Op::ExtractValue(_) => {
                if let Some(source) = ed.operand(inst, 0).as_inst().filter(|&at| ed.block_of(at) != ed.block_of(inst)) {
                    ed.move_to(inst, ed.position_after(source));
                }
            }
            Op::Phi if ed.operands(inst).len() == 2 => ed.replace_and_erase(inst, ed.operand(inst, 0)),
            Op::Call(_) | Op::ICmp(_) if has_guards && holds_loop_together(cx, ed, inst) => guard(ed, inst, language),
            _ => {}
        }
    }
}

/// The ray queries that are only ever called.
fn ray_queries(cx: &Context, body: &Body) -> Vec<Inst> {
    let is_query = |&inst: &Inst| {
        matches!(dxil::op_of(cx, body, inst), Some(DxOp::AllocateRayQuery | DxOp::AllocateRayQuery2))
            && body.users(inst).all(|user| matches!(body.op(user), Op::Call(_)))
    };
    let has_any = cx.functions().any(|function| cx.global_name(function).starts_with("dx.op.allocateRayQuery"));
    if has_any { body.all_insts().filter(is_query).collect() } else { Vec::new() }
}

/// Undoes the phis and the slot through which nesting carries a query. It cannot be copied, and a variable needs no
/// dominance.
fn bypass_copies(ed: &mut Editor<'_>, query: Inst) {
    let mut pending: Vec<Inst> = ed.users(query).collect();
    while let Some(user) = pending.pop() {
        match ed.op(user) {
            _ if ed.is_erased(user) => {}
            Op::Store(_) => {
                pending.extend(ed.users(ed.operand(user, 1)));
                ed.erase(user);
            }
            Op::Phi | Op::Load(_) => {
                pending.extend(ed.users(user));
                ed.replace_and_erase(user, query);
            }
            _ => {}
        }
    }
}

/// DXC keeps work inside a waterfall loop with a constant that it alone knows not to fold. Written as HLSL it would be
/// folded, so a test takes its place that always passes and that only a driver can decide.
fn guard(ed: &mut Editor<'_>, condition: Inst, language: Language) {
    let (cx, operands) = (ed.cx, ed.operands(condition).to_vec());
    let predicate = match ed.op(condition) {
        Op::ICmp(equality @ (IntPredicate::Eq | IntPredicate::Ne)) if cx.is_zero(operands[1]) => equality.inverse(),
        Op::Call(_) if ed.ty(condition) == Type::I1 && operands.len() == 1 => IntPredicate::Ne,
        _ => return,
    };
    let load = operands[0].as_inst();
    if load.is_some_and(|load| !matches!(ed.op(load), Op::Load(_))) {
        return;
    }
    let mut b = ed.before(condition);
    let lanes: Value =
        if language.has(0) { b.dx_op(DxOp::WaveGetLaneCount, Type::VOID, &[]).into() } else { cx.const_i32(1).into() };
    let test = b.icmp(predicate, lanes, cx.const_i32(0));
    ed.replace_and_erase(condition, test);
    ed.set_name(test, "dx.break");
    if let Some(load) = load.filter(|&load| !ed.is_used(load)) {
        ed.erase(load);
    }
}
