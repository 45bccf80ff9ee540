; RUN: waveopt %s -passes=dxil-split-aggregates,adce -check-semantics | FileCheck %s --implicit-check-not=insertvalue --implicit-check-not=extractvalue

%Inner = type { i16, [2 x i32] }
%Outer = type { i32, %Inner }

@table = constant %Outer { i32 1, %Inner { i16 2, [2 x i32] [i32 3, i32 4] } }, align 16

; The field is loaded where the whole was, before the store, and as aligned as its offset allows.
; CHECK-LABEL: define i32 @loaded(
; CHECK:         [[FIELD:%.*]] = getelementptr inbounds %Outer, ptr %copy, i32 0, i32 1, i32 1, i32 0
; CHECK-NEXT:    [[VALUE:%.*]] = load i32, ptr [[FIELD]], align 8
; CHECK-NEXT:    store %Outer zeroinitializer
; CHECK-NEXT:    ret i32 [[VALUE]]
define i32 @loaded() {
  %copy = alloca %Outer, align 16
  %constant = load %Outer, ptr @table
  store %Outer %constant, ptr %copy
  %whole = load %Outer, ptr %copy, align 16
  store %Outer zeroinitializer, ptr %copy
  %inner = extractvalue %Outer %whole, 1
  %field = extractvalue %Inner %inner, 1, 0
  ret i32 %field
}

; CHECK-LABEL: define i32 @swapped(
; CHECK-DAG:     [[FIRST:%.*]] = phi i32 [ %x, %entry ], [ [[SECOND:%.*]], %loop ]
; CHECK-DAG:     [[SECOND]] = phi i32 [ 7, %entry ], [ [[FIRST]], %loop ]
; CHECK:         select i1 %c, i32 [[SECOND]], i32 0
define i32 @swapped(i32 %x, i1 %c) {
entry:
  %start = insertvalue [2 x i32] [i32 6, i32 7], i32 %x, 0
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %pair = phi [2 x i32] [ %start, %entry ], [ %swap, %loop ]
  %a = extractvalue [2 x i32] %pair, 0
  %b = extractvalue [2 x i32] %pair, 1
  %half = insertvalue [2 x i32] poison, i32 %b, 0
  %swap = insertvalue [2 x i32] %half, i32 %a, 1
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  %chosen = select i1 %c, [2 x i32] %swap, [2 x i32] zeroinitializer
  %result = extractvalue [2 x i32] %chosen, 0
  ret i32 %result
}

; CHECK-LABEL: define void @stored(
; CHECK:         store volatile i16 %x, ptr %{{.*}}, align 8
; CHECK:         store volatile i32 0, ptr %{{.*}}, align 4
; CHECK:         store volatile i32 0, ptr %{{.*}}, align 8
define void @stored(i16 %x) {
  %slot = alloca %Inner, align 8
  %value = insertvalue %Inner zeroinitializer, i16 %x, 0
  store volatile %Inner %value, ptr %slot, align 8
  ret void
}
