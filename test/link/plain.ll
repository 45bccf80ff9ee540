; Modules with no DXIL metadata follow LLVM's linkage rules.

; RUN: split-file %s %t
; RUN: waveopt link %t/a.ll %t/b.ll | FileCheck %s
; RUN: waveopt link %t/a.ll %t/b.ll -entry=main | FileCheck %s --check-prefix=ENTRY --implicit-check-not=@spare

; CHECK-DAG: %Same = type { i32 }
; CHECK-DAG: %Clash.0 = type { i8 }
; CHECK-DAG: %Clash = type { i64 }
; CHECK-DAG: [[LOCAL:@state.[0-9]+]] = internal global %Clash.0 { i8 1 }
; CHECK-DAG: @state = global %Clash { i64 2 }
; CHECK-DAG: @list = appending global [3 x i32] [i32 1, i32 2, i32 3]
; CHECK:     define i32 @main()
; CHECK-NEXT:  load i8, ptr [[LOCAL]]
; CHECK:     define %Same @choice()
; CHECK-NEXT:  ret %Same { i32 2 }
; CHECK:     !llvm.module.flags = !{![[#]]}
; CHECK:     !{i32 7, !"PIC Level", i32 2}

; ENTRY: define i32 @main()
; ENTRY: declare i32 @puts(ptr)
; ENTRY: define internal %Same @choice()

;--- a.ll
%Same = type { i32 }
%Clash = type { i8 }
@state = internal global %Clash { i8 1 }
@list = appending global [1 x i32] [i32 1]
define weak %Same @choice() {
  ret %Same { i32 1 }
}
define i32 @main() {
  %own = load i8, ptr @state
  %s = call %Same @choice()
  %r = call i32 @puts(ptr null)
  ret i32 %r
}
declare i32 @puts(ptr)
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"PIC Level", i32 1}

;--- b.ll
%Same = type { i32 }
%Clash = type { i64 }
@state = global %Clash { i64 2 }
@list = appending global [2 x i32] [i32 2, i32 3]
define %Same @choice() {
  ret %Same { i32 2 }
}
define ptr @spare() {
  ret ptr @state
}
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"PIC Level", i32 2}
