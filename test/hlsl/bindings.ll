; RUN: waveopt %s -emit=bindings | FileCheck %s
; RUN: waveopt %s -o %t.hlsl
; RUN: FileCheck %s --check-prefix=HLSL < %t.hlsl

; NOTE: `a` with `b_c` and `a_b` with `c` ask for one name.
; HLSL: RWByteAddressBuffer a_b_c : register(u0);
; HLSL: RWByteAddressBuffer a_b_c_1 : register(u1);

; CHECK:      "name": "a",
; CHECK:      "profile": "cs_6_0",
; CHECK:      "name": "a_b",
; CHECK:      "name": "a_b_c_1",
; CHECK-NEXT: "type": "RWByteAddressBuffer",
; CHECK-NEXT: "class": "u",
; CHECK-NEXT: "register": 1,
; CHECK:      "name": "a_b_wide",
; CHECK-NEXT: "type": "double",
; CHECK-NEXT: "argument": 2,
; CHECK-NEXT: "offset": 8

define void @a(ptr %b_c) "hlsl.shader"="compute" {
  ret void
}

define void @a_b(ptr %c, i8 %narrow, double %wide) "hlsl.shader"="compute" {
  ret void
}
