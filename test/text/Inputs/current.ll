source_filename = "every construct"
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-windows-msvc"

module asm "nop"

%0 = type { i8, %"a name" }
%"a name" = type <{ i32, [2 x half] }>
%handle = type opaque

$shared = comdat largest

@0 = private unnamed_addr constant [5 x i8] c"a\\\22\FF\00", section ".text", align 2
@numbered = internal thread_local(initialexec) global %0 { i8 -1, %"a name" <{ i32 7, [2 x half] [half 0xH3C00, half 0xH8000] }> }
@hidden = weak_odr hidden local_unnamed_addr addrspace(3) externally_initialized global <4 x i32> splat (i32 9), comdat($shared), !note !0 #0
@outside = external dllimport global %handle, code_model "large", no_sanitize_address
@floats = global { float, float, double, double, x86_fp80, fp128, bfloat } { float 1.500000e+00, float 0x7FF4000000000000, double 0x3FF3C0C9539B8887, double -0.000000e+00, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000003FFF000000000000, bfloat 0xR3F80 }
@wide = global [2 x i200] [i200 -340282366920938463463374607431768211457, i200 340282366920938463463374607431768211456]
@address = global i64 sub (i64 ptrtoint (ptr getelementptr inbounds nuw inrange(-1, 3) (i8, ptr @0, i64 1) to i64), i64 ptrtoint (ptr @wide to i64))
@labels = constant [3 x ptr] [ptr blockaddress(@jumps, %1), ptr dso_local_equivalent @jumps, ptr no_cfi @jumps]

@other = internal alias i8, getelementptr (i8, ptr @numbered, i64 1)

@chosen = ifunc void (), ptr @resolver

define ptr @resolver() prefix i32 1 prologue i8 -112 {
  ret ptr null
}

; Function Attrs: nounwind memory(argmem: read) alignstack(8)
define internal noundef range(i32 0, 9) i32 @arithmetic(i32 signext %a, <2 x float> %v, ptr byval(%0) align 4 %p, ...) #1 section "hot" align 16 gc "shadow-stack" !note !0 {
  %1 = add nuw nsw i32 %a, 1
  %"needs quotes" = or disjoint i32 %1, 2
  %2 = lshr exact i32 %"needs quotes", 1
  %3 = zext nneg i32 %2 to i64
  %4 = icmp samesign ult i64 %3, 5
  %5 = fneg nnan ninf <2 x float> %v
  %6 = fcmp fast une <2 x float> %5, <float 1.000000e+00, float poison>
  %7 = select <2 x i1> %6, <2 x float> %5, <2 x float> zeroinitializer
  %8 = shufflevector <2 x float> %7, <2 x float> poison, <3 x i32> <i32 1, i32 1, i32 1>
  %9 = freeze i1 %4
  %10 = insertvalue %0 undef, i32 %2, 1, 0
  %11 = extractvalue %0 %10, 1, 0
  %12 = va_arg ptr %p, i32
  %13 = insertelement <vscale x 2 x i32> splat (i32 1), i32 %12, i64 0
  %14 = tail call i32 asm sideeffect "mov $1, $0", "=r,r"(i32 %11) [ "deopt"(i32 1, ptr %p), "empty"() ]
  ret i32 %14
}

define fastcc void @memory(ptr %p, i32 %n, target("spirv.Image", i8, 1, 0) %image) {
  %slots = alloca i32, i32 %n, align 4, addrspace(5)
  %a = load atomic volatile i32, ptr %p syncscope("workgroup") acquire, align 4, !note !6
  store atomic i32 %a, ptr %p syncscope("singlethread") release, align 4
  %b = cmpxchg weak volatile ptr %p, i32 %a, i32 0 acq_rel monotonic, align 4
  %c = atomicrmw volatile fadd ptr %p, float 1.000000e+00 seq_cst, align 4
  fence syncscope("agent") seq_cst
  %lanes = getelementptr nusw %0, ptr %p, <2 x i64> <i64 0, i64 1>, i32 1
  ret void
}

define void @jumps(ptr %target, i8 %key) {
entry:
  switch i8 %key, label %0 [
    i8 -1, label %1
    i8 2, label %1
  ]

0:                                                ; preds = %1, %entry
  indirectbr ptr %target, [label %1, label %last]

1:                                                ; preds = %0, %entry, %entry
  %from = phi i8 [ 0, %entry ], [ 0, %entry ], [ %key, %0 ]
  callbr void asm "", "!i"()
          to label %last [label %0]

last:                                             ; preds = %1, %0
  unreachable
}

define void @landing() personality ptr @resolver {
  %1 = invoke ptr @resolver()
          to label %2 unwind label %3

2:                                                ; preds = %0
  ret void

3:                                                ; preds = %0
  %4 = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [1 x ptr] [ptr @0]
  resume { ptr, i32 } %4
}

define void @funclets() personality ptr @resolver {
  invoke void @landing()
          to label %done unwind label %dispatch

dispatch:                                         ; preds = %0
  %switch = catchswitch within none [label %handler] unwind label %cleanup

handler:                                          ; preds = %dispatch
  %caught = catchpad within %switch [ptr null, i32 64]
  catchret from %caught to label %done

cleanup:                                          ; preds = %dispatch
  %cleaning = cleanuppad within none []
  cleanupret from %cleaning unwind to caller

done:                                             ; preds = %handler, %0
  ret void
}

define i32 @described(i32 %x, i32 %y) !dbg !7 {
    #dbg_value(!DIArgList(i32 %x, i32 %y), !10, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !12)
    #dbg_label(!13, !12)
  ret i32 %x, !dbg !12
}

attributes #0 = { "key"="value" }
attributes #1 = { nounwind memory(argmem: read) alignstack=8 "bare" "two"="words here" }

!llvm.module.flags = !{!1}
!llvm.dbg.cu = !{!2}
!odd\20name = !{!4}

!0 = !{!"text", null, i32 1, ptr @wide}
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!3 = !DIFile(filename: "caf\C3\A9.c", directory: "C:\\work")
!4 = !GenericDINode(tag: DW_TAG_entry_point, header: "header", operands: {!5, null})
!5 = !{}
!6 = distinct !{!6}
!7 = distinct !DISubprogram(name: "described", scope: !3, file: !3, line: 1, type: !8, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition, unit: !2)
!8 = !DISubroutineType(types: !9)
!9 = !{null}
!10 = !DILocalVariable(name: "sum", scope: !7, type: !11)
!11 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!12 = !DILocation(line: 1, scope: !7)
!13 = !DILabel(scope: !7, name: "out", file: !3, line: 2)
