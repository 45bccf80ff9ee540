; RUN: waveopt %s -passes=always-inline -check-semantics | FileCheck %s --implicit-check-not=@twice --implicit-check-not=@clamp
; RUN: waveopt %s -passes='always-inline<all>' | FileCheck %s --check-prefix=ALL

%Pair = type { i32, i32 }

define internal i32 @twice(i32 %x) alwaysinline {
  %sum = add i32 %x, %x
  ret i32 %sum
}

define internal i32 @clamp(i32 %x) alwaysinline {
entry:
  %slot = alloca i32
  store i32 %x, ptr %slot, !noalias !0
  %low = icmp slt i32 %x, 0
  br i1 %low, label %zero, label %same
zero:
  ret i32 0
same:
  %kept = tail call i32 @read(ptr %slot)
  %doubled = call i32 @twice(i32 %kept)
  ret i32 %doubled
}

define i32 @read(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @never(i32 %x) noinline {
  ret i32 %x
}

; An exported function is inlined, and stays.
; CHECK-LABEL: define i32 @clear(
define i32 @clear(ptr byval(%Pair) align 8 %copy) alwaysinline {
  %old = load i32, ptr %copy
  store i32 0, ptr %copy
  ret i32 %old
}

; CHECK-LABEL: define i32 @straight(
; CHECK-NEXT:    [[FIRST:%sum.i[.0-9]*]] = add i32 %x, %x
; CHECK-NEXT:    [[SECOND:%sum.i[.0-9]*]] = add i32 [[FIRST]], [[FIRST]]
; CHECK-NEXT:    ret i32 [[SECOND]]
define i32 @straight(i32 %x) {
  %a = call i32 @twice(i32 %x)
  %b = call i32 @twice(i32 %a)
  ret i32 %b
}

; The slot moves out of the loop, the returns meet in a phi, and the loop's phi follows its split block.
; CHECK-LABEL: define i32 @in_loop(
; CHECK-NEXT:  entry:
; CHECK-NEXT:    %slot.i = alloca i32
; CHECK:         %i = phi i32 [ -2, %entry ], [ %next, %clamp.exit ]
; CHECK-NEXT:    store i32 %i, ptr %slot.i{{(, align 4)?$}}
; CHECK:         %kept.i = call i32 @read(ptr %slot.i)
; CHECK:       clamp.exit:
; CHECK-NEXT:    %r = phi i32 [ 0, %zero.i ], [ %sum.i, %same.i ]
define i32 @in_loop(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ -2, %entry ], [ %next, %loop ]
  %r = call i32 @clamp(i32 %i)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %r
}

; CHECK-LABEL: define i32 @by_value(
; CHECK-NEXT:    [[COPY:%[0-9]+]] = alloca %Pair, align 8
; CHECK:         call void @llvm.memcpy.p0.p0.i64(ptr [[COPY]], ptr %pair, i64 8, i1 false)
; CHECK:         store i32 0, ptr [[COPY]]
define i32 @by_value(i32 %x) {
  %pair = alloca %Pair, align 8
  store i32 %x, ptr %pair
  %first = call i32 @clear(ptr byval(%Pair) align 8 %pair)
  %again = load i32, ptr %pair
  %sum = add i32 %first, %again
  ret i32 %sum
}

; CHECK-LABEL: define i32 @marked_calls(
; CHECK:         call i32 @read(ptr %p){{$}}
; CHECK-NEXT:    %v.i = load i32, ptr %p
; CHECK-NEXT:    call i32 @clear(
; ALL-LABEL: define i32 @marked_calls(
; ALL-NOT:       @read
; ALL:           call i32 @clear(
; ALL-NEXT:      call i32 @never(
define i32 @marked_calls() {
  %p = alloca %Pair, align 8
  store i32 7, ptr %p
  %a = call i32 @read(ptr %p)
  %b = call i32 @read(ptr %p) alwaysinline
  %c = call i32 @clear(ptr byval(%Pair) align 8 %p) noinline
  %d = call i32 @never(i32 %b)
  ret i32 %d
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
