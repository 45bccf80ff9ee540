; Three kernels that share argument names. In HLSL each argument becomes a global with a name and a register of its own.
;
;   waveopt examples/three_kernels.ll -shader-model=6.6 -o kernels.hlsl
;   waveopt examples/three_kernels.ll -shader-model=6.6 -emit=bindings
;   waveopt run examples/three_kernels.ll -pipeline=examples/three_kernels.yaml

@totals = internal addrspace(3) global [16 x i64] undef

; output[i] = min(255, input[i] * gain), on bytes
define void @brighten(ptr noalias readonly %input, ptr noalias %output, i32 %count, float %gain) #0 {
entry:
  %i = call i32 @llvm.dx.thread.id(i32 0)
  %inside = icmp ult i32 %i, %count
  br i1 %inside, label %work, label %done

work:
  %from = getelementptr i8, ptr %input, i32 %i
  %pixel = load i8, ptr %from
  %real = uitofp i8 %pixel to float
  %scaled = fmul float %real, %gain
  %clamped = call float @llvm.minnum.f32(float %scaled, float 255.0)
  %bright = fptoui float %clamped to i8
  %to = getelementptr i8, ptr %output, i32 %i
  store i8 %bright, ptr %to
  br label %done

done:
  ret void
}

; output[i] = the sum of input[i - radius ..= i + radius], with the edges repeated
define void @blur(ptr noalias readonly %input, ptr noalias %output, i32 %count, i32 %radius) #0 {
entry:
  %i = call i32 @llvm.dx.thread.id(i32 0)
  %inside = icmp ult i32 %i, %count
  br i1 %inside, label %start, label %done

start:
  %first = sub i32 %i, %radius
  %last = add i32 %i, %radius
  %edge = add i32 %count, -1
  br label %tap

tap:
  %at = phi i32 [ %first, %start ], [ %next, %tap ]
  %sum = phi float [ 0.0, %start ], [ %total, %tap ]
  %above = call i32 @llvm.smax.i32(i32 %at, i32 0)
  %within = call i32 @llvm.smin.i32(i32 %above, i32 %edge)
  %from = getelementptr float, ptr %input, i32 %within
  %value = load float, ptr %from
  %total = fadd float %sum, %value
  %next = add i32 %at, 1
  %more = icmp slt i32 %at, %last
  br i1 %more, label %tap, label %write

write:
  %to = getelementptr float, ptr %output, i32 %i
  store float %total, ptr %to
  br label %done

done:
  ret void
}

; output[b] += the sum of the inputs whose top four bits are b. A sum passes 32 bits at once.
define void @histogram(ptr noalias readonly %input, ptr noalias %output, i32 %count) #0 {
entry:
  %i = call i32 @llvm.dx.thread.id(i32 0)
  %lane = call i32 @llvm.dx.flattened.thread.id.in.group()
  %own = getelementptr i64, ptr addrspace(3) @totals, i32 %lane
  store i64 0, ptr addrspace(3) %own
  call void @llvm.dx.group.memory.barrier.with.group.sync()
  %inside = icmp ult i32 %i, %count
  br i1 %inside, label %add, label %merge

add:
  %from = getelementptr i32, ptr %input, i32 %i
  %value = load i32, ptr %from
  %bin = lshr i32 %value, 28
  %weight = zext i32 %value to i64
  %slot = getelementptr i64, ptr addrspace(3) @totals, i32 %bin
  atomicrmw add ptr addrspace(3) %slot, i64 %weight monotonic
  br label %merge

merge:
  call void @llvm.dx.group.memory.barrier.with.group.sync()
  %total = load i64, ptr addrspace(3) %own
  %to = getelementptr i64, ptr %output, i32 %lane
  atomicrmw add ptr %to, i64 %total monotonic
  ret void
}

declare i32 @llvm.dx.thread.id(i32) nounwind willreturn memory(none)
declare i32 @llvm.dx.flattened.thread.id.in.group() nounwind willreturn memory(none)
declare void @llvm.dx.group.memory.barrier.with.group.sync() convergent
declare float @llvm.minnum.f32(float, float)
declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.smin.i32(i32, i32)

attributes #0 = { "hlsl.shader"="compute" "hlsl.numthreads"="16,1,1" }
