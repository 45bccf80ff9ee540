; A resource that is kept in a static, and changed in a loop, becomes an index.

; RUN: waveopt %s -passes=legalize-dxil,dxil-verify | FileCheck %s --check-prefixes=CHECK,NEW --implicit-check-not=current
; RUN: waveopt %s -shader-model=6.0 -passes=legalize-dxil,dxil-verify | FileCheck %s --check-prefixes=CHECK,OLD

; [1][2] of a 2 by 3 array is member 5.
; CHECK:      loop:
; CHECK-NEXT:   [[MEMBER:%.*]] = phi i32 [ 5, %entry ], [ [[NEXT:%.*]], %loop ]
; CHECK:        [[REGISTER:%.*]] = add i32 [[MEMBER]], 10
; NEW-NEXT:     @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 10, i32 15, i32 0, i8 1 }, i32 [[REGISTER]], i1 true)
; NEW-NEXT:     @dx.op.annotateHandle({{.*}} { i32 36876, i32 4 })
; OLD-NEXT:     @dx.op.createHandle(i32 57, i8 1, i32 0, i32 [[REGISTER]], i1 true)
; CHECK:        [[NEXT]] = mul i32 %row, 3

target triple = "dxil-ms-dx"
%dx.types.Handle = type { i8* }
%"class.RWStructuredBuffer<int>" = type { i32 }
%State = type { i32, %"class.RWStructuredBuffer<int>" }
@All = external constant [2 x [3 x %"class.RWStructuredBuffer<int>"]]
@current = internal global %State undef
declare i32 @dx.op.bufferUpdateCounter(i32, %dx.types.Handle, i8)
declare %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32, %"class.RWStructuredBuffer<int>") nounwind readonly
define void @main() {
entry:
  %start = load %"class.RWStructuredBuffer<int>", %"class.RWStructuredBuffer<int>"* getelementptr ([2 x [3 x %"class.RWStructuredBuffer<int>"]], [2 x [3 x %"class.RWStructuredBuffer<int>"]]* @All, i32 0, i32 1, i32 2)
  store %"class.RWStructuredBuffer<int>" %start, %"class.RWStructuredBuffer<int>"* getelementptr (%State, %State* @current, i32 0, i32 1)
  br label %loop
loop:
  %buffer = load %"class.RWStructuredBuffer<int>", %"class.RWStructuredBuffer<int>"* getelementptr (%State, %State* @current, i32 0, i32 1)
  %h = call %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32 160, %"class.RWStructuredBuffer<int>" %buffer)
  %n = call i32 @dx.op.bufferUpdateCounter(i32 70, %dx.types.Handle %h, i8 1)
  %row = and i32 %n, 1
  %member = getelementptr [2 x [3 x %"class.RWStructuredBuffer<int>"]], [2 x [3 x %"class.RWStructuredBuffer<int>"]]* @All, i32 0, i32 %row, i32 0
  %next = load %"class.RWStructuredBuffer<int>", %"class.RWStructuredBuffer<int>"* %member
  store %"class.RWStructuredBuffer<int>" %next, %"class.RWStructuredBuffer<int>"* getelementptr (%State, %State* @current, i32 0, i32 1)
  %more = icmp ult i32 %n, 9
  br i1 %more, label %loop, label %done
done:
  ret void
}
!dx.shaderModel = !{!0}
!dx.valver = !{!4}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 9}
!1 = !{void ()* @main, !"main", null, !5, !2}
!2 = !{i32 4, !3}
!3 = !{i32 8, i32 1, i32 1}
!4 = !{i32 1, i32 9}
!5 = !{null, !6, null, null}
!6 = !{!7}
!7 = !{i32 0, [2 x [3 x %"class.RWStructuredBuffer<int>"]]* @All, !"All", i32 0, i32 10, i32 6, i32 12, i1 false, i1 true, i1 false, !8}
!8 = !{i32 1, i32 4}
