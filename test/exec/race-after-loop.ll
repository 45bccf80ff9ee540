; Lanes leave a loop by two exits and race to one place. Which exit goes first is no behaviour that a pass must keep.
; RUN: waveopt %s -passes=scopenested -check-semantics -disable-output

target triple = "dxil-ms-dx"

declare i32* @dx.hl.place() nounwind readnone

define void @f(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %latch, label %early
latch:
  br i1 %c, label %late, label %loop
late:
  %p = call i32* @dx.hl.place()
  store i32 0, i32* %p
  ret void
early:
  %q = call i32* @dx.hl.place()
  store i32 1, i32* %q
  ret void
}
