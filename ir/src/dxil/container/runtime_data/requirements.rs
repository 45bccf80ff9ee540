//! What each function of a library needs: its features, the stages that can run it, and the first shader model.

use super::Subobject;
use crate::analysis::CallGraph;
use crate::dxil::container::shader::Shader;
use crate::dxil::{self, DxOp, EntryPoint, ShaderFlags, Stage, Stages, Traits, Version, op_args, op_of};
use crate::{Body, Global, HandleMap, Inst, Type};

#[derive(Clone, Copy)]
pub(super) struct Requirements {
    pub flags: ShaderFlags,
    pub stages: Stages,
    pub model: Version,
}

impl Requirements {
    const NONE: Self = Self { flags: ShaderFlags::empty(), stages: Stages::all(), model: Version::new(6, 0) };

    fn and(self, other: Self) -> Self {
        Self { flags: self.flags | other.flags, stages: self.stages & other.stages, model: self.model.max(other.model) }
    }

    fn at_least(&mut self, minor: u32) {
        self.model = self.model.max(Version::new(6, minor));
    }

    pub fn of_functions(
        shader: Shader<'_>,
        entries: &HandleMap<Global, Option<&EntryPoint>>,
        subobjects: &[Subobject],
    ) -> HandleMap<Global, Self> {
        let module = shader.module;
        let mut all = HandleMap::filled(shader.cx.global_capacity(), Self::NONE);
        for body in module.bodies() {
            all[body.function()] =
                body.all_insts().filter_map(|inst| Self::of_call(shader, body, inst)).fold(Self::NONE, Self::and);
        }
        if shader.since(8) {
            let calls = CallGraph::new(module);
            for component in calls.bottom_up() {
                let reached = component.iter().flat_map(|&function| calls.callees(function).chain([function]));
                let joint = reached.map(|function| all[function]).fold(Self::NONE, Self::and);
                component.into_iter().for_each(|function| all[function] = joint);
            }
        }
        let flags = ShaderFlags::of_functions(module, shader.metadata);
        let tier_1_1 = shader.since(5) && !shader.since(8) && subobjects.iter().any(Subobject::needs_tier_1_1);
        for function in module.defined_functions() {
            let needs = &mut all[function];
            needs.flags = flags[function];
            needs.flags |= if tier_1_1 { ShaderFlags::RAY_TRACING_1_1 } else { ShaderFlags::empty() };
            needs.add_own(shader, entries[function]);
        }
        all
    }

    /// Adds what a function needs for its flags and for being an entry point, which its callers do not inherit.
    fn add_own(&mut self, shader: Shader<'_>, entry: Option<&EntryPoint>) {
        let stage = entry.and_then(|entry| entry.stage(shader.cx)).filter(|&stage| stage != Stage::Library);
        let last_known = match () {
            _ if shader.since(8) => Stage::Node,
            _ if shader.since(5) => Stage::Amplification,
            _ => Stage::Callable,
        };
        self.stages &=
            Stages::from_bits_truncate(stage.map_or(u16::MAX >> (15 - last_known as u16), |stage| 1 << stage as u16));
        if !shader.since(8) {
            let counted = ShaderFlags::LOW_PRECISION
                | ShaderFlags::NATIVE_LOW_PRECISION
                | ShaderFlags::VIEW_ID
                | ShaderFlags::BARYCENTRICS;
            self.model = self.model.max((self.flags & counted).min_model());
            return;
        }
        self.model = self.model.max(self.flags.min_model());
        let (Some(entry), Some(stage)) = (entry, stage) else { return };
        self.model = self.model.max(stage.min_model());
        if self.flags.contains(ShaderFlags::USES_DERIVATIVES) && (Stages::CS | Stages::MS | Stages::AS).has(stage) {
            self.at_least(6);
        }
        match entry.wave_size(shader.cx) {
            None | Some([0, ..]) => {}
            Some([_, 0, _]) => self.at_least(6),
            Some(_) => self.at_least(8),
        }
    }

    fn of_call(shader: Shader<'_>, body: &Body, inst: Inst) -> Option<Self> {
        use DxOp::*;
        let op = op_of(shader.cx, body, inst)?;
        let mut needs = Self { stages: op.info().stages, model: op.info().min_model, ..Self::NONE };
        // The mask also has a bit for "a function of a library", which only these operations leave set.
        if op.has(Traits::GRADIENT | Traits::QUAD) || needs.stages.intersects(Stages::RAY_TRACING - Stages::ANY_HIT) {
            needs.stages |= Stages::LIBRARY;
        }
        match op {
            AnnotateHandle | CreateHandleFromBinding if shader.since(6) && !shader.since(7) => {}
            // The runtime's linker can translate these for any shader model.
            RawBufferLoad
            | RawBufferStore
            | CreateHandleForLib
            | AnnotateHandle
            | CreateHandleFromBinding
            | QuadVote
            | BarrierByMemoryType => needs.model = Self::NONE.model,
            Sample | SampleBias | SampleCmp | CalculateLOD | DerivCoarseX | DerivCoarseY | DerivFineX | DerivFineY
                if !shader.since(8) =>
            {
                needs.stages -= Stages::CS | Stages::MS | Stages::AS;
            }
            AtomicBinOp | AtomicCompareExchange if shader.since(5) && body.inst(inst).ty == Type::I64 => {
                needs.at_least(6)
            }
            _ if op.has(Traits::WAVE) && !shader.since(5) => needs.stages = Stages::all(),
            _ => {}
        }
        if op.has(Traits::BARRIER) && shader.since(5) {
            needs.add_barrier(shader, op, op_args(body, inst));
        }
        Some(needs)
    }

    fn add_barrier(&mut self, shader: Shader<'_>, op: DxOp, args: &[crate::Value]) {
        const UAV_MEMORY: u64 = 1;
        const GROUPSHARED_MEMORY: u64 = 2;
        const NODE_MEMORY: u64 = 12;
        const ALL_MEMORY: u64 = 15;
        const GROUP_SYNC: u64 = 1;
        const GROUP_OR_DEVICE_SCOPE: u64 = 6;
        const REORDER_SCOPE: u64 = 8;
        let number = |index: usize| args.get(index).and_then(|&arg| shader.cx.as_uint(arg)).unwrap_or(0);
        let semantics = number(1);
        let memory = match (op, number(0)) {
            (DxOp::BarrierByMemoryType, ALL_MEMORY) => UAV_MEMORY | GROUPSHARED_MEMORY,
            (DxOp::BarrierByMemoryType, memory) => memory,
            _ => 0,
        };
        // An older barrier can stand in only for one that does something, and nothing that is new.
        let does_something = memory & GROUPSHARED_MEMORY != 0
            || semantics & GROUP_SYNC != 0
            || memory & UAV_MEMORY != 0 && semantics & GROUP_OR_DEVICE_SCOPE != 0;
        if op == DxOp::BarrierByMemoryType && (!does_something || memory & NODE_MEMORY != 0) {
            self.at_least(8);
        }
        if op != DxOp::BarrierByNodeRecordHandle && semantics & REORDER_SCOPE != 0 {
            self.at_least(9);
            self.stages &= Stages::LIBRARY | Stages::RAY_GENERATION;
        } else if op == DxOp::BarrierByNodeRecordHandle || memory & NODE_MEMORY != 0 {
            self.stages &= Stages::LIBRARY | Stages::NODE;
        } else if dxil::Barrier::of(op, |index| shader.cx.as_uint(args[index])).is_some_and(dxil::Barrier::needs_group)
        {
            self.stages &= Stages::LIBRARY | Stages::GROUP;
        }
    }
}
