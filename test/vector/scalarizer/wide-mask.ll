; A mask of more lanes than any machine integer has bits is split like a short one.

; RUN: waveopt %s -passes=scalarizer,dce | FileCheck %s --implicit-check-not='x i1>'

; CHECK-LABEL: define i1 @last(
; CHECK:         [[SHIFTED:%.*]] = lshr i130 %bits, 129
; CHECK-NEXT:    trunc i130 [[SHIFTED]] to i1
define i1 @last(i130 %bits) {
  %mask = bitcast i130 %bits to <130 x i1>
  %lane = extractelement <130 x i1> %mask, i32 129
  ret i1 %lane
}

; CHECK-LABEL: define i130 @packed(
; CHECK:         shl i130 {{.*}}, 129
define i130 @packed(i1 %lane) {
  %mask = insertelement <130 x i1> zeroinitializer, i1 %lane, i32 129
  %bits = bitcast <130 x i1> %mask to i130
  ret i130 %bits
}
