; A loop has three exit targets, and each uses, with no phi, a value made just before its own exit.
; Once the exits are merged, every value still dominates its use.
;
; RUN: waveopt %s -passes=scopenested -check-semantics -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS
; RUN: waveopt %s -passes='scopenested<fallthrough>' -check-semantics -S | FileCheck %s
; RUN: waveopt %s -passes=simplifycfg,loop-simplify,reg2mem_hlsl,scopenested -check-semantics -S | FileCheck %s
; PRINTS: 5 104 10 -9 218416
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

define i32 @f(i32 %x) convergent {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %tired = icmp eq i32 %i, 4
  br i1 %tired, label %gave.up, label %probe
probe:
  %square = mul i32 %i, %i
  %found = icmp eq i32 %square, %x
  br i1 %found, label %exact, label %latch
latch:
  %gap = sub i32 %square, %x
  %next = add i32 %i, 1
  %past = icmp sgt i32 %gap, 0
  br i1 %past, label %overshot, label %head
gave.up:
  %a = call i32 @wave(i32 -10)
  ret i32 %a
exact:
  %b = call i32 @wave(i32 %square)
  ret i32 %b
overshot:
  %tagged = add i32 %gap, 100
  %c = call i32 @wave(i32 %tagged)
  ret i32 %c
}

@format = private constant [16 x i8] c"%d %d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() convergent {
entry:
  %r0 = call i32 @f(i32 4)
  %r1 = call i32 @f(i32 6)
  %r2 = call i32 @f(i32 9)
  %r3 = call i32 @f(i32 50)
  %trace = load i32, i32* @trace
  %text = getelementptr [16 x i8], [16 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3, i32 %trace)
  ret i32 0
}
