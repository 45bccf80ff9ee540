; RUN: waveopt %s -passes=scalarizer,dce | FileCheck %s

; NOTE: %x may be poison, so it can stand for a poison lane but not for an undef one.

; CHECK-LABEL: define i32 @undefined(
; CHECK: select i1 %{{.*}}, i32 undef, i32 %x
define i32 @undefined(i32 %x, i32 %i) {
  %v = insertelement <2 x i32> undef, i32 %x, i32 0
  %r = extractelement <2 x i32> %v, i32 %i
  ret i32 %r
}

; CHECK-LABEL: define i32 @poisoned(
; CHECK-NEXT: ret i32 %x
define i32 @poisoned(i32 %x, i32 %i) {
  %v = insertelement <2 x i32> poison, i32 %x, i32 0
  %r = extractelement <2 x i32> %v, i32 %i
  ret i32 %r
}
