//! What `equiv` takes for the same, and what for a difference.

use waveopt_ir::exec::{EquivOptions, Verdict, equiv};

use super::{DECLARATIONS, module};

const SAME: &str = "same";
const DIFFERENT: &str = "different";
const UNKNOWN: &str = "could not tell";

#[track_caller]
fn modules(first: &str, second: &str, expected: &str) {
    let report = equiv(&module(first), &module(second), &EquivOptions::default());
    assert!(report.verdict.to_string().starts_with(expected), "expected `{expected}`, got {report}");
}

/// Compares two fillings of the `{}` in a module. Semicolons stand for line breaks.
#[track_caller]
fn bodies(frame: &str, first: &str, second: &str, expected: &str) {
    let declarations = if frame.contains("ptr") || !frame.contains('*') { DECLARATIONS } else { "" };
    let [first, second] =
        [first, second].map(|body| format!("{}\n{declarations}", frame.replace("{}", body).replace(';', "\n")));
    modules(&first, &second, expected);
}

const INTEGERS: &str = "define i32 @f(i32 %a, i32 %b, i1 %c) {;{};}";
const FLOATS: &str = "define float @f(float %a, float %b, float %c) {;{};}";

#[test]
fn the_second_may_be_more_defined_but_not_less() {
    for (vague, precise) in [
        ("ret i32 poison", "ret i32 undef"),
        ("ret i32 undef", "ret i32 %a"),
        ("%r = add nsw i32 %a, 2147483647; ret i32 %r", "%r = add i32 %a, 2147483647; ret i32 %r"),
        ("%r = and i32 undef, 255; ret i32 %r", "ret i32 17"),
        ("%r = select i1 %c, i32 %a, i32 undef; ret i32 %r", "ret i32 %a"),
    ] {
        bodies(INTEGERS, vague, precise, SAME);
        bodies(INTEGERS, precise, vague, DIFFERENT);
    }
    bodies(INTEGERS, "%r = and i32 undef, 255; ret i32 %r", "ret i32 256", DIFFERENT);
}

#[test]
fn new_undefined_behaviour_or_a_new_endless_loop_is_a_difference() {
    let guarded = "%z = icmp eq i32 %b, 0; br i1 %z, label %zero, label %go; zero:; ret i32 0; go:; %q = udiv i32 %a, %b; ret i32 %q";
    let speculated = "%z = icmp eq i32 %b, 0; %q = udiv i32 %a, %b; %r = select i1 %z, i32 0, i32 %q; ret i32 %r";
    bodies(INTEGERS, guarded, speculated, DIFFERENT);
    bodies(INTEGERS, speculated, guarded, SAME);
    bodies(INTEGERS, "ret i32 0", "br label %l; l:; br label %l", DIFFERENT);
}

#[test]
fn a_run_that_shows_too_little_is_never_the_same() {
    let always_undefined = "%q = udiv i32 %a, 0; ret i32 %q";
    bodies(INTEGERS, always_undefined, always_undefined, UNKNOWN);
    let hidden = "%square = mul i32 %a, %a; %rare = icmp eq i32 %square, 2; br i1 %rare, label %x, label %out;
        x:; br label %y; y:; br label %z; z:; br label %out; out:; ret i32 0";
    bodies(INTEGERS, hidden, hidden, UNKNOWN);
    modules("define void @f() {\nret void\n}", "define void @g() {\nret void\n}", UNKNOWN);
    let endless = module("define void @f() {\nbr label %l\nl:\nbr label %l\n}");
    let report = equiv(&endless, &endless, &EquivOptions { step_limit: 100_000, ..EquivOptions::default() });
    assert!(matches!(report.verdict, Verdict::Unknown(reason) if reason.contains("step limit")));
}

#[test]
fn the_constants_of_the_module_are_tried_as_inputs() {
    let rare =
        |result| format!("%rare = icmp eq i32 %a, 987654321; %r = select i1 %rare, i32 {result}, i32 0; ret i32 %r");
    bodies(INTEGERS, &rare(1), &rare(2), DIFFERENT);
}

#[test]
fn only_fast_arithmetic_has_a_tolerance() {
    let left = "%s = fadd FLAGS float %a, %b; %r = fadd FLAGS float %s, %c; ret float %r";
    let right = "%s = fadd FLAGS float %b, %c; %r = fadd FLAGS float %a, %s; ret float %r";
    bodies(FLOATS, &left.replace("FLAGS", "fast"), &right.replace("FLAGS", "fast"), SAME);
    bodies(FLOATS, &left.replace("FLAGS", ""), &right.replace("FLAGS", ""), DIFFERENT);
    let scaled = |factor: f32| format!("%r = fmul fast float %a, {:#x}; ret float %r", f64::from(factor).to_bits());
    bodies(FLOATS, "%r = fdiv fast float %a, 3.0; ret float %r", &scaled(1.0 / 3.0), SAME);
    bodies(FLOATS, "%r = fdiv fast float %a, 3.0; ret float %r", &scaled(0.3334), DIFFERENT);
}

#[test]
fn a_seed_whose_branch_hangs_on_the_tolerance_is_discarded() {
    let frame = "define i32 @f(float %a, float %b) {;{}; %e = fcmp oeq float %r, %a; br i1 %e, label %y, label %n; y:; ret i32 1; n:; ret i32 2;}";
    let [first, second] = ["%s = fadd fast float %a, %b; %r = fsub fast float %s, %b", "%r = fadd float %a, -0.0"]
        .map(|body| module(&frame.replace("{}", body).replace(';', "\n")));
    let report = equiv(&first, &second, &EquivOptions::default());
    assert!(!matches!(report.verdict, Verdict::Different(_)) && report.discarded > 0, "{report}");
}

#[test]
fn a_sample_is_continuous_in_its_coordinates() {
    let frame = "declare float @sample(float) readnone nounwind; define float @f(float %a) {;{}; %r = call float @sample(float %u); ret float %r;}";
    let exact = "%u = fdiv fast float %a, 10.0";
    bodies(frame, exact, "%u = fmul fast float %a, 0x3FB99999A0000000", SAME);
    bodies(frame, exact, "%u = fmul fast float %a, 0.125", DIFFERENT);
}

#[test]
fn side_effects_keep_their_order_and_their_number() {
    let frame = "declare void @emit(i32); declare i32 @peek() readonly nounwind; @g = global i32 0; define i32 @f(i32 %a, ptr %p) {;{};}";
    let (one, two, peek) = ("call void @emit(i32 1);", "call void @emit(i32 2);", "%r = call i32 @peek();");
    bodies(frame, &format!("{one}{two}ret i32 0"), &format!("{two}{one}ret i32 0"), DIFFERENT);
    bodies(frame, &format!("{one}{one}ret i32 0"), &format!("{one}ret i32 0"), DIFFERENT);
    bodies(frame, &format!("{one}{peek}ret i32 %r"), &format!("{peek}{one}ret i32 %r"), DIFFERENT);
    bodies(frame, &format!("{peek}ret i32 0"), "ret i32 0", SAME);
    let store = "store i32 %a, ptr @g;";
    bodies(frame, &format!("{store}{peek}ret i32 %r"), &format!("{peek}{store}ret i32 %r"), DIFFERENT);
    bodies(frame, "%v = load volatile i32, ptr %p; ret i32 0", "ret i32 0", DIFFERENT);
}

#[test]
fn memory_is_compared_by_its_bytes_and_only_where_it_is_visible() {
    let frame = "@g = global i32 0; define void @f(ptr %p, float %x) {; %local = alloca i32;{}; ret void;}";
    let halves = "store i32 1, ptr %p; %q = getelementptr i8, ptr %p, i32 4; store i32 2, ptr %q";
    bodies(frame, halves, "store <2 x i32> <i32 1, i32 2>, ptr %p", SAME);
    bodies(frame, halves, "store i64 8589934593, ptr %p", SAME);
    bodies(frame, halves, "store i32 1, ptr %p", DIFFERENT);
    bodies(frame, "", "store i32 123456, ptr %p", DIFFERENT);
    bodies(
        frame,
        "%v = load float, ptr %p; store float %v, ptr @g",
        "%v = load i32, ptr %p; store i32 %v, ptr @g",
        SAME,
    );
    bodies(frame, "store i32 1, ptr @g", "", DIFFERENT);
    bodies(frame, "store i32 1, ptr %local", "", SAME);
    bodies(frame, "store ptr @g, ptr %p", "%pad = alloca i64; store ptr @g, ptr %p", SAME);
    bodies(frame, "store ptr @g, ptr %p", "store ptr %p, ptr %p", DIFFERENT);
}

#[test]
fn the_padding_of_a_variable_counts_except_in_a_shader() {
    let frame = "@g = global { i16, i32 } zeroinitializer; define void @f() {;{}; ret void;}";
    let shader = format!("target triple = \"dxil-ms-dx\";{frame}");
    let over_padding = "store i32 -1, ptr @g";
    bodies(frame, over_padding, "store i16 -1, ptr @g", DIFFERENT);
    bodies(&shader, over_padding, "store i16 -1, ptr @g", SAME);
    bodies(&shader, over_padding, "store i8 -1, ptr @g", DIFFERENT);
}

#[test]
fn an_unmodelled_call_that_returns_a_pointer_gives_an_object_for_its_arguments() {
    let frame = "declare float* @dx.hl.subscript(i32) readnone nounwind; define float @f(i32 %i) {;
        %p = call float* @dx.hl.subscript(i32 %i); %j = add i32 %i, 1; %q = call float* @dx.hl.subscript(i32 {});
        store float 9.0, float* %q; %r = load float, float* %p; ret float %r;}";
    bodies(frame, "%i", "%i", SAME);
    bodies(frame, "%i", "%j", DIFFERENT);
}

#[test]
fn a_convergent_operation_may_be_dropped_or_split_but_not_moved() {
    let first = |value: &str| format!("call i32 @dx.op.waveReadLaneFirst.i32(i32 118, i32 {value})");
    bodies(INTEGERS, &format!("%unused = {}; ret i32 0", first("%a")), "ret i32 0", SAME);
    let branch = |before: &str, inside: &str| {
        format!("{before}; br i1 %c, label %y, label %n; y:; {inside}; ret i32 %r; n:; ret i32 0")
    };
    let read = format!("%r = {}", first("5"));
    bodies(INTEGERS, &branch("", &read), &branch(&read, ""), DIFFERENT);
    let vector = "%u = insertelement <2 x i32> undef, i32 %a, i32 0; %v = insertelement <2 x i32> %u, i32 %b, i32 1;
        %w = call <2 x i32> @dx.op.waveReadLaneFirst.v2i32(i32 118, <2 x i32> %v);
        %x = extractelement <2 x i32> %w, i32 0; %y = extractelement <2 x i32> %w, i32 1; %r = sub i32 %x, %y; ret i32 %r";
    let scalars = format!("%x = {}; %y = {}; %r = sub i32 %x, %y; ret i32 %r", first("%a"), first("%b"));
    bodies(INTEGERS, vector, &scalars, SAME);
    bodies(INTEGERS, &scalars, vector, SAME);
}

/// Each arm takes tickets from one counter, so the tickets show the order in which the lanes ran.
#[test]
fn the_order_of_atomics_does_not_follow_the_order_of_blocks() {
    let frame = r#"define void @kernel(ptr noalias %counter, ptr noalias %out) "hlsl.shader"="compute" "hlsl.numthreads"="8,1,1" {;
          %id = call i32 @llvm.dx.thread.id(i32 0); %slot = getelementptr i32, ptr %out, i32 %id; %odd = trunc i32 %id to i1; {};
        a:; SYNC1 %x = atomicrmw add ptr %counter, i32 1 monotonic; store i32 %x, ptr %slot; ret void;
        b:; SYNC2 %y = atomicrmw add ptr %counter, i32 2 monotonic; store i32 %y, ptr %slot; ret void;}"#;
    let (plain, inverted) =
        ("br i1 %odd, label %a, label %b", "%even = xor i1 %odd, true; br i1 %even, label %b, label %a");
    bodies(&frame.replace("SYNC1", "").replace("SYNC2", ""), plain, inverted, SAME);
    // Where lanes wait in both arms, which goes first is open: that is never a difference.
    let fence = "call void @dx.op.barrier(i32 80, i32 2);";
    bodies(&frame.replace("SYNC1", fence).replace("SYNC2", fence), plain, inverted, UNKNOWN);
}

#[test]
fn resources_are_known_by_their_bindings() {
    let shader = |create: &str, id: u32, register: u32| {
        format!(
            r#"target triple = "dxil-ms-dx"
            %dx.types.Handle = type {{ i8* }}
            %dx.types.ResBind = type {{ i32, i32, i32, i8 }}
            %Buffer = type {{ i32 }}
            @Out = external global %Buffer
            define void @main() {{
              %variable = load %Buffer, %Buffer* @Out
              %h = call %dx.types.Handle {create}
              call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %h, i32 8, i32 undef, i32 77, i32 undef, i32 undef, i32 undef, i8 1)
              ret void
            }}
            declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
            declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1)
            declare %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32, %Buffer)
            declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8)
            !dx.resources = !{{!0}}
            !dx.entryPoints = !{{!3}}
            !0 = !{{null, !1, null, null}}
            !1 = !{{!2}}
            !2 = !{{i32 {id}, %Buffer* @Out, !"", i32 2, i32 {register}, i32 1, i32 11, i1 false, i1 false, i1 false, null}}
            !3 = !{{void ()* @main, !"main", null, !0, null}}"#
        )
    };
    let by_id =
        |register| shader(&format!("@dx.op.createHandle(i32 57, i8 1, i32 4, i32 {register}, i1 false)"), 4, register);
    let binding =
        "@dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 3, i32 3, i32 2, i8 1 }, i32 3, i1 false)";
    let library = |register| shader("@dx.op.createHandleForLib.Buffer(i32 160, %Buffer %variable)", 0, register);
    modules(&by_id(3), &shader(binding, 0, 3), SAME);
    modules(&library(3), &by_id(3), SAME);
    modules(&library(u32::MAX), &by_id(3), SAME);
    modules(&by_id(3), &by_id(5), DIFFERENT);
    modules(&library(5), &by_id(3), DIFFERENT);
}

#[track_caller]
fn is_no_difference(first: &str, second: &str) {
    let [first, second] = [first, second].map(|text| module(&text.replace(';', "\n")));
    let report = equiv(&first, &second, &EquivOptions::default());
    assert!(!matches!(report.verdict, Verdict::Different(_)), "{report}");
}

#[test]
fn which_arm_wins_a_race_is_no_difference() {
    let frame = "@out = external global i32; declare void @meet() convergent readonly; define void @f(i1 %c) convergent {; {};
        a:; call void @meet(); store i32 1, ptr @out; ret void; b:; call void @meet(); store i32 2, ptr @out; ret void;}";
    let inverted = "%d = xor i1 %c, true; br i1 %d, label %b, label %a";
    is_no_difference(&frame.replace("{}", "br i1 %c, label %a, label %b"), &frame.replace("{}", inverted));
}

#[test]
fn where_objects_lie_is_no_difference() {
    let table = "@table = constant ptr @f; declare i32 @read(ptr); define i32 @f() {; %r = call i32 @read(ptr @table); ret i32 %r;}";
    is_no_difference(&format!("declare void @unused(); {table}"), table);
    let far = "define ptr @f(ptr %p) {; %q = getelementptr i8, ptr %p, i32 100000; {};}";
    let spilled = "%slot = alloca ptr; store ptr %q, ptr %slot; %r = load ptr, ptr %slot; ret ptr %r";
    is_no_difference(&far.replace("{}", spilled), &far.replace("{}", "ret ptr %q"));
}

#[test]
fn an_address_kept_as_a_number_outlives_the_globals_before_it() {
    let frame = "{}; @table = constant i32 1; declare void @g(); define void @f(ptr %out) {; %next = getelementptr i64, ptr %out, i32 1;
        store i64 ptrtoint (ptr @g to i64), ptr %out; store i64 ptrtoint (ptr @table to i64), ptr %next; ret void;}";
    let unused = "@dead = internal constant i32 0; declare void @also_dead()";
    bodies(frame, unused, "", SAME);
}

#[test]
fn a_declared_call_means_the_same_in_both_dialects() {
    let plain = "declare i32 @g(i32)\ndefine i32 @f(i32 %a) {\n%r = call i32 @g(i32 %a)\nret i32 %r\n}";
    modules(&format!("target triple = \"dxil-ms-dx\"\n{plain}"), plain, SAME);
}
