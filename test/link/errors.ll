; RUN: split-file %s %t && cd %t

; RUN: not waveopt link %S/Inputs/main.ll private.ll -entry=main 2>&1 | FileCheck %s --check-prefix=MISSING
; MISSING:      error: `Scale` (?Scale@@YAUSample@@I@Z) is used by `main` in {{.*}}main.ll, but is not defined in {{.*}}main.ll or private.ll
; MISSING-NEXT:   private.ll defines `Scale` (?Scale@@YAMM@Z), which is not exported or has other parameters
; MISSING-NEXT: `Pick` is used by `main` in {{.*}}main.ll

; RUN: not waveopt link %S/Inputs/helpers.ll clashing.ll 2>&1 | FileCheck %s --check-prefix=CLASH
; CLASH:      error: `Pick` is defined in both {{.*}}helpers.ll and clashing.ll
; CLASH-NEXT: the groupshared variable `Tile` is whole in {{.*}}helpers.ll, but split into parts in clashing.ll
; CLASH-NEXT: `Scale` (?Scale@@YAUSample@@I@Z) has conflicting types
; CLASH-NEXT:   in {{.*}}helpers.ll: %struct.Sample (i32), where %struct.Sample = { i32, <2 x i32> }
; CLASH-NEXT:   in clashing.ll: %struct.Sample (i32), where %struct.Sample = { float }

; RUN: not waveopt link %S/Inputs/helpers.ll resources.ll 2>&1 | FileCheck %s --check-prefix=RESOURCE
; RESOURCE:      error: the resource `Unused` is a RawBuffer in t registers in {{.*}}helpers.ll, but a StructuredBuffer in t registers, stride 4 in resources.ll
; RESOURCE-NEXT: the resource `Out` is at u2 in {{.*}}helpers.ll, but at u7 in resources.ll

; RUN: not waveopt link %S/Inputs/main.ll -entry=mian 2>&1 | FileCheck %s --check-prefix=TYPO
; TYPO: error: there is no entry point `mian`; did you mean `main`?
; RUN: not waveopt link %S/Inputs/helpers.ll -entry=Pick 2>&1 | FileCheck %s --check-prefix=NONE
; NONE: error: there is no entry point `Pick`; the inputs have no entry point
; RUN: not waveopt link %S/Inputs/main.ll -entry=main -shader-model=ps_6_0 2>&1 | FileCheck %s --check-prefix=STAGE
; STAGE: error: `main` is a compute shader, not a pixel shader
; RUN: not waveopt link %S/Inputs/main.ll halves.ll 2>&1 | FileCheck %s --check-prefix=LAYOUT
; LAYOUT: main.ll and halves.ll have different data layouts; was only one compiled with -enable-16bit-types?
; RUN: not waveopt link %S/Inputs/main.ll opaque.ll 2>&1 | FileCheck %s --check-prefix=DIALECT
; DIALECT: main.ll and opaque.ll are in different dialects

; RUN: waveopt link %S/Inputs/helpers.ll %S/Inputs/main.ll -entry=main -o done.ll
; RUN: not waveopt link done.ll 2>&1 | FileCheck %s --check-prefix=FINISHED
; FINISHED: error: done.ll is a finished cs_6_9 shader; only libraries can be linked
; RUN: not waveopt link private.ll -o private.ll 2>&1 | FileCheck %s --check-prefix=OVERWRITE
; OVERWRITE: error: -o would overwrite private.ll

;--- private.ll
define float @"\01?Scale@@YAMM@Z"(float %x) {
  ret float %x
}

;--- clashing.ll
%struct.Sample = type { float }
@Tile.0 = addrspace(3) global [4 x i32] undef
declare %struct.Sample @"\01?Scale@@YAUSample@@I@Z"(i32)
define i32 @Pick(i32 %i) {
  ret i32 %i
}

;--- resources.ll
%Buffer = type { i32 }
@Unused = external constant %Buffer
@Out = external constant %Buffer
!dx.resources = !{!0}
!0 = !{!1, !3, null, null}
!1 = !{!2}
!2 = !{i32 0, %Buffer* @Unused, !"Unused", i32 0, i32 0, i32 1, i32 12, i32 0, !5}
!3 = !{!4}
!4 = !{i32 0, %Buffer* @Out, !"Out", i32 0, i32 7, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!5 = !{i32 1, i32 4}

;--- halves.ll
target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

;--- opaque.ll
declare void @takes(ptr)
