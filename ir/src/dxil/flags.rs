//! Shader flags: the optional hardware features that a module needs. The validator works them out again, and rejects a
//! module that declares more or fewer, so these rules are its rules, down to what older validators overlook.

use super::{
    DxOp, EntryPoint, GROUPSHARED, Metadata, Origin, Properties, ResourceClass, SemanticKind, SignatureElement, Stage,
    Stages, Target, Traits, Version, is_op_function, op_args, op_of, trace_handle, validator_version,
};
use crate::analysis::CallGraph;
use crate::{BinaryOp, Body, CastOp, Context, Global, HandleMap, Inst, Module, Op, Type, Value};

macro_rules! shader_flags {
    ($($bit:literal $name:ident $what:literal $(feature $feature:literal)? $(since $minor:literal)?;)*) => {
        bitflags::bitflags! {
            /// The flags in `dx.entryPoints`.
            #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
            pub struct ShaderFlags: u64 { $(#[doc = $what] const $name = 1 << $bit;)* }
        }

        /// Each flag with its description, its bit in a container's feature part, and the model that it needs.
        const TABLE: &[(ShaderFlags, &str, u64, u32)] =
            &[$((ShaderFlags::$name, $what, 0 $(| 1 << $feature)?, 0 $(| $minor)?),)*];
    };
}

shader_flags! {
    0 DISABLE_OPTIMIZATIONS "optimisations disabled";
    1 DISABLE_MATH_REFACTORING "refactoring of arithmetic disabled";
    2 DOUBLES "double precision" feature 0;
    3 EARLY_DEPTH_STENCIL "early depth and stencil tests";
    4 RAW_AND_STRUCTURED_BUFFERS "raw and structured buffers";
    5 LOW_PRECISION "16-bit types";
    6 DOUBLE_EXTENSIONS "division and conversion of doubles" feature 5;
    7 MSAD "msad" feature 6;
    8 ALL_RESOURCES_BOUND "all resources bound";
    9 VIEWPORT_AND_TARGET_INDEX "viewport and render-target index from any stage" feature 13;
    10 INNER_COVERAGE "inner coverage" feature 10;
    11 STENCIL_REF "stencil reference output" feature 9;
    12 TILED_RESOURCES "tiled resources" feature 8;
    13 TYPED_UAV_LOADS "typed UAV loads of several components" feature 11;
    14 LEVEL_9_COMPARISON "level 9 comparison filtering" feature 7;
    15 MANY_UAVS "more than 8 UAVs" feature 3;
    16 UAVS_AT_EVERY_STAGE "UAVs at every stage" feature 2;
    17 RAW_BUFFERS_IN_MODEL_4 "raw buffers in shader model 4" feature 1;
    18 RASTERIZER_ORDERED_VIEWS "rasterizer-ordered views" feature 12;
    19 WAVE_OPS "wave operations" feature 14;
    20 INT64 "64-bit integers" feature 15;
    21 VIEW_ID "view instancing" feature 16 since 1;
    22 BARYCENTRICS "barycentrics" feature 17 since 1;
    23 NATIVE_LOW_PRECISION "native 16-bit types";
    24 SHADING_RATE "variable-rate shading" feature 19 since 4;
    25 RAY_TRACING_1_1 "ray tracing tier 1.1" feature 20 since 5;
    26 SAMPLER_FEEDBACK "sampler feedback" feature 21 since 5;
    27 ATOMIC_64_TYPED "64-bit atomics on typed resources" feature 22 since 6;
    28 ATOMIC_64_GROUPSHARED "64-bit atomics on groupshared memory" feature 23 since 6;
    29 DERIVATIVES_IN_MESH "derivatives in mesh and amplification shaders" feature 24 since 6;
    30 RESOURCE_HEAP "resource heap indexing" feature 25 since 6;
    31 SAMPLER_HEAP "sampler heap indexing" feature 26 since 6;
    32 ATOMIC_64_HEAP "64-bit atomics on heap resources" feature 28 since 6;
    33 UAVS_DO_NOT_ALIAS "UAVs that do not alias";
    34 ADVANCED_TEXTURE_OPS "advanced texture operations" feature 29 since 7;
    35 WRITABLE_MSAA "writable multisampled textures" feature 30 since 7;
    37 SAMPLE_CMP_GRADIENT_OR_BIAS "comparison sampling with a gradient or a bias" feature 31 since 8;
    38 EXTENDED_COMMAND_INFO "start vertex and start instance" feature 32 since 8;
    39 USES_DERIVATIVES "derivatives" feature 40;
    40 REQUIRES_GROUP "a thread group" feature 41;
}

impl ShaderFlags {
    /// The flags that come from the compiler's options and from attributes. The rest follow from the code.
    pub const OPTIONS: Self = Self::DISABLE_OPTIMIZATIONS
        .union(Self::DISABLE_MATH_REFACTORING)
        .union(Self::EARLY_DEPTH_STENCIL)
        .union(Self::ALL_RESOURCES_BOUND)
        .union(Self::LEVEL_9_COMPARISON)
        .union(Self::NATIVE_LOW_PRECISION);
    /// The flags that only a function has, never a module.
    pub const LOCAL: Self = Self::USES_DERIVATIVES.union(Self::REQUIRES_GROUP);
    const NATIVE_16: Self = Self::LOW_PRECISION.union(Self::NATIVE_LOW_PRECISION);

    /// The flags that a module declares.
    pub fn declared(cx: &Context, metadata: &Metadata) -> Self {
        Self::from_bits_retain(metadata.entries.first().map_or(0, |entry| entry.flag_bits(cx)))
    }

    /// The same features as the bits of a container's `SFI0` part.
    pub fn features(self) -> u64 {
        let low_precision = match self & Self::NATIVE_16 {
            Self::NATIVE_16 => 1 << 18,
            Self::LOW_PRECISION => 1 << 4,
            _ => 0,
        };
        TABLE.iter().filter(|row| self.contains(row.0)).fold(low_precision, |bits, row| bits | row.2)
    }

    /// What each flag stands for, in words.
    pub fn descriptions(self) -> impl Iterator<Item = &'static str> {
        TABLE.iter().filter(move |row| self.contains(row.0)).map(|row| row.1)
    }

    /// The feature that needs the newest shader model, with that model.
    pub fn newest_feature(self) -> Option<(&'static str, Version)> {
        let native = self.contains(Self::NATIVE_16).then_some(("native 16-bit types", 2));
        let features = TABLE.iter().filter(|row| self.contains(row.0)).map(|row| (row.1, row.3)).chain(native);
        features.max_by_key(|feature| feature.1).map(|(what, minor)| (what, Version::new(6, minor)))
    }

    /// The first shader model that has all these features.
    pub fn min_model(self) -> Version {
        self.newest_feature().map_or(Version::new(6, 0), |feature| feature.1)
    }

    /// The flags of each defined function, as a library's `RDAT` part lists them.
    /// From validator 1.8 they include those of the functions that it calls.
    pub fn of_functions(module: &Module, metadata: &Metadata) -> HandleMap<Global, ShaderFlags> {
        let mut flags = Self::possible(module, metadata);
        if !Self::declared(&module.cx, metadata).contains(Self::UAVS_DO_NOT_ALIAS) {
            flags.values_mut().for_each(|flags| *flags -= Self::UAVS_DO_NOT_ALIAS);
        }
        flags
    }

    /// The same, with the promise that UAVs do not alias wherever it could be made.
    fn possible(module: &Module, metadata: &Metadata) -> HandleMap<Global, ShaderFlags> {
        let rules = Rules::new(&module.cx, metadata);
        let mut flags = HandleMap::<Global, ShaderFlags>::default();
        module.bodies().for_each(|body| flags[body.function()] = rules.of_function(body));
        if rules.since(8) && module.bodies().nth(1).is_some() {
            let calls = CallGraph::new(module);
            for component in calls.bottom_up() {
                let reached = component.iter().flat_map(|&function| calls.callees(function).chain([function]));
                let all = reached.map(|function| flags[function]).collect();
                component.into_iter().for_each(|function| flags[function] = all);
            }
        }
        for (function, entry) in metadata.shaders() {
            let is_mesh = entry.stage(&module.cx).is_some_and(|stage| (Stages::MS | Stages::AS).has(stage));
            if is_mesh && flags[function].contains(Self::USES_DERIVATIVES) {
                flags[function] |= Self::DERIVATIVES_IN_MESH;
            }
        }
        flags
    }

    /// The flags that a module must declare: what its code and resources need, and the options that it declares now.
    pub fn of_module(module: &Module, metadata: &Metadata) -> Self {
        let rules = Rules::new(&module.cx, metadata);
        let functions = Self::possible(module, metadata);
        let code: Self = module.bodies().map(|body| functions[body.function()]).collect();
        // Validators 1.5 to 1.7 take this one on trust, since it may come from subobjects that are gone.
        let trusted = if rules.since(5) && !rules.since(8) { Self::RAY_TRACING_1_1 } else { Self::empty() };
        let flags = (code - Self::LOCAL) | rules.of_resources() | rules.declared & (Self::OPTIONS | trusted);
        // Only the compiler that knew the source can promise that UAVs do not alias. But the validator reads no flags
        // at all as that promise, so unless one UAV makes it true, a flag that promises nothing takes its place.
        let is_alone = metadata.resources.of_class(ResourceClass::Uav).map(|uav| uav.range_size).eq([1]);
        match flags {
            _ if rules.declared.contains(Self::UAVS_DO_NOT_ALIAS) => flags,
            Self::UAVS_DO_NOT_ALIAS if is_alone => flags,
            Self::UAVS_DO_NOT_ALIAS => Self::DISABLE_MATH_REFACTORING,
            _ => flags - Self::UAVS_DO_NOT_ALIAS,
        }
    }

    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}

struct Rules<'a> {
    cx: &'a Context,
    metadata: &'a Metadata,
    target: Target,
    validator: Version,
    declared: ShaderFlags,
}

impl<'a> Rules<'a> {
    fn new(cx: &'a Context, metadata: &'a Metadata) -> Self {
        let declared = ShaderFlags::declared(cx, metadata);
        Self { cx, metadata, target: Target::of(cx), validator: validator_version(cx), declared }
    }

    /// Whether the module is written for validator 1.`minor` or later. One that names none gets the newest rules.
    fn since(&self, minor: u32) -> bool {
        self.validator.major == 0 || self.validator >= Version::new(1, minor)
    }

    fn uavs(&self) -> impl Iterator<Item = &'a super::Resource> + Clone {
        self.metadata.resources.of_class(ResourceClass::Uav)
    }

    fn of_resources(&self) -> ShaderFlags {
        let registers = |uav: &super::Resource| if self.since(6) { uav.range_size.into() } else { 1u64 };
        let count: u64 = self.uavs().map(registers).sum();
        let lacks_uavs =
            if self.since(8) { Stages::VS | Stages::HS | Stages::DS | Stages::GS } else { !(Stages::CS | Stages::PS) };
        let has_buffers = self.metadata.resources.iter().any(|resource| resource.kind.is_raw_or_structured());
        ShaderFlags::MANY_UAVS.when(count > 8)
            | ShaderFlags::UAVS_AT_EVERY_STAGE.when(count > 0 && self.target.stage.is_some_and(|s| lacks_uavs.has(s)))
            | ShaderFlags::RASTERIZER_ORDERED_VIEWS.when(self.uavs().any(|uav| uav.rasterizer_ordered))
            | ShaderFlags::RAW_AND_STRUCTURED_BUFFERS.when(has_buffers)
    }

    fn of_function(&self, body: &Body) -> ShaderFlags {
        let options =
            ShaderFlags::DISABLE_OPTIMIZATIONS | ShaderFlags::ALL_RESOURCES_BOUND | ShaderFlags::NATIVE_LOW_PRECISION;
        let mut flags = self.declared & options;
        for inst in body.all_insts() {
            let op = op_of(self.cx, body, inst);
            flags |= self.of_types(body, inst);
            let Some(op) = op else { continue };
            // For the validator, the last sampling call of a function decides this flag alone.
            if matches!(op, DxOp::Sample | DxOp::SampleBias | DxOp::SampleCmp | DxOp::SampleGrad) {
                flags -= ShaderFlags::SAMPLE_CMP_GRADIENT_OR_BIAS;
            }
            flags |= self.of_op(body, inst, op);
        }
        if let Some(entry) = self.metadata.entry_of(body.function()) {
            flags |= self.of_signatures(entry);
        }
        if !self.since(8) {
            let is_mesh = matches!(self.target.stage, Some(Stage::Mesh | Stage::Amplification));
            flags |= ShaderFlags::DERIVATIVES_IN_MESH.when(is_mesh && flags.contains(ShaderFlags::USES_DERIVATIVES));
            flags |= ShaderFlags::WRITABLE_MSAA.when(self.uavs().any(|uav| uav.kind.is_multisampled()));
            flags.set(ShaderFlags::UAVS_DO_NOT_ALIAS, self.uavs().next().is_some());
            flags -= ShaderFlags::LOCAL;
        }
        flags
            - ShaderFlags::UAVS_DO_NOT_ALIAS.when(self.target.model.minor < 7)
            - ShaderFlags::BARYCENTRICS.when(!self.since(6))
            - ShaderFlags::SAMPLER_FEEDBACK.when(!self.since(9))
    }

    /// The flags for the scalar types that an instruction handles. The validator does not look inside vectors.
    fn of_types(&self, body: &Body, inst: Inst) -> ShaderFlags {
        let (cx, op) = (self.cx, body.op(inst));
        let is_other_call = op.signature().is_some() && !body.callee(cx, inst).is_some_and(|f| is_op_function(cx, f));
        if is_other_call || op.is_debug() || matches!(op, Op::ExtractElement | Op::InsertElement) {
            return ShaderFlags::empty();
        }
        let types = body.operands(inst).iter().map(|&operand| body.value_type(cx, operand));
        let of_type = |ty| match ty {
            Type::DOUBLE => ShaderFlags::DOUBLES,
            Type::I64 => ShaderFlags::INT64,
            Type::HALF | Type::I16 => ShaderFlags::LOW_PRECISION,
            Type::I1 | Type::I32 | Type::FLOAT | Type::VOID | Type::LABEL => ShaderFlags::empty(),
            _ => ShaderFlags::REQUIRES_GROUP.when(cx.address_space(ty) == Some(GROUPSHARED)),
        };
        let flags: ShaderFlags = types.chain([body.inst(inst).ty]).map(of_type).collect();
        flags
            | match op {
                Op::Binary(BinaryOp::FDiv)
                | Op::Cast(CastOp::UiToFp | CastOp::SiToFp | CastOp::FpToUi | CastOp::FpToSi) => {
                    ShaderFlags::DOUBLE_EXTENSIONS.when(flags.contains(ShaderFlags::DOUBLES))
                }
                Op::AtomicRmw(..) | Op::CmpXchg(..) => {
                    ShaderFlags::ATOMIC_64_GROUPSHARED.when(flags.contains(ShaderFlags::INT64))
                }
                _ => ShaderFlags::empty(),
            }
    }

    /// What the validator knows of a handle's resource. It misses the members of a library's unannotated arrays.
    fn properties(&self, body: &Body, handle: Value) -> Option<Properties> {
        let source = trace_handle(self.cx, body, handle)?;
        let hidden = matches!(source.origin, Origin::Symbol(_)) && self.cx.as_global(source.index).is_none();
        if hidden { source.properties } else { self.metadata.resources.properties(self.cx, &source) }
    }

    fn of_op(&self, body: &Body, call: Inst, op: DxOp) -> ShaderFlags {
        use {DxOp::*, ShaderFlags as F};
        let (cx, args, ty) = (self.cx, op_args(body, call), body.inst(call).ty);
        let offsets = |first: usize| F::ADVANCED_TEXTURE_OPS.when(args[first..][..3].iter().any(|arg| !arg.is_const()));
        let clamp = || {
            let clamp = args[args.len() - 1];
            F::TILED_RESOURCES.when(self.since(8) && !cx.is_undefined(clamp) && cx.as_float(clamp) != Some(0.0))
        };
        let uav = |handle| self.properties(body, handle).filter(|properties| properties.class() == ResourceClass::Uav);
        let typed_load = || {
            let is_wide = |uav: Properties| !self.since(1) || uav.components().is_some_and(|(_, count)| count > 1);
            F::TYPED_UAV_LOADS.when(uav(args[0]).is_some_and(is_wide))
        };
        let of_traits = F::WAVE_OPS.when(op.has(Traits::WAVE)) | F::SAMPLER_FEEDBACK.when(op.has(Traits::FEEDBACK));
        of_traits
            | match op {
                CheckAccessFullyMapped => F::TILED_RESOURCES,
                Msad => F::MSAD,
                Fma => F::DOUBLE_EXTENSIONS.when(ty == Type::DOUBLE),
                InnerCoverage => F::INNER_COVERAGE,
                ViewID => F::VIEW_ID,
                AttributeAtVertex => F::BARYCENTRICS,
                AllocateRayQuery | AllocateRayQuery2 | GeometryIndex => F::RAY_TRACING_1_1,
                StartVertexLocation | StartInstanceLocation => F::EXTENDED_COMMAND_INFO,
                GetGroupWaveIndex | GetGroupWaveCount => F::REQUIRES_GROUP,
                TextureLoad => offsets(5) | typed_load(),
                BufferLoad => typed_load(),
                SampleLevel | SampleCmpLevelZero => offsets(6),
                SampleGrad => offsets(6) | clamp(),
                SampleCmpGrad => offsets(6) | clamp() | F::SAMPLE_CMP_GRADIENT_OR_BIAS,
                Sample | SampleBias | SampleCmp => offsets(6) | clamp() | F::USES_DERIVATIVES,
                SampleCmpBias => offsets(6) | clamp() | F::USES_DERIVATIVES | F::SAMPLE_CMP_GRADIENT_OR_BIAS,
                DerivCoarseX | DerivCoarseY | DerivFineX | DerivFineY | CalculateLOD => F::USES_DERIVATIVES,
                SampleCmpLevel | TextureGatherRaw => F::ADVANCED_TEXTURE_OPS,
                TextureStoreSample => F::ADVANCED_TEXTURE_OPS | F::WRITABLE_MSAA,
                CreateHandleFromHeap if cx.is_zero(args[1]) => F::RESOURCE_HEAP,
                CreateHandleFromHeap => F::SAMPLER_HEAP,
                CreateHandle | CreateHandleForLib | AnnotateHandle => uav(call.into()).map_or(F::empty(), |uav| {
                    F::UAVS_DO_NOT_ALIAS | F::WRITABLE_MSAA.when(uav.kind().is_multisampled())
                }),
                AtomicBinOp | AtomicCompareExchange if ty == Type::I64 => {
                    let is_typed = self.properties(body, args[0]).is_some_and(|uav| uav.kind().is_typed());
                    let is_bound = trace_handle(cx, body, args[0]).is_some_and(|source| match source.origin {
                        Origin::Binding(_) => true,
                        Origin::Symbol(_) => source.properties.is_some() && cx.as_global(source.index).is_some(),
                        Origin::Id(..) | Origin::Heap { .. } => false,
                    });
                    F::ATOMIC_64_TYPED.when(is_typed) | F::ATOMIC_64_HEAP.when(!is_bound)
                }
                _ => F::REQUIRES_GROUP.when(
                    super::Barrier::of(op, |index| cx.as_uint(args[index])).is_some_and(super::Barrier::needs_group),
                ),
            }
    }

    fn of_signatures(&self, entry: &EntryPoint) -> ShaderFlags {
        let is = |stages: Stages| entry.stage(self.cx).is_some_and(|stage| stages.has(stage));
        let tessellation = Stages::HS | Stages::DS;
        let reads_index = is(Stages::GS) || self.since(4) && is(tessellation);
        let of_element = |element: &SignatureElement, is_input: bool| match element.kind {
            SemanticKind::ViewPortArrayIndex | SemanticKind::RenderTargetArrayIndex => {
                ShaderFlags::VIEWPORT_AND_TARGET_INDEX.when(if is_input {
                    reads_index
                } else {
                    is(tessellation | Stages::VS)
                })
            }
            SemanticKind::ShadingRate => ShaderFlags::SHADING_RATE,
            SemanticKind::Barycentrics => ShaderFlags::BARYCENTRICS.when(is_input),
            SemanticKind::StencilRef => ShaderFlags::STENCIL_REF.when(!is_input && is(Stages::PS)),
            SemanticKind::InnerCoverage => ShaderFlags::INNER_COVERAGE.when(!is_input && is(Stages::PS)),
            _ => ShaderFlags::empty(),
        };
        let inputs = entry.signatures.inputs.iter().map(|element| of_element(element, true));
        inputs.chain(entry.signatures.outputs.iter().map(|element| of_element(element, false))).collect()
    }
}
