//! The interpreter and `equiv`.

mod equivalence;
mod folding;
mod lanes;
mod offload;
mod pipeline;
mod planted;
mod programs;
mod shaders;
mod undefined;

use waveopt_ir::Module;
use waveopt_ir::exec::{self, Fault, Launch};

fn module(text: &str) -> Module {
    waveopt_test::check::parse(text).unwrap_or_else(|error| panic!("{error}"))
}

/// Declarations that the tests share. An unused one does no harm.
const DECLARATIONS: &str = r#"
declare i32 @dx.op.waveActiveOp.i32(i32, i32, i8, i8) nounwind
declare i32 @dx.op.waveReadLaneFirst.i32(i32, i32) nounwind
declare <2 x i32> @dx.op.waveReadLaneFirst.v2i32(i32, <2 x i32>) nounwind
declare i32 @dx.op.waveGetLaneIndex(i32) nounwind readonly
declare float @dx.op.unary.f32(i32, float) nounwind readnone
declare void @dx.op.barrier(i32, i32) noduplicate nounwind
declare i32 @llvm.dx.thread.id(i32)
declare i32 @llvm.dx.flattened.thread.id.in.group()
declare void @llvm.dx.group.memory.barrier.with.group.sync() convergent
declare i32 @printf(ptr, ...)
"#;

/// What a program's `main` prints.
fn prints(text: &str) -> Result<String, Fault> {
    let mut output = Vec::new();
    exec::run(&module(text), &mut Launch::default(), &mut output)?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}
