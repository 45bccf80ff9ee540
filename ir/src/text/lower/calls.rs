//! Calls and debug records.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::body::BodyLowering;
use crate::text::error::{Result, fail};
use crate::text::syntax::{Children, Rule, Syntax};
use crate::{
    AttrList, AttrListData, AttrSet, DebugKind, Flags, InstData, Op, Signature, SignatureData, Symbol, Type, Value,
};

/// All that a call's signature is made from. Interning one takes several locks, so each thread remembers them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct CallShape {
    written: Type,
    convention: Option<Symbol>,
    function: AttrSet,
    result: AttrSet,
    address_space: u32,
    args: SmallVec<[(Type, AttrSet); 12]>,
    bundles: Vec<(Symbol, u32)>,
}

/// The signature of each shape, and the type of its callee.
pub(super) type Signatures = FxHashMap<CallShape, (Signature, Type)>;

impl<'a> BodyLowering<'a, '_, '_> {
    pub(super) fn call(&mut self, syntax: Syntax<'a>) -> Result<InstData> {
        let cx = self.editor.cx;
        let mut parts = syntax.children();
        let tail = parts.accept(Rule::tail_word).and_then(|word| Flags::from_keyword(word.text())).unwrap_or_default();
        let keyword = parts.expect().text();
        let leading = self.module.qualifiers(parts.accept(Rule::before_type))?;
        let mut flags = tail | leading.flags;
        let written = self.module.ty(parts.expect())?;
        let callee = parts.expect();

        // The callee's type is known only once the arguments are.
        self.operands.push(cx.const_i32(0).into());
        let mut shape = CallShape {
            written,
            convention: leading.convention,
            function: AttrSet::EMPTY,
            result: leading.attrs,
            address_space: leading.address_space.unwrap_or_else(|| cx.layout().program_address_space()),
            args: SmallVec::new(),
            bundles: Vec::new(),
        };
        self.arguments(parts.expect(), &mut flags, &mut shape.args)?;
        shape.function = self.module.qualifiers(parts.accept(Rule::trailing))?.attrs;
        while let Some(bundle) = parts.accept(Rule::bundle) {
            let (mut inner, before) = (bundle.children(), self.operands.len());
            let tag = self.module.symbol(inner.expect().text())?;
            self.arguments(inner.expect(), &mut flags, &mut SmallVec::new())?;
            shape.bundles.push((tag, (self.operands.len() - before) as u32));
        }
        let before_targets = self.operands.len();
        if let Some(destinations) = parts.accept(Rule::destinations) {
            self.push_all_typed(&mut destinations.children())?;
        }
        let targets = &self.operands[before_targets..];
        let suits = match keyword {
            "call" => targets.is_empty(),
            "invoke" => targets.len() == 2 && tail.is_empty(),
            _ => !targets.is_empty() && tail.is_empty(),
        };
        if !suits || targets.iter().any(|target| target.as_block().is_none()) {
            fail!(syntax, "the blocks after `to` do not suit `{keyword}`");
        }

        let (signature, callee_type) = match self.module.cache.signatures.get(&shape) {
            Some(&known) => known,
            None => self.new_signature(syntax, shape)?,
        };
        self.operands[0] = self.callee(callee, signature, callee_type)?;
        let is_debug = callee.text().starts_with("@llvm.dbg.") && self.operands.len() > 1;
        if flags.contains(Flags::ARG_LIST) && !is_debug {
            fail!(syntax, "only a debug intrinsic takes a `!DIArgList`");
        }
        let op = match keyword {
            "call" if is_debug => Op::DebugCall(signature),
            "call" => Op::Call(signature),
            "invoke" => Op::Invoke(signature),
            _ => Op::CallBr(signature),
        };
        Ok(InstData { flags, ..InstData::new(op, cx.signature_type(signature).result) })
    }

    #[inline]
    fn arguments(
        &mut self,
        list: Syntax<'a>,
        flags: &mut Flags,
        args: &mut SmallVec<[(Type, AttrSet); 12]>,
    ) -> Result<()> {
        let mut parts = list.children();
        while let Some(part) = parts.next() {
            match part.rule() {
                Rule::ty => {
                    let ty = self.module.ty(part)?;
                    args.push((ty, self.module.qualifiers(parts.accept(Rule::before_value))?.attrs));
                    self.push(ty, parts.expect())?;
                }
                Rule::metadata_argument => {
                    let mut inner = part.children();
                    self.push_metadata(inner.expect(), &mut inner, flags, args.is_empty())?;
                    args.push((Type::METADATA, AttrSet::EMPTY));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Adds a metadata operand: a plain value as itself, and a leading `!DIArgList` as its values.
    fn push_metadata(
        &mut self,
        first: Syntax<'a>,
        rest: &mut Children<'a>,
        flags: &mut Flags,
        leads: bool,
    ) -> Result<()> {
        if first.rule() == Rule::ty {
            self.push_typed(first, rest)?;
        } else if leads && first.rule() == Rule::specialized && first.first().text() == "!DIArgList" {
            let mut values = first.children();
            values.next();
            self.push_all_typed(&mut values)?;
            if let Some(other) = values.next() {
                fail!(other, "a `!DIArgList` holds only typed values");
            }
            *flags |= Flags::ARG_LIST;
        } else {
            let metadata = self.module.metadata(first, rest)?;
            self.operands.push(self.editor.cx.const_metadata(metadata).into());
        }
        Ok(())
    }

    #[cold]
    fn new_signature(&mut self, syntax: Syntax<'a>, shape: CallShape) -> Result<(Signature, Type)> {
        let (cx, module) = (self.editor.cx, &mut *self.module);
        let given: Box<[Type]> = shape.args.iter().map(|arg| arg.0).collect();
        let ty = match cx.as_function(shape.written) {
            None => module.function_type(syntax.text(), shape.written, given, false)?,
            Some(function)
                if *given == *function.params || function.variadic && given.starts_with(&function.params) =>
            {
                shape.written
            }
            Some(_) => fail!(syntax, "these arguments do not suit {}", module.shown(shape.written)),
        };
        let params = shape.args.iter().map(|arg| arg.1).collect();
        let attributes = cx.intern_attr_list(AttrListData { function: shape.function, result: shape.result, params });
        let data = SignatureData { ty, convention: shape.convention, attributes, bundles: shape.bundles.clone() };
        let result = (cx.intern_signature(data), cx.pointer_type(ty, shape.address_space));
        module.cache.signatures.insert(shape, result);
        Ok(result)
    }

    #[inline]
    fn callee(&mut self, callee: Syntax<'a>, signature: Signature, ty: Type) -> Result<Value> {
        self.value(0, ty, callee).or_else(|fault| {
            // Current LLVM declares an intrinsic where it is first called.
            let (cx, name) = (self.editor.cx, &callee.text()[1..]);
            if !callee.text().starts_with("@llvm.") || cx.typed_pointers() || cx.find_global(name).is_some() {
                return Err(fault);
            }
            Ok(cx.address_of(self.editor.declare_function(name, cx.signature(signature).ty, AttrList::EMPTY)).into())
        })
    }

    pub(super) fn debug_record(&mut self, syntax: Syntax<'a>) -> Result<InstData> {
        let cx = self.editor.cx;
        let mut parts = syntax.children();
        let keyword = parts.expect().text();
        let Some(kind) = DebugKind::from_keyword(keyword) else {
            fail!(keyword, "there is no debug record `{keyword}`")
        };
        let mut data = InstData::new(Op::DebugRecord(kind), Type::VOID);
        let mut written = 0;
        while let Some(part) = parts.next() {
            self.push_metadata(part, &mut parts, &mut data.flags, written == 0)?;
            written += 1;
        }
        let wanted = match kind {
            DebugKind::Label => 2,
            DebugKind::Assign => 7,
            _ => 4,
        };
        data.location = self.operands.pop().and_then(|last| cx.as_metadata(last)?.as_node());
        if written != wanted || data.location.is_none() {
            fail!(syntax, "`{keyword}` takes {wanted} operands, the last of them a debug location");
        }
        Ok(data)
    }
}
