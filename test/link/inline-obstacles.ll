; RUN: waveopt %s -passes=always-inline -pass-remarks-missed=always-inline -o %t.ll 2>&1 | FileCheck %s --check-prefix=WHY
; RUN: FileCheck %s < %t.ll

; WHY-DAG: @recursive is not inlined: it is recursive
; WHY-DAG: @variadic is not inlined: it is variadic
; WHY-DAG: @weak is not inlined: linking may replace its definition
; WHY-DAG: @growing is not inlined: it allocates stack space at run time
; WHY-DAG: @taken is not inlined: the call has another type than the function

define internal void @recursive() alwaysinline {
  call void @recursive()
  ret void
}

define internal void @variadic(...) alwaysinline {
  ret void
}

define weak void @weak() alwaysinline {
  ret void
}

define internal void @growing(i32 %n) alwaysinline {
  %bytes = alloca i8, i32 %n
  ret void
}

define internal void @inner() alwaysinline {
  ret void
}

; A function whose address is taken stays, with its own calls inlined.
; CHECK-NOT:   @inner
; CHECK-LABEL: define internal void @taken()
; CHECK-NEXT:    ret void
define internal void @taken() alwaysinline {
  call void @inner()
  ret void
}

; Calling itself through its argument must not make the pass go round for ever.
define internal void @apply(ptr %f) alwaysinline {
  call void %f(ptr %f)
  ret void
}

; CHECK-LABEL: define void @main(
; CHECK-NEXT:    call void @recursive()
; CHECK-NEXT:    call void (...) @variadic(i32 1)
; CHECK-NEXT:    call void @weak()
; CHECK-NEXT:    call void @growing(i32 %n)
; CHECK-NEXT:    call void @taken(i32 0)
; CHECK-NEXT:    call void @apply(ptr @apply)
; CHECK-NEXT:    ret void
define void @main(i32 %n) {
  call void @recursive()
  call void (...) @variadic(i32 1)
  call void @weak()
  call void @growing(i32 %n)
  call void @taken(i32 0)
  call void @taken()
  call void @apply(ptr @apply)
  ret void
}
