; Without an entry the result is a library: exports and open imports stay, and so do unbound resources.

; RUN: waveopt link %S/Inputs/helpers.ll %S/Inputs/main.ll -disable-verify -o %t.new.ll
; RUN: waveopt link %S/Inputs/helpers.ll %S/Inputs/main.ll -disable-verify -shader-model=6.3 -o %t.old.ll
; RUN: FileCheck %s --check-prefixes=CHECK,NEW < %t.new.ll
; RUN: FileCheck %s --check-prefixes=CHECK,OLD --implicit-check-not=annotate < %t.old.ll

; A library keeps its vectors in memory for 6.9, and gets arrays for an older model.
; RUN: waveopt link %S/Inputs/helpers.ll -disable-verify | FileCheck %s --check-prefix=VECTORS
; RUN: waveopt link %S/Inputs/helpers.ll -disable-verify -shader-model=6.6 | FileCheck %s --check-prefix=ARRAYS
; VECTORS: @Tile = external addrspace(3) global [4 x <2 x i32>]
; ARRAYS:  @Tile.v.1dim = {{.*}}addrspace(3) global [8 x i32]

; Linking the result again gives the same shader as linking once.
; RUN: waveopt link %t.old.ll -entry=main -o %t.twice.ll
; RUN: waveopt link %S/Inputs/helpers.ll %S/Inputs/main.ll -entry=main -o %t.once.ll
; RUN: waveopt equiv %t.once.ll %t.twice.ll

; NEW:       @Out = external constant %dx.types.Handle
; OLD:       @Out = external constant %struct.RWByteAddressBuffer
; NEW:       call <2 x i32> @dx.op.binary.v2i32(
; OLD:       call i32 @dx.op.binary.i32(
; CHECK:     define i32 @Pick(
; CHECK:       getelementptr inbounds {{.*}} @Tables, i32 0, i32 %{{.*}}, !dx.nonuniform
; CHECK:     define void @NotReached()
; CHECK:     declare i32 @Elsewhere(i32)
; CHECK:     define void @main()
; NEW:       !{!"lib", i32 6, i32 9}
; OLD:       !{!"lib", i32 6, i32 3}
; CHECK:     !"Unused", i32 -1, i32 -1, i32 1,
