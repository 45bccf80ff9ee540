; LLVM's and DXC's spellings give the same pipeline, in the order written.
; RUN: waveopt %s "-passes=function(scalarizer<load-store>,dce)" -S -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: waveopt %s -scalarizer,LoadStore=1 -dce | diff %t.ll -
; RUN: waveopt -hlsl-passes-resume --scalarizer %s -scalarize-load-store --passes dce | diff %t.ll -
; RUN: waveopt %s "-passes= module( function(scalarizer < load-store = true >) ), dce" | diff %t.ll -
; RUN: waveopt %s "-passes=scalarizer<load-store;no-load-store>" | FileCheck %s --check-prefix=OFF
; RUN: waveopt %s -dce -passes=scalarizer -dce -opt-bisect-limit=-1 -disable-output 2>&1 | FileCheck %s --check-prefix=ORDER

; CHECK-COUNT-2: load i32
; CHECK-NOT: %dead
; OFF: load <2 x i32>
; ORDER: (1) dce
; ORDER-NEXT: (2) scalarizer
; ORDER-NEXT: (3) dce
define <2 x i32> @f(ptr %p, i32 %x) {
  %v = load <2 x i32>, ptr %p
  %dead = add i32 %x, 1
  ret <2 x i32> %v
}
