//! `-check-semantics` catches the faults that real passes have had, and blames the pass that has them.

use waveopt_ir::{Editor, Inst, Position};
use waveopt_passes::manager::*;

use super::{DECLARATIONS, module};

fn named(ed: &Editor<'_>, name: &str) -> Inst {
    ed.find_value(name).and_then(|value| value.as_inst()).unwrap()
}

/// Puts a copy of `%subject` before each of its users.
fn copy_to_users(ed: &mut Editor<'_>, _: &mut FunctionContext<'_>) -> PassResult {
    let subject = named(ed, "subject");
    for used in ed.uses(subject).collect::<Vec<_>>() {
        let copy = ed.insert_copy(Position::Before(used.user), subject);
        ed.set_operand(used.user, used.index, copy);
    }
    ed.erase(subject);
    Ok(())
}

/// Computes `%subject` after the loop, instead of carrying it out through `%carried`.
fn leave_loop(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    ed.replace_and_erase(named(ed, "carried"), named(ed, "subject"));
    copy_to_users(ed, pass)
}

fn swap_phi(ed: &mut Editor<'_>, _: &mut FunctionContext<'_>) -> PassResult {
    let phi = named(ed, "subject");
    let &[a, from_a, b, from_b] = ed.operands(phi) else { unreachable!() };
    ed.set_operands(phi, &[b, from_a, a, from_b]);
    Ok(())
}

/// Moves `%subject` to the top of its block.
fn hoist(ed: &mut Editor<'_>, _: &mut FunctionContext<'_>) -> PassResult {
    let subject = named(ed, "subject");
    ed.move_to(subject, ed.position_at_top(ed.block_of(subject)));
    Ok(())
}

const PLANTS: [PassInfo; 4] = [
    PassInfo::new("copy-to-users", "", |_| Pass::function(copy_to_users)),
    PassInfo::new("leave-loop", "", |_| Pass::function(leave_loop)),
    PassInfo::new("swap-phi", "", |_| Pass::function(swap_phi)),
    PassInfo::new("hoist-blindly", "", |_| Pass::function(hoist)),
];

fn check(text: &str, pipeline: &str) -> (Result<(), RunError>, Vec<String>) {
    let registry = PLANTS.into_iter().fold(Registry::builtin(), Registry::with);
    let (pipeline, mut check) = (Pipeline::parse(pipeline, &registry).unwrap(), SemanticsCheck::default());
    let outcome = PassManager::new(&pipeline).observe(&mut check).run(&mut module(&format!("{text}{DECLARATIONS}")));
    (outcome.map(drop), check.warnings)
}

/// Each input has an unused `%dead`, so that the innocent pass before the guilty one changes something too.
#[track_caller]
fn is_blamed(plant: &str, text: &str, expected: &[&str]) {
    assert_eq!(check(text, "dce,early-cse"), (Ok(()), Vec::new()));
    let error = check(text, &format!("dce,{plant},early-cse")).0.unwrap_err();
    assert_eq!((error.step, error.pass), (1, plant));
    let message = error.to_string();
    assert!([", seed ", ", lane "].iter().chain(expected).all(|part| message.contains(part)), "{message}");
}

#[test]
fn a_cloned_wave_operation() {
    // The maximum of a constant is the same over any lanes, so only the lane sets give it away.
    let text = "define i32 @f(i1 %c) {
          %dead = xor i1 %c, true
          %subject = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 7, i8 3, i8 0)
          br i1 %c, label %left, label %right
        left:
          ret i32 %subject
        right:
          %twice = shl i32 %subject, 1
          ret i32 %twice
        }";
    is_blamed(
        "copy-to-users",
        text,
        &["WaveActiveOp runs with the wave's lanes {0-7} in the first", "second: %", "waveActiveOp"],
    );
}

#[test]
fn a_derivative_sunk_into_a_branch() {
    let text = "define float @f(float %u, i1 %c) {
          %dead = xor i1 %c, true
          %subject = call float @dx.op.unary.f32(i32 83, float %u)
          br i1 %c, label %lit, label %dark
        lit:
          ret float %subject
        dark:
          ret float 0.0
        }";
    is_blamed("copy-to-users", text, &["DerivCoarseX runs with", "block %lit"]);
}

#[test]
fn work_moved_out_of_a_waterfall_loop() {
    let text = "define i32 @f(i32 %key) {
        entry:
          %dead = add i32 %key, 1
          br label %pick
        pick:
          %chosen = call i32 @dx.op.waveReadLaneFirst.i32(i32 118, i32 %key)
          %mine = icmp eq i32 %chosen, %key
          br i1 %mine, label %work, label %latch
        work:
          %subject = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 1, i8 0, i8 0)
          br label %latch
        latch:
          %finished = phi i1 [ true, %work ], [ false, %pick ]
          %carried = phi i32 [ %subject, %work ], [ 0, %pick ]
          br i1 %finished, label %done, label %pick
        done:
          ret i32 %carried
        }";
    is_blamed("leave-loop", text, &["block %work", "block %done"]);
}

#[test]
fn swapped_phi_inputs() {
    let text = "define i32 @f(i32 %a, i32 %b, i1 %c) {
        entry:
          %dead = add i32 %a, 1
          br i1 %c, label %other, label %join
        other:
          br label %join
        join:
          %subject = phi i32 [ %a, %entry ], [ %b, %other ]
          ret i32 %subject
        }";
    is_blamed("swap-phi", text, &["the result is", "ret i32 %subject"]);
}

#[test]
fn a_load_hoisted_over_a_store() {
    // The two pointers only sometimes lead to the same memory.
    let text = "define i32 @f(ptr %p, ptr %q) {
          %dead = getelementptr i8, ptr %p, i32 1
          store i32 1000, ptr %p
          %subject = load i32, ptr %q
          ret i32 %subject
        }";
    is_blamed("hoist-blindly", text, &["the result is 1000 in the first module"]);
    assert_eq!(check(&text.replace("ptr %q)", "ptr noalias %q)"), "hoist-blindly").0, Ok(()));
}

#[test]
fn where_it_cannot_tell_it_warns_and_goes_on() {
    let text = "define i32 @f() {\n %dead = add i32 1, 1\n %subject = load i32, ptr null\n ret i32 %subject\n}";
    let (outcome, warnings) = check(text, "dce,dce");
    assert_eq!((outcome, warnings.len()), (Ok(()), 1));
    assert!(warnings[0].contains("pass `dce`") && warnings[0].contains("null pointer"), "{warnings:?}");
}
