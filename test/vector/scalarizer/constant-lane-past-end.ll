; RUN: waveopt %s -passes=scalarizer,dce -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; Constant lane numbers just past and far past the end of a vector, in values that are never chosen.
; The pass does not crash, and the lanes that exist are still split.

; PRINTS: 9 49
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: = {{add|sub|mul|xor|fadd|fmul|sitofp|fptosi|phi|shufflevector}} <
; CHECK-LABEL: define i32 @main(

define i32 @f(i32 %x, i32 %y) {
entry:
  %v.0 = insertelement <2 x i32> undef, i32 %x, i32 0
  %v = insertelement <2 x i32> %v.0, i32 %y, i32 1
  %square = mul <2 x i32> %v, %v
  %real = extractelement <2 x i32> %square, i32 1
  %near = extractelement <2 x i32> %square, i32 2
  %far = extractelement <2 x i32> %square, i64 3000000000
  %spoilt = insertelement <2 x i32> %square, i32 %x, i32 70000
  %lost = extractelement <2 x i32> %spoilt, i32 0
  %two = add i32 %near, %far
  %junk = add i32 %two, %lost
  %never = icmp slt i32 %x, 0
  %r = select i1 %never, i32 %junk, i32 %real
  ret i32 %r
}

@format = private constant [7 x i8] c"%d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 2, i32 3)
  %r1 = call i32 @f(i32 5, i32 7)
  %text = getelementptr [7 x i8], [7 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1)
  ret i32 0
}
