//! The shader model that a module is compiled for, and the questions that passes ask of it.

use std::fmt;
use std::str::FromStr;

use bitflags::bitflags;

use super::table::DxOp;
use crate::Type;

/// A `major.minor` version of the shader model, of DXIL or of the validator.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Version {
    /// The number before the dot.
    pub major: u32,
    /// The number after it: 10 follows 9.
    pub minor: u32,
}

impl Version {
    /// The newest shader model known here.
    pub const NEWEST_MODEL: Version = Version::new(6, 10);
    /// `6.x`, the model of a library that is only ever linked. It has every feature.
    pub const OFFLINE_MODEL: Version = Version::new(6, 15);

    /// `major.minor`
    pub const fn new(major: u32, minor: u32) -> Version {
        Version { major, minor }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Version::OFFLINE_MODEL => f.write_str("6.x"),
            Version { major, minor } => write!(f, "{major}.{minor}"),
        }
    }
}

macro_rules! stages {
    ($($name:ident $flag:ident $prefix:literal $word:literal,)*) => {
        /// The kind of a shader. The discriminant is DXIL's `ShaderKind`.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[allow(missing_docs)]
        pub enum Stage { $($name,)* }

        impl Stage {
            /// Every stage, in the order of their numbers.
            pub const ALL: &[Stage] = &[$(Stage::$name,)*];

            /// The start of the profile that compiles this stage, as in `cs_6_6`.
            pub const fn prefix(self) -> &'static str {
                match self { $(Stage::$name => $prefix,)* }
            }

            /// The name in HLSL's `[shader("...")]`.
            pub const fn name(self) -> &'static str {
                match self { $(Stage::$name => $word,)* }
            }
        }

        bitflags! {
            /// A set of stages: bit N stands for the stage numbered N.
            #[derive(Clone, Copy, PartialEq, Eq, Debug)]
            pub struct Stages: u16 { $(#[doc = $word] const $flag = 1 << Stage::$name as u16;)* }
        }
    };
}

stages! {
    Pixel PS "ps" "pixel",
    Vertex VS "vs" "vertex",
    Geometry GS "gs" "geometry",
    Hull HS "hs" "hull",
    Domain DS "ds" "domain",
    Compute CS "cs" "compute",
    Library LIBRARY "lib" "library",
    RayGeneration RAY_GENERATION "lib" "raygeneration",
    Intersection INTERSECTION "lib" "intersection",
    AnyHit ANY_HIT "lib" "anyhit",
    ClosestHit CLOSEST_HIT "lib" "closesthit",
    Miss MISS "lib" "miss",
    Callable CALLABLE "lib" "callable",
    Mesh MS "ms" "mesh",
    Amplification AS "as" "amplification",
    Node NODE "lib" "node",
}

impl Stage {
    /// The stage with this `ShaderKind` number.
    pub fn from_number(number: u32) -> Option<Stage> {
        Stage::ALL.get(number as usize).copied()
    }

    /// The stage that a profile prefix such as `cs` or `lib` names.
    pub fn from_prefix(prefix: &str) -> Option<Stage> {
        Stage::ALL.iter().copied().find(|stage| stage.prefix() == prefix)
    }

    /// Whether a shader of this stage can only be part of a library.
    pub fn lives_in_library(self) -> bool {
        self.prefix() == "lib"
    }

    /// The first shader model that has this stage.
    pub fn min_model(self) -> Version {
        match self {
            Stage::Node => Version::new(6, 8),
            Stage::Mesh | Stage::Amplification => Version::new(6, 5),
            _ if self.lives_in_library() => Version::new(6, 3),
            _ => Version::new(6, 0),
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Stages {
    pub(super) const ANY: Stages = Stages::all();
    /// The stages that run in thread groups.
    pub const GROUP: Stages = Stages::CS.union(Stages::MS).union(Stages::AS).union(Stages::NODE);
    pub(super) const QUADS: Stages = Stages::GROUP.union(Stages::PS);
    pub(super) const TESSELLATION: Stages = Stages::HS.union(Stages::DS);
    pub(super) const PRIMITIVE: Stages = Stages::TESSELLATION.union(Stages::GS);
    pub(super) const VIEW: Stages = Stages::PRIMITIVE.union(Stages::VS).union(Stages::PS).union(Stages::MS);
    pub(super) const HIT: Stages = Stages::ANY_HIT.union(Stages::CLOSEST_HIT);
    pub(super) const OBJECT: Stages = Stages::HIT.union(Stages::INTERSECTION);
    pub(super) const RAY: Stages = Stages::OBJECT.union(Stages::MISS);
    pub(super) const TRACER: Stages = Stages::RAY_GENERATION.union(Stages::CLOSEST_HIT).union(Stages::MISS);
    pub(super) const CALLER: Stages = Stages::TRACER.union(Stages::CALLABLE);
    /// The stages of a ray-tracing pipeline.
    pub const RAY_TRACING: Stages = Stages::CALLER.union(Stages::RAY);

    /// Whether `stage` is in the set.
    pub fn has(self, stage: Stage) -> bool {
        self.bits() >> stage as u16 & 1 != 0
    }
}

/// What a module is compiled for. Passes ask it questions and never compare version numbers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Target {
    /// The kind of shader, when the module says.
    pub stage: Option<Stage>,
    /// The shader model.
    pub model: Version,
}

/// Shader model 6.0, which is what a module with no `dx.*` metadata gets.
impl Default for Target {
    fn default() -> Target {
        Target::model(0)
    }
}

impl Target {
    /// Shader model 6.`minor`, of no particular stage.
    pub const fn model(minor: u32) -> Target {
        Target { stage: None, model: Version::new(6, minor) }
    }

    fn since(self, minor: u32) -> bool {
        self.model >= Version::new(6, minor)
    }

    /// The DXIL version that goes with the shader model.
    pub fn dxil_version(self) -> Version {
        Version::new(1, self.model.min(Version::NEWEST_MODEL).minor)
    }

    /// Whether the module is a library.
    pub fn is_library(self) -> bool {
        self.stage == Some(Stage::Library)
    }

    /// Whether the module is a `lib_6_x`, which no driver sees and no validator judges.
    pub fn is_offline(self) -> bool {
        self.model == Version::OFFLINE_MODEL
    }

    /// Whether vectors of two lanes or more are legal.
    #[inline]
    pub fn has_native_vectors(self) -> bool {
        self.since(9)
    }

    /// Whether a vector of this many lanes stays a vector.
    #[inline]
    pub fn keeps_vector(self, lanes: u64) -> bool {
        lanes > 1 && self.has_native_vectors()
    }

    /// Whether the shader model has this operation.
    pub fn has_op(self, op: DxOp) -> bool {
        self.model >= op.info().min_model
    }

    /// Whether the shader model has this operation on this scalar type.
    pub fn has_overload(self, op: DxOp, overload: Type) -> bool {
        self.model >= op.min_model_on(overload)
    }

    /// Whether handles are made from bindings and annotated, instead of made by `CreateHandle`.
    pub fn annotates_handles(self) -> bool {
        self.since(6)
    }

    /// Whether `llvm.lifetime.start` and `llvm.lifetime.end` are legal.
    pub fn has_lifetime_markers(self) -> bool {
        self.since(6)
    }
}

/// `6.6`, or `cs_6_6` when the stage is known.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.stage {
            Some(stage) => write!(f, "{}_{}", stage.prefix(), self.model.to_string().replace('.', "_")),
            None => self.model.fmt(f),
        }
    }
}

/// The text is no shader model.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("`{0}` is not a shader model: expected 6.0 to {newest}, 6.x, or a profile such as cs_6_6", newest = Version::NEWEST_MODEL)]
pub struct BadShaderModel(String);

/// Reads `6.6`, `6_6`, `6.x` or a profile such as `cs_6_6`.
impl FromStr for Target {
    type Err = BadShaderModel;

    fn from_str(text: &str) -> Result<Target, BadShaderModel> {
        let bad = || BadShaderModel(text.to_owned());
        let (stage, minor) = match text.split(['.', '_']).collect::<Vec<_>>()[..] {
            ["6", minor] => (None, minor),
            [prefix, "6", minor] => (Some(Stage::from_prefix(prefix).ok_or_else(bad)?), minor),
            _ => return Err(bad()),
        };
        let model = match minor.parse().map(|minor| Version::new(6, minor)) {
            Ok(model) if model <= Version::NEWEST_MODEL => model,
            _ if minor == "x" && stage.is_none_or(|stage| stage == Stage::Library) => Version::OFFLINE_MODEL,
            _ => return Err(bad()),
        };
        Ok(Target { stage, model })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shader_models_parse_and_print() {
        for text in ["6.0", "6.10", "6.x", "cs_6_6", "lib_6_x"] {
            assert_eq!(text.parse::<Target>().unwrap().to_string(), text);
        }
        for text in ["", "6", "5.1", "6.11", "6.", "cs_6_x", "xs_6_0", "6.6.6"] {
            assert!(text.parse::<Target>().is_err(), "{text}");
        }
    }

    #[test]
    fn only_wide_vectors_stay_and_only_from_6_9() {
        let keeps = |model: &str, lanes| model.parse::<Target>().unwrap().keeps_vector(lanes);
        assert!(keeps("6.9", 2) && keeps("6.10", 2) && keeps("6.x", 1024));
        assert!(!keeps("6.9", 1) && !keeps("6.8", 4) && !keeps("6.1", 4));
    }
}
