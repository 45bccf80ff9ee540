; RUN: waveopt %s -passes=scalarizer -S | FileCheck %s

; A vector that goes away is described lane by lane, and its lanes keep its location.

; CHECK:      %sum.i0 = fadd fast float %a.i0, %a.i0, !dbg [[AT:![0-9]+]]
; CHECK-NEXT: %sum.i1 = fadd fast float %a.i1, %a.i1, !dbg [[AT]]
; CHECK-NEXT: #dbg_value(float %sum.i0, [[VAR:![0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 64, 32), [[AT]])
; CHECK-NEXT: #dbg_value(float %sum.i1, [[VAR]], !DIExpression(DW_OP_LLVM_fragment, 96, 32), [[AT]])
; CHECK-NEXT: #dbg_value(float %sum.i1, {{![0-9]+}}, !DIExpression(), [[AT]])
; CHECK-NEXT: ret float %sum.i1

define float @f(<2 x float> %a) !dbg !3 {
  %sum = fadd fast <2 x float> %a, %a, !dbg !4
    #dbg_value(<2 x float> %sum, !5, !DIExpression(DW_OP_LLVM_fragment, 64, 64), !4)
  %one = shufflevector <2 x float> %sum, <2 x float> poison, <1 x i32> <i32 1>
    #dbg_value(<1 x float> %one, !6, !DIExpression(), !4)
  %r = extractelement <1 x float> %one, i32 0
  ret float %r
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 2, scope: !3)
!5 = !DILocalVariable(name: "v", scope: !3, type: !DIBasicType(name: "float4", size: 128, encoding: DW_ATE_float))
!6 = !DILocalVariable(name: "one", scope: !3, type: !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float))
