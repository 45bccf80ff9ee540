//! Types.

use super::Printer;
use crate::{Type, TypeKind};

impl Printer<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) {
        match self.remembered.get(&self.remembered.types[ty]) {
            Some(text) => self.out.extend_from_slice(text),
            None => self.new_type(ty),
        }
    }

    #[cold]
    fn new_type(&mut self, ty: Type) {
        let start = self.out.len();
        match *self.cx.kind(ty) {
            TypeKind::Void => self.text("void"),
            TypeKind::Label => self.text("label"),
            TypeKind::Metadata => self.text("metadata"),
            TypeKind::Token => self.text("token"),
            TypeKind::X86Mmx => self.text("x86_mmx"),
            TypeKind::X86Amx => self.text("x86_amx"),
            TypeKind::Int(bits) => {
                self.text("i");
                self.number(bits);
            }
            TypeKind::Float(kind) => self.text(kind.keyword()),
            TypeKind::Pointer { pointee, address_space } => {
                match pointee {
                    Some(pointee) => self.ty(pointee),
                    None => self.text("ptr"),
                }
                self.address_space(" ", address_space, "");
                self.text_if(pointee.is_some(), "*");
            }
            TypeKind::Vector { element, lanes } => self.sequence("<", lanes.into(), element, ">"),
            TypeKind::ScalableVector { element, lanes } => self.sequence("<vscale x ", lanes.into(), element, ">"),
            TypeKind::Array { element, len } => self.sequence("[", len, element, "]"),
            TypeKind::Struct { ref fields, packed } => self.braced(packed, fields, Self::ty),
            TypeKind::Named { name, numbered: false } => self.name("%", self.cx.bytes(name)),
            TypeKind::Named { name, numbered: true } => {
                self.text("%");
                match self.numbers.and_then(|numbers| numbers.numbered_types.get_index_of(&ty)) {
                    Some(number) => self.number(number),
                    None => self.symbol(name),
                }
            }
            TypeKind::Function(ref function) => {
                self.ty(function.result);
                self.text(" (");
                self.list(function.params.iter().copied(), Self::ty);
                self.ellipsis(function.variadic, function.params.len());
                self.text(")");
            }
            TypeKind::Target(ref target) => {
                self.text("target(");
                self.quoted(target.name);
                for &parameter in &target.types {
                    self.text(", ");
                    self.ty(parameter);
                }
                for &parameter in &target.integers {
                    self.text(", ");
                    self.number(parameter);
                }
                self.text(")");
            }
        }
        if self.numbers.is_some() {
            self.remembered.types[ty] = self.remembered.keep(&self.out[start..]);
        }
    }

    fn sequence(&mut self, open: &str, len: u64, element: Type, close: &str) {
        self.text(open);
        self.number(len);
        self.text(" x ");
        self.ty(element);
        self.text(close);
    }

    /// The fields of a struct type or constant.
    pub(super) fn braced<T: Copy>(&mut self, packed: bool, fields: &[T], print: fn(&mut Self, T)) {
        self.text(if packed { "<{" } else { "{" });
        self.text_if(!fields.is_empty(), " ");
        self.list(fields.iter().copied(), print);
        self.text_if(!fields.is_empty(), " ");
        self.text(if packed { "}>" } else { "}" });
    }

    pub(super) fn ellipsis(&mut self, variadic: bool, after: usize) {
        self.text_if(variadic, if after == 0 { "..." } else { ", ..." });
    }

    /// `addrspace(N)` with text around it, unless it is the default.
    pub(super) fn address_space(&mut self, before: &str, space: u32, after: &str) {
        if space != 0 {
            self.text(before);
            self.text("addrspace(");
            self.number(space);
            self.text(")");
            self.text(after);
        }
    }
}
