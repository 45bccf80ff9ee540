; RUN: waveopt %s -passes=sroa -S | FileCheck %s

; Promoting the pointer leaves a debug record that names the global, so the global has to stay.

; CHECK: @g = internal global { i32, i32 }
; CHECK: #dbg_value(ptr @g,

@g = internal global { i32, i32 } { i32 1, i32 2 }

define i32 @f() !dbg !3 {
  %slot = alloca ptr
    #dbg_declare(ptr %slot, !5, !DIExpression(), !4)
  store ptr @g, ptr %slot
  %p = load ptr, ptr %slot
  %r = load i32, ptr %p
  ret i32 %r
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 2, scope: !3)
!5 = !DILocalVariable(name: "p", scope: !3, type: !DIBasicType(name: "pointer", size: 64))
