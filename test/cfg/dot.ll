; Scopes are boxes, convergent blocks are filled, and a name stays text.
; RUN: waveopt %s -scopenested -emit=dot | FileCheck %s
; RUN: waveopt %s -o %t.dot
; RUN: FileCheck %s --check-prefix=PLAIN --implicit-check-not=cluster_f0s < %t.dot

; CHECK:      digraph module {
; CHECK:      subgraph cluster_f0 {
; CHECK-NEXT: label="@f";
; CHECK-NEXT: subgraph cluster_f0s0 {
; CHECK-NEXT: label=loop;
; CHECK:      subgraph cluster_f0s1 {
; CHECK-NEXT: label=if;
; CHECK-NEXT: f0b1 [label="%1\nwave" style=filled fillcolor=gold];
; CHECK:      f0b2 [label="a\\\"]; x -> y [\\\\N&amp;lt;\\n"];
; CHECK:      f0b1 -> {{f0b[0-9]+}} [label="T"];
; CHECK:      -> f0b1 [label="" style=dashed
; CHECK:      label="@0";
; CHECK-NEXT: f1b0 [label="{{(0123456789){20}\.\.\."}}];
; PLAIN:      f0b1 -> f0b1 [label="F"];

declare void @wave() convergent

define void @f(i1 %p) convergent {
  br label %1
1:
  call void @wave()
  br i1 %p, label %"a\22]; x -> y [\5CN&lt;\0A", label %1
"a\22]; x -> y [\5CN&lt;\0A":
  ret void
}

define void @0() {
"012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789":
  ret void
}
