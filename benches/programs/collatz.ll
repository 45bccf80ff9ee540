; Integer arithmetic and branches: the lengths of the Collatz sequences from 1 to 30,000.
@format = private constant [6 x i8] c"%lld\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  br label %next
next:
  %start = phi i64 [ 1, %entry ], [ %following, %ended ]
  %total = phi i64 [ 0, %entry ], [ %count, %ended ]
  br label %test
test:
  %n = phi i64 [ %start, %next ], [ %half, %even ], [ %more, %odd ]
  %count = phi i64 [ %total, %next ], [ %counted, %even ], [ %counted, %odd ]
  %is_one = icmp eq i64 %n, 1
  br i1 %is_one, label %ended, label %step
step:
  %counted = add nuw nsw i64 %count, 1
  %bit = and i64 %n, 1
  %is_even = icmp eq i64 %bit, 0
  br i1 %is_even, label %even, label %odd
even:
  %half = lshr i64 %n, 1
  br label %test
odd:
  %triple = mul i64 %n, 3
  %more = add i64 %triple, 1
  br label %test
ended:
  %following = add i64 %start, 1
  %again = icmp ule i64 %following, 30000
  br i1 %again, label %next, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, i64 %count)
  ret i32 0
}
