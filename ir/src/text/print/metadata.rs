//! Metadata.

use super::Printer;
use super::survey::is_inline;
use crate::text::escape::hex_escape;
use crate::{Attachments, Md, Node, Symbol};

impl Printer<'_> {
    /// An operand. A string has `string_sigil` before it: a specialised node's have none.
    pub(super) fn metadata(&mut self, operand: Md, string_sigil: &str) {
        match operand {
            Md::Null => self.text("null"),
            Md::String(text) => {
                self.text(string_sigil);
                self.quoted(text);
            }
            Md::Const(constant) => self.typed_constant(constant),
            Md::Node(node) => self.node(node),
            Md::Int(number) => self.number(number),
            Md::Word(word) => self.symbol(word),
        }
    }

    #[inline]
    pub(super) fn node(&mut self, node: Node) {
        match self.numbers.and_then(|numbers| numbers.nodes[node].checked_sub(1)) {
            Some(number) => {
                self.text("!");
                self.number(number);
            }
            None if is_inline(self.cx, node) => self.node_contents(node),
            None => self.text("!..."),
        }
    }

    pub(super) fn node_definition(&mut self, node: Node) {
        self.node(node);
        self.text(if self.cx.node(node).distinct { " = distinct " } else { " = " });
        self.node_contents(node);
        self.text("\n");
    }

    fn node_contents(&mut self, node: Node) {
        let (cx, data) = (self.cx, self.cx.node(node));
        let schema = data.schema.map(|schema| cx.schema(schema));
        let Some(schema) = schema.filter(|schema| !cx.str(schema.kind).is_empty()) else {
            self.text(if data.schema.is_some() { "{" } else { "!{" });
            self.list(&data.operands, |this, &operand| this.metadata(operand, "!"));
            return self.text("}");
        };
        self.text("!");
        self.symbol(schema.kind);
        self.text("(");
        self.list(data.operands.iter().enumerate(), |this, (index, &operand)| {
            let key = schema.keys.get(index).map(|&key| cx.str(key));
            if let Some(key) = key {
                this.text(key);
                this.text(": ");
            }
            this.metadata(operand, if key.is_some_and(is_metadata_field) { "!" } else { "" });
        });
        self.text(")");
    }

    fn kind_name(&mut self, name: Symbol) {
        self.text("!");
        for (index, &byte) in self.cx.bytes(name).iter().enumerate() {
            if byte.is_ascii_alphabetic() || b"-$._".contains(&byte) || index > 0 && byte.is_ascii_digit() {
                self.out.push(byte);
            } else {
                self.out.extend(hex_escape(byte));
            }
        }
    }

    #[inline]
    pub(super) fn attachments(&mut self, separator: &str, list: Attachments) {
        for &(kind, node) in self.cx.attachments(list) {
            self.text(separator);
            self.kind_name(kind);
            self.text(" ");
            self.node(node);
        }
    }

    pub(super) fn named_metadata(&mut self) {
        self.paragraph(&self.cx.named_metadata, |this, (&name, nodes)| {
            this.kind_name(name);
            this.text(" = !{");
            this.list(nodes.iter().copied(), Self::node);
            this.text("}");
        });
    }
}

/// Whether a field holds any metadata, so that a string in it is written `!"text"`.
fn is_metadata_field(key: &str) -> bool {
    matches!(key, "scope" | "baseType" | "type" | "containingType" | "vtableHolder" | "entity" | "extraData" | "value")
}
