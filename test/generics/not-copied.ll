; RUN: waveopt %s -passes=specialize | FileCheck %s

@table = internal constant [1 x ptr] [ptr @one]

declare i32 @one()
declare i32 @two()
declare void @llvm.localescape(...)

define internal i32 @changes_its_copy(ptr byval([1 x ptr]) %t) {
  store ptr @two, ptr %t
  %f = load ptr, ptr %t
  %r = call i32 %f()
  ret i32 %r
}

define internal void @bare(ptr %t) naked {
  call void asm sideeffect "jmp *(%rdi)", ""()
  unreachable
}

define internal void @exports_frame(ptr %t) {
  %slot = alloca i32
  call void (...) @llvm.localescape(ptr %slot)
  ret void
}

; CHECK-LABEL: define i32 @main(
; CHECK-NEXT:  %r = call i32 @changes_its_copy(ptr @table)
; CHECK-NEXT:  call void @bare(ptr @table)
; CHECK-NEXT:  call void @exports_frame(ptr @table)
define i32 @main() {
  %r = call i32 @changes_its_copy(ptr @table)
  call void @bare(ptr @table)
  call void @exports_frame(ptr @table)
  ret i32 %r
}
