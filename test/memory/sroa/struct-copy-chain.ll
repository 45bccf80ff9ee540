; RUN: waveopt %s -passes=sroa -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; A struct is copied from a to b and from b to c, and a is changed between the copies; b is never read directly.
; All three are split, and c holds what a held at the first copy.

; PRINTS: 37 127
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: alloca
; CHECK-NOT: @llvm.memcpy
; CHECK-LABEL: define i32 @main(

%record = type { i32, [2 x i32] }

declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i32, i1)

define i32 @f(i32 %x) {
entry:
  %a = alloca %record, align 4
  %b = alloca %record, align 4
  %c = alloca %record, align 4
  %a.bytes = bitcast %record* %a to i8*
  %b.bytes = bitcast %record* %b to i8*
  %c.bytes = bitcast %record* %c to i8*
  %a.head = getelementptr %record, %record* %a, i32 0, i32 0
  %a.last = getelementptr %record, %record* %a, i32 0, i32 1, i32 1
  store i32 %x, i32* %a.head
  store i32 7, i32* %a.last
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %b.bytes, i8* %a.bytes, i64 12, i32 4, i1 false)
  store i32 9, i32* %a.last
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %c.bytes, i8* %b.bytes, i64 12, i32 4, i1 false)
  %c.head = getelementptr %record, %record* %c, i32 0, i32 0
  %c.last = getelementptr %record, %record* %c, i32 0, i32 1, i32 1
  %head = load i32, i32* %c.head
  %last = load i32, i32* %c.last
  %upper = mul i32 %head, 10
  %r = add i32 %upper, %last
  ret i32 %r
}

@format = private constant [7 x i8] c"%d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 3)
  %r1 = call i32 @f(i32 12)
  %text = getelementptr [7 x i8], [7 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1)
  ret i32 0
}
