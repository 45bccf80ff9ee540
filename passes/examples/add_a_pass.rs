//! Adds a pass to the registry, runs it with a built-in one, and prints the result.
//!
//! `cargo run -p waveopt-passes --example add_a_pass`

use std::error::Error;

use waveopt_ir::{BinaryOp, Editor, InstData, Op, text, verify};
use waveopt_passes::manager::{
    FunctionContext, FunctionPass, Pass, PassInfo, PassManager, PassOption, PassResult, Pipeline, Registry,
};

const PASS: PassInfo = PassInfo::new("mul-to-shl", "Multiplies by a power of two with a shift", |options| {
    Pass::function(MulToShl { largest_shift: options.number("largest-shift") })
})
.options(&[PassOption::number("largest-shift", 31, "Leave larger factors alone")]);

struct MulToShl {
    largest_shift: u64,
}

impl FunctionPass for MulToShl {
    fn run(&self, ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
        let products: Vec<_> = ed.all_insts().filter(|&inst| ed.op(inst) == Op::Binary(BinaryOp::Mul)).collect();
        for product in products {
            let factor = ed.cx.as_uint(ed.operand(product, 1)).filter(|factor| factor.is_power_of_two());
            let Some(shift) = factor.map(u64::ilog2) else { continue };
            if u64::from(shift) > self.largest_shift {
                pass.report.missed(|| format!("a shift by {shift} is too large"));
                continue;
            }
            // The flags go: `nsw` means something else on a shift.
            let shl = InstData { op: Op::Binary(BinaryOp::Shl), flags: Default::default(), ..*ed.inst(product) };
            let amount = ed.cx.const_int(shl.ty, shift.into());
            ed.rewrite(product, shl, &[ed.operand(product, 0), amount.into()]);
            pass.report.count("products made shifts", 1);
        }
        Ok(())
    }
}

const SOURCE: &str = "
define i32 @scale(i32 %x) {
  %small = mul nsw i32 %x, 8
  %large = mul i32 %small, 1024
  %unused = add i32 %x, 1
  ret i32 %large
}
";

fn optimize() -> Result<String, Box<dyn Error>> {
    let registry = Registry::builtin().with(PASS);
    let pipeline = Pipeline::parse("mul-to-shl<largest-shift=4>,dce", &registry)?;
    let mut module = text::parse(SOURCE.as_bytes(), "scale.ll")?;
    verify::verify(&module)?;
    PassManager::new(&pipeline).run(&mut module)?;
    verify::verify(&module)?;
    Ok(text::print(&module))
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", optimize()?);
    Ok(())
}

#[test]
fn the_new_pass_and_the_built_in_one_both_run() {
    let text = optimize().unwrap();
    assert!(text.contains("  %small = shl i32 %x, 3\n  %large = mul i32 %small, 1024\n  ret i32 %large\n"), "{text}");
}
