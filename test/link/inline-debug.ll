; REQUIRES: llvm
; RUN: waveopt %s -passes=always-inline -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: %llvm-opt -passes=verify -disable-output %t.ll 2>&1 | count 0

; CHECK-LABEL: define i32 @main(
; CHECK:         #dbg_value(i32 %n, ![[#]], !DIExpression(), [[STEP:![0-9]+]])
; CHECK-NEXT:    add i32 {{.*}}, !dbg [[STEP]]
; CHECK:         br i1 {{.*}}, !llvm.loop [[LOOP:![0-9]+]]
; CHECK:         %bare.i = mul i32 {{.*}}, !dbg [[SECOND:![0-9]+]]

; CHECK-DAG: [[STEP]] = !DILocation(line: 2, scope: ![[#]], inlinedAt: [[IN_OUTER:![0-9]+]])
; CHECK-DAG: [[IN_OUTER]] = distinct !DILocation(line: 12, scope: ![[#]], inlinedAt: [[IN_MAIN:![0-9]+]])
; CHECK-DAG: [[IN_MAIN]] = distinct !DILocation(line: 21, scope: ![[#]])
; CHECK-DAG: [[LOOP]] = distinct !{[[LOOP]], [[START:![0-9]+]]}
; CHECK-DAG: [[START]] = !DILocation(line: 11, scope: ![[#]], inlinedAt: [[IN_MAIN]])
; CHECK-DAG: [[SECOND]] = !DILocation(line: 22, scope: ![[#]])

define internal i32 @step(i32 %x, i32 %by) alwaysinline !dbg !4 {
    #dbg_value(i32 %by, !7, !DIExpression(), !10)
  %y = add i32 %x, %by, !dbg !10
  ret i32 %y, !dbg !10
}

define internal i32 @outer(i32 %n) alwaysinline !dbg !5 {
entry:
  br label %loop, !dbg !11
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = call i32 @step(i32 %i, i32 %n), !dbg !12
  %more = icmp ult i32 %next, 100, !dbg !11
  br i1 %more, label %loop, label %done, !dbg !11, !llvm.loop !15
done:
  ret i32 %next, !dbg !11
}

define internal i32 @without_lines(i32 %x) alwaysinline {
  %bare = mul i32 %x, %x
  ret i32 %bare
}

define i32 @main(i32 %n) !dbg !6 {
  %a = call i32 @outer(i32 %n), !dbg !13
  %b = call i32 @without_lines(i32 %a), !dbg !14
  ret i32 %b
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: null)
!4 = distinct !DISubprogram(name: "step", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "outer", file: !1, line: 10, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DISubprogram(name: "main", file: !1, line: 20, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DILocalVariable(name: "by", arg: 2, scope: !4, file: !1, line: 1)
!10 = !DILocation(line: 2, scope: !4)
!11 = !DILocation(line: 11, scope: !5)
!12 = !DILocation(line: 12, scope: !5)
!13 = !DILocation(line: 21, scope: !6)
!14 = !DILocation(line: 22, scope: !6)
!15 = distinct !{!15, !11}
