; RUN: waveopt %s -passes=scalarizer,dce -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; A shuffle is written above the loop phi that it reads, and one of its lanes comes from an extractelement.
; Every lane is defined before its use and none refers to a deleted value.

; PRINTS: 10203 30106 160912 251624
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: = {{add|sub|mul|xor|fadd|fmul|sitofp|fptosi|phi|shufflevector}} <
; CHECK-LABEL: define i32 @main(

define i32 @f(i32 %x, i32 %trips) {
entry:
  %start.0 = insertelement <3 x i32> undef, i32 %x, i32 0
  %start.1 = insertelement <3 x i32> %start.0, i32 2, i32 1
  %start = insertelement <3 x i32> %start.1, i32 3, i32 2
  br label %head
rotate:
  %tail = extractelement <3 x i32> %v, i32 2
  %spare = insertelement <3 x i32> undef, i32 %tail, i32 0
  %turned = shufflevector <3 x i32> %v, <3 x i32> %spare, <3 x i32> <i32 3, i32 0, i32 1>
  %again = shufflevector <3 x i32> %turned, <3 x i32> %start, <3 x i32> <i32 0, i32 4, i32 1>
  %sum = add <3 x i32> %turned, %again
  %mixed = shufflevector <3 x i32> %sum, <3 x i32> %v, <3 x i32> <i32 2, i32 3, i32 0>
  %next = add i32 %i, 1
  br label %head
head:
  %v = phi <3 x i32> [ %start, %entry ], [ %mixed, %rotate ]
  %i = phi i32 [ 0, %entry ], [ %next, %rotate ]
  %more = icmp ult i32 %i, %trips
  br i1 %more, label %rotate, label %done
done:
  %v.e0 = extractelement <3 x i32> %v, i32 0
  %v.e1 = extractelement <3 x i32> %v, i32 1
  %v.e2 = extractelement <3 x i32> %v, i32 2
  %v.m1 = mul i32 %v.e0, 100
  %v.s1 = add i32 %v.m1, %v.e1
  %v.m2 = mul i32 %v.s1, 100
  %r = add i32 %v.m2, %v.e2
  ret i32 %r
}

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 1, i32 0)
  %r1 = call i32 @f(i32 1, i32 1)
  %r2 = call i32 @f(i32 7, i32 2)
  %r3 = call i32 @f(i32 7, i32 3)
  %text = getelementptr [13 x i8], [13 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3)
  ret i32 0
}
