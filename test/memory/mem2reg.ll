; RUN: waveopt %s -mem2reg -check-semantics -S | FileCheck %s

declare void @use(ptr)
declare void @llvm.lifetime.start.p0(ptr)

; A phi stands only where a load needs it.
; CHECK-LABEL: define i32 @sum(
; CHECK-NOT:  alloca
; CHECK:      head:
; CHECK-NEXT:   %i.0 = phi i32 [ 0, %entry ], [ %next, %head ]
; CHECK-NEXT:   %next = add i32 %i.0, 1
; CHECK:        ret i32 %next
define i32 @sum() {
entry:
  %i = alloca i32
  %scratch = alloca i32
  call void @llvm.lifetime.start.p0(ptr %i)
  store i32 0, ptr %i
  br label %head
head:
  %old = load i32, ptr %i
  store i32 %old, ptr %scratch
  %copy = load i32, ptr %scratch
  %next = add i32 %copy, 1
  store i32 %next, ptr %i
  %more = icmp ult i32 %next, 5
  br i1 %more, label %head, label %done
done:
  %r = load i32, ptr %i
  ret i32 %r
}

; CHECK-LABEL: define i32 @through_a_pointer(
; CHECK-NEXT:   ret i32 4
define i32 @through_a_pointer() {
  %x = alloca i32
  %p = alloca ptr
  store ptr %x, ptr %p
  %q = load ptr, ptr %p
  store i32 4, ptr %q
  %r = load i32, ptr %x
  ret i32 %r
}

; CHECK-LABEL: define void @kept(
; CHECK-NEXT:   %escapes = alloca
; CHECK-NEXT:   %volatile = alloca
; CHECK-NEXT:   %punned = alloca
define void @kept() {
  %escapes = alloca i32
  %volatile = alloca i32
  %punned = alloca i32
  store i32 0, ptr %escapes
  call void @use(ptr %escapes)
  store volatile i32 1, ptr %volatile
  store float 1.0, ptr %punned
  ret void
}
