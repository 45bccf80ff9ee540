; An address that a phi takes from the block that makes it needs no copy. One made further up is computed again.
; RUN: waveopt %s -reg2mem -check-semantics -S | FileCheck %s
; RUN: waveopt %s -reg2mem_hlsl -check-semantics -S | FileCheck %s

; CHECK:      near:
; CHECK:        %own = getelementptr
; CHECK-NEXT:   store i32* %own, i32** %cell.reg2mem
; CHECK:      far:
; CHECK:        [[COPY:%early.+]] = getelementptr
; CHECK-NEXT:   store i32* [[COPY]], i32** %cell.reg2mem

target triple = "dxil-ms-dx"

@table = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]

define i32 @f(i1 %p, i32 %x) {
entry:
  %early = getelementptr [4 x i32], [4 x i32]* @table, i32 0, i32 1
  br i1 %p, label %near, label %far
near:
  %index = and i32 %x, 3
  %own = getelementptr [4 x i32], [4 x i32]* @table, i32 0, i32 %index
  br label %join
far:
  br label %join
join:
  %cell = phi i32* [ %own, %near ], [ %early, %far ]
  %r = load i32, i32* %cell
  ret i32 %r
}
