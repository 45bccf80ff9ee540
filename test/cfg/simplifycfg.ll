; RUN: waveopt %s -simplifycfg -check-semantics -S | FileCheck %s

declare void @effect(i32)

; CHECK-LABEL: define i32 @diamond(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %more = add i32 %x, 1
; CHECK-NEXT:   %r = select i1 %p, i32 %more, i32 7
; CHECK-NEXT:   ret i32 %r
define i32 @diamond(i1 %p, i32 %x) {
entry:
  br i1 %p, label %yes, label %no
yes:
  %more = add i32 %x, 1
  br label %join
no:
  br label %join
join:
  %r = phi i32 [ %more, %yes ], [ 7, %no ]
  ret i32 %r
}

; CHECK-LABEL: define i32 @may_trap(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %nonzero
define i32 @may_trap(i1 %nonzero, i32 %x) {
entry:
  br i1 %nonzero, label %divide, label %join
divide:
  %part = udiv i32 100, %x
  br label %join
join:
  %r = phi i32 [ %part, %divide ], [ 0, %entry ]
  ret i32 %r
}

; CHECK-LABEL: define i32 @marked_branch(
; CHECK-NOT: select
; CHECK: !dx.controlflow.hints
define i32 @marked_branch(i1 %p) {
entry:
  br i1 %p, label %yes, label %join, !dx.controlflow.hints !0
yes:
  br label %join
join:
  %r = phi i32 [ 1, %yes ], [ 2, %entry ]
  ret i32 %r
}

; CHECK-LABEL: define void @constants(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @effect(i32 2)
; CHECK-NEXT:   ret void
define void @constants() {
entry:
  br i1 false, label %one, label %pick
pick:
  %key = phi i32 [ 5, %entry ]
  switch i32 %key, label %one [ i32 5, label %two ]
one:
  call void @effect(i32 1)
  ret void
two:
  call void @effect(i32 2)
  ret void
}

; CHECK-LABEL: define void @one_case(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %cond = icmp eq i32 %x, 3
; CHECK-NEXT:   br i1 %cond, label %work, label %done
define void @one_case(i32 %x) {
entry:
  switch i32 %x, label %done [ i32 1, label %empty
                               i32 3, label %work ]
empty:
  br label %done
work:
  call void @effect(i32 3)
  br label %done
done:
  ret void
}

!0 = distinct !{!0, !"dx.controlflow.hints", i32 1}
