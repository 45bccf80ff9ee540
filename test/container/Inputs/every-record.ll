; One of every record and every field that DXIL's bitcode has, in the form in which DXC prints it.

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

module asm "first"
module asm "second"

%list = type { %list*, i32 }
%"odd name\FF" = type <{ i8, [2 x half] }>
%0 = type { i1, x86_mmx* }
%hidden = type opaque

$pick = comdat largest

@head = internal global %list { %list* @head, i32 -7 }, align 8
@packed = private unnamed_addr constant %"odd name\FF" <{ i8 1, [2 x half] [half 0xH3C00, half 0xH8000] }>
@0 = external addrspace(3) global %0
@outside = external dllimport global %hidden
@text = weak_odr hidden constant [3 x i8] c"hi\00", section "strings", comdat($pick)
@bytes = linkonce protected thread_local(initialexec) externally_initialized global [3 x i8] c"\00\FF\00"
@least = common global i64 0
@extremes = global [3 x i64] [i64 -9223372036854775808, i64 9223372036854775807, i64 -1]
@lone = global { i64, i1, i7 } { i64 -9223372036854775808, i1 true, i7 -64 }
@wide = global { i128, i200 } { i128 -2, i200 340282366920938463463374607431768211457 }
@floats = global { x86_fp80, fp128, ppc_fp128, double, float } { x86_fp80 0xK4000C90FDAA22168C235, fp128 0xL00000000000000014000800000000000, ppc_fp128 0xM3FF00000000000000000000000000001, double -0.000000e+00, float 0x7FF8000020000000 }
@lanes = global { <2 x float>, <3 x i1>, <2 x i32> } { <2 x float> <float 2.000000e+00, float 2.000000e+00>, <3 x i1> <i1 true, i1 true, i1 true>, <2 x i32> <i32 undef, i32 5> }
@inner = global i32* getelementptr inbounds (%list, %list* @head, i32 0, i32 1)
@beyond = global %list* getelementptr (%list, %list* @head, i32 9)
@sum = global i32 add nsw (i32 ptrtoint (%list* @head to i32), i32 4)
@chosen = global i32 select (i1 icmp ult (i32 ptrtoint (%list* @head to i32), i32 64), i32 1, i32 2)
@lane = global i32 extractelement (<2 x i32> <i32 1, i32 2>, i32 ptrtoint (%list* @head to i32))
@put = global <2 x i32> insertelement (<2 x i32> <i32 1, i32 2>, i32 3, i32 ptrtoint (%list* @head to i32))
@mixed = global <2 x i16> shufflevector (<2 x i16> bitcast (i32 ptrtoint (%list* @head to i32) to <2 x i16>), <2 x i16> undef, <2 x i32> <i32 1, i32 0>)
@widened = global <3 x i16> shufflevector (<2 x i16> bitcast (i32 ptrtoint (%list* @head to i32) to <2 x i16>), <2 x i16> undef, <3 x i32> <i32 1, i32 0, i32 1>)

@other = internal alias %list* @head

declare i32 @print(i8* nocapture readonly, ...) #0

declare cc42 signext i8 @odd(i32* align 16 dereferenceable(8), %list* byval) #1

define fastcc float @arithmetic(i32 %a, float %x, <4 x float>) section "code" align 16 gc "shadow-stack" prefix i32 7 prologue i8 1 {
entry:
  %sum = add nuw nsw i32 %a, 1
  %1 = sdiv exact i32 %sum, -3
  %2 = shl nuw i32 %1, %a
  %3 = fmul fast float %x, %x, !dx.precise !9, !mine !10
  %4 = fdiv nnan arcp float %3, 2.000000e+00, !mine !10
  %5 = fcmp fast uge float %3, %4
  %6 = icmp slt i32 %2, 0
  %7 = sitofp i32 %2 to float
  %8 = select i1 %5, float %7, float undef
  %9 = insertelement <4 x float> %0, float %8, i64 2
  %10 = shufflevector <4 x float> %9, <4 x float> zeroinitializer, <2 x i32> <i32 7, i32 undef>
  %11 = extractelement <2 x float> %10, i32 %a
  %12 = insertvalue { i1, [2 x float] } undef, float %11, 1, 0
  %"\C3\A9 x" = extractvalue { i1, [2 x float] } %12, 1, 1
  ret float %"\C3\A9 x"
}

define void @memory(i32* %p, i32 %n) {
  %one = alloca [4 x i32], align 16
  %many = alloca inalloca i8, i32 %n
  %at = getelementptr inbounds [4 x i32], [4 x i32]* %one, i32 0, i32 %n
  %1 = load volatile i32, i32* %at, align 4, !range !11
  store i32 %1, i32* %p
  %2 = load atomic i32, i32* %p singlethread acquire, align 4
  store atomic volatile i32 %2, i32* %p release, align 4
  %3 = atomicrmw umax i32* %p, i32 3 seq_cst
  %4 = cmpxchg weak volatile i32* %p, i32 %3, i32 0 acq_rel monotonic
  fence singlethread seq_cst
  %5 = call cc42 signext i8 @odd(i32* align 16 %p, %list* byval @head) #0
  ret void
}

define i32 @flow(i32 %a) {
  br label %last

used.early:
  %early = add i32 %late, %late
  %1 = tail call i32 (i8*, ...) @print(i8* null, i32 %late, i32 %early)
  switch i32 %late, label %never [
    i32 -1, label %last
    i32 70000, label %"the end"
  ]

never:
  unreachable

"the end":
  %2 = musttail call i32 @flow(i32 %late)
  ret i32 %2

last:
  %late = phi i32 [ %a, %0 ], [ %early, %used.early ], [ %late, %last ]
  br i1 undef, label %used.early, label %last, !llvm.loop !12
}

define void @located(float %x) !mine !10 {
  call void @llvm.dbg.value(metadata float %y, i64 0, metadata !30, metadata !40), !dbg !50
  %y = fadd float %x, %x, !dbg !50
  call void @llvm.dbg.value(metadata float 1.000000e+00, i64 0, metadata !31, metadata !41), !dbg !51
  call void @llvm.dbg.value(metadata !2, i64 0, metadata !31, metadata !42), !dbg !51
  ret void, !dbg !53
}

declare void @llvm.dbg.value(metadata, i64, metadata, metadata) #2

attributes #0 = { nounwind "bare" "key"="value" }
attributes #1 = { noinline alignstack=8 }
attributes #2 = { nounwind readnone }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!8}
!empty = !{}
!rest = !{!60, !61, !62, !63}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, producer: "a test", isOptimized: true, flags: "-Zi", runtimeVersion: 0, splitDebugFilename: "x.pdb", emissionKind: 1, enums: !2, subprograms: !3, globals: !4, imports: !5, dwoId: 18446744073709551615)
!1 = !DIFile(filename: "a.hlsl", directory: "")
!2 = !{}
!3 = !{!20}
!4 = !{!21}
!5 = !{!22}
!8 = !{i32 2, !"Debug Info Version", i32 3}
!9 = !{i32 1}
!10 = !{null, !"", !"\FF", %list* @head, !9}
!11 = !{i32 0, i32 4}
!12 = distinct !{!12, !9}
!20 = !DISubprogram(name: "located", linkageName: "\01?located", scope: !23, file: !1, line: 3, type: !24, isLocal: false, isDefinition: true, scopeLine: 4, containingType: !26, virtuality: DW_VIRTUALITY_pure_virtual, virtualIndex: 2, flags: DIFlagProtected | DIFlagPrototyped | 1048576, isOptimized: false, function: void (float)* @located, templateParams: !32, variables: !2)
!21 = !DIGlobalVariable(name: "head", scope: !0, file: !1, line: 1, type: !26, isLocal: true, isDefinition: false, variable: %list* @head)
!22 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "n", scope: !0, entity: !23, line: 9)
!23 = !DINamespace(name: "space", scope: null, file: !1, line: 2)
!24 = !DISubroutineType(flags: DIFlagLValueReference, types: !25)
!25 = !{null, !29}
!26 = !DICompositeType(tag: DW_TAG_structure_type, name: "list", file: !1, line: 1, size: 8589934592, align: 32, elements: !27, runtimeLang: DW_LANG_C99, identifier: "list")
!27 = !{!28}
!28 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !26, file: !1, line: 1, baseType: !26, size: 32, align: 32, offset: 64, flags: DIFlagPublic, extraData: i32 5)
!29 = !DIBasicType(name: "float", size: 32, align: 32, encoding: DW_ATE_float)
!30 = !DILocalVariable(tag: DW_TAG_arg_variable, name: "x", arg: 0, scope: !20, file: !1, line: 3, type: !29, flags: DIFlagArtificial)
!31 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "y", scope: !52, file: !1, line: 5, type: !26)
!32 = !{!33, !34}
!33 = !DITemplateTypeParameter(name: "T", type: !29)
!34 = !DITemplateValueParameter(name: "N", type: !29, value: i32 4)
!40 = !DIExpression()
!41 = !DIExpression(DW_OP_deref, DW_OP_plus, 6, DW_OP_bit_piece, 0, 32)
!42 = !DIExpression(DW_OP_bit_piece, 34, 6)
!50 = !DILocation(line: 3, column: 7, scope: !20)
!51 = !DILocation(line: 0, scope: !54, inlinedAt: !55)
!52 = distinct !DILexicalBlock(scope: !20, file: !1, line: 4, column: 1)
!53 = !DILocation(line: 70000, column: 2, scope: !52)
!54 = !DILexicalBlockFile(scope: !52, file: !1, discriminator: 0)
!55 = distinct !DILocation(line: 8, column: 1, scope: !20)
!60 = !DISubrange(count: -1, lowerBound: -5)
!61 = !DIEnumerator(name: "least", value: -9223372036854775808)
!62 = !DIBasicType(tag: DW_TAG_unspecified_type, name: "void")
!63 = !DIModule(scope: null, name: "m", configMacros: "-DX", includePath: "/i", isysroot: "/")
