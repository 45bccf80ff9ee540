//! Interned byte strings: global names, attribute keys, metadata strings.

use super::handle::handle;
use crate::Context;

handle! {
    /// An interned string of bytes, with no escapes and no sigil.
    Symbol
}

pub(super) struct SymbolData {
    text: Box<str>,
    /// Set when the bytes are not UTF-8, and `text` only approximates them.
    exact: Option<Box<[u8]>>,
}

impl SymbolData {
    fn new(bytes: &[u8]) -> Self {
        match std::str::from_utf8(bytes) {
            Ok(text) => Self { text: text.into(), exact: None },
            Err(_) => Self { text: String::from_utf8_lossy(bytes).into(), exact: Some(bytes.into()) },
        }
    }

    fn bytes(&self) -> &[u8] {
        self.exact.as_deref().unwrap_or(self.text.as_bytes())
    }
}

impl Context {
    /// Interns a string.
    pub fn symbol(&self, text: impl AsRef<[u8]>) -> Symbol {
        let symbols = &self.tables.symbols;
        Symbol::from_index(symbols.intern_with(text.as_ref(), |data, bytes| data.bytes() == *bytes, SymbolData::new))
    }

    /// The symbol for a string, if it was ever interned.
    pub fn find_symbol(&self, text: impl AsRef<[u8]>) -> Option<Symbol> {
        let bytes = text.as_ref();
        self.tables.symbols.find(bytes, |data| data.bytes() == bytes).map(Symbol::from_index)
    }

    /// A symbol's exact bytes. Use these to derive one name from another.
    #[inline]
    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        self.tables.symbols.get(symbol.index()).bytes()
    }

    /// A symbol as text, for matching and for messages. Bytes that are not UTF-8 show as U+FFFD.
    #[inline]
    pub fn str(&self, symbol: Symbol) -> &str {
        &self.tables.symbols.get(symbol.index()).text
    }
}
