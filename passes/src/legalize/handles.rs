//! `dxil-lower-handles`: makes each resource handle in the way that the target expects.
//!
//! ```llvm
//! %r = load %Texture, %Texture* @albedo                                       ; a library
//! %h = call %dx.types.Handle @dx.op.createHandleForLib.Texture(i32 160, %Texture %r)
//! =>
//! %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 3, i1 false)      ; a shader before 6.6
//! ```
//!
//! From 6.6 a shader names the binding instead, and every handle is annotated. A handle that passes through a phi or a
//! select is made again from a phi or select of its index, which is possible when all its sources are one range.

use rustc_hash::FxHashMap;
use waveopt_ir::dxil::{
    DxOp, Metadata, Origin, Properties, Resource, ResourceClass, Slot, Target, entry_tag, is_high_level, op_args,
    op_of, resource_tag, trace_handle,
};
use waveopt_ir::remap::replace_globals;
use waveopt_ir::{BinaryOp, Builder, Const, Context, Editor, Flags, Global, GlobalData, Inst, Module, Op, Type, Value};

use super::locate::{Located, Locator, Range, array_dimensions};
use super::operations::{is_well_typed, no_older_form};
use super::{refusal, registers};
use crate::manager::{ModuleContext, Pass, PassError, PassInfo, PassResult};
use crate::util::globals::{Reached, cast_address};

/// The pass.
pub const PASS: PassInfo =
    PassInfo::new("dxil-lower-handles", "Makes resource handles as the target expects", |_| Pass::module(run));

struct Lowering {
    target: Target,
    /// The position in `resources` of what each origin in the input names.
    positions: FxHashMap<Origin, usize>,
    resources: Vec<Resource>,
}

fn run(module: &mut Module, pass: &mut ModuleContext<'_>) -> PassResult {
    let target = pass.target;
    if target.stage.is_none() || target.is_offline() || is_high_level(&module.cx) {
        return Ok(());
    }
    let mut metadata = Metadata::read(&module.cx).map_err(PassError::new)?;
    let (before, mut lowering) = (metadata.resources.clone(), Lowering::new(module, &metadata, target));
    if !target.is_library() {
        let cx = &module.cx;
        let space = metadata.entries.first().and_then(|entry| {
            cx.md_uint(*entry.properties.fields(cx, entry_tag::AUTO_BINDING_SPACE).first()?)?.try_into().ok()
        });
        registers::allocate(cx, &mut lowering.resources, space.unwrap_or(0)).map_err(PassError::new)?;
    }
    let mut retyped = Vec::new();
    for resource in &mut lowering.resources {
        resource.symbol = symbol_for(&mut module.cx, resource, target, &mut retyped);
    }
    for mut ed in module.editors() {
        pass.report.count("handles rewritten", lowering.lower(&mut ed)?);
    }
    metadata.resources.0 = lowering.resources;
    if metadata.resources != before {
        metadata.write(&mut module.cx);
    }
    if !retyped.is_empty() {
        replace_globals(module, &retyped);
    }
    Ok(())
}

/// A shader's resource has no global. Before 6.6 a library's has its HLSL type, where later ones hold a handle.
/// `retyped` gets each old global with what debug information should name instead.
fn symbol_for(
    cx: &mut Context,
    resource: &Resource,
    target: Target,
    retyped: &mut Vec<(Global, Const)>,
) -> Option<Const> {
    let symbol = resource.symbol?;
    let (Some(old), pointer) = (resource.global(cx), cx.const_type(symbol)) else { return Some(symbol) };
    Some(match cx.pointee(pointer) {
        _ if !target.is_library() => cx.const_undef(pointer),
        Some(declared) if !target.annotates_handles() && declared != cx.global(old).value_type => {
            let data = GlobalData { value_type: declared, ..cx.global(old).clone() };
            cx.rename(old, None);
            let new = cx.add_global(data);
            retyped.push((old, cast_address(cx, cx.address_of(new), cx.global(old).value_type)));
            cx.address_of(new)
        }
        _ => symbol,
    })
}

impl Lowering {
    /// Leaves out the resources of a library that no code names, and numbers the rest afresh.
    fn new(module: &Module, metadata: &Metadata, target: Target) -> Lowering {
        let cx = &module.cx;
        let has_globals = metadata.resources.iter().any(|resource| resource.global(cx).is_some());
        let reached = Reached::from(module, module.bodies().map(|body| body.function()).filter(|_| has_globals));
        let mut lowering = Lowering { target, positions: FxHashMap::default(), resources: Vec::new() };
        let mut counts = [0; ResourceClass::ALL.len()];
        for resource in
            metadata.resources.iter().filter(|resource| resource.global(cx).is_none_or(|g| reached.contains(g)))
        {
            let origins = [Origin::Id(resource.class, resource.id), Origin::Binding(resource.binding())];
            for origin in origins.into_iter().chain(resource.global(cx).map(Origin::Symbol)) {
                lowering.positions.entry(origin).or_insert(lowering.resources.len());
            }
            let count = &mut counts[resource.class as usize];
            let mut resource = Resource { id: if has_globals { *count } else { resource.id }, ..resource.clone() };
            if !target.has_op(DxOp::MaybeReorderThread) && resource.class == ResourceClass::Uav {
                resource.globally_coherent |= Properties::of(cx, &resource).without_reordering().is_globally_coherent();
                resource.tags.set(resource_tag::REORDER_COHERENT, None);
            }
            lowering.resources.push(resource);
            *count += 1;
        }
        lowering
    }

    fn lower(&mut self, ed: &mut Editor<'_>) -> Result<usize, PassError> {
        let cx = ed.cx;
        let handle_type = Slot::Handle.ty(cx, &[]);
        let calls: Vec<(Inst, DxOp)> = ed.all_insts().filter_map(|inst| Some((inst, op_of(cx, ed, inst)?))).collect();

        // All are located before any is replaced, since one may be found through another.
        let mut locator = Locator::new(&self.positions, &self.resources);
        let mut remade = Vec::<(Inst, Option<usize>, Located)>::new();
        for &(call, op) in &calls {
            if op.creates_handle() || op == DxOp::AnnotateHandle {
                if !is_well_typed(cx, ed, call, op) {
                    return Err(refusal(cx, ed, call, format_args!("this is not the signature of {op}")));
                }
                if op == DxOp::CreateHandleFromHeap && !self.target.has_op(op) {
                    return Err(refusal(cx, ed, call, no_older_form(cx, op, Type::VOID, self.target)));
                }
            }
            if op == DxOp::AnnotateHandle
                && !self.target.has_op(DxOp::MaybeReorderThread)
                && let Some(properties) = Properties::from_value(cx, ed.operand(call, 3))
            {
                ed.set_operand(call, 3, properties.without_reordering().to_const(cx));
            }
            if op.creates_handle() {
                if !self.is_final(ed, call, op) {
                    remade.push((call, None, locator.locate(ed, call.into(), call)?));
                }
                continue;
            }
            for index in 2..ed.operands(call).len() {
                let arg = ed.operand(call, index);
                if matches!(ed.definition(arg), Some((_, Op::Phi | Op::Select))) && ed.ty(arg) == handle_type {
                    remade.push((call, Some(index), locator.locate(ed, arg, call)?));
                }
            }
        }

        let mut unannotated = Vec::new();
        for &(call, operand, located) in &remade {
            let handle = self.create(&mut ed.before(call), located);
            match operand {
                Some(index) => ed.set_operand(call, index, handle),
                None => ed.replace_all_uses(call, handle),
            }
            unannotated.push((handle, located.range, located.properties));
        }
        for &(call, op) in calls.iter().filter(|call| call.1.creates_handle() && ed.is_used(call.0)) {
            let origin = trace_handle(cx, ed, call.into()).filter(|_| op != DxOp::CreateHandleFromHeap);
            let position = origin.and_then(|source| self.positions.get(&source.origin));
            unannotated.extend(position.map(|&position| (call, Range::Declared(position), None)));
        }
        for (&(call, _, _), &(handle, ..)) in remade.iter().zip(&unannotated).filter(|pair| pair.0.1.is_none()) {
            ed.take_name(handle, call);
            ed.erase(call);
        }
        if self.target.annotates_handles() {
            unannotated.into_iter().for_each(|(handle, range, known)| self.annotate(ed, handle, range, known));
        } else {
            self.drop_annotations(ed, &calls, &unannotated);
        }
        Ok(remade.len())
    }

    /// Whether a call makes its handle in the target's way already.
    fn is_final(&self, ed: &Editor<'_>, call: Inst, op: DxOp) -> bool {
        let source = trace_handle(ed.cx, ed, call.into()).filter(|source| source.creation == call);
        let Some(origin) = source.map(|source| source.origin) else {
            // A library may hold a null resource, which only a shader that uses it has to refuse.
            return op != DxOp::CreateHandleForLib || self.target.is_library() && op_args(ed, call)[0].is_const();
        };
        let resource = self.positions.get(&origin).map(|&position| &self.resources[position]);
        match origin {
            Origin::Heap { .. } => true,
            Origin::Id(_, id) => !self.target.annotates_handles() && resource.is_none_or(|resource| resource.id == id),
            Origin::Binding(_) => self.target.annotates_handles(),
            Origin::Symbol(global) => {
                let (_, element) = array_dimensions(ed.cx, ed.cx.global(global).value_type);
                let is_current = resource.is_none_or(|resource| resource.global(ed.cx) == Some(global));
                self.target.is_library() && is_current && ed.ty(op_args(ed, call)[0]) == element
            }
        }
    }

    fn create(&self, b: &mut Builder<'_, '_>, located: Located) -> Inst {
        let cx = b.editor.cx;
        let non_uniform = Value::from(cx.const_bool(located.non_uniform));
        let resource = match located.range {
            Range::Declared(position) => &self.resources[position],
            Range::Heap { sampler } => {
                let args = [located.index, cx.const_bool(sampler).into(), non_uniform];
                return b.dx_op(DxOp::CreateHandleFromHeap, Type::VOID, &args);
            }
        };
        if let Some(global) = resource.global(cx) {
            return load_from(b, global, located);
        }
        let first = if located.is_register { 0 } else { resource.lower_bound };
        let register = match cx.as_uint(located.index) {
            Some(index) => cx.const_i32((index as u32).wrapping_add(first)).into(),
            None if first == 0 => located.index,
            None => b.binary(BinaryOp::Add, located.index, cx.const_i32(first)).into(),
        };
        if self.target.annotates_handles() {
            let binding = resource.binding().to_const(cx).into();
            b.dx_op(DxOp::CreateHandleFromBinding, Type::VOID, &[binding, register, non_uniform])
        } else {
            let (class, id) = (cx.const_int(Type::I8, resource.class as i128), cx.const_i32(resource.id));
            b.dx_op(DxOp::CreateHandle, Type::VOID, &[class.into(), id.into(), register, non_uniform])
        }
    }

    /// Puts an annotation between a new handle and the operations that use it without one.
    fn annotate(&self, ed: &mut Editor<'_>, handle: Inst, range: Range, known: Option<Properties>) {
        let cx = ed.cx;
        let is_bare = |user| op_of(cx, ed, user).is_some_and(|op| op != DxOp::AnnotateHandle && !op.creates_handle());
        let bare: Vec<Inst> = ed.users(handle).filter(|&user| is_bare(user)).collect();
        let declared =
            || if let Range::Declared(at) = range { Some(Properties::of(cx, &self.resources[at])) } else { None };
        let Some(properties) = known.or_else(declared).filter(|_| !bare.is_empty()) else { return };
        let args = [handle.into(), properties.to_const(cx).into()];
        let annotated = ed.after(handle).dx_op(DxOp::AnnotateHandle, Type::VOID, &args);
        for user in bare {
            ed.map_operands(user, |operand| if operand == handle { annotated.into() } else { operand });
        }
    }

    fn drop_annotations(
        &mut self,
        ed: &mut Editor<'_>,
        calls: &[(Inst, DxOp)],
        made: &[(Inst, Range, Option<Properties>)],
    ) {
        let ranges: FxHashMap<Inst, Range> = made.iter().map(|&(handle, range, _)| (handle, range)).collect();
        for &(call, _) in calls.iter().filter(|call| call.1 == DxOp::AnnotateHandle) {
            let &[handle, properties] = op_args(ed, call) else { continue };
            // One use can ask for coherence, which only the declaration can say now.
            if Properties::from_value(ed.cx, properties).is_some_and(Properties::is_globally_coherent)
                && let Some(&Range::Declared(position)) = handle.as_inst().and_then(|handle| ranges.get(&handle))
            {
                self.resources[position].globally_coherent = true;
            }
            ed.replace_and_erase(call, handle);
        }
    }
}

/// A library's handle for one member of a resource's global.
fn load_from(b: &mut Builder<'_, '_>, global: Global, located: Located) -> Inst {
    let cx = b.editor.cx;
    let (declared, mut pointer) = (cx.global(global).value_type, Value::from(cx.address_of(global)));
    let (lengths, element) = array_dimensions(cx, declared);
    if let Some((_, inner)) = lengths.split_first() {
        let (mut indices, mut rest) = (Vec::new(), located.index);
        for &length in inner.iter().rev() {
            indices.push(b.binary(BinaryOp::URem, rest, cx.const_i32(length.max(1))).into());
            rest = b.binary(BinaryOp::UDiv, rest, cx.const_i32(length.max(1))).into();
        }
        indices.extend([rest, cx.const_i32(0).into()]);
        indices.reverse();
        let member = b.gep(declared, pointer, &indices);
        b.editor.set_flags(member, Flags::INBOUNDS);
        let marker = located.non_uniform.then(|| cx.tuple(&[cx.const_i32(1).into()]));
        b.editor.set_attachment(member, "dx.nonuniform", marker);
        pointer = member.into();
    }
    let object = b.load(element, pointer, None);
    b.dx_op(DxOp::CreateHandleForLib, element, &[object.into()])
}
