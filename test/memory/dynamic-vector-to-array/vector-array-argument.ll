; RUN: waveopt %s -passes=dynamic-vector-to-array -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; A local array of vectors is passed to a function that indexes it down to one lane.
; The local is lowered, and caller and callee still agree on where each lane is.

; PRINTS: 6234 1734 1284 1239
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: alloca {{.*}}<2 x i32>
; CHECK-LABEL: define i32 @main(

define internal void @bump([2 x <2 x i32>]* %table, i32 %row, i32 %lane) noinline {
entry:
  %p = getelementptr [2 x <2 x i32>], [2 x <2 x i32>]* %table, i32 0, i32 %row, i32 %lane
  %old = load i32, i32* %p
  %new = add i32 %old, 5
  store i32 %new, i32* %p
  ret void
}

define i32 @f(i32 %row, i32 %lane) {
entry:
  %table = alloca [2 x <2 x i32>], align 8
  %top = getelementptr [2 x <2 x i32>], [2 x <2 x i32>]* %table, i32 0, i32 0
  %bottom = getelementptr [2 x <2 x i32>], [2 x <2 x i32>]* %table, i32 0, i32 1
  store <2 x i32> <i32 1, i32 2>, <2 x i32>* %top
  store <2 x i32> <i32 3, i32 4>, <2 x i32>* %bottom
  call void @bump([2 x <2 x i32>]* %table, i32 %row, i32 %lane)
  %a = load <2 x i32>, <2 x i32>* %top
  %b = load <2 x i32>, <2 x i32>* %bottom
  %all = shufflevector <2 x i32> %a, <2 x i32> %b, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %all.e0 = extractelement <4 x i32> %all, i32 0
  %all.e1 = extractelement <4 x i32> %all, i32 1
  %all.e2 = extractelement <4 x i32> %all, i32 2
  %all.e3 = extractelement <4 x i32> %all, i32 3
  %all.m1 = mul i32 %all.e0, 10
  %all.s1 = add i32 %all.m1, %all.e1
  %all.m2 = mul i32 %all.s1, 10
  %all.s2 = add i32 %all.m2, %all.e2
  %all.m3 = mul i32 %all.s2, 10
  %r = add i32 %all.m3, %all.e3
  ret i32 %r
}

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 0, i32 0)
  %r1 = call i32 @f(i32 0, i32 1)
  %r2 = call i32 @f(i32 1, i32 0)
  %r3 = call i32 @f(i32 1, i32 1)
  %text = getelementptr [13 x i8], [13 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3)
  ret i32 0
}
