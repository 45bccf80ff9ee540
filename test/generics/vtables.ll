; RUN: waveopt %s -passes=specialize -check-semantics | FileCheck %s

; NOTE: A trait object as rustc passes it: the data, and a plain constant vtable. Each copy has its own subprogram.

; CHECK-LABEL: define i32 @both(
; CHECK-NEXT:   call i32 @"measure<_, vtable.square>"(ptr %shape)
; CHECK-NEXT:   call i32 @"measure<_, vtable.line>"(ptr %shape)
; CHECK-NEXT:   call i32 @"measure<_, vtable.square>"(ptr null)
; CHECK-NEXT:   call i32 @by_value(ptr byval({ i64, ptr }) @vtable.line)
; CHECK:      define internal i32 @"measure<_, vtable.square>"(ptr %data) !dbg ![[SQUARE:[0-9]+]]
; CHECK-NEXT:   %area = call i32 @square.area(ptr %data), !dbg ![[IN_SQUARE:[0-9]+]]
; CHECK:      define internal i32 @"measure<_, vtable.line>"(ptr %data) !dbg ![[LINE:[0-9]+]]
; CHECK-NEXT:   %area = call i32 @line.area(ptr %data), !dbg ![[IN_LINE:[0-9]+]]
; CHECK:      ![[SQUARE]] = distinct !DISubprogram(name: "measure"
; CHECK:      ![[IN_SQUARE]] = !DILocation(line: 2, scope: ![[SQUARE]])
; CHECK:      ![[LINE]] = distinct !DISubprogram(name: "measure"
; CHECK:      ![[IN_LINE]] = !DILocation(line: 2, scope: ![[LINE]])

@vtable.square = private unnamed_addr constant <{ i64, ptr }> <{ i64 4, ptr @square.area }>
@vtable.line = private unnamed_addr constant <{ i64, ptr }> <{ i64 0, ptr @line.area }>

define internal i32 @square.area(ptr %data) {
  ret i32 16
}

define internal i32 @line.area(ptr %data) {
  ret i32 0
}

define internal i32 @measure(ptr %data, ptr nonnull %vtable) !dbg !3 {
  %slot = getelementptr inbounds i8, ptr %vtable, i64 8
  %method = load ptr, ptr %slot
  %area = call i32 %method(ptr %data), !dbg !4
  ret i32 %area
}

define internal i32 @by_value(ptr byval({ i64, ptr }) %copy) {
  store i64 1, ptr %copy
  ret i32 1
}

define i32 @both(ptr %shape) {
  %a = call i32 @measure(ptr %shape, ptr @vtable.square)
  %b = call i32 @measure(ptr %shape, ptr @vtable.line)
  %c = call i32 @measure(ptr null, ptr @vtable.square)
  %d = call i32 @by_value(ptr byval({ i64, ptr }) @vtable.line)
  %sum = add i32 %a, %b
  ret i32 %sum
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "shapes.rs", directory: "")
!3 = distinct !DISubprogram(name: "measure", scope: !2, file: !2, line: 1, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 2, scope: !3)
