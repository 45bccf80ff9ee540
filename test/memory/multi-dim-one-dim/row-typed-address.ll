; RUN: waveopt %s -passes=multi-dim-one-dim,dce -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; With opaque pointers, a 3 by 4 local is addressed as rows, as single elements and as bytes.
; The local is flattened and every address keeps its own stride.

; PRINTS: 1113 1617 1899
; CHECK-NOT: x [
; CHECK-LABEL: define i32 @main(

define i32 @f(i32 %row, i32 %column) {
entry:
  %grid = alloca [3 x [4 x i32]], align 4
  br label %fill
fill:
  %k = phi i32 [ 0, %entry ], [ %next, %fill ]
  %cell = getelementptr i32, ptr %grid, i32 %k
  %value = add i32 %k, 10
  store i32 %value, ptr %cell
  %next = add i32 %k, 1
  %more = icmp ult i32 %next, 12
  br i1 %more, label %fill, label %read
read:
  %corner = getelementptr [3 x [4 x i32]], ptr %grid, i32 0, i32 2, i32 3
  store i32 99, ptr %corner
  %by.row = getelementptr [4 x i32], ptr %grid, i32 %row, i32 %column
  %a = load i32, ptr %by.row
  %line = getelementptr [4 x i32], ptr %grid, i32 %row
  %by.bytes = getelementptr i8, ptr %line, i32 12
  %b = load i32, ptr %by.bytes
  %upper = mul i32 %a, 100
  %r = add i32 %upper, %b
  ret i32 %r
}

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 0, i32 1)
  %r1 = call i32 @f(i32 1, i32 2)
  %r2 = call i32 @f(i32 2, i32 0)
  %n = call i32 (ptr, ...) @printf(ptr @format, i32 %r0, i32 %r1, i32 %r2)
  ret i32 0
}
