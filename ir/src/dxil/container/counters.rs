//! `dx.counters`: the instruction counts that Direct3D's reflection reports.

use std::collections::BTreeMap;

use crate::dxil::{DxOp, GROUPSHARED, op_of};
use crate::{BinaryOp, Body, CastOp, Context, Global, Inst, Linkage, Module, Op, Type, Value};

/// The opcodes that each counter counts, as ranges.
const OPERATIONS: &[(&str, &[(u32, u32)])] = &[
    ("atomic", &[(70, 70), (78, 79)]),
    ("barrier", &[(80, 80), (244, 246)]),
    ("floats", &[(6, 29), (35, 36), (47, 47), (54, 56), (162, 162), (311, 311)]),
    ("gs_cut", &[(98, 99)]),
    ("gs_emit", &[(97, 97), (99, 99)]),
    ("ints", &[(37, 38), (41, 41), (48, 48), (51, 51), (163, 163), (309, 310)]),
    ("sig_ld", &[(4, 4), (103, 104)]),
    ("sig_st", &[(5, 5), (106, 106), (171, 172)]),
    ("tex_bias", &[(61, 61)]),
    ("tex_cmp", &[(64, 65), (74, 74), (224, 224), (254, 255)]),
    ("tex_grad", &[(63, 63)]),
    ("tex_load", &[(66, 66), (68, 68), (139, 139), (303, 303)]),
    ("tex_norm", &[(60, 60), (62, 62), (73, 73), (223, 223)]),
    ("tex_store", &[(67, 67), (69, 69), (140, 140), (174, 177), (225, 225), (304, 304)]),
    ("uints", &[(30, 34), (39, 40), (42, 45), (49, 50), (52, 53), (164, 164), (309, 310)]),
];

/// The counters of the size of, and of the accesses to, the arrays in one kind of memory.
type ArrayCounters = [&'static str; 2];
const LOCAL: ArrayCounters = ["array_local_bytes", "array_local_ldst"];
const STATIC: ArrayCounters = ["array_static_bytes", "array_static_ldst"];
const SHARED: ArrayCounters = ["array_tgsm_bytes", "array_tgsm_ldst"];

/// The counters that are not zero, by name.
pub(super) fn count(module: &Module) -> BTreeMap<&'static str, u32> {
    let (cx, mut counters) = (&module.cx, BTreeMap::new());
    let mut add = |name, amount: u64| {
        let counter: &mut u32 = counters.entry(name).or_default();
        *counter = counter.wrapping_add(amount as u32);
    };
    add("insts", module.inst_count() as u64);
    for global in cx.variables() {
        global_array(cx, global)
            .into_iter()
            .for_each(|[size, _]| add(size, cx.alloc_size(cx.global(global).value_type)));
    }
    let mut calls = crate::IndexMap::<DxOp, u64>::default();
    for body in module.bodies() {
        for inst in body.all_insts() {
            match body.op(inst) {
                Op::Call(_) => op_of(cx, body, inst).into_iter().for_each(|op| *calls.entry(op).or_default() += 1),
                Op::Alloca { allocated, .. } if is_array(cx, allocated) => add(LOCAL[0], cx.alloc_size(allocated)),
                Op::Load(_) | Op::Store(_) => {
                    accessed_array(cx, body, inst).into_iter().for_each(|[_, accesses]| add(accesses, 1))
                }
                op => counter_of(op).into_iter().for_each(|name| add(name, 1)),
            }
        }
    }
    for (op, times) in calls {
        let counts = |ranges: &[(u32, u32)]| ranges.iter().any(|&(first, last)| (first..=last).contains(&op.opcode()));
        OPERATIONS.iter().filter(|counter| counts(counter.1)).for_each(|counter| add(counter.0, times));
    }
    counters.retain(|_, count| *count != 0);
    counters
}

fn counter_of(op: Op) -> Option<&'static str> {
    use {BinaryOp::*, CastOp::*};
    Some(match op {
        Op::CondBr => "branches",
        Op::Fence(_) => "fence",
        Op::CmpXchg(..) | Op::AtomicRmw(..) => "atomic",
        Op::Binary(Add | Sub | Mul | SDiv | SRem | AShr) | Op::Cast(Trunc | SExt) | Op::ICmp(_) => "ints",
        Op::Binary(UDiv | URem | Shl | LShr | And | Or | Xor) | Op::Cast(ZExt) => "uints",
        Op::Binary(_) | Op::Cast(FpToUi | FpToSi | UiToFp | SiToFp | FpTrunc | FpExt) | Op::FCmp(_) => "floats",
        _ => return None,
    })
}

fn is_array(cx: &Context, ty: Type) -> bool {
    cx.as_array(ty).is_some()
}

fn global_array(cx: &Context, global: Global) -> Option<ArrayCounters> {
    let data = cx.global(global);
    let variable = data.variable().filter(|_| is_array(cx, data.value_type))?;
    match data.address_space {
        GROUPSHARED => Some(SHARED),
        0 => (!variable.constant && data.linkage == Linkage::Internal).then_some(STATIC),
        _ => None,
    }
}

fn accessed_array(cx: &Context, body: &Body, access: Inst) -> Option<ArrayCounters> {
    // Unreachable code may compute an address from itself.
    const MOST_STEPS: usize = 64;
    let mut pointer: Value = body.accessed_pointer(access)?;
    for _ in 0..MOST_STEPS {
        pointer = match (body.definition(pointer), cx.as_expr(pointer)) {
            (Some((_, Op::Alloca { allocated, .. })), _) => return is_array(cx, allocated).then_some(LOCAL),
            (Some((inst, Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast))), _) => body.operand(inst, 0),
            (_, Some(expr)) if matches!(expr.op, Op::Gep(_) | Op::Cast(CastOp::Bitcast)) => expr.operands[0].into(),
            _ => return global_array(cx, cx.as_global(pointer)?),
        };
    }
    None
}
