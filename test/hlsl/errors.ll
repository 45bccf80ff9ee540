; RUN: split-file %s %t
; RUN: not waveopt %t/wave.ll -shader-model=5.1 -emit=hlsl 2>&1 | FileCheck %s --check-prefix=WAVE
; RUN: not waveopt %t/wave.ll -shader-model=5.1 2>&1 | FileCheck %s --check-prefix=TEXT
; RUN: not waveopt %t/half.ll -emit=hlsl 2>&1 | FileCheck %s --check-prefix=HALF
; RUN: not waveopt %t/choice.ll -emit=hlsl 2>&1 | FileCheck %s --check-prefix=CHOICE
; RUN: not waveopt %t/call.ll -emit=hlsl 2>&1 | FileCheck %s --check-prefix=CALL
; RUN: not waveopt %t/stage.ll -emit=hlsl 2>&1 | FileCheck %s --check-prefix=STAGE
; RUN: not waveopt %t/shared.ll -emit=hlsl 2>&1 | FileCheck %s --check-prefix=SHARED
; RUN: not waveopt %t/none.ll -emit=hlsl 2>&1 | FileCheck %s --check-prefix=NONE

; WAVE: WaveGetLaneIndex needs shader model 6.0, not 5.1
; WAVE-NEXT: in @f: %lane = call
; TEXT: shader model 5.1 is only for -emit=hlsl
; HALF: a 16-bit float needs shader model 6.2, not 6.0
; CHOICE: it is not known which variable or buffer this one leads into
; CHOICE-NEXT: in @f: %p = select
; CALL: @elsewhere is recursive or has no body to inline
; STAGE: @main is a geometry shader
; SHARED: argument 1 of @f: groupshared memory cannot be bound
; NONE: the module has no shader

;--- wave.ll
define void @f(ptr %out) "hlsl.shader"="compute" {
  %lane = call i32 @llvm.dx.wave.getlaneindex()
  store i32 %lane, ptr %out
  ret void
}
declare i32 @llvm.dx.wave.getlaneindex()

;--- half.ll
define void @f(ptr %out) "hlsl.shader"="compute" {
  %x = load half, ptr %out
  %y = fadd half %x, %x
  store half %y, ptr %out
  ret void
}

;--- choice.ll
define void @f(ptr %a, ptr %b, i1 %c) "hlsl.shader"="compute" {
  %p = select i1 %c, ptr %a, ptr null
  store i32 1, ptr %p
  ret void
}

;--- call.ll
define void @f() "hlsl.shader"="compute" {
  call void @elsewhere()
  ret void
}
declare void @elsewhere()

;--- stage.ll
define void @main() {
  ret void
}
!dx.shaderModel = !{!0}
!dx.entryPoints = !{!1}
!0 = !{!"gs", i32 6, i32 0}
!1 = !{void ()* @main, !"main", null, null, null}

;--- shared.ll
define void @f(ptr addrspace(3) %tile) "hlsl.shader"="compute" {
  ret void
}

;--- none.ll
define void @f() {
  ret void
}
