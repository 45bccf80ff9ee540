; RUN: waveopt %s -shader-model=5.1 -emit=hlsl | FileCheck %s

; CHECK: // fxc /T cs_5_1 /E swap

; NOTE: Phis are assigned at once, so a swap saves one side first.
; CHECK-LABEL: void swap(
; CHECK:      [loop] while (true) {
; CHECK:        uint next_b = a;
; CHECK-NEXT:   a = b;
; CHECK-NEXT:   b = next_b;
define void @swap(ptr %out, i32 %n) #0 {
entry:
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ %n, %entry ], [ %a, %loop ]
  %old = atomicrmw add ptr %out, i32 %a monotonic
  %more = icmp ult i32 %old, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; NOTE: A switch neither falls through nor continues, and a flag carries a jump out of it.
; CHECK-LABEL: void jumps(
; CHECK:      bool breaks = false;
; CHECK:      switch (
; CHECK-NOT:    continue;
; CHECK:        breaks = true;
; CHECK-NEXT:   break;
; CHECK-NOT:    continue;
; CHECK:      if (breaks) {
; CHECK-NEXT:   break;
define void @jumps(ptr %out) #0 {
entry:
  br label %loop
loop:
  %old = atomicrmw add ptr %out, i32 1 monotonic
  switch i32 %old, label %rest [ i32 1, label %loop
                                 i32 2, label %two
                                 i32 3, label %done ]
two:
  store i32 7, ptr %out
  br label %rest
rest:
  %also = atomicrmw add ptr %out, i32 2 monotonic
  br label %loop
done:
  ret void
}

; CHECK-LABEL: void one_body(
; CHECK-NOT: switch
; CHECK: one_body_out.Store(0u, 1u);
define void @one_body(ptr %out, i32 %n) #0 {
  switch i32 %n, label %only [ i32 1, label %only ]
only:
  store i32 1, ptr %out
  ret void
}

attributes #0 = { "hlsl.shader"="compute" }
