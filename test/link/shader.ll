; Two libraries for different models become one shader, for a target on either side of 6.6 and of 6.9.

; RUN: waveopt link %S/Inputs/helpers.ll %S/Inputs/main.ll -entry=main -o %t.new.ll
; RUN: waveopt link %S/Inputs/helpers.ll %S/Inputs/main.ll -shader-model=cs_6_0 -o %t.old.ll
; RUN: waveopt link %S/Inputs/main.ll %S/Inputs/helpers.ll -entry=main -shader-model=6.6 -o %t.swapped.ll
; RUN: FileCheck %s --check-prefixes=CHECK,NEW --implicit-check-not=Unused --implicit-check-not=NotReached < %t.new.ll
; RUN: FileCheck %s --check-prefixes=CHECK,OLD --implicit-check-not='x i32>' --implicit-check-not=annotate < %t.old.ll
; RUN: waveopt equiv %t.new.ll %t.old.ll
; RUN: waveopt equiv %t.new.ll %t.swapped.ll

; There is one `Tile`.
; CHECK-NOT: addrspace(3) global
; CHECK:     @Tile.v.1dim = internal addrspace(3) global [8 x i32]
; CHECK-NOT: addrspace(3) global

; The constructor of the other library runs, and its static is not confused with ours.
; CHECK:     define void @main()
; CHECK:       store i32 5, i32* [[THEIRS:@count[.0-9]*]]
; NEW:         call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 2, i32 2, i32 0, i8 0 }, i32 2, i1 false)
; NEW-NEXT:    @dx.op.annotateHandle({{.*}} { i32 11, i32 0 })
; OLD:         call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 1, i32 2, i1 false)
; OLD-NEXT:    @dx.op.bufferLoad.i32(
; NEW:         call <2 x i32> @dx.op.binary.v2i32(i32 39,
; OLD:         call i32 @dx.op.binary.i32(i32 39,

; The phi of two members of `Tables` is one of their indices. The array does not fit below `In`, at t2.
; CHECK:       [[MEMBER:%.*]] = {{phi|select}} {{.*}}3{{.*}}1
; CHECK-NEXT:  [[REGISTER:%.*]] = add i32 [[MEMBER]], 3
; NEW-NEXT:    @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 3, i32 6, i32 0, i8 0 }, i32 [[REGISTER]], i1 true)
; OLD-NEXT:    @dx.op.createHandle(i32 57, i8 0, i32 0, i32 [[REGISTER]], i1 true)

; NEW:       !{!"cs", i32 6, i32 9}
; OLD:       !{!"cs", i32 6, i32 0}
; CHECK:     !{i32 0, [4 x %struct.ByteAddressBuffer]* undef, !"Tables", i32 0, i32 3, i32 4,
; CHECK:     !{i32 1, %struct.ByteAddressBuffer* undef, !"In", i32 0, i32 2, i32 1,
; CHECK:     !{i32 0, %struct.RWByteAddressBuffer* undef, !"Out", i32 0, i32 2, i32 1,
; CHECK:     !{void ()* @main, !"main", null, ![[#]], ![[#PROPERTIES:]]}
; CHECK:     ![[#PROPERTIES]] = !{i32 0, i64 16, i32 4, ![[#]]}
