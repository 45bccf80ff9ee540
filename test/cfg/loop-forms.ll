; RUN: waveopt %s -loop-simplify -lcssa -check-semantics -S | FileCheck %s

; CHECK:      head.preheader:
; CHECK-NEXT:   %i.ph = phi i32 [ 0, %entry ], [ 1, %other ]
; CHECK:      head:
; CHECK-NEXT:   %i = phi i32 [ %i.ph, %head.preheader ], [ %i.be, %head.backedge ]
; CHECK:      head.backedge:
; CHECK-NEXT:   %i.be = phi i32 [ %next, %body ], [ %far, %skip ]
; CHECK:      done.loopexit:
; CHECK-NEXT:   %next.lcssa = phi i32 [ %next, %head ]
; CHECK:      done:
; CHECK-NEXT:   %r = phi i32 [ -1, %other ], [ %next.lcssa, %done.loopexit ]
define i32 @f(i1 %p, i1 %q, i1 %s) {
entry:
  br i1 %p, label %head, label %other
other:
  br i1 %q, label %head, label %done
head:
  %i = phi i32 [ 0, %entry ], [ 1, %other ], [ %next, %body ], [ %far, %skip ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %body, label %done
body:
  br i1 %s, label %head, label %skip
skip:
  %far = add i32 %i, 3
  br label %head
done:
  %r = phi i32 [ -1, %other ], [ %next, %head ]
  ret i32 %r
}
