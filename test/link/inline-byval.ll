; RUN: waveopt %s -passes=always-inline | FileCheck %s

define internal ptr @cast(ptr addrspace(1) byval(i32) %x) alwaysinline {
  %r = addrspacecast ptr addrspace(1) %x to ptr
  ret ptr %r
}

define internal void @write(ptr %p) alwaysinline {
  store i32 1, ptr %p
  ret void
}

define internal void @bare() alwaysinline naked {
  call void asm sideeffect "ret", ""()
  unreachable
}

; CHECK-LABEL: define void @other_space(
; CHECK-NEXT:  [[SLOT:%.+]] = alloca i32
; CHECK-NEXT:  call void @llvm.memcpy.p0.p1.i64(ptr [[SLOT]], ptr addrspace(1) %p,
; CHECK-NEXT:  [[COPY:%.+]] = addrspacecast ptr [[SLOT]] to ptr addrspace(1)
; CHECK-NEXT:  addrspacecast ptr addrspace(1) [[COPY]] to ptr
define void @other_space(ptr addrspace(1) %p) {
  %r = call ptr @cast(ptr addrspace(1) byval(i32) %p)
  ret void
}

; CHECK-LABEL: define void @only_at_the_call(
; CHECK-NEXT:  [[SLOT:%.+]] = alloca i32
; CHECK-NEXT:  call void @llvm.memcpy.p0.p0.i64(ptr [[SLOT]], ptr %p,
; CHECK-NEXT:  store i32 1, ptr [[SLOT]]
define void @only_at_the_call(ptr %p) {
  call void @write(ptr byval(i32) %p)
  ret void
}

; CHECK-LABEL: define void @calls_naked(
; CHECK-NEXT:  call void @bare()
define void @calls_naked() {
  call void @bare()
  ret void
}
