//! Which lanes run together, seen from kernels that count them.

use waveopt_ir::dxil::ResourceClass;
use waveopt_ir::exec::{Binding, Buffer, Fault, Launch, WAVE_SIZES, run};

use super::{DECLARATIONS, module};

/// Runs a body that leaves its answer in `%answer`, for each `%id` of a group. `COUNT` counts the active lanes.
fn answers(threads: usize, wave_size: u32, globals: &str, body: &str) -> Result<Vec<u32>, Fault> {
    let text = format!(
        r#"{globals}
        define void @kernel(ptr %out) "hlsl.shader"="compute" "hlsl.numthreads"="{threads},1,1" {{
        entry:
          %id = call i32 @llvm.dx.flattened.thread.id.in.group()
          {body}
          %slot = getelementptr i32, ptr %out, i32 %id
          store i32 %answer, ptr %slot
          ret void
        }}
        {DECLARATIONS}"#
    );
    let text = text.replace("COUNT", "call i32 @dx.op.waveActiveOp.i32(i32 119, i32 1, i8 0, i8 0)").replace(';', "\n");
    let buffers = vec![Buffer { bytes: vec![0; 4 * threads], ..Buffer::default() }];
    let mut launch = Launch {
        wave_size: Some(wave_size),
        buffers,
        bindings: vec![(Binding::Register { class: ResourceClass::Uav, space: 0, register: 0 }, 0)],
        ..Launch::default()
    };
    run(&module(&text), &mut launch, &mut Vec::new())?;
    Ok(launch.buffers[0].bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

#[test]
fn a_group_is_cut_into_waves_of_each_size() {
    for size in WAVE_SIZES {
        let expected: Vec<u32> = (0..130).map(|id| if id < 128 { size } else { 2 }).collect();
        assert_eq!(answers(130, size, "", "%answer = COUNT").unwrap(), expected);
    }
}

#[test]
fn lanes_part_at_a_branch_and_meet_again_at_once() {
    // Lanes 0 and 1 share a case, into which lane 2 falls.
    let body = "switch i32 %id, label %join [ i32 0, label %shared i32 1, label %shared i32 2, label %first ];
        join:; %inner = phi i32 [ 0, %entry ], [ %sum, %shared ]; %all = COUNT; %tens = mul i32 %inner, 10; %answer = add i32 %tens, %all; br label %end;
        shared:; %before = phi i32 [ 0, %entry ], [ 0, %entry ], [ %alone, %first ]; %three = COUNT; %sum = add i32 %three, %before; br label %join;
        first:; %one = COUNT; %alone = mul i32 %one, 10; br label %shared;
        end:";
    assert_eq!(answers(4, 4, "", body).unwrap(), [34, 34, 134, 4]);
}

#[test]
fn each_round_of_a_loop_has_its_own_lanes_and_what_leaves_it_runs_afterwards() {
    let body = "br label %loop;
        loop:; %i = phi i32 [ 0, %entry ], [ %next, %latch ]; %digits = phi i32 [ 0, %entry ], [ %more, %latch ];
          %here = COUNT; %shifted = mul i32 %digits, 10; %more = add i32 %shifted, %here;
          %mine = icmp eq i32 %i, %id; br i1 %mine, label %break, label %latch;
        latch:; %next = add i32 %i, 1; br label %loop;
        break:; %after = COUNT; %last = mul i32 %more, 10; %answer = add i32 %last, %after";
    assert_eq!(answers(4, 4, "", body).unwrap(), [44, 434, 4324, 43214]);
}

#[test]
fn a_lane_that_continues_early_waits_for_the_next_round() {
    let body = "%odd = trunc i32 %id to i1; br label %loop;
        loop:; %i = phi i32 [ 0, %entry ], [ %next, %test ], [ %next, %slow ]; %answer = COUNT; %next = add i32 %i, 1;
          %again = icmp ult i32 %i, 2; br i1 %again, label %test, label %end;
        test:; br i1 %odd, label %loop, label %slow;
        slow:; %half = COUNT; store i32 %half, ptr %out; br label %loop;
        end:";
    assert_eq!(answers(4, 4, "", body).unwrap(), [4; 4]);
}

#[test]
fn calls_from_different_places_do_not_meet() {
    let callee = "define i32 @count() {; %n = COUNT; ret i32 %n;}";
    let body = "%low = icmp ult i32 %id, 1; br i1 %low, label %a, label %b;
        a:; %x = call i32 @count(); br label %join; b:; %y = call i32 @count(); br label %join;
        join:; %answer = phi i32 [ %x, %a ], [ %y, %b ]";
    assert_eq!(answers(4, 4, callee, body).unwrap(), [1, 3, 3, 3]);
}

#[test]
fn a_barrier_orders_groupshared_memory_across_waves_and_other_globals_are_private() {
    let globals = "@shared = addrspace(3) global [8 x i32] undef; @own = global i32 100";
    let body = "%mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id; %flat = addrspacecast ptr addrspace(3) %mine to ptr;
        store i32 %id, ptr %flat; %old = atomicrmw add ptr @own, i32 100 monotonic;
        call void @llvm.dx.group.memory.barrier.with.group.sync();
        %mirror = sub i32 7, %id; %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %mirror;
        %value = load i32, ptr addrspace(3) %theirs; %own = load i32, ptr @own; %answer = add i32 %value, %own";
    assert_eq!(answers(8, 4, globals, body).unwrap(), [207, 206, 205, 204, 203, 202, 201, 200]);
}

#[test]
fn a_divergent_barrier_is_reported() {
    for (limit, count) in [(3, "3 of the group's 8"), (4, "4 of the group's 8")] {
        let body = format!(
            "%low = icmp ult i32 %id, {limit}; br i1 %low, label %wait, label %end;
            wait:; call void @dx.op.barrier(i32 80, i32 9); br label %end; end:; %answer = add i32 0, 0"
        );
        let message = answers(8, 4, "", &body).unwrap_err().to_string();
        assert!(
            ["divergent barrier", count, "@dx.op.barrier", "block %wait"].iter().all(|part| message.contains(part)),
            "{message}"
        );
    }
}

#[test]
fn derivatives_are_differences_within_a_quad() {
    for (opcode, expected) in [(83, [1, 1, 1, 1]), (84, [4, 4, 4, 4]), (85, [1, 1, 5, 5]), (86, [4, 8, 4, 8])] {
        let body = format!(
            "%square = mul i32 %id, %id; %u = uitofp i32 %square to float;
            %d = call float @dx.op.unary.f32(i32 {opcode}, float %u); %answer = fptoui float %d to i32"
        );
        assert_eq!(answers(4, 4, "", &body).unwrap(), expected);
    }
}

/// Lane 2 is inactive, and the others hold 5, 3 and 5.
#[test]
fn wave_operations_see_only_the_active_lanes() {
    for (name, opcode, rest, expected) in [
        ("waveActiveOp", 119, ", i8 1, i8 0", [75, 75, 75]),
        ("waveActiveOp", 119, ", i8 2, i8 1", [3, 3, 3]),
        ("waveActiveBit", 120, ", i8 2", [3, 3, 3]),
        ("wavePrefixOp", 121, ", i8 0, i8 0", [0, 5, 8]),
        ("wavePrefixOp", 121, ", i8 1, i8 0", [1, 5, 15]),
        ("waveReadLaneAt", 117, ", i32 1", [3, 3, 3]),
        ("quadReadLaneAt", 122, ", i32 3", [5, 5, 5]),
        ("waveMultiPrefixOp", 166, ", i32 10, i32 0, i32 0, i32 0, i8 2, i8 1", [0, 0, 3]),
        ("waveMatch", 165, "", [0b1001, 0b0010, 0b1001]),
    ] {
        let result = if name == "waveMatch" { "{ i32, i32, i32, i32 }" } else { "i32" };
        let types: String =
            rest.split(", ").skip(1).map(|argument| format!(", {}", argument.split(' ').next().unwrap())).collect();
        let first = if result == "i32" { "add i32 %all, 0".into() } else { format!("extractvalue {result} %all, 0") };
        let body = format!(
            "%x = extractelement <4 x i32> <i32 5, i32 3, i32 100, i32 5>, i32 %id; %idle = icmp eq i32 %id, 2;
            br i1 %idle, label %end, label %work;
            work:; %all = call {result} @dx.op.{name}.w(i32 {opcode}, i32 %x{rest}); %r = {first}; br label %end;
            end:; %answer = phi i32 [ 0, %entry ], [ %r, %work ]"
        );
        let got = answers(4, 4, &format!("declare {result} @dx.op.{name}.w(i32, i32{types})"), &body).unwrap();
        assert_eq!([got[0], got[1], got[3]], expected, "{name}{rest}");
    }
}
