; RUN: waveopt %s -emit=hlsl | FileCheck %s

target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.CBufRet.f16.8 = type { half, half, half, half, half, half, half, half }
%Constants = type { [8 x half] }

; NOTE: DXC refuses a vector at the last word of a row.
; CHECK:      float16_t2 {{.*}} : packoffset(c0.z);
; CHECK-NEXT: uint {{.*}} : packoffset(c0.w);

; NOTE: Indices 0 and 3 belong to one element, and 1, 2, 4 and 5 to another.
; CHECK:      struct Input_n0 {
; CHECK-NEXT:   float2 n0;
; CHECK-NEXT:   float2 n1[2];
; CHECK-NEXT: };
; CHECK-NEXT: struct Input {
; CHECK-NEXT:   Input_n0 n0[2] : N0;
; CHECK-NEXT: };
; CHECK:        float target1 : SV_Target1;
; CHECK-NEXT:   float target0 : SV_Target0;
; CHECK:      input.n0[1].n0.x
; CHECK:      input.n0[row / 2u].n1[row % 2u].y
define void @main() {
  %handle = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 2, i32 0, i32 0, i1 false)
  %halves = call %dx.types.CBufRet.f16.8 @dx.op.cbufferLoadLegacy.f16(i32 59, %dx.types.Handle %handle, i32 0)
  %z = extractvalue %dx.types.CBufRet.f16.8 %halves, 4
  %w = extractvalue %dx.types.CBufRet.f16.8 %halves, 7
  %sum = fadd fast half %z, %w
  %wide = fpext half %sum to float
  %1 = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 1, i8 0, i32 undef)
  %scaled = fmul fast float %1, %wide
  %whole = fptoui float %scaled to i32
  %row = and i32 %whole, 3
  %value = call float @dx.op.loadInput.f32(i32 4, i32 1, i32 %row, i8 1, i32 undef)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 0, float %wide)
  ret void
}

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) nounwind readonly
declare %dx.types.CBufRet.f16.8 @dx.op.cbufferLoadLegacy.f16(i32, %dx.types.Handle, i32) nounwind readonly
declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32) nounwind readnone
declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float) nounwind

!dx.version = !{!0}
!dx.shaderModel = !{!1}
!dx.resources = !{!2}
!dx.entryPoints = !{!3}

!0 = !{i32 1, i32 2}
!1 = !{!"ps", i32 6, i32 2}
!2 = !{null, null, !{!7}, null}
!3 = !{void ()* @main, !"main", !{!{!4, !5}, !{!6, !8}, null}, !2, null}
!4 = !{i32 0, !"N", i8 9, i8 0, !{i32 0, i32 3}, i8 2, i32 2, i8 2, i32 0, i8 0, null}
!5 = !{i32 1, !"N", i8 9, i8 0, !{i32 1, i32 2, i32 4, i32 5}, i8 2, i32 4, i8 2, i32 0, i8 2, null}
!6 = !{i32 0, !"SV_Target", i8 9, i8 16, !{i32 1}, i8 0, i32 1, i8 1, i32 1, i8 0, null}
!7 = !{i32 0, %Constants* undef, !"", i32 0, i32 0, i32 1, i32 16, null}
!8 = !{i32 1, !"SV_Target", i8 9, i8 16, !{i32 0}, i8 0, i32 1, i8 1, i32 0, i8 0, null}
