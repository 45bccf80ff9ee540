; Loads and stores: a histogram of 1,500,000 pseudo-random numbers, whose state is on the stack.
@bins = internal global [4096 x i32] zeroinitializer
@format = private constant [6 x i8] c"%lld\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  %state = alloca i32
  store i32 1, ptr %state
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr %state
  %scaled = mul i32 %old, 1664525
  %new = add i32 %scaled, 1013904223
  store i32 %new, ptr %state
  %index = lshr i32 %new, 20
  %bin = getelementptr inbounds [4096 x i32], ptr @bins, i32 0, i32 %index
  %count = load i32, ptr %bin
  %counted = add i32 %count, 1
  store i32 %counted, ptr %bin
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 1500000
  br i1 %again, label %loop, label %done
done:
  %result = zext i32 %counted to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %result)
  ret i32 0
}
