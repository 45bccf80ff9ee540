//! Instructions other than calls.

use smallvec::SmallVec;

use super::body::BodyLowering;
use super::{Lowering, alignment, count};
use crate::text::error::{Fault, Result, fail};
use crate::text::syntax::{Children, Rule, Syntax};
use crate::{
    Access, AtomicOp, AtomicOrdering, BinaryOp, CastOp, Flags, FloatPredicate, InstData, IntPredicate, Op, Type, verify,
};

/// The words between an operation's keyword and its first type.
#[derive(Default)]
pub(super) struct Modifiers<'a> {
    flags: Flags,
    /// A predicate, an atomic operation or `atomic`, until the operation claims it.
    other: Option<&'a str>,
}

impl<'a> Modifiers<'a> {
    #[inline]
    fn read(parts: &mut Children<'a>) -> Result<Self> {
        let mut modifiers = Self::default();
        while let Some(word) = parts.accept(Rule::word) {
            modifiers.add(word.text())?;
        }
        Ok(modifiers)
    }

    #[inline]
    pub fn add(&mut self, word: &'a str) -> Result<()> {
        match (Flags::from_keyword(word), self.other) {
            (Some(flags), _) => self.flags |= flags,
            (None, None) => self.other = Some(word),
            (None, Some(_)) => fail!(word, "expected a type, found `{word}`"),
        }
        Ok(())
    }

    fn claim<T>(&mut self, keyword: &str, what: &str, read: fn(&str) -> Option<T>) -> Result<T> {
        let word = self.other.take();
        word.and_then(read)
            .ok_or_else(|| Fault::new(word.unwrap_or(keyword), format!("expected {what} after `{keyword}`")))
    }

    #[inline]
    pub fn finish(self, keyword: &str) -> Result<Flags> {
        match self.other {
            Some(word) => fail!(word, "expected a type or a flag of `{keyword}`, found `{word}`"),
            None => Ok(self.flags),
        }
    }
}

/// What follows the operands of an instruction that touches memory.
#[derive(Default)]
struct MemoryDetails {
    access: Access,
    failure: Option<AtomicOrdering>,
    address_space: Option<u32>,
}

impl<'a> Lowering<'a, '_> {
    /// The operations that are both instructions and constant expressions.
    pub(super) fn operation(
        &self,
        keyword: &str,
        modifiers: &mut Modifiers<'a>,
        source: Option<Type>,
        indices: &[u32],
    ) -> Result<Op> {
        let op = match (keyword, source) {
            ("getelementptr", Some(source)) => Some(Op::Gep(source)),
            (_, Some(_)) => None,
            ("extractvalue", _) => return Ok(Op::ExtractValue(self.cx.intern_indices(indices))),
            ("insertvalue", _) => return Ok(Op::InsertValue(self.cx.intern_indices(indices))),
            ("icmp", _) => {
                Some(Op::ICmp(modifiers.claim(keyword, "a predicate such as `eq`", IntPredicate::from_keyword)?))
            }
            ("fcmp", _) => {
                Some(Op::FCmp(modifiers.claim(keyword, "a predicate such as `oeq`", FloatPredicate::from_keyword)?))
            }
            ("select", _) => Some(Op::Select),
            ("extractelement", _) => Some(Op::ExtractElement),
            ("insertelement", _) => Some(Op::InsertElement),
            ("shufflevector", _) => Some(Op::ShuffleVector),
            _ => {
                BinaryOp::from_keyword(keyword).map(Op::Binary).or_else(|| CastOp::from_keyword(keyword).map(Op::Cast))
            }
        };
        op.filter(|_| indices.is_empty())
            .ok_or_else(|| Fault::new(keyword, format!("these operands do not suit `{keyword}`")))
    }

    #[inline]
    fn memory_details(&self, parts: Children<'a>) -> Result<MemoryDetails> {
        let mut details = MemoryDetails::default();
        for part in parts {
            match part.rule() {
                Rule::alignment => details.access.align = alignment(part.first().text())?,
                Rule::address_space => details.address_space = Some(self.address_space(part.first().text())?),
                Rule::sync_scope => {
                    let name = self.symbol(part.child(Rule::string).unwrap_or(part).text())?;
                    let Some(scope) = self.cx.sync_scope(name) else {
                        fail!(part, "a module has at most 255 sync scopes")
                    };
                    details.access.scope = scope;
                }
                _ if details.access.ordering.is_none() => {
                    details.access.ordering = AtomicOrdering::from_keyword(part.text())
                }
                _ => details.failure = AtomicOrdering::from_keyword(part.text()),
            }
        }
        Ok(details)
    }
}

impl<'a> BodyLowering<'a, '_, '_> {
    /// Lowers an operation, leaving its operands in `self.operands`.
    #[inline]
    pub(super) fn operation(&mut self, syntax: Syntax<'a>) -> Result<InstData> {
        let mut parts = syntax.children();
        let (op, flags, ty) = match syntax.rule() {
            Rule::pair | Rule::cast => {
                let (keyword, mut modifiers) = (parts.expect().text(), Modifiers::read(&mut parts)?);
                let op = self.module.operation(keyword, &mut modifiers, None, &[])?;
                let flags = modifiers.finish(keyword)?;
                let first = self.push_typed(parts.expect(), &mut parts)?;
                let ty = if syntax.rule() == Rule::cast {
                    Some(self.module.ty(parts.expect())?)
                } else {
                    self.push(first, parts.expect())?;
                    matches!(op, Op::Binary(_)).then_some(first)
                };
                (op, flags, ty)
            }
            Rule::call => return self.call(syntax),
            Rule::debug_record => return self.debug_record(syntax),
            Rule::plain | Rule::access => self.listed(syntax)?,
            Rule::phi => {
                let flags = Modifiers::read(&mut parts)?.finish("phi")?;
                let ty = self.module.ty(parts.expect())?;
                while let Some(value) = parts.next() {
                    self.push(ty, value)?;
                    self.push(Type::LABEL, parts.expect())?;
                }
                (Op::Phi, flags, Some(ty))
            }
            _ => self.rare(syntax)?,
        };
        let cx = self.editor.cx;
        let ty = ty.or_else(|| cx.result_type(op, &self.operands, |operand| self.editor.ty(operand)));
        let data = InstData { flags, ..InstData::new(op, ty.unwrap_or(Type::VOID)) };
        verify::check_operation(cx, &data, &self.operands, &|operand| self.editor.ty(operand))
            .map_err(|message| Fault::new(syntax.text(), message))?;
        Ok(data)
    }

    /// The instructions whose operands are a list of typed values.
    #[inline]
    fn listed(&mut self, syntax: Syntax<'a>) -> Result<(Op, Flags, Option<Type>)> {
        let mut parts = syntax.children();
        let (keyword, mut modifiers) = (parts.expect().text(), Modifiers::read(&mut parts)?);
        let own_type = (syntax.rule() == Rule::access).then(|| self.module.ty(parts.expect())).transpose()?;
        self.push_all_typed(&mut parts)?;
        let mut indices = SmallVec::<[u32; 4]>::new();
        while let Some(index) = parts.accept(Rule::count) {
            indices.push(count(index.text())?);
        }
        let has_details = parts.clone().next();
        let MemoryDetails { access, failure, address_space } = self.module.memory_details(parts)?;
        let mut ty = None;
        let op = match (keyword, own_type) {
            ("load" | "store", _) => {
                if modifiers.other.take_if(|word| *word == "atomic").is_some() != access.ordering.is_some() {
                    fail!(syntax, "`atomic` and an ordering such as `seq_cst` go together");
                }
                ty = own_type;
                if own_type.is_some() { Op::Load(access) } else { Op::Store(access) }
            }
            ("alloca", Some(allocated)) => {
                let cx = self.editor.cx;
                ty = Some(cx.pointer_type(allocated, address_space.unwrap_or(0)));
                self.operands.pop_if(|count| *count == cx.const_i32(1) && syntax.child(Rule::local).is_none());
                Op::Alloca { allocated, align: access.align }
            }
            ("br", _) if self.operands.len() == 1 => Op::Br,
            ("br", _) => Op::CondBr,
            ("ret", _) => Op::Ret,
            ("resume", _) => Op::Resume,
            ("fneg", _) => Op::FNeg,
            ("freeze", _) => Op::Freeze,
            ("atomicrmw", _) => {
                Op::AtomicRmw(modifiers.claim(keyword, "an operation such as `add`", AtomicOp::from_keyword)?, access)
            }
            ("cmpxchg", _) => match failure {
                Some(failure) => Op::CmpXchg(access, failure),
                None => fail!(syntax, "`cmpxchg` needs two orderings: on success and on failure"),
            },
            _ => self.module.operation(keyword, &mut modifiers, own_type, &indices)?,
        };
        if let Some(detail) = has_details.filter(|_| op.access().is_none() && !matches!(op, Op::Alloca { .. })) {
            fail!(detail, "this does not belong to `{keyword}`");
        }
        if !indices.is_empty() && !matches!(op, Op::ExtractValue(_) | Op::InsertValue(_)) {
            fail!(syntax, "`{keyword}` takes no bare number");
        }
        Ok((op, modifiers.finish(keyword)?, ty))
    }

    fn rare(&mut self, syntax: Syntax<'a>) -> Result<(Op, Flags, Option<Type>)> {
        let mut parts = syntax.children();
        let (mut flags, mut ty) = (Flags::empty(), None);
        let is_catch = syntax.text().starts_with("catch");
        let op = match syntax.rule() {
            Rule::return_void => Op::Ret,
            Rule::switch => Op::Switch,
            Rule::list_branch => Op::IndirectBr,
            Rule::nullary if syntax.text() == "unreachable" => Op::Unreachable,
            Rule::nullary => Op::Fence(self.module.memory_details(parts.clone())?.access),
            Rule::argument_read => {
                self.push_typed(parts.expect(), &mut parts)?;
                ty = Some(self.module.ty(parts.expect())?);
                Op::VaArg
            }
            Rule::landing_pad => {
                ty = Some(self.module.ty(parts.expect())?);
                flags.set(Flags::CLEANUP, parts.accept(Rule::cleanup).is_some());
                Op::LandingPad
            }
            Rule::pad if is_catch => Op::CatchPad,
            Rule::pad => Op::CleanupPad,
            Rule::pad_return if is_catch => Op::CatchRet,
            Rule::pad_return => Op::CleanupRet,
            Rule::catch_switch => {
                flags.set(Flags::UNWINDS_TO_CALLER, syntax.child(Rule::to_caller).is_some());
                Op::CatchSwitch
            }
            _ => fail!(syntax, "a type cannot be defined inside a function"),
        };
        if matches!(syntax.rule(), Rule::pad | Rule::pad_return | Rule::catch_switch) {
            self.push(Type::TOKEN, parts.expect())?;
        }
        self.push_all_typed(&mut parts)?;
        Ok((op, flags, ty))
    }
}
