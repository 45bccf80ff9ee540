//! The passes that belong to the manager itself.

use waveopt_ir::{Module, verify};

use super::{ModuleContext, Pass, PassError, PassInfo, PassResult};

const NOTHING: &str = "Does nothing; accepted so that DXC's RUN lines work";

pub const VERIFY: PassInfo = PassInfo::new("verify", "Fails if the module is not valid IR", |_| Pass::module(check));
pub const RESUME: PassInfo = PassInfo::new("hlsl-passes-resume", NOTHING, |_| Pass::module(nothing));
pub const PAUSE: PassInfo = PassInfo::new("hlsl-passes-pause", NOTHING, |_| Pass::module(nothing));

fn check(module: &mut Module, _: &mut ModuleContext<'_>) -> PassResult {
    verify::verify(module).map_err(|errors| PassError::new(format!("the module is not valid IR:\n{errors}")))
}

fn nothing(_: &mut Module, _: &mut ModuleContext<'_>) -> PassResult {
    Ok(())
}
