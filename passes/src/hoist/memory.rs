//! Which write each read may see.
//!
//! A walk down the dominator tree keeps a stack of the writes above it. At a join, one entry stands for all that may
//! run between the join's dominator and the join. The [`Version`] of a read is the newest entry that may change what it
//! reads, so two equal reads with one version give one value, and a read can move up to its version's block.
//!
//! Storage is sorted into 64 classes, each with its own chain through the stack, so a read passes over unrelated writes
//! at no cost and a join is one word.

use waveopt_ir::analysis::{Cfg, Dominators};
use waveopt_ir::effects::{Effect, Effects};
use waveopt_ir::{Block, Body, Context, HandleMap, Inst, Op};

use super::alias::{Aliases, written_by_intrinsic};
use crate::util::place::{Object, Place, object_of};

/// A set of classes.
type Classes = u64;

/// Written through a pointer to who knows what, or by a call.
const WILD: Classes = 1;
/// Written with every global and escaped alloca, for the reads that do not know their object.
const EXPOSED: Classes = 1 << 1;
/// All writable resources, since any two may be views of the same memory.
const RESOURCES: Classes = 1 << 2;
const STATE: Classes = 1 << 3;
/// The other classes are shared out among globals and allocas.
const FIRST_OBJECT_CLASS: usize = 4;

/// The most writes of its own class that a read is compared with.
const MOST_COMPARISONS: usize = 48;

/// The state of the memory that a read depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(u32);

impl Version {
    /// As the function found it.
    pub const INITIAL: Self = Self(0);
}

/// What gives rise to a version.
pub struct Write {
    /// Where it is.
    pub block: Block,
    /// `None` at a join or at the function's entry.
    pub inst: Option<Inst>,
    /// What it writes, if that is one place.
    pub place: Option<Place>,
}

struct Link {
    class: u8,
    version: Version,
    /// The link of this class that it hides.
    previous: u32,
}

/// The walk. Call [`Memory::enter`] for each block in the dominator tree's preorder, then [`Memory::read`] and
/// [`Memory::write`] for its instructions in order.
pub struct Memory<'a> {
    cx: &'a Context,
    /// The alias analysis behind it.
    pub aliases: Aliases,
    joins: HandleMap<Block, Classes>,
    writes: Vec<Write>,
    links: Vec<Link>,
    newest: [u32; Classes::BITS as usize],
    /// The dominators of the current block, each with the length of `links` before it.
    scopes: Vec<(Block, usize)>,
}

fn each_class(mut classes: Classes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let class = (classes != 0).then(|| classes.trailing_zeros() as usize)?;
        classes &= classes - 1;
        Some(class)
    })
}

fn class_of(object: Object) -> Option<Classes> {
    // Allocas and globals are numbered from opposite ends, so that a few of each do not collide.
    let room = Classes::BITS as usize - FIRST_OBJECT_CLASS;
    match object {
        Object::Local(alloca) => Some(1 << (FIRST_OBJECT_CLASS + alloca.index() % room)),
        Object::Global(global) => Some(1 << (Classes::BITS as usize - 1 - global.index() % room)),
        Object::Argument(_) | Object::Unknown => None,
    }
}

#[inline]
fn changes_anything(effect: Effect) -> bool {
    effect.intersects(Effect::WRITES | Effect::ORDERED)
}

impl<'a> Memory<'a> {
    /// Prepares a walk over `body`.
    pub fn new(cx: &'a Context, body: &Body, effects: &Effects, cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut memory = Self {
            cx,
            aliases: Aliases::default(),
            joins: HandleMap::default(),
            writes: vec![Write { block: body.entry(), inst: None, place: None }],
            links: vec![Link { class: 0, version: Version::INITIAL, previous: 0 }],
            newest: [0; _],
            scopes: Vec::new(),
        };
        let mut written = body.block_map(0);
        let has_joins = cfg.edge_count() >= cfg.rpo().len();
        for &block in dominators.preorder() {
            for inst in body.insts(block) {
                if let Op::Alloca { .. } = body.op(inst) {
                    memory.aliases.study(cx, body, inst);
                } else if has_joins
                    && let effect = effects.of(cx, body, inst)
                    && changes_anything(effect)
                {
                    written[block] |= memory.written(body, inst, effect);
                }
            }
        }
        if has_joins {
            memory.joins = joins(cfg, dominators, &written);
        }
        memory
    }

    /// The version of every read in the function; [`Version::INITIAL`] for other instructions.
    pub fn versions(&mut self, body: &Body, effects: &Effects, dominators: &Dominators) -> HandleMap<Inst, Version> {
        let mut versions = body.inst_map(Version::INITIAL);
        for &block in dominators.preorder() {
            self.enter(dominators, block);
            for inst in body.insts(block) {
                let effect = effects.of(self.cx, body, inst);
                if changes_anything(effect) {
                    self.write(body, inst, effect);
                } else if effect.reads() {
                    versions[inst] = self.read(body, inst, effect);
                }
            }
        }
        versions
    }

    /// What gave rise to a version.
    pub fn cause(&self, version: Version) -> &Write {
        &self.writes[version.0 as usize]
    }

    /// Moves on to the next block.
    pub fn enter(&mut self, dominators: &Dominators, block: Block) {
        let parent = dominators.idom(block);
        while let Some((_, length)) = self.scopes.pop_if(|scope| Some(scope.0) != parent) {
            for link in self.links.drain(length..).rev() {
                self.newest[usize::from(link.class)] = link.previous;
            }
        }
        self.scopes.push((block, self.links.len()));
        self.push(self.joins[block], Write { block, inst: None, place: None });
    }

    /// Records whatever an instruction writes.
    #[inline]
    pub fn write(&mut self, body: &Body, inst: Inst, effect: Effect) {
        if changes_anything(effect) {
            let place = Place::of(self.cx, body, inst)
                .or_else(|| Some(Place::new(self.cx, body, written_by_intrinsic(self.cx, body, inst)?, None)))
                .filter(|_| !effect.contains(Effect::ORDERED));
            self.push(self.written(body, inst, effect), Write { block: body.block_of(inst), inst: Some(inst), place });
        }
    }

    /// The version that an instruction reads.
    pub fn read(&self, body: &Body, inst: Inst, effect: Effect) -> Version {
        if let Some(place) = Place::of(self.cx, body, inst) {
            return self.read_place(body, &place);
        }
        if self.aliases.reads_only_srv(self.cx, body, inst, effect) {
            return Version::INITIAL;
        }
        let kinds = [
            (Effect::READS_MEMORY, WILD | EXPOSED),
            (Effect::READS_RESOURCES, RESOURCES),
            (Effect::READS_STATE, STATE),
        ];
        let classes = kinds.iter().filter(|kind| effect.contains(kind.0)).fold(0, |classes, kind| classes | kind.1);
        each_class(classes).map(|class| self.links[self.newest[class] as usize].version).max().unwrap_or_default()
    }

    /// The version of a place.
    pub fn read_place(&self, body: &Body, place: &Place) -> Version {
        if let Object::Global(global) = place.object
            && self.cx.global(global).variable().is_some_and(|variable| variable.constant)
        {
            return Version::INITIAL;
        }
        let own = class_of(place.object).unwrap_or(EXPOSED);
        let mut newest = Version::INITIAL;
        for class in each_class(if self.aliases.is_private(place.object) { own } else { own | WILD }) {
            let mut link = &self.links[self.newest[class] as usize];
            for _ in 0..MOST_COMPARISONS {
                let written = self.cause(link.version).place.as_ref();
                if link.version <= newest
                    || written.is_none_or(|written| self.aliases.may_alias(self.cx, body, place, written))
                {
                    break;
                }
                link = &self.links[link.previous as usize];
            }
            newest = newest.max(link.version);
        }
        newest
    }

    fn written(&self, body: &Body, inst: Inst, effect: Effect) -> Classes {
        let mut classes = if effect.contains(Effect::ORDERED) { WILD | RESOURCES | STATE } else { 0 };
        if effect.contains(Effect::WRITES_MEMORY) {
            let pointer = body.accessed_pointer(inst).or_else(|| written_by_intrinsic(self.cx, body, inst));
            let object = pointer.map_or(Object::Unknown, |pointer| object_of(self.cx, body, pointer));
            classes |=
                class_of(object).map_or(WILD, |own| if self.aliases.is_private(object) { own } else { own | EXPOSED });
        }
        classes |= if effect.contains(Effect::WRITES_RESOURCES) { RESOURCES } else { 0 };
        classes | if effect.contains(Effect::WRITES_STATE) { STATE } else { 0 }
    }

    fn push(&mut self, classes: Classes, write: Write) {
        if classes == 0 {
            return;
        }
        let version = Version(self.writes.len() as u32);
        self.writes.push(write);
        for class in each_class(classes) {
            let previous = std::mem::replace(&mut self.newest[class], self.links.len() as u32);
            self.links.push(Link { class: class as u8, version, previous });
        }
    }
}

/// For each block, the classes written on any path to it from the end of its immediate dominator.
fn joins(cfg: &Cfg, dominators: &Dominators, written: &HandleMap<Block, Classes>) -> HandleMap<Block, Classes> {
    let mut order: Vec<_> = cfg.rpo().iter().copied().filter(|&block| cfg.predecessors(block).len() > 1).collect();
    // A join depends on deeper ones and on earlier siblings, so a reducible graph settles in one round.
    order.sort_by_key(|&block| std::cmp::Reverse(dominators.depth(block)));
    let mut joins = HandleMap::filled(cfg.bound(), 0);
    let mut visited = HandleMap::filled(cfg.bound(), 0);
    let mut walk = 0usize;
    // Dominance frontiers can be quadratic in size. Past a linear budget, every join writes everything.
    let mut budget = 32 * cfg.edge_count();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &join in &order {
            let (parent, mut classes) = (dominators.idom(join), joins[join]);
            walk += 1;
            for &predecessor in cfg.predecessors(join).iter().filter(|&&block| cfg.is_reachable(block)) {
                let mut next = Some(predecessor);
                while let Some(block) = next.filter(|&block| next != parent && visited[block] != walk) {
                    visited[block] = walk;
                    classes |= written[block] | joins[block];
                    next = dominators.idom(block);
                    budget = budget.saturating_sub(1);
                }
            }
            if budget == 0 {
                order.iter().for_each(|&join| joins[join] = Classes::MAX);
                return joins;
            }
            changed |= std::mem::replace(&mut joins[join], classes) != classes;
        }
    }
    joins
}
