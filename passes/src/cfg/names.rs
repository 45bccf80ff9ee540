//! What listings and drawings call a block.

use waveopt_ir::text::Locals;
use waveopt_ir::{Block, Body};

pub struct BlockNames<'a> {
    body: &'a Body,
    numbers: Locals,
}

impl<'a> BlockNames<'a> {
    pub fn new(body: &'a Body) -> Self {
        Self { body, numbers: Locals::of(body) }
    }

    /// The name on one line, or `%` and the number of an unnamed block.
    pub fn of(&self, block: Block) -> String {
        match self.numbers.number(self.body, block.into()) {
            Some(number) => format!("%{number}"),
            None => self.body.name_str(block).escape_debug().to_string(),
        }
    }
}
