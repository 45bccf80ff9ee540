//! Value numbering: when two instructions compute the same thing, and what remains when they become one.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use waveopt_ir::{Access, Body, Editor, Inst, Op, Type, Value, widen_hash};

/// An operation, its result type and its operands, in a form that `a + b` and `b + a` share, as do `a < b` and `b > a`.
/// Flags, metadata and alignment are no part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key<'a> {
    op: Op,
    ty: Type,
    operands: Operands<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operands<'a> {
    Pair(Value, Value),
    List(&'a [Value]),
}

impl<'a> Key<'a> {
    /// The key of an instruction that need not exist yet.
    #[inline]
    pub fn new(op: Op, ty: Type, operands: &'a [Value]) -> Self {
        let &[left, right] = operands else {
            let op = if let Op::Load(access) = op { Op::Load(Access { align: None, ..access }) } else { op };
            return Self { op, ty, operands: Operands::List(operands) };
        };
        let swapped = match op {
            _ if left.bits() <= right.bits() => None,
            Op::Binary(binary) if binary.is_commutative() => Some(op),
            Op::ICmp(predicate) => Some(Op::ICmp(predicate.swapped())),
            Op::FCmp(predicate) => Some(Op::FCmp(predicate.swapped())),
            _ => None,
        };
        match swapped {
            Some(op) => Self { op, ty, operands: Operands::Pair(right, left) },
            None => Self { op, ty, operands: Operands::Pair(left, right) },
        }
    }

    /// The key of an instruction.
    #[inline]
    pub fn of(body: &'a Body, inst: Inst) -> Self {
        let data = body.inst(inst);
        Self::new(data.op, data.ty, body.operands(inst))
    }
}

impl Hash for Key<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.op.hash(state);
        self.ty.hash(state);
        match self.operands {
            Operands::Pair(left, right) => state.write_u64(u64::from(left.bits()) << 32 | u64::from(right.bits())),
            Operands::List(operands) => operands.iter().for_each(|operand| state.write_u32(operand.bits())),
        }
    }
}

/// Instructions by [`Key`] and by a further part `S`, such as the version of memory that they read.
///
/// Keys are read from the body, not copied. An instruction that is erased or whose operands change is no longer found.
pub struct ValueTable<S = ()>(HashTable<Member<S>>);

struct Member<S> {
    hash: u32,
    inst: Inst,
    scope: S,
}

impl<S: Copy + Eq + Hash> Member<S> {
    #[inline]
    fn is(&self, body: &Body, hash: u32, key: Key<'_>, scope: S) -> bool {
        self.hash == hash && self.scope == scope && !body.is_erased(self.inst) && Key::of(body, self.inst) == key
    }
}

impl<S: Copy + Eq + Hash> ValueTable<S> {
    /// A table with room for `capacity` instructions.
    pub fn with_capacity(capacity: usize) -> Self {
        Self(HashTable::with_capacity(capacity))
    }

    /// The instruction with this key.
    #[inline]
    pub fn find(&self, body: &Body, key: Key<'_>, scope: S) -> Option<Inst> {
        let hash = FxBuildHasher.hash_one((key, scope)) as u32;
        self.0.find(widen_hash(hash), |member| member.is(body, hash, key, scope)).map(|member| member.inst)
    }

    /// Takes out an instruction whose key has not changed since it was added.
    pub fn forget(&mut self, body: &Body, inst: Inst, scope: S) {
        let hash = FxBuildHasher.hash_one((Key::of(body, inst), scope)) as u32;
        if let Ok(entry) = self.0.find_entry(widen_hash(hash), |member| member.inst == inst) {
            entry.remove();
        }
    }

    /// The instruction that stands for `inst`'s key: an earlier one, or else `inst`, which is added.
    /// The caller may put another with the same key in its place.
    #[inline]
    pub fn leader(&mut self, body: &Body, inst: Inst, scope: S) -> &mut Inst {
        let key = Key::of(body, inst);
        let hash = FxBuildHasher.hash_one((key, scope)) as u32;
        match self.0.entry(
            widen_hash(hash),
            |member| member.is(body, hash, key, scope),
            |member| widen_hash(member.hash),
        ) {
            Entry::Occupied(entry) => &mut entry.into_mut().inst,
            Entry::Vacant(entry) => &mut entry.insert(Member { hash, inst, scope }).into_mut().inst,
        }
    }
}

/// Attachments that restrict what may be done with a value, where others promise something about it.
const DEMANDS: [&str; 2] = ["dx.precise", "dx.nonuniform"];

/// Makes `kept` stand for `twin`, which has the same key, and erases `twin`.
///
/// `kept` is left with the flags, alignment and metadata that hold for both, and the demands of either.
pub fn merge(ed: &mut Editor<'_>, kept: Inst, twin: Inst) {
    let (cx, ours, theirs) = (ed.cx, *ed.inst(kept), *ed.inst(twin));
    if ours.flags != theirs.flags {
        ed.set_flags(kept, ours.flags & theirs.flags);
    }
    if let (Op::Load(access), Op::Load(other)) = (ours.op, theirs.op) {
        let align = |access: Access| access.align.unwrap_or_else(|| cx.abi_align(ours.ty));
        if access != other && align(other) < align(access) {
            ed.set_op(kept, theirs.op);
        }
    }
    if ours.attachments != theirs.attachments {
        let theirs = cx.attachments(theirs.attachments);
        let is_demand = |kind| DEMANDS.contains(&cx.str(kind));
        let common = cx.attachments(ours.attachments).iter().filter(|pair| theirs.contains(pair) || is_demand(pair.0));
        ed.set_attachments(kept, cx.intern_attachments(&common.copied().collect::<SmallVec<[_; 4]>>()));
        for &(kind, node) in theirs.iter().filter(|pair| is_demand(pair.0)) {
            ed.set_attachment(kept, cx.str(kind), Some(node));
        }
    }
    ed.replace_and_erase(twin, kept);
}
