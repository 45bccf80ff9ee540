; RUN: waveopt %s -shader-model=6.7 -emit=hlsl | FileCheck %s
; RUN: waveopt %s -shader-model=6.6 -emit=hlsl | FileCheck %s --check-prefix=OLD

; NOTE: Two pointers may lead to the same memory unless one is `noalias`.
; CHECK:      -E publish -res-may-alias{{$}}
; CHECK-NEXT: -E relaxed{{$}}
; OLD-NOT:    -res-may-alias

; CHECK: globallycoherent RWByteAddressBuffer publish_data
; CHECK: {{^}}RWByteAddressBuffer relaxed_out

; CHECK-LABEL: void publish(
; CHECK-NEXT: publish_data.Store(0u, 7u);
; CHECK-NEXT: AllMemoryBarrier();
; CHECK:      publish_flag.InterlockedExchange(
; CHECK-NOT:  Barrier
; CHECK:      publish_flag.InterlockedOr(
; CHECK-NEXT: AllMemoryBarrier();
define void @publish(ptr %data, ptr %flag) #0 {
  store i32 7, ptr %data
  store atomic i32 1, ptr %flag release, align 4
  %seen = load atomic i32, ptr %flag acquire, align 4
  ret void
}

; CHECK-LABEL: void relaxed(
; CHECK-NOT: Barrier
; CHECK:     relaxed_out.InterlockedMin(0u, (int)5);
; CHECK-NOT: Barrier
; CHECK:     relaxed_other.Store(0u, relaxed_in.Load(0u));
define void @relaxed(ptr %out, ptr noalias %other, ptr noalias readonly %in) #0 {
  %old = atomicrmw min ptr %out, i32 5 monotonic
  %given = load atomic i32, ptr %in acquire, align 4
  store i32 %given, ptr %other
  ret void
}

; CHECK-LABEL: void spin(
; CHECK:      while (true) {
; CHECK-NEXT: AllMemoryBarrier();
; CHECK-NEXT: spin_flag.Load(0u)
define void @spin(ptr %flag) #0 {
entry:
  br label %wait
wait:
  %seen = load volatile i32, ptr %flag
  %again = icmp eq i32 %seen, 0
  br i1 %again, label %wait, label %done
done:
  ret void
}

; CHECK-LABEL: void swap(
; CHECK-NEXT: uint before = swap_data.Load(0u);
; CHECK-NEXT: WaveActiveSum
define void @swap(ptr %data) #0 {
  %before = load i32, ptr %data
  %total = call i32 @llvm.dx.wave.reduce.usum.i32(i32 1)
  %after = add i32 %before, %total
  store i32 %after, ptr %data
  ret void
}

; CHECK-LABEL: void unaligned(
; CHECK: uint slot[4];
define void @unaligned(ptr %out, i32 %at) #0 {
  %slot = alloca [2 x i64]
  %word = getelementptr i32, ptr %slot, i32 %at
  store i64 1, ptr %word
  %first = load i64, ptr %slot
  store i64 %first, ptr %out
  ret void
}

declare i32 @llvm.dx.wave.reduce.usum.i32(i32) convergent memory(none) nounwind willreturn

attributes #0 = { "hlsl.shader"="compute" }
