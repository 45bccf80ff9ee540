; RUN: waveopt %s -shader-model=6.9 -emit=hlsl | FileCheck %s --check-prefixes=CHECK,VECTOR
; RUN: waveopt %s -shader-model=6.2 -emit=hlsl | FileCheck %s --check-prefixes=CHECK,SCALAR

; CHECK: -E constants -enable-16bit-types
; CHECK-LABEL: void constants(
; CHECK-NEXT: Store(0u, asuint(0.1f));
; CHECK-NEXT: Store(0u, asuint(asfloat(0x7f800000u)));
; CHECK-NEXT: Store(0u, asuint(asfloat(0x80000000u)));
; CHECK-NEXT: Store<double>(0u, 0.1L);
; CHECK-NEXT: Store<double>(0u, asdouble(0x1u, 0x7ff80000u));
; CHECK-NEXT: Store<float16_t>(0u, 1.5h);
define void @constants(ptr %out) #0 {
  store float 0x3FB99999A0000000, ptr %out
  store float 0x7FF0000000000000, ptr %out
  store float -0.0, ptr %out
  store double 0.1, ptr %out
  store double 0x7FF8000000000001, ptr %out
  store half 1.5, ptr %out
  ret void
}

; CHECK-LABEL: void exact(
; CHECK: precise float kept = x - (x - 1.0f);
; CHECK-NEXT: Store(0u, asuint(kept * 2.0f));
define void @exact(ptr %out, float %x) #0 {
  %unused = load i32, ptr %out
  %less = fsub float %x, 1.0
  %kept = fsub float %x, %less
  %free = fmul fast float %kept, 2.0
  store float %free, ptr %out
  ret void
}

; CHECK-LABEL: void negate(
; CHECK: precise float minus = -x;
define void @negate(ptr %out, float %x) #0 {
  %minus = fneg float %x
  store float %minus, ptr %out
  ret void
}

; CHECK-LABEL: void lanes(
; VECTOR: vector<uint, 8> row = lanes_out.Load<vector<uint, 8> >(0u);
; SCALAR-NOT: vector<
; SCALAR: Store(28u,
define void @lanes(ptr %out) #0 {
  %row = load <8 x i32>, ptr %out
  %square = mul <8 x i32> %row, %row
  store <8 x i32> %square, ptr %out
  ret void
}

attributes #0 = { "hlsl.shader"="compute" }
