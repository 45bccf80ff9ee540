; RUN: waveopt %s -passes=matrixbitcastlower,dce -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; A flat array is viewed as two 2 by 2 matrices, and a whole matrix is stored at a run-time index.
; The view goes away and the store becomes one scalar store for each element.

; PRINTS: 4 10 34 40 20 35
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: class.matrix
; CHECK-NOT: store <
; CHECK-LABEL: define i32 @main(

%class.matrix.int.2.2 = type { [2 x <2 x i32>] }

@flat = internal global [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8], align 8

define i32 @f(i32 %which, i32 %x, i32 %peek) {
entry:
  %view = bitcast [8 x i32]* @flat to [2 x %class.matrix.int.2.2]*
  %matrix = getelementptr [2 x %class.matrix.int.2.2], [2 x %class.matrix.int.2.2]* %view, i32 0, i32 %which
  %lanes = bitcast %class.matrix.int.2.2* %matrix to <4 x i32>*
  %value = insertelement <4 x i32> <i32 10, i32 20, i32 0, i32 40>, i32 %x, i32 2
  store <4 x i32> %value, <4 x i32>* %lanes, align 4
  %p = getelementptr [8 x i32], [8 x i32]* @flat, i32 0, i32 %peek
  %r = load i32, i32* %p, align 4
  ret i32 %r
}

@format = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 1, i32 33, i32 3)
  %r1 = call i32 @f(i32 1, i32 33, i32 4)
  %r2 = call i32 @f(i32 1, i32 34, i32 6)
  %r3 = call i32 @f(i32 1, i32 35, i32 7)
  %r4 = call i32 @f(i32 0, i32 36, i32 1)
  %r5 = call i32 @f(i32 0, i32 37, i32 6)
  %text = getelementptr [19 x i8], [19 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3, i32 %r4, i32 %r5)
  ret i32 0
}

!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}
!0 = !{i32 1, i32 3}
!1 = !{!"lib", i32 6, i32 3}
!2 = !{null, !"", null, null, null}
