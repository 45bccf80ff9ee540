; RUN: waveopt %s -emit=hlsl | FileCheck %s

; NOTE: The sum stays inside the loop, behind a test that DXC cannot fold.
; CHECK:      bool dx_break = WaveGetLaneCount() != 0u;
; CHECK:      while (true) {
; CHECK:        WaveReadLaneFirst(
; CHECK:        WaveActiveSum(
; CHECK-NEXT:   if (dx_break) {
; CHECK:      if (breaks) {
; CHECK:      Store(

@dx.break.cond = internal constant [1 x i32] zeroinitializer

define void @waterfall(i32* %out) "hlsl.shader"="compute" "hlsl.numthreads"="8,1,1" {
entry:
  %zero = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.break.cond, i32 0, i32 0)
  %always = icmp eq i32 %zero, 0
  %id = call i32 @dx.op.threadId.i32(i32 93, i32 0)
  %key = and i32 %id, 3
  br label %loop
loop:
  %first = call i32 @dx.op.waveReadLaneFirst.i32(i32 118, i32 %key)
  %mine = icmp eq i32 %first, %key
  br i1 %mine, label %work, label %next
work:
  %sum = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %id, i8 0, i8 1)
  br i1 %always, label %done, label %next
next:
  br label %loop
done:
  %slot = getelementptr i32, i32* %out, i32 %id
  store i32 %sum, i32* %slot
  ret void
}

declare i32 @dx.op.threadId.i32(i32, i32)
declare i32 @dx.op.waveReadLaneFirst.i32(i32, i32)
declare i32 @dx.op.waveActiveOp.i32(i32, i32, i8, i8)
