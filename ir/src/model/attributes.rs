//! Attributes, and the signatures of calls.
//!
//! An attribute is kept by its spelling, so one that no pass knows is carried through.

use super::handle::handle;
use crate::{Context, FunctionType, Symbol, Type};

/// One attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attr {
    /// The keyword, or the text of a quoted key.
    pub key: Symbol,
    /// What follows the key.
    pub value: AttrValue,
}

/// The form of an [`Attr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttrValue {
    /// `nounwind`
    Flag,
    /// `align 4`, `dereferenceable(8)`, `alignstack=16`
    Int(u64),
    /// `byval(%T)`
    Type(Type),
    /// `memory(argmem: read)`: the text between the parentheses.
    Arguments(Symbol),
    /// `"key"="value"`. A bare `"key"` has the empty value.
    String(Symbol),
}

handle! {
    /// The interned attributes of a function, a result or a parameter, in the order written.
    AttrSet
}

handle! {
    /// The interned attribute sets of a function or a call.
    AttrList
}

handle! {
    /// The interned immediate parts of a call.
    Signature
}

impl AttrSet {
    /// No attributes.
    pub const EMPTY: Self = Self::from_index(0);
}

impl AttrList {
    /// No attributes anywhere.
    pub const EMPTY: Self = Self::from_index(0);
}

/// The contents of an [`AttrList`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AttrListData {
    /// Of the function as a whole.
    pub function: AttrSet,
    /// Of the result.
    pub result: AttrSet,
    /// Of the parameters, with no empty set at the end.
    pub params: Vec<AttrSet>,
}

impl Default for AttrListData {
    fn default() -> Self {
        Self { function: AttrSet::EMPTY, result: AttrSet::EMPTY, params: Vec::new() }
    }
}

impl AttrListData {
    /// The attributes of a parameter.
    pub fn param(&self, index: usize) -> AttrSet {
        self.params.get(index).copied().unwrap_or(AttrSet::EMPTY)
    }
}

/// The contents of a [`Signature`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SignatureData {
    /// The function type that the callee is called with.
    pub ty: Type,
    /// The calling convention as written, such as `fastcc` or `cc75`. `None` is C's.
    pub convention: Option<Symbol>,
    /// The attributes of the call site.
    pub attributes: AttrList,
    /// The tag and the number of operands of each operand bundle.
    pub bundles: Vec<(Symbol, u32)>,
}

impl SignatureData {
    /// A call of a function of this type, with C's convention and no attributes.
    pub fn plain(ty: Type) -> Self {
        Self { ty, convention: None, attributes: AttrList::EMPTY, bundles: Vec::new() }
    }
}

impl Context {
    /// Interns a set of attributes.
    pub fn intern_attrs(&self, attrs: &[Attr]) -> AttrSet {
        if attrs.is_empty() { AttrSet::EMPTY } else { AttrSet::from_index(self.tables.attr_sets.intern_slice(attrs)) }
    }

    /// The attributes of a set.
    pub fn attrs(&self, set: AttrSet) -> &[Attr] {
        self.tables.attr_sets.get(set.index())
    }

    /// The value of the attribute with this key, quoted or not.
    pub fn attr(&self, set: AttrSet, key: &str) -> Option<AttrValue> {
        self.attrs(set).iter().find(|attr| self.str(attr.key) == key).map(|attr| attr.value)
    }

    /// Whether the set has the keyword attribute `key`. A quoted key of that spelling does not count.
    pub fn has_attr(&self, set: AttrSet, key: &str) -> bool {
        self.attrs(set).iter().any(|attr| self.str(attr.key) == key && !matches!(attr.value, AttrValue::String(_)))
    }

    /// The value of `"key"="value"`.
    pub fn string_attr(&self, set: AttrSet, key: &str) -> Option<&str> {
        if let AttrValue::String(value) = self.attr(set, key)? { Some(self.str(value)) } else { None }
    }

    /// Interns a list of attribute sets.
    pub fn intern_attr_list(&self, mut list: AttrListData) -> AttrList {
        while list.params.pop_if(|set| *set == AttrSet::EMPTY).is_some() {}
        AttrList::from_index(self.tables.attr_lists.intern(list))
    }

    /// A list with only these keywords, on the function as a whole.
    pub fn function_attrs(&self, keywords: &[&str]) -> AttrList {
        let attrs: Vec<_> = keywords.iter().map(|key| Attr { key: self.symbol(key), value: AttrValue::Flag }).collect();
        self.intern_attr_list(AttrListData { function: self.intern_attrs(&attrs), ..AttrListData::default() })
    }

    /// The sets of a list.
    pub fn attr_list(&self, list: AttrList) -> &AttrListData {
        self.tables.attr_lists.get(list.index())
    }

    /// Interns a signature.
    pub fn intern_signature(&self, signature: SignatureData) -> Signature {
        Signature::from_index(self.tables.signatures.intern(signature))
    }

    /// The parts of a signature.
    #[inline]
    pub fn signature(&self, signature: Signature) -> &SignatureData {
        self.tables.signatures.get(signature.index())
    }

    /// The function type of a signature.
    pub fn signature_type(&self, signature: Signature) -> &FunctionType {
        self.as_function(self.signature(signature).ty).expect("a signature holds a function type")
    }
}
