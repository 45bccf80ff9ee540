; Two phis swap their values, and one is used after the loop: neither may see a store meant for the next iteration.
; RUN: waveopt %s -reg2mem -check-semantics -S | FileCheck %s --check-prefixes=CHECK,ALL --implicit-check-not=phi
; RUN: waveopt %s -reg2mem_hlsl -check-semantics -S | FileCheck %s --check-prefixes=CHECK,HLSL --implicit-check-not=phi

; ALL:        %scale.reg2mem = alloca i32
; ALL:        %"reg2mem alloca point" = bitcast i32 0 to i32
; HLSL:       %"reg2mem_hlsl alloca point" = bitcast i32 0 to i32
; CHECK:    head.head_crit_edge:
; CHECK:    done:
; ALL:        mul i32 %a.reload{{[0-9]*}}, %scale.reload
; HLSL:       mul i32 %a.reload{{[0-9]*}}, %scale{{$}}
define i32 @swap(i32 %x, i32* %typed) {
entry:
  %scale = add i32 %x, 3
  br label %head
head:
  %a = phi i32 [ 1, %entry ], [ %b, %head ]
  %b = phi i32 [ 2, %entry ], [ %a, %head ]
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %head, label %done
done:
  %r = mul i32 %a, %scale
  ret i32 %r
}
