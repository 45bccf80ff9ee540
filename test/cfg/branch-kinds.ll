; The numbers of dx.BranchKind are a stored format. This pins each to the block that carries it.
; RUN: waveopt %s -passes='scopenested<fallthrough>' -S | FileCheck %s

declare void @wave(i32) convergent

; CHECK-LABEL: define void @ifs(
; CHECK:      br i1 %p, label %then, label %dx.EndIfScope, !dx.BranchKind [[IF:![0-9]+]]
; CHECK:    dx.EndIfScope:
; CHECK-NEXT: br label %join, !dx.BranchKind [[IF_END:![0-9]+]]
; CHECK:      br i1 %q, label %one, label %two, !dx.BranchKind [[IF_NO_END:![0-9]+]]
define void @ifs(i1 %p, i1 %q) convergent {
entry:
  br i1 %p, label %then, label %join
then:
  call void @wave(i32 0)
  br label %join
join:
  br i1 %q, label %one, label %two
one:
  ret void
two:
  ret void
}

; CHECK-LABEL: define void @switches(
; CHECK:      ], !dx.BranchKind [[SWITCH:![0-9]+]]
; CHECK:    dx.SwitchBreak:
; CHECK-NEXT: br label %dx.EndSwitchScope, !dx.BranchKind [[SWITCH_BREAK:![0-9]+]]
; CHECK:    dx.SwitchFallthrough:
; CHECK-NEXT: br label %second, !dx.BranchKind [[FALLTHROUGH:![0-9]+]]
; CHECK:    dx.EndSwitchScope:
; CHECK-NEXT: br label %join, !dx.BranchKind [[SWITCH_END:![0-9]+]]
; CHECK:      ], !dx.BranchKind [[SWITCH_NO_END:![0-9]+]]
define void @switches(i32 %x, i32 %y) convergent {
entry:
  switch i32 %x, label %join [ i32 1, label %first
                               i32 2, label %second ]
first:
  call void @wave(i32 1)
  br label %second
second:
  call void @wave(i32 2)
  br label %join
join:
  switch i32 %y, label %one [ i32 1, label %two ]
one:
  ret void
two:
  ret void
}

; CHECK-LABEL: define void @loops(
; CHECK:      br label %head, !dx.BranchKind [[LOOP:![0-9]+]]
; CHECK:    dx.LoopExitHelper:
; CHECK-NEXT: br label %dx.LoopExit, !dx.BranchKind [[LOOP_BREAK:![0-9]+]]
; CHECK:    dx.LoopContinue:
; CHECK-NEXT: br label %dx.LoopLatch, !dx.BranchKind [[CONTINUE:![0-9]+]]
; CHECK:    dx.LoopLatch:
; CHECK-NEXT: br label %head, !dx.BranchKind [[BACK_EDGE:![0-9]+]]
; CHECK:    dx.LoopExit:
; CHECK-NEXT: br label %after, !dx.BranchKind [[LOOP_EXIT:![0-9]+]]
; CHECK:      br label %forever, !dx.BranchKind [[LOOP_NO_END:![0-9]+]]
define void @loops(i1 %p, i1 %q) convergent {
entry:
  br label %head
head:
  br i1 %p, label %after, label %head
after:
  br label %forever
forever:
  br label %forever
}

; CHECK-DAG: [[IF]] = !{i32 1}
; CHECK-DAG: [[IF_END]] = !{i32 2}
; CHECK-DAG: [[IF_NO_END]] = !{i32 3}
; CHECK-DAG: [[SWITCH]] = !{i32 4}
; CHECK-DAG: [[SWITCH_END]] = !{i32 5}
; CHECK-DAG: [[SWITCH_NO_END]] = !{i32 6}
; CHECK-DAG: [[SWITCH_BREAK]] = !{i32 7}
; CHECK-DAG: [[LOOP]] = !{i32 8}
; CHECK-DAG: [[LOOP_EXIT]] = !{i32 9}
; CHECK-DAG: [[LOOP_NO_END]] = !{i32 10}
; CHECK-DAG: [[LOOP_BREAK]] = !{i32 11}
; CHECK-DAG: [[CONTINUE]] = !{i32 12}
; CHECK-DAG: [[BACK_EDGE]] = !{i32 13}
; CHECK-DAG: [[FALLTHROUGH]] = !{i32 14}
