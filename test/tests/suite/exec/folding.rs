//! The definition of each operation agrees with LLVM's constant folder, on operands at the edges of their ranges.

use fastrand::Rng;
use waveopt_ir::{ConstKind, Module, eval, text};
use waveopt_test::{Llvm, seeds};

use super::module;

const WIDTHS: [u32; 8] = [1, 7, 8, 16, 32, 64, 65, 128];
const FLOATS: [(&str, &str); 4] = [("half", "f16"), ("bfloat", "bf16"), ("float", "f32"), ("double", "f64")];

fn pick<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    rng.choice(words.split('|').collect::<Vec<_>>()).unwrap()
}

fn integer(rng: &mut Rng, width: u32) -> i128 {
    let edges = [
        0,
        1,
        u128::MAX,
        1 << (width - 1),
        (1 << (width - 1)) - 1,
        width.into(),
        rng.u32(..width).into(),
        rng.u128(..),
        rng.u128(..) >> rng.u32(..128),
    ];
    waveopt_ir::sign_extend(rng.choice(edges).unwrap(), width)
}

fn float(rng: &mut Rng, ty: &str) -> String {
    use eval::Kind::*;
    let edges = [
        0.0,
        0.5,
        1.0,
        2.5,
        128.0,
        2147483648.0,
        1e-7,
        1e-40,
        f64::INFINITY,
        rng.f64(),
        rng.f64() * 300.0,
        rng.f64() * 1e19,
    ];
    let value = rng.choice(edges).unwrap() * if rng.bool() { 1.0 } else { -1.0 };
    match ty {
        "half" => format!("0xH{:04X}", Half.round(value)),
        "bfloat" => format!("0xR{:04X}", BFloat.round(value)),
        "float" => format!("{:#018x}", f64::from(value as f32).to_bits()),
        _ => format!("{:#018x}", value.to_bits()),
    }
}

/// A result type and an instruction. LLVM's folder ignores `nsw` and its kin, so there are none.
fn operation(rng: &mut Rng) -> (String, String) {
    let (width, narrow) = (rng.choice(WIDTHS).unwrap(), rng.choice(&WIDTHS[1..6]).copied().unwrap());
    let ((real, suffix), other) = (rng.choice(FLOATS).unwrap(), rng.choice(FLOATS).unwrap().0);
    let ([a, b], [c, d, e]) = ([(); 2].map(|()| integer(rng, width)), [(); 3].map(|()| integer(rng, narrow)));
    let [x, y, z] = [(); 3].map(|()| float(rng, real));
    let (int, small) = (format!("i{width}"), format!("i{narrow}"));
    let call = |result: &str, name: String, arguments: String| {
        (result.to_owned(), format!("call {result} @llvm.{name}({arguments})"))
    };
    let on_small = |name: &str, arguments| call(&small, format!("{name}.{small}"), arguments);
    let on_real = |name: &str, arguments| call(real, format!("{name}.{suffix}"), arguments);
    match rng.u8(..16) {
        0 | 1 => (
            int.clone(),
            format!("{} {int} {a}, {b}", pick(rng, "add|sub|mul|udiv|sdiv|urem|srem|shl|lshr|ashr|and|or|xor")),
        ),
        2 => ("i1".into(), format!("icmp {} {int} {a}, {b}", pick(rng, "eq|ne|ugt|uge|ult|ule|sgt|sge|slt|sle"))),
        3 => (real.into(), format!("{} {real} {x}, {y}", pick(rng, "fadd|fsub|fmul|fdiv|frem"))),
        4 => (
            "i1".into(),
            format!("fcmp {} {real} {x}, {y}", pick(rng, "oeq|ogt|oge|olt|ole|one|ord|uno|ueq|ugt|uge|ult|ule|une")),
        ),
        5 => (int.clone(), format!("{} {real} {x} to {int}", pick(rng, "fptosi|fptoui"))),
        6 => (real.into(), format!("{} {int} {a} to {real}", pick(rng, "sitofp|uitofp"))),
        7 if width > narrow => (small.clone(), format!("trunc {int} {a} to {small}")),
        7 if width < narrow => (small.clone(), format!("{} {int} {a} to {small}", pick(rng, "zext|sext"))),
        8 if real == "double" && other != real => (other.into(), format!("fptrunc double {x} to {other}")),
        8 => ("<4 x i16>".into(), format!("bitcast <2 x i32> <i32 {}, i32 {}> to <4 x i16>", rng.i32(..), rng.i32(..))),
        9 => on_small(
            pick(rng, "smin|smax|umin|umax|sadd.sat|uadd.sat|ssub.sat|usub.sat"),
            format!("{small} {c}, {small} {d}"),
        ),
        10 => {
            let name = format!("{}.with.overflow.{small}", pick(rng, "sadd|uadd|ssub|usub|smul|umul"));
            call(&format!("{{ {small}, i1 }}"), name, format!("{small} {c}, {small} {d}"))
        }
        11 if rng.bool() => on_small(pick(rng, "abs|ctlz|cttz"), format!("{small} {c}, i1 {}", rng.bool())),
        11 => on_small(pick(rng, "ctpop|bitreverse"), format!("{small} {c}")),
        12 if rng.bool() => on_small(pick(rng, "fshl|fshr"), format!("{small} {c}, {small} {d}, {small} {e}")),
        12 => {
            let name = format!("vector.reduce.{}.v3{small}", pick(rng, "add|mul|and|or|xor|smin|smax|umin|umax"));
            call(&small, name, format!("<3 x {small}> <{small} {c}, {small} {d}, {small} {e}>"))
        }
        13 => on_real(pick(rng, "fabs|floor|ceil|trunc|round|roundeven"), format!("{real} {x}")),
        14 if rng.bool() => {
            on_real(pick(rng, "minnum|maxnum|minimum|maximum|copysign"), format!("{real} {x}, {real} {y}"))
        }
        14 => on_real("fma", format!("{real} {x}, {real} {y}, {real} {z}")),
        _ if rng.bool() => call("i1", format!("is.fpclass.{suffix}"), format!("{real} {x}, i32 {}", rng.u32(..1024))),
        _ => call(&small, format!("{}.sat.{small}.{suffix}", pick(rng, "fptosi|fptoui")), format!("{real} {x}")),
    }
}

/// A constant's text, with all NaNs alike.
fn show(module: &Module, constant: waveopt_ir::Const) -> String {
    if module.cx.as_float(constant).is_some_and(f64::is_nan) {
        "NaN".into()
    } else {
        text::const_text(&module.cx, constant)
    }
}

#[test]
fn folding_agrees_with_llvm() {
    let Some(llvm) = Llvm::find() else { return };
    let function = |seed| {
        let (ty, instruction) = operation(&mut Rng::with_seed(seed));
        format!("define {ty} @f{seed}() {{\n%r = {instruction}\nret {ty} %r\n}}\n")
    };
    // Printing it once declares the intrinsics.
    let source = llvm.opt(&[], &seeds(4000).map(function).collect::<String>()).unwrap();
    let (ours, theirs) = (module(&source), module(&llvm.opt(&["-passes=instsimplify"], &source).unwrap()));
    let mut compared = 0;
    for (body, folded) in ours.bodies().zip(theirs.bodies()) {
        let inst = body.first_inst(body.entry()).unwrap();
        let Some(expected) = folded.operand(folded.terminator(folded.entry()).unwrap(), 0).as_const() else { continue };
        let what = text::describe(&ours.cx, body, inst);
        match eval::fold_inst(&ours.cx, body, inst) {
            Some(actual) => assert_eq!(show(&ours, actual), show(&theirs, expected), "{what}"),
            // LLVM folds undefined behaviour to poison, or to whatever a simplification gives.
            None => assert!(what.contains("div ") || what.contains("rem "), "{what}"),
        }
        compared += usize::from(*theirs.cx.const_kind(expected) != ConstKind::Poison);
    }
    assert!(4 * compared > 3 * seeds(4000).count());
}

/// The expected values are worked from the DXIL specification's definitions.
#[test]
fn dxil_arithmetic_follows_its_specification() {
    use eval::Kind;
    use waveopt_ir::dxil::DxOp::*;
    let [half, one, two, nan] = [0.5, 1.0, 2.0, f32::NAN].map(f32::to_bits);
    for (op, from, operands, to, expected) in [
        (FirstbitHi, Kind::I32, &[0x1000_0000][..], Kind::I32, 3),
        (FirstbitHi, Kind::Int(16), &[1], Kind::I32, 15),
        (FirstbitSHi, Kind::I32, &[0xf000_0000], Kind::I32, 4),
        (FirstbitLo, Kind::Int(64), &[0], Kind::I32, u32::MAX),
        (Bfrev, Kind::I32, &[0x1234_5678], Kind::I32, 0x1e6a_2c48),
        (Ibfe, Kind::I32, &[4, 4, 0xf0], Kind::I32, u32::MAX),
        (Ubfe, Kind::I32, &[8, 28, 0xf000_0000], Kind::I32, 15),
        (Bfi, Kind::I32, &[4, 8, 0xfa, 0x1111], Kind::I32, 0x1a11),
        (Msad, Kind::I32, &[0x0005_000a, 0x0907_0903, 100], Kind::I32, 109),
        (Dot4AddI8Packed, Kind::I32, &[10, 0x02ff, 0x0304], Kind::I32, 12),
        (Pack4x8, Kind::I32, &[1, 300, u32::MAX, 2, 3], Kind::I32, 0x0302_00ff),
        (Saturate, Kind::Float, &[nan], Kind::Float, 0),
        (FMin, Kind::Float, &[nan, two], Kind::Float, two),
        (Frc, Kind::Float, &[(-1e-20f32).to_bits()], Kind::Float, one - 1),
        (Round_ne, Kind::Float, &[2.5f32.to_bits()], Kind::Float, two),
        (Exp, Kind::Float, &[one], Kind::Float, two),
        (Dot2, Kind::Float, &[one, two, one, half], Kind::Float, two),
        (LegacyF32ToF16, Kind::Float, &[1e9f32.to_bits()], Kind::I32, 0x7bff),
    ] {
        let Some(eval::Builtin::Each(math) | eval::Builtin::Across(math)) = eval::Builtin::of_dx_op(op) else {
            panic!("{op}")
        };
        let operands: Vec<_> = operands.iter().map(|&bits| eval::Scalar::new(bits.into())).collect();
        assert_eq!(math.apply(from, to, &operands), eval::Scalar::new(expected.into()), "{op}");
    }
}
