; Calls: the 30th Fibonacci number, by recursion.
@format = private constant [6 x i8] c"%lld\0A\00"

declare i32 @printf(ptr, ...)

define i64 @fibonacci(i64 %n) {
entry:
  %is_small = icmp slt i64 %n, 2
  br i1 %is_small, label %small, label %large
small:
  ret i64 %n
large:
  %one_less = sub i64 %n, 1
  %two_less = sub i64 %n, 2
  %a = call i64 @fibonacci(i64 %one_less)
  %b = call i64 @fibonacci(i64 %two_less)
  %sum = add i64 %a, %b
  ret i64 %sum
}

define i32 @main() {
  %result = call i64 @fibonacci(i64 30)
  call i32 (ptr, ...) @printf(ptr @format, i64 %result)
  ret i32 0
}
