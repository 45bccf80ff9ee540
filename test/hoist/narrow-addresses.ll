; RUN: waveopt %s -passes=early-cse | FileCheck %s

target datalayout = "p3:16:16"

; CHECK-LABEL: define i8 @wraps(
; CHECK:       %l = load i8, ptr addrspace(3) %p
; CHECK-NEXT:  ret i8 %l
define i8 @wraps(ptr addrspace(3) %p) {
  %same = getelementptr i8, ptr addrspace(3) %p, i32 65536
  store i8 1, ptr addrspace(3) %p
  store i8 2, ptr addrspace(3) %same
  %l = load i8, ptr addrspace(3) %p
  ret i8 %l
}

; CHECK-LABEL: define i8 @apart(
; CHECK:       ret i8 1
define i8 @apart(ptr addrspace(3) %p) {
  %next = getelementptr i8, ptr addrspace(3) %p, i32 1
  store i8 1, ptr addrspace(3) %p
  store i8 2, ptr addrspace(3) %next
  %l = load i8, ptr addrspace(3) %p
  ret i8 %l
}
