; RUN: waveopt %s -passes=gvn-hoist | FileCheck %s

@g = global i32 0

declare i32 @pure(i1) nounwind willreturn memory(none)

; CHECK-LABEL: define i32 @volatile_in_second_arm(
; CHECK-NEXT:  br i1 %c
; CHECK:       %x = load i32, ptr @g
; CHECK:       %y = load volatile i32, ptr @g
define i32 @volatile_in_second_arm(i1 %c) {
  br i1 %c, label %a, label %b
a:
  %x = load i32, ptr @g
  ret i32 %x
b:
  %y = load volatile i32, ptr @g
  ret i32 %y
}

; CHECK-LABEL: define i32 @musttail_in_second_arm(
; CHECK-NEXT:  br i1 %c
; CHECK:       %y = musttail call i32 @pure(i1 %c)
define i32 @musttail_in_second_arm(i1 %c) {
  br i1 %c, label %a, label %b
a:
  %x = call i32 @pure(i1 %c)
  ret i32 %x
b:
  %y = musttail call i32 @pure(i1 %c)
  ret i32 %y
}
