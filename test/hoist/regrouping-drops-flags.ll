; In a loop, (i + a) + b never wraps although a + b does, and i + 5 has the sign of 100 although i is negative.
; If licm regroups either to hoist a part, nsw and samesign are dropped; the invariant xor is hoisted.
; See https://github.com/llvm/llvm-project/pull/200344
; RUN: waveopt %s -passes=licm -verify-each -S | FileCheck %s
; RUN: waveopt %s -passes=licm -o %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines
; PRINTS: 3000 107 106
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: {{nsw|br label}}
; CHECK: = xor i32
; CHECK-NOT: nsw
; CHECK: br label
; CHECK-LABEL: define i32 @g(
; CHECK-NOT: icmp samesign {{.*}}, 95
; CHECK-LABEL: define i32 @main(

define i32 @f(i32 %start, i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %near = add nsw i32 %i, %a
  %far = add nsw i32 %near, %b
  %wide = sext i32 %far to i64
  %total = add i64 %sum, %wide
  %stride = xor i32 %a, %b
  %next = add i32 %i, %stride
  %left = sub i32 %next, %start
  %more = icmp ult i32 %left, 3
  br i1 %more, label %loop, label %done
done:
  %millions = sdiv i64 %total, 1000000
  %r = trunc i64 %millions to i32
  ret i32 %r
}

define i32 @g(i32 %start) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %next = add i32 %i, 10
  %shifted = add nsw i32 %i, 5
  %more = icmp samesign slt i32 %shifted, 100
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 -2000000000, i32 1500000000, i32 1500000001)
  %r1 = call i32 @g(i32 -3)
  %r2 = call i32 @g(i32 96)
  %text = getelementptr [10 x i8], [10 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2)
  ret i32 0
}
