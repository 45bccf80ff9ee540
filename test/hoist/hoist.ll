; RUN: waveopt %s -passes=hoist,verify-hoisted -check-semantics | FileCheck %s

; NOTE: Pure work leaves both arms and the loop. What may trap, reads memory or is convergent stays.

; CHECK-LABEL: define i32 @f(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %[[SUM:.*]] = add i32
; CHECK-NEXT:   %half = udiv i32 %[[SUM]], 2
; CHECK-NEXT:   br label %loop
; CHECK:      loop:
; CHECK-NEXT:   phi
; CHECK-NEXT:   %next = add i32 %i, 1
; CHECK:      then:
; CHECK-NEXT:   %trap = udiv i32 %half, %y
; CHECK-NEXT:   %wave = call i32 @wave(i32 %x)
; CHECK:      else:
; CHECK-NEXT:   %read = load
; CHECK-NEXT:   %both = add i32 %read, %[[SUM]]

declare i32 @wave(i32) convergent nounwind readnone

define i32 @f(i32 %x, i32 %y, i1 %c, i32* %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %else
then:
  %a = add nsw i32 %x, %y
  %half = udiv i32 %a, 2
  %trap = udiv i32 %half, %y
  %wave = call i32 @wave(i32 %x)
  br label %latch
else:
  %b = add i32 %y, %x
  %read = load i32, i32* %p
  %both = add i32 %read, %b
  br label %latch
latch:
  %r = phi i32 [ %wave, %then ], [ %both, %else ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %end
end:
  ret i32 %r
}
