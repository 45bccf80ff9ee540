; RUN: waveopt %s -passes=licm -verify-each -S | FileCheck %s
; RUN: waveopt %s -passes=licm -disable-output -pass-remarks-missed=licm -stats 2>&1 | FileCheck %s --check-prefix=WHY

@a = global i32 0
@b = global i32 0

declare void @may_exit() nounwind memory(inaccessiblemem: readwrite)
declare i32 @ballot(i32) convergent nounwind willreturn memory(none)

; Each value leaves as many loops as it can, in one run.
; CHECK-LABEL: @nest(
; CHECK: entry:
; CHECK-NEXT: %far = mul
; CHECK-NEXT: %by7 = udiv
; CHECK: outer:
; CHECK: %near = add
; CHECK: inner:
; CHECK: %j.next = add
define i32 @nest(i32 %x, i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %j.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %far = mul i32 %x, %x
  %by7 = udiv i32 %far, 7
  %near = add i32 %by7, %i
  %j.next = add i32 %j, %near
  %again = icmp ult i32 %j.next, 9
  br i1 %again, label %inner, label %latch
latch:
  %more = icmp ult i32 %j.next, %n
  br i1 %more, label %outer, label %done
done:
  ret i32 %j.next
}

; A division leaves only if the first iteration is sure to reach it, and then not past the loop's guard.
; CHECK-LABEL: @traps(
; CHECK: br i1 %enter
; CHECK: loop.preheader:
; CHECK-NEXT: %sure = udiv
; CHECK-NEXT: br label %loop
; CHECK: guarded:
; CHECK-NEXT: %maybe = udiv
; CHECK-NEXT: %overflows = sdiv
; CHECK-NEXT: %unknown = load
; CHECK: call void @may_exit
; CHECK-NEXT: %late = urem
; WHY: %maybe = udiv {{.*}} it may trap
define i32 @traps(i32 %x, i32 %y, i1 %enter, i1 %c, ptr %p) {
entry:
  br i1 %enter, label %loop, label %done
loop:
  %sure = udiv i32 %x, %y
  br i1 %c, label %guarded, label %latch
guarded:
  %maybe = udiv i32 %y, %x
  %overflows = sdiv i32 %x, -1
  %unknown = load i32, ptr %p
  br label %latch
latch:
  call void @may_exit()
  %late = urem i32 %x, %y
  br i1 %c, label %loop, label %done
done:
  ret i32 0
}

; A load leaves unless the loop may write its object. Speculated, it loses what the branch promised.
; CHECK-LABEL: @loads(
; CHECK: %other = load i32, ptr @a{{(, align 4)?$}}
; CHECK: loop:
; CHECK: %same = load i32, ptr @b
; CHECK: spin:
; CHECK-NEXT: %before = load
; CHECK-NEXT: %watched = load volatile
; WHY: %same = load {{.*}} may change what it reads
define void @loads(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %body, label %done
body:
  %other = load i32, ptr @a, !noundef !{}
  %same = load i32, ptr @b
  %sum = add i32 %other, %same
  store i32 %sum, ptr @b
  br label %loop
done:
  br label %spin
spin:
  %before = load i32, ptr @b
  %watched = load volatile i32, ptr @a
  br label %spin
}

; CHECK-LABEL: @convergent(
; CHECK: loop:
; CHECK-NEXT: call i32 @ballot
; WHY: @ballot{{.*}} it is convergent
; WHY: 5 {{.*}}instructions hoisted
define i32 @convergent(i32 %x, i1 %c) {
entry:
  br label %loop
loop:
  %votes = call i32 @ballot(i32 %x)
  br i1 %c, label %loop, label %done
done:
  ret i32 %votes
}
