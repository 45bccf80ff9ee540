//! The top of a module, globals, function headers and attributes.

use super::survey::{Numbers, Survey};
use super::{Code, Printer};
use crate::{
    Attr, AttrList, AttrSet, AttrValue, Const, Global, GlobalData, GlobalKind, IndexSet, Linkage, Symbol, Variable,
};

impl Printer<'_> {
    pub(super) fn header(&mut self, survey: &Survey) {
        let cx = self.cx;
        if let Some(id) = &cx.header.module_id {
            self.text(&format!("; ModuleID = '{}'\n", id.replace('\n', " ")));
        }
        let layout = cx.layout().text().filter(|text| !text.is_empty());
        let lines = [
            ("source_filename = ", cx.header.source_filename),
            ("target datalayout = ", layout.map(|text| cx.symbol(text))),
            ("target triple = ", cx.triple().filter(|text| !text.is_empty()).map(|text| cx.symbol(text))),
        ];
        for (start, value) in lines.into_iter().filter(|line| line.1.is_some()) {
            self.string_property(start, value);
            self.text("\n");
        }
        self.paragraph(&cx.header.assembly, |this, &line| this.string_property("module asm ", Some(line)));
        self.paragraph(survey.numbers.numbered_types.iter().chain(&survey.named_types), |this, &ty| {
            this.ty(ty);
            this.text(" = type ");
            match cx.struct_body(ty) {
                Some(body) => this.ty(body),
                None => this.text("opaque"),
            }
        });
        let comdats: IndexSet<Symbol> =
            cx.functions().chain(cx.variables()).filter_map(|global| cx.global(global).comdat).collect();
        for name in comdats {
            self.name("\n$", cx.bytes(name));
            self.text(" = comdat ");
            self.text(cx.header.comdats.get(&name).map_or("any", |comdat| cx.str(comdat.selection)));
            self.text("\n");
        }
    }

    fn string_property(&mut self, start: &str, value: Option<Symbol>) {
        if let Some(value) = value {
            self.text(start);
            self.quoted(value);
        }
    }

    fn linkage(&mut self, data: &GlobalData) {
        self.word((data.linkage != Linkage::External).then(|| data.linkage.keyword()));
        self.text_if(data.dso_local, "dso_local ");
        self.word(data.visibility.map(|visibility| visibility.keyword()));
        self.word(data.dll_storage.map(|storage| storage.keyword()));
    }

    /// From `section` to `align`. A variable parts them by commas, a function by spaces.
    fn placement(&mut self, data: &GlobalData, separator: &str) {
        for (word, value) in [("section ", data.section), ("partition ", data.partition)] {
            self.text_if(value.is_some(), separator);
            self.string_property(word, value);
        }
        for &extra in data.variable().map_or(&[][..], |variable| &variable.extras) {
            self.text(separator);
            self.symbol(extra);
        }
        if let Some(comdat) = data.comdat {
            self.text(separator);
            self.text("comdat");
            if data.name != Some(comdat) {
                self.name("($", self.cx.bytes(comdat));
                self.text(")");
            }
        }
        self.alignment(separator, data.align);
    }

    #[inline]
    pub(super) fn alignment(&mut self, separator: &str, align: Option<crate::Align>) {
        if let Some(align) = align {
            self.text(separator);
            self.text("align ");
            self.number(align.bytes());
        }
    }

    /// A variable, an alias or an ifunc.
    pub(super) fn data(&mut self, global: Global, starts_group: bool) {
        let data = self.cx.global(global);
        self.text_if(starts_group, "\n");
        self.global_name(global);
        self.text(" = ");
        self.text_if(data.linkage == Linkage::External && self.cx.is_declaration(global), "external ");
        self.linkage(data);
        self.word(data.thread_local.map(|model| model.keyword()));
        self.word(data.unnamed_addr.map(|unnamed| unnamed.keyword()));
        match data.kind {
            GlobalKind::Variable(ref variable) => self.variable(data, variable),
            GlobalKind::Alias(target) => self.alias("alias ", data, target),
            GlobalKind::IFunc(resolver) => self.alias("ifunc ", data, resolver),
            GlobalKind::Function(_) => {}
        }
        self.placement(data, ", ");
        self.attachments(", ", data.attachments);
        self.group(data.variable().and_then(|variable| variable.attributes).unwrap_or(AttrSet::EMPTY));
        self.text("\n");
    }

    fn variable(&mut self, data: &GlobalData, variable: &Variable) {
        self.address_space("", data.address_space, " ");
        self.text_if(variable.externally_initialized, "externally_initialized ");
        self.text(if variable.constant { "constant " } else { "global " });
        match variable.initializer {
            Some(initializer) => self.typed_constant(initializer),
            None => self.ty(data.value_type),
        }
    }

    fn alias(&mut self, keyword: &str, data: &GlobalData, target: Const) {
        self.text(keyword);
        if self.current {
            self.ty(data.value_type);
            self.text(", ");
        }
        if self.cx.as_expr(target).is_some() { self.constant(target) } else { self.typed_constant(target) }
    }

    /// Up to and with the opening brace, if there is `code`.
    pub(super) fn function_header(&mut self, global: Global, code: Option<Code<'_>>) {
        let (cx, data) = (self.cx, self.cx.global(global));
        let (Some(function), Some(ty)) = (data.function(), cx.as_function(data.value_type)) else { return };
        let attributes = cx.attr_list(function.attributes);
        self.text("\n");
        let keywords = cx.attrs(attributes.function).iter().filter(|attr| !matches!(attr.value, AttrValue::String(_)));
        if keywords.clone().next().is_some() {
            self.text("; Function Attrs:");
            keywords.for_each(|&attr| self.attribute(attr, false));
            self.text("\n");
        }
        self.text(if code.is_some() { "define" } else { "declare" });
        if code.is_none() {
            self.attachments(" ", data.attachments);
        }
        self.text(" ");
        self.linkage(data);
        self.out.pop();
        self.before_result(function.convention, function.attributes);
        self.text(" ");
        self.ty(ty.result);
        self.text(" ");
        self.global_name(global);
        self.text("(");
        self.list(ty.params.iter().enumerate(), |this, (index, &param)| {
            this.ty(param);
            this.attributes(attributes.param(index));
            let arg = crate::Arg::from_index(index);
            if let Some(code) = code.filter(|code| this.current || !code.body.name(arg).is_empty()) {
                this.local(code, " %", arg.into());
            }
        });
        self.ellipsis(ty.variadic, ty.params.len());
        self.text(")");
        data.unnamed_addr.into_iter().for_each(|unnamed| self.spaced(unnamed.keyword()));
        self.address_space(" ", data.address_space, "");
        self.group(attributes.function);
        self.placement(data, " ");
        self.string_property(" gc ", function.gc);
        for (word, value) in
            [(" prefix ", function.prefix), (" prologue ", function.prologue), (" personality ", function.personality)]
        {
            if let Some(value) = value {
                self.text(word);
                self.typed_constant(value);
            }
        }
        if code.is_some() {
            self.attachments(" ", data.attachments);
            self.text(" {");
        }
    }

    /// The calling convention and the attributes of the result, each after a space.
    #[inline]
    pub(super) fn before_result(&mut self, convention: Option<Symbol>, attributes: AttrList) {
        convention.into_iter().for_each(|convention| self.spaced(self.cx.str(convention)));
        self.attributes(self.cx.attr_list(attributes).result);
    }

    /// Each attribute, after a space.
    #[inline]
    pub(super) fn attributes(&mut self, set: AttrSet) {
        if set != AttrSet::EMPTY {
            self.cx.attrs(set).iter().for_each(|&attr| self.attribute(attr, false));
        }
    }

    /// ` #N`
    #[inline]
    pub(super) fn group(&mut self, set: AttrSet) {
        match self.numbers.filter(|_| set != AttrSet::EMPTY).and_then(|numbers| numbers.groups.get_index_of(&set)) {
            Some(number) => {
                self.text(" #");
                self.number(number);
            }
            None => self.attributes(set),
        }
    }

    fn attribute(&mut self, attr: Attr, in_group: bool) {
        let key = self.cx.str(attr.key);
        if let AttrValue::String(value) = attr.value {
            self.string_property(" ", Some(attr.key));
            return self.string_property("=", Some(value).filter(|&value| !self.cx.bytes(value).is_empty()));
        }
        self.spaced(key);
        let (open, close) = match key {
            _ if attr.value == AttrValue::Flag => return,
            "align" | "alignstack" if in_group => ("=", ""),
            "align" => (" ", ""),
            _ => ("(", ")"),
        };
        self.text(open);
        match attr.value {
            AttrValue::Int(number) => self.number(number),
            AttrValue::Type(ty) => self.ty(ty),
            AttrValue::Arguments(text) => self.symbol(text),
            AttrValue::Flag | AttrValue::String(_) => {}
        }
        self.text(close);
    }

    pub(super) fn attribute_groups(&mut self, numbers: &Numbers) {
        self.paragraph(numbers.groups.iter().enumerate(), |this, (number, &set)| {
            this.text("attributes #");
            this.number(number);
            this.text(" = {");
            this.cx.attrs(set).iter().for_each(|&attr| this.attribute(attr, true));
            this.text(" }");
        });
    }
}
