//! `multi-dim-one-dim`: flattens variables that are arrays of arrays, which DXIL does not allow.
//!
//! ```text
//! @g = internal global [3 x [4 x i32]] ...                  @g.1dim = internal global [12 x i32] ...
//! %p = getelementptr ... @g, i32 0, i32 %i, i32 %j    =>    %0 = mul i32 %i, 4
//!                                                           %1 = add i32 %j, %0
//!                                                           %2 = getelementptr ... @g.1dim, i32 0, i32 %1
//! ```
//!
//! Rows follow each other with no gap, so every byte stays where it was.

use waveopt_ir::{Context, Module, Type};

use super::storage::retype::{Retyping, retype};
use crate::manager::{ModuleContext, Pass, PassInfo, PassResult};

/// The registry entry.
pub const PASS: PassInfo = PassInfo::new("multi-dim-one-dim", "Flatten arrays of arrays", |_| Pass::module(run));

fn run(module: &mut Module, pass: &mut ModuleContext<'_>) -> PassResult {
    retype(module, &Flatten, pass.report);
    Ok(())
}

struct Flatten;

impl Retyping for Flatten {
    const SUFFIX: &str = ".1dim";

    fn new_type(&self, cx: &Context, ty: Type) -> Option<Type> {
        let (mut element, mut len) = cx.as_array(ty)?;
        cx.as_array(element)?;
        while let Some((inner, inner_len)) = cx.as_array(element) {
            (element, len) = (inner, len.checked_mul(inner_len)?);
        }
        Some(cx.array_type(element, len))
    }
}
