; `waveopt filecheck` takes FileCheck's flags with one dash or two, and explains a failure.

; RUN: echo '%%sum = add i32 1, 2' > %t && echo 'ret i32 %%sum' >> %t
; RUN: waveopt filecheck %s -check-prefix USE -DTYPE=i32 < %t
; RUN: echo '%%sum = add i32 1, 2' > %t && echo 'ret i32 %%other' >> %t
; RUN: not waveopt filecheck %s --check-prefix=USE -D TYPE=i32 -input-file=%t 2>&1 | FileCheck %s

; USE:      [[VALUE:%.*]] = add
; USE-NEXT: ret [[TYPE]] [[VALUE]]

; CHECK: error: {{USE}}-NEXT: expected string not found in input
; CHECK: filecheck-command.ll:[[#@LINE-3]]:13
; CHECK: searched from here
; CHECK: 2 | ret i32 %other
; CHECK-NEXT: the nearest miss
; CHECK: TYPE is "i32"
; CHECK: VALUE is "%sum"
