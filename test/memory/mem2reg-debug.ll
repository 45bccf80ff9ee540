; A variable that was declared in a slot is described by each value it takes, in the input's own form.
; RUN: split-file %s %t
; RUN: waveopt %t/record.ll -mem2reg -S | FileCheck %s --check-prefix=RECORD --implicit-check-not=dbg_declare
; RUN: waveopt %t/dxil.ll -mem2reg -S | FileCheck %s --check-prefix=DXIL

; RECORD:      #dbg_value(i32 1, [[X:![0-9]+]],
; RECORD:      #dbg_value(i32 2, [[X]],
; RECORD:      %x.0 = phi
; RECORD-NEXT: #dbg_value(i32 %x.0, [[X]],
; DXIL-NOT: call void @llvm.dbg.declare
; DXIL:     call void @llvm.dbg.value(metadata i32 1, i64 0, metadata !
; DXIL:     declare void @llvm.dbg.value(metadata, i64, metadata, metadata)

;--- record.ll
define i32 @f(i1 %p) !dbg !2 {
entry:
  %x = alloca i32
    #dbg_declare(ptr %x, !3, !DIExpression(), !4)
  store i32 1, ptr %x
  br i1 %p, label %set, label %done
set:
  store i32 2, ptr %x
  br label %done
done:
  %r = load i32, ptr %x
  ret i32 %r
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!5}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
!3 = !DILocalVariable(name: "x", scope: !2)
!4 = !DILocation(line: 1, scope: !2)
!5 = !{i32 2, !"Debug Info Version", i32 3}
;--- dxil.ll
target triple = "dxil-ms-dx"
define i32 @f() {
  %x = alloca i32
  call void @llvm.dbg.declare(metadata i32* %x, metadata !1, metadata !2), !dbg !3
  store i32 1, i32* %x
  %r = load i32, i32* %x
  ret i32 %r
}
declare void @llvm.dbg.declare(metadata, metadata, metadata) nounwind readnone
!0 = !DISubprogram(name: "f", isDefinition: true, function: i32 ()* @f)
!1 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "x", scope: !0)
!2 = !DIExpression()
!3 = !DILocation(line: 1, scope: !0)
