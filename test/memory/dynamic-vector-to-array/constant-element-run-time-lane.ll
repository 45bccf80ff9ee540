; RUN: waveopt %s -passes=dynamic-vector-to-array -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; A global array of vectors is indexed by a constant, and only the second address step has a run-time lane.
; The indirect use is found and no array of vectors is left.

; PRINTS: 1238 5238 5278
; CHECK-NOT: x <4 x i32>]
; CHECK-NOT: getelementptr {{.*}}<4 x i32>
; CHECK-LABEL: define i32 @main(

@rows = internal global [2 x <4 x i32>] [<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x i32> <i32 5, i32 6, i32 7, i32 8>]

define i32 @f(i32 %lane) {
entry:
  %read = getelementptr <4 x i32>, <4 x i32>* getelementptr ([2 x <4 x i32>], [2 x <4 x i32>]* @rows, i32 0, i32 1), i32 0, i32 %lane
  %v = load i32, i32* %read
  %row = getelementptr [2 x <4 x i32>], [2 x <4 x i32>]* @rows, i32 0, i32 0
  %write = getelementptr <4 x i32>, <4 x i32>* %row, i32 0, i32 %lane
  store i32 %v, i32* %write
  %whole = load <4 x i32>, <4 x i32>* %row
  %whole.e0 = extractelement <4 x i32> %whole, i32 0
  %whole.e1 = extractelement <4 x i32> %whole, i32 1
  %whole.e2 = extractelement <4 x i32> %whole, i32 2
  %whole.e3 = extractelement <4 x i32> %whole, i32 3
  %whole.m1 = mul i32 %whole.e0, 10
  %whole.s1 = add i32 %whole.m1, %whole.e1
  %whole.m2 = mul i32 %whole.s1, 10
  %whole.s2 = add i32 %whole.m2, %whole.e2
  %whole.m3 = mul i32 %whole.s2, 10
  %r = add i32 %whole.m3, %whole.e3
  ret i32 %r
}

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 3)
  %r1 = call i32 @f(i32 0)
  %r2 = call i32 @f(i32 2)
  %text = getelementptr [10 x i8], [10 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2)
  ret i32 0
}
