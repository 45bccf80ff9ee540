; A waterfall loop: pick a lane, do convergent work if it is this one, then leave through the latch.
; The work stays inside the loop, which takes one branch to guard it and a second to leave.
; See https://github.com/microsoft/DirectXShaderCompiler/issues/5302
; RUN: waveopt %s -passes=early-cse,simplifycfg,licm,simplifycfg -verify-each -S | FileCheck %s
; RUN: waveopt %s -passes=early-cse,simplifycfg,licm,simplifycfg -o %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines
; PRINTS: 3 4 8 8 2022
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: call
; CHECK: br label
; CHECK-COUNT-2: br i1
; CHECK-LABEL: define i32 @main(

@turn = internal global i32 0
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

; Stands for reading the first active lane: the lanes ahead of this one come first.
define i32 @first_lane(i32 %v) convergent noinline {
entry:
  %now = load i32, i32* @turn
  %later = add i32 %now, 1
  store i32 %later, i32* @turn
  ret i32 %now
}

define i32 @f(i32 %key) convergent {
entry:
  br label %pick
pick:
  %chosen = call i32 @first_lane(i32 %key)
  %mine = icmp eq i32 %chosen, %key
  br i1 %mine, label %work, label %latch
work:
  %result = call i32 @wave(i32 %key)
  br label %latch
latch:
  %finished = phi i1 [ true, %work ], [ false, %pick ]
  %r = phi i32 [ %result, %work ], [ 0, %pick ]
  br i1 %finished, label %done, label %pick
done:
  ret i32 %r
}

@format = private constant [16 x i8] c"%d %d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() convergent {
entry:
  %r0 = call i32 @f(i32 2)
  %r1 = call i32 @f(i32 3)
  %r2 = call i32 @f(i32 7)
  %turn = load i32, i32* @turn
  %trace = load i32, i32* @trace
  %text = getelementptr [16 x i8], [16 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %turn, i32 %trace)
  ret i32 0
}
