//! Removes pointers, which HLSL lacks.
//!
//! ```llvm
//! %p = getelementptr [4 x float], ptr %rows, i64 %i, i64 1          %o = add (mul %i, 4), 1
//! %v = load float, ptr %p                                     =>    %v = load (getelementptr float, ptr %rows, i32 %o)
//! ```
//!
//! Each pointer is made to lead into one variable or buffer, its root, and becomes an offset into it. A variable becomes an
//! array of the one size that it is accessed in, or else of 32-bit words. Afterwards the address of every access is a
//! `getelementptr` of its own, straight from the root, that counts a variable's elements or a buffer's bytes. With
//! typed pointers that is not valid IR, and only the writer sees it.

mod choices;
mod rewrite;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;
use waveopt_ir::analysis::Cfg;
use waveopt_ir::dxil::{GROUPSHARED, Kernel, Parameter, ResourceClass};
use waveopt_ir::effects::Intrinsic;
use waveopt_ir::{Access, Align, AtomicOp, Body, CastOp, Context, Editor, Global, Inst, Module, Op, Type, Value};

use super::Error;
use super::shader::Shader;
use super::types::{Class, Language};
use super::variables::{LARGEST, Root, Variable, Variables};

/// A longer copy or fill of memory is refused, since each word becomes a statement.
const LONGEST_COPY: u64 = 1 << 12;

const UNKNOWN_ROOT: &str = "HLSL has no pointers, and it is not known which variable or buffer this one leads into";

/// How a root is accessed.
#[derive(Default)]
struct Usage {
    unit: Option<Type>,
    has_mixed_sizes: bool,
    is_underaligned: bool,
    /// All the strides and offsets that lead into it, or-ed together.
    strides: u64,
    /// Whether an atomic minimum or maximum reads it as unsigned, and as signed.
    orders: [bool; 2],
}

/// How the accesses to a root are rewritten.
#[derive(Clone, Copy)]
struct Storage {
    /// `None` for a buffer, which takes any type.
    unit: Option<Type>,
    /// Offsets count this many bytes.
    scale: u64,
    /// Other threads may write it.
    is_shared: bool,
}

/// The pointers of one function.
struct Pointers {
    /// What makes or uses one, with definitions first but for phis.
    insts: Vec<Inst>,
    roots: FxHashMap<Value, Value>,
}

type Usages = IndexMap<Root, Usage, FxBuildHasher>;

pub(super) fn flatten(module: &mut Module, language: Language, shaders: &[Shader]) -> Result<Variables, Error> {
    let kernels: Vec<&Kernel> = shaders.iter().filter_map(Shader::kernel).collect();
    let inputs = read_only_buffers(module, &kernels);
    let (mut usages, mut functions) = (Usages::default(), Vec::new());
    for mut ed in module.editors() {
        let passes_pointer = |inst: Inst| match ed.op(inst) {
            Op::Phi | Op::Select => ed.cx.is_pointer(ed.ty(inst)),
            Op::Call(_) => ed.ty(inst) == Type::VOID && Intrinsic::of(ed.cx, &ed, inst).is_some(),
            _ => false,
        };
        if ed.all_insts().any(passes_pointer) {
            expand_intrinsics(&mut ed)?;
            choices::split(&mut ed)?;
        }
        functions.push(survey(ed.cx, &ed, &mut usages)?);
    }
    let (mut variables, mut storages) = (Variables::default(), FxHashMap::default());
    for (&root, usage) in &usages {
        let (storage, variable) = choose(module, language, root, usage)?;
        storages.insert(root, Storage { is_shared: storage.is_shared && !inputs.contains(&root), ..storage });
        variables.extend(variable.map(|variable| (root, variable)));
    }
    for (mut ed, pointers) in module.editors().into_iter().zip(functions) {
        rewrite::run(&mut ed, language, &pointers, &storages, !kernels.is_empty())?;
    }
    Ok(variables)
}

fn read_only_buffers(module: &Module, kernels: &[&Kernel]) -> FxHashSet<Root> {
    let is_input = |parameter: &Parameter| matches!(parameter, Parameter::Buffer { class: ResourceClass::Srv, .. });
    let mut roots = FxHashSet::default();
    for kernel in kernels {
        let args = module.body(kernel.function).into_iter().flat_map(Body::args).zip(&kernel.parameters);
        roots.extend(args.filter(|arg| is_input(arg.1)).map(|(arg, _)| Root::Local(kernel.function, arg.into())));
    }
    roots
}

fn expand_intrinsics(ed: &mut Editor<'_>) -> Result<(), Error> {
    let cx = ed.cx;
    let is_known = |inst| Some((inst, Intrinsic::of(cx, ed, inst).filter(|&kind| kind != Intrinsic::Arithmetic)?));
    for (call, kind) in ed.all_insts().filter_map(is_known).collect::<Vec<_>>() {
        if let (true, &[to, from, length, ..]) = (kind.fills_memory(), ed.call_args(cx, call)) {
            let problem =
                format!("only a copy or fill of a constant size, up to {LONGEST_COPY} bytes, has an HLSL form");
            let length = cx.as_uint(length).filter(|&length| length <= LONGEST_COPY);
            let length = length.ok_or_else(|| Error::at(cx, ed, call, problem))?;
            let (ty, size) = if length % 4 == 0 { (Type::I32, 4) } else { (Type::I8, 1) };
            let b = &mut ed.before(call);
            let fill = (kind == Intrinsic::Memset).then(|| {
                let byte = b.resize(from, ty, false);
                Value::from(b.binary(waveopt_ir::BinaryOp::Mul, byte, cx.const_int(ty, 0x0101_0101)))
            });
            let at = |b: &mut waveopt_ir::Builder<'_, '_>, base: Value, index: u64| {
                let pointer = b.editor.ty(base);
                b.typed(Op::Gep(ty), pointer, &[base, cx.const_i32(index as u32).into()])
            };
            // Every load comes first, since the two ranges may overlap.
            let load = |index| {
                fill.unwrap_or_else(|| {
                    let source = at(b, from, index);
                    b.load(ty, source, Some(Align::ONE)).into()
                })
            };
            for (index, value) in (0..).zip((0..length / size).map(load).collect::<Vec<_>>()) {
                let target = at(b, to, index);
                b.store(value, target, Some(Align::ONE));
            }
        }
        ed.erase(call);
    }
    Ok(())
}

/// What a `getelementptr` adds: a constant, and each other index with its stride.
fn terms(cx: &Context, source: Type, indices: &[Value]) -> (u64, SmallVec<[(Value, u64); 2]>) {
    let (mut ty, mut constant, mut scaled) = (source, 0u64, SmallVec::new());
    for (depth, &index) in indices.iter().enumerate() {
        let (outer, number) = (ty, cx.as_int(index).map(|number| number as u64));
        if depth > 0 {
            ty = cx.element_type(outer, number.unwrap_or(0)).unwrap_or(outer);
        }
        match number {
            Some(field) if depth > 0 && cx.fields(outer).is_some() => {
                constant = constant.wrapping_add(cx.field_offset(outer, field as usize));
            }
            Some(number) => constant = constant.wrapping_add(number.wrapping_mul(cx.alloc_size(ty))),
            None => scaled.push((index, cx.alloc_size(ty))),
        }
    }
    (constant, scaled)
}

/// The global that a constant address leads into, and the offset.
fn constant_address(cx: &Context, mut pointer: Value) -> Option<(Value, u64)> {
    let mut offset = 0u64;
    while let Some(expr) = cx.as_expr(pointer) {
        let operands: SmallVec<[Value; 4]> = expr.operands.iter().map(|&operand| operand.into()).collect();
        match expr.op {
            Op::Gep(source) => {
                let (constant, scaled) = terms(cx, source, &operands[1..]);
                offset = offset.wrapping_add(scaled.is_empty().then_some(constant)?);
            }
            Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {}
            _ => return None,
        }
        pointer = operands[0];
    }
    cx.as_global(pointer).map(|_| (pointer, offset))
}

/// The address, the type and the manner of an access.
fn access(cx: &Context, body: &Body, inst: Inst) -> Option<(usize, Type, Access)> {
    let ty = |index| body.value_type(cx, body.operand(inst, index));
    match body.op(inst) {
        Op::Load(access) => Some((0, body.inst(inst).ty, access)),
        Op::Store(access) => Some((1, ty(0), access)),
        Op::AtomicRmw(_, access) | Op::CmpXchg(access, _) => Some((0, ty(1), access)),
        _ => None,
    }
}

/// The operands that are the pointers which an instruction passes on or compares.
fn sources(cx: &Context, body: &Body, inst: Inst) -> SmallVec<[Value; 2]> {
    let (operands, gives_pointer) = (body.operands(inst), || cx.is_pointer(body.inst(inst).ty));
    match body.op(inst) {
        Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) | Op::Freeze if gives_pointer() => {
            operands[..1].into()
        }
        Op::Select if gives_pointer() => operands[1..].into(),
        Op::Phi if gives_pointer() => operands.iter().step_by(2).copied().collect(),
        Op::ICmp(_) if cx.is_pointer(body.value_type(cx, operands[0])) => operands.into(),
        _ => SmallVec::new(),
    }
}

/// The root of a pointer that no instruction computes.
fn direct_root(cx: &Context, body: &Body, pointer: Value) -> Option<Value> {
    match body.definition(pointer) {
        Some((_, op)) => matches!(op, Op::Alloca { .. }).then_some(pointer),
        None if pointer.is_const() => constant_address(cx, pointer).map(|(root, _)| root),
        None => Some(pointer),
    }
}

impl Pointers {
    fn root(&self, cx: &Context, body: &Body, pointer: Value) -> Option<Value> {
        direct_root(cx, body, pointer).or_else(|| self.roots.get(&pointer).copied())
    }
}

fn survey(cx: &Context, body: &Body, usages: &mut Usages) -> Result<Pointers, Error> {
    let mut pointers = Pointers { insts: Vec::new(), roots: FxHashMap::default() };
    for inst in Cfg::new(body).rpo().iter().flat_map(|&block| body.insts(block)) {
        if matches!(body.op(inst), Op::Binary(_) | Op::Call(_) | Op::ExtractValue(_)) {
            continue;
        }
        let sources = sources(cx, body, inst);
        if !sources.is_empty() || access(cx, body, inst).is_some() {
            pointers.insts.push(inst);
            let root = sources.iter().find_map(|&source| pointers.root(cx, body, source));
            pointers.roots.extend(root.map(|root| (Value::from(inst), root)));
        }
    }
    for &inst in &pointers.insts {
        let (mut sources, access) = (sources(cx, body, inst), access(cx, body, inst));
        sources.extend(access.map(|(address, ..)| body.operand(inst, address)));
        sources.retain(|source| !cx.is_undefined(*source));
        let root = sources.first().and_then(|&first| pointers.root(cx, body, first));
        let root = root.filter(|&root| sources.iter().all(|&source| pointers.root(cx, body, source) == Some(root)));
        let root = root.ok_or_else(|| Error::at(cx, body, inst, UNKNOWN_ROOT))?;
        if access.is_none() {
            pointers.roots.insert(inst.into(), root);
        }
        let usage = usages.entry(Root::of(cx, body.function(), root)).or_default();
        usage.strides |=
            sources.iter().filter_map(|&source| constant_address(cx, source)).fold(0, |all, at| all | at.1);
        if let Op::Gep(source) = body.op(inst) {
            let (constant, scaled) = terms(cx, source, &body.operands(inst)[1..]);
            usage.strides |= scaled.iter().fold(constant, |all, term| all | term.1);
        }
        let Some((_, whole, access)) = access else { continue };
        let ty = cx.scalar_type(whole);
        let is_number = cx.int_bits(ty).is_some_and(|bits| bits <= 64) || cx.float_kind(ty).is_some();
        if !is_number || ty != whole && cx.lane_stride_bits(ty) != 8 * cx.alloc_size(ty) {
            let problem = format!("HLSL cannot keep a {} in memory", waveopt_ir::text::type_text(cx, whole));
            return Err(Error::at(cx, body, inst, problem));
        }
        let (size, unit) = (cx.alloc_size(ty), *usage.unit.get_or_insert(ty));
        usage.has_mixed_sizes |= size != cx.alloc_size(unit) || cx.store_size(ty) != cx.store_size(unit);
        usage.is_underaligned |= access.align.unwrap_or_else(|| cx.abi_align(whole)).bytes() < size;
        if unit != ty {
            usage.unit = Some(cx.int_type(8 * cx.store_size(unit) as u32));
        }
        match body.op(inst) {
            Op::AtomicRmw(AtomicOp::UMin | AtomicOp::UMax, _) => usage.orders[0] = true,
            Op::AtomicRmw(AtomicOp::Min | AtomicOp::Max, _) => usage.orders[1] = true,
            _ => {}
        }
        if access.ordering.is_some() && cx.float_kind(usage.unit.unwrap_or(ty)).is_some() {
            usage.unit = Some(cx.int_type(8 * cx.store_size(ty) as u32));
        }
    }
    Ok(pointers)
}

fn choose(
    module: &Module,
    language: Language,
    root: Root,
    usage: &Usage,
) -> Result<(Storage, Option<Variable>), Error> {
    let cx = &module.cx;
    let of_global = |global: Global| {
        let data = cx.global(global);
        (Some(cx.alloc_size(data.value_type)), data.address_space == GROUPSHARED)
    };
    let slot = match root {
        Root::Local(function, value) => module.body(function).zip(value.as_inst()),
        Root::Global(_) => None,
    };
    let (size, is_shared) = match (root, slot) {
        (Root::Global(global), _) => of_global(global),
        (_, Some((body, inst))) => {
            let Op::Alloca { allocated, .. } = body.op(inst) else { unreachable!("no other instruction is a root") };
            let count = body.operands(inst).first().map_or(Some(1), |&count| cx.as_uint(count));
            (count.and_then(|count| count.checked_mul(cx.alloc_size(allocated))), false)
        }
        (_, None) => return Ok((Storage { unit: None, scale: 1, is_shared: true }, None)),
    };
    let refuse = |problem: &str| match (root, slot) {
        (_, Some((body, inst))) => Error::at(cx, body, inst, problem),
        (Root::Global(global) | Root::Local(global, _), None) => {
            Error::new(format!("{}: {problem}", waveopt_ir::text::global_text(cx, global)))
        }
    };
    let size =
        size.filter(|&size| size <= LARGEST).ok_or_else(|| refuse("a variable needs a fixed size, up to 16 MB"))?;
    if usage.orders == [true; 2] {
        return Err(refuse("HLSL cannot take both signed and unsigned atomic minima or maxima of one variable"));
    }
    let granule = 1 << usage.strides.trailing_zeros().min(3);
    let is_whole = |&unit: &Type| {
        let size = cx.alloc_size(unit);
        // Groupshared memory is too scarce to spend a word on a byte.
        let is_wasteful = is_shared && language.ty(cx, unit).is_ok_and(|ty| u64::from(ty.size()) > size);
        !(usage.has_mixed_sizes || usage.is_underaligned && granule < size || is_wasteful)
    };
    let unit = usage.unit.filter(is_whole).unwrap_or(Type::I32);
    let ty = language.ty(cx, unit).map_err(|problem| refuse(&problem))?;
    let ty = if usage.orders[1] { ty.with(Class::Int) } else { ty };
    let variable = Variable { unit, ty, count: size.div_ceil(cx.alloc_size(unit)).max(1) };
    Ok((Storage { unit: Some(unit), scale: granule.min(cx.alloc_size(unit)), is_shared }, Some(variable)))
}
