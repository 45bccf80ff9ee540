; RUN: waveopt %s -passes=constmerge -verify-each -S | FileCheck %s --implicit-check-not=.gone

; Tables merge once their strings have, and the survivor gets the larger alignment.
; CHECK: @table = private unnamed_addr constant [1 x ptr] [ptr @text]
; CHECK: @text = private unnamed_addr constant [2 x i8] c"a\00", align 8
@table = private unnamed_addr constant [1 x ptr] [ptr @text]
@table.gone = private unnamed_addr constant [1 x ptr] [ptr @text.gone]
@text = private unnamed_addr constant [2 x i8] c"a\00"
@text.gone = private unnamed_addr constant [2 x i8] c"a\00", align 8

; A global whose address matters takes in the others, but no second one like it.
; CHECK: @visible =
; CHECK: @compared =
@one.gone = internal unnamed_addr constant i32 1
@visible = constant i32 1
@compared = internal constant i32 1

; CHECK: @placed =
; CHECK: @elsewhere =
; CHECK: @variable =
; CHECK: @identified =
; CHECK: @listed =
; CHECK: @weak =
; CHECK: @two =
@placed = internal unnamed_addr constant i32 1, section "s"
@elsewhere = internal unnamed_addr addrspace(2) constant i32 1
@variable = internal unnamed_addr global i32 1
@identified = internal unnamed_addr constant i32 1, !identity !{}
@listed = internal unnamed_addr constant i32 1
@weak = weak constant i32 2
@two = internal unnamed_addr constant i32 2
@llvm.used = appending global [1 x ptr] [ptr @listed], section "llvm.metadata"
@cycle = internal unnamed_addr constant ptr @cycle

declare void @use(...)

; CHECK: @use(ptr @table, ptr @visible, ptr getelementptr (i8, ptr @text, i32 1))
define void @f() {
  call void (...) @use(ptr @table.gone, ptr @one.gone, ptr getelementptr (i8, ptr @text.gone, i32 1))
  ret void
}
