; RUN: waveopt %s -passes=instsimplify -verify-each -S | FileCheck %s

@table = constant { i8, [2 x i32] } { i8 1, [2 x i32] [i32 5, i32 6] }
@replaceable = weak constant i32 5

declare void @use(...)
declare i32 @llvm.smax.i32(i32, i32)

; CHECK-LABEL: @integers(
; CHECK: @use(i32 42, i32 %x, i32 %low, i1 true, i1 %c, i32 %lossy, i32 %trap)
define void @integers(i32 %x, i32 %y, i1 %c) {
  %product = mul i32 6, 7
  %larger = call i32 @llvm.smax.i32(i32 %product, i32 -1)
  %sum = add i32 %x, %y
  %back = sub i32 %sum, %y
  %low = and i32 %x, 7
  %same = urem i32 %low, 8
  %small = icmp slt i32 %low, 8
  %wide = zext i1 %c to i32
  %flag = icmp ne i32 %wide, 0
  %up = shl i32 %x, 4
  %lossy = lshr i32 %up, 4
  %trap = udiv i32 1, 0
  call void (...) @use(i32 %larger, i32 %back, i32 %same, i1 %small, i1 %flag, i32 %lossy, i32 %trap)
  ret void
}

; Adding zero changes -0.0, and multiplying by it keeps a NaN.
; CHECK-LABEL: @floats(
; CHECK: @use(float %x, float %plus, float %x, float %times, float 0.0{{.*}}, i1 %equal, i1 false)
define void @floats(float %x) {
  %exact = fadd float %x, -0.0
  %plus = fadd float %x, 0.0
  %loose = fadd nsz float %x, 0.0
  %times = fmul nsz float %x, 0.0
  %zero = fmul fast float 0.0, %x
  %equal = fcmp oeq float %x, %x
  %less = fcmp olt float %x, %x
  call void (...) @use(float %exact, float %plus, float %loose, float %times, float %zero, i1 %equal, i1 %less)
  ret void
}

; A value that may be poison can fill in for poison, but not for undef.
; CHECK-LABEL: @blanks(
; CHECK: @use(i32 %x, i32 %b, i32 3)
define void @blanks(i1 %c, i32 %x) {
  %a = select i1 %c, i32 %x, i32 poison
  %b = select i1 %c, i32 %x, i32 undef
  %d = select i1 %c, i32 undef, i32 3
  call void (...) @use(i32 %a, i32 %b, i32 %d)
  ret void
}

; CHECK-LABEL: @parts(
; CHECK: @use(i32 %x, i32 %unknown, i32 %x, i32 6, i32 %open)
define void @parts(i32 %x, i32 %i, <2 x i32> %v) {
  %put = insertelement <2 x i32> %v, i32 %x, i32 0
  %swapped = shufflevector <2 x i32> %v, <2 x i32> %put, <2 x i32> <i32 1, i32 2>
  %lane = extractelement <2 x i32> %swapped, i32 1
  %anywhere = insertelement <2 x i32> %put, i32 0, i32 %i
  %unknown = extractelement <2 x i32> %anywhere, i32 0
  %first = insertvalue { i32, i32 } poison, i32 %x, 0
  %both = insertvalue { i32, i32 } %first, i32 %i, 1
  %field = extractvalue { i32, i32 } %both, 0
  %p = getelementptr i8, ptr @table, i32 8
  %entry = load i32, ptr %p
  %open = load i32, ptr @replaceable
  call void (...) @use(i32 %lane, i32 %unknown, i32 %field, i32 %entry, i32 %open)
  ret void
}

; A change that comes round the back edge reaches the phi's users too.
; CHECK-LABEL: @round_a_loop(
; CHECK: ret i32 6
define i32 @round_a_loop(i1 %c) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 3, %entry ], [ %same, %loop ]
  %twice = shl i32 %x, 1
  %same = or i32 %x, 0
  br i1 %c, label %loop, label %done
done:
  ret i32 %twice
}
