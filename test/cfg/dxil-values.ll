; DXIL allows no phi or slot of a handle, a pointer or a returned struct. Where one loses its dominance, the first
; two are computed again and the fields of the last travel instead.
; RUN: waveopt %s -passes=scopenested -S | FileCheck %s -DCARRIER=phi --implicit-check-not='{{(phi|alloca) (%dx|.*\*)}}'
; RUN: waveopt %s -passes=reg2mem -S | FileCheck %s -DCARRIER=load --implicit-check-not='{{(phi|alloca) (%dx|.*\*)}}'
; RUN: waveopt %s -passes=lcssa -S | FileCheck %s --check-prefix=LCSSA --implicit-check-not=phi

; CHECK:      late:
; CHECK:        %loaded = call %dx.types.ResRet.i32
; CHECK:        %field = extractvalue %dx.types.ResRet.i32 %loaded, 0
; CHECK:        [[CARRIER]] i32
; CHECK:      found:
; CHECK-DAG:    [[HANDLE:%handle.*]] = call %dx.types.Handle @dx.op.createHandle(
; CHECK-DAG:    [[CELL:%cell.*]] = getelementptr
; CHECK:        store i32 {{%.*}}, i32 addrspace(3)* [[CELL]]
; CHECK:        @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle [[HANDLE]], i8 1)
; LCSSA: %i = phi i32

target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }

@tile = addrspace(3) global [8 x i32] undef

define void @f(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %late ]
  %done = icmp uge i32 %i, %n
  br i1 %done, label %missing, label %body
body:
  %next = add i32 %i, 1
  %handle = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 %next, i1 true)
  %cell = getelementptr [8 x i32], [8 x i32] addrspace(3)* @tile, i32 0, i32 %next
  br label %late
late:
  %loaded = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %handle, i32 0, i32 0)
  %key = extractvalue %dx.types.ResRet.i32 %loaded, 1
  %hit = icmp eq i32 %key, 7
  br i1 %hit, label %found, label %head
found:
  %field = extractvalue %dx.types.ResRet.i32 %loaded, 0
  store i32 %field, i32 addrspace(3)* %cell
  %count = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %handle, i8 1)
  ret void
missing:
  ret void
}

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) nounwind readonly
declare %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32, %dx.types.Handle, i32, i32) nounwind readonly
declare i32 @dx.op.bufferUpdateCounter(i32, %dx.types.Handle, i8) nounwind
