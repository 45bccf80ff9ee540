; Helper lanes and quad votes before the models that have them, and the tables of a newly finished pixel shader.

; RUN: waveopt %s -passes=legalize-dxil,dxil-verify | FileCheck %s --check-prefixes=CHECK,NEW
; RUN: waveopt %s -shader-model=6.0 -passes=legalize-dxil,dxil-verify | FileCheck %s --check-prefixes=CHECK,OLD
; RUN: waveopt %s -shader-model=6.0 -passes=legalize-dxil -o %t.ll
; RUN: waveopt equiv %s %t.ll

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

; OLD:        @dx.ishelper = internal global i32 0
; CHECK:      define void @main()
; OLD-NEXT:     [[COVERAGE:%.*]] = call i32 @dx.op.coverage.i32(i32 91)
; OLD-NEXT:     icmp eq i32 [[COVERAGE]], 0

; A discard that is not taken leaves the state as it was.
; OLD:          [[BEFORE:%.*]] = load i32, i32* @dx.ishelper
; OLD-NEXT:     [[AFTER:%.*]] = select i1 %dark, i32 1, i32 [[BEFORE]]
; OLD-NEXT:     store i32 [[AFTER]], i32* @dx.ishelper
; CHECK:        call void @dx.op.discard(i32 82, i1 %dark)
; NEW-NEXT:     @dx.op.isHelperLane.i1(
; NEW-NEXT:     @dx.op.quadVote.i1(
; OLD-NEXT:     load i32, i32* @dx.ishelper
; OLD:          @dx.op.quadOp.i32(i32 123, i32 [[OWN:%[0-9]+]], i8 0)
; OLD-NEXT:     and i32 [[OWN]],
; OLD:          @dx.op.quadOp.i32(i32 123, i32 [[OWN]], i8 1)
; OLD:          @dx.op.quadOp.i32(i32 123, i32 [[OWN]], i8 2)
define void @main() {
  %x = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 0, i32 undef)
  %z = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 2, i32 undef)
  %dark = fcmp olt float %x, 5.000000e-01
  call void @dx.op.discard(i32 82, i1 %dark)
  %helper = call i1 @dx.op.isHelperLane.i1(i32 221)
  %all = call i1 @dx.op.quadVote.i1(i32 222, i1 %helper, i8 1)
  %red = select i1 %all, float 1.000000e+00, float %x
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %red)
  %far = fcmp ogt float %z, 1.000000e+00
  br i1 %far, label %fog, label %done, !dx.BranchKind !9
fog:
  br label %done
done:
  %green = phi float [ 0.000000e+00, %0 ], [ 1.000000e+00, %fog ]
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 1, float %green)
  ret void
}
; CHECK:        br i1 %far, label %fog, label %done{{$}}
; CHECK-NOT:  @dx.op.unary

declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32) nounwind readnone
declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float) nounwind
declare void @dx.op.discard(i32, i1) nounwind
declare i1 @dx.op.isHelperLane.i1(i32) nounwind readonly
declare i1 @dx.op.quadVote.i1(i32, i1, i8) nounwind
declare float @dx.op.unary.f32(i32, float) nounwind readnone

; Inputs x and z are used. x reaches the first output as data, and z the second through the branch.
; CHECK-DAG:  !"COLOR", {{.*}}, i8 0, [[READ:![0-9]+]]}
; CHECK-DAG:  [[READ]] = !{i32 3, i32 5}
; CHECK-DAG:  !{i32 0, i64 524288}
; CHECK-DAG:  !{[5 x i32] [i32 3, i32 2, i32 1, i32 0, i32 2]}
!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}
!0 = !{i32 1, i32 9}
!1 = !{!"ps", i32 6, i32 9}
!2 = !{void ()* @main, !"main", !3, null, null}
!3 = !{!4, !7, null}
!4 = !{!5}
!5 = !{i32 0, !"COLOR", i8 9, i8 0, !6, i8 2, i32 1, i8 3, i32 0, i8 0, null}
!6 = !{i32 0}
!7 = !{!8}
!8 = !{i32 0, !"SV_Target", i8 9, i8 16, !6, i8 0, i32 1, i8 2, i32 0, i8 0, null}
!9 = !{i32 2}
