; Three switch cases fall into one another and each makes a convergent call.
; Every call stays single, so lanes that fall in meet the lanes that jumped there.
; Reported in https://github.com/microsoft/DirectXShaderCompiler/issues/8141
;
; RUN: waveopt %s -passes=scopenested -check-semantics -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS
; RUN: waveopt %s -passes='scopenested<fallthrough>' -check-semantics -S | FileCheck %s
; RUN: waveopt %s -passes=simplifycfg,loop-simplify,reg2mem_hlsl,scopenested -check-semantics -S | FileCheck %s
; PRINTS: 13 22 31 -1 296827634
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
  switch i32 %x, label %done [
    i32 3, label %top
    i32 5, label %middle
    i32 8, label %bottom
  ]
top:
  %a = call i32 @wave(i32 10)
  br label %middle
middle:
  %from.top = phi i32 [ 20, %entry ], [ %a, %top ]
  %b = call i32 @wave(i32 %from.top)
  br label %bottom
bottom:
  %from.middle = phi i32 [ 30, %entry ], [ %b, %middle ]
  %c = call i32 @wave(i32 %from.middle)
  br label %done
done:
  %r = phi i32 [ -1, %entry ], [ %c, %bottom ]
  ret i32 %r
}

@format = private constant [16 x i8] c"%d %d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() convergent {
entry:
  %r0 = call i32 @f(i32 3)
  %r1 = call i32 @f(i32 5)
  %r2 = call i32 @f(i32 8)
  %r3 = call i32 @f(i32 4)
  %trace = load i32, i32* @trace
  %text = getelementptr [16 x i8], [16 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3, i32 %trace)
  ret i32 0
}
