; One latch has two back edges, and only the edge to the outer header updates the carried value.
; On the other edge the value stays what it was.
; Reported in https://github.com/llvm/llvm-project/issues/210695
;
; RUN: waveopt %s -passes=scopenested -check-semantics -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS
; RUN: waveopt %s -passes='scopenested<fallthrough>' -check-semantics -S | FileCheck %s
; RUN: waveopt %s -passes=simplifycfg,loop-simplify,reg2mem_hlsl,scopenested -check-semantics -S | FileCheck %s
; PRINTS: 7 11 33 55 44 870022587
; CHECK-LABEL: define i32 @f(
; CHECK: call i32 @wave(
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

define i32 @f(i32 %pattern) convergent {
entry:
  br label %refresh
refresh:
  %kept = phi i32 [ 7, %entry ], [ %fresh, %latch ]
  %start = phi i32 [ 0, %entry ], [ %next, %latch ]
  br label %step
step:
  %i = phi i32 [ %start, %refresh ], [ %next, %latch ]
  %more = icmp ult i32 %i, 5
  br i1 %more, label %work, label %done
work:
  %next = add i32 %i, 1
  %fresh = mul i32 %next, 11
  br label %latch
latch:
  %used = call i32 @wave(i32 %kept)
  %bits = lshr i32 %pattern, %i
  %update = trunc i32 %bits to i1
  br i1 %update, label %refresh, label %step
done:
  ret i32 %kept
}

@format = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() convergent {
entry:
  %r0 = call i32 @f(i32 0)
  %r1 = call i32 @f(i32 1)
  %r2 = call i32 @f(i32 6)
  %r3 = call i32 @f(i32 21)
  %r4 = call i32 @f(i32 8)
  %trace = load i32, i32* @trace
  %text = getelementptr [19 x i8], [19 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3, i32 %r4, i32 %trace)
  ret i32 0
}
