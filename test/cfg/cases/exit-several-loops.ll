; The innermost of three loops leaves one, two or all three levels, and two loops share the last block.
; Each exit still reaches its own target with its own value.
; Reported in https://github.com/microsoft/DirectXShaderCompiler/pull/6668
;
; RUN: waveopt %s -passes=scopenested -check-semantics -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS
; RUN: waveopt %s -passes='scopenested<fallthrough>' -check-semantics -S | FileCheck %s
; RUN: waveopt %s -passes=simplifycfg,loop-simplify,reg2mem_hlsl,scopenested -check-semantics -S | FileCheck %s
; PRINTS: 3002 2002 13 112 2 811286773
; CHECK-LABEL: define i32 @f(
; CHECK-COUNT-4: call i32 @wave(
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

define i32 @f(i32 %skip, i32 %stop) convergent {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %outer.latch ]
  br label %middle
middle:
  %j = phi i32 [ 0, %outer ], [ %j.next, %middle.latch ]
  br label %inner
inner:
  %k = phi i32 [ 0, %middle ], [ %k.next, %inner.latch ]
  %i100 = mul i32 %i, 100
  %j10 = mul i32 %j, 10
  %ij = add i32 %i100, %j10
  %id = add i32 %ij, %k
  %seen = call i32 @wave(i32 %id)
  %two.levels = icmp eq i32 %id, %skip
  br i1 %two.levels, label %outer.latch, label %inner.test
inner.test:
  %one.level = icmp eq i32 %k, 2
  br i1 %one.level, label %middle.latch, label %inner.latch
inner.latch:
  %k.next = add i32 %k, 1
  %three.levels = icmp eq i32 %id, %stop
  br i1 %three.levels, label %done, label %inner
middle.latch:
  %m = call i32 @wave(i32 1000)
  %j.next = add i32 %j, 1
  %j.more = icmp ult i32 %j.next, 2
  br i1 %j.more, label %middle, label %outer.latch
outer.latch:
  %why = phi i32 [ 2000, %inner ], [ 3000, %middle.latch ]
  %o = call i32 @wave(i32 %why)
  %i.next = add i32 %i, 1
  %i.more = icmp ult i32 %i.next, 2
  br i1 %i.more, label %outer, label %done
done:
  %last = phi i32 [ %seen, %inner.latch ], [ %o, %outer.latch ]
  %r = call i32 @wave(i32 %last)
  ret i32 %r
}

@format = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() convergent {
entry:
  %r0 = call i32 @f(i32 -1, i32 -1)
  %r1 = call i32 @f(i32 101, i32 -1)
  %r2 = call i32 @f(i32 -1, i32 11)
  %r3 = call i32 @f(i32 1, i32 110)
  %r4 = call i32 @f(i32 112, i32 0)
  %trace = load i32, i32* @trace
  %text = getelementptr [19 x i8], [19 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3, i32 %r4, i32 %trace)
  ret i32 0
}
