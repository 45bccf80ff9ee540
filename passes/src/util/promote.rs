//! Turns stack slots that are only loaded and stored whole into SSA values.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use waveopt_ir::analysis::{Adjacency, Analyses};
use waveopt_ir::effects::Intrinsic;
use waveopt_ir::{AttrList, Position, Type, Value};
use waveopt_ir::{Block, Body, CastOp, Context, DebugKind, Dialect, Editor, Flags, HandleMap, Inst, InstData, Op};

use super::ssa::SsaUpdater;

/// Whether `alloca` holds one value that nothing but plain loads and stores of its type can reach.
pub fn is_promotable(cx: &Context, body: &Body, alloca: Inst) -> bool {
    let Op::Alloca { allocated, .. } = body.op(alloca) else { return false };
    let is_single = body.operands(alloca).iter().all(|&count| cx.as_uint(count) == Some(1));
    let marks_lifetime = |user| Intrinsic::of(cx, body, user).is_some_and(Intrinsic::is_lifetime_marker);
    // The slot is all that says that the values stored in it are `precise`.
    let is_precise = cx.attachment(body.inst(alloca).attachments, "dx.precise").is_some()
        && cx.float_kind(cx.scalar_type(allocated)).is_some();
    is_single
        && !is_precise
        && body.uses(alloca).all(|used| {
            let InstData { op, ty, flags, .. } = *body.inst(used.user);
            match op {
                Op::Load(_) => ty == allocated && !flags.contains(Flags::VOLATILE),
                Op::Store(_) => {
                    let stored = body.value_type(cx, body.operand(used.user, 0));
                    used.index == 1 && stored == allocated && !flags.contains(Flags::VOLATILE)
                }
                Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) | Op::Gep(_) => {
                    body.users(used.user).all(marks_lifetime)
                }
                Op::Call(_) => marks_lifetime(used.user),
                _ => false,
            }
        })
}

/// Promotes `allocas`, each of which must be [`is_promotable`], and erases them. This walks the whole function,
/// so give it all slots at once. A variable declared in a slot is described by its values from then on.
pub fn promote(ed: &mut Editor<'_>, analyses: &mut Analyses, allocas: &[Inst]) {
    if allocas.is_empty() {
        return;
    }
    let accesses = accesses_in_order(ed, analyses, allocas);
    let mut updater = SsaUpdater::new(ed, analyses);
    let mut promoter = Promoter::default();
    for (slot, &alloca) in allocas.iter().enumerate() {
        promoter.promote(ed, &mut updater, alloca, accesses.of(slot));
    }
    updater.remove_trivial_phis(ed, &promoter.phis);
}

/// The loads and stores of each slot, block by block, dominators first.
fn accesses_in_order(body: &Body, analyses: &mut Analyses, allocas: &[Inst]) -> Adjacency<Inst> {
    let mut slot_of = body.inst_map(None);
    allocas.iter().enumerate().for_each(|(slot, &alloca)| slot_of[alloca] = Some(slot as u32));
    let cfg = analyses.cfg(body);
    let blocks = cfg.rpo().iter().chain(cfg.blocks().iter().filter(|&&block| !cfg.is_reachable(block)));
    let access = |inst| Some((slot_of[body.accessed_pointer(inst)?.as_inst()?]? as usize, inst));
    let mut accesses = Vec::new();
    blocks.for_each(|&block| accesses.extend(body.insts(block).filter_map(access)));
    Adjacency::new(allocas.len(), accesses.iter().copied())
}

#[derive(Default)]
struct Promoter {
    phis: Vec<Inst>,
    definitions: Vec<(Block, Value)>,
    reads: Vec<Block>,
    /// What each erased load gave, since a definition may name one.
    loaded: HandleMap<Inst, Option<Value>>,
    /// Where the last description of a phi went in each block, to save skipping the phis again.
    descriptions: FxHashMap<Block, Inst>,
}

impl Promoter {
    fn promote(&mut self, ed: &mut Editor<'_>, updater: &mut SsaUpdater, alloca: Inst, accesses: &[Inst]) {
        let Op::Alloca { allocated, .. } = ed.op(alloca) else { return };
        let declarations: SmallVec<[Inst; 1]> =
            ed.debug_uses(alloca).map(|used| used.user).filter(|&user| is_declaration(ed, user)).collect();
        self.definitions.clear();
        self.reads.clear();
        let is_store = |ed: &Editor<'_>, inst| matches!(ed.op(inst), Op::Store(_));
        for run in accesses.chunk_by(|&a, &b| ed.block_of(a) == ed.block_of(b)) {
            let block = ed.block_of(run[0]);
            self.reads.extend((!is_store(ed, run[0])).then_some(block));
            let last_store = run.iter().rfind(|&&inst| is_store(ed, inst));
            self.definitions.extend(last_store.map(|&store| (block, ed.operand(store, 0))));
        }
        let mut at_start = Vec::new().into_iter();
        if !self.reads.is_empty() {
            let resolved = updater.resolve(ed, allocated, &self.definitions, &self.reads);
            for (number, &phi) in resolved.phis.iter().enumerate() {
                ed.name_after(phi, alloca, format_args!(".{number}"));
                for &declaration in &declarations {
                    self.describe_phi(ed, declaration, phi);
                }
            }
            self.phis.extend(resolved.phis);
            at_start = resolved.values.into_iter();
        }

        let mut current: Option<(Block, Value)> = None;
        for &access in accesses {
            let block = ed.block_of(access);
            if is_store(ed, access) {
                let value = ed.operand(access, 0);
                current = Some((block, value));
                for &declaration in &declarations {
                    describe(ed, declaration, value, Position::Before(access));
                }
            } else {
                let value = current.filter(|known| known.0 == block).map(|known| known.1).unwrap_or_else(|| {
                    let value = at_start.next().expect("each block that reads first was resolved");
                    value.as_inst().and_then(|load| self.loaded[load]).unwrap_or(value)
                });
                // Only in unreachable code can a load feed the store before it.
                let value = if value == access { ed.cx.const_undef(allocated).into() } else { value };
                current = Some((block, value));
                self.loaded[access] = Some(value);
                ed.replace_all_uses(access, value);
            }
            ed.erase(access);
        }
        declarations.into_iter().for_each(|declaration| ed.erase(declaration));
        while let Some(user) = { ed.users(alloca).next() } {
            while let Some(marker) = { ed.users(user).next() } {
                ed.erase(marker);
            }
            ed.erase(user);
        }
        ed.erase(alloca);
    }

    fn describe_phi(&mut self, ed: &mut Editor<'_>, declaration: Inst, phi: Inst) {
        let block = ed.block_of(phi);
        let position =
            self.descriptions.get(&block).map_or_else(|| ed.position_after_phis(block), |&d| Position::Before(d));
        if !matches!(position, Position::Before(next) if ed.op(next) == Op::CatchSwitch) {
            self.descriptions.insert(block, describe(ed, declaration, phi.into(), position));
        }
    }
}

fn is_declaration(ed: &Editor<'_>, inst: Inst) -> bool {
    ed.op(inst) == Op::DebugRecord(DebugKind::Declare)
        || ed.callee(ed.cx, inst).is_some_and(|callee| ed.cx.global_name(callee) == "llvm.dbg.declare")
}

/// Says that the variable of `declaration` now holds `value`.
fn describe(ed: &mut Editor<'_>, declaration: Inst, value: Value, position: Position) -> Inst {
    const NAME: &str = "llvm.dbg.value";
    let (cx, mut data) = (ed.cx, *ed.inst(declaration));
    let mut operands: SmallVec<[Value; 5]> = ed.operands(declaration).into();
    if let Some(declare) = ed.callee(cx, declaration) {
        // In LLVM 3.7 the intrinsic also takes an offset.
        let declared = cx.find_global(NAME).and_then(|function| cx.as_function(cx.global(function).value_type));
        let has_offset = declared.map_or(cx.dialect == Dialect::Dxil, |ty| ty.params.len() == 4);
        let mut params = vec![Type::METADATA; 3];
        if has_offset {
            params.insert(1, Type::I64);
            operands.insert(2, cx.const_int(Type::I64, 0).into());
        }
        let attributes = cx.global(declare).function().map_or(AttrList::EMPTY, |function| function.attributes);
        let function = ed.declare_function(NAME, cx.function_type(Type::VOID, &params), attributes);
        data.op = Op::DebugCall(cx.signature_of(function));
        (operands[0], operands[1]) = (cx.address_of(function).into(), value);
    } else {
        data.op = Op::DebugRecord(DebugKind::Value);
        operands[0] = value;
    }
    ed.insert(position, data, &operands)
}
