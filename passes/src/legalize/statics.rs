//! `dxil-localize-resources`: makes a local of each static variable that holds a resource.
//!
//! ```llvm
//! @current = internal global %dx.types.Handle undef      =>      %current = alloca %dx.types.Handle
//! ```
//!
//! A finished shader cannot keep a resource in memory, and only a local can be promoted to values. A static belongs to
//! one thread and lives for one call of its entry point, so when only entry points name it a slot in each is the same.

use rustc_hash::{FxHashMap, FxHashSet};
use waveopt_ir::dxil::{Metadata, is_high_level, is_object_type};
use waveopt_ir::{Const, Context, Editor, Global, InstData, Module, Position, Type, Value};

use crate::manager::{ModuleContext, Pass, PassError, PassInfo, PassResult};
use crate::util::globals::Reached;

/// The pass.
pub const PASS: PassInfo =
    PassInfo::new("dxil-localize-resources", "Makes locals of the statics that hold resources", |_| Pass::module(run));

fn run(module: &mut Module, pass: &mut ModuleContext<'_>) -> PassResult {
    let cx = &module.cx;
    if pass.target.stage.is_none() || pass.target.is_offline() || is_high_level(cx) {
        return Ok(());
    }
    let metadata = Metadata::read(cx).map_err(PassError::new)?;
    let is_static = |&global: &Global| cx.global(global).linkage.is_local() && cx.global(global).address_space == 0;
    let mut statics: Vec<Global> =
        cx.variables().filter(is_static).filter(|&g| holds_resource(cx, cx.global(g).value_type)).collect();
    if statics.is_empty() {
        return Ok(());
    }
    let entries: Vec<Global> = metadata.shaders().map(|shader| shader.0).collect();
    let others = cx.globals().filter(|global| !entries.contains(global) && !statics.contains(global));
    let named_elsewhere = Reached::from(module, others);
    statics.retain(|&global| !named_elsewhere.contains(global));
    pass.report.count("statics made local", statics.len());
    for entry in entries {
        module.edit(entry).into_iter().for_each(|mut ed| localize(&mut ed, &statics));
    }
    Ok(())
}

fn holds_resource(cx: &Context, ty: Type) -> bool {
    let (mut work, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = work.pop() {
        if is_object_type(cx, ty) {
            return true;
        }
        let inner =
            cx.as_array(ty).map(|array| array.0).into_iter().chain(cx.fields(ty).unwrap_or(&[]).iter().copied());
        work.extend(inner.filter(|&ty| seen.insert(ty)));
    }
    false
}

fn localize(ed: &mut Editor<'_>, statics: &[Global]) {
    let cx = ed.cx;
    let (insts, Some(first)) = (ed.all_insts().collect::<Vec<_>>(), ed.first_inst(ed.entry())) else { return };
    let top = Position::Before(first);
    let mut locals = FxHashMap::<Const, Value>::default();
    for &global in statics {
        let data = cx.global(global);
        let slot = ed.at(top).alloca(data.value_type, data.align);
        if let Some(initializer) = data.constants().next().filter(|&value| !cx.is_undefined(value)) {
            ed.at(top).store(initializer, slot, data.align);
        }
        locals.insert(cx.address_of(global), slot.into());
    }
    for inst in insts {
        for index in 0..ed.operands(inst).len() {
            let local =
                ed.operand(inst, index).as_const().and_then(|constant| local_for(ed, top, &mut locals, constant));
            local.into_iter().for_each(|local| ed.set_operand(inst, index, local));
        }
    }
}

/// The instruction that stands for a constant address inside one of the statics.
fn local_for(
    ed: &mut Editor<'_>,
    top: Position,
    locals: &mut FxHashMap<Const, Value>,
    address: Const,
) -> Option<Value> {
    let cx = ed.cx;
    let bases = std::iter::successors(Some(address), |&step| cx.as_expr(step)?.operands.first().copied());
    let steps: Vec<Const> = bases.clone().take_while(|step| !locals.contains_key(step)).collect();
    let mut local = locals[&bases.clone().nth(steps.len())?];
    for step in steps.into_iter().rev() {
        let expr = cx.as_expr(step)?;
        let operands: Vec<Value> = std::iter::once(local).chain(expr.operands[1..].iter().map(|&c| c.into())).collect();
        local = ed
            .insert(top, InstData { flags: expr.flags, ..InstData::new(expr.op, cx.const_type(step)) }, &operands)
            .into();
        locals.insert(step, local);
    }
    Some(local)
}
