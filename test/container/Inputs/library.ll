; A library with a hit shader, an import, a resource and subobjects.

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%struct.RWByteAddressBuffer = type { i32 }
%struct.Payload = type { float }
%struct.Attributes = type { <2 x float> }

@hits = external constant %struct.RWByteAddressBuffer, align 4

define void @"\01?hit@@YAXXZ"(%struct.Payload* noalias %payload, %struct.Attributes* %attributes) #0 {
  %buffer = load %struct.RWByteAddressBuffer, %struct.RWByteAddressBuffer* @hits, align 4
  %handle = call %dx.types.Handle @dx.op.createHandleForLib.struct.RWByteAddressBuffer(i32 160, %struct.RWByteAddressBuffer %buffer)
  %weight = call i32 @weigh()
  call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %handle, i32 0, i32 undef, i32 %weight, i32 undef, i32 undef, i32 undef, i8 1, i32 4)
  ret void
}

declare i32 @weigh()
declare %dx.types.Handle @dx.op.createHandleForLib.struct.RWByteAddressBuffer(i32, %struct.RWByteAddressBuffer) #1
declare void @dx.op.rawBufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8, i32) #0

attributes #0 = { nounwind }
attributes #1 = { nounwind readonly }

!dx.version = !{!0}
!dx.valver = !{!1}
!dx.shaderModel = !{!2}
!dx.resources = !{!3}
!dx.subobjects = !{!10, !11, !12}
!dx.entryPoints = !{!6, !8}

!0 = !{i32 1, i32 3}
!1 = !{i32 1, i32 8}
!2 = !{!"lib", i32 6, i32 3}
!3 = !{null, !4, null, null}
!4 = !{!5}
!5 = !{i32 0, %struct.RWByteAddressBuffer* @hits, !"hits", i32 2, i32 1, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!6 = !{null, !"", null, !3, !7}
!7 = !{i32 0, i64 16}
!8 = !{void (%struct.Payload*, %struct.Attributes*)* @"\01?hit@@YAXXZ", !"\01?hit@@YAXXZ", null, null, !9}
!9 = !{i32 8, i32 10, i32 6, i32 4, i32 7, i32 8}
!10 = !{!"group", i32 11, i32 0, !"", !"", !"hit"}
!11 = !{!"root", i32 1, !13, !""}
!12 = !{!"bind", i32 8, !"root", !14}
!13 = !{[24 x i8] c"\02\00\00\00\00\00\00\00\18\00\00\00\00\00\00\00\18\00\00\00\00\00\00\00"}
!14 = !{!"hit"}
