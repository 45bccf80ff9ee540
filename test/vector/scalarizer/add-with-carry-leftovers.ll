; RUN: waveopt %s -passes=scalarizer,dce -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; A vector add with carry returns a struct of vectors, and every use of it ends in a scalar.
; After splitting, no vector is rebuilt only to be taken apart again.

; PRINTS: 304 408 797
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: <2 x
; CHECK-LABEL: define i32 @main(

declare { <2 x i32>, <2 x i1> } @llvm.uadd.with.overflow.v2i32(<2 x i32>, <2 x i32>)

define i32 @f(i32 %x, i32 %y) {
entry:
  %a.0 = insertelement <2 x i32> undef, i32 %x, i32 0
  %a = insertelement <2 x i32> %a.0, i32 %y, i32 1
  %b.0 = insertelement <2 x i32> undef, i32 %y, i32 0
  %b = insertelement <2 x i32> %b.0, i32 %y, i32 1
  %added = call { <2 x i32>, <2 x i1> } @llvm.uadd.with.overflow.v2i32(<2 x i32> %a, <2 x i32> %b)
  %low = extractvalue { <2 x i32>, <2 x i1> } %added, 0
  %carry = extractvalue { <2 x i32>, <2 x i1> } %added, 1
  %wide = zext <2 x i1> %carry to <2 x i32>
  %sum = add <2 x i32> %low, %wide
  %sum.e0 = extractelement <2 x i32> %sum, i32 0
  %sum.e1 = extractelement <2 x i32> %sum, i32 1
  %sum.m1 = mul i32 %sum.e0, 100
  %r = add i32 %sum.m1, %sum.e1
  ret i32 %r
}

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 1, i32 2)
  %r1 = call i32 @f(i32 -1, i32 4)
  %r2 = call i32 @f(i32 9, i32 -2)
  %text = getelementptr [10 x i8], [10 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2)
  ret i32 0
}
