//! `hlsl-hca`: turns a local array that is only ever filled with constants into a constant global.
//!
//! ```text
//!   %a = alloca [2 x i32]             @a.hca = internal unnamed_addr constant [2 x i32] [i32 2, i32 3]
//!   store i32 2, ptr %a         =>    ...
//!   store i32 3, ptr %a.1               %p = getelementptr [2 x i32], ptr @a.hca, i32 0, i32 %i
//!   %p = getelementptr [2 x i32], ptr %a, i32 0, i32 %i
//! ```
//!
//! No element may be given two different constants. The order of the accesses then does not matter: a load sees that
//! constant or an undefined value, and the constant will do for both.

use rustc_hash::FxHashMap;
use waveopt_ir::effects::{Effect, Intrinsic};
use waveopt_ir::{
    Body, CastOp, Const, ConstKind, Context, GlobalData, GlobalKind, Inst, Linkage, Module, Op, Type, UnnamedAddr,
    Value, Variable, text,
};

use crate::manager::{ModuleContext, Pass, PassInfo, PassResult};
use crate::util::place::{Object, Place};
use crate::util::simplify::known_contents;

/// The registry entry.
pub const PASS: PassInfo =
    PassInfo::new("hlsl-hca", "Turn local arrays of constants into constant globals", |_| Pass::module(run));

/// An initializer lists every element, so a table that is mostly unwritten may have at most this many.
const MOST_UNWRITTEN: u64 = 4096;
const DEEPEST_NESTING: u32 = 16;

fn run(module: &mut Module, pass: &mut ModuleContext<'_>) -> PassResult {
    let mut tables = Vec::new();
    for body in module.bodies() {
        for alloca in body.insts(body.entry()) {
            let Op::Alloca { allocated, .. } = body.op(alloca) else { continue };
            if module.cx.as_array(allocated).is_none() || !body.operands(alloca).is_empty() {
                continue;
            }
            match Table::find(&module.cx, body, alloca, allocated) {
                Ok(table) => tables.push((body.function(), table)),
                Err((user, why)) => pass.report.missed(|| {
                    let (array, user) =
                        (text::operand_text(&module.cx, body, alloca), text::describe(&module.cx, body, user));
                    format!("{array} in @{} stays local: `{user}` {why}", module.cx.global_name(body.function()))
                }),
            }
        }
    }
    pass.report.count("arrays made constant", tables.len());
    for (function, Table { alloca, global, writes }) in tables {
        let global = module.cx.add_global(global);
        let Some(mut ed) = module.edit(function) else { continue };
        pass.report.count("stores removed", writes.len());
        writes.into_iter().for_each(|write| ed.erase(write));
        ed.replace_and_erase(alloca, ed.cx.address_of(global));
    }
    Ok(())
}

struct Table {
    alloca: Inst,
    global: GlobalData,
    /// The stores, copies and lifetime markers.
    writes: Vec<Inst>,
}

/// The instruction that stands in the way, and why.
type Refusal = (Inst, &'static str);

impl Table {
    fn find(cx: &Context, body: &Body, alloca: Inst, ty: Type) -> Result<Self, Refusal> {
        let (mut addresses, mut writes, mut contents) = (vec![alloca], Vec::new(), Contents::default());
        while let Some(address) = addresses.pop() {
            for user in body.users(address) {
                let intrinsic = Intrinsic::of(cx, body, user);
                let (pointer, value) = match body.op(user) {
                    Op::Gep(_) | Op::Cast(CastOp::Bitcast) if cx.is_pointer(body.inst(user).ty) => {
                        addresses.push(user);
                        continue;
                    }
                    _ if Effect::of(cx, body, user).contains(Effect::ORDERED) => {
                        return Err((user, "is volatile or atomic"));
                    }
                    Op::Load(_) => continue,
                    Op::Store(_) if body.operand(user, 0) != address => {
                        (address.into(), body.operand(user, 0).as_const())
                    }
                    _ if intrinsic.is_some_and(Intrinsic::is_lifetime_marker) => {
                        writes.push(user);
                        continue;
                    }
                    _ if intrinsic == Some(Intrinsic::Memcpy) && body.operand(user, 1) != address => continue,
                    _ if intrinsic == Some(Intrinsic::Memcpy) => {
                        (body.operand(user, 1), copied_constant(cx, body, user))
                    }
                    _ => return Err((user, "lets its address escape")),
                };
                let value = value.ok_or((user, "writes a value that is not a constant"))?;
                let offset = Place::new(cx, body, pointer, None).fixed_offset(cx, body);
                contents
                    .put(cx, offset.ok_or((user, "writes at a run-time index"))?, value, 0)
                    .map_err(|why| (user, why))?;
                writes.push(user);
            }
        }
        let initializer = contents.into_constant(cx, ty).map_err(|why| (alloca, why))?;
        if cx.address_space(body.inst(alloca).ty) != Some(0) {
            return Err((alloca, "is not in address space 0"));
        }
        let name = cx.symbol([body.name(alloca), b".hca"].concat());
        let variable = Variable { constant: true, initializer: Some(initializer), ..Variable::default() };
        let global = GlobalData {
            linkage: Linkage::Internal,
            unnamed_addr: Some(UnnamedAddr::Everywhere),
            align: if let Op::Alloca { align, .. } = body.op(alloca) { align } else { None },
            ..GlobalData::new(Some(name), ty, GlobalKind::Variable(variable))
        };
        Ok(Self { alloca, global, writes })
    }
}

/// The contents of the constant global that a `memcpy` copies whole.
fn copied_constant(cx: &Context, body: &Body, copy: Inst) -> Option<Const> {
    let &[_, source, length, ..]: &[Value] = body.call_args(cx, copy) else { return None };
    let place = Place::new(cx, body, source, None);
    let (Object::Global(global), Some(0)) = (place.object, place.fixed_offset(cx, body)) else { return None };
    known_contents(cx, global).filter(|&contents| cx.as_uint(length) == Some(cx.alloc_size(cx.const_type(contents))))
}

/// The scalar or vector stored at each offset.
#[derive(Default)]
struct Contents {
    elements: FxHashMap<u64, Const>,
    unwritten: u64,
}

fn element_offset(cx: &Context, ty: Type, index: u64) -> u64 {
    match cx.as_array(ty) {
        Some((element, _)) => index.wrapping_mul(cx.alloc_size(element)),
        None => cx.field_offset(ty, index as usize),
    }
}

impl Contents {
    const TOO_LARGE: &str = "is too large or too deeply nested";

    fn put(&mut self, cx: &Context, offset: u64, value: Const, depth: u32) -> Result<(), &'static str> {
        let ty = cx.const_type(value);
        match cx.const_kind(value) {
            ConstKind::Undef | ConstKind::Poison => Ok(()),
            ConstKind::Expr(_) => Err("writes a constant expression"),
            ConstKind::Global(global) if cx.global(*global).thread_local.is_some() => {
                Err("writes a thread's own address")
            }
            ConstKind::Zero if cx.alloc_size(ty) > 16 * MOST_UNWRITTEN => Err(Self::TOO_LARGE),
            _ if depth > DEEPEST_NESTING => Err(Self::TOO_LARGE),
            _ if cx.is_aggregate(ty) => (0..cx.element_count(ty).unwrap_or(0)).try_for_each(|index| {
                let element =
                    cx.const_element(value, index).filter(|_| cx.alloc_size(ty) > 0).ok_or("writes nothing")?;
                self.put(cx, offset.wrapping_add(element_offset(cx, ty, index)), element, depth + 1)
            }),
            _ if *self.elements.entry(offset).or_insert(value) == value => Ok(()),
            _ => Err("gives an element a second value"),
        }
    }

    fn into_constant(mut self, cx: &Context, ty: Type) -> Result<Const, &'static str> {
        if self.elements.is_empty() {
            return Ok(cx.const_zero(ty));
        }
        let constant = self.take(cx, 0, ty, 0)?;
        if self.elements.is_empty() { Ok(constant) } else { Err("is written other than one whole element at a time") }
    }

    fn take(&mut self, cx: &Context, offset: u64, ty: Type, depth: u32) -> Result<Const, &'static str> {
        if depth > DEEPEST_NESTING || self.unwritten > MOST_UNWRITTEN {
            return Err(Self::TOO_LARGE);
        }
        let count = cx.element_count(ty).filter(|&count| cx.is_aggregate(ty) && count > 0);
        if let Some(count) = count {
            let elements = (0..count).map(|index| {
                let element = cx.element_type(ty, index).ok_or(Self::TOO_LARGE)?;
                self.take(cx, offset.wrapping_add(element_offset(cx, ty, index)), element, depth + 1)
            });
            return Ok(cx.const_aggregate(ty, &elements.collect::<Result<Vec<_>, _>>()?));
        }
        let found = self.elements.get(&offset).copied().filter(|&value| cx.const_type(value) == ty);
        match found {
            Some(_) => drop(self.elements.remove(&offset)),
            None => self.unwritten += 1,
        }
        Ok(found.unwrap_or_else(|| cx.const_undef(ty)))
    }
}
