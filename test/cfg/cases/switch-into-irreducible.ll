; A switch jumps to each of the three blocks of one cycle, and a second switch closes that cycle.
; It becomes one loop with a single header and no copy of any call.
; Reported in https://github.com/llvm/llvm-project/issues/191978
;
; RUN: waveopt %s -passes=scopenested -check-semantics -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS
; RUN: waveopt %s -passes='scopenested<fallthrough>' -check-semantics -S | FileCheck %s
; RUN: waveopt %s -passes=simplifycfg,loop-simplify,reg2mem_hlsl,scopenested -check-semantics -S | FileCheck %s
; PRINTS: 39 40 33 -1 -1831863117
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
  switch i32 %x, label %done [
    i32 0, label %red
    i32 1, label %green
    i32 2, label %blue
  ]
red:
  %r.in = phi i32 [ 1, %entry ], [ %b.out, %blue ]
  %r.out = call i32 @wave(i32 %r.in)
  br label %green
green:
  %g.in = phi i32 [ 3, %entry ], [ %r.out, %red ], [ %b.out, %blue ]
  %g.sum = add i32 %g.in, 10
  %g.out = call i32 @wave(i32 %g.sum)
  br label %blue
blue:
  %b.in = phi i32 [ 20, %entry ], [ %g.out, %green ]
  %b.out = call i32 @wave(i32 %b.in)
  %band = lshr i32 %b.out, 4
  switch i32 %band, label %done [
    i32 0, label %red
    i32 1, label %green
  ]
done:
  %r = phi i32 [ -1, %entry ], [ %b.out, %blue ]
  ret i32 %r
}

@format = private constant [16 x i8] c"%d %d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() convergent {
entry:
  %r0 = call i32 @f(i32 0)
  %r1 = call i32 @f(i32 1)
  %r2 = call i32 @f(i32 2)
  %r3 = call i32 @f(i32 3)
  %trace = load i32, i32* @trace
  %text = getelementptr [16 x i8], [16 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3, i32 %trace)
  ret i32 0
}
