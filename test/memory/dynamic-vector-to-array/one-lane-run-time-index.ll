; RUN: waveopt %s -passes=dynamic-vector-to-array -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; Under DXIL 1.9, a one-lane vector is indexed at run time, in memory and as a value.
; Native vectors need two lanes or more, so both are still lowered.

; PRINTS: 15 42
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: alloca <1 x
; CHECK-NOT: {{(extract|insert)element .*, i[0-9]+ %[^ ,]+$}}
; CHECK-LABEL: define i32 @main(

define i32 @f(i32 %x, i32 %lane) {
entry:
  %slot = alloca <1 x i32>, align 4
  %v = insertelement <1 x i32> undef, i32 %x, i32 0
  store <1 x i32> %v, <1 x i32>* %slot, align 4
  %p = getelementptr <1 x i32>, <1 x i32>* %slot, i32 0, i32 %lane
  %old = load i32, i32* %p, align 4
  %new = mul i32 %old, 3
  store i32 %new, i32* %p, align 4
  %whole = load <1 x i32>, <1 x i32>* %slot, align 4
  %r = extractelement <1 x i32> %whole, i32 %lane
  ret i32 %r
}

@format = private constant [7 x i8] c"%d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 5, i32 0)
  %r1 = call i32 @f(i32 14, i32 0)
  %text = getelementptr [7 x i8], [7 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1)
  ret i32 0
}

!dx.version = !{!0}
!0 = !{i32 1, i32 9}
