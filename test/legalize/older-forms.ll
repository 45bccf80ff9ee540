; Each operation that has an older form, at a model that needs it and at one that does not.

; RUN: waveopt %s -passes=legalize-dxil,dxil-verify -o %t.new.ll && FileCheck %s --check-prefix=NEW < %t.new.ll
; RUN: waveopt %s -shader-model=6.2 -passes=legalize-dxil,dxil-verify -o %t.62.ll
; RUN: waveopt %s -shader-model=6.0 -passes=legalize-dxil,dxil-verify -o %t.60.ll
; RUN: FileCheck %s --check-prefixes=OLD,RAW --implicit-check-not=annotate --implicit-check-not=lifetime < %t.62.ll
; RUN: FileCheck %s --check-prefixes=OLD,TYPED --implicit-check-not=rawBuffer < %t.60.ll
; RUN: waveopt equiv %s %t.62.ll
; RUN: waveopt equiv %s %t.60.ll

; And back up, where handles are annotated again.
; RUN: waveopt %t.60.ll -shader-model=6.6 -passes=legalize-dxil,dxil-verify | FileCheck %s --check-prefix=UP
; UP:      [[HANDLE:%.*]] = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 3, i32 3, i32 1, i8 1 }, i32 3, i1 false)
; UP-NEXT: @dx.op.annotateHandle(i32 216, %dx.types.Handle [[HANDLE]], %dx.types.ResourceProperties { i32 4107, i32 0 })

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }
%dx.types.ResRet.i64 = type { i64, i64, i64, i64, i32 }
%dx.types.ResRet.f64 = type { double, double, double, double, i32 }
%dx.types.fouri32 = type { i32, i32, i32, i32 }
%struct.RWByteAddressBuffer = type { i32 }

define void @main() {
; NEW: @dx.op.createHandleFromBinding(
; OLD: @dx.op.createHandle(i32 57, i8 1, i32 0, i32 3, i1 false)
  %bound = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 3, i32 3, i32 1, i8 1 }, i32 3, i1 false)
  %b = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %bound, %dx.types.ResourceProperties { i32 4107, i32 0 })
  %id = call i32 @dx.op.threadId.i32(i32 93, i32 0)
  %at = shl i32 %id, 6
  %at.second = add i32 %at, 32
  %at.third = add i32 %at, 48

; Three 64-bit elements are four words and then two.
; NEW:   @dx.op.rawBufferLoad.i64(
; RAW:   @dx.op.rawBufferLoad.i32(i32 139, {{.*}}, i32 %at, i32 undef, i8 15, i32 8)
; TYPED: @dx.op.bufferLoad.i32(i32 68, {{.*}}, i32 %at, i32 undef)
; OLD:   [[NEXT:%[0-9]+]] = add i32 %at, 16
; RAW:   @dx.op.rawBufferLoad.i32(i32 139, {{.*}}, i32 [[NEXT]], i32 undef, i8 3, i32 8)
; OLD:   @dx.op.makeDouble.f64(
  %longs = call %dx.types.ResRet.i64 @dx.op.rawBufferLoad.i64(i32 139, %dx.types.Handle %b, i32 %at, i32 undef, i8 7, i32 8)
  %l0 = extractvalue %dx.types.ResRet.i64 %longs, 0
  %l1 = extractvalue %dx.types.ResRet.i64 %longs, 1
  %l2 = extractvalue %dx.types.ResRet.i64 %longs, 2
  %doubles = call %dx.types.ResRet.f64 @dx.op.rawBufferLoad.f64(i32 139, %dx.types.Handle %b, i32 %at.second, i32 undef, i8 3, i32 8)
  %d0 = extractvalue %dx.types.ResRet.f64 %doubles, 0
  %d1 = extractvalue %dx.types.ResRet.f64 %doubles, 1
  %words = call %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32(i32 139, %dx.types.Handle %b, i32 %at.third, i32 undef, i8 1, i32 4)
  %small = extractvalue %dx.types.ResRet.i32 %words, 0
  %w = mul i32 %small, -1640531535

; NEW: @dx.op.barrierByMemoryType(i32 244, i32 15, i32 5)
; OLD: @dx.op.barrier(i32 80, i32 11)
  call void @dx.op.barrierByMemoryType(i32 244, i32 15, i32 5)

; NEW: @dx.op.unpack4x8.i32(
; NEW: @dx.op.pack4x8.i32(
; NEW: @dx.op.dot4AddPacked.i32(
; OLD: ashr i32 %w, 24
; OLD: @dx.op.binary.i32(i32 37, i32 {{.*}}, i32 -128)
  %signed = call %dx.types.fouri32 @dx.op.unpack4x8.i32(i32 219, i8 1, i32 %w)
  %unsigned = call %dx.types.fouri32 @dx.op.unpack4x8.i32(i32 219, i8 0, i32 %w)
  %s0 = extractvalue %dx.types.fouri32 %signed, 0
  %s3 = extractvalue %dx.types.fouri32 %signed, 3
  %u1 = extractvalue %dx.types.fouri32 %unsigned, 1
  %u2 = extractvalue %dx.types.fouri32 %unsigned, 2
  %clamped = call i32 @dx.op.pack4x8.i32(i32 220, i8 2, i32 %u1, i32 %s0, i32 %w, i32 %s3)
  %positive = call i32 @dx.op.pack4x8.i32(i32 220, i8 1, i32 %s3, i32 %w, i32 %u2, i32 %s0)
  %cut = call i32 @dx.op.pack4x8.i32(i32 220, i8 0, i32 %w, i32 %s3, i32 %s0, i32 %u2)
  %dot = call i32 @dx.op.dot4AddPacked.i32(i32 163, i32 %cut, i32 %w, i32 %clamped)
  %udot = call i32 @dx.op.dot4AddPacked.i32(i32 164, i32 %dot, i32 %w, i32 %positive)

; The least normal half is 2^-14.
; NEW: @dx.op.isSpecialFloat.f16(i32 11,
; OLD: @dx.op.isSpecialFloat.f32(i32 11,
; OLD: fcmp oge float {{.*}}, 0x3F10000000000000
  %scale = uitofp i32 %u1 to half
  %half = fmul half %scale, 0xH0008
  %normal = call i1 @dx.op.isSpecialFloat.f16(i32 11, half %half)

; NEW: @dx.op.isHelperLane.i1(
; OLD: or i1 %normal, false
  %helper = call i1 @dx.op.isHelperLane.i1(i32 221)
  %either = or i1 %normal, %helper
  %own = zext i1 %either to i32

; NEW: @dx.op.quadVote.i1(
; OLD: @dx.op.quadOp.i32(
  %low = icmp ult i32 %u2, 64
  %high = icmp ugt i32 %u2, 32
  %any = call i1 @dx.op.quadVote.i1(i32 222, i1 %low, i8 0)
  %all = call i1 @dx.op.quadVote.i1(i32 222, i1 %high, i8 1)
  %any.bit = select i1 %any, i32 2, i32 0
  %all.bit = select i1 %all, i32 4, i32 0
  %votes = or i32 %any.bit, %all.bit
  %flag = or i32 %own, %votes

; NEW: @dx.op.rawBufferStore.i64(
; OLD: @dx.op.splitDouble.f64(
  call void @dx.op.rawBufferStore.i64(i32 140, %dx.types.Handle %b, i32 %at, i32 undef, i64 %l2, i64 %l0, i64 %l1, i64 undef, i8 7, i32 8)
  call void @dx.op.rawBufferStore.f64(i32 140, %dx.types.Handle %b, i32 %at.second, i32 undef, double %d1, double %d0, double undef, double undef, i8 3, i32 8)
  call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %b, i32 %at.third, i32 undef, i32 %clamped, i32 %positive, i32 %udot, i32 %flag, i8 15, i32 4)
  ret void
}

declare i32 @dx.op.threadId.i32(i32, i32) nounwind readnone
declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1) nounwind readnone
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties) nounwind readnone
declare %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32(i32, %dx.types.Handle, i32, i32, i8, i32) nounwind readonly
declare %dx.types.ResRet.i64 @dx.op.rawBufferLoad.i64(i32, %dx.types.Handle, i32, i32, i8, i32) nounwind readonly
declare %dx.types.ResRet.f64 @dx.op.rawBufferLoad.f64(i32, %dx.types.Handle, i32, i32, i8, i32) nounwind readonly
declare void @dx.op.rawBufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8, i32) nounwind
declare void @dx.op.rawBufferStore.i64(i32, %dx.types.Handle, i32, i32, i64, i64, i64, i64, i8, i32) nounwind
declare void @dx.op.rawBufferStore.f64(i32, %dx.types.Handle, i32, i32, double, double, double, double, i8, i32) nounwind
declare void @dx.op.barrierByMemoryType(i32, i32, i32) noduplicate nounwind
declare %dx.types.fouri32 @dx.op.unpack4x8.i32(i32, i8, i32) nounwind readnone
declare i32 @dx.op.pack4x8.i32(i32, i8, i32, i32, i32, i32) nounwind readnone
declare i32 @dx.op.dot4AddPacked.i32(i32, i32, i32, i32) nounwind readnone
declare i1 @dx.op.isSpecialFloat.f16(i32, half) nounwind readnone
declare i1 @dx.op.quadVote.i1(i32, i1, i8) nounwind
declare i1 @dx.op.isHelperLane.i1(i32) nounwind readonly

; The promise that UAVs do not alias, bit 33, came with 6.7.
; NEW: !{i32 0, i64 8591507508, i32 4,
; OLD: !{i32 0, i64 1572916, i32 4,
!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.resources = !{!2}
!dx.entryPoints = !{!5}
!0 = !{i32 1, i32 9}
!1 = !{!"cs", i32 6, i32 9}
!2 = !{null, !3, null, null}
!3 = !{!4}
!4 = !{i32 0, %struct.RWByteAddressBuffer* undef, !"", i32 1, i32 3, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!5 = !{void ()* @main, !"main", null, !2, !6}
!6 = !{i32 0, i64 8589934592, i32 4, !7}
!7 = !{i32 16, i32 1, i32 1}
