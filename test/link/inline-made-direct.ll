; RUN: waveopt %s -passes=always-inline | FileCheck %s

; Inlining @apply makes its call direct. Nothing has checked that call, so it stays in each later copy too.
define internal i32 @apply(ptr %f) alwaysinline {
  %r = call i32 %f() alwaysinline
  ret i32 %r
}

define weak i32 @replaceable() {
  ret i32 1
}

define i32 @passes_weak() alwaysinline {
  %r = call i32 @apply(ptr @replaceable)
  ret i32 %r
}

define i32 @passes_itself() alwaysinline {
  %r = call i32 @apply(ptr @passes_itself)
  ret i32 %r
}

; CHECK-LABEL: define i32 @main()
; CHECK-NEXT:    [[A:%.*]] = call i32 @replaceable()
; CHECK-NEXT:    [[B:%.*]] = call i32 @passes_itself()
; CHECK-NEXT:    %sum = add i32 [[A]], [[B]]
define i32 @main() {
  %a = call i32 @passes_weak()
  %b = call i32 @passes_itself()
  %sum = add i32 %a, %b
  ret i32 %sum
}
