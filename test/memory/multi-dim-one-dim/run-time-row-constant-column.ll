; RUN: waveopt %s -passes=multi-dim-one-dim,dce -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; A 3 by 4 array is read with a run-time row and a constant column, and the other way round in two steps.
; The flat index uses both, whichever of them is constant.

; PRINTS: 1431 2432 3433
; CHECK-NOT: x [
; CHECK-LABEL: define i32 @main(

@grid = internal constant [3 x [4 x i32]] [[4 x i32] [i32 11, i32 12, i32 13, i32 14], [4 x i32] [i32 21, i32 22, i32 23, i32 24], [4 x i32] [i32 31, i32 32, i32 33, i32 34]]

define i32 @f(i32 %i) {
entry:
  %down = getelementptr [3 x [4 x i32]], [3 x [4 x i32]]* @grid, i32 0, i32 %i, i32 3
  %a = load i32, i32* %down
  %row = getelementptr [3 x [4 x i32]], [3 x [4 x i32]]* @grid, i32 0, i32 2
  %across = getelementptr [4 x i32], [4 x i32]* %row, i32 0, i32 %i
  %b = load i32, i32* %across
  %upper = mul i32 %a, 100
  %r = add i32 %upper, %b
  ret i32 %r
}

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 0)
  %r1 = call i32 @f(i32 1)
  %r2 = call i32 @f(i32 2)
  %text = getelementptr [10 x i8], [10 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2)
  ret i32 0
}
