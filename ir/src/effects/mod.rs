//! What running an instruction can do, and so what a pass may do with it.
//!
//! [`Effect`] is the answer for one instruction. It comes from one table for the opcodes, the DXIL operation table, the
//! known intrinsics, and otherwise the callee's attributes. [`Effects`] adds what needs the whole module: a call is
//! convergent if it can reach a convergent operation.

mod calls;
mod intrinsic;

pub use intrinsic::Intrinsic;

use std::sync::OnceLock;

use crate::dxil::{is_shader, op_of};
use crate::{
    AtomicOrdering, BinaryOp, Body, Const, ConstKind, Context, Flags, Global, HandleMap, Inst, Module, Op, Value,
};

bitflags::bitflags! {
    /// The properties of an operation.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Effect: u16 {
        /// Reads memory that a pointer can reach.
        const READS_MEMORY = 1;
        /// Writes such memory.
        const WRITES_MEMORY = 1 << 1;
        /// Reads a buffer or texture that may be a UAV. Constant buffers and sampled textures never change.
        const READS_RESOURCES = 1 << 2;
        /// Writes a UAV.
        const WRITES_RESOURCES = 1 << 3;
        /// Reads state that has no address: a ray query, whether the lane is a helper, a C library's own data.
        const READS_STATE = 1 << 4;
        /// Changes such state, the shader's outputs included.
        const WRITES_STATE = 1 << 5;
        /// The memory that it touches is reached from its pointer operands.
        const THROUGH_OPERANDS = 1 << 6;
        /// Is volatile, or orders other accesses: it must stay, and accesses may not cross it.
        const ORDERED = 1 << 7;
        /// May unwind, end the thread or never finish, so what follows it may not run.
        const MAY_NOT_RETURN = 1 << 8;
        /// The set of lanes that run it together must not change.
        const CONVERGENT = 1 << 9;
        /// Must not be copied.
        const NO_DUPLICATE = 1 << 10;
        /// Promises that an operand is the same in all active lanes, so it may not move to where more lanes are active.
        const UNIFORM_OPERAND = 1 << 11;
        /// Is harmless to run where the program would not have.
        const SPECULATABLE = 1 << 12;
        /// Its operands decide its result, so one can stand for an equal one that it dominates.
        const DEDUPLICATED = 1 << 13;
        /// Moves no further than it must to dominate its uses, although it could: a witness table.
        const UNHOISTED = 1 << 14;

        /// Reads anything that can change.
        const READS = Self::READS_MEMORY.bits() | Self::READS_RESOURCES.bits() | Self::READS_STATE.bits();
        /// Writes anything.
        const WRITES = Self::WRITES_MEMORY.bits() | Self::WRITES_RESOURCES.bits() | Self::WRITES_STATE.bits();
        /// Deduplicated and speculatable: it may stand anywhere that its operands dominate.
        const HOISTABLE = Self::SPECULATABLE.bits() | Self::DEDUPLICATED.bits();
    }
}

impl Effect {
    /// Reads and writes everything.
    pub const OPAQUE: Effect = Effect::READS.union(Effect::WRITES);

    /// Whether it reads anything that can change.
    pub fn reads(self) -> bool {
        self.intersects(Effect::READS)
    }

    /// Whether it writes anything.
    pub fn writes(self) -> bool {
        self.intersects(Effect::WRITES)
    }

    /// Whether it must run even if its result is unused.
    pub fn has_side_effects(self) -> bool {
        self.intersects(Effect::WRITES | Effect::ORDERED | Effect::MAY_NOT_RETURN)
    }

    /// Whether the set of lanes that run it together matters.
    pub fn is_convergent(self) -> bool {
        self.contains(Effect::CONVERGENT)
    }

    /// Whether it is harmless to run where the program would not have.
    pub fn is_speculatable(self) -> bool {
        self.contains(Effect::SPECULATABLE)
    }

    /// Whether one can stand for an equal one that it dominates.
    pub fn is_deduplicated(self) -> bool {
        self.contains(Effect::DEDUPLICATED)
    }

    /// Whether it may stand anywhere that its operands dominate.
    pub fn is_hoistable(self) -> bool {
        self.contains(Effect::HOISTABLE) && !self.contains(Effect::UNHOISTED)
    }

    /// Whether it may move to another block that is sure to lead to it, if nothing on the way writes what it reads.
    pub fn is_movable(self) -> bool {
        let pinned = Effect::CONVERGENT | Effect::NO_DUPLICATE | Effect::UNIFORM_OPERAND;
        !self.has_side_effects() && !self.intersects(pinned) && self.intersects(Effect::DEDUPLICATED | Effect::READS)
    }

    /// Whether this may change what `reader` reads, going by the kinds of storage alone.
    pub fn clobbers(self, reader: Effect) -> bool {
        // Each write bit is the one above its read bit.
        let written = Effect::from_bits_truncate(self.intersection(Effect::WRITES).bits() >> 1);
        reader.intersects(if self.contains(Effect::ORDERED) { Effect::READS } else { written })
    }

    /// The table: what holds of an opcode whatever its operands. For a call that is the worst case.
    pub fn of_op(op: Op) -> Effect {
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        let (reads, writes) = (Effect::READS_MEMORY, Effect::WRITES_MEMORY);
        let ordered = |access: crate::Access| match access.ordering {
            None | Some(AtomicOrdering::Unordered) => Effect::THROUGH_OPERANDS,
            Some(_) => Effect::THROUGH_OPERANDS | Effect::ORDERED,
        };
        match op {
            Op::Binary(UDiv | SDiv | URem | SRem) => Effect::DEDUPLICATED,
            Op::FNeg | Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze => {
                Effect::HOISTABLE
            }
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => Effect::HOISTABLE,
            Op::ExtractValue(_) | Op::InsertValue(_) | Op::Gep(_) => Effect::HOISTABLE,
            Op::Phi | Op::Alloca { .. } | Op::DebugCall(_) | Op::DebugRecord(_) => Effect::empty(),
            Op::Ret | Op::Br | Op::CondBr | Op::Switch | Op::IndirectBr | Op::Unreachable => Effect::empty(),
            Op::Load(access) => reads | ordered(access),
            Op::Store(access) => writes | ordered(access),
            Op::CmpXchg(access, _) | Op::AtomicRmw(_, access) => reads | writes | ordered(access),
            Op::Fence(_) => Effect::OPAQUE | Effect::ORDERED,
            Op::VaArg => reads | writes,
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => Effect::OPAQUE | Effect::MAY_NOT_RETURN | Effect::CONVERGENT,
            Op::Resume | Op::CleanupRet | Op::CatchRet | Op::CatchSwitch => Effect::OPAQUE | Effect::MAY_NOT_RETURN,
            Op::LandingPad | Op::CatchPad | Op::CleanupPad => Effect::OPAQUE,
        }
    }

    /// The effect of an instruction, without a look at other functions: any call to a defined one counts as convergent.
    #[inline]
    pub fn of(cx: &Context, body: &Body, inst: Inst) -> Effect {
        of_inst(cx, body, inst, |callee| calls::of_function(cx, callee, true), true)
    }

    /// Adds what follows for a call that neither reads nor writes, and takes away what convergence forbids.
    fn settled(mut self) -> Effect {
        let impure = Effect::OPAQUE | Effect::ORDERED | Effect::MAY_NOT_RETURN | Effect::CONVERGENT;
        self.set(Effect::DEDUPLICATED, !self.intersects(impure | Effect::NO_DUPLICATE));
        self.set(Effect::SPECULATABLE, self.contains(Effect::HOISTABLE));
        if !self.intersects(Effect::READS_MEMORY | Effect::WRITES_MEMORY) {
            self -= Effect::THROUGH_OPERANDS;
        }
        self
    }
}

/// Whether dividing by this constant cannot trap, whatever is divided.
fn is_safe_divisor(cx: &Context, divisor: Const, signed: bool) -> bool {
    let safe = |lane| cx.as_int(lane).is_some_and(|value| value != 0 && !(signed && value == -1));
    match cx.const_kind(divisor) {
        ConstKind::Splat(lane) => safe(*lane),
        ConstKind::Aggregate(lanes) => lanes.iter().copied().all(safe),
        _ => safe(divisor),
    }
}

#[inline]
fn of_inst(
    cx: &Context,
    body: &Body,
    inst: Inst,
    of_callee: impl Fn(Global) -> Effect,
    any_convergent: bool,
) -> Effect {
    let data = body.inst(inst);
    let effect = Effect::of_op(data.op);
    match data.op {
        Op::Call(signature) | Op::Invoke(signature) | Op::CallBr(signature) => match op_of(cx, body, inst) {
            Some(op) => calls::of_dx_op(cx, body, inst, op),
            None => {
                let callee = body.callee(cx, inst).filter(|&callee| cx.global(callee).function().is_some());
                let of_callee = callee.map_or_else(|| calls::of_unknown_callee(any_convergent), of_callee);
                calls::of_call(cx, body, inst, signature, of_callee)
            }
        },
        Op::Binary(op) if !effect.is_speculatable() => {
            let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
            let safe = body.operand(inst, 1).as_const().is_some_and(|divisor| is_safe_divisor(cx, divisor, signed));
            if safe { Effect::HOISTABLE } else { effect }
        }
        _ if data.flags.contains(Flags::VOLATILE) => effect | Effect::ORDERED,
        _ => effect,
    }
}

/// Whether an instruction could be erased if nothing used its result. Debug instructions are left to their own rules.
#[inline]
pub fn is_removable(cx: &Context, body: &Body, inst: Inst) -> bool {
    let op = body.op(inst);
    !op.is_terminator() && !op.is_debug() && !Effect::of(cx, body, inst).has_side_effects()
}

/// The effects of the functions of a module. It stays safe to ask while function passes run, since none of them makes
/// a function convergent.
#[derive(Clone, Default)]
pub struct Effects {
    /// Worked out when first asked for, without what the body does.
    declared: HandleMap<Global, OnceLock<Effect>>,
    /// The functions that can reach a convergent operation. `None` for one that is newer than this.
    convergent: HandleMap<Global, Option<bool>>,
    is_searched: bool,
    /// Whether a call through a pointer could reach a convergent operation.
    any_convergent: bool,
}

impl Effects {
    /// Finds the functions that can reach a convergent operation, in one pass over the module.
    pub fn new(module: &Module) -> Effects {
        let cx = &module.cx;
        let mut effects = Effects::before_search(cx, true);
        let mut work: Vec<_> =
            cx.functions().filter(|&function| effects.declared(cx, function).is_convergent()).collect();
        if work.is_empty() && !effects.any_convergent && cx.find_symbol("convergent").is_none() {
            return effects;
        }
        let mut callers = HandleMap::<Global, Vec<Global>>::default();
        let mut indirect_callers = Vec::new();
        for body in module.bodies() {
            let (caller, mut convergent) = (body.function(), false);
            for call in body.calls() {
                convergent = convergent || effects.is_convergent(cx, body, call);
                let list = match body.callee(cx, call).filter(|&callee| cx.global(callee).function().is_some()) {
                    Some(callee) if cx.is_declaration(callee) => continue,
                    Some(callee) => &mut callers[callee],
                    None if is_assembly(cx, body.operand(call, 0)) => continue,
                    None => &mut indirect_callers,
                };
                if list.last() != Some(&caller) {
                    list.push(caller);
                }
            }
            work.extend(convergent.then_some(caller));
        }
        if !work.is_empty() {
            effects.any_convergent = true;
            work.append(&mut indirect_callers);
        }
        while let Some(function) = work.pop() {
            effects.convergent[function] = Some(true);
            work.append(&mut callers[function]);
        }
        effects
    }

    /// As good as [`Effects::new`] for the effects of instructions. It does not search a shader's only function, which
    /// nothing else calls, so there [`Effects::is_function_convergent`] holds of every function.
    pub fn for_passes(module: &Module) -> Effects {
        let is_lone = is_shader(&module.cx) && module.bodies().nth(1).is_none();
        if is_lone { Effects::before_search(&module.cx, false) } else { Effects::new(module) }
    }

    fn before_search(cx: &Context, is_searched: bool) -> Effects {
        let mut convergent = HandleMap::filled(cx.global_capacity(), None);
        for function in cx.functions() {
            convergent[function] = Some(!is_searched && !cx.is_declaration(function));
        }
        let declared = HandleMap::filled(cx.global_capacity(), OnceLock::new());
        Effects { declared, convergent, is_searched, any_convergent: is_shader(cx) }
    }

    #[inline]
    fn declared(&self, cx: &Context, function: Global) -> Effect {
        *self.declared[function].get_or_init(|| calls::of_function(cx, function, false))
    }

    /// The effect of an instruction.
    #[inline]
    pub fn of(&self, cx: &Context, body: &Body, inst: Inst) -> Effect {
        let of_callee = |callee| match self.convergent[callee] {
            Some(true) => self.declared(cx, callee) | Effect::CONVERGENT,
            Some(false) => self.declared(cx, callee),
            None => calls::of_function(cx, callee, true),
        };
        of_inst(cx, body, inst, of_callee, self.any_convergent)
    }

    /// The one convergence query: whether the set of lanes that run this instruction together must not change.
    ///
    /// That holds for a `dx.op` by its opcode, for any other call by the `convergent` attribute, for a call that can
    /// reach either, and in DXIL for a call to an undefined function that is no LLVM intrinsic.
    #[inline]
    pub fn is_convergent(&self, cx: &Context, body: &Body, inst: Inst) -> bool {
        body.op(inst).signature().is_some() && self.of(cx, body, inst).is_convergent()
    }

    /// Whether a call to this function is convergent. For a `dx.op` declaration, ask of the call instead.
    pub fn is_function_convergent(&self, function: Global) -> bool {
        !self.is_searched || self.convergent[function] != Some(false)
    }
}

fn is_assembly(cx: &Context, callee: Value) -> bool {
    callee.as_const().is_some_and(|callee| matches!(cx.const_kind(callee), ConstKind::InlineAsm(_)))
}
