; `run` prints what the program prints, and exits with the result of its function.
; RUN: waveopt run %s | FileCheck %s
; RUN: not waveopt run %s -entry=fails 2>&1 | count 1
; RUN: not waveopt run %s -entry=divides 2>&1 | FileCheck %s --check-prefix=FAULT
; RUN: not waveopt run %s -entry=absent 2>&1 | FileCheck %s --check-prefix=ABSENT
; RUN: not waveopt run %s -step-limit=3 2>&1 | FileCheck %s --check-prefix=LIMIT
; RUN: not waveopt run %s -wave-size=12 2>&1 | FileCheck %s --check-prefix=SIZE

; CHECK: constructed
; CHECK-NEXT: 1 argument, main
; FAULT: constructed
; FAULT-NEXT: error: {{.*}}run.ll: undefined behaviour: a division by zero
; FAULT-NEXT: at %q = udiv i32 1, 0 (in @divides, block %entry)
; ABSENT: defines no function `absent` (it defines `constructor`, `main`, `fails`, `divides`)
; LIMIT: the program did not end in 3 steps
; SIZE: a wave has 4, 8, 16, 32, 64 or 128 lanes

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @constructor, ptr null }]
@greeting = constant [12 x i8] c"constructed\00"
@format = constant [17 x i8] c"%d argument, %s\0A\00"

declare i32 @puts(ptr)
declare i32 @printf(ptr, ...)

define void @constructor() {
  call i32 @puts(ptr @greeting)
  ret void
}

define i32 @main(i32 %count, ptr %words) {
  %name = load ptr, ptr %words
  call i32 (ptr, ...) @printf(ptr @format, i32 %count, ptr %name)
  ret i32 0
}

define i32 @fails() {
  ret i32 3
}

define i32 @divides() {
entry:
  %q = udiv i32 1, 0
  ret i32 %q
}
