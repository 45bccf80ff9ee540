; RUN: waveopt %s -passes=sroa | FileCheck %s --implicit-check-not=alloca --implicit-check-not="volatile i16"

; NOTE: The local goes, and the accesses on either side of it stay single ones.

; CHECK-LABEL: define void @through_a_local(
; CHECK:       load volatile { i16, i16 }, ptr %p
; CHECK:       store volatile { i16, i16 } %{{.+}}, ptr %q
define void @through_a_local(ptr %p, ptr %q) {
  %s = alloca { i16, i16 }
  %l = load volatile { i16, i16 }, ptr %p
  store { i16, i16 } %l, ptr %s
  %m = load { i16, i16 }, ptr %s
  store volatile { i16, i16 } %m, ptr %q
  ret void
}
