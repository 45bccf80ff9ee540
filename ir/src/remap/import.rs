//! Carries IR from one module into another.

use rustc_hash::FxHashMap;

use super::walk::{Leaves, Walk};
use crate::{
    Access, Attr, AttrList, AttrListData, AttrSet, AttrValue, Body, Const, Context, Editor, FunctionType, Global,
    GlobalData, GlobalKind, HandleMap, InstData, Md, Node, Op, Schema, SchemaData, SignatureData, Symbol, TargetType,
    Type, TypeKind,
};

/// Translates the handles of a source context into those of one destination, which each method takes as `to`.
///
/// Named structs with the same name (a numeric suffix aside) and the same fields become one; a clash gets a suffix.
/// Give every global its meaning with [`Importer::map_global`] before importing anything that may use it: one that has
/// none becomes `null` in metadata and `undef` elsewhere.
pub struct Importer<'s> {
    source: &'s Context,
    walk: Walk<Foreign>,
}

impl<'s> Importer<'s> {
    /// An importer from `source`.
    pub fn new(source: &'s Context) -> Self {
        Self { source, walk: Walk::default() }
    }

    /// Says which address of the destination a global of the source is.
    pub fn map_global(&mut self, global: Global, address: Const) {
        self.walk.leaves.globals[global] = Some(address);
    }

    /// A type.
    pub fn ty(&mut self, to: &Context, ty: Type) -> Type {
        self.walk.between(self.source, to).ty(ty)
    }

    /// A constant.
    pub fn constant(&mut self, to: &Context, constant: Const) -> Const {
        self.walk.between(self.source, to).constant(constant)
    }

    /// A metadata node, with all that it leads to.
    pub fn node(&mut self, to: &Context, node: Node) -> Node {
        self.walk.between(self.source, to).node(node)
    }

    /// An operand of a metadata node.
    pub fn md(&mut self, to: &Context, md: Md) -> Md {
        self.walk.between(self.source, to).md(md)
    }

    /// An instruction, but for its operands.
    pub fn inst_data(&mut self, to: &Context, data: InstData) -> InstData {
        self.walk.between(self.source, to).inst_data(data)
    }

    /// A global as it can be added before the others are mapped: its constants are `undef`, and it has no metadata.
    pub fn declaration(&mut self, to: &Context, global: Global) -> GlobalData {
        let mut data = self.properties(to, global);
        data.attachments = crate::Attachments::EMPTY;
        data.constants_mut().for_each(|old| *old = to.const_undef(self.ty(to, self.source.const_type(*old))));
        data
    }

    /// All of a global but its body.
    pub fn definition(&mut self, to: &Context, global: Global) -> GlobalData {
        let mut data = self.properties(to, global);
        self.walk.between(self.source, to).contents(&mut data);
        data
    }

    /// A copy of a body for `function`, a function of the destination. Its instructions and blocks keep their handles.
    pub fn body(&mut self, to: &Context, body: &Body, function: Global) -> Body {
        let mut copy = body.copy_for(to, function);
        self.walk.between(self.source, to).body(&mut Editor::new(to, &mut copy));
        copy
    }

    /// A global whose constants and attachments are still those of the source.
    fn properties(&mut self, to: &Context, global: Global) -> GlobalData {
        let source = self.source;
        let mut data = source.global(global).clone();
        let symbol = |symbol: &mut Symbol| *symbol = to.symbol(source.bytes(*symbol));
        [&mut data.name, &mut data.section, &mut data.partition, &mut data.comdat]
            .into_iter()
            .flatten()
            .for_each(symbol);
        data.value_type = self.ty(to, data.value_type);
        match &mut data.kind {
            GlobalKind::Variable(variable) => {
                variable.extras.iter_mut().for_each(symbol);
                variable.attributes = variable.attributes.map(|set| self.walk.leaves.attrs(source, to, set));
            }
            GlobalKind::Function(function) => {
                [&mut function.convention, &mut function.gc].into_iter().flatten().for_each(symbol);
                function.attributes = self.walk.leaves.attr_list(source, to, function.attributes);
            }
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {}
        }
        data
    }
}

#[derive(Default)]
struct Foreign {
    globals: HandleMap<Global, Option<Const>>,
    types: HandleMap<Type, Option<Type>>,
    ops: FxHashMap<Op, Op>,
    /// Structs of the source whose counterparts still lack their fields.
    undefined: Vec<Type>,
}

impl Leaves for Foreign {
    const STAYS_IN_CONTEXT: bool = false;

    fn global(&self, _: &Context, global: Global) -> Option<Const> {
        self.globals[global]
    }

    fn ty(&mut self, source: &Context, to: &Context, ty: Type) -> Type {
        let mapped = self.shallow_type(source, to, ty);
        while let Some(named) = self.undefined.pop() {
            if let (Some(body), Some(counterpart)) = (source.struct_body(named), self.types[named]) {
                to.define_struct(counterpart, self.shallow_type(source, to, body));
            }
        }
        mapped
    }

    fn op(&mut self, source: &Context, to: &Context, op: Op) -> Op {
        if let Some(&known) = self.ops.get(&op) {
            return known;
        }
        let symbol = |symbol: Symbol| to.symbol(source.bytes(symbol));
        let access = |access: Access| {
            let scope = source.sync_scope_name(access.scope).and_then(|name| to.sync_scope(symbol(name)));
            Access { scope: scope.unwrap_or_default(), ..access }
        };
        let mut mapped = op;
        match &mut mapped {
            Op::Gep(ty) | Op::Alloca { allocated: ty, .. } => *ty = self.ty(source, to, *ty),
            Op::ExtractValue(indices) | Op::InsertValue(indices) => {
                *indices = to.intern_indices(source.indices(*indices))
            }
            Op::Load(old) | Op::Store(old) | Op::Fence(old) | Op::CmpXchg(old, _) | Op::AtomicRmw(_, old) => {
                *old = access(*old)
            }
            Op::Call(signature) | Op::Invoke(signature) | Op::CallBr(signature) | Op::DebugCall(signature) => {
                let old = source.signature(*signature);
                *signature = to.intern_signature(SignatureData {
                    ty: self.ty(source, to, old.ty),
                    convention: old.convention.map(symbol),
                    attributes: self.attr_list(source, to, old.attributes),
                    bundles: old.bundles.iter().map(|&(tag, count)| (symbol(tag), count)).collect(),
                });
            }
            _ => {}
        }
        self.ops.insert(op, mapped);
        mapped
    }

    fn schema(&mut self, source: &Context, to: &Context, schema: Schema) -> Schema {
        let (old, symbol) = (source.schema(schema), |symbol: Symbol| to.symbol(source.bytes(symbol)));
        to.intern_schema(SchemaData { kind: symbol(old.kind), keys: old.keys.iter().copied().map(symbol).collect() })
    }
}

impl Foreign {
    fn attrs(&mut self, source: &Context, to: &Context, set: AttrSet) -> AttrSet {
        let symbol = |symbol: Symbol| to.symbol(source.bytes(symbol));
        let attrs = source.attrs(set).iter().map(|attr| Attr {
            key: symbol(attr.key),
            value: match attr.value {
                AttrValue::Type(ty) => AttrValue::Type(self.ty(source, to, ty)),
                AttrValue::Arguments(text) => AttrValue::Arguments(symbol(text)),
                AttrValue::String(text) => AttrValue::String(symbol(text)),
                plain => plain,
            },
        });
        to.intern_attrs(&attrs.collect::<Vec<_>>())
    }

    fn attr_list(&mut self, source: &Context, to: &Context, list: AttrList) -> AttrList {
        let (old, mut set) = (source.attr_list(list), |set| self.attrs(source, to, set));
        let (function, result) = (set(old.function), set(old.result));
        to.intern_attr_list(AttrListData { function, result, params: old.params.iter().copied().map(set).collect() })
    }

    /// Maps a type without entering named structs, whose fields may lead anywhere.
    fn shallow_type(&mut self, source: &Context, to: &Context, ty: Type) -> Type {
        if let Some(known) = self.types[ty] {
            return known;
        }
        let parts: Vec<Type> = source.contained_types(ty).map(|part| self.shallow_type(source, to, part)).collect();
        let mapped = match *source.kind(ty) {
            TypeKind::Named { name, numbered } => {
                return self.counterpart(source, to, ty, source.bytes(name), numbered);
            }
            TypeKind::Pointer { address_space, .. } => {
                to.pointer_type(parts.first().copied().unwrap_or(Type::I8), address_space)
            }
            TypeKind::Vector { lanes, .. } => to.vector_type(parts[0], lanes),
            TypeKind::Array { len, .. } => to.array_type(parts[0], len),
            ref other => to.intern_type(match *other {
                TypeKind::ScalableVector { lanes, .. } => TypeKind::ScalableVector { element: parts[0], lanes },
                TypeKind::Struct { packed, .. } => TypeKind::Struct { fields: parts.into(), packed },
                TypeKind::Function(FunctionType { variadic, .. }) => {
                    TypeKind::Function(FunctionType { result: parts[0], params: parts[1..].into(), variadic })
                }
                TypeKind::Target(ref target) => {
                    let name = to.symbol(source.bytes(target.name));
                    TypeKind::Target(Box::new(TargetType {
                        name,
                        types: parts.into(),
                        integers: target.integers.clone(),
                    }))
                }
                ref plain => plain.clone(),
            }),
        };
        self.types[ty] = Some(mapped);
        mapped
    }

    /// The first struct of this name, or with a suffix, that is still opaque or has the same fields.
    fn counterpart(&mut self, source: &Context, to: &Context, ty: Type, name: &[u8], numbered: bool) -> Type {
        let named = |name: &[u8]| to.intern_type(TypeKind::Named { name: to.symbol(name), numbered });
        let base = named(without_suffix(name));
        let suffixed = (0..).map(|number| named(&[name, format!(".{number}").as_bytes()].concat()));
        let mut candidates = to.struct_body(base).map(|_| base).into_iter().chain([named(name)]).chain(suffixed);
        loop {
            let candidate = candidates.next().expect("suffixes never run out");
            let is_promised = self.undefined.iter().any(|&other| self.types[other] == Some(candidate));
            if let Some(pairs) = self.unify(source, to, ty, candidate).filter(|_| !is_promised) {
                for (from, same) in pairs {
                    self.types[from] = Some(same);
                    self.undefined.extend(to.struct_body(same).is_none().then_some(from));
                }
                return candidate;
            }
        }
    }

    /// The named structs that must be paired for two types to be the same, if they can be.
    fn unify(&self, source: &Context, to: &Context, from: Type, same: Type) -> Option<crate::IndexMap<Type, Type>> {
        let mut pairs = crate::IndexMap::default();
        let (mut pending, mut seen) = (vec![(from, same)], rustc_hash::FxHashSet::default());
        while let Some((left, right)) = pending.pop() {
            use TypeKind::*;
            if let Some(known) = self.types[left].or_else(|| pairs.get(&left).copied()) {
                if known != right {
                    return None;
                }
                continue;
            }
            let alike = match (source.kind(left), to.kind(right)) {
                _ if !seen.insert((left, right)) => continue,
                (&Named { name: ours, .. }, &Named { name: theirs, .. }) => {
                    pairs.insert(left, right);
                    pending.extend(source.struct_body(left).zip(to.struct_body(right)));
                    left == from || without_suffix(source.bytes(ours)) == without_suffix(to.bytes(theirs))
                }
                (Pointer { address_space: a, .. }, Pointer { address_space: b, .. }) => a == b,
                (Vector { lanes: a, .. }, Vector { lanes: b, .. }) => a == b,
                (ScalableVector { lanes: a, .. }, ScalableVector { lanes: b, .. }) => a == b,
                (Array { len: a, .. }, Array { len: b, .. }) => a == b,
                (Struct { fields: a, packed: p }, Struct { fields: b, packed: q }) => a.len() == b.len() && p == q,
                (Function(a), Function(b)) => a.params.len() == b.params.len() && a.variadic == b.variadic,
                (Target(a), Target(b)) => {
                    source.bytes(a.name) == to.bytes(b.name)
                        && a.integers == b.integers
                        && a.types.len() == b.types.len()
                }
                (a, b) => a == b,
            };
            if !alike {
                return None;
            }
            pending.extend(source.contained_types(left).zip(to.contained_types(right)));
        }
        Some(pairs)
    }
}

/// A name without the `.N` that settled a clash.
fn without_suffix(name: &[u8]) -> &[u8] {
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    name[..name.len() - digits].strip_suffix(b".").filter(|_| digits > 0).unwrap_or(name)
}
