; Runs are numbered in function order, whatever the threads do, and those past the limit are skipped.
; RUN: waveopt %s -dce -hlsl-passes-pause -opt-bisect-limit=1 -j4 2>&1 | FileCheck %s

; CHECK:      BISECT: running pass (1) dce on first
; CHECK-NEXT: BISECT: NOT running pass (2) dce on second
; CHECK-NEXT: BISECT: NOT running pass (3) hlsl-passes-pause on [module]

; CHECK:      @first
; CHECK-NEXT:   ret void
define void @first(i32 %x) {
  %dead = add i32 %x, 1
  ret void
}

; CHECK:      @second
; CHECK-NEXT:   %dead = add
define void @second(i32 %x) {
  %dead = add i32 %x, 1
  ret void
}
