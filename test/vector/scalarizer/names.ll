; RUN: waveopt %s -passes=scalarizer -S | FileCheck %s
; RUN: waveopt %s -passes=scalarizer,scalarizer,reg2mem -S | waveopt - -disable-output

; Lanes are named as the peers name them. A name that is taken gets a number, and a numbered vector has numbered lanes.

; CHECK:      %v.i01 = extractelement <2 x i32> %v, i32 0
; CHECK-NEXT: %v.i1 = extractelement <2 x i32> %v, i32 1
; CHECK-NEXT: %1 = add i32 %v.i01, %v.i01
; CHECK-NEXT: %2 = add i32 %v.i1, %v.i1
; CHECK-NEXT: %w.i0 = mul i32 %1, %1
; CHECK-NEXT: %w.i1 = mul i32 %2, %2
; CHECK-NEXT: %w.upto0 = insertelement <2 x i32> undef, i32 %w.i0, i32 0
; CHECK-NEXT: %w = insertelement <2 x i32> %w.upto0, i32 %w.i1, i32 1

define <2 x i32> @f(<2 x i32> %v, i32 %v.i0) {
  %1 = add <2 x i32> %v, %v
  %w = mul <2 x i32> %1, %1
  ret <2 x i32> %w
}
