; RUN: waveopt %s -passes=early-cse | FileCheck %s

; NOTE: The callee touches no memory of its caller, but the call copies some.
declare i32 @pure(ptr byval(i32)) nounwind willreturn memory(none)

; CHECK-LABEL: define i32 @twice(
; CHECK-NEXT:  store i32 1, ptr %p
; CHECK-NEXT:  %a = call i32 @pure(
; CHECK-NEXT:  store i32 2, ptr %p
; CHECK-NEXT:  %b = call i32 @pure(
; CHECK-NEXT:  %r = sub i32 %a, %b
define i32 @twice(ptr %p) {
  store i32 1, ptr %p
  %a = call i32 @pure(ptr byval(i32) %p)
  store i32 2, ptr %p
  %b = call i32 @pure(ptr byval(i32) %p)
  %r = sub i32 %a, %b
  ret i32 %r
}
