//! The passes that belong to the manager itself.

use waveopt_ir::Module;

use super::{ModuleContext, Pass, PassInfo, PassResult};

const NOTHING: &str = "Does nothing; accepted so that DXC's RUN lines work";

pub const RESUME: PassInfo = PassInfo::new("hlsl-passes-resume", NOTHING, |_| Pass::module(nothing));
pub const PAUSE: PassInfo = PassInfo::new("hlsl-passes-pause", NOTHING, |_| Pass::module(nothing));

fn nothing(_: &mut Module, _: &mut ModuleContext<'_>) -> PassResult {
    Ok(())
}
