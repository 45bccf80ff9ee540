; A mistake in a pipeline is named, with its place.
; RUN: not waveopt %s -passes=dce,scalariser 2>&1 | FileCheck %s --check-prefix=NAME --strict-whitespace
; NAME:      error: unknown pass `scalariser`; did you mean `scalarizer`?
; NAME-NEXT: {{^}}  dce,scalariser
; NAME-NEXT: {{^}}      ^

; RUN: not waveopt %s -scalariser 2>&1 | FileCheck %s --check-prefix=DXC
; DXC: error: unknown option or pass `-scalariser`; did you mean `-scalarizer`?

; RUN: not waveopt %s -print-after=dec 2>&1 | FileCheck %s --check-prefix=PRINT
; PRINT: did you mean `dce`?

; RUN: not waveopt %s "-passes=scalarizer<loads>" 2>&1 | FileCheck %s --check-prefix=OPTION
; OPTION: `scalarizer` has no option `loads`; it takes `load-store`

; RUN: not waveopt %s -scalarizer,load-store=2 2>&1 | FileCheck %s --check-prefix=VALUE
; VALUE: option `load-store` takes 0, 1, true or false, not `2`

; RUN: not waveopt %s "-passes=scalarizer<load-store" 2>&1 | FileCheck %s --check-prefix=ANGLE
; ANGLE: expected an option, `;` or `>`

; RUN: not waveopt %s -passes=dce,,dce 2>&1 | FileCheck %s --check-prefix=EMPTY
; EMPTY: expected a name

; RUN: not waveopt %s "-passes=dce dce" 2>&1 | FileCheck %s --check-prefix=COMMA
; COMMA: expected `,` or the end of the pipeline

; RUN: not waveopt %s "-passes=function(dce" 2>&1 | FileCheck %s --check-prefix=OPEN
; OPEN: this `(` is never closed

; RUN: not waveopt %s "-passes=dce)" 2>&1 | FileCheck %s --check-prefix=CLOSE
; CLOSE: this `)` closes nothing
