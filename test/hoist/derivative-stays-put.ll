; A readnone derivative is used only inside a branch, or only after its loop.
; It is not sunk toward its use, where the other lanes of the quad may be inactive.
; See https://github.com/microsoft/DirectXShaderCompiler/issues/8001
; RUN: waveopt %s -passes=early-cse,gvn-hoist,licm,simplifycfg,dce -verify-each -S | FileCheck %s
; CHECK-LABEL: define void @used_in_branch(
; CHECK-NOT: br i1
; CHECK: call float @dx.op.unary.f32(i32 83,
; CHECK: br i1
; CHECK-LABEL: define float @used_after_loop(
; CHECK: call float @dx.op.unary.f32(i32 86,
; CHECK-NOT: ret float
; CHECK-NOT: br label
; CHECK: br i1

declare float @dx.op.unary.f32(i32, float) nounwind readnone
declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float) nounwind

define void @used_in_branch(float %u) {
entry:
  %slope = call float @dx.op.unary.f32(i32 83, float %u)
  %lit = fcmp ogt float %u, 5.000000e-01
  br i1 %lit, label %write, label %done
write:
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %slope)
  br label %done
done:
  ret void
}

define float @used_after_loop(float %u, float %limit) {
entry:
  br label %loop
loop:
  %t = phi float [ %u, %entry ], [ %next, %loop ]
  %slope = call float @dx.op.unary.f32(i32 86, float %t)
  %next = fadd float %t, 1.000000e+00
  %more = fcmp olt float %next, %limit
  br i1 %more, label %loop, label %done
done:
  ret float %slope
}
