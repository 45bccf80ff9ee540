//! Plain kernels give the interpreter's results, through glslang and lavapipe and through DXC.

use std::fmt::Write;

use fastrand::Rng;
use waveopt_ir::Module;
use waveopt_ir::dxil::{ResourceClass, Version};
use waveopt_ir::exec::{self, Binding, Buffer, Launch, Pipeline};
use waveopt_passes::hlsl::{Entry, MODEL_5_1};
use waveopt_test::graphs::{Graph, Values};
use waveopt_test::{Dxc, chunks, corpus, seeds};

use super::vulkan::Vulkan;
use super::{compile, emit, module};

const MODEL_6_6: Version = Version::new(6, 6);
const THREADS: usize = 16;
const KERNEL: &str = r#""hlsl.shader"="compute" "hlsl.numthreads"="16,1,1""#;

/// Runs one group, with the buffers at the registers that the bindings give.
fn interpret(module: &Module, name: &str, entry: &Entry, buffers: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let mut launch = Launch { entry: Some(name.into()), ..Launch::default() };
    for (index, (resource, bytes)) in entry.resources.iter().zip(buffers).enumerate() {
        let class = *ResourceClass::ALL.iter().find(|class| class.register_letter() == resource.class).unwrap();
        launch.bindings.push((Binding::Register { class, space: resource.space, register: resource.register }, index));
        launch.buffers.push(Buffer { bytes: bytes.clone(), ..Buffer::default() });
    }
    exec::run(module, &mut launch, &mut Vec::new()).unwrap_or_else(|fault| panic!("{name}: {fault}"));
    launch.buffers.into_iter().map(|buffer| buffer.bytes).collect()
}

/// Checks a kernel on every compiler at hand. glslang knows the language of 5.1. `blame` names a word of a buffer.
fn check(text: &str, name: &str, model: Version, buffers: &[Vec<u8>], blame: impl Fn(usize) -> String) {
    let module = module(text);
    let hlsl = emit(&module, Some(model)).unwrap_or_else(|error| panic!("{error}"));
    let entry = hlsl.bindings.entries.iter().find(|entry| entry.function == name).unwrap();
    let expected = interpret(&module, name, entry, buffers);
    assert_ne!(expected, buffers, "{name} does nothing");
    let judge = |judge: &str, actual: Result<Vec<Vec<u8>>, String>| {
        for (actual, expected) in actual.unwrap_or_else(|error| panic!("{error}")).iter().zip(&expected) {
            for (word, (actual, expected)) in actual.chunks(4).zip(expected.chunks(4)).enumerate() {
                assert_eq!(actual, expected, "{judge} at {model}, word {word}: {}", blame(word));
            }
        }
    };
    if let Some(dxc) = Dxc::find() {
        judge("DXC", compile(&dxc, &hlsl, entry).map(|again| interpret(&again, &entry.name, entry, buffers)));
    }
    if let Some(vulkan) = Vulkan::find().filter(|_| model == MODEL_5_1) {
        judge("lavapipe", vulkan.run(&hlsl, entry, buffers));
    }
}

fn bytes(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn example() -> String {
    corpus::read(&corpus::repository().join("examples/three_kernels.ll"))
}

#[test]
fn the_example_is_right() {
    let mut rng = Rng::with_seed(1);
    let noise = bytes((0..THREADS).map(|_| rng.u32(..)));
    let reals = bytes((0..THREADS).map(|_| (rng.f32() * 100.0).to_bits()));
    let without_histogram = example().replace("i32 %count) #0", "i32 %count)");
    for (text, model) in [(&without_histogram, MODEL_5_1), (&example(), MODEL_6_6)] {
        let arguments = bytes([13, 1.5f32.to_bits(), 0, 0]);
        check(text, "brighten", model, &[noise.clone(), vec![7; 16], arguments], |_| "brighten".into());
        check(text, "blur", model, &[reals.clone(), vec![7; 64], bytes([13, 2, 0, 0])], |_| "blur".into());
    }
    check(&example(), "histogram", MODEL_6_6, &[noise, vec![255; 128], bytes([15, 0, 0, 0])], |_| "histogram".into());

    let mut pipeline = Pipeline::parse(include_bytes!("../../../../examples/three_kernels.yaml")).unwrap();
    exec::run(&module(&example()), &mut pipeline.launch, &mut Vec::new()).unwrap();
    assert_eq!(pipeline.failures(), [""; 0]);
    let error = emit(&module(&example()), Some(Version::new(6, 0))).unwrap_err();
    assert!(error.contains("a 64-bit atomic operation needs shader model 6.6, not 6.0\n  in @histogram"), "{error}");
}

#[test]
fn any_control_flow_takes_the_same_path() {
    for seeds in chunks(seeds(12), 4) {
        let (mut calls, mut functions) = (String::new(), String::new());
        for (row, seed) in seeds.clone().enumerate() {
            let graph = Graph::mixed(seed);
            functions += &match row {
                0 => graph.for_lanes(Values::Phis).replace("@f(", "@f0("),
                _ => graph.function(&format!("f{row}"), Values::Phis),
            };
            _ = writeln!(
                calls,
                "%r{row} = call i32 @f{row}(i32 %id)
                 %p{row} = getelementptr [16 x i32], [16 x i32]* %out, i32 {row}, i32 %id
                 store i32 %r{row}, i32* %p{row}"
            );
        }
        let text = format!(
            "define void @paths([16 x i32]* %out) {KERNEL} {{
               %id = call i32 @llvm.dx.thread.id(i32 0)
               {calls} ret void
             }}
             declare i32 @llvm.dx.thread.id(i32)\n{}",
            functions.replace("declare void @observe(i32) convergent", "define void @observe(i32 %x) {\nret void\n}")
        );
        let blame = |word| format!("seed {}", seeds.start + (word / THREADS) as u64);
        check(&text, "paths", MODEL_5_1, &[vec![0; 4 * 4 * THREADS]], blame);
    }
}

/// Checks cases that make `%r`, an `i32`, from the words `%x` and `%y`. Semicolons part their lines.
fn check_cases(cases: &[String], declarations: &str, model: Version) {
    let (mut calls, mut functions) = (String::new(), String::new());
    for (row, case) in cases.iter().enumerate() {
        _ = writeln!(
            functions,
            "define internal i32 @f{row}(i32 %x, i32 %y) {{\n{}\nret i32 %r\n}}",
            case.replace(';', "\n")
        );
        _ = writeln!(
            calls,
            "%r{row} = call i32 @f{row}(i32 %x, i32 %y)
             %p{row} = getelementptr [16 x i32], ptr %out, i32 {row}, i32 %id
             store i32 %r{row}, ptr %p{row}"
        );
    }
    let text = format!(
        "define void @cases(ptr noalias readonly %in, ptr noalias %out) {KERNEL} {{
           %id = call i32 @llvm.dx.thread.id(i32 0)
           %px = getelementptr [2 x i32], ptr %in, i32 %id, i32 0
           %py = getelementptr [2 x i32], ptr %in, i32 %id, i32 1
           %x = load i32, ptr %px
           %y = load i32, ptr %py
           {calls} ret void
         }}
         declare i32 @llvm.dx.thread.id(i32)\n{functions}{declarations}"
    );
    let edges = [0, 1, 0x7f, 0x80, 0x8000, 0x7fff_ffff, 0x8000_0000, u32::MAX];
    for seed in seeds(1) {
        let mut rng = Rng::with_seed(seed);
        let input =
            bytes((0..2 * THREADS).map(|_| if rng.bool() { edges[rng.usize(..edges.len())] } else { rng.u32(..) }));
        let blame = |word: usize| format!("seed {seed}, {}", cases[word / THREADS]);
        check(&text, "cases", model, &[input, vec![0; 4 * THREADS * cases.len()]], blame);
    }
}

fn check_integers(widths: &[u32], model: Version) {
    let (mut cases, mut declarations) = (Vec::new(), String::new());
    for &bits in widths {
        let operands = match bits {
            32 => "%a = add T %x, 0; %b = add T %y, 0",
            33.. => "%s = sext i32 %x to T; %b = sext i32 %y to T; %a = mul T %s, 4886718345",
            _ => "%a = trunc i32 %x to T; %b = trunc i32 %y to T",
        };
        // A zero extension shows a spare bit that was left set.
        let result = match bits {
            32 => "%r = add T %c, 0",
            33.. => "%h = udiv T %c, 4294967291; %m = xor T %h, %c; %r = trunc T %m to i32",
            _ => "%r = zext T %c to i32",
        };
        let mut case =
            |middle: String| cases.push(format!("{operands}; {middle}; {result}").replace('T', &format!("i{bits}")));
        for op in ["add", "sub", "mul", "xor"] {
            case(format!("%c = {op} T %a, %b"));
        }
        for op in ["udiv", "sdiv", "urem", "srem"] {
            case(format!("%e = and T %b, -4; %d = or T %e, 2; %c = {op} T %a, %d"));
        }
        for op in ["shl", "lshr", "ashr"] {
            case(format!("%d = urem T %b, {bits}; %c = {op} T %a, %d"));
        }
        for predicate in ["slt", "uge"] {
            case(format!("%t = icmp {predicate} T %a, %b; %c = sext i1 %t to T"));
        }
        let binary = ["smax", "umin", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"].map(|name| (name, ", T %b"));
        let others = [("abs", ", i1 false"), ("ctlz", ", i1 false"), ("cttz", ", i1 false"), ("fshl", ", T %b, T %b")];
        for (name, rest) in binary.into_iter().chain(others).chain([("ctpop", ""), ("bitreverse", "")]) {
            case(format!("%c = call T @llvm.{name}.T(T %a{rest})"));
            let parameters = rest.replace(" %b", "").replace(" false", "");
            declarations += &format!("declare T @llvm.{name}.T(T{parameters})\n").replace('T', &format!("i{bits}"));
        }
    }
    check_cases(&cases, &declarations, model);
}

#[test]
fn integers_keep_their_width_and_sign() {
    check_integers(&[8, 16, 32], MODEL_5_1);
    check_integers(&[16, 48, 64], MODEL_6_6);
}

#[test]
fn floats_keep_their_bits_and_nans() {
    let predicates = ["oeq", "ogt", "ole", "one", "ord", "uno", "ueq", "ugt", "ule", "une"];
    // No subnormals, which a device may flush.
    let operands = "%m = or i32 %x, 8388608; %a = bitcast i32 %m to float; %i = ashr i32 %y, 30;
        %b = sitofp i32 %i to float";
    let compare = |predicate| format!("{operands}; %t = fcmp {predicate} float %a, %b; %r = zext i1 %t to i32");
    let constants = ["0x7FF0000000000000", "0xFFF0000000000000", "0x7FF8000020000000", "-0.0", "0x3FB99999A0000000"];
    let pick = |constant| {
        format!(
            "%t = icmp sgt i32 %x, %y; %f = select i1 %t, float {constant}, float 3.0; %r = bitcast float %f to i32"
        )
    };
    check_cases(&[&predicates.map(compare)[..], &constants.map(pick)].concat(), "", MODEL_5_1);
}

#[test]
fn vectors_are_native_or_split() {
    let row = "%one = insertelement <5 x i32> <i32 1, i32 -2, i32 3, i32 4, i32 5>, i32 %x, i32 3; %i = urem i32 %y, 5;
        %a = insertelement <5 x i32> %one, i32 %y, i32 %i";
    let cases = [
        "%b = shufflevector <5 x i32> %a, <5 x i32> %one, <5 x i32> <i32 8, i32 0, i32 1, i32 3, i32 4>;
         %t = icmp slt <5 x i32> %a, %b; %c = select <5 x i1> %t, <5 x i32> %a, <5 x i32> %b",
        "%f = sitofp <5 x i32> %a to <5 x float>; %g = fmul <5 x float> %f, %f; %h = extractelement <5 x float> %g, i32 3;
         %k = insertelement <5 x float> %g, float %h, i32 0; %c = bitcast <5 x float> %k to <5 x i32>",
        "%d = and <5 x i32> %a, splat (i32 7); %c = ashr <5 x i32> splat (i32 -100), %d",
    ];
    let cases = cases.map(|case| format!("{row}; {case}; %r = extractelement <5 x i32> %c, i32 %i"));
    check_cases(&cases, "", MODEL_5_1);
    check_cases(&cases, "", Version::new(6, 9));
}

#[test]
fn memory_keeps_its_bytes() {
    let fill = "%m = alloca [3 x i32]; %m1 = getelementptr i32, ptr %m, i32 1; %m2 = getelementptr i32, ptr %m, i32 2;
        store i32 %x, ptr %m; store i32 %y, ptr %m1; store i32 0, ptr %m2; %i = and i32 %y, 7";
    let cases = [
        "%p = getelementptr i8, ptr %m, i32 %i; %v = load i8, ptr %p; %r = sext i8 %v to i32",
        "%p = getelementptr i8, ptr %m, i32 %i; %r = load i32, ptr %p, align 1",
        "%p = getelementptr i8, ptr %m, i32 %i; store i16 -2, ptr %p, align 1; %r = load i32, ptr %m1",
        "%old = load i32, ptr %m; %j = and i32 %i, 1; %p = getelementptr i32, ptr %m, i32 %j; store i32 5, ptr %p;
         %new = load i32, ptr %m; %r = sub i32 %old, %new",
        "%w = zext i32 %i to i64; %p = getelementptr i8, ptr @table, i64 %w; %v = load i8, ptr %p; %r = zext i8 %v to i32",
        "%j = and i32 %x, 1; %t = icmp sgt i32 %y, 0; %b = select i1 %t, ptr %m1, ptr @table;
         %p = getelementptr i32, ptr %b, i32 %j; %r = load i32, ptr %p",
        "%n = alloca i32; store i32 3, ptr %n; br label %loop; loop:; %a = phi ptr [ %m1, %0 ], [ %b, %loop ];
         %b = phi ptr [ %n, %0 ], [ %a, %loop ]; %k = phi i32 [ 0, %0 ], [ %l, %loop ]; %v = load i32, ptr %a;
         %w = mul i32 %v, 5; store i32 %w, ptr %b; %l = add i32 %k, 1; %t = icmp ult i32 %k, %i;
         br i1 %t, label %loop, label %out; out:; %r = load i32, ptr %n",
        "%end = getelementptr i32, ptr %m, i32 3; br label %loop; loop:; %p = phi ptr [ %m, %0 ], [ %q, %loop ];
         %a = phi i32 [ 1, %0 ], [ %b, %loop ]; %b = phi i32 [ %i, %0 ], [ %s, %loop ]; %v = load i32, ptr %p;
         %s = add i32 %a, %v; %q = getelementptr i32, ptr %p, i32 1; %t = icmp ne ptr %q, %end;
         br i1 %t, label %loop, label %out; out:; %r = xor i32 %a, %s",
        "br label %loop; loop:; %p = phi ptr [ %m2, %0 ], [ %q, %loop ]; %a = phi i32 [ 1, %0 ], [ %r, %loop ];
         %v = load i32, ptr %p; %s = mul i32 %a, 3; %r = add i32 %s, %v; %q = getelementptr i32, ptr %p, i32 -1;
         %t = icmp uge ptr %q, %m; br i1 %t, label %loop, label %out; out:",
    ];
    let table = "@table = internal constant { i16, i16, float } { i16 -300, i16 9, float 0.75 }";
    check_cases(&cases.map(|case| format!("{fill}; {case}")), table, MODEL_5_1);
}

#[test]
fn a_long_integer_needs_only_the_alignment_of_its_type() {
    let case =
        "%m = alloca [2 x i64]; %m1 = getelementptr i64, ptr %m, i32 1; store i64 -1, ptr %m; store i64 -1, ptr %m1;
        %i = and i32 %y, 1; %p = getelementptr i32, ptr %m, i32 %i; %w = zext i32 %x to i64; store i64 %w, ptr %p;
        %v = load i64, ptr %m; %h = lshr i64 %v, 32; %r = trunc i64 %h to i32";
    check_cases(&[case.into()], "", MODEL_6_6);
}

#[test]
fn an_atomic_minimum_with_a_constant_is_signed() {
    let text = format!(
        "define void @least(ptr %p) {KERNEL} {{
           %q = getelementptr i32, ptr %p, i32 1
           %a = atomicrmw min ptr %p, i32 5 monotonic
           %b = atomicrmw max ptr %q, i32 5 monotonic
           ret void
         }}"
    );
    check(&text, "least", MODEL_6_6, &[bytes([-7i32 as u32; 2])], |word| ["min", "max"][word].into());
}
