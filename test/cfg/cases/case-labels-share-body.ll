; Two case labels that are not adjacent share one body with a convergent call; a third label shares the default.
; Each body is emitted once.
; Reported in https://github.com/llvm/llvm-project/issues/156534
;
; RUN: waveopt %s -passes=scopenested -check-semantics -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS
; RUN: waveopt %s -passes='scopenested<fallthrough>' -check-semantics -S | FileCheck %s
; RUN: waveopt %s -passes=simplifycfg,loop-simplify,reg2mem_hlsl,scopenested -check-semantics -S | FileCheck %s
; PRINTS: 11 21 13 31 31 9843522
; CHECK-LABEL: define i32 @f(
; CHECK-COUNT-3: call i32 @wave(
; CHECK-NOT: call i32 @wave(
; CHECK-LABEL: define i32 @main(
; CHECK: = !{i32 {{[1346]}}}

; The last check looks for the dx.BranchKind node of an if or a switch; only @f branches.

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
  switch i32 %x, label %rest [
    i32 0, label %shared
    i32 1, label %alone
    i32 2, label %shared
    i32 3, label %rest
  ]
shared:
  %base = phi i32 [ 10, %entry ], [ 10, %entry ]
  %sum = add i32 %base, %x
  %s = call i32 @wave(i32 %sum)
  br label %done
alone:
  %a = call i32 @wave(i32 20)
  br label %done
rest:
  %d = call i32 @wave(i32 30)
  br label %done
done:
  %r = phi i32 [ %s, %shared ], [ %a, %alone ], [ %d, %rest ]
  ret i32 %r
}

@format = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() convergent {
entry:
  %r0 = call i32 @f(i32 0)
  %r1 = call i32 @f(i32 1)
  %r2 = call i32 @f(i32 2)
  %r3 = call i32 @f(i32 3)
  %r4 = call i32 @f(i32 4)
  %trace = load i32, i32* @trace
  %text = getelementptr [19 x i8], [19 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3, i32 %r4, i32 %trace)
  ret i32 0
}
