; `equiv` answers with its text and its exit status. The modules need not share a dialect.
; RUN: split-file %s %t
; RUN: waveopt equiv %t/vector.ll %t/scalar.ll | FileCheck %s --check-prefix=SAME
; RUN: not waveopt equiv %t/vector.ll %t/wrong.ll -seed=5 | FileCheck %s --check-prefix=DIFFERENT
; RUN: not waveopt equiv %t/vector.ll %t/scalar.ll -entry=g | FileCheck %s --check-prefix=UNKNOWN
; RUN: waveopt %t/vector.ll -passes=scalarizer,dce -check-semantics -disable-output 2>&1 | count 0

; SAME: {{^same$}}
; SAME-NEXT: 8 runs agreed, 0 discarded; 1 of 1 blocks reached (100%)
; DIFFERENT: different: @f, seed 5, lane {{[0-9]+}}: byte 4 of what argument 1 of lane {{[0-9]+}} points to is
; DIFFERENT-NEXT: first: store <2 x i32> %twice, ptr %p
; DIFFERENT-NEXT: second: store i32 %a2, i32* %q
; UNKNOWN: could not tell: the modules do not both define `g`

;--- vector.ll
define void @f(ptr %p) {
  %v = load <2 x i32>, ptr %p, align 4
  %twice = shl <2 x i32> %v, splat (i32 1)
  store <2 x i32> %twice, ptr %p, align 4
  ret void
}

;--- scalar.ll
define void @f(i32* %p) {
  %q = getelementptr i32, i32* %p, i32 1
  %a = load i32, i32* %p
  %b = load i32, i32* %q
  %a2 = add i32 %a, %a
  %b2 = add i32 %b, %b
  store i32 %b2, i32* %q
  store i32 %a2, i32* %p
  ret void
}

;--- wrong.ll
define void @f(i32* %p) {
  %q = getelementptr i32, i32* %p, i32 1
  %a = load i32, i32* %p
  %a2 = add i32 %a, %a
  store i32 %a2, i32* %q
  store i32 %a2, i32* %p
  ret void
}
