; RUN: waveopt %s -passes=multi-dim-one-dim,dce -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; One 2 by 3 array is used through an addrspacecast instruction on the whole array, another through a constant bitcast.
; Both are flattened and both casts follow the new storage.

; PRINTS: 2 70 71
; CHECK-NOT: x [
; CHECK-LABEL: define i32 @main(

@tile = internal addrspace(3) global [2 x [3 x i32]] zeroinitializer
@grid = internal global [2 x [3 x i32]] [[3 x i32] [i32 1, i32 2, i32 3], [3 x i32] [i32 4, i32 5, i32 6]]

define i32 @f(i32 %row, i32 %column) {
entry:
  %plain = addrspacecast [2 x [3 x i32]] addrspace(3)* @tile to [2 x [3 x i32]]*
  %write = getelementptr [2 x [3 x i32]], [2 x [3 x i32]]* %plain, i32 0, i32 %row, i32 %column
  store i32 7, i32* %write
  %read = getelementptr [2 x [3 x i32]], [2 x [3 x i32]] addrspace(3)* @tile, i32 0, i32 1, i32 %column
  %a = load i32, i32 addrspace(3)* %read
  %flat = getelementptr [6 x i32], [6 x i32]* bitcast ([2 x [3 x i32]]* @grid to [6 x i32]*), i32 0, i32 4
  store i32 %column, i32* %flat
  %cell = getelementptr [2 x [3 x i32]], [2 x [3 x i32]]* @grid, i32 0, i32 %row, i32 1
  %b = load i32, i32* %cell
  %upper = mul i32 %a, 10
  %r = add i32 %upper, %b
  ret i32 %r
}

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 0, i32 1)
  %r1 = call i32 @f(i32 1, i32 0)
  %r2 = call i32 @f(i32 1, i32 1)
  %text = getelementptr [10 x i8], [10 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2)
  ret i32 0
}
