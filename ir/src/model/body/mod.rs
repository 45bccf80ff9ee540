//! The body of a function: its arenas, and the questions that they answer.

mod builder;
mod editor;
mod names;
mod order;
mod uses;

pub use builder::Builder;
pub use editor::{Editor, Position};
pub use names::PartNames;
pub use uses::{Slot, Use};

use names::{NameSpan, Names};
use order::Order;
use uses::UseLists;

use crate::{Arg, Attachments, Block, Context, Flags, Global, HandleMap, Inst, Node, Op, Type, Value, ValueKind};

/// An instruction, but for its operands and its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstData {
    /// What it does.
    pub op: Op,
    /// The type of its result, or `void`.
    pub ty: Type,
    /// Its flags.
    pub flags: Flags,
    /// Its `!dbg` attachment.
    pub location: Option<Node>,
    /// Its other attachments.
    pub attachments: Attachments,
}

impl InstData {
    /// An instruction with no flags and no metadata.
    #[inline]
    pub fn new(op: Op, ty: Type) -> Self {
        Self { op, ty, flags: Flags::empty(), location: None, attachments: Attachments::EMPTY }
    }
}

/// An instruction with the range of its operands in the pool.
#[derive(Clone, Copy)]
struct InstEntry {
    data: InstData,
    start: u32,
    len: u32,
}

const _: () = assert!(size_of::<InstEntry>() == 32);

/// What instructions, arguments and blocks all have.
#[derive(Clone, Copy, Default)]
struct Local {
    first_use: Option<Slot>,
    name: NameSpan,
}

#[derive(Clone, Default)]
struct Locals {
    insts: Vec<Local>,
    args: Vec<Local>,
    blocks: Vec<Local>,
}

impl Locals {
    #[inline]
    fn get(&self, value: Value) -> Option<&Local> {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts.get(inst.index()),
            ValueKind::Arg(arg) => self.args.get(arg.index()),
            ValueKind::Block(block) => self.blocks.get(block.index()),
            ValueKind::Const(_) => None,
        }
    }

    #[inline]
    fn get_mut(&mut self, value: Value) -> Option<&mut Local> {
        match value.kind() {
            ValueKind::Inst(inst) => Some(&mut self.insts[inst.index()]),
            ValueKind::Arg(arg) => Some(&mut self.args[arg.index()]),
            ValueKind::Block(block) => Some(&mut self.blocks[block.index()]),
            ValueKind::Const(_) => None,
        }
    }
}

/// The instructions, blocks and arguments of one function. An [`Editor`] changes it.
///
/// Handles are never reused, so one that was erased can still be asked [`Body::is_erased`].
#[derive(Clone)]
pub struct Body {
    function: Global,
    arg_types: Box<[Type]>,
    insts: Vec<InstEntry>,
    operands: Vec<Value>,
    locals: Locals,
    uses: UseLists,
    order: Order,
    names: Names,
    address_taken: Vec<Block>,
    requests: Vec<Global>,
    revision: u64,
    cfg_revision: u64,
}

impl Body {
    /// An empty body for a function, with an argument for each of its parameters.
    pub fn new(cx: &Context, function: Global) -> Self {
        let arg_types = cx.as_function(cx.global(function).value_type).expect("a function").params.clone();
        Self {
            function,
            locals: Locals { args: vec![Local::default(); arg_types.len()], ..Locals::default() },
            arg_types,
            insts: Vec::new(),
            operands: Vec::new(),
            uses: UseLists::default(),
            order: Order::default(),
            names: Names::default(),
            address_taken: Vec::new(),
            requests: Vec::new(),
            revision: 0,
            cfg_revision: 0,
        }
    }

    /// A copy that belongs to another function, perhaps of another context. The caller translates its contents.
    pub(crate) fn copy_for(&self, cx: &Context, function: Global) -> Self {
        let arg_types = Self::new(cx, function).arg_types;
        assert_eq!(arg_types.len(), self.arg_types.len(), "a body suits a function with as many parameters");
        Self { function, arg_types, requests: Vec::new(), ..self.clone() }
    }

    /// The function that this is the body of.
    #[inline]
    pub fn function(&self) -> Global {
        self.function
    }

    /// A number that grows with every edit.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// A number that grows with every edit to the blocks or the edges. Analyses of the CFG hold while it stays.
    pub fn cfg_revision(&self) -> u64 {
        self.cfg_revision
    }

    /// Whether both hold the same under the same handles.
    pub(super) fn is_unchanged_from(&self, other: &Self) -> bool {
        let same_name = |value: Value| self.name(value) == other.name(value);
        let same_inst = |inst| {
            (self.inst(inst), self.operands(inst)) == (other.inst(inst), other.operands(inst)) && same_name(inst.into())
        };
        let same_block = |block| {
            same_name(Value::from(block))
                && self.insts(block).eq(other.insts(block))
                && self.insts(block).all(same_inst)
        };
        self.blocks().eq(other.blocks()) && self.blocks().all(same_block) && self.args().map(Value::from).all(same_name)
    }

    pub(super) fn take_requests(&mut self) -> Vec<Global> {
        std::mem::take(&mut self.requests)
    }

    /// The arguments.
    pub fn args(&self) -> impl DoubleEndedIterator<Item = Arg> + ExactSizeIterator + use<> {
        (0..self.arg_types.len()).map(Arg::from_index)
    }

    /// One more than the highest index of an instruction, erased or not.
    pub fn inst_capacity(&self) -> usize {
        self.insts.len()
    }

    /// One more than the highest index of a block, erased or not.
    pub fn block_capacity(&self) -> usize {
        self.locals.blocks.len()
    }

    /// A side table with an entry for each instruction.
    pub fn inst_map<V: Clone>(&self, default: V) -> HandleMap<Inst, V> {
        HandleMap::filled(self.inst_capacity(), default)
    }

    /// A side table with an entry for each block.
    pub fn block_map<V: Clone>(&self, default: V) -> HandleMap<Block, V> {
        HandleMap::filled(self.block_capacity(), default)
    }

    /// An instruction's contents.
    #[inline]
    pub fn inst(&self, inst: Inst) -> &InstData {
        &self.insts[inst.index()].data
    }

    /// What an instruction does.
    #[inline]
    pub fn op(&self, inst: Inst) -> Op {
        self.inst(inst).op
    }

    /// The instruction that defines a value, with what it does.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<(Inst, Op)> {
        value.as_inst().map(|inst| (inst, self.op(inst)))
    }

    /// The type of any value.
    #[inline]
    pub fn value_type(&self, cx: &Context, value: impl Into<Value>) -> Type {
        match value.into().kind() {
            ValueKind::Inst(inst) => self.inst(inst).ty,
            ValueKind::Arg(arg) => self.arg_types[arg.index()],
            ValueKind::Block(_) => Type::LABEL,
            ValueKind::Const(constant) => cx.const_type(constant),
        }
    }

    /// An instruction's operands, laid out as its [`Op`] says.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        let entry = &self.insts[inst.index()];
        &self.operands[entry.start as usize..][..entry.len as usize]
    }

    /// One operand.
    #[inline]
    pub fn operand(&self, inst: Inst, index: usize) -> Value {
        self.operands(inst)[index]
    }

    /// The address that a load, a store or an atomic accesses.
    #[inline]
    pub fn accessed_pointer(&self, inst: Inst) -> Option<Value> {
        match self.op(inst) {
            Op::Load(_) | Op::CmpXchg(..) | Op::AtomicRmw(..) => Some(self.operand(inst, 0)),
            Op::Store(_) => Some(self.operand(inst, 1)),
            _ => None,
        }
    }

    /// The incoming values of a phi, each with its block.
    pub fn incoming(&self, phi: Inst) -> impl DoubleEndedIterator<Item = (Value, Block)> + ExactSizeIterator + Clone {
        value_block_pairs(self.operands(phi))
    }

    /// The value that a phi takes from a predecessor. This searches the phi.
    pub fn incoming_from(&self, phi: Inst, block: Block) -> Option<Value> {
        self.incoming(phi).find(|pair| pair.1 == block).map(|pair| pair.0)
    }

    /// The constant and the target of each case of a switch, without the default.
    pub fn cases(&self, switch: Inst) -> impl DoubleEndedIterator<Item = (Value, Block)> + ExactSizeIterator + Clone {
        value_block_pairs(&self.operands(switch)[2..])
    }

    /// The calls of any kind, in the order in which they were added.
    #[inline]
    pub fn calls(&self) -> impl Iterator<Item = Inst> {
        self.find_insts(|data| data.op.signature().is_some())
    }

    /// The global that a call of any kind names directly.
    #[inline]
    pub fn callee(&self, cx: &Context, inst: Inst) -> Option<Global> {
        self.op(inst).signature().and_then(|_| cx.as_global(self.operand(inst, 0)))
    }

    /// The arguments of a call of any kind. Empty for other instructions.
    pub fn call_args(&self, cx: &Context, inst: Inst) -> &[Value] {
        let op = self.op(inst);
        let Some(signature) = op.signature() else { return &[] };
        let operands = self.operands(inst);
        let bundled: u32 = cx.signature(signature).bundles.iter().map(|bundle| bundle.1).sum();
        let targets = match op {
            Op::Invoke(_) => 2,
            Op::CallBr(_) => operands.iter().rev().take_while(|operand| operand.as_block().is_some()).count(),
            _ => 0,
        };
        &operands[1..operands.len() - targets - bundled as usize]
    }

    /// Which operands of a debug instruction are the values that it describes. Empty if it describes none.
    pub fn debug_locations(&self, cx: &Context, inst: Inst) -> std::ops::Range<usize> {
        let start = usize::from(matches!(self.op(inst), Op::DebugCall(_)));
        let most = if self.inst(inst).flags.contains(Flags::ARG_LIST) { usize::MAX } else { 1 };
        let operands = self.operands(inst)[start..].iter().take(most);
        start..start + operands.take_while(|&&operand| cx.as_metadata(operand).is_none()).count()
    }

    /// The blocks that a block branches to, in the order of its terminator, once for each edge.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + Clone {
        let operands = self.terminator(block).map_or(&[][..], |terminator| self.operands(terminator));
        operands.iter().filter_map(|operand| operand.as_block())
    }

    /// The blocks that branch to a block, once for each edge, the most recently made edge first.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        self.users(block).filter(|&user| self.op(user).is_terminator()).map(|user| self.block_of(user))
    }

    /// The blocks that `blockaddress` constants name.
    pub fn addressed_blocks(&self) -> &[Block] {
        &self.address_taken
    }

    /// Whether a `blockaddress` constant names this block, which must then stay.
    pub fn is_address_taken(&self, block: Block) -> bool {
        self.address_taken.binary_search(&block).is_ok()
    }
}

fn value_block_pairs(pairs: &[Value]) -> impl DoubleEndedIterator<Item = (Value, Block)> + ExactSizeIterator + Clone {
    pairs.as_chunks().0.iter().map(|[value, block]| (*value, block.as_block().expect("a block follows each value")))
}
