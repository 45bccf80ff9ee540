; The input is verified unless that is turned off.
; RUN: not waveopt %s 2>&1 | FileCheck %s
; RUN: not waveopt %s -disable-verify -verify 2>&1 | FileCheck %s --check-prefix=PASS
; RUN: waveopt %s -disable-verify | FileCheck %s --check-prefix=OFF

; CHECK: verify.ll
; CHECK: %late
; PASS: pass `verify`
; OFF: ret i32 %early
define i32 @f() {
  %early = add i32 %late, 1
  %late = add i32 1, 1
  ret i32 %early
}
