; The shell features that tests may rely on. This file passes under LLVM's lit too.

; RUN: echo one two | FileCheck %s --check-prefix=PIPE
; PIPE: one two

; RUN: echo first > %t && echo second >> %t
; RUN: FileCheck %s --check-prefix=APPEND \
; RUN:   < %t
; APPEND:      first
; APPEND-NEXT: second

; RUN: cat %t | count 2
; RUN: not diff %t %s > /dev/null
; RUN: false || true

; RUN: echo '%%s "a  b"' "c|d" %(line) | FileCheck %s --check-prefix=QUOTES --strict-whitespace
; QUOTES: %s "a  b" c|d [[#@LINE-1]]

; DEFINE: %{word} = old
; DEFINE: %{say} = echo %{word}
; REDEFINE: %{word} = new
; RUN: %{say} %if dxil-1-9 && !dxil-1-0 %{ wrong %} %else %{ right %} | FileCheck %s --check-prefix=DEFINED
; DEFINED: new right

; RUN: rm -rf %t.parts && split-file %s %t.parts
; RUN: cat %t.parts/*.txt | FileCheck %s --check-prefix=PARTS --match-full-lines
; PARTS:      in a
; PARTS-NEXT: in b

;--- b.txt
in b
;--- a.txt
in a
