; The phis of a block take their values at once, also when one reads a lane of another.
; RUN: waveopt run %s | FileCheck %s
; CHECK: 2 1 10

@format = constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %a, %loop ]
  %vector = phi <2 x i32> [ <i32 5, i32 10>, %entry ], [ zeroinitializer, %loop ]
  %earlier = phi i32 [ 0, %entry ], [ %lane, %loop ]
  %lane = extractelement <2 x i32> %vector, i32 1
  br i1 %again, label %loop, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %earlier)
  ret i32 0
}
