; A lib_6_3 with a compute entry point. It stores `Tile` flat, and leaves `Out` unbound.
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }
%struct.RWByteAddressBuffer = type { i32 }
%struct.ByteAddressBuffer = type { i32 }
%struct.Sample = type { i32, <2 x i32> }

@In = external constant %struct.ByteAddressBuffer, align 4
@Out = external constant %struct.RWByteAddressBuffer, align 4
@Tile.v.1dim = addrspace(3) global [8 x i32] undef, align 4
@count = internal global i32 100

define void @main() {
  %id = call i32 @dx.op.threadId.i32(i32 93, i32 0)
  %lane = and i32 %id, 7
  %at = shl i32 %id, 2
  %in = load %struct.ByteAddressBuffer, %struct.ByteAddressBuffer* @In
  %ih = call %dx.types.Handle @dx.op.createHandleForLib.struct.ByteAddressBuffer(i32 160, %struct.ByteAddressBuffer %in)
  %r = call %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32(i32 139, %dx.types.Handle %ih, i32 %at, i32 undef, i8 1, i32 4)
  %x = extractvalue %dx.types.ResRet.i32 %r, 0
  %cell = getelementptr [8 x i32], [8 x i32] addrspace(3)* @Tile.v.1dim, i32 0, i32 %lane
  store i32 %x, i32 addrspace(3)* %cell, align 4
  call void @dx.op.barrier(i32 80, i32 9)
  %row = and i32 %id, 3
  %s = call %struct.Sample @"\01?Scale@@YAUSample@@I@Z"(i32 %row)
  %n = extractvalue %struct.Sample %s, 0
  %v = extractvalue %struct.Sample %s, 1
  %y = extractelement <2 x i32> %v, i32 1
  %p = call i32 @Pick(i32 %row)
  %own = load i32, i32* @count
  %a = add i32 %n, %y
  %b = add i32 %a, %p
  %c = add i32 %b, %own
  %out = load %struct.RWByteAddressBuffer, %struct.RWByteAddressBuffer* @Out
  %oh = call %dx.types.Handle @dx.op.createHandleForLib.struct.RWByteAddressBuffer(i32 160, %struct.RWByteAddressBuffer %out)
  call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %oh, i32 %at, i32 undef, i32 %c, i32 undef, i32 undef, i32 undef, i8 1, i32 4)
  ret void
}

declare %struct.Sample @"\01?Scale@@YAUSample@@I@Z"(i32)
declare i32 @Pick(i32)
declare i32 @dx.op.threadId.i32(i32, i32) nounwind readnone
declare void @dx.op.barrier(i32, i32) noduplicate nounwind
declare %dx.types.Handle @dx.op.createHandleForLib.struct.ByteAddressBuffer(i32, %struct.ByteAddressBuffer) nounwind readonly
declare %dx.types.Handle @dx.op.createHandleForLib.struct.RWByteAddressBuffer(i32, %struct.RWByteAddressBuffer) nounwind readonly
declare %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32(i32, %dx.types.Handle, i32, i32, i8, i32) nounwind readonly
declare void @dx.op.rawBufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8, i32) nounwind

!dx.version = !{!0}
!dx.valver = !{!11}
!dx.shaderModel = !{!1}
!dx.resources = !{!2}
!dx.entryPoints = !{!7, !8}
!0 = !{i32 1, i32 3}
!1 = !{!"lib", i32 6, i32 3}
!2 = !{!3, !5, null, null}
!3 = !{!4}
!4 = !{i32 0, %struct.ByteAddressBuffer* @In, !"In", i32 0, i32 2, i32 1, i32 11, i32 0, null}
!5 = !{!6}
!6 = !{i32 0, %struct.RWByteAddressBuffer* @Out, !"Out", i32 -1, i32 -1, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!7 = !{null, !"", null, !2, null}
!8 = !{void ()* @main, !"main", null, null, !9}
!9 = !{i32 8, i32 5, i32 4, !10}
!10 = !{i32 8, i32 1, i32 1}
!11 = !{i32 1, i32 8}
