//! Copying the body of one function into another.

use smallvec::SmallVec;
use waveopt_ir::{Arg, Block, Body, Const, Editor, HandleMap, Inst, InstData, Position, Type, Value, ValueKind};

/// What changes on the way, besides the local values. The unit type changes nothing.
pub trait Translate {
    /// The copy's operation, type, flags and metadata.
    fn data(&mut self, data: InstData) -> InstData {
        data
    }

    /// What stands for a constant operand.
    fn constant(&mut self, constant: Const) -> Value {
        constant.into()
    }
}

impl Translate for () {}

/// One copy of a body, and the map from the original's values to the copy's.
pub struct Cloner<'s> {
    source: &'s Body,
    suffix: &'s str,
    args: &'s [Value],
    insts: HandleMap<Inst, Option<Inst>>,
    blocks: HandleMap<Block, Option<Block>>,
}

impl<'s> Cloner<'s> {
    /// Prepares a copy of `source` in which `args` stand for its arguments and each name gets `suffix`.
    pub fn new(source: &'s Body, args: &'s [Value], suffix: &'s str) -> Self {
        Self { source, suffix, args, insts: source.inst_map(None), blocks: source.block_map(None) }
    }

    /// The copy of an instruction, once it is made.
    pub fn inst(&self, original: Inst) -> Option<Inst> {
        self.insts[original]
    }

    /// The copy of a block, once it is made.
    pub fn block(&self, original: Block) -> Option<Block> {
        self.blocks[original]
    }

    /// Copies the whole body into an empty one, which gets its arguments' names too where they still stand for them.
    pub fn copy_into_empty(&mut self, ed: &mut Editor<'_>, translate: &mut impl Translate) {
        for (index, &arg) in self.args.iter().enumerate().filter(|(_, arg)| arg.as_arg().is_some()) {
            self.name(ed, arg, Arg::from_index(index).into());
        }
        let entry = ed.append_block("");
        self.name(ed, entry.into(), self.source.entry().into());
        self.copy(ed, Position::End(entry), None, translate);
    }

    /// Puts copies of the entry block's instructions at `entry`, and of the other blocks before `next` or at the end.
    /// Terminators are copied too, so the caller mends any that end up in the middle of a block.
    pub fn copy(&mut self, ed: &mut Editor<'_>, entry: Position, next: Option<Block>, translate: &mut impl Translate) {
        let source = self.source;
        self.blocks[source.entry()] = Some(match entry {
            Position::Before(inst) => ed.block_of(inst),
            Position::End(block) => block,
        });
        for block in source.blocks().skip(1) {
            let copy = ed.insert_block(next, "");
            self.name(ed, copy.into(), block.into());
            self.blocks[block] = Some(copy);
        }

        let placeholder = Value::from(ed.cx.const_zero(Type::I32));
        let mut forward_uses = Vec::new();
        let mut operands = SmallVec::<[Value; 12]>::new();
        for block in source.blocks() {
            let position = if block == source.entry() { entry } else { Position::End(self.copied_block(block)) };
            for inst in source.insts(block) {
                operands.clear();
                for (index, &operand) in source.operands(inst).iter().enumerate() {
                    operands.push(match operand.kind() {
                        ValueKind::Const(constant) => translate.constant(constant),
                        ValueKind::Arg(arg) => self.args[arg.index()],
                        ValueKind::Block(target) => self.copied_block(target).into(),
                        ValueKind::Inst(used) => self.insts[used].map(Value::from).unwrap_or_else(|| {
                            forward_uses.push((inst, index, used));
                            placeholder
                        }),
                    });
                }
                let copy = ed.insert(position, translate.data(*source.inst(inst)), &operands);
                self.name(ed, copy.into(), inst.into());
                self.insts[inst] = Some(copy);
            }
        }
        for (user, index, used) in forward_uses {
            if let (Some(user), Some(used)) = (self.insts[user], self.insts[used]) {
                ed.set_operand(user, index, used);
            }
        }
    }

    fn copied_block(&self, block: Block) -> Block {
        self.blocks[block].expect("every block is made before any instruction")
    }

    fn name(&self, ed: &mut Editor<'_>, copy: Value, original: Value) {
        let name = self.source.name(original);
        if !name.is_empty() {
            let mut suffixed = SmallVec::<[u8; 64]>::from_slice(name);
            suffixed.extend_from_slice(self.suffix.as_bytes());
            ed.set_cloned_name(copy, suffixed);
        }
    }
}
