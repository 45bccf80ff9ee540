; A read-only resource is not changed by a store. Two writable ones may be views of the same memory.
; RUN: waveopt %s -passes=early-cse,licm,gvn-hoist -verify-each -S | FileCheck %s

target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }
%Buffer = type { i32 }

@shared = addrspace(3) global [4 x i32] undef
@dx.break.cond = internal constant [1 x i32] zeroinitializer

; CHECK-LABEL: @across_a_store(
; CHECK: %srv.1 = call
; CHECK: %uav.1 = call
; CHECK-NOT: %srv.2 = call
; CHECK: %uav.2 = call
define i32 @across_a_store() {
  %srv = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 0, i1 false)
  %uav = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %other = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 1, i32 1, i1 false)
  %srv.1 = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %srv, i32 0, i32 undef)
  %uav.1 = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %uav, i32 0, i32 undef)
  %a = extractvalue %dx.types.ResRet.i32 %srv.1, 0
  %b = extractvalue %dx.types.ResRet.i32 %uav.1, 0
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %other, i32 0, i32 undef, i32 %a, i32 %b, i32 0, i32 0, i8 15)
  %srv.2 = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %srv, i32 0, i32 undef)
  %uav.2 = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %uav, i32 0, i32 undef)
  %c = extractvalue %dx.types.ResRet.i32 %srv.2, 0
  %d = extractvalue %dx.types.ResRet.i32 %uav.2, 0
  %r = add i32 %c, %d
  ret i32 %r
}

; A loop that waits on a globallycoherent buffer keeps reading it.
; CHECK-LABEL: @spin(
; CHECK: %plain = call
; CHECK: wait:
; CHECK-NEXT: %watched = call
define void @spin() {
entry:
  %uav = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %coherent = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 1, i32 1, i1 false)
  br label %wait
wait:
  %plain = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %uav, i32 0, i32 undef)
  %watched = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %coherent, i32 0, i32 undef)
  %a = extractvalue %dx.types.ResRet.i32 %plain, 0
  %b = extractvalue %dx.types.ResRet.i32 %watched, 0
  %ready = icmp eq i32 %a, %b
  br i1 %ready, label %done, label %wait
done:
  ret void
}

; Groupshared memory is the same memory through a cast to address space 0.
; CHECK-LABEL: @cast_away(
; CHECK: %after = load
; CHECK: ret i32 %after
define i32 @cast_away(i32 %i) {
  %first = getelementptr [4 x i32], [4 x i32] addrspace(3)* @shared, i32 0, i32 0
  store i32 1, i32 addrspace(3)* %first
  %any = getelementptr [4 x i32], [4 x i32] addrspace(3)* @shared, i32 0, i32 %i
  %generic = addrspacecast i32 addrspace(3)* %any to i32*
  store i32 2, i32* %generic
  %after = load i32, i32 addrspace(3)* %first
  ret i32 %after
}

; Neither a derivative nor a handle whose index is uniform only within an arm is merged.
; CHECK-LABEL: @lanes(
; CHECK: %top = call float
; CHECK-NEXT: %sine = call float
; CHECK-NEXT: br i1
; CHECK: %slope = call float
; CHECK: %h = call
; CHECK: %slope.2 = call float
; CHECK: %h.2 = call
define float @lanes(i1 %c, float %x, i32 %i) {
entry:
  %top = call float @dx.op.unary.f32(i32 83, float %x)
  br i1 %c, label %yes, label %no
yes:
  %sine = call float @dx.op.unary.f32(i32 13, float %top)
  %slope = call float @dx.op.unary.f32(i32 83, float %x)
  %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 %i, i1 false)
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %h, i32 0, i32 undef, i32 1, i32 0, i32 0, i32 0, i8 15)
  %a = fadd float %sine, %slope
  ret float %a
no:
  %sine.2 = call float @dx.op.unary.f32(i32 13, float %top)
  %slope.2 = call float @dx.op.unary.f32(i32 83, float %x)
  %h.2 = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 %i, i1 false)
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %h.2, i32 0, i32 undef, i32 2, i32 0, i32 0, i32 0, i8 15)
  %b = fmul float %sine.2, %slope.2
  ret float %b
}

; The guard of a waterfall loop is not folded, nor taken as known in the next loop.
; CHECK-LABEL: @two_waterfalls(
; CHECK: load i32, i32* getelementptr {{.*}}@dx.break.cond
; CHECK-COUNT-2: br i1 %break
define void @two_waterfalls() {
entry:
  %zero = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.break.cond, i32 0, i32 0)
  %break = icmp eq i32 %zero, 0
  br label %first
first:
  br i1 %break, label %between, label %first
between:
  br label %second
second:
  br i1 %break, label %done, label %second
done:
  ret void
}

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) nounwind readonly
declare %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32, %dx.types.Handle, i32, i32) nounwind readonly
declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8) nounwind
declare float @dx.op.unary.f32(i32, float) nounwind readnone

!dx.resources = !{!0}
!0 = !{null, !1, null, null}
!1 = !{!2, !3}
!2 = !{i32 0, %Buffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!3 = !{i32 1, %Buffer* undef, !"", i32 0, i32 1, i32 1, i32 11, i1 true, i1 false, i1 false, null}
