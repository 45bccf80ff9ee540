target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%struct.Node = type { %struct.Node*, <3 x float> }

@"\01?tile@@3PAMA" = external addrspace(3) global [8 x float], align 4
@path = private constant [4 x i8] c"a\5Cb\00"
@ones = internal constant <2 x float> <float 1.234567e+06, float 1.234567e+06>

@same = alias <2 x float>* @ones

; Function Attrs: nounwind
define float @walk(%struct.Node* noalias %node, i32) #0 {
  %2 = load float, float addrspace(3)* getelementptr inbounds ([8 x float], [8 x float] addrspace(3)* @"\01?tile@@3PAMA", i32 0, i32 1)
  call void @llvm.dbg.value(metadata float %2, i64 0, metadata !4, metadata !5), !dbg !6
  %3 = icmp eq i32 %0, 0
  br i1 %3, label %4, label %done, !dx.controlflow.hints !7

; <label>:4                                       ; preds = %1
  %5 = call i32 (i8*, ...) @printf(i8* getelementptr inbounds ([4 x i8], [4 x i8]* @path, i32 0, i32 0), i32 %0)
  fence singlethread acquire
  br label %done

done:                                             ; preds = %4, %1
  %6 = fmul fast float %2, 0x3FB99999A0000000, !dx.precise !8
  ret float %6
}

declare i32 @printf(i8*, ...)

; Function Attrs: nounwind readnone
declare void @llvm.dbg.value(metadata, i64, metadata, metadata) #1

attributes #0 = { nounwind }
attributes #1 = { nounwind readnone }

!llvm.module.flags = !{!0}
!entries = !{!1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{float (%struct.Node*, i32)* @walk, !2}
!2 = !DISubprogram(name: "walk", scope: !3, file: !3, line: 1, isLocal: false, isDefinition: true, isOptimized: false, function: float (%struct.Node*, i32)* @walk)
!3 = !DIFile(filename: "walk.hlsl", directory: "")
!4 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "first", scope: !2)
!5 = !DIExpression()
!6 = !DILocation(line: 2, column: 3, scope: !2)
!7 = distinct !{!7, !"dx.controlflow.hints", i32 1}
!8 = !{i32 1}
