; Floating-point arithmetic: 2,000,000 steps of the logistic map, counting the values above one half.
@format = private constant [6 x i8] c"%lld\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi float [ 0.25, %entry ], [ %y, %loop ]
  %count = phi i64 [ 0, %entry ], [ %counted, %loop ]
  %rest = fsub float 1.0, %x
  %product = fmul float %x, %rest
  %y = fmul float %product, 3.875
  %is_high = fcmp ogt float %y, 0.5
  %one = zext i1 %is_high to i64
  %counted = add i64 %count, %one
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 2000000
  br i1 %again, label %loop, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, i64 %counted)
  ret i32 0
}
