//! Reads the body of a function: its blocks, locations, names and attachments.

use smallvec::SmallVec;

use super::constants::read_constants;
use super::metadata::read_metadata;
use super::{Input, Tables, lookup};
use crate::bitcode::error::{Result, ensure, fault};
use crate::bitcode::records::{BodyRecord, MetadataRecord, NameRecord, block};
use crate::bitcode::stream::Entry;
use crate::{Attachments, Block, Body, Context, Editor, Global, Inst, InstData, Node, Position, Type, Value};

/// Returns the body and the function's own attachments.
pub(super) fn read_body(
    input: &mut Input<'_>,
    cx: &Context,
    tables: &mut Tables,
    function: Global,
) -> Result<(Body, Attachments)> {
    let mut body = Body::new(cx, function);
    let (module_values, module_metadata) = (tables.values.len(), tables.metadata.slots.len());
    tables.values.extend(body.args().map(Value::from));
    let mut reader = BodyReader {
        ed: Editor::new(cx, &mut body),
        tables,
        operands: SmallVec::new(),
        forward: Vec::new(),
        offset: 0,
        finished_blocks: 0,
        location: None,
        attachments: Attachments::EMPTY,
    };
    reader.read(input)?;
    let attachments = reader.attachments;
    tables.values.truncate(module_values);
    tables.metadata.slots.truncate(module_metadata);
    Ok((body, attachments))
}

/// An operand that holds `undef` until the value that it names is defined.
struct ForwardUse {
    offset: usize,
    user: Inst,
    index: usize,
    id: u32,
}

pub(super) struct BodyReader<'a> {
    pub(super) ed: Editor<'a>,
    pub(super) tables: &'a mut Tables,
    /// The operands of the instruction being read.
    pub(super) operands: SmallVec<[Value; 16]>,
    forward: Vec<ForwardUse>,
    offset: usize,
    finished_blocks: usize,
    /// The latest location that any instruction had.
    location: Option<Node>,
    attachments: Attachments,
}

/// About how many bits an instruction of DXC's takes, to size the arenas once.
const BITS_PER_INSTRUCTION: u64 = 48;

impl BodyReader<'_> {
    fn read(&mut self, input: &mut Input<'_>) -> Result<()> {
        let cx = self.ed.cx;
        loop {
            match input.next()? {
                Entry::Record(code) => {
                    self.offset = input.stream.offset();
                    self.record(input.decode(code, self.next_value())?, input.stream.bits_left_in_block())?;
                }
                Entry::Block(block::CONSTANTS) => read_constants(input, cx, self.tables)?,
                Entry::Block(block::METADATA) => {
                    ensure!(read_metadata(input, cx, self.tables)?.is_empty(), "a function holds named metadata");
                }
                Entry::Block(block::NAMES) => self.read_names(input)?,
                Entry::Block(block::ATTACHMENTS) => self.read_attachments(input)?,
                Entry::Block(_) => input.stream.skip_block()?,
                Entry::End => return self.finish(input),
            }
        }
    }

    pub(super) fn next_value(&self) -> u32 {
        self.tables.values.len() as u32
    }

    fn record(&mut self, record: BodyRecord, bits_left: u64) -> Result<()> {
        match record {
            BodyRecord::BlockCount { count } => {
                // Each block needs a terminator, and a record takes two bits at the least.
                ensure!(u64::from(count) <= bits_left / 2, "a function has {count} blocks, more than it can hold");
                ensure!(self.ed.block_count() == 0, "a function counts its blocks twice");
                let insts = (bits_left / BITS_PER_INSTRUCTION) as usize;
                self.ed.reserve(insts, 3 * insts, count as usize);
                (0..count).for_each(|_| _ = self.ed.append_block(""));
                return Ok(());
            }
            BodyRecord::Location { line, column, scope, inlined_at } => {
                self.location = self.tables.metadata.location(self.ed.cx, [line, column], [scope, inlined_at])?;
            }
            BodyRecord::SameLocation => {}
            _ => {
                self.operands.clear();
                let data = self.instruction(record)?;
                return self.append(data);
            }
        }
        let last = self.ed.inst_capacity().checked_sub(1).ok_or_else(|| fault!("a location follows no instruction"))?;
        self.ed.set_location(Inst::from_index(last), self.location);
        Ok(())
    }

    fn append(&mut self, data: InstData) -> Result<()> {
        ensure!(self.finished_blocks < self.ed.block_count(), "an instruction follows the function's last block");
        let inst = self.ed.insert(Position::End(Block::from_index(self.finished_blocks)), data, &self.operands);
        self.finished_blocks += usize::from(data.op.is_terminator());
        if data.ty != Type::VOID {
            self.tables.values.push(inst.into());
        }
        Ok(())
    }

    pub(super) fn block(&self, id: u32) -> Result<Block> {
        ensure!((id as usize) < self.ed.block_count(), "block {id} is not defined");
        Ok(Block::from_index(id as usize))
    }

    /// Adds an operand to the instruction being read. `ty` is its type, should it not be defined yet.
    #[inline]
    pub(super) fn push(&mut self, id: u32, ty: Type) {
        let value = self.tables.values.get(id as usize).copied().unwrap_or_else(|| {
            let user = Inst::from_index(self.ed.inst_capacity());
            self.forward.push(ForwardUse { offset: self.offset, user, index: self.operands.len(), id });
            self.ed.cx.const_undef(ty).into()
        });
        self.operands.push(value);
    }

    fn read_names(&mut self, input: &mut Input<'_>) -> Result<()> {
        while let Some(record) = input.next_record()? {
            let (value, name) = match record {
                NameRecord::Value { id, name } => (lookup(&self.tables.values, id, "value")?, name),
                NameRecord::Block { id, name } => (self.block(id)?.into(), name),
            };
            ensure!(
                !value.is_const() && self.ed.name(value).is_empty(),
                "a name is given to a value that cannot take it"
            );
            ensure!(self.ed.try_set_name(value, &name), "two values are named %{}", name.escape_ascii());
        }
        Ok(())
    }

    fn read_attachments(&mut self, input: &mut Input<'_>) -> Result<()> {
        while let Some(record) = input.next_record()? {
            let MetadataRecord::Attachment { numbers } = record else {
                return Err(fault!("metadata stands among attachments"));
            };
            let (owner, pairs) = numbers.as_rchunks();
            let attachments = self.tables.metadata.attachments(self.ed.cx, pairs)?;
            match *owner {
                [inst] => {
                    ensure!((inst as usize) < self.ed.inst_capacity(), "instruction {inst} is not defined");
                    self.ed.set_attachments(Inst::from_index(inst as usize), attachments);
                }
                _ => self.attachments = attachments,
            }
        }
        Ok(())
    }

    fn finish(&mut self, input: &mut Input<'_>) -> Result<()> {
        let blocks = self.ed.block_count();
        ensure!(blocks > 0 && self.finished_blocks == blocks, "a function ends inside block {}", self.finished_blocks);
        for &ForwardUse { offset, user, index, id } in &self.forward {
            input.revisited = Some(offset);
            let value = lookup(&self.tables.values, id, "value")?;
            let promised = self.ed.ty(self.ed.operand(user, index));
            ensure!(self.ed.ty(value) == promised, "value {id} is used with another type than it has");
            self.ed.set_operand(user, index, value);
        }
        Ok(())
    }
}
