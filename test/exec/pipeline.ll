; A dispatch of two groups on a constant, a typed and a structured buffer, with a counter and a 64-bit atomic.
; RUN: split-file %s %t
; RUN: waveopt run %t/shader.ll -pipeline=%t/pipeline.yaml | FileCheck %s
; RUN: not waveopt run %t/shader.ll 2>&1 | FileCheck %s --check-prefix=UNBOUND
; RUN: not waveopt run %t/shader.ll -pipeline=%t/pipeline.yaml -wave-size=4 2>&1 | FileCheck %s --check-prefix=NARROW

; NOTE: Out[id] = WaveActiveSum(In[id]) * scale. Past the end of In a load gives zero.
; CHECK: - Name: Out
; CHECK: Counter: 16
; CHECK-NEXT: Data: [ 72, 72, 72, 72, 72, 72, 72, 72, 38, 38 ]
; CHECK: - Name: Total
; CHECK: Data: [ 68719476736 ]
; UNBOUND: no buffer is bound to t0; a pipeline file binds them
; NARROW: error: result `Sums` failed, comparing `Out` with `Expected`: element 0 is 20 (0x41a00000), expected 72 (0x42900000), and 7 more differ

;--- pipeline.yaml
Shaders: [{ Stage: Compute, Entry: main }]
DispatchParameters: { DispatchGroupCount: [2, 1, 1] }
RuntimeSettings: { DirectX: { RootParameters: [{ Kind: Constant, Name: Scale }, { Kind: DescriptorTable }] } }
Buffers:
  - { Name: Scale, Format: Float32, Data: [2] }
  - { Name: In, Format: Float32, Data: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10] }
  - { Name: Out, Format: Float32, Stride: 4, FillSize: 40 }
  - { Name: Total, Format: UInt64, FillSize: 8 }
  - { Name: Expected, Format: Float32, Data: [72, 72, 72, 72, 72, 72, 72, 72, 38, 38] }
DescriptorSets:
  - Resources:
    - { Name: In, Kind: Buffer, DirectXBinding: { Register: 0, Space: 0 } }
    - { Name: Out, Kind: RWStructuredBuffer, HasCounter: true, DirectXBinding: { Register: 0, Space: 0 } }
    - { Name: Total, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 3, Space: 1 } }
Results:
  - { Result: Sums, Rule: BufferExact, Actual: Out, Expected: Expected }

;--- shader.ll
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResRet.f32 = type { float, float, float, float, i32 }
%dx.types.CBufRet.f32 = type { float, float, float, float }
%Resource = type { float }

define void @main() {
  %in = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 0, i1 false)
  %out = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %total = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 1, i32 3, i1 false)
  %constants = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 2, i32 0, i32 0, i1 false)
  %id = call i32 @dx.op.threadId.i32(i32 93, i32 0)
  %element = call %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32 68, %dx.types.Handle %in, i32 %id, i32 undef)
  %x = extractvalue %dx.types.ResRet.f32 %element, 0
  %row = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %constants, i32 0)
  %scale = extractvalue %dx.types.CBufRet.f32 %row, 0
  %sum = call float @dx.op.waveActiveOp.f32(i32 119, float %x, i8 0, i8 0)
  %y = fmul fast float %sum, %scale
  call void @dx.op.bufferStore.f32(i32 69, %dx.types.Handle %out, i32 %id, i32 0, float %y, float undef, float undef, float undef, i8 1)
  %ticket = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %out, i8 1)
  %old = call i64 @dx.op.atomicBinOp.i64(i32 78, %dx.types.Handle %total, i32 0, i32 0, i32 undef, i32 undef, i64 4294967296)
  ret void
}

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare i32 @dx.op.threadId.i32(i32, i32)
declare %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32, %dx.types.Handle, i32, i32)
declare %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32, %dx.types.Handle, i32)
declare float @dx.op.waveActiveOp.f32(i32, float, i8, i8)
declare void @dx.op.bufferStore.f32(i32, %dx.types.Handle, i32, i32, float, float, float, float, i8)
declare i32 @dx.op.bufferUpdateCounter(i32, %dx.types.Handle, i8)
declare i64 @dx.op.atomicBinOp.i64(i32, %dx.types.Handle, i32, i32, i32, i32, i64)

!dx.shaderModel = !{!0}
!dx.resources = !{!1}
!dx.entryPoints = !{!11}

!0 = !{!"cs", i32 6, i32 6}
!1 = !{!2, !5, !9, null}
!2 = !{!3}
!3 = !{i32 0, %Resource* undef, !"", i32 0, i32 0, i32 1, i32 10, i32 0, !4}
!4 = !{i32 0, i32 9}
!5 = !{!6, !8}
!6 = !{i32 0, %Resource* undef, !"", i32 0, i32 0, i32 1, i32 12, i1 false, i1 true, i1 false, !7}
!7 = !{i32 1, i32 4}
!8 = !{i32 1, %Resource* undef, !"", i32 1, i32 3, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!9 = !{!10}
!10 = !{i32 0, %Resource* undef, !"", i32 0, i32 0, i32 1, i32 4, null}
!11 = !{void ()* @main, !"main", null, !1, !12}
!12 = !{i32 4, !13}
!13 = !{i32 8, i32 1, i32 1}
