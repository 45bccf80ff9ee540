; A lib_6_9 that exports `Scale` and `Pick`. It shares `Out` and `Tile` with main.ll, and has a static of its own.
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResourceProperties = type { i32, i32 }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }
%struct.RWByteAddressBuffer = type { i32 }
%struct.ByteAddressBuffer = type { i32 }
%struct.Sample = type { i32, <2 x i32> }

@Out = external constant %dx.types.Handle, align 4
@Tables = external constant [4 x %dx.types.Handle], align 4
@Unused = external constant %dx.types.Handle, align 4
@Tile = external addrspace(3) global [4 x <2 x i32>], align 4
@count = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, void ()*, i8* }] [{ i32, void ()*, i8* } { i32 65535, void ()* @init, i8* null }]

define internal void @init() {
  store i32 5, i32* @count
  ret void
}

define %struct.Sample @"\01?Scale@@YAUSample@@I@Z"(i32 %i) {
  %row = getelementptr [4 x <2 x i32>], [4 x <2 x i32>] addrspace(3)* @Tile, i32 0, i32 %i
  %v = load <2 x i32>, <2 x i32> addrspace(3)* %row, align 4
  %most = call <2 x i32> @dx.op.binary.v2i32(i32 39, <2 x i32> %v, <2 x i32> <i32 1, i32 2>)
  %n = load i32, i32* @count
  %a = insertvalue %struct.Sample undef, i32 %n, 0
  %b = insertvalue %struct.Sample %a, <2 x i32> %most, 1
  ret %struct.Sample %b
}

define i32 @Pick(i32 %i) {
entry:
  %odd = icmp ne i32 %i, 0
  br i1 %odd, label %last, label %join
last:
  %from.last = load %dx.types.Handle, %dx.types.Handle* getelementptr inbounds ([4 x %dx.types.Handle], [4 x %dx.types.Handle]* @Tables, i32 0, i32 3)
  br label %done
join:
  %from.first = load %dx.types.Handle, %dx.types.Handle* getelementptr inbounds ([4 x %dx.types.Handle], [4 x %dx.types.Handle]* @Tables, i32 0, i32 1)
  br label %done
done:
  %table = phi %dx.types.Handle [ %from.last, %last ], [ %from.first, %join ]
  %h = call %dx.types.Handle @dx.op.createHandleForLib.dx.types.Handle(i32 160, %dx.types.Handle %table)
  %t = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %h, %dx.types.ResourceProperties { i32 11, i32 0 })
  %r = call %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32(i32 139, %dx.types.Handle %t, i32 0, i32 undef, i8 1, i32 4)
  %x = extractvalue %dx.types.ResRet.i32 %r, 0
  ret i32 %x
}

define void @NotReached() {
  %u = load %dx.types.Handle, %dx.types.Handle* @Unused
  %uh = call %dx.types.Handle @dx.op.createHandleForLib.dx.types.Handle(i32 160, %dx.types.Handle %u)
  %ua = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %uh, %dx.types.ResourceProperties { i32 11, i32 0 })
  %r = call %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32(i32 139, %dx.types.Handle %ua, i32 0, i32 undef, i8 1, i32 4)
  %x = extractvalue %dx.types.ResRet.i32 %r, 0
  %y = call i32 @Elsewhere(i32 %x)
  %o = load %dx.types.Handle, %dx.types.Handle* @Out
  %oh = call %dx.types.Handle @dx.op.createHandleForLib.dx.types.Handle(i32 160, %dx.types.Handle %o)
  %oa = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %oh, %dx.types.ResourceProperties { i32 4107, i32 0 })
  call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %oa, i32 0, i32 undef, i32 %y, i32 undef, i32 undef, i32 undef, i8 1, i32 4)
  ret void
}

declare i32 @Elsewhere(i32)
declare <2 x i32> @dx.op.binary.v2i32(i32, <2 x i32>, <2 x i32>) nounwind readnone
declare %dx.types.Handle @dx.op.createHandleForLib.dx.types.Handle(i32, %dx.types.Handle) nounwind readonly
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties) nounwind readnone
declare %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32(i32, %dx.types.Handle, i32, i32, i8, i32) nounwind readonly
declare void @dx.op.rawBufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8, i32) nounwind

!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.resources = !{!2}
!dx.entryPoints = !{!8}
!0 = !{i32 1, i32 9}
!1 = !{!"lib", i32 6, i32 9}
!2 = !{!3, !6, null, null}
!3 = !{!4, !5}
!4 = !{i32 0, %struct.ByteAddressBuffer* bitcast (%dx.types.Handle* @Unused to %struct.ByteAddressBuffer*), !"Unused", i32 -1, i32 -1, i32 1, i32 11, i32 0, null}
!5 = !{i32 1, [4 x %struct.ByteAddressBuffer]* bitcast ([4 x %dx.types.Handle]* @Tables to [4 x %struct.ByteAddressBuffer]*), !"Tables", i32 -1, i32 -1, i32 4, i32 11, i32 0, null}
!6 = !{!7}
!7 = !{i32 0, %struct.RWByteAddressBuffer* bitcast (%dx.types.Handle* @Out to %struct.RWByteAddressBuffer*), !"Out", i32 0, i32 2, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!8 = !{null, !"", null, !2, null}
