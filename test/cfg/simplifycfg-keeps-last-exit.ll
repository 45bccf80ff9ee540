; DXIL allows no loop without an exit, so a valid shader keeps the last one even if it is never taken.
; RUN: waveopt %s -passes=simplifycfg -S | FileCheck %s

; CHECK: br i1 true, label %forever, label %done
; CHECK-NOT: br i1 false
define void @main(i1 %again) {
entry:
  br i1 %again, label %forever, label %once
forever:
  br i1 true, label %forever, label %done
once:
  br i1 false, label %once, label %done
done:
  ret void
}

!dx.shaderModel = !{!0}
!0 = !{!"ps", i32 6, i32 0}
