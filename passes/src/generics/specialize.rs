//! `specialize`: turns calls through known tables into direct calls.
//!
//! ```llvm
//! %r = call i32 @max(ptr @int.IComparable, i32 %a, i32 %b)   =>   %r = call i32 @"max<int: IComparable>"(i32 %a, i32 %b)
//! ; in @max:                                                      ; in the copy:
//! %f = call ptr @waveopt.lookup(ptr %T, i32 0)
//! %c = call i1 %f(i32 %a, i32 %b)                                 %c = call i1 @int.less(i32 %a, i32 %b)
//! ```
//!
//! A table is constant, so what is read from it is known, and a copy of a function with a table in place of a parameter
//! does what the call did. No call is added, removed or moved, so each runs on the lanes that it ran on.
//!
//! Plain constant vtables are treated as tables, read by loads. There are only so many of them, so only tables that are
//! made on request can keep the pass from ending: it stops when their types nest too deep.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use waveopt_ir::generics::{Identity, Reserved, known_pointer, without_casts};
use waveopt_ir::{
    AttrList, Body, Const, Context, Editor, Global, HandleMap, Inst, InstData, Module, Op, SignatureData, Value, text,
};

use super::instances::{Bindings, Instances, can_copy, unbound, unbound_attributes};
use super::tables::{Tables, applied_name, recast};
use crate::manager::{ModuleContext, Pass, PassError, PassInfo, PassResult};
use crate::util::dead::erase_dead;
use crate::util::globals::{remove_globals, unreached};
use crate::util::place::{Object, Place, object_of};
use crate::util::simplify::{known_contents, simplify};

/// The registry entry.
pub const PASS: PassInfo = PassInfo::new(
    "specialize",
    "Copies generic functions for their witness tables or vtables, and makes their calls direct",
    |_| Pass::module(run),
);

/// The deepest that a conforming type may nest, as in `Array<Array<int>>`.
const DEEPEST_TYPE: u32 = 512;
/// The most copies that one run makes.
const MOST_INSTANCES: usize = 250_000;

fn run(module: &mut Module, pass: &mut ModuleContext<'_>) -> PassResult {
    let merged = Tables::merge(module).map_err(PassError::new)?;
    let mut specializer = Specializer::new(module);
    if specializer.pending.is_empty() {
        return Ok(());
    }
    while let Some(function) = specializer.pending.pop() {
        if module.body(function).is_none() {
            specializer.instances.fill(module, function);
        }
        let Some(mut body) = module.take_body(function) else { continue };
        let result = specializer.function(&mut module.cx, &mut body, pass);
        module.set_body(body);
        result?;
    }
    specializer.tables.write(&mut module.cx);
    // A table that was only declared may have been made here.
    let merged = merged + Tables::merge(module).map_err(PassError::new)?;
    if specializer.folded + specializer.instances.count() > 0 {
        remove_globals(module, &unreached(module));
        Tables::read(&module.cx).write(&mut module.cx);
    }
    pass.report.count("tables merged", merged);
    pass.report.count("tables made", specializer.depths.len());
    pass.report.count("lookups folded", specializer.folded);
    pass.report.count("functions specialized", specializer.instances.count());
    Ok(())
}

struct Specializer {
    tables: Tables,
    instances: Instances,
    /// Whether a global is a witness table or a vtable.
    is_table: HandleMap<Global, bool>,
    can_copy: HandleMap<Global, bool>,
    /// How deep the type of each table that was made here nests.
    depths: FxHashMap<Global, u32>,
    /// Functions to look at. The newest goes first, so that a runaway recursion meets its limit early.
    pending: Vec<Global>,
    folded: usize,
}

impl Specializer {
    fn new(module: &Module) -> Self {
        let (cx, tables) = (&module.cx, Tables::read(&module.cx));
        let is_table = find_tables(cx, &tables);
        let has_work =
            cx.globals().any(|global| is_table[global] || Reserved::from_name(cx.global_name(global)).is_some());
        let (mut pending, mut copyable) = (Vec::new(), HandleMap::default());
        for body in module.bodies().rev().filter(|_| has_work) {
            pending.push(body.function());
            copyable[body.function()] = can_copy(cx, body);
        }
        Self {
            tables,
            instances: Instances::default(),
            is_table,
            can_copy: copyable,
            depths: FxHashMap::default(),
            pending,
            folded: 0,
        }
    }

    fn function(&mut self, cx: &mut Context, body: &mut Body, pass: &mut ModuleContext<'_>) -> PassResult {
        let mut work: Vec<Inst> = body.all_insts().collect();
        work.reverse();
        let (mut calls, mut dead, mut in_table) = (Vec::new(), Vec::new(), body.inst_map(false));
        while let Some(inst) = work.pop() {
            if body.is_erased(inst) {
                continue;
            }
            let in_place =
                |message: String| PassError::new(format!("{message}\n  in {}", text::global_text(cx, body.function())));
            let value = match Reserved::of(cx, body, inst) {
                Some(reserved) => match self.check(cx, body, inst, reserved).map_err(in_place)? {
                    Some(operands) => self.evaluate(cx, body, inst, reserved, &operands)?,
                    None => None,
                },
                None => self.fold(cx, body, inst),
            };
            if let Some(value) = value {
                self.folded += 1;
                work.extend(body.users(inst));
                dead.extend(body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
                Editor::new(cx, body).replace_and_erase(inst, value);
            } else if matches!(body.op(inst), Op::Call(_) | Op::Invoke(_)) {
                calls.push(inst);
            } else if !in_table[inst] && self.is_address_in_table(cx, body, inst) {
                in_table[inst] = true;
                work.extend(body.users(inst));
            }
        }
        // Calls wait until all their operands are known, so that none asks for a half-bound copy.
        for call in calls {
            if !body.is_erased(call) {
                dead.extend(body.operands(call).iter().filter_map(|operand| operand.as_inst()));
                self.call(cx, body, call, pass)?;
            }
        }
        erase_dead(&mut Editor::new(cx, body), &mut dead);
        Ok(())
    }

    /// The table that a pointer leads into.
    fn table_of(&self, cx: &Context, body: &Body, pointer: Value) -> Option<Global> {
        match cx.is_pointer(body.value_type(cx, pointer)).then(|| object_of(cx, body, pointer))? {
            Object::Global(global) if self.is_table[global] => Some(global),
            _ => None,
        }
    }

    fn is_address_in_table(&self, cx: &Context, body: &Body, inst: Inst) -> bool {
        matches!(body.op(inst), Op::Gep(_) | Op::Cast(_)) && self.table_of(cx, body, inst.into()).is_some()
    }

    /// What an ordinary instruction becomes, if it reads a table or only passes on a known table or function.
    fn fold(&self, cx: &Context, body: &Body, inst: Inst) -> Option<Value> {
        let is_pointer = cx.is_pointer(body.inst(inst).ty);
        match body.op(inst) {
            Op::Load(_) => self.table_of(cx, body, body.operand(inst, 0)).and_then(|_| simplify(cx, body, None, inst)),
            Op::Cast(waveopt_ir::CastOp::Bitcast) if is_pointer => {
                let pointer = body.operand(inst, 0).as_const().filter(|&pointer| self.is_known(cx, body, pointer))?;
                Some(recast(cx, pointer, body.inst(inst).ty).into())
            }
            Op::Phi | Op::Select | Op::ExtractValue(_) | Op::Gep(_) if is_pointer => simplify(cx, body, None, inst)
                .filter(|value| value.as_const().is_some_and(|pointer| self.is_known(cx, body, pointer))),
            _ => None,
        }
    }

    fn is_known(&self, cx: &Context, body: &Body, pointer: Const) -> bool {
        function_at(cx, pointer).is_some() || self.table_of(cx, body, pointer.into()).is_some()
    }

    /// Checks the form of a reserved call. Returns its operands once all are known.
    fn check(&self, cx: &Context, body: &Body, call: Inst, reserved: Reserved) -> Result<Option<Vec<Const>>, String> {
        let args = body.call_args(cx, call);
        let is_number = |index: usize| index == 1 && reserved != Reserved::Specialize;
        let suits = |(index, &arg): (usize, &Value)| {
            let ty = body.value_type(cx, arg);
            if is_number(index) { cx.int_bits(ty).is_some() } else { cx.is_pointer(ty) }
        };
        let has_enough = match reserved {
            Reserved::Lookup => args.len() == 2,
            Reserved::Specialize => !args.is_empty(),
            Reserved::Witness => {
                args.get(1).and_then(|&count| cx.as_uint(count)).is_some_and(|count| count <= args.len() as u64 - 2)
            }
        };
        if !has_enough || !args.iter().enumerate().all(suits) || !cx.is_pointer(body.inst(call).ty) {
            return Err(format!(
                "these operands do not suit the reserved function: `{}`",
                text::describe(cx, body, call)
            ));
        }
        let known = |(index, &arg): (usize, &Value)| {
            if is_number(index) { arg.as_const() } else { known_pointer(cx, body, arg) }
        };
        Ok(args.iter().enumerate().map(known).collect())
    }

    fn evaluate(
        &mut self,
        cx: &mut Context,
        body: &Body,
        call: Inst,
        reserved: Reserved,
        operands: &[Const],
    ) -> Result<Option<Value>, PassError> {
        let fail = |cx: &Context, why: &str| {
            let (call, function) = (text::describe(cx, body, call), text::global_text(cx, body.function()));
            PassError::new(format!("{why}: `{call:.300}`\n  in {function:.300}"))
        };
        let pointer = match reserved {
            Reserved::Lookup => {
                let Some(contents) = cx.as_global(operands[0]).and_then(|table| self.contents(cx, table)) else {
                    return Ok(None);
                };
                let entry = cx.as_uint(operands[1]).and_then(|index| cx.const_element(contents, index));
                entry
                    .filter(|&entry| cx.is_pointer(cx.const_type(entry)))
                    .ok_or_else(|| fail(cx, "the table has no such entry"))?
            }
            Reserved::Specialize => {
                let Some(generic) = function_at(cx, operands[0]) else {
                    return Err(fail(cx, "only a function can be specialized"));
                };
                let params = cx.as_function(cx.global(generic).value_type).map_or(&[][..], |ty| &ty.params);
                if !params
                    .get(..operands.len() - 1)
                    .is_some_and(|bound| bound.iter().all(|&param| cx.is_pointer(param)))
                {
                    return Err(fail(cx, "the function does not take that many tables"));
                } else if !self.can_copy[generic] || (0..operands.len() - 1).any(|index| takes_copy(cx, generic, index))
                {
                    return Ok(None);
                }
                let instance = self.instance(cx, generic, &operands[1..].iter().copied().map(Some).collect())?;
                cx.address_of(instance)
            }
            Reserved::Witness => {
                let family = cx.as_global(operands[0]).and_then(|family| self.tables.identity(family));
                let family = family.ok_or_else(|| fail(cx, "the first operand is not listed in !waveopt.witnesses"))?;
                let (arguments, entries) = operands[2..].split_at(cx.as_uint(operands[1]).unwrap_or(0) as usize);
                let depth_of = |&table: &Const| cx.as_global(table).and_then(|table| self.depths.get(&table).copied());
                let depth = arguments.iter().filter_map(depth_of).max().unwrap_or(0) + 1;
                if depth > DEEPEST_TYPE {
                    let generic = text::global_text(cx, self.instances.generic_of(body.function()));
                    let ty = cx.str(family.conforming);
                    return Err(PassError::new(format!(
                        "specialization does not end: {generic} asks for ever deeper types, and `{ty}<...>` now nests more than {DEEPEST_TYPE} deep"
                    )));
                }
                let identity = self.applied(cx, family, arguments);
                let table = self.tables.request(cx, identity, entries).map_err(PassError::new)?;
                if table.is_new {
                    self.is_table[table.global] = true;
                    self.depths.insert(table.global, depth);
                }
                cx.address_of(table.global)
            }
        };
        Ok(Some(recast(cx, pointer, body.inst(call).ty).into()))
    }

    /// A listed table is the same in every module, whatever its linkage.
    fn contents(&self, cx: &Context, table: Global) -> Option<Const> {
        let variable = cx.global(table).variable().filter(|variable| variable.constant)?;
        if self.tables.identity(table).is_some() { variable.initializer } else { known_contents(cx, table) }
    }

    /// The identity of a family's table for the types of these tables.
    fn applied(&self, cx: &Context, family: Identity, arguments: &[Const]) -> Identity {
        let type_of = |&table: &Const| match cx.as_global(table).and_then(|table| self.tables.identity(table)) {
            Some(identity) => Cow::from(cx.bytes(identity.conforming)),
            None => text::const_text(cx, table).into_bytes().into(),
        };
        let name = applied_name(cx.bytes(family.conforming), &arguments.iter().map(type_of).collect::<Vec<_>>());
        Identity { conforming: cx.symbol(name), ..family }
    }

    fn instance(&mut self, cx: &mut Context, function: Global, bindings: &Bindings) -> Result<Global, PassError> {
        let (instance, is_new) = self.instances.request(cx, &self.tables, function, bindings);
        if is_new {
            self.can_copy[instance] = true;
            self.pending.push(instance);
        }
        if self.instances.count() > MOST_INSTANCES {
            let generic = text::global_text(cx, self.instances.generic_of(function));
            return Err(PassError::new(format!(
                "specialization needs more than {MOST_INSTANCES} copies; the last is of {generic}"
            )));
        }
        Ok(instance)
    }

    /// Makes a call direct, and a call that passes tables one to the copy for them.
    fn call(&mut self, cx: &mut Context, body: &mut Body, call: Inst, pass: &mut ModuleContext<'_>) -> PassResult {
        let (InstData { op, .. }, Some(signature)) = (*body.inst(call), body.op(call).signature()) else {
            return Ok(());
        };
        let callee = known_pointer(cx, body, body.operand(call, 0)).and_then(|callee| function_at(cx, callee));
        let Some(callee) = callee.filter(|&callee| cx.global(callee).value_type == cx.signature(signature).ty) else {
            if !body.operand(call, 0).is_const() {
                pass.report
                    .missed(|| format!("`{}` stays indirect: its callee is not known", text::describe(cx, body, call)));
            }
            return Ok(());
        };
        let attributes = cx.signature(signature).attributes;
        let binding = |(index, &arg): (usize, &Value)| {
            let table = known_pointer(cx, body, arg)?;
            let global = self.table_of(cx, body, table.into())?;
            // Past its end, a recursion that steps through a table would never run out of new addresses.
            let offset = Place::new(cx, body, table.into(), None).fixed_offset(cx, body)?;
            let is_copied = passes_copy(cx, attributes, index) || takes_copy(cx, callee, index);
            (offset <= cx.store_size(cx.global(global).value_type) && !is_copied).then_some(table)
        };
        let may_bind = self.can_copy[callee] && !body.inst(call).flags.contains(waveopt_ir::Flags::MUST_TAIL);
        let bindings: Bindings =
            body.call_args(cx, call).iter().enumerate().filter(|_| may_bind).map(binding).collect();
        let target = if bindings.iter().any(Option::is_some) { self.instance(cx, callee, &bindings)? } else { callee };
        if body.operand(call, 0) == cx.address_of(target) {
            return Ok(());
        }
        let (ty, attributes) = (
            cx.global(target).value_type,
            if target == callee { attributes } else { unbound_attributes(cx, attributes, &bindings) },
        );
        let signature = cx.intern_signature(SignatureData { ty, attributes, ..cx.signature(signature).clone() });
        let op = if matches!(op, Op::Call(_)) { Op::Call(signature) } else { Op::Invoke(signature) };
        let operands: Vec<Value> = std::iter::once(cx.address_of(target).into())
            .chain(unbound(&body.operands(call)[1..], &bindings))
            .collect();
        let data = InstData { op, ..*body.inst(call) };
        Editor::new(cx, body).rewrite(call, data, &operands);
        Ok(())
    }
}

/// Whether a parameter points to a copy, which the callee may change, and not to the table itself.
fn passes_copy(cx: &Context, attributes: AttrList, index: usize) -> bool {
    ["byval", "inalloca", "preallocated"].iter().any(|key| cx.has_attr(cx.attr_list(attributes).param(index), key))
}

fn takes_copy(cx: &Context, function: Global, index: usize) -> bool {
    cx.global(function).function().is_some_and(|function| passes_copy(cx, function.attributes, index))
}

fn function_at(cx: &Context, pointer: Const) -> Option<Global> {
    cx.as_global(without_casts(cx, pointer)).filter(|&global| cx.global(global).function().is_some())
}

/// The listed tables, and the constants that hold the address of a function or of another table.
fn find_tables(cx: &Context, tables: &Tables) -> HandleMap<Global, bool> {
    let mut holders = FxHashMap::<Const, Vec<Const>>::default();
    let (mut found, mut pending) = (Vec::new(), Vec::new());
    for global in cx.variables() {
        found.extend(tables.identity(global).map(|_| cx.address_of(global)));
        pending.extend(known_contents(cx, global).map(|contents| (contents, cx.address_of(global))));
    }
    while let Some((part, holder)) = pending.pop() {
        if !cx.is_pointer(cx.const_type(part)) && cx.const_operands(part).is_empty() {
            continue;
        }
        let known = holders.entry(part).or_default();
        known.push(holder);
        if known.len() == 1 {
            found.extend(function_at(cx, part).map(|_| part));
            pending.extend(cx.const_operands(part).iter().map(|&operand| (operand, part)));
        }
    }
    let mut is_table = HandleMap::default();
    while let Some(constant) = found.pop() {
        if let Some(variable) = cx.as_global(constant).filter(|&global| cx.global(global).variable().is_some()) {
            is_table[variable] = true;
        }
        found.extend(holders.remove(&constant).unwrap_or_default());
    }
    is_table
}
