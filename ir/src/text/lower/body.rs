//! Function bodies: names, operands and forward references.

use super::Lowering;
use super::numbered::{Numbered, as_number};
use crate::text::error::{Result, fail};
use crate::text::syntax::{Children, Rule, Syntax};
use crate::{Arg, Block, Body, Editor, Global, Inst, Position, Type, Value};

/// Lowers the instructions of one function.
pub(super) struct BodyLowering<'a, 'l, 'b> {
    pub module: &'b mut Lowering<'a, 'l>,
    pub editor: Editor<'b>,
    numbers: Numbered<Value>,
    /// Those of the instruction being lowered.
    pub operands: Vec<Value>,
    forward: Vec<Forward<'a>>,
}

/// An operand that names a later instruction.
struct Forward<'a> {
    user: Inst,
    index: usize,
    name: &'a str,
    ty: Type,
}

impl<'a> Lowering<'a, '_> {
    /// The body of a global, if it has one.
    pub(super) fn body(&mut self, function: Global) -> Result<Option<Box<Body>>> {
        let cx = self.cx;
        let syntax = self.scope.globals[function.index()];
        if syntax.body.is_empty() {
            return Ok(None);
        }
        let outline = self.outline(function)?;
        let mut body = Box::new(Body::new(cx, function));
        let mut editor = Editor::new(cx, &mut body);
        editor.reserve(outline.instructions, outline.operands, outline.blocks.len());
        editor.reserve_names(outline.names);
        let numbers = outline.numbers;
        let mut lowering = BodyLowering { module: self, editor, numbers, operands: Vec::new(), forward: Vec::new() };

        for (index, param) in syntax.header.child(Rule::parameters).into_iter().flat_map(Syntax::children).enumerate() {
            if let Some(name) = param.child(Rule::local) {
                lowering.name(Arg::from_index(index).into(), &name.text()[1..])?;
            }
        }
        for label in outline.blocks {
            let block = lowering.editor.append_block("");
            label.map_or(Ok(()), |label| lowering.name(block.into(), label))?;
        }
        let mut block = 0;
        for statement in syntax.body.iter().filter(|statement| statement.rule() == Rule::instruction) {
            let inst = lowering.statement(lowering.module.scope.source.syntax(statement), Block::from_index(block))?;
            block += usize::from(lowering.editor.op(inst).is_terminator());
        }
        for Forward { user, index, name, ty } in std::mem::take(&mut lowering.forward) {
            let Some(value) = lowering.find(name)? else { fail!(name, "`{name}` is not defined") };
            lowering.check_type(name, value, ty)?;
            lowering.editor.set_operand(user, index, value);
        }
        Ok(Some(body))
    }
}

impl<'a> BodyLowering<'a, '_, '_> {
    #[inline]
    fn statement(&mut self, statement: Syntax<'a>, block: Block) -> Result<Inst> {
        let mut parts = statement.children();
        let name = parts.accept(Rule::local);
        self.operands.clear();
        let mut data = self.operation(parts.expect())?;
        data.attachments = self.module.attachments(parts, Some(&mut data.location))?;
        let inst = self.editor.insert(Position::End(block), data, &self.operands);
        if let Some(name) = name {
            if data.ty == Type::VOID {
                fail!(name, "this instruction has no result to call `{}`", name.text());
            }
            self.name(inst.into(), &name.text()[1..])?;
        }
        Ok(inst)
    }

    /// Names a value, unless the name is a number.
    #[inline]
    fn name(&mut self, value: Value, name: &str) -> Result<()> {
        if as_number(name).is_none() && !self.editor.try_set_name(value, &self.module.scope.source.bytes(name)?) {
            fail!(name, "`%{name}` is defined twice");
        }
        Ok(())
    }

    /// The value that `%name` stands for, if it has been lowered.
    #[inline]
    fn find(&self, name: &str) -> Result<Option<Value>> {
        let exists = |value: &Value| value.as_inst().is_none_or(|inst| inst.index() < self.editor.inst_capacity());
        Ok(match as_number(&name[1..]) {
            Some(number) => self.numbers.get(number).copied().filter(exists),
            None => self.editor.find_value(self.module.scope.source.bytes(&name[1..])?),
        })
    }

    #[inline]
    fn check_type(&self, name: &str, value: Value, ty: Type) -> Result<()> {
        let found = self.editor.ty(value);
        if found != ty {
            fail!(name, "`{name}` has type {}, not {}", self.module.shown(found), self.module.shown(ty));
        }
        Ok(())
    }

    /// The value for the operand at `index`. A later instruction has a stand-in of its type until it exists.
    #[inline]
    pub fn value(&mut self, index: usize, ty: Type, syntax: Syntax<'a>) -> Result<Value> {
        if syntax.rule() != Rule::local {
            return Ok(self.module.constant(ty, syntax)?.into());
        }
        let name = syntax.text();
        match self.find(name)? {
            Some(value) => self.check_type(name, value, ty).map(|()| value),
            None if ty == Type::LABEL => fail!(name, "there is no block `{name}`"),
            None => {
                self.forward.push(Forward { user: Inst::from_index(self.editor.inst_capacity()), index, name, ty });
                Ok(self.editor.cx.const_undef(ty).into())
            }
        }
    }

    /// Adds an operand.
    #[inline]
    pub fn push(&mut self, ty: Type, syntax: Syntax<'a>) -> Result<()> {
        let value = self.value(self.operands.len(), ty, syntax)?;
        self.operands.push(value);
        Ok(())
    }

    /// Adds the operand that is written as a type and a value, and returns the type.
    #[inline]
    pub fn push_typed(&mut self, ty: Syntax<'a>, parts: &mut Children<'a>) -> Result<Type> {
        let ty = self.module.ty(ty)?;
        self.push(ty, parts.expect())?;
        Ok(ty)
    }

    /// Adds each typed operand that comes next.
    #[inline]
    pub fn push_all_typed(&mut self, parts: &mut Children<'a>) -> Result<()> {
        while let Some(ty) = parts.accept(Rule::ty) {
            self.push_typed(ty, parts)?;
        }
        Ok(())
    }
}
