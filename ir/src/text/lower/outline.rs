//! A first look at a function: its blocks, and what each number stands for.
//!
//! Instructions and blocks get their handles in the order of the text, so both are known before anything is lowered.

use rustc_hash::FxHashMap;

use super::Lowering;
use super::numbered::{Numbered, as_number};
use crate::text::error::{Fault, Result, fail};
use crate::text::syntax::{Rule, Syntax};
use crate::{Arg, Block, Global, Inst, Type, Value};

#[derive(Default)]
pub(super) struct Outline<'a> {
    /// The label of each block, if it has a name.
    pub blocks: Vec<Option<&'a str>>,
    pub numbers: Numbered<Value>,
    pub instructions: usize,
    pub names: usize,
    /// Roughly how many operands there are.
    pub operands: usize,
}

/// The blocks of a function that `blockaddress` looks into.
pub(super) struct BlockNames {
    named: FxHashMap<Vec<u8>, Block>,
    numbers: Numbered<Value>,
}

impl<'a> Outline<'a> {
    /// Notes a value that has a name, a number, or neither. Returns the name.
    #[inline]
    fn define(&mut self, name: Option<&'a str>, value: Value) -> Result<Option<&'a str>> {
        let number = name.and_then(as_number);
        if number.is_none() && name.is_some_and(|name| name != "\"\"") {
            self.names += 1;
            return Ok(name);
        }
        let next = self.numbers.next();
        if !self.numbers.push(number, value) {
            fail!(name.unwrap_or_default(), "the numbers of values must rise: the next one here is {next}");
        }
        Ok(None)
    }

    fn open_block(&mut self, label: Option<&'a str>) -> Result<()> {
        let name = self.define(label, Block::from_index(self.blocks.len()).into())?;
        self.blocks.push(name);
        Ok(())
    }
}

fn is_terminator(operation: Syntax<'_>) -> bool {
    match operation.rule() {
        Rule::plain => matches!(operation.first().text(), "br" | "ret" | "resume"),
        Rule::call => matches!(operation.first().text(), "invoke" | "callbr"),
        Rule::nullary => operation.text() == "unreachable",
        Rule::return_void | Rule::switch | Rule::list_branch | Rule::pad_return | Rule::catch_switch => true,
        _ => false,
    }
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn outline(&mut self, function: Global) -> Result<Outline<'a>> {
        let syntax = self.scope.globals[function.index()];
        let mut outline = Outline::default();
        let params = syntax.header.child(Rule::parameters).into_iter().flat_map(Syntax::children);
        for (index, param) in params.filter(|param| param.rule() == Rule::parameter).enumerate() {
            outline.define(param.child(Rule::local).map(|name| &name.text()[1..]), Arg::from_index(index).into())?;
        }
        let mut is_open = false;
        for statement in syntax.body {
            let statement = self.scope.source.syntax(statement);
            match statement.rule() {
                Rule::instruction => {
                    if !is_open {
                        outline.open_block(None)?;
                    }
                    let mut parts = statement.children();
                    let (name, operation) = (parts.accept(Rule::local), parts.expect());
                    if name.is_some() || self.yields_value(operation)? {
                        outline.define(
                            name.map(|name| &name.text()[1..]),
                            Inst::from_index(outline.instructions).into(),
                        )?;
                    }
                    outline.instructions += 1;
                    outline.operands += operation.operand_count();
                    is_open = !is_terminator(operation);
                }
                Rule::use_list_order => {}
                _ if is_open => {
                    fail!(statement, "the block before this does not end with a terminator, such as `br` or `ret`")
                }
                Rule::label => {
                    outline.open_block(statement.text().strip_suffix(':'))?;
                    is_open = true;
                }
                _ if outline.blocks.is_empty() => fail!(statement, "a function body needs at least one block"),
                _ => {}
            }
        }
        Ok(outline)
    }

    /// Whether an instruction with no name takes a number.
    fn yields_value(&mut self, operation: Syntax<'a>) -> Result<bool> {
        Ok(match operation.rule() {
            Rule::call => {
                let ty = self.ty(operation.child(Rule::ty).expect("a call has a type"))?;
                self.cx.as_function(ty).map_or(ty, |function| function.result) != Type::VOID
            }
            Rule::plain => !is_terminator(operation) && operation.first().text() != "store",
            Rule::nullary | Rule::debug_record => false,
            rule => rule == Rule::catch_switch || !is_terminator(operation),
        })
    }

    /// The block that `blockaddress(@function, %name)` names.
    pub(super) fn addressed_block(&mut self, function: Global, name: &str) -> Result<Block> {
        let source = self.scope.source;
        if !self.cache.outlines.contains_key(&function) {
            let Outline { blocks, numbers, .. } = self.outline(function)?;
            let labels =
                blocks.iter().enumerate().filter_map(|(index, label)| Some(((*label)?, Block::from_index(index))));
            let named =
                labels.map(|(label, block)| Ok((source.bytes(label)?.into_owned(), block))).collect::<Result<_>>()?;
            self.cache.outlines.insert(function, BlockNames { named, numbers });
        }
        let names = &self.cache.outlines[&function];
        let block = match as_number(&name[1..]) {
            Some(number) => names.numbers.get(number).and_then(|value| value.as_block()),
            None => names.named.get(&*source.bytes(&name[1..])?).copied(),
        };
        let block = block.ok_or_else(|| Fault::new(name, format!("that function has no block `{name}`")))?;
        self.cache.addresses.push((function, block));
        Ok(block)
    }
}
