//! Global variables, aliases and the headers of functions.

use smallvec::SmallVec;

use super::attributes::arguments;
use super::numbered::as_number;
use super::{Cache, Lowering, Scope, alignment};
use crate::text::error::{Result, fail};
use crate::text::syntax::{Rule, Syntax};
use crate::{
    AttrList, AttrListData, Const, Context, DllStorage, Global, GlobalData, GlobalKind, Linkage, ThreadLocal, Type,
    TypeKind, UnnamedAddr, Variable, Visibility,
};

/// Adds each global with its name and type, so that anything can refer to it.
pub(super) fn declare<'a>(cx: &mut Context, scope: &mut Scope<'a>, cache: &mut Cache<'a>) -> Result<()> {
    for syntax in scope.globals {
        let is_named = syntax.header.rule() == Rule::function || syntax.header.first().rule() == Rule::global_name;
        let name = syntax.header.child(Rule::global_name).filter(|_| is_named).map_or("@\"\"", Syntax::text);
        let mut lowering = Lowering { cx, scope, cache };
        let mut data = lowering.declaration(syntax.header)?;
        let number = as_number(&name[1..]);
        if number.is_none() && name != "@\"\"" {
            data.name = Some(lowering.symbol(&name[1..])?);
        }
        let wanted = data.name;
        let global = cx.add_global(data);
        if cx.global(global).name != wanted {
            fail!(name, "`{name}` is defined twice");
        }
        if wanted.is_none() && !scope.numbered_globals.push(number, global) {
            fail!(name, "the numbers of globals must rise, and `{name}` comes after a higher or equal one");
        }
    }
    Ok(())
}

/// The attributes in the lists around a global's type and parameters.
fn words(header: Syntax<'_>) -> impl Iterator<Item = Syntax<'_>> {
    let is_list = |list: &Syntax<'_>| matches!(list.rule(), Rule::before_kind | Rule::before_type | Rule::trailing);
    header.children().filter(is_list).flat_map(Syntax::children)
}

/// Applies a word that any kind of global can have. Returns false if it is not one.
fn apply_word(data: &mut GlobalData, word: Syntax<'_>) -> bool {
    let text = word.text();
    if let Some(linkage) = Linkage::from_keyword(text) {
        data.linkage = linkage;
    } else if let Some(unnamed_addr) = UnnamedAddr::from_keyword(text) {
        data.unnamed_addr = Some(unnamed_addr);
    } else if let Some(visibility) = Visibility::from_keyword(text) {
        data.visibility = Some(visibility);
    } else if let Some(storage) = DllStorage::from_keyword(text) {
        data.dll_storage = Some(storage);
    } else if let Some(model) = ThreadLocal::from_keyword(text) {
        data.thread_local = Some(model);
    } else {
        data.dso_local |= text == "dso_local";
        return matches!(word.first().text(), "dso_local" | "dso_preemptable" | "default" | "addrspace");
    }
    true
}

impl<'a> Lowering<'a, '_> {
    /// What the type of a global's address depends on.
    fn declaration(&mut self, header: Syntax<'a>) -> Result<GlobalData> {
        let cx = self.cx;
        let written = header.child(Rule::ty).map(|ty| self.ty(ty)).transpose()?;
        let mut data = GlobalData::new(None, written.unwrap_or(Type::VOID), GlobalKind::Variable(Variable::default()));
        match header.child(Rule::global_kind).map(Syntax::text) {
            None => {
                let list = header.child(Rule::parameters).expect("a function has parameters");
                let params = list.children().filter(|param| param.rule() == Rule::parameter);
                let params = params.map(|param| self.ty(param.first())).collect::<Result<_>>()?;
                let ty =
                    self.function_type(header.text(), data.value_type, params, list.child(Rule::ellipsis).is_some())?;
                data = GlobalData::new_function(None, ty, AttrList::EMPTY);
                data.address_space = cx.layout().program_address_space();
            }
            Some("global" | "constant") => {
                if matches!(
                    cx.kind(data.value_type),
                    TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Token | TypeKind::Function(_)
                ) {
                    fail!(header, "a variable cannot have type {}", self.shown(data.value_type));
                }
            }
            Some(_) => {
                let pointer = cx.const_type(self.aliasee(header)?);
                let Some(address_space) = cx.address_space(pointer) else { fail!(header, "an alias needs an address") };
                data.address_space = address_space;
                // LLVM 3.7 writes only the aliasee.
                if header.children().filter(|part| matches!(part.rule(), Rule::ty | Rule::aliasee)).count() == 1 {
                    data.value_type = cx.pointee(pointer).unwrap_or(Type::I8);
                }
            }
        }
        if let Some(space) = words(header).find(|word| word.first().text() == "addrspace").and_then(arguments) {
            data.address_space = self.address_space(space)?;
        }
        Ok(data)
    }

    fn aliasee(&mut self, header: Syntax<'a>) -> Result<Const> {
        if let Some(aliasee) = header.child(Rule::aliasee) {
            return self.expression(aliasee.first());
        }
        let mut parts = header.children().skip_while(|part| part.rule() != Rule::ty);
        match (parts.next(), parts.next(), parts.next()) {
            (_, Some(ty), Some(value)) | (Some(ty), Some(value), _) if ty.rule() == Rule::ty && !is_detail(value) => {
                let ty = self.ty(ty)?;
                self.constant(ty, value)
            }
            _ => fail!(header, "an alias needs an address"),
        }
    }

    /// All of a declared global but its body.
    pub(super) fn global(&mut self, global: Global) -> Result<GlobalData> {
        let header = self.scope.globals[global.index()].header;
        let mut data = self.cx.global(global).clone();
        match header.child(Rule::global_kind).map(Syntax::text) {
            None => self.function(header, &mut data)?,
            Some(kind @ ("global" | "constant")) => self.variable(header, kind == "constant", &mut data)?,
            Some(kind) => {
                let target = self.aliasee(header)?;
                data.kind = if kind == "alias" { GlobalKind::Alias(target) } else { GlobalKind::IFunc(target) };
                for word in words(header) {
                    if !apply_word(&mut data, word) {
                        fail!(word, "an alias cannot be `{}`", word.text());
                    }
                }
            }
        }
        for part in header.children() {
            match part.rule() {
                Rule::property => self.property(part, &mut data)?,
                Rule::alignment => data.align = alignment(part.first().text())?,
                _ => {}
            }
        }
        data.attachments = self.attachments(header.children().filter(|part| part.rule() == Rule::attachment), None)?;
        Ok(data)
    }

    fn variable(&mut self, header: Syntax<'a>, constant: bool, data: &mut GlobalData) -> Result<()> {
        let mut variable = Variable { constant, ..Variable::default() };
        let mut is_declaration = false;
        for word in header.child(Rule::before_kind).into_iter().flat_map(Syntax::children) {
            is_declaration |= matches!(word.text(), "external" | "extern_weak");
            variable.externally_initialized |= word.text() == "externally_initialized";
            if !apply_word(data, word) && word.text() != "externally_initialized" {
                fail!(word, "a variable cannot be `{}`", word.text());
            }
        }
        let initializer = header.children().skip_while(|part| part.rule() != Rule::ty).nth(1);
        match initializer.filter(|&part| !is_detail(part)) {
            Some(value) if is_declaration => fail!(value, "an `external` variable has no initializer"),
            Some(value) if matches!(value.rule(), Rule::ty | Rule::aliasee) => fail!(value, "expected an initializer"),
            Some(value) => variable.initializer = Some(self.constant(data.value_type, value)?),
            None if is_declaration => {}
            None => fail!(header, "this variable needs an initializer, or `external`"),
        }
        let extras = header.children().filter(|part| part.rule() == Rule::word);
        variable.extras = extras.map(|word| self.cx.symbol(word.text())).collect();
        variable.attributes =
            header.child(Rule::trailing).map(|list| self.qualifiers(Some(list))).transpose()?.map(|it| it.attrs);
        data.kind = GlobalKind::Variable(variable);
        Ok(())
    }

    fn function(&mut self, header: Syntax<'a>, data: &mut GlobalData) -> Result<()> {
        let mut unclaimed = |rule: Rule| -> Result<SmallVec<[Syntax<'a>; 8]>> {
            let mut rest = SmallVec::new();
            for word in header.children().filter(|list| list.rule() == rule).flat_map(Syntax::children) {
                // Before the type, `align` describes the result.
                if let (Rule::trailing, "align", Some(bytes)) = (rule, word.first().text(), word.child(Rule::count)) {
                    data.align = alignment(bytes.text())?;
                } else if !apply_word(data, word) {
                    rest.push(word);
                }
            }
            Ok(rest)
        };
        let leading = self.sort_qualifiers(unclaimed(Rule::before_type)?.into_iter())?;
        let trailing = self.sort_qualifiers(unclaimed(Rule::trailing)?.into_iter())?;
        let params = header.child(Rule::parameters).into_iter().flat_map(Syntax::children);
        let params = params.map(|param| Ok(self.qualifiers(param.child(Rule::before_value))?.attrs));
        let list =
            AttrListData { function: trailing.attrs, result: leading.attrs, params: params.collect::<Result<_>>()? };
        if let Some(function) = data.function_mut() {
            function.convention = leading.convention;
            function.attributes = self.cx.intern_attr_list(list);
        }
        Ok(())
    }

    fn property(&mut self, property: Syntax<'a>, data: &mut GlobalData) -> Result<()> {
        let mut parts = property.children();
        let word = parts.expect().text();
        let string = parts.accept(Rule::string).map(|string| self.symbol(string.text())).transpose()?;
        let constant = property.child(Rule::ty).map(|_| self.typed_constant(&mut parts)).transpose()?;
        match (word, &mut data.kind) {
            ("section", _) if string.is_some() => data.section = string,
            ("partition", _) if string.is_some() => data.partition = string,
            ("comdat", _) if string.is_none() && constant.is_none() => {
                data.comdat = parts.next().map(|name| self.symbol(&name.text()[1..])).transpose()?.or(data.name);
                if !data.comdat.is_some_and(|name| self.cx.header.comdats.contains_key(&name)) {
                    fail!(property, "this comdat is not defined");
                }
            }
            ("code_model", GlobalKind::Variable(variable)) => {
                variable.extras.insert(0, self.cx.symbol(property.text()))
            }
            ("gc", GlobalKind::Function(function)) if string.is_some() => function.gc = string,
            ("prefix", GlobalKind::Function(function)) if constant.is_some() => function.prefix = constant,
            ("prologue", GlobalKind::Function(function)) if constant.is_some() => function.prologue = constant,
            ("personality", GlobalKind::Function(function)) if constant.is_some() => function.personality = constant,
            _ => fail!(property, "`{word}` does not belong here, or lacks its value"),
        }
        Ok(())
    }
}

/// Whether a part of a global is one of those that follow its value.
fn is_detail(part: Syntax<'_>) -> bool {
    matches!(part.rule(), Rule::alignment | Rule::attachment | Rule::property | Rule::word | Rule::trailing)
}
