; RUN: waveopt %s -red -analyze | FileCheck %s --check-prefix=BEFORE
; RUN: waveopt %s -fix-irreducible -red -analyze | FileCheck %s --check-prefix=AFTER
; RUN: waveopt %s -fix-irreducible -check-semantics -S | FileCheck %s

; BEFORE: @two_entries is irreducible: the cycle through %a has another entry
; BEFORE: @natural is reducible
; AFTER: @two_entries is reducible
; AFTER: @natural is reducible

declare i32 @wave(i32) convergent

; CHECK-LABEL: define i32 @two_entries(
; CHECK:      irr.guard:
; CHECK-DAG:    %dx.Taken = phi i1 [ %p, %entry ], [ true, %b ]
; CHECK-DAG:    %x = phi i32 [ 0, %entry ], [ %next, %b ]
; CHECK:        br i1 %dx.Taken, label %a, label %b
; CHECK:        %y = phi i32 {{.*}}[ 1, %irr.guard ]
; CHECK:        br i1 %more, label %irr.guard, label %done
define i32 @two_entries(i1 %p) convergent {
entry:
  br i1 %p, label %a, label %b
a:
  %x = phi i32 [ 0, %entry ], [ %next, %b ]
  %seen = add i32 %x, 2
  br label %b
b:
  %y = phi i32 [ 1, %entry ], [ %seen, %a ]
  %lanes = call i32 @wave(i32 %y)
  %next = add i32 %y, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %a, label %done
done:
  ret i32 %lanes
}

; CHECK-LABEL: define void @natural(
; CHECK-NOT: irr.
define void @natural(i1 %p) {
entry:
  br label %head
head:
  br i1 %p, label %done, label %head
done:
  ret void
}
