; RUN: waveopt %s -passes=dxil-gvn-hoist -verify-each -S | FileCheck %s
; RUN: waveopt %s -passes=gvn-hoist -disable-output -pass-remarks-missed=gvn-hoist 2>&1 | FileCheck %s --check-prefix=WHY

declare void @may_exit() nounwind memory(inaccessiblemem: readwrite)

; A chain goes up together, from every case of a switch. What one case lacks stays.
; CHECK-LABEL: @cases(
; CHECK: %a1 = mul
; CHECK-NEXT: %a2 = udiv
; CHECK-NEXT: switch
; CHECK: %a3 = xor
; CHECK: %b3 = xor
define i32 @cases(i32 %x, i32 %y) {
entry:
  switch i32 %x, label %a [ i32 1, label %b
                            i32 2, label %c
                            i32 3, label %b ]
a:
  %a1 = mul i32 %x, %y
  %a2 = udiv i32 %x, %a1
  %a3 = xor i32 %a2, 1
  ret i32 %a3
b:
  %b1 = mul i32 %y, %x
  %b2 = udiv i32 %x, %b1
  %b3 = xor i32 %b2, 1
  ret i32 %b3
c:
  %c1 = mul i32 %x, %y
  %c2 = udiv i32 %x, %c1
  ret i32 %c2
}

; The join of a lone `if` is an arm too.
; CHECK-LABEL: @lone_if(
; CHECK: %p1 = getelementptr
; CHECK-NEXT: br i1
; CHECK: %v1 = load
; CHECK: %v2 = load i32, ptr %p1
; WHY: %v1 = load {{.*}} a path to %join may change what it reads
define i32 @lone_if(i1 %c, ptr %base) {
entry:
  br i1 %c, label %then, label %join
then:
  %p1 = getelementptr i32, ptr %base, i32 4
  %v1 = load i32, ptr %p1
  %more = add i32 %v1, 1
  store i32 %more, ptr %p1
  br label %join
join:
  %p2 = getelementptr i32, ptr %base, i32 4
  %v2 = load i32, ptr %p2
  ret i32 %v2
}

; The call may be what keeps the division from trapping.
; CHECK-LABEL: @stops(
; CHECK: %s1 = add
; CHECK-NEXT: br i1
; CHECK-COUNT-2: = sdiv
; WHY: %q1 = sdiv {{.*}} it may trap
define i32 @stops(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  %s1 = add i32 %x, 1
  %q1 = sdiv i32 7, %s1
  ret i32 %q1
b:
  call void @may_exit()
  %s2 = add i32 %x, 1
  %q2 = sdiv i32 7, %s2
  ret i32 %q2
}

; The copy with more uses survives, under the first arm's name and with its flags combined.
; CHECK-LABEL: @busier_twin(
; CHECK: %first = add i32 %x, 1
; CHECK-NEXT: %next = xor i32 %first, 2
; CHECK-NEXT: br i1
; CHECK: %again = add
; CHECK: mul i32 %first, %next
define i32 @busier_twin(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  %first = add i32 %x, 1
  %next = xor i32 %first, 2
  %again = add i32 %x, 1
  ret i32 %next
b:
  %second = add nsw i32 %x, 1
  %later = xor i32 %second, 2
  %both = mul i32 %second, %later
  ret i32 %both
}
