; RUN: waveopt %s -passes=adce -verify-each -S | FileCheck %s

declare void @effect()

; A dead nest of branches goes. A loop stays, since it may never end, but its dead sum goes.
; CHECK-LABEL: @dead(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %join
; CHECK-NOT: {{%sum|%unused|inner:}}
; CHECK: br i1 %more, label %loop
define void @dead(i1 %c, i1 %d, i32 %n) {
entry:
  br i1 %c, label %inner, label %join
inner:
  br i1 %d, label %deep, label %join
deep:
  br label %join
join:
  %unused = phi i32 [ 0, %entry ], [ 1, %inner ], [ 2, %deep ]
  br label %loop
loop:
  %i = phi i32 [ 0, %join ], [ %next, %loop ]
  %sum = phi i32 [ %unused, %join ], [ %sum.next, %loop ]
  %sum.next = add i32 %sum, %i
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Both branches decide whether the join with the call runs, although neither is its only way in.
; CHECK-LABEL: @decides_a_join(
; CHECK-COUNT-2: br i1
define void @decides_a_join(i1 %c, i1 %d) {
entry:
  br i1 %c, label %work, label %second
second:
  br i1 %d, label %work, label %done
work:
  call void @effect()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @chooses_a_value(
; CHECK: br i1
define i32 @chooses_a_value(i1 %c) {
entry:
  br i1 %c, label %a, label %join
a:
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ 1, %a ]
  ret i32 %r
}

; CHECK-LABEL: @may_hang(
; CHECK: br i1
define void @may_hang(i1 %c) {
entry:
  br i1 %c, label %forever, label %done
forever:
  br label %forever
done:
  ret void
}
