; A compute shader with vector arithmetic, which shader model 6.0 does not allow. In HLSL:
;
;   RWByteAddressBuffer Pixels;
;   [numthreads(8, 1, 1)] void main(uint id : SV_DispatchThreadID) {
;     float2 color = asfloat(Pixels.Load2(id * 8));
;     if (id & 1) color = color * float2(0.5, 0.25) + WaveActiveSum(color.x);
;     Pixels.Store2(id * 8, asuint(color));
;   }
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }
%struct.RWByteAddressBuffer = type { i32 }

define void @main() {
entry:
  %pixels = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %id = call i32 @dx.op.threadId.i32(i32 93, i32 0)
  %offset = shl i32 %id, 3
  %loaded = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %pixels, i32 %offset, i32 undef)
  %red = extractvalue %dx.types.ResRet.i32 %loaded, 0
  %green = extractvalue %dx.types.ResRet.i32 %loaded, 1
  %half = insertelement <2 x i32> undef, i32 %red, i32 0
  %bits = insertelement <2 x i32> %half, i32 %green, i32 1
  %color = bitcast <2 x i32> %bits to <2 x float>
  %parity = and i32 %id, 1
  %odd = icmp ne i32 %parity, 0
  br i1 %odd, label %blend, label %store

blend:
  %x = extractelement <2 x float> %color, i32 0
  %sum = call float @dx.op.waveActiveOp.f32(i32 119, float %x, i8 0, i8 0)
  %first = insertelement <2 x float> undef, float %sum, i32 0
  %sums = shufflevector <2 x float> %first, <2 x float> undef, <2 x i32> zeroinitializer
  %scaled = fmul fast <2 x float> %color, <float 5.000000e-01, float 2.500000e-01>
  %blended = fadd fast <2 x float> %scaled, %sums
  br label %store

store:
  %result = phi <2 x float> [ %blended, %blend ], [ %color, %entry ]
  %out = bitcast <2 x float> %result to <2 x i32>
  %out.x = extractelement <2 x i32> %out, i32 0
  %out.y = extractelement <2 x i32> %out, i32 1
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %pixels, i32 %offset, i32 undef, i32 %out.x, i32 %out.y, i32 undef, i32 undef, i8 3)
  ret void
}

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) #1
declare i32 @dx.op.threadId.i32(i32, i32) #0
declare %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32, %dx.types.Handle, i32, i32) #1
declare float @dx.op.waveActiveOp.f32(i32, float, i8, i8) #2
declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8) #2

attributes #0 = { nounwind readnone }
attributes #1 = { nounwind readonly }
attributes #2 = { nounwind }

!dx.version = !{!0}
!dx.valver = !{!1}
!dx.shaderModel = !{!2}
!dx.resources = !{!3}
!dx.entryPoints = !{!6}

!0 = !{i32 1, i32 0}
!1 = !{i32 1, i32 8}
!2 = !{!"cs", i32 6, i32 0}
!3 = !{null, !4, null, null}
!4 = !{!5}
!5 = !{i32 0, %struct.RWByteAddressBuffer* undef, !"Pixels", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!6 = !{void ()* @main, !"main", null, !3, !7}
!7 = !{i32 0, i64 524304, i32 4, !8}
!8 = !{i32 8, i32 1, i32 1}
