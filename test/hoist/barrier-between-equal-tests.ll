; A barrier sits between two branches on the same condition, with groupshared accesses on both sides.
; The barrier is not copied to thread the branches, and no load is reused across it.
; See https://github.com/microsoft/DirectXShaderCompiler/issues/2743
; RUN: waveopt %s -passes=early-cse,simplifycfg,early-cse -verify-each -S | FileCheck %s
; RUN: waveopt %s -passes=early-cse,simplifycfg,early-cse -o %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines
; PRINTS: 105 100 105 100
; CHECK-LABEL: define i32 @f(
; CHECK: call void @barrier(
; CHECK-NOT: call void @barrier(
; CHECK-LABEL: define i32 @main(

@total = internal addrspace(3) global i32 0

; Stands for the rest of the group, whose writes become visible here.
define void @barrier() convergent noinline {
entry:
  %old = atomicrmw add i32 addrspace(3)* @total, i32 100 seq_cst
  ret void
}

define i32 @f(i32 %thread) convergent {
entry:
  %before = load i32, i32 addrspace(3)* @total
  %leader = icmp eq i32 %thread, 0
  br i1 %leader, label %reset, label %sync
reset:
  store i32 5, i32 addrspace(3)* @total
  br label %sync
sync:
  call void @barrier()
  %leader.again = icmp eq i32 %thread, 0
  br i1 %leader.again, label %publish, label %read
publish:
  %mine = load i32, i32 addrspace(3)* @total
  %old = atomicrmw add i32 addrspace(3)* @total, i32 %mine seq_cst
  ret i32 %mine
read:
  %after = load i32, i32 addrspace(3)* @total
  %grown = sub i32 %after, %before
  ret i32 %grown
}

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() convergent {
entry:
  %r0 = call i32 @f(i32 0)
  %r1 = call i32 @f(i32 1)
  %r2 = call i32 @f(i32 0)
  %r3 = call i32 @f(i32 2)
  %text = getelementptr [13 x i8], [13 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3)
  ret i32 0
}
