; Each error names the instruction and the pass that mends it, and `legalize-dxil` mends them all.

; RUN: not waveopt %s -passes=dxil-verify 2>&1 | FileCheck %s --check-prefixes=CHECK,NEW --implicit-check-not='<4 x'
; RUN: not waveopt %s -shader-model=6.6 -passes=dxil-verify 2>&1 | FileCheck %s --check-prefixes=CHECK,OLD
; RUN: waveopt %s -passes=legalize-dxil,dxil-verify -check-semantics | FileCheck %s --check-prefix=KEPT
; RUN: waveopt %s -shader-model=6.6 -passes=legalize-dxil,dxil-verify | FileCheck %s --check-prefix=GONE --implicit-check-not=' x i32> %'
; KEPT: load <4 x i32>
; GONE: @wide.1 = addrspace(3) global i32

; NEW:        the module is not valid DXIL for cs_6_9
; OLD:        the module is not valid DXIL for cs_6_6
; OLD-NEXT:   shader model 6.6 cannot keep the vector <4 x i32> in memory [Types.NoVector]
; OLD-NEXT:     in @wide
; OLD-NEXT:     fix: run `dynamic-vector-to-array<ReplaceAllVectors>`
; CHECK-NEXT: [2 x [2 x i32]] is an array of arrays [Types.NoMultiDim]
; CHECK-NEXT:   in @grid
; CHECK-NEXT:   fix: run `multi-dim-one-dim`
; CHECK-NEXT: the cycle through %{{left|right}} has more than one entry [Flow.Reducible]
; CHECK-NEXT:   in @main
; CHECK-NEXT:   fix: run `fix-irreducible`
; CHECK-NEXT: no shader model keeps the one-lane vector <1 x i32> in memory [Types.NoVector]
; CHECK-NEXT:   in @main: %one = alloca <1 x i32>
; OLD:        cs_6_6 does not allow this `extractelement` [Instr.Allowed]
; OLD-NEXT:     in @main: %lane = extractelement <4 x i32> %v, i32 1
; OLD-NEXT:     fix: run `scalarizer`
; CHECK:      does not allow this `insertvalue` [Instr.Allowed]
; CHECK:        fix: run `dxil-split-aggregates`
; CHECK:      an operand is undefined [Instr.NoReadingUninitialized]
; CHECK-NEXT:   in @main: %sum = and i32 %field, undef
; CHECK:      a pointer changes its address space [Instr.NoGenericPtrAddrSpaceCast]
; CHECK:      the validator rejects !dx.BranchKind here [Meta.Used]
; CHECK-NEXT:   in @main: br i1 %odd, label %left, label %right
; CHECK-NEXT:   fix: run `dxil-finalize`
; CHECK:      does not allow this `unreachable` [Instr.Allowed]
; CHECK:      unused declaration [Decl.UsedExternalFunction]
; CHECK-NEXT:   in @dx.op.unary.f32
; CHECK-NEXT:   fix: run `globaldce`
; CHECK-NEXT: the shader flags are 4, not 0; they claim double precision [Meta.FlagsUsage]

target triple = "dxil-ms-dx"
@wide = addrspace(3) global <4 x i32> undef, align 4
@grid = addrspace(3) global [2 x [2 x i32]] undef
declare i32 @dx.op.threadId.i32(i32, i32) nounwind readnone
declare float @dx.op.unary.f32(i32, float) nounwind readnone
define void @main() {
entry:
  %one = alloca <1 x i32>
  %id = call i32 @dx.op.threadId.i32(i32 93, i32 0)
  %v = load <4 x i32>, <4 x i32> addrspace(3)* @wide, align 4
  %lane = extractelement <4 x i32> %v, i32 1
  %pair = insertvalue { i32, i32 } undef, i32 %lane, 1
  %field = extractvalue { i32, i32 } %pair, 1
  %sum = and i32 %field, undef
  %row = and i32 %id, 1
  %shared = getelementptr [2 x [2 x i32]], [2 x [2 x i32]] addrspace(3)* @grid, i32 0, i32 %row, i32 1
  %plain = addrspacecast i32 addrspace(3)* %shared to i32*
  %old = atomicrmw add i32* %plain, i32 %sum seq_cst
  %odd = icmp ne i32 %row, 0
  br i1 %odd, label %left, label %right, !dx.BranchKind !3
left:
  br i1 %odd, label %right, label %never
right:
  br i1 false, label %left, label %done
never:
  unreachable
done:
  ret void
}
!dx.shaderModel = !{!0}
!dx.valver = !{!4}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 9}
!1 = !{void ()* @main, !"main", null, null, !2}
!2 = !{i32 0, i64 4, i32 4, !3}
!3 = !{i32 8, i32 1, i32 1}
!4 = !{i32 1, i32 9}
