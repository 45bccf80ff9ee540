; RUN: split-file %s %t
; RUN: waveopt %t/plain.ll -passes=globaldce | FileCheck %s --implicit-check-not=dead
; RUN: waveopt %t/shader.ll -passes=globaldce | FileCheck %s --check-prefix=DXIL --implicit-check-not=dead

; CHECK: $pair = comdat any
; CHECK: @table = internal constant [1 x ptr] [ptr @in_table]
; CHECK: @pinned = internal global
; CHECK: @llvm.used = appending global
; CHECK: @partner = linkonce_odr global i32 0, comdat($pair)
; CHECK: @alias = alias i32, ptr @aliased
; CHECK: define internal void @in_table()
; CHECK: define linkonce_odr void @pair()
; CHECK: define weak void @overridable()
; CHECK: define void @main()
; CHECK: !0 = !{null, ptr @table}

; Metadata of DXIL keeps a resource and a patch-constant function, but not what is only annotated.
; DXIL: @resource = external constant
; DXIL: define internal void @patch()
; DXIL: !dx.typeAnnotations = !{[[ANNOTATIONS:![0-9]+]]}
; DXIL: [[ANNOTATIONS]] = !{i32 1, void ()* @main, !{{[0-9]+}}}

;--- plain.ll
$pair = comdat any
$dead_group = comdat any

@table = internal constant [1 x ptr] [ptr @in_table]
@dead_table = internal constant [1 x ptr] [ptr @dead_cycle]
@pinned = internal global i32 0
@llvm.used = appending global [1 x ptr] [ptr @pinned], section "llvm.metadata"
@partner = linkonce_odr global i32 0, comdat($pair)
@dead_member = linkonce_odr global i32 0, comdat($dead_group)
@dead_import = external global i32
@aliased = internal global i32 1
@alias = alias i32, ptr @aliased

declare void @dead_declaration()

define internal void @in_table() {
  ret void
}

define internal void @dead_cycle() {
  call void @dead_cycle()
  call void @dead_declaration()
  %p = load ptr, ptr @dead_table
  ret void
}

define linkonce_odr void @pair() comdat {
  ret void
}

define weak void @overridable() {
  ret void
}

define void @main() {
  %f = load ptr, ptr getelementptr (i8, ptr @table, i64 0)
  call void @pair()
  ret void
}

!notes = !{!0}
!0 = !{ptr @dead_table, ptr @table}

;--- shader.ll
target triple = "dxil-ms-dx"
%struct.SamplerState = type { i32 }

@resource = external constant %struct.SamplerState
@dead_groupshared = addrspace(3) global i32 undef

define internal void @patch() {
  ret void
}

define internal void @dead_helper() {
  ret void
}

define void @main() {
  ret void
}

!dx.resources = !{!0}
!dx.typeAnnotations = !{!3}
!dx.entryPoints = !{!5}
!0 = !{null, null, null, !1}
!1 = !{!2}
!2 = !{i32 0, %struct.SamplerState* @resource, !"s", i32 0, i32 0, i32 1, i32 0, null}
!3 = !{i32 1, void ()* @dead_helper, !4, void ()* @main, !4}
!4 = !{}
!5 = !{void ()* @main, !"main", null, !0, !6}
!6 = !{i32 3, !7}
!7 = !{void ()* @patch, i32 3, i32 3, i32 2, i32 1, i32 3, float 6.400000e+01}
