; A compute shader with debug information, a root signature, and a double that nothing uses.

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%struct.RWByteAddressBuffer = type { i32 }

define void @main() {
  %results = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 3, i1 false), !dbg !20
  %thread = call i32 @dx.op.threadId.i32(i32 93, i32 0), !dbg !20
  call void @llvm.dbg.value(metadata i32 %thread, i64 0, metadata !21, metadata !22), !dbg !20
  %unused = uitofp i32 %thread to double, !dbg !20
  %offset = shl i32 %thread, 2, !dbg !20
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %results, i32 %offset, i32 undef, i32 %thread, i32 undef, i32 undef, i32 undef, i8 1), !dbg !20
  ret void, !dbg !20
}

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) #0
declare i32 @dx.op.threadId.i32(i32, i32) #1
declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8) #2
declare void @llvm.dbg.value(metadata, i64, metadata, metadata) #1

attributes #0 = { nounwind readonly }
attributes #1 = { nounwind readnone }
attributes #2 = { nounwind }

!llvm.dbg.cu = !{!13}
!llvm.module.flags = !{!12}
!dx.version = !{!0}
!dx.valver = !{!1}
!dx.shaderModel = !{!2}
!dx.resources = !{!3}
!dx.rootSignature = !{!9}
!dx.entryPoints = !{!6}

!0 = !{i32 1, i32 0}
!1 = !{i32 1, i32 8}
!2 = !{!"cs", i32 6, i32 0}
!3 = !{null, !4, null, null}
!4 = !{!5}
!5 = !{i32 0, %struct.RWByteAddressBuffer* undef, !"results", i32 2, i32 3, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!6 = !{void ()* @main, !"main", null, !3, !7}
!7 = !{i32 0, i64 84, i32 4, !8}
!8 = !{i32 8, i32 4, i32 2}
; UAV(u3, space = 2)
!9 = !{[48 x i8] c"\02\00\00\00\01\00\00\00\18\00\00\00\00\00\00\00\30\00\00\00\00\00\00\00\04\00\00\00\00\00\00\00\24\00\00\00\03\00\00\00\02\00\00\00\00\00\00\00"}
!12 = !{i32 2, !"Debug Info Version", i32 3}
!13 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !14, isOptimized: false, runtimeVersion: 0, emissionKind: 1, subprograms: !15)
!14 = !DIFile(filename: "compute.hlsl", directory: "")
!15 = !{!16}
!16 = !DISubprogram(name: "main", scope: !14, file: !14, line: 4, type: !17, isLocal: false, isDefinition: true, isOptimized: false, function: void ()* @main)
!17 = !DISubroutineType(types: !18)
!18 = !{null}
!19 = !DIBasicType(name: "uint", size: 32, align: 32, encoding: DW_ATE_unsigned)
!20 = !DILocation(line: 5, column: 3, scope: !16)
!21 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "thread", scope: !16, file: !14, line: 5, type: !19)
!22 = !DIExpression()
