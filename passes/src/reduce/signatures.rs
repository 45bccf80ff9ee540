//! Cuts that change the type of a function to which nothing refers.

use waveopt_ir::{Arg, AttrList, Body, Editor, Global, GlobalData, Inst, Module, Op, Type, Value};

use super::globals::constants_in_use;
use super::values::erasable;
use super::{ModuleCut, has_address_taken, has_zero};
use crate::util::clone::Cloner;

/// Erases instructions and gives their users new arguments, for a fault that constants would fold away.
pub const TO_ARGUMENTS: ModuleCut<(Global, Inst)> = ModuleCut {
    targets: |module| {
        let insts = |body: &Body| {
            erasable(&module.cx, body).into_iter().map(|inst| (body.function(), inst)).collect::<Vec<_>>()
        };
        unreferenced(module).flat_map(insts).collect()
    },
    cut: |module, insts| insts.chunk_by(|a, b| a.0 == b.0).for_each(|insts| to_arguments(module, insts)),
};

/// Drops the arguments that are unused.
pub const ARGUMENTS: ModuleCut<Global> = ModuleCut {
    targets: |module| unreferenced(module).map(Body::function).collect(),
    cut: |module, functions| functions.iter().for_each(|&function| retype(module, function, &[], None, |_, _| {})),
};

/// Makes a function return nothing.
pub const RESULTS: ModuleCut<Global> = ModuleCut {
    targets: ARGUMENTS.targets,
    cut: |module, functions| {
        for &function in functions {
            retype(module, function, &[], Some(Type::VOID), |ed, _| {
                let returns: Vec<_> = ed.all_insts().filter(|&inst| ed.op(inst) == Op::Ret).collect();
                returns.into_iter().for_each(|ret| ed.truncate_operands(ret, 0));
            });
        }
    },
};

/// Makes a function of one block end by returning an instruction's value, where a store or a call showed it before.
pub const EARLY_RETURNS: ModuleCut<(Global, Inst)> = ModuleCut {
    targets: |module| {
        let insts = |body: &Body| {
            let has_value = |&inst: &Inst| has_zero(&module.cx, body.inst(inst).ty) && body.is_used(inst);
            let before_the_last_two = body.insts_reversed(body.entry()).skip(2);
            before_the_last_two.filter(has_value).map(|inst| (body.function(), inst)).collect::<Vec<_>>()
        };
        unreferenced(module).filter(|body| body.block_count() == 1).flat_map(insts).collect()
    },
    cut: |module, insts| {
        insts.chunk_by(|a, b| a.0 == b.0).for_each(|insts| return_early(module, insts[0].0, insts[0].1))
    },
};

fn return_early(module: &mut Module, function: Global, inst: Inst) {
    let ty = module.body(function).expect("it has a body").inst(inst).ty;
    retype(module, function, &[], Some(ty), |ed, copies| {
        let (block, value) = (ed.entry(), copies.inst(inst).expect("every instruction is copied"));
        while let Some(last) = ed.last_inst(block).filter(|&last| last != value) {
            ed.erase(last);
        }
        ed.at_end(block).ret(Some(value.into()));
    });
}

fn unreferenced(module: &Module) -> impl Iterator<Item = &Body> {
    let used = constants_in_use(module);
    let is_free =
        move |function| !used.contains(&module.cx.address_of(function)) && !has_address_taken(module, function);
    module.bodies().filter(move |body| is_free(body.function()))
}

/// `insts` are of one function.
fn to_arguments(module: &mut Module, insts: &[(Global, Inst)]) {
    let mut ed = module.edit(insts[0].0).expect("it has a body");
    let mut used = Vec::new();
    for &(_, inst) in insts.iter().rev() {
        if ed.is_used(inst) {
            ed.truncate_operands(inst, 0);
            used.push(inst);
        } else {
            ed.erase(inst);
        }
    }
    let types: Vec<_> = used.iter().map(|&inst| ed.ty(inst)).collect();
    retype(module, insts[0].0, &types, None, |ed, copies| {
        for (&inst, argument) in used.iter().zip(ed.args().rev().take(used.len()).rev()) {
            ed.replace_and_erase(copies.inst(inst).expect("every instruction is copied"), argument);
        }
    });
}

/// Replaces `function` by a copy that takes the arguments it uses and then `more`, and lets `finish` edit that.
fn retype(
    module: &mut Module,
    function: Global,
    more: &[Type],
    new_result: Option<Type>,
    finish: impl Fn(&mut Editor<'_>, &Cloner<'_>),
) {
    let old = module.take_body(function).expect("it has a body");
    let (cx, mut params) = (&module.cx, Vec::new());
    let mut stand_in = |arg: Arg| -> Value {
        let ty = old.value_type(cx, arg);
        if !old.is_used(arg) && has_zero(cx, ty) {
            return cx.const_zero(ty).into();
        }
        params.push(ty);
        Arg::from_index(params.len() - 1).into()
    };
    let arguments: Vec<_> = old.args().map(&mut stand_in).collect();
    params.extend(more);
    let result =
        new_result.unwrap_or_else(|| cx.as_function(cx.global(function).value_type).expect("a function").result);
    let mut data = GlobalData { value_type: cx.function_type(result, &params), ..cx.global(function).clone() };
    data.function_mut().expect("a function").attributes = AttrList::EMPTY;

    module.remove_global(function);
    let new = module.cx.add_global(data);
    let mut body = Body::new(&module.cx, new);
    let (mut ed, mut cloner) = (Editor::new(&module.cx, &mut body), Cloner::new(&old, &arguments, ""));
    cloner.copy_into_empty(&mut ed, &mut ());
    finish(&mut ed, &cloner);
    module.set_body(body);
}
