; The rules that no pass can mend.

; RUN: not waveopt %s -passes=dxil-verify 2>&1 | FileCheck %s --check-prefixes=CHECK,NEW --implicit-check-not=fix:
; RUN: not waveopt %s -shader-model=6.0 -passes=dxil-verify 2>&1 | FileCheck %s --check-prefixes=CHECK,OLD

; CHECK:      the loop at %spin has no exit [Flow.DeadLoop]
; CHECK:      no DXIL operation has this opcode and this many arguments [Instr.IllegalDXILOpCode]
; CHECK:      this is no overload of Sin [Instr.Oload]
; CHECK:      this is no overload of UMax [Instr.Oload]
; NEW:        a compute shader cannot use ViewID [Sm.Opcode]
; OLD:        ViewID needs shader model 6.1, not 6.0 [Sm.Opcode]
; OLD:        Sqrt on <2 x float> needs shader model 6.9 [Sm.Opcode]
; OLD-NEXT:     in @main: %roots =
; OLD-NEXT:     fix: run `hlsl-dxil-scalarize-vector-intrinsics`
; CHECK:      division by zero [Instr.NoIDivByZero]
; CHECK:      DXIL does not compute with i8 [Types.I8]
; CHECK:      the address is out of bounds [Instr.InBoundsAccess]
; CHECK:      does not allow this `ptrtoint` [Instr.Allowed]
; CHECK:      a groupshared pointer must be computed from one global [Instr.FailToResloveTGSMPointer]
; CHECK:      a finished shader calls a function that is neither defined nor a DXIL operation [Decl.DxilFnExtern]
; CHECK-NEXT:   in @imported
; CHECK:      recursive function [Flow.NoRecursion]

target triple = "dxil-ms-dx"
@pair = addrspace(3) global [2 x i32] undef
declare void @imported()
declare double @dx.op.unary.f64(i32, double)
declare i32 @dx.op.unary.i32(i32, i32, i32)
declare i32 @dx.op.viewID.i32(i32)
declare <2 x float> @dx.op.unary.v2f32(i32, <2 x float>)
define void @main() {
  %reserved = call double @dx.op.unary.f64(i32 226, double 0.0)
  %sine = call double @dx.op.unary.f64(i32 13, double 0.0)
  %most = call i32 @dx.op.unary.i32(i32 39, i32 1, i32 2)
  %view = call i32 @dx.op.viewID.i32(i32 138)
  %roots = call <2 x float> @dx.op.unary.v2f32(i32 24, <2 x float> zeroinitializer)
  %quotient = udiv i32 %view, 0
  %byte = trunc i32 %view to i8
  %past = getelementptr [2 x i32], [2 x i32] addrspace(3)* @pair, i32 0, i32 2
  %address = ptrtoint i32 addrspace(3)* %past to i32
  %either = select i1 true, i32 addrspace(3)* %past, i32 addrspace(3)* %past
  call void @imported()
  call void @main()
  br i1 true, label %spin, label %done
spin:
  br label %spin
done:
  ret void
}
!dx.shaderModel = !{!0}
!dx.valver = !{!4}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 9}
!1 = !{void ()* @main, !"main", null, null, !2}
!2 = !{i32 0, i64 2097156, i32 4, !3}
!3 = !{i32 8, i32 1, i32 1}
!4 = !{i32 1, i32 9}
