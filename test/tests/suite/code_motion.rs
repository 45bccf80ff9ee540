//! The code motion and clean-up passes keep what programs do.

use waveopt_test::check::{Optimized, parse};
use waveopt_test::{Config, Llvm, Syntax, batch, chunks, seeds};

const PASSES: [&str; 6] = ["early-cse", "licm", "gvn-hoist", "hlsl-hca", "instsimplify", "adce"];

#[test]
fn each_pass_keeps_what_programs_print() {
    let Some(llvm) = Llvm::find() else { return };
    let mut busy = [false; PASSES.len()];
    for (index, chunk) in chunks(seeds(24), if seeds(24).count() > 100 { 50 } else { 12 }).into_iter().enumerate() {
        let syntax = [Syntax::Llvm, Syntax::Dxil][index % 2];
        let text = batch(chunk.clone().map(|seed| (Config::mixed(syntax, seed), seed)));
        let (module, expected) = (parse(&text).unwrap(), llvm.lli(&text).unwrap());
        for (pass, busy) in PASSES.into_iter().zip(&mut busy) {
            let optimized = Optimized::new(module.clone(), pass).unwrap_or_else(|error| panic!("{chunk:?}: {error}"));
            optimized.prints(&llvm, &expected).unwrap_or_else(|error| panic!("{pass}, {syntax:?}: {error}"));
            *busy |= !optimized.findings.statistics.is_empty();
        }
    }
    assert_eq!(busy, [true; PASSES.len()], "a pass found nothing to do");
}
