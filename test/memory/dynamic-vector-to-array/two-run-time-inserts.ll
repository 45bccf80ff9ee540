; RUN: waveopt %s -passes=dynamic-vector-to-array -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; Two run-time inserts start from one vector that is made outside the entry block, and all three vectors are read.
; Neither insert shows in the other or in the original, and no select is seeded with an undefined value.

; PRINTS: 811 595 666 896 -1
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: {{(extract|insert)element .*, i[0-9]+ %[^ ,]+$}}
; CHECK-NOT: select {{.*}} {{undef|poison}}
; CHECK-LABEL: define i32 @main(

define i32 @f(i32 %first, i32 %second, i32 %lane) {
entry:
  %valid = icmp ult i32 %lane, 3
  br i1 %valid, label %edit, label %reject
edit:
  %seed = add i32 %lane, 1
  %base = insertelement <3 x i32> <i32 0, i32 5, i32 6>, i32 %seed, i32 0
  %a = insertelement <3 x i32> %base, i32 8, i32 %first
  %b = insertelement <3 x i32> %base, i32 9, i32 %second
  %from.a = extractelement <3 x i32> %a, i32 %lane
  %from.b = extractelement <3 x i32> %b, i32 %lane
  %from.base = extractelement <3 x i32> %base, i32 %lane
  %hundreds = mul i32 %from.a, 100
  %tens = mul i32 %from.b, 10
  %upper = add i32 %hundreds, %tens
  %r = add i32 %upper, %from.base
  ret i32 %r
reject:
  ret i32 -1
}

@format = private constant [16 x i8] c"%d %d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 0, i32 1, i32 0)
  %r1 = call i32 @f(i32 0, i32 1, i32 1)
  %r2 = call i32 @f(i32 0, i32 1, i32 2)
  %r3 = call i32 @f(i32 2, i32 2, i32 2)
  %r4 = call i32 @f(i32 0, i32 0, i32 3)
  %text = getelementptr [16 x i8], [16 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3, i32 %r4)
  ret i32 0
}
