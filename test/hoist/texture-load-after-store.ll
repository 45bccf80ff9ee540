; Both arms read one texel with a readonly dx.op, and one arm writes that texel first.
; The read is not hoisted above the write; the shared multiply is.
; See https://github.com/microsoft/DirectXShaderCompiler/pull/1897
; RUN: waveopt %s -passes=gvn-hoist -verify-each -S | FileCheck %s
; RUN: waveopt %s -passes=gvn-hoist -o %t.ll
; RUN: waveopt run %t.ll | FileCheck %s --check-prefix=PRINTS --match-full-lines
; PRINTS: 98 107 93 9
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: {{textureLoad|br i1}}
; CHECK: = mul i32
; CHECK-NOT: textureLoad
; CHECK: br i1
; CHECK-LABEL: define i32 @main(

%dx.types.Handle = type { i8* }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }

@texels = internal global [2 x i32] [i32 1, i32 2]

; The two operations have bodies only so that the file can run.
define %dx.types.ResRet.i32 @dx.op.textureLoad.i32(i32 %op, %dx.types.Handle %h, i32 %mip, i32 %x, i32 %y, i32 %z, i32 %dx, i32 %dy, i32 %dz) nounwind readonly {
entry:
  %p = getelementptr [2 x i32], [2 x i32]* @texels, i32 0, i32 %x
  %v = load i32, i32* %p
  %r = insertvalue %dx.types.ResRet.i32 zeroinitializer, i32 %v, 0
  ret %dx.types.ResRet.i32 %r
}

define void @dx.op.textureStore.i32(i32 %op, %dx.types.Handle %h, i32 %x, i32 %y, i32 %z, i32 %r, i32 %g, i32 %b, i32 %a, i8 %mask) nounwind {
entry:
  %p = getelementptr [2 x i32], [2 x i32]* @texels, i32 0, i32 %x
  store i32 %r, i32* %p
  ret void
}

define i32 @f(%dx.types.Handle %texture, i32 %at, i32 %new) {
entry:
  %writes = icmp ne i32 %new, 0
  br i1 %writes, label %update, label %peek
update:
  %tag1 = mul i32 %at, 100
  call void @dx.op.textureStore.i32(i32 67, %dx.types.Handle %texture, i32 %at, i32 0, i32 0, i32 %new, i32 %new, i32 %new, i32 %new, i8 15)
  %texel1 = call %dx.types.ResRet.i32 @dx.op.textureLoad.i32(i32 66, %dx.types.Handle %texture, i32 0, i32 %at, i32 0, i32 0, i32 0, i32 0, i32 0)
  %red1 = extractvalue %dx.types.ResRet.i32 %texel1, 0
  %r1 = add i32 %tag1, %red1
  ret i32 %r1
peek:
  %tag2 = mul i32 %at, 100
  %texel2 = call %dx.types.ResRet.i32 @dx.op.textureLoad.i32(i32 66, %dx.types.Handle %texture, i32 0, i32 %at, i32 0, i32 0, i32 0, i32 0, i32 0)
  %red2 = extractvalue %dx.types.ResRet.i32 %texel2, 0
  %r2 = sub i32 %tag2, %red2
  ret i32 %r2
}

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"

declare i32 @printf(i8*, ...)

define i32 @main() {
entry:
  %r0 = call i32 @f(%dx.types.Handle zeroinitializer, i32 1, i32 0)
  %r1 = call i32 @f(%dx.types.Handle zeroinitializer, i32 1, i32 7)
  %r2 = call i32 @f(%dx.types.Handle zeroinitializer, i32 1, i32 0)
  %r3 = call i32 @f(%dx.types.Handle zeroinitializer, i32 0, i32 9)
  %text = getelementptr [13 x i8], [13 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %r0, i32 %r1, i32 %r2, i32 %r3)
  ret i32 0
}
