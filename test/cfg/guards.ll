; A guard appears where DXC would clone a block, and nowhere else.
; RUN: waveopt %s -scopenested -scopenestinfo -analyze | FileCheck %s --check-prefix=NEST
; RUN: waveopt %s -scopenested -check-semantics -S | FileCheck %s --implicit-check-not=phi

declare void @wave(i32) convergent

; NEST:      entry
; NEST-NEXT: @If_Begin
; NEST-NEXT:     second
; NEST-NEXT: @If_End
; NEST-NEXT: dx.EndIfScope
; NEST-NEXT: dx.Guard
; NEST-NEXT: @If_Begin
; NEST-NEXT:     shared
; NEST-NEXT: @If_End
; NEST-NEXT: dx.EndIfScope
; NEST-NEXT: done

; CHECK-LABEL: define void @short_circuit(
; CHECK:      %dx.Taken.slot = alloca i1
; CHECK-NEXT: store i1 true, i1* %dx.Taken.slot
; CHECK:    second:
; CHECK-NEXT: store i1 %q, i1* %dx.Taken.slot
; CHECK:    dx.Guard:
; CHECK-NEXT: [[TAKEN:%.*]] = load i1, i1* %dx.Taken.slot
; CHECK-NEXT: br i1 [[TAKEN]], label %shared,
define void @short_circuit(i1 %p, i1 %q, i32* %typed) convergent {
entry:
  br i1 %p, label %second, label %shared
second:
  br i1 %q, label %shared, label %done
shared:
  call void @wave(i32 0)
  br label %done
done:
  ret void
}

; A break from within an if skips the rest of the case without a guard.
; CHECK-LABEL: define void @early_break(
; CHECK-NOT: dx.Guard
; CHECK-NOT: alloca
; CHECK: ret void
define void @early_break(i32 %x, i1 %p, i1 %q) convergent {
entry:
  switch i32 %x, label %done [ i32 0, label %case ]
case:
  br i1 %p, label %test, label %rest
test:
  br i1 %q, label %done, label %rest
rest:
  call void @wave(i32 1)
  br label %done
done:
  ret void
}

; Doubled edges and cases that go to the default vanish, and a dead block goes. `unreachable` ends an arm.
; CHECK-LABEL: define void @odd_edges(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br label %next{{$}}
; CHECK:        switch i32 %x, label %done [
; CHECK-NEXT:     i32 1, label %never
; CHECK-NEXT:     i32 4, label %never
; CHECK-NEXT:     i32 3, label %other
; CHECK-NEXT:   ]
; CHECK-NOT:  dead:
define void @odd_edges(i1 %p, i32 %x) {
entry:
  br i1 %p, label %next, label %next
next:
  switch i32 %x, label %done [ i32 1, label %never
                               i32 2, label %done
                               i32 3, label %other
                               i32 4, label %never ]
dead:
  br label %other
never:
  unreachable
other:
  ret void
done:
  ret void
}
