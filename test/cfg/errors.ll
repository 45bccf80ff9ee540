; What cannot be nested, and what is no nest, gets an error that names the function, the block and the cause.
; RUN: split-file %s %t
; RUN: not waveopt %t/invoke.ll -scopenested 2>&1 | FileCheck %s --check-prefix=EDGES -DOP=invoke
; RUN: not waveopt %t/indirectbr.ll -scopenested 2>&1 | FileCheck %s --check-prefix=EDGES -DOP=indirectbr
; RUN: not waveopt %t/callbr.ll -scopenested 2>&1 | FileCheck %s --check-prefix=EDGES -DOP=callbr
; RUN: not waveopt %t/indirectbr.ll -fix-irreducible 2>&1 | FileCheck %s --check-prefix=EDGES -DOP=indirectbr
; RUN: not waveopt %t/token.ll -scopenested 2>&1 | FileCheck %s --check-prefix=TOKEN
; RUN: not waveopt %t/plain.ll -scopenestinfo 2>&1 | FileCheck %s --check-prefix=PLAIN
; RUN: not waveopt %t/cycle.ll -scopenestinfo 2>&1 | FileCheck %s --check-prefix=CYCLE
; RUN: not waveopt %t/two-ends.ll -scopenestinfo 2>&1 | FileCheck %s --check-prefix=ENDS
; RUN: not waveopt %t/stray.ll -scopenestinfo 2>&1 | FileCheck %s --check-prefix=STRAY
; RUN: not waveopt %t/unknown.ll -scopenestinfo 2>&1 | FileCheck %s --check-prefix=UNKNOWN

; The pass replaces annotations that are wrong.
; RUN: waveopt %t/two-ends.ll -scopenested -scopenestinfo -analyze | FileCheck %s --check-prefix=MENDED
; RUN: waveopt %t/unknown.ll -scopenested -scopenestinfo -analyze | FileCheck %s --check-prefix=MENDED

; EDGES: error: {{.*}}@f{{.*}}block %entry ends in `[[OP]]`
; TOKEN: error: {{.*}}@f{{.*}}a token made in it is used after it: %token = call token
; PLAIN: error: {{.*}}block %entry branches several ways but has no `dx.BranchKind`; run `scopenested` first
; CYCLE: error: {{.*}}block %spin is reached a second time
; ENDS: error: {{.*}}block %second is a second IfEnd for one scope
; STRAY: error: {{.*}}block %exit is marked LoopExit, but is not reached from directly within such a scope
; UNKNOWN: error: {{.*}}block %entry has a `dx.BranchKind` that is not one integer from 0 to 14
; MENDED: @TopLevel_End

;--- invoke.ll
declare void @g()
define void @f() personality ptr @g {
entry:
  invoke void @g() to label %done unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  resume i32 %caught
done:
  ret void
}
;--- indirectbr.ll
define void @f(ptr %target) {
entry:
  indirectbr ptr %target, [label %a, label %b]
a:
  br label %b
b:
  br label %a
}
;--- callbr.ll
define void @f() {
entry:
  callbr void asm "", "!i"() to label %a [label %b]
a:
  ret void
b:
  ret void
}
;--- token.ll
declare token @llvm.experimental.convergence.anchor()
declare void @wave() convergent
define void @f(i1 %p, i1 %q) convergent {
entry:
  br label %head
head:
  br i1 %p, label %early, label %body
body:
  %token = call token @llvm.experimental.convergence.anchor()
  br i1 %q, label %late, label %head
early:
  ret void
late:
  call void @wave() [ "convergencectrl"(token %token) ]
  ret void
}
;--- plain.ll
define void @f(i1 %p) {
entry:
  br i1 %p, label %a, label %b
a:
  ret void
b:
  ret void
}
;--- cycle.ll
define void @f() {
entry:
  br label %spin
spin:
  br label %spin
}
;--- two-ends.ll
define void @f(i1 %p) {
entry:
  br i1 %p, label %first, label %second, !dx.BranchKind !0
first:
  br label %done, !dx.BranchKind !1
second:
  br label %done, !dx.BranchKind !1
done:
  ret void
}
!0 = !{i32 1}
!1 = !{i32 2}
;--- stray.ll
define void @f() {
entry:
  br label %exit
exit:
  ret void, !dx.BranchKind !0
}
!0 = !{i32 9}
;--- unknown.ll
define void @f() {
entry:
  ret void, !dx.BranchKind !0
}
!0 = !{i32 15}
