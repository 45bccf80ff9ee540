; The same load is on all three paths of a nested branch, and one path first stores to a different global.
; One run merges them into a single load above the outer branch.
; See https://github.com/llvm/llvm-project/issues/221578
; RUN: waveopt %s -passes=gvn-hoist -verify-each -S | FileCheck %s
; RUN: waveopt %s -passes=gvn-hoist -o %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines
; PRINTS: 18 10 11 4
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: br i1
; CHECK: = load i32
; CHECK-NOT: = load i32
; CHECK-LABEL: define i32 @main(

@scale = global i32 6
@visits = global i32 0

define i32 @f(i32 %x) {
entry:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %below, label %note
below:
  %a = load i32, i32* @scale
  %ra = sub i32 %a, %x
  br label %done
note:
  store i32 %x, i32* @visits
  %odd = trunc i32 %x to i1
  br i1 %odd, label %times, label %plus
times:
  %b = load i32, i32* @scale
  %rb = mul i32 %b, %x
  br label %done
plus:
  %c = load i32, i32* @scale
  %rc = add i32 %c, %x
  br label %done
done:
  %r = phi i32 [ %ra, %below ], [ %rb, %times ], [ %rc, %plus ]
  ret i32 %r
}

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 3)
  %r1 = call i32 @f(i32 4)
  %r2 = call i32 @f(i32 -5)
  %visits = load i32, i32* @visits
  %text = getelementptr [13 x i8], [13 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %visits)
  ret i32 0
}
