; From 6.7 the validator reads a module with no flags as promising that its UAVs do not alias. A shader from an older
; model made no such promise, so it gets the flag that forbids refactoring instead.

; RUN: waveopt %s -shader-model=6.7 -passes=legalize-dxil,dxil-verify | FileCheck %s --check-prefix=NEW
; RUN: waveopt %s -shader-model=6.6 -passes=legalize-dxil,dxil-verify | FileCheck %s --check-prefix=OLD
; NEW: !{i32 0, i64 2, i32 4, ![[#]]}
; OLD: !{i32 4, ![[#]]}

target triple = "dxil-ms-dx"
%dx.types.Handle = type { i8* }
%"class.RWBuffer<int>" = type { i32 }
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8)
define void @main() {
  %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 1, i1 false)
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %h, i32 0, i32 undef, i32 1, i32 1, i32 1, i32 1, i8 15)
  ret void
}
!dx.shaderModel = !{!0}
!dx.valver = !{!4}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 0}
!1 = !{void ()* @main, !"main", null, !5, !2}
!2 = !{i32 4, !3}
!3 = !{i32 8, i32 1, i32 1}
!4 = !{i32 1, i32 9}
!5 = !{null, !6, null, null}
!6 = !{!7}
!7 = !{i32 0, [2 x %"class.RWBuffer<int>"]* undef, !"", i32 0, i32 0, i32 2, i32 10, i1 false, i1 false, i1 false, !8}
!8 = !{i32 0, i32 4}
