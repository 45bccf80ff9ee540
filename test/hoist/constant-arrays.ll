; RUN: waveopt %s -passes=hlsl-hca -verify-each -S | FileCheck %s
; RUN: waveopt %s -passes=hlsl-hca -disable-output -pass-remarks-missed=hlsl-hca 2>&1 | FileCheck %s --check-prefix=WHY

@source = private constant [2 x i16] [i16 5, i16 6]

; CHECK: @nested.hca = internal unnamed_addr constant [2 x [2 x i32]] {{\[}}[2 x i32] [i32 1, i32 2], [2 x i32] [i32 undef, i32 4]], align 16
; CHECK-NEXT: @copied.hca = internal unnamed_addr constant [2 x i16] [i16 5, i16 6]
; CHECK-NEXT: @empty.hca = internal unnamed_addr constant [3 x float] zeroinitializer
; CHECK-NOT: .hca =

declare void @use(...)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)

; CHECK-LABEL: @tables(
; CHECK-NOT: {{alloca|store|call}}
; CHECK: ret i32
define i32 @tables(i32 %i) {
  %nested = alloca [2 x [2 x i32]], align 16
  %copied = alloca [2 x i16]
  %empty = alloca [3 x float]
  call void @llvm.lifetime.start.p0(ptr %nested)
  store [2 x i32] [i32 1, i32 2], ptr %nested
  store i32 1, ptr %nested
  %last = getelementptr i8, ptr %nested, i64 12
  store i32 4, ptr %last
  call void @llvm.memcpy.p0.p0.i64(ptr %copied, ptr @source, i64 4, i1 false)
  %p = getelementptr i32, ptr %nested, i32 %i
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @refused(
; CHECK-COUNT-7: = alloca
; WHY: %indexed {{.*}} writes at a run-time index
; WHY: %varying {{.*}} not a constant
; WHY: %escaped {{.*}} lets its address escape
; WHY: %punned {{.*}} one whole element at a time
; WHY: %beyond {{.*}} one whole element at a time
; WHY: %watched {{.*}} volatile
; WHY: %huge {{.*}} too large
define void @refused(i32 %i) {
  %indexed = alloca [2 x i32]
  %varying = alloca [2 x i32]
  %escaped = alloca [2 x i32]
  %punned = alloca [2 x i32]
  %beyond = alloca [2 x i32]
  %watched = alloca [2 x i32]
  %huge = alloca [1000000000 x i32]
  %p = getelementptr i32, ptr %indexed, i32 %i
  store i32 1, ptr %p
  store i32 %i, ptr %varying
  call void (...) @use(ptr %escaped)
  store i64 1, ptr %punned
  %q = getelementptr i32, ptr %beyond, i32 2
  store i32 1, ptr %q
  store volatile i32 1, ptr %watched
  store i32 1, ptr %huge
  ret void
}
