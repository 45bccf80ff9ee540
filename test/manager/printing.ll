; RUN: waveopt %s -dce -hlsl-passes-pause -print-before=dce -print-after=hlsl-passes-pause -disable-output 2>&1 | FileCheck %s --check-prefix=AROUND
; AROUND:      ; *** IR Dump Before dce on clean ***
; AROUND-NEXT: define void @clean
; AROUND:      ; *** IR Dump Before dce on 1 ***
; AROUND-NEXT: define void @1
; AROUND-NEXT:   %dead = add
; AROUND:      ; *** IR Dump After hlsl-passes-pause on [module] ***
; AROUND:      @0 = global
; AROUND-NOT:    %dead

; RUN: waveopt %s -dce -dce -print-after-all -filter-print-funcs=clean -disable-output 2>&1 | FileCheck %s --check-prefix=FILTER --implicit-check-not=@1
; FILTER-COUNT-2: IR Dump After dce on clean

; RUN: waveopt %s -print-changed -dce -dce -hlsl-passes-pause -disable-output 2>&1 | FileCheck %s --check-prefix=CHANGED --implicit-check-not=Dump
; CHANGED:      IR Dump After dce on 1
; CHANGED-NEXT: define void @1
; CHANGED-NEXT:   ret void

; RUN: waveopt %s -print-changed=diff -dce -disable-output 2>&1 | FileCheck %s --check-prefix=DIFF
; DIFF:      {{^}} define void @1
; DIFF-NEXT: {{^}}-  %dead = add i32 %x, 1
; DIFF-NEXT: {{^}}   ret void

; RUN: waveopt %s -dce -stats -time-passes -disable-output 2>&1 | FileCheck %s --check-prefix=REPORTS
; REPORTS:      1 dce - instructions
; REPORTS:      own share total runs per inst allocated instructions blocks
; REPORTS-NEXT: (read) {{.*}} 0 -> 3 0 -> 2
; REPORTS-NEXT: (verify input)
; REPORTS-NEXT: dce {{.*}} 3 -> 2 2
; REPORTS-NEXT: (verify output)

@0 = global i32 0

define void @clean() {
  ret void
}

define void @1(i32 %x) {
  %dead = add i32 %x, 1
  ret void
}
