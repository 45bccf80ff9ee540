; RUN: split-file %s %t
; RUN: not waveopt %t/endless.ll -passes=specialize 2>&1 | FileCheck %s --check-prefix=ENDLESS
; RUN: not waveopt %t/conflict.ll -passes=specialize 2>&1 | FileCheck %s --check-prefix=CONFLICT
; RUN: not waveopt %t/index.ll -passes=specialize 2>&1 | FileCheck %s --check-prefix=INDEX

; ENDLESS: specialization does not end: @grow asks for ever deeper types, and `Pair<...>` now nests more than 512 deep
; CONFLICT: two witness tables for `int: IComparable` differ, @one and @two: entry 0 is @less in one and @greater in the other
; INDEX: the table has no such entry: `%entry = call ptr @waveopt.lookup(ptr @table, i32 1)`

;--- endless.ll
@int = constant [0 x ptr] []
@Pair = external constant i8
declare ptr @waveopt.witness(ptr, i32, ...)

define void @grow(ptr %T) {
  %both = call ptr (ptr, i32, ...) @waveopt.witness(ptr @Pair, i32 2, ptr %T, ptr %T)
  %left = call ptr (ptr, i32, ...) @waveopt.witness(ptr @Pair, i32 2, ptr %T, ptr @int)
  call void @grow(ptr %both)
  call void @grow(ptr %left)
  ret void
}

define void @main() {
  call void @grow(ptr @int)
  ret void
}

!waveopt.witnesses = !{!0, !1}
!0 = !{ptr @int, !"IAny", !"int"}
!1 = !{ptr @Pair, !"IAny", !"Pair"}

;--- conflict.ll
@one = constant [1 x ptr] [ptr @less]
@two = constant [1 x ptr] [ptr @greater]
declare void @less()
declare void @greater()

!waveopt.witnesses = !{!0, !1}
!0 = !{ptr @one, !"IComparable", !"int"}
!1 = !{ptr @two, !"IComparable", !"int"}

;--- index.ll
@table = constant [1 x ptr] [ptr @f]
declare ptr @waveopt.lookup(ptr, i32)

define ptr @f() {
  %entry = call ptr @waveopt.lookup(ptr @table, i32 1)
  ret ptr %entry
}
