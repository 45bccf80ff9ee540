; Inlining a library function leaves pointers that are cast to its parameter types.

; RUN: waveopt %s -shader-model=6.9 -passes=legalize-dxil,dxil-verify -check-semantics | FileCheck %s --check-prefixes=CHECK,NEW --implicit-check-not=cast
; RUN: waveopt %s -shader-model=6.0 -passes=legalize-dxil,dxil-verify -check-semantics | FileCheck %s --check-prefixes=CHECK,OLD --implicit-check-not=cast

target triple = "dxil-ms-dx"

@flat = internal addrspace(3) global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 4

define internal i32 @sum([2 x <2 x i32>]* %rows, i32 %i) alwaysinline {
  %row = getelementptr [2 x <2 x i32>], [2 x <2 x i32>]* %rows, i32 0, i32 %i
  %v = load <2 x i32>, <2 x i32>* %row, align 4
  %squares = mul <2 x i32> %v, %v
  %x = extractelement <2 x i32> %squares, i32 0
  %y = extractelement <2 x i32> %squares, i32 1
  %sum = add i32 %x, %y
  ret i32 %sum
}

; CHECK-LABEL: define i32 @main(
; CHECK-COUNT-2: load i32, i32 addrspace(3)*
; NEW:           mul <2 x i32>
; OLD-NOT:       <2 x i32>
define i32 @main(i32 %i) {
  %index = and i32 %i, 1
  %plain = addrspacecast [4 x i32] addrspace(3)* @flat to [4 x i32]*
  %rows = bitcast [4 x i32]* %plain to [2 x <2 x i32>]*
  %r = call i32 @sum([2 x <2 x i32>]* %rows, i32 %index)
  ret i32 %r
}
