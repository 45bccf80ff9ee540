; A loop's hint follows its back edge, and a branch keeps its own.
; RUN: waveopt %s -passes=scopenested -S | FileCheck %s --check-prefixes=CHECK,NESTED --implicit-check-not=llvm.loop
; RUN: waveopt %s -passes=loop-simplify -S | FileCheck %s --check-prefixes=CHECK,SIMPLE --implicit-check-not=llvm.loop

; CHECK:       br i1 %p, {{.*}}!dx.controlflow.hints
; NESTED:      dx.LoopLatch:
; SIMPLE:      head.backedge:
; CHECK-NEXT:  br label %head, {{.*}}!llvm.loop [[HINT:![0-9]+]]
; CHECK:       [[HINT]] = distinct !{[[HINT]]}
define void @f(i1 %p, i1 %q) {
entry:
  br label %head
head:
  br i1 %p, label %again, label %test, !dx.controlflow.hints !1
again:
  br label %head, !llvm.loop !0
test:
  br i1 %q, label %head, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !"dx.controlflow.hints", i32 1}
