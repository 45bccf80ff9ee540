; What simplifycfg must leave alone so that the same lanes run each convergent call together.
; RUN: waveopt %s -simplifycfg -check-semantics -S | FileCheck %s

declare void @wave(i32) convergent
declare void @effect(i32) nounwind

; Folding the branch would move the call after the loop, where all lanes run it at once.
; CHECK-LABEL: define void @waterfall(
; CHECK: call void @wave(
; CHECK-NEXT: br i1 true
define void @waterfall(i32 %x) convergent {
entry:
  %turn = and i32 %x, 3
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ], [ %next, %work ]
  %next = add i32 %i, 1
  %mine = icmp eq i32 %i, %turn
  br i1 %mine, label %work, label %head
work:
  call void @wave(i32 0)
  br i1 true, label %done, label %head
done:
  ret void
}

; CHECK-LABEL: define void @not_convergent(
; CHECK: call void @effect(
; CHECK-NEXT: ret void
define void @not_convergent(i32 %x) {
entry:
  %turn = and i32 %x, 3
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ], [ %next, %work ]
  %next = add i32 %i, 1
  %mine = icmp eq i32 %i, %turn
  br i1 %mine, label %work, label %head
work:
  call void @effect(i32 0)
  br i1 true, label %done, label %head
done:
  ret void
}

; This loop never had a second iteration.
; CHECK-LABEL: define void @once(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @wave(
; CHECK-NEXT:   ret void
define void @once() convergent {
entry:
  br label %head
head:
  call void @wave(i32 1)
  br i1 false, label %head, label %done
done:
  ret void
}

; Without its empty header, the outer loop would become one with the inner.
; CHECK-LABEL: define void @two_loops(
; CHECK: outer:
; CHECK: inner:
define void @two_loops(i32 %x) convergent {
entry:
  br label %outer
outer:
  %start = phi i32 [ 0, %entry ], [ %next, %latch ]
  br label %inner
inner:
  %i = phi i32 [ %start, %outer ], [ %next, %inner ]
  call void @wave(i32 2)
  %next = add i32 %i, 1
  %bits = lshr i32 %x, %i
  %odd = trunc i32 %bits to i1
  %young = icmp ult i32 %i, 6
  %stay = and i1 %odd, %young
  br i1 %stay, label %inner, label %latch
latch:
  br i1 %young, label %outer, label %done
done:
  ret void
}
