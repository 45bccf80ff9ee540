//! Undefined behaviour and runs that go too far are reported, with their instruction.

use waveopt_ir::exec::{FaultKind, Launch, run};

use super::{DECLARATIONS, module, prints};

fn program(body: &str) -> String {
    let globals = r#"@table = constant [2 x i32] [i32 1, i32 2]; @format = constant [3 x i8] c"%d\00";
        declare ptr @malloc(i64); declare void @free(ptr); declare void @unknown(); declare void @llvm.assume(i1);
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1); define ptr @dangling() {; %a = alloca i32; ret ptr %a;}"#;
    format!("{globals}; define i32 @main() {{;{body}; ret i32 0;}}{DECLARATIONS}").replace(';', "\n")
}

#[test]
fn each_fault_names_its_cause_and_its_instruction() {
    use FaultKind::*;
    let branch = "br i1 %c, label %n, label %n; n:";
    for (body, kind, cause, instruction) in [
        ("%q = sdiv i32 1, 0", Undefined, "division by zero", "%q = sdiv"),
        ("%q = urem i8 1, undef", Undefined, "could be zero", "%q = urem"),
        ("%q = srem i128 -170141183460469231731687303715884105728, -1", Undefined, "by -1", "%q = srem"),
        (
            "%p = getelementptr i32, ptr @table, i32 2; %v = load i32, ptr %p",
            Undefined,
            "4 bytes at offset 8 of an object of 8",
            "%v = load",
        ),
        (
            "%a = alloca i32; %p = getelementptr i8, ptr %a, i32 -1; store i8 0, ptr %p",
            Undefined,
            "offset -1",
            "store i8 0",
        ),
        (
            "%a = alloca i32; call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @table, i64 8, i1 false)",
            Undefined,
            "store of 8 bytes",
            "memcpy",
        ),
        ("store i32 0, ptr @table", Undefined, "to a constant", "store"),
        ("%v = load i32, ptr null", Undefined, "null pointer", "%v = load"),
        ("%p = call ptr @dangling(); %v = load i32, ptr %p", Undefined, "no live object", "%v = load"),
        ("%p = call ptr @malloc(i64 4); call void @free(ptr %p); store i32 0, ptr %p", Undefined, "freed", "store"),
        (
            &format!("%a = alloca i1; %c = load i1, ptr %a; {branch}"),
            Undefined,
            "branch on a value that is undefined",
            "br i1 %c",
        ),
        (&format!("%s = add nuw i8 255, 1; %c = icmp eq i8 %s, 0; {branch}"), Undefined, "is poison", "br i1 %c"),
        (
            &format!("%s = shl i32 1, 32; %a = alloca i32; store i32 %s, ptr %a; %c = load i1, ptr %a; {branch}"),
            Undefined,
            "is poison",
            "br",
        ),
        (
            "call i32 (ptr, ...) @printf(ptr @format, i32 poison)",
            Undefined,
            "printing a value that is poison",
            "@printf",
        ),
        ("call i32 (ptr, ...) @printf(ptr @format)", Undefined, "too few arguments", "@printf"),
        ("call void @llvm.assume(i1 false)", Undefined, "assumption", "@llvm.assume"),
        ("unreachable; n:", Undefined, "`unreachable`", "unreachable"),
        ("%p = inttoptr i32 5 to ptr; call void %p()", Undefined, "to no function", "call void %p"),
        ("call void @unknown()", Unsupported, "`unknown`, which has no body", "@unknown"),
        ("%w = add i256 1, 1", Unsupported, "more than 128 bits", "%w = add"),
        ("%a = alloca [1000000000000 x i32]", Limit, "do not fit", "%a = alloca"),
        ("%r = call i32 @main()", Limit, "stack is full", "@main"),
    ] {
        let fault = prints(&program(body)).expect_err(body);
        let place = fault.place.as_ref().map_or("", |place| &place.instruction);
        assert!(fault.kind == kind && fault.message.contains(cause) && place.contains(instruction), "{body}: {fault}");
    }
}

#[test]
fn undefined_bits_that_do_not_matter_are_no_fault() {
    for (body, expected) in [
        ("%a = alloca i32; store i8 5, ptr %a; %w = load i32, ptr %a; %v = and i32 %w, 255", "5"),
        ("%high = shl i32 undef, 8; %w = or i32 %high, 7; %b = trunc i32 %w to i8; %v = zext i8 %b to i32", "7"),
        ("%v = select i1 true, i32 3, i32 poison", "3"),
        ("%f = freeze i32 poison; %v = sub i32 %f, %f", "0"),
        ("%a = alloca <4 x i1>; store <4 x i1> <i1 poison, i1 1, i1 0, i1 undef>, ptr %a; %m = load <4 x i1>, ptr %a;
          %b = extractelement <4 x i1> %m, i32 1; %v = zext i1 %b to i32", "1"),
    ] {
        let printed = prints(&program(&format!("{body}; call i32 (ptr, ...) @printf(ptr @format, i32 %v)")));
        assert_eq!(printed.unwrap(), expected, "{body}");
    }
}

#[test]
fn every_way_to_go_on_for_ever_meets_the_step_limit() {
    let spin = module(&program("br label %l; l:; br label %l; n:"));
    let empty = module(r#"define void @kernel() "hlsl.shader"="compute" { ret void }"#);
    for (module, groups) in [(spin, [1; 3]), (empty, [u32::MAX; 3])] {
        let fault =
            run(&module, &mut Launch { step_limit: 10_000, groups, ..Launch::default() }, &mut Vec::new()).unwrap_err();
        assert_eq!(
            (fault.kind, fault.message.as_str()),
            (FaultKind::OutOfSteps, "the program did not end in 10000 steps")
        );
    }
}
