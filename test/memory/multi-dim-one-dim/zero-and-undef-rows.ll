; RUN: waveopt %s -passes=multi-dim-one-dim,dce -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; An initializer mixes written rows with zeroinitializer and undef at two depths; all-zero addresses reach it and a flat global.
; Each short form fills its whole share of the flat array, and the all-zero addresses still work.

; PRINTS: 102 100 100 100 103 104
; CHECK-NOT: x [
; CHECK-LABEL: define i32 @main(

@cube = internal global [3 x [2 x [2 x i32]]] [
  [2 x [2 x i32]] [[2 x i32] [i32 1, i32 2], [2 x i32] undef],
  [2 x [2 x i32]] zeroinitializer,
  [2 x [2 x i32]] [[2 x i32] zeroinitializer, [2 x i32] [i32 3, i32 4]]]
@line = internal global [2 x i32] [i32 100, i32 200]

define i32 @f(i32 %i, i32 %j, i32 %k) {
entry:
  %p = getelementptr [3 x [2 x [2 x i32]]], [3 x [2 x [2 x i32]]]* @cube, i32 0, i32 %i, i32 %j, i32 %k
  %cell = load i32, i32* %p
  %origin = load i32, i32* getelementptr ([3 x [2 x [2 x i32]]], [3 x [2 x [2 x i32]]]* @cube, i32 0, i32 0, i32 0, i32 0)
  %start = getelementptr [2 x i32], [2 x i32]* @line, i32 0, i32 0
  %bias = load i32, i32* %start
  %scaled = mul i32 %origin, %bias
  %r = add i32 %scaled, %cell
  ret i32 %r
}

@format = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 0, i32 0, i32 1)
  %r1 = call i32 @f(i32 1, i32 0, i32 0)
  %r2 = call i32 @f(i32 1, i32 1, i32 1)
  %r3 = call i32 @f(i32 2, i32 0, i32 1)
  %r4 = call i32 @f(i32 2, i32 1, i32 0)
  %r5 = call i32 @f(i32 2, i32 1, i32 1)
  %text = getelementptr [19 x i8], [19 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3, i32 %r4, i32 %r5)
  ret i32 0
}
