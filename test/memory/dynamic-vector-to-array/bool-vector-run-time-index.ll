; RUN: waveopt %s -passes=dynamic-vector-to-array -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; A vector of i1 is written and read at run-time lanes.
; The indices are lowered without an array of i1, and each lane keeps its own truth value.

; PRINTS: 1 0 0 1 0 1
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: x i1]
; CHECK-NOT: {{(extract|insert)element .*, i[0-9]+ %[^ ,]+$}}
; CHECK-LABEL: define i32 @main(

define i32 @f(i32 %cleared, i32 %lane) {
entry:
  %v.0 = insertelement <4 x i32> undef, i32 %cleared, i32 0
  %v.1 = insertelement <4 x i32> %v.0, i32 %cleared, i32 1
  %v.2 = insertelement <4 x i32> %v.1, i32 %cleared, i32 2
  %v = insertelement <4 x i32> %v.2, i32 %cleared, i32 3
  %flags = icmp ult <4 x i32> %v, <i32 9, i32 0, i32 9, i32 9>
  %edited = insertelement <4 x i1> %flags, i1 false, i32 %cleared
  %flag = extractelement <4 x i1> %edited, i32 %lane
  %r = zext i1 %flag to i32
  ret i32 %r
}

@format = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 2, i32 0)
  %r1 = call i32 @f(i32 2, i32 1)
  %r2 = call i32 @f(i32 2, i32 2)
  %r3 = call i32 @f(i32 2, i32 3)
  %r4 = call i32 @f(i32 0, i32 0)
  %r5 = call i32 @f(i32 0, i32 2)
  %text = getelementptr [19 x i8], [19 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3, i32 %r4, i32 %r5)
  ret i32 0
}
