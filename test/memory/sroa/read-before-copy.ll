; RUN: waveopt %s -passes=sroa -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines

; One element of a zero-initialized global is read before a later block copies a local over that global.
; The local is split, and the early read gives a scalar zero the first time, never the later value.

; PRINTS: 0 4 44 47
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: alloca
; CHECK-LABEL: define i32 @main(

@saved = internal global [2 x i32] zeroinitializer, align 4

declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i32, i1)

define i32 @f(i32 %x) {
entry:
  %local = alloca [2 x i32], align 4
  %early = load i32, i32* getelementptr ([2 x i32], [2 x i32]* @saved, i32 0, i32 1)
  %wanted = icmp ne i32 %x, 0
  br i1 %wanted, label %save, label %done
save:
  %first = getelementptr [2 x i32], [2 x i32]* %local, i32 0, i32 0
  %second = getelementptr [2 x i32], [2 x i32]* %local, i32 0, i32 1
  store i32 1, i32* %first
  store i32 %x, i32* %second
  %bytes = bitcast [2 x i32]* %local to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* bitcast ([2 x i32]* @saved to i8*), i8* %bytes, i64 8, i32 4, i1 false)
  br label %done
done:
  %late = load i32, i32* getelementptr ([2 x i32], [2 x i32]* @saved, i32 0, i32 1)
  %upper = mul i32 %early, 10
  %r = add i32 %upper, %late
  ret i32 %r
}

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(i32 0)
  %r1 = call i32 @f(i32 4)
  %r2 = call i32 @f(i32 0)
  %r3 = call i32 @f(i32 7)
  %text = getelementptr [13 x i8], [13 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3)
  ret i32 0
}
