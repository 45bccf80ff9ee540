; RUN: waveopt %s -passes=scalarizer,dce -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; Vector ldexp and powi calls whose exponent is one scalar.
; The calls are split and every lane gets that same exponent.

; PRINTS: 24040 72200 8512
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: call <2 x float>
; CHECK-NOT: = {{add|sub|mul|xor|fadd|fmul|sitofp|fptosi|phi|shufflevector}} <
; CHECK-LABEL: define i32 @main(

declare <2 x float> @llvm.ldexp.v2f32.i32(<2 x float>, i32)
declare <2 x float> @llvm.powi.v2f32.i32(<2 x float>, i32)

define i32 @f(i32 %x, i32 %y, i32 %exponent) {
entry:
  %v.0 = insertelement <2 x i32> undef, i32 %x, i32 0
  %v = insertelement <2 x i32> %v.0, i32 %y, i32 1
  %real = sitofp <2 x i32> %v to <2 x float>
  %raised = call <2 x float> @llvm.powi.v2f32.i32(<2 x float> %real, i32 %exponent)
  %scaled = call <2 x float> @llvm.ldexp.v2f32.i32(<2 x float> %raised, i32 3)
  %whole = fptosi <2 x float> %scaled to <2 x i32>
  %whole.e0 = extractelement <2 x i32> %whole, i32 0
  %whole.e1 = extractelement <2 x i32> %whole, i32 1
  %whole.m1 = mul i32 %whole.e0, 1000
  %r = add i32 %whole.m1, %whole.e1
  ret i32 %r
}

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 3, i32 5, i32 1)
  %r1 = call i32 @f(i32 3, i32 5, i32 2)
  %r2 = call i32 @f(i32 1, i32 4, i32 3)
  %text = getelementptr [10 x i8], [10 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2)
  ret i32 0
}
