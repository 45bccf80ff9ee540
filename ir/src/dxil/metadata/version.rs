//! `dx.shaderModel`, `dx.version` and `dx.valver`.

use super::fields::{Fields, int};
use crate::dxil::{Stage, Target, Version};
use crate::{Context, Md};

/// The validator that checks a module linked from libraries that name none.
const DEFAULT_VALIDATOR: Version = Version::new(1, 8);

/// A shader cannot be compiled as one of another kind.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("the module is a {actual}, and cannot become a {wanted}")]
pub struct WrongStage {
    actual: Target,
    wanted: Target,
}

fn only_node<'a>(cx: &'a Context, name: &'static str) -> Option<Fields<'a>> {
    let &[node] = cx.named_nodes(name) else { return None };
    Some(Fields::new(cx, node, name))
}

fn version_at(fields: Fields<'_>, first: usize) -> Option<Version> {
    Some(Version::new(fields.uint(first).ok()?, fields.uint(first + 1).ok()?))
}

fn set_version(cx: &mut Context, name: &str, version: Version) {
    cx.set_named_nodes(name, vec![cx.tuple(&[int(cx, version.major), int(cx, version.minor)])]);
}

/// The validator version that a module is written for: 1.0 if it names none, and 0.0 if it is not to be validated.
pub fn validator_version(cx: &Context) -> Version {
    only_node(cx, "dx.valver").and_then(|fields| version_at(fields, 0)).unwrap_or(Version::new(1, 0))
}

impl Version {
    /// The DXIL version that a module declares.
    pub fn of_dxil(cx: &Context) -> Option<Version> {
        version_at(only_node(cx, "dx.version")?, 0)
    }
}

impl Target {
    /// The target that `dx.shaderModel` gives, or else `dx.version`, or else 6.0.
    pub fn of(cx: &Context) -> Target {
        let declared = only_node(cx, "dx.shaderModel").and_then(|fields| {
            Some(Target { stage: Stage::from_prefix(cx.str(fields.string(0).ok()?)), model: version_at(fields, 1)? })
        });
        let implied = || Version::of_dxil(cx).filter(|dxil| dxil.major == 1).map(|dxil| Target::model(dxil.minor));
        declared.or_else(implied).unwrap_or_default()
    }

    /// Gives a module this shader model, as `-shader-model` does, and returns its new target. The module keeps its stage.
    pub fn apply(self, cx: &mut Context) -> Result<Target, WrongStage> {
        let actual = Target::of(cx);
        let target = Target { stage: self.stage.or(actual.stage), ..self };
        let offline_shader = target.is_offline() && !target.is_library();
        if actual.stage.is_some() && (target.stage != actual.stage || offline_shader) {
            let stage = if offline_shader { Some(Stage::Library) } else { target.stage };
            return Err(WrongStage { actual, wanted: Target { stage, ..self } });
        }
        target.write(cx);
        Ok(target)
    }

    /// Rewrites the version metadata to say this target, and raises the validator version to one that knows it.
    pub fn write(self, cx: &mut Context) {
        self.write_for(cx, Some(validator_version(cx)).filter(|_| !Target::of(cx).is_offline()));
    }

    /// The same, for at least this validator, or for a recent one. Version 0.0, which asks for no validation, stays.
    pub fn write_for(self, cx: &mut Context, validator: Option<Version>) {
        set_version(cx, "dx.version", self.dxil_version());
        let Some(stage) = self.stage else { return };
        let none = Version::new(0, 0);
        let is_unchecked = self.is_offline() || validator == Some(none);
        let validator =
            if is_unchecked { none } else { validator.unwrap_or(DEFAULT_VALIDATOR).max(self.dxil_version()) };
        if validator != validator_version(cx) {
            set_version(cx, "dx.valver", validator);
        }
        let fields = [Md::String(cx.symbol(stage.prefix())), int(cx, self.model.major), int(cx, self.model.minor)];
        cx.set_named_nodes("dx.shaderModel", vec![cx.tuple(&fields)]);
    }
}
