; What has no older form is refused by name, and is accepted by the model that has it.

; RUN: split-file %s %t && cd %t

; RUN: waveopt match.ll -shader-model=6.5 -passes=legalize-dxil,dxil-verify -disable-output
; RUN: not waveopt match.ll -shader-model=6.4 -passes=legalize-dxil 2>&1 | FileCheck %s --check-prefix=MATCH
; MATCH:      WaveMatch needs shader model 6.5, and has no form in 6.4
; MATCH-NEXT:   in @main: %m = call %dx.types.fouri32 @dx.op.waveMatch.i32(i32 165, i32 1)

; RUN: waveopt size.ll -shader-model=6.6 -passes=legalize-dxil | FileCheck %s --check-prefix=SIZE
; RUN: waveopt size.ll -passes=legalize-dxil | FileCheck %s --check-prefix=RANGE
; RUN: not waveopt size.ll -shader-model=6.5 -passes=legalize-dxil 2>&1 | FileCheck %s --check-prefix=NO-SIZE
; SIZE:    i32 11, [[LIST:![0-9]+]]}
; SIZE:    [[LIST]] = !{i32 32}
; RANGE:   i32 23, [[LIST:![0-9]+]]}
; RANGE:   [[LIST]] = !{i32 32, i32 0, i32 0}
; NO-SIZE: @main uses a fixed wave size, which needs shader model 6.6 and has no form in 6.5

; RUN: waveopt atomic.ll -shader-model=6.6 -passes=legalize-dxil,dxil-verify -disable-output
; RUN: not waveopt atomic.ll -shader-model=6.5 -passes=legalize-dxil 2>&1 | FileCheck %s --check-prefix=ATOMIC
; ATOMIC: @main uses 64-bit atomics on groupshared memory, which needs shader model 6.6 and has no form in 6.5

; RUN: not waveopt either.ll -passes=legalize-dxil 2>&1 | FileCheck %s --check-prefix=EITHER
; EITHER:      the resource is `B` (u1, space0) on one path and `A` (u0, space0) on another
; EITHER-NEXT:   in @main: %h = call

; RUN: not waveopt overlap.ll -passes=legalize-dxil 2>&1 | FileCheck %s --check-prefix=OVERLAP
; OVERLAP: the resources `A` (u1, space0) and `B` (u1, space0) overlap

; RUN: not waveopt malformed.ll -passes=legalize-dxil 2>&1 | FileCheck %s --check-prefix=MALFORMED
; MALFORMED: malformed DXIL metadata: field 1 of a list of tags and values is not a value

;--- match.ll
target triple = "dxil-ms-dx"
%dx.types.fouri32 = type { i32, i32, i32, i32 }
declare %dx.types.fouri32 @dx.op.waveMatch.i32(i32, i32)
define void @main() {
  %m = call %dx.types.fouri32 @dx.op.waveMatch.i32(i32 165, i32 1)
  ret void
}
!dx.shaderModel = !{!0}
!dx.valver = !{!4}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 9}
!1 = !{void ()* @main, !"main", null, null, !2}
!2 = !{i32 4, !3}
!3 = !{i32 8, i32 1, i32 1}
!4 = !{i32 1, i32 9}

;--- size.ll
target triple = "dxil-ms-dx"
define void @main() {
  ret void
}
!dx.shaderModel = !{!0}
!dx.valver = !{!4}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 9}
!1 = !{void ()* @main, !"main", null, null, !2}
!2 = !{i32 4, !3, i32 23, !5}
!3 = !{i32 8, i32 1, i32 1}
!4 = !{i32 1, i32 9}
!5 = !{i32 32, i32 0, i32 0}

;--- atomic.ll
target triple = "dxil-ms-dx"
@sum = addrspace(3) global i64 undef
define void @main() {
  %old = atomicrmw add i64 addrspace(3)* @sum, i64 1 seq_cst
  ret void
}
!dx.shaderModel = !{!0}
!dx.valver = !{!4}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 9}
!1 = !{void ()* @main, !"main", null, null, !2}
!2 = !{i32 4, !3}
!3 = !{i32 8, i32 1, i32 1}
!4 = !{i32 1, i32 9}

;--- either.ll
target triple = "dxil-ms-dx"
%dx.types.Handle = type { i8* }
%Buffer = type { i32 }
@A = external constant %Buffer
@B = external constant %Buffer
declare i1 @dx.op.waveIsFirstLane(i32)
declare i32 @dx.op.bufferUpdateCounter(i32, %dx.types.Handle, i8)
declare %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32, %Buffer)
define void @main() {
  %a = load %Buffer, %Buffer* @A
  %b = load %Buffer, %Buffer* @B
  %first = call i1 @dx.op.waveIsFirstLane(i32 110)
  %either = select i1 %first, %Buffer %a, %Buffer %b
  %h = call %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32 160, %Buffer %either)
  %n = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %h, i8 1)
  ret void
}
!dx.shaderModel = !{!0}
!dx.valver = !{!4}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 9}
!1 = !{void ()* @main, !"main", null, !5, !2}
!2 = !{i32 4, !3}
!3 = !{i32 8, i32 1, i32 1}
!4 = !{i32 1, i32 9}
!5 = !{null, !6, null, null}
!6 = !{!7, !8}
!7 = !{i32 0, %Buffer* @A, !"A", i32 0, i32 0, i32 1, i32 12, i1 false, i1 true, i1 false, null}
!8 = !{i32 1, %Buffer* @B, !"B", i32 0, i32 1, i32 1, i32 12, i1 false, i1 true, i1 false, null}

;--- overlap.ll
target triple = "dxil-ms-dx"
%dx.types.Handle = type { i8* }
%Buffer = type { i32 }
@A = external constant %Buffer
@B = external constant %Buffer
declare i1 @dx.op.waveIsFirstLane(i32)
declare i32 @dx.op.bufferUpdateCounter(i32, %dx.types.Handle, i8)
declare %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32, %Buffer)
define void @main() {
  %a = load %Buffer, %Buffer* @A
  %b = load %Buffer, %Buffer* @B
  %first = call i1 @dx.op.waveIsFirstLane(i32 110)
  %either = select i1 %first, %Buffer %a, %Buffer %b
  %h = call %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32 160, %Buffer %either)
  %n = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %h, i8 1)
  ret void
}
!dx.shaderModel = !{!0}
!dx.valver = !{!4}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 9}
!1 = !{void ()* @main, !"main", null, !5, !2}
!2 = !{i32 4, !3}
!3 = !{i32 8, i32 1, i32 1}
!4 = !{i32 1, i32 9}
!5 = !{null, !6, null, null}
!6 = !{!7, !8}
!7 = !{i32 0, %Buffer* @A, !"A", i32 0, i32 1, i32 1, i32 12, i1 false, i1 true, i1 false, null}
!8 = !{i32 1, %Buffer* @B, !"B", i32 0, i32 1, i32 1, i32 12, i1 false, i1 true, i1 false, null}

;--- malformed.ll
target triple = "dxil-ms-dx"
define void @main() {
  ret void
}
!dx.shaderModel = !{!0}
!dx.valver = !{!4}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 9}
!1 = !{void ()* @main, !"main", null, null, !2}
!2 = !{i32 4}
!3 = !{i32 8, i32 1, i32 1}
!4 = !{i32 1, i32 9}
