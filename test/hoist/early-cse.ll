; RUN: waveopt %s -passes=early-cse -verify-each -S | FileCheck %s

@g = global [8 x i32] zeroinitializer
@h = global i32 0

declare void @use(...)
declare void @keep(...) nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; The survivor keeps what holds for both, and `dx.precise` from either.
; CHECK-LABEL: @merged(
; CHECK-NEXT: %a = add nuw i32 %x, %y
; CHECK-NEXT: %c = icmp slt
; CHECK-NEXT: %f = fmul float %r, %r, !dx.precise
; CHECK-NEXT: %l = load i32, ptr %p, align 2{{$}}
; CHECK-NEXT: @use(i32 %a, i32 %a, i1 %c, i1 %c, float %f, float %f, i32 %l, i32 %l)
define void @merged(i32 %x, i32 %y, float %r, ptr %p) {
  %a = add nuw nsw i32 %x, %y
  %b = add nuw i32 %y, %x
  %c = icmp slt i32 %x, %y
  %d = icmp sgt i32 %y, %x
  %f = fmul fast float %r, %r
  %e = fmul float %r, %r, !dx.precise !{i32 1}
  %l = load i32, ptr %p, align 4, !range !{i32 0, i32 9}
  %m = load i32, ptr %p, align 2
  call void (...) @use(i32 %a, i32 %b, i1 %c, i1 %d, float %f, float %e, i32 %l, i32 %m)
  ret void
}

; A neighbouring element and another object leave a value alone; an overlapping or unknown one does not.
; CHECK-LABEL: @aliasing(
; CHECK: @keep(i32 1, i32 %overlapped, i32 %anywhere)
define void @aliasing(i32 %i, i32 %j) {
  %p = getelementptr [8 x i32], ptr @g, i32 0, i32 %i
  %next = add i32 %i, 1
  %q = getelementptr [8 x i32], ptr @g, i32 0, i32 %next
  store i32 1, ptr %p
  store i32 2, ptr %q
  store i32 3, ptr @h
  %kept = load i32, ptr %p
  %last = getelementptr i8, ptr %p, i32 3
  store i8 4, ptr %last
  %overlapped = load i32, ptr %p
  %r = getelementptr [8 x i32], ptr @g, i32 0, i32 %j
  store i32 5, ptr %r
  %anywhere = load i32, ptr %q
  call void (...) @keep(i32 %kept, i32 %overlapped, i32 %anywhere)
  ret void
}

; A call can write only an alloca whose address has escaped.
; CHECK-LABEL: @escapes(
; CHECK: @keep(i32 1, i32 %b, i32 %c)
define void @escapes() {
  %private = alloca i32
  %escaped = alloca i32
  %filled = alloca i32
  store i32 1, ptr %private
  store i32 2, ptr %escaped
  store i32 3, ptr %filled
  call void (...) @use(ptr %escaped)
  call void @llvm.memset.p0.i64(ptr %filled, i8 0, i64 4, i1 false)
  %a = load i32, ptr %private
  %b = load i32, ptr %escaped
  %c = load i32, ptr %filled
  call void (...) @keep(i32 %a, i32 %b, i32 %c)
  ret void
}

; A write through a select counts at the join, although the select is gone by then.
; CHECK-LABEL: @joins(
; CHECK: @keep(i32 %changed, i32 7)
define void @joins(i1 %c) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 6, ptr %a
  store i32 7, ptr %b
  br i1 %c, label %write, label %join
write:
  %p = select i1 %c, ptr %a, ptr @h
  store i32 8, ptr %p
  br label %join
join:
  %changed = load i32, ptr %a
  %same = load i32, ptr %b
  call void (...) @keep(i32 %changed, i32 %same)
  ret void
}

; CHECK-LABEL: @stores(
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: %seen = load i32, ptr %q
; CHECK-NEXT: store i32 3, ptr %p
; CHECK-NEXT: store volatile i32 4
; CHECK-NEXT: store volatile i32 4
define i32 @stores(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  %seen = load i32, ptr %q
  store i32 %seen, ptr %q
  store i32 3, ptr %p
  store volatile i32 4, ptr %p
  store volatile i32 4, ptr %p
  ret i32 %seen
}

; CHECK-LABEL: @decided(
; CHECK: ret i1 false
; CHECK: ret i1 %c
define i1 @decided(i32 %x, i1 %d) {
entry:
  %c = icmp eq i32 %x, 3
  br i1 %c, label %join, label %no
no:
  %again = icmp eq i32 %x, 3
  br i1 %d, label %join, label %leave
leave:
  ret i1 %again
join:
  %unknown = icmp eq i32 %x, 3
  ret i1 %unknown
}
