; RUN: waveopt %s '-passes=scalarizer<load-store>,dce' -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; A run-time lane of a two-lane vector of pointers points to a three-lane vector, which is loaded and stored.
; The lane counts are not confused, and both accesses are split.

; PRINTS: 10203 40506 81012 20406
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: {{(load|store|add) <3 x i32>[ ,]}}
; CHECK-LABEL: define i32 @main(

@left = global <3 x i32> <i32 1, i32 2, i32 3>, align 16
@right = global <3 x i32> <i32 4, i32 5, i32 6>, align 16

define i32 @f(i32 %which) {
entry:
  %places.0 = insertelement <2 x <3 x i32>*> undef, <3 x i32>* @left, i32 0
  %places = insertelement <2 x <3 x i32>*> %places.0, <3 x i32>* @right, i32 1
  %place = extractelement <2 x <3 x i32>*> %places, i32 %which
  %v = load <3 x i32>, <3 x i32>* %place, align 16
  %twice = add <3 x i32> %v, %v
  store <3 x i32> %twice, <3 x i32>* %place, align 16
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
  %r0 = call i32 @f(i32 0)
  %r1 = call i32 @f(i32 1)
  %r2 = call i32 @f(i32 1)
  %r3 = call i32 @f(i32 0)
  %text = getelementptr [13 x i8], [13 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3)
  ret i32 0
}
