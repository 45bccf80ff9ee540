//! The copies of generic functions: one for each function and list of tables.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use waveopt_ir::generics::without_casts;
use waveopt_ir::text::const_text;
use waveopt_ir::{
    Arg, AttrList, AttrListData, Body, Const, Context, Editor, Flags, FunctionType, Global, GlobalData, Linkage,
    Module, TypeKind, Value, remap,
};

use super::tables::{Tables, applied_name, label, recast};
use crate::util::clone::Cloner;

/// For each parameter of a function, the table that it is bound to, if any. There is no `None` at the end.
pub(super) type Bindings = Vec<Option<Const>>;

#[derive(Default)]
pub(super) struct Instances {
    by_request: FxHashMap<(Global, Bindings), Global>,
    /// The generic and the bindings of each instance.
    origins: FxHashMap<Global, (Global, Bindings)>,
}

impl Instances {
    pub fn count(&self) -> usize {
        self.origins.len()
    }

    /// The function that an instance is a copy of, or else the function itself.
    pub fn generic_of(&self, function: Global) -> Global {
        self.origins.get(&function).map_or(function, |origin| origin.0)
    }

    /// `function` with some parameters bound, and whether it is new. A new one is only declared, until [`Self::fill`].
    pub fn request(
        &mut self,
        cx: &mut Context,
        tables: &Tables,
        function: Global,
        bindings: &[Option<Const>],
    ) -> (Global, bool) {
        // Binding in two steps gives the same instance as binding in one.
        let (generic, mut all) = self.origins.get(&function).cloned().unwrap_or((function, Vec::new()));
        let mut more = bindings.iter().map(|table| table.map(|table| without_casts(cx, table)));
        all.iter_mut().filter(|table| table.is_none()).for_each(|table| *table = more.next().flatten());
        all.extend(more);
        while all.pop_if(|table| table.is_none()).is_some() {}
        if all.is_empty() {
            return (generic, false);
        }
        let request = (generic, all);
        if let Some(&instance) = self.by_request.get(&request) {
            return (instance, false);
        }
        let data = declaration(cx, tables, generic, &request.1);
        let is_same = |&known: &Global| {
            let known = cx.global(known);
            known.linkage == Linkage::LinkOnceOdr
                && (known.linkage, known.value_type) == (data.linkage, data.value_type)
        };
        let known = data.name.and_then(|name| cx.find_global(cx.bytes(name))).filter(is_same);
        let instance = known.unwrap_or_else(|| cx.add_global(data));
        self.by_request.insert(request.clone(), instance);
        self.origins.insert(instance, request);
        (instance, known.is_none())
    }

    /// Gives a new instance its body.
    pub fn fill(&self, module: &mut Module, instance: Global) {
        let Some((generic, bindings)) = self.origins.get(&instance) else { return };
        let (cx, Some(source)) = (&module.cx, module.body(*generic)) else { return };
        let mut free = (0..).map(|index| Value::from(Arg::from_index(index)));
        let argument = |arg: Arg| match bindings.get(arg.index()).copied().flatten() {
            Some(table) => Some(recast(cx, table, source.value_type(cx, arg)).into()),
            None => free.next(),
        };
        let args: Vec<Value> = source.args().filter_map(argument).collect();
        let mut body = Body::new(cx, instance);
        let mut ed = Editor::new(cx, &mut body);
        Cloner::new(source, &args, "").copy_into_empty(&mut ed, &mut ());
        let attachments = remap::fork_debug_scopes(&mut ed, cx.global(*generic).attachments);
        module.cx.global_mut(instance).attachments = attachments;
        module.set_body(body);
    }
}

/// Whether copies of a body with fewer parameters can stand for it.
pub(super) fn can_copy(cx: &Context, body: &Body) -> bool {
    let data = cx.global(body.function());
    // A naked function finds its arguments by position, and `llvm.localrecover` names the original's frame.
    let exports_frame = |inst| body.callee(cx, inst).is_some_and(|callee| cx.global_name(callee) == "llvm.localescape");
    !data.linkage.is_interposable()
        && !cx.has_attr(cx.attrs_of(body.function()), "naked")
        && !body.insts(body.entry()).any(exports_frame)
        && cx.as_function(data.value_type).is_some_and(|ty| !ty.variadic)
        && body.addressed_blocks().is_empty()
        && !body.all_insts().any(|inst| body.inst(inst).flags.contains(Flags::MUST_TAIL))
}

/// The items whose positions are not bound.
pub(super) fn unbound<T: Copy>(items: &[T], bindings: &[Option<Const>]) -> impl Iterator<Item = T> {
    items
        .iter()
        .enumerate()
        .filter(|(index, _)| bindings.get(*index).is_none_or(Option::is_none))
        .map(|(_, &item)| item)
}

pub(super) fn unbound_attributes(cx: &Context, list: AttrList, bindings: &[Option<Const>]) -> AttrList {
    let list = cx.attr_list(list);
    // These say that only the arguments' memory is read, or count the arguments.
    let holds = |attr: &&waveopt_ir::Attr| !matches!(cx.str(attr.key), "memory" | "argmemonly" | "allocsize");
    let function = cx.intern_attrs(&cx.attrs(list.function).iter().filter(holds).copied().collect::<Vec<_>>());
    cx.intern_attr_list(AttrListData {
        function,
        result: list.result,
        params: unbound(&list.params, bindings).collect(),
    })
}

/// An instance is named after its generic and its tables. Where those mean the same in every module, so does it.
fn declaration(cx: &Context, tables: &Tables, generic: Global, bindings: &[Option<Const>]) -> GlobalData {
    let identity = |table: Const| tables.identity(cx.as_global(table)?);
    let name = |table: &Option<Const>| match *table {
        None => Cow::from(&b"_"[..]),
        Some(table) => match (identity(table), cx.as_global(table)) {
            (Some(identity), _) => label(cx, identity).into(),
            (_, Some(global)) => cx.global_name(global).as_bytes().into(),
            _ => const_text(cx, table).into_bytes().into(),
        },
    };
    let source = cx.global(generic);
    let name =
        applied_name(source.name.map_or(&[], |name| cx.bytes(name)), &bindings.iter().map(name).collect::<Vec<_>>());
    let ty = cx.as_function(source.value_type).expect("a generic is a function");
    let ty = FunctionType { params: unbound(&ty.params, bindings).collect(), ..*ty };
    let is_shared = !source.linkage.is_local() && bindings.iter().flatten().all(|&table| identity(table).is_some());
    let mut data = GlobalData {
        linkage: if is_shared { Linkage::LinkOnceOdr } else { Linkage::Internal },
        address_space: source.address_space,
        ..GlobalData::new(Some(cx.symbol(name)), cx.intern_type(TypeKind::Function(ty)), source.kind.clone())
    };
    if let Some(function) = data.function_mut() {
        function.attributes = unbound_attributes(cx, function.attributes, bindings);
    }
    data
}
