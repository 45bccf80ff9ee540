//! Modules through bitcode and back, and through DXC's `llvm-as` and `llvm-dis`.

use rayon::prelude::*;
use waveopt_ir::{CastOp, Flags, Module, Op, Type, bitcode, verify};
use waveopt_test::{Config, Dxc, Llvm, Syntax, corpus, seeds};

use super::{Verdict, fixture, parse, printed, same_text};

fn round_trip(module: &Module) -> Verdict {
    let written = bitcode::write(module).map_err(|error| error.to_string())?;
    same_text(&printed(&bitcode::read(&written).map_err(|error| error.to_string())?), &printed(module))
}

/// Sends a module both ways through DXC. DXC folds constants as it reads, so its own text is the one to match.
fn dxc_agrees(dxc: &Dxc, source: &str) -> Verdict {
    let folder = tempfile::tempdir().unwrap();
    let [theirs, ours] = ["theirs.bc", "ours.bc"].map(|name| folder.path().join(name));
    waveopt_test::run(dxc.tool("llvm-as").arg("-o").arg(&theirs), source)?;
    std::fs::write(&ours, bitcode::write(&parse(source)).map_err(|error| error.to_string())?).unwrap();
    let disassembled = |path| {
        let output = dxc.tool("llvm-dis").arg(path).args(["-o", "-"]).output().unwrap();
        let failure = || format!("llvm-dis: {}", String::from_utf8_lossy(&output.stderr));
        output.status.success().then(|| printed(&parse(&String::from_utf8_lossy(&output.stdout)))).ok_or_else(failure)
    };
    let expected = disassembled(&theirs)?;
    same_text(&disassembled(&ours)?, &expected).map_err(|why| format!("writing: {why}"))?;
    let read = bitcode::read(&std::fs::read(&theirs).unwrap()).map_err(|error| error.to_string())?;
    same_text(&printed(&read), &expected).map_err(|why| format!("reading: {why}"))
}

#[test]
fn every_record_comes_back() {
    let module = parse(&fixture("every-record"));
    verify::verify(&module).unwrap();
    round_trip(&module).unwrap();
}

#[test]
fn dxc_reads_and_writes_every_record_as_we_do() {
    let Some(dxc) = Dxc::find() else { return };
    dxc_agrees(&dxc, &fixture("every-record")).unwrap();
}

#[test]
fn generated_programs_come_back() {
    for seed in seeds(30) {
        let config = Config::mixed(Syntax::Dxil, seed);
        for source in [config.program(seed), config.shader(seed)] {
            round_trip(&parse(&source)).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
        }
    }
}

/// LLVM still reads the bitcode of 3.7, which makes it a judge wherever DXC is absent.
#[test]
fn llvm_runs_our_bitcode_as_it_runs_the_text() {
    let Some(llvm) = Llvm::find() else { return };
    let source = waveopt_test::batch(seeds(12).map(|seed| (Config::mixed(Syntax::Dxil, seed), seed)));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("programs.bc");
    std::fs::write(&path, bitcode::write(&parse(&source)).unwrap()).unwrap();
    let output = llvm.tool("lli").arg("-O0").arg(path).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout).replace("\r\n", "\n");
    assert_eq!(printed, llvm.lli(&source).unwrap(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn shaders_at_every_stage_of_compilation_come_back() {
    let dxc = Dxc::find();
    let modules: Vec<_> = ["high-level", "unoptimized", "debug"]
        .iter()
        .flat_map(|stage| corpus::modules(&format!("corpus/shaders/{stage}")))
        .collect();
    // The largest hold the same records as the others, and take most of the time.
    modules.par_iter().filter(|(_, source)| dxc.is_some() || source.len() < 60_000).for_each(|(path, source)| {
        let verdict =
            round_trip(&parse(source)).and_then(|()| dxc.as_ref().map_or(Ok(()), |dxc| dxc_agrees(dxc, source)));
        verdict.unwrap_or_else(|why| panic!("{}: {why}", path.display()));
    });
}

#[test]
fn attachments_keep_their_order_whichever_kind_comes_first() {
    let source = "define void @f(i32* %p) {\n  store i32 0, i32* %p, !b !0\n  store i32 1, i32* %p, !a !0\n  ret void, !a !0, !b !0\n}\n!0 = !{}";
    let written = bitcode::write(&parse(source)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("f.bc"), written).unwrap();
    let tools =
        Dxc::find().map(|dxc| dxc.tool("llvm-dis")).into_iter().chain(Llvm::find().map(|llvm| llvm.tool("llvm-dis")));
    for mut tool in tools {
        let output = tool.arg(folder.path().join("f.bc")).args(["-o", "-"]).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("ret void, !a !0, !b !0"), "{tool:?}");
    }
}

#[test]
fn a_blank_initializer_takes_the_type_of_its_variable() {
    for blank in ["zeroinitializer", "undef"] {
        let mut module =
            parse(&format!("%old = type {{ i32 }}\n@g = global %old {blank}\n@p = external global {{ i8* }}"));
        let [global, other] = ["g", "p"].map(|name| module.cx.find_global(name).unwrap());
        let old = module.cx.global(global).constants().next();
        module.cx.global_mut(other).variable_mut().unwrap().initializer = old;
        let read = bitcode::read(&bitcode::write(&module).unwrap()).unwrap();
        verify::verify(&read).unwrap();
        assert!(printed(&read).contains(&format!("@p = global {{ i8* }} {blank}")));
    }
}

#[test]
fn a_constant_expression_is_checked_as_it_is_in_text() {
    let mut module =
        parse("@array = external global [1 x i32]\n@number = external global i32\n@p = external global i32*");
    let cx = &module.cx;
    let [array, number, global] = ["array", "number", "p"].map(|name| cx.find_global(name).unwrap());
    let (address, zero, ty) = (cx.address_of(number), cx.const_zero(Type::I32), cx.global(global).value_type);
    let constant = |op, operands: &[_]| cx.const_expr(op, Flags::empty(), ty, operands);
    for (wrong, message) in [
        (constant(Op::Gep(cx.global(array).value_type), &[address, zero, zero]), "needs a pointer to `[1 x i32]`"),
        (constant(Op::Cast(CastOp::ZExt), &[cx.const_int(Type::I32, 1)]), "zext"),
    ] {
        module.cx.global_mut(global).variable_mut().unwrap().initializer = Some(wrong);
        let error = bitcode::read(&bitcode::write(&module).unwrap()).err().expect(message).to_string();
        assert!(error.contains("a constant is not valid") && error.contains(message), "{error}");
    }
}

#[test]
fn long_chains_need_no_stack() {
    const LENGTH: usize = 20_000;
    let links = (0..LENGTH)
        .map(|index| format!("%t{index} = type {{ %t{next}* }}\n!{index} = !{{!{next}}}\n", next = index + 1));
    let ends = format!("%t{LENGTH} = type opaque\n@g = external global %t0\n!all = !{{!0}}\n!{LENGTH} = !{{!0}}");
    round_trip(&parse(&(links.collect::<String>() + &ends))).unwrap();
}

#[test]
fn what_dxil_lacks_is_refused_by_name() {
    for (source, message) in [
        ("define void @f(ptr %p) {\n ret void\n}", "module: it is current LLVM IR"),
        (
            "define float @f(float* %p, float %x) {\n %y = fneg float %x\n ret float %y\n}",
            "@f: DXIL has no `fneg` instruction",
        ),
        ("declare void @f(i32* noundef)", "DXIL has no attribute \"noundef\""),
        ("declare bfloat* @f()", "DXIL has no type bfloat"),
        (
            "@g = global i32* null\n!all = !{!0}\n!0 = !DIFile(filename: \"a\", directory: \"\", source: \"\")",
            "DXIL's !DIFile has no field `source`",
        ),
    ] {
        let error = bitcode::write(&parse(source)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn newer_bitcode_is_sent_to_llvm_dis() {
    let Some(llvm) = Llvm::find() else { return };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new.bc");
    waveopt_test::run(llvm.tool("llvm-as").arg("-o").arg(&path), "declare void @f(ptr)").unwrap();
    let error = bitcode::read(&std::fs::read(path).unwrap()).err().unwrap().to_string();
    assert!(error.contains("newer LLVM (LLVM22.") && error.contains("run `llvm-dis`"), "{error}");
}
