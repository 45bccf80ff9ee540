; RUN: waveopt %s -passes=hoist,verify-hoisted | FileCheck %s --check-prefix=HOIST
; RUN: waveopt %s -passes=specialize -check-semantics | FileCheck %s --implicit-check-not=@waveopt.witness

; NOTE: IInteger inherits IArithmetic and ILogical, which both inherit IComparable. Each side asks for IComparable's table.

; HOIST-LABEL: define internal ptr @conformance(
; HOIST:      entry:
; HOIST-NEXT:   call ptr (ptr, ...) @waveopt.specialize
; HOIST-NEXT:   %[[SHARED:.*]] = call ptr (ptr, i32, ...) @waveopt.witness(ptr @Box.IComparable,
; HOIST-NEXT:   br i1
; HOIST:      other:
; HOIST-NEXT:   @waveopt.witness(ptr @Box.ILogical, i32 1, ptr %T, ptr %[[SHARED]])
; HOIST:      one:
; HOIST-NEXT:   @waveopt.witness(ptr @Box.IArithmetic, i32 1, ptr %T, ptr %[[SHARED]])

; CHECK:      @"Box<int>: IComparable" = internal constant [1 x ptr] [ptr @"Box.less<int: IComparable>"]
; CHECK-NEXT: @"Box<int>: ILogical" = internal constant [1 x ptr] [ptr @"Box<int>: IComparable"]
; CHECK-NEXT: @"Box<int>: IArithmetic" = internal constant [1 x ptr] [ptr @"Box<int>: IComparable"]
; CHECK-LABEL: define internal i1 @"Box.less<int: IComparable>"(i32 %a, i32 %b)
; CHECK-NEXT:   call i1 @int.less(i32 %b, i32 %a)

@int.IComparable = internal constant [1 x ptr] [ptr @int.less]
@Box.IComparable = external constant i8
@Box.IArithmetic = external constant i8
@Box.ILogical = external constant i8

define internal i1 @int.less(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  ret i1 %less
}

define internal i1 @Box.less(ptr %T, i32 %a, i32 %b) {
  %less = call ptr @waveopt.lookup(ptr %T, i32 0)
  %result = call i1 %less(i32 %b, i32 %a)
  ret i1 %result
}

define internal ptr @conformance(ptr %T, i1 %side) {
entry:
  br i1 %side, label %one, label %other
other:
  %less = call ptr (ptr, ...) @waveopt.specialize(ptr @Box.less, ptr %T)
  %shared = call ptr (ptr, i32, ...) @waveopt.witness(ptr @Box.IComparable, i32 1, ptr %T, ptr %less)
  %logical = call ptr (ptr, i32, ...) @waveopt.witness(ptr @Box.ILogical, i32 1, ptr %T, ptr %shared)
  ret ptr %logical
one:
  %less.again = call ptr (ptr, ...) @waveopt.specialize(ptr @Box.less, ptr %T)
  %again = call ptr (ptr, i32, ...) @waveopt.witness(ptr @Box.IComparable, i32 1, ptr %T, ptr %less.again)
  %arithmetic = call ptr (ptr, i32, ...) @waveopt.witness(ptr @Box.IArithmetic, i32 1, ptr %T, ptr %again)
  ret ptr %arithmetic
}

define i1 @compare(i32 %a, i32 %b, i1 %side) {
  %table = call ptr @conformance(ptr @int.IComparable, i1 %side)
  %inherited = call ptr @waveopt.lookup(ptr %table, i32 0)
  %less = call ptr @waveopt.lookup(ptr %inherited, i32 0)
  %result = call i1 %less(i32 %a, i32 %b)
  ret i1 %result
}

declare ptr @waveopt.lookup(ptr, i32)
declare ptr @waveopt.specialize(ptr, ...)
declare ptr @waveopt.witness(ptr, i32, ...)

!waveopt.witnesses = !{!0, !1, !2, !3}
!0 = !{ptr @int.IComparable, !"IComparable", !"int"}
!1 = !{ptr @Box.IComparable, !"IComparable", !"Box"}
!2 = !{ptr @Box.IArithmetic, !"IArithmetic", !"Box"}
!3 = !{ptr @Box.ILogical, !"ILogical", !"Box"}
