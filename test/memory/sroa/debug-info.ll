; RUN: waveopt %s -passes=sroa,dynamic-vector-to-array,multi-dim-one-dim -S | FileCheck %s

; Each piece of a local says which bits it holds, with the strides if it is an array of them.
; A global that debug information names is reshaped as a whole, and the name follows it.

; CHECK:     [[X:%s.1.0]] = alloca [3 x float]
; CHECK:     [[Y:%s.1.1]] = alloca [3 x float]
; CHECK:     @llvm.dbg.declare(metadata [3 x float]* [[X]], metadata [[VAR:![0-9]+]], metadata [[XBITS:![0-9]+]]), {{.*}} !dx.dbg.varlayout [[XSTEPS:![0-9]+]]
; CHECK:     @llvm.dbg.declare(metadata [3 x float]* [[Y]], metadata [[VAR]], metadata [[YBITS:![0-9]+]]), {{.*}} !dx.dbg.varlayout [[YSTEPS:![0-9]+]]
; CHECK:     @llvm.dbg.value(metadata i32 %i, i64 0, metadata [[VAR]], metadata [[IBITS:![0-9]+]])
; CHECK-DAG: variable: [4 x float]* @g.v.1dim)
; CHECK-DAG: [[IBITS]] = !DIExpression(DW_OP_bit_piece, 0, 32)
; CHECK-DAG: [[XBITS]] = !DIExpression(DW_OP_bit_piece, 32, 32)
; CHECK-DAG: [[YBITS]] = !DIExpression(DW_OP_bit_piece, 64, 32)
; CHECK-DAG: [[XSTEPS]] = !{i32 32, i32 64, i32 3}
; CHECK-DAG: [[YSTEPS]] = !{i32 64, i32 64, i32 3}

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%struct.S = type { i32, [3 x <2 x float>] }

@g = internal global [2 x <2 x float>] zeroinitializer

declare void @llvm.dbg.declare(metadata, metadata, metadata)

define void @f(i32 %i) {
  %s = alloca %struct.S
  call void @llvm.dbg.declare(metadata %struct.S* %s, metadata !5, metadata !DIExpression()), !dbg !4
  %count = getelementptr %struct.S, %struct.S* %s, i32 0, i32 0
  store i32 %i, i32* %count
  %j = load i32, i32* %count
  %p = getelementptr %struct.S, %struct.S* %s, i32 0, i32 1, i32 %j
  %v = load <2 x float>, <2 x float>* %p
  store <2 x float> %v, <2 x float>* getelementptr ([2 x <2 x float>], [2 x <2 x float>]* @g, i32 0, i32 1)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: 1, subprograms: !{!3}, globals: !{!6})
!1 = !DIFile(filename: "a.hlsl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubprogram(name: "f", scope: !1, file: !1, isLocal: false, isDefinition: true, isOptimized: false, function: void (i32)* @f)
!4 = !DILocation(line: 2, scope: !3)
!5 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "s", scope: !3, type: !DIBasicType(name: "S", size: 224))
!6 = !DIGlobalVariable(name: "g", scope: !0, type: !DIBasicType(name: "G", size: 128), isLocal: true, isDefinition: true, variable: [2 x <2 x float>]* @g)
