; Both arms do the same arithmetic, one with fast and nsw and the other exactly, marked dx.precise.
; Whatever is hoisted has neither flag, the mark survives, and the unflagged xor is hoisted.
; RUN: waveopt %s -passes=gvn-hoist -verify-each -S | FileCheck %s
; RUN: waveopt %s -passes=gvn-hoist -o %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines
; PRINTS: 2147483601 2147483602 -2147483502
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: {{fast|nsw|br i1}}
; CHECK: = xor i32
; CHECK-NOT: {{fast|nsw}}
; CHECK: br i1
; CHECK-LABEL: define float @marked(
; CHECK: fmul {{.*}}!dx.precise
; CHECK-LABEL: define i32 @main(

define i32 @f(i32 %exact, i32 %x) {
entry:
  %real = sitofp i32 %x to float
  %relaxed = icmp eq i32 %exact, 0
  br i1 %relaxed, label %loose, label %strict
loose:
  %up1 = fadd fast float %real, 0x4190000000000000
  %down1 = fadd fast float %up1, 0xC190000000000000
  %whole1 = fptosi float %down1 to i32
  %key1 = xor i32 %x, 1
  %big1 = add nsw i32 %key1, 2147483600
  %r1 = sub i32 %big1, %whole1
  ret i32 %r1
strict:
  %up2 = fadd float %real, 0x4190000000000000
  %down2 = fadd float %up2, 0xC190000000000000
  %whole2 = fptosi float %down2 to i32
  %key2 = xor i32 %x, 1
  %big2 = add i32 %key2, 2147483600
  %r2 = add i32 %big2, %whole2
  ret i32 %r2
}

define float @marked(i1 %plain, float %x) {
entry:
  br i1 %plain, label %unmarked, label %careful
unmarked:
  %a = fmul float %x, %x
  ret float %a
careful:
  %b = fmul float %x, %x, !dx.precise !0
  %c = fadd float %b, %x, !dx.precise !0
  ret float %c
}

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 0, i32 16)
  %r1 = call i32 @f(i32 1, i32 3)
  %r2 = call i32 @f(i32 1, i32 99)
  %text = getelementptr [10 x i8], [10 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2)
  ret i32 0
}

!0 = !{i32 1}
