; A loop has no test of its own: the cases of its switch continue, one directly, and only the default leaves.
; The default breaks out of the loop, not just out of the switch.
; Reported in https://github.com/HansKristian-Work/dxil-spirv/issues/168
;
; RUN: waveopt %s -passes=scopenested -check-semantics -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS
; RUN: waveopt %s -passes='scopenested<fallthrough>' -check-semantics -S | FileCheck %s
; RUN: waveopt %s -passes=simplifycfg,loop-simplify,reg2mem_hlsl,scopenested -check-semantics -S | FileCheck %s
; PRINTS: 2 5 9 25 2 1678831208
; CHECK-LABEL: define i32 @f(
; CHECK-COUNT-3: call i32 @wave(
; CHECK-NOT: call i32 @wave(
; CHECK-LABEL: define i32 @main(
; CHECK: = !{i32 13}

; The last check looks for the dx.BranchKind node of a back edge; only @f branches.

@trace = internal global i32 0

define i32 @wave(i32 %v) convergent noinline {
entry:
  %old = load i32, i32* @trace
  %shifted = mul i32 %old, 31
  %new = add i32 %shifted, %v
  store i32 %new, i32* @trace
  %out = add i32 %v, 1
  ret i32 %out
}

define i32 @f(i32 %program) convergent {
entry:
  br label %fetch
fetch:
  %rest = phi i32 [ %program, %entry ], [ %later, %fetch ], [ %later, %add ], [ %later, %double ]
  %acc = phi i32 [ 1, %entry ], [ %acc, %fetch ], [ %added, %add ], [ %doubled, %double ]
  %op = and i32 %rest, 3
  %later = lshr i32 %rest, 2
  switch i32 %op, label %halt [
    i32 1, label %add
    i32 2, label %double
    i32 3, label %fetch
  ]
add:
  %added = call i32 @wave(i32 %acc)
  br label %fetch
double:
  %seen = call i32 @wave(i32 100)
  %doubled = shl i32 %acc, 1
  br label %fetch
halt:
  %r = call i32 @wave(i32 %acc)
  ret i32 %r
}

@format = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() convergent {
entry:
  %r0 = call i32 @f(i32 0)
  %r1 = call i32 @f(i32 9)
  %r2 = call i32 @f(i32 173)
  %r3 = call i32 @f(i32 2715)
  %r4 = call i32 @f(i32 79)
  %trace = load i32, i32* @trace
  %text = getelementptr [19 x i8], [19 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3, i32 %r4, i32 %trace)
  ret i32 0
}
