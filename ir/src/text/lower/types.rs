//! Types and their definitions.

use pest::Parser;
use waveopt_grammar::Grammar;

use super::numbered::as_number;
use super::{Cache, Lowering, Scope, count};
use crate::text::error::{Result, fail};
use crate::text::syntax::{Children, Piece, Rule, Source, Syntax, edges, flatten};
use crate::text::{MAX_LANES, MAX_NESTING};
use crate::{Context, FloatKind, FunctionType, TargetType, Type, TypeKind};

/// LLVM's limit on the width of an integer.
const MAX_INT_BITS: u32 = 1 << 23;

/// Lowers the `%name = type ...` statements.
pub(super) fn define<'a>(cx: &Context, scope: &mut Scope<'a>, cache: &mut Cache<'a>, all: &[Syntax<'a>]) -> Result<()> {
    let mut handles = Vec::with_capacity(all.len());
    for definition in all {
        let name = definition.first();
        let handle = Lowering { cx, scope, cache }.struct_handle(name.text())?;
        if scope.types.insert(handle, handle).is_some() {
            fail!(name, "the type `{}` is defined twice", name.text());
        }
        handles.push(handle);
    }
    for (definition, &handle) in all.iter().zip(&handles) {
        let Some(body) = definition.child(Rule::type_definition).and_then(|it| it.child(Rule::ty)) else { continue };
        let ty = Lowering { cx, scope, cache }.ty(body)?;
        if matches!(cx.kind(ty), TypeKind::Struct { .. }) {
            cx.define_struct(handle, ty);
        } else if cache.types.contains_key(definition.first().text()) {
            fail!(definition.first(), "only a struct type can be used before its definition");
        } else {
            scope.types.insert(handle, ty);
        }
    }
    if let Some(ty) = all.first().and_then(|_| cx.find_overnested_type(MAX_NESTING)) {
        let name = all[handles.iter().position(|&handle| handle == ty).unwrap_or(0)].first();
        fail!(name, "a type here holds itself, or nests deeper than the limit of {MAX_NESTING}");
    }
    Ok(())
}

impl<'a> Lowering<'a, '_> {
    #[inline]
    pub(super) fn ty(&mut self, syntax: Syntax<'a>) -> Result<Type> {
        self.type_of_text(syntax.text())
    }

    #[inline]
    pub(super) fn type_of_text(&mut self, text: &'a str) -> Result<Type> {
        match text {
            "i32" => Ok(Type::I32),
            "float" => Ok(Type::FLOAT),
            _ => self.cache.types.get(text).copied().map_or_else(|| self.new_type(text), Ok),
        }
    }

    #[cold]
    fn new_type(&mut self, text: &'a str) -> Result<Type> {
        let Ok(pairs) = Grammar::parse(Rule::type_parts, text) else { fail!(text, "expected a type") };
        let (nodes, source) = (flatten(edges(pairs), |position| (position, 0)), Source::uncut(text));
        let ty = self.nested(text, |this| {
            let mut parts = Children::new(&source, Piece::default(), &nodes);
            let base = this.base_type(text, parts.expect())?;
            if parts.clone().count() > MAX_NESTING {
                fail!(text, "this nests deeper than the limit of {MAX_NESTING}");
            }
            parts.try_fold(base, |ty, suffix| this.derived_type(text, ty, suffix))
        })?;
        self.cache.types.insert(text, ty);
        Ok(ty)
    }

    fn struct_handle(&self, name: &str) -> Result<Type> {
        let numbered = as_number(&name[1..]).is_some();
        Ok(self.cx.intern_type(TypeKind::Named { name: self.symbol(&name[1..])?, numbered }))
    }

    /// The types among a node's children, each of which must suit `is_valid`.
    fn inner_types(
        &mut self,
        text: &'a str,
        node: Syntax<'_>,
        role: &str,
        is_valid: fn(&TypeKind) -> bool,
    ) -> Result<Box<[Type]>> {
        let lower = |child: Syntax<'_>| {
            let ty = self.type_of_text(&text[child.range()])?;
            if !is_valid(self.cx.kind(ty)) {
                fail!(child, "{} cannot be {role}", self.shown(ty));
            }
            Ok(ty)
        };
        node.children().filter(|child| child.rule() == Rule::ty).map(lower).collect()
    }

    fn base_type(&mut self, text: &'a str, node: Syntax<'_>) -> Result<Type> {
        use TypeKind::*;
        let is_element = |kind: &TypeKind| !matches!(kind, Void | Label | Metadata | Token | Function(_));
        let length = || count::<u64>(node.child(Rule::count).map_or("", Syntax::text));
        Ok(self.cx.intern_type(match node.rule() {
            Rule::primitive => primitive(node.text())?,
            Rule::opaque_pointer => Pointer { pointee: None, address_space: self.pointer_space(node)? },
            Rule::local => match self.scope.types.get(&self.struct_handle(node.text())?) {
                Some(&ty) => return Ok(ty),
                None => fail!(node, "the type `{}` is not defined", node.text()),
            },
            Rule::vector_type => {
                let is_lane = |kind: &TypeKind| matches!(kind, Int(_) | Float(_) | Pointer { .. } | Target(_));
                let element = self.inner_types(text, node, "a lane of a vector", is_lane)?[0];
                let lanes = match length()? {
                    lanes @ 1..=MAX_LANES => lanes as u32,
                    _ => fail!(node, "a vector has from 1 to {MAX_LANES} lanes"),
                };
                if node.child(Rule::scalable).is_some() {
                    ScalableVector { element, lanes }
                } else {
                    Vector { element, lanes }
                }
            }
            Rule::array_type => {
                Array { element: self.inner_types(text, node, "in an array", is_element)?[0], len: length()? }
            }
            Rule::struct_type | Rule::packed_type => {
                let packed = node.rule() == Rule::packed_type;
                let fields =
                    self.inner_types(text, if packed { node.first() } else { node }, "in a struct", is_element)?;
                Struct { fields, packed }
            }
            _ => {
                let integers = node.children().filter(|child| child.rule() == Rule::count);
                Target(Box::new(TargetType {
                    name: self.symbol(node.first().text())?,
                    types: self.inner_types(text, node, "a parameter", |_| true)?,
                    integers: integers.map(|integer| count(integer.text())).collect::<Result<_>>()?,
                }))
            }
        }))
    }

    fn derived_type(&mut self, text: &'a str, base: Type, suffix: Syntax<'_>) -> Result<Type> {
        if suffix.rule() == Rule::parameter_types {
            let params = self.inner_types(text, suffix, "a parameter", is_parameter)?;
            return self.function_type(text, base, params, suffix.child(Rule::ellipsis).is_some());
        }
        if matches!(base, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN) || text.starts_with("ptr*") {
            fail!(text, "a pointer cannot point to {}", self.shown(base));
        }
        Ok(self.cx.pointer_type(base, self.pointer_space(suffix)?))
    }

    pub(super) fn function_type(&self, at: &str, result: Type, params: Box<[Type]>, variadic: bool) -> Result<Type> {
        if matches!(self.cx.kind(result), TypeKind::Label | TypeKind::Metadata | TypeKind::Function(_)) {
            fail!(at, "a function cannot return {}", self.shown(result));
        }
        if let Some(&param) = params.iter().find(|&&param| !is_parameter(self.cx.kind(param))) {
            fail!(at, "{} cannot be a parameter", self.shown(param));
        }
        Ok(self.cx.intern_type(TypeKind::Function(FunctionType { result, params, variadic })))
    }

    fn pointer_space(&self, pointer: Syntax<'_>) -> Result<u32> {
        pointer.child(Rule::address_space).map_or(Ok(0), |space| self.address_space(space.first().text()))
    }

    /// The text between the parentheses of `addrspace`.
    pub(super) fn address_space(&self, text: &str) -> Result<u32> {
        match text.trim() {
            "\"A\"" => Ok(self.cx.layout().alloca_address_space()),
            "\"P\"" => Ok(self.cx.layout().program_address_space()),
            digits => match count(digits)? {
                space @ ..0x100_0000 => Ok(space),
                _ => fail!(digits, "an address space has at most 24 bits"),
            },
        }
    }
}

fn is_parameter(kind: &TypeKind) -> bool {
    !matches!(kind, TypeKind::Void | TypeKind::Function(_))
}

fn primitive(word: &str) -> Result<TypeKind> {
    Ok(match word {
        "void" => TypeKind::Void,
        "label" => TypeKind::Label,
        "metadata" => TypeKind::Metadata,
        "token" => TypeKind::Token,
        "x86_mmx" => TypeKind::X86Mmx,
        "x86_amx" => TypeKind::X86Amx,
        _ => match (FloatKind::from_keyword(word), word.strip_prefix('i').map(as_number)) {
            (Some(kind), _) => TypeKind::Float(kind),
            (_, Some(Some(bits @ 1..=MAX_INT_BITS))) => TypeKind::Int(bits),
            (_, Some(_)) => fail!(word, "an integer has from 1 to {MAX_INT_BITS} bits"),
            _ => fail!(word, "there is no type `{word}`"),
        },
    })
}
