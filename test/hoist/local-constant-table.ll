; A local table is filled with constants, out of order, and read at a run-time index; a second table changes one entry.
; The first becomes a constant global with no copy; the second stays writable.
; See https://github.com/microsoft/DirectXShaderCompiler/issues/1398
; RUN: waveopt %s -passes=hlsl-hca -verify-each -S | FileCheck %s
; RUN: waveopt %s -passes=hlsl-hca -o %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines
; PRINTS: 2 3 5 7 11 49
; CHECK: constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: {{alloca|store|memcpy}}
; CHECK-LABEL: define i32 @rewritten(

define i32 @f(i32 %i) {
entry:
  %table = alloca [4 x i32], align 4
  %p2 = getelementptr [4 x i32], [4 x i32]* %table, i32 0, i32 2
  store i32 5, i32* %p2
  %p0 = getelementptr [4 x i32], [4 x i32]* %table, i32 0, i32 0
  store i32 2, i32* %p0
  %p3 = getelementptr [4 x i32], [4 x i32]* %table, i32 0, i32 3
  store i32 7, i32* %p3
  %p1 = getelementptr [4 x i32], [4 x i32]* %table, i32 0, i32 1
  store i32 3, i32* %p1
  %p = getelementptr [4 x i32], [4 x i32]* %table, i32 0, i32 %i
  %r = load i32, i32* %p
  ret i32 %r
}

define i32 @rewritten(i32 %i) {
entry:
  %table = alloca [2 x i32], align 4
  %p0 = getelementptr [2 x i32], [2 x i32]* %table, i32 0, i32 0
  store i32 1, i32* %p0
  %p1 = getelementptr [2 x i32], [2 x i32]* %table, i32 0, i32 1
  store i32 4, i32* %p1
  %p = getelementptr [2 x i32], [2 x i32]* %table, i32 0, i32 %i
  %before = load i32, i32* %p
  store i32 9, i32* %p1
  %after = load i32, i32* %p
  %upper = mul i32 %before, 10
  %r = add i32 %upper, %after
  ret i32 %r
}

@format = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 0)
  %r1 = call i32 @f(i32 1)
  %r2 = call i32 @f(i32 2)
  %r3 = call i32 @f(i32 3)
  %r4 = call i32 @rewritten(i32 0)
  %r5 = call i32 @rewritten(i32 1)
  %text = getelementptr [19 x i8], [19 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3, i32 %r4, i32 %r5)
  ret i32 0
}
