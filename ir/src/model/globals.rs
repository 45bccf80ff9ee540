//! Global variables, functions and aliases.

use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::arena::Arena;
use super::handle::handle;
use super::keyword::keywords;
use crate::{Align, Attachments, AttrList, AttrSet, Const, ConstKind, Context, Signature, SignatureData, Symbol, Type};

handle! {
    /// A global variable, function or alias of one module. [`Context::globals`] gives their order.
    Global
}

keywords! {
    /// How a symbol is linked.
    #[derive(Default)]
    Linkage {
        #[default]
        External = "external",
        Private = "private", Internal = "internal", AvailableExternally = "available_externally",
        LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr",
        Common = "common", Appending = "appending", ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// Whether no other module can see the symbol.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether an unused definition may be deleted.
    pub fn is_discardable(self) -> bool {
        self.is_local() || matches!(self, Self::AvailableExternally | Self::LinkOnce | Self::LinkOnceOdr)
    }

    /// Whether linking may put a definition with other contents in its place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::LinkOnce | Self::Weak | Self::Common | Self::ExternWeak)
    }
}

keywords! {
    /// A visibility other than the default.
    Visibility { Hidden = "hidden", Protected = "protected" }
}

keywords! {
    /// Which side of a DLL a symbol is on.
    DllStorage { Import = "dllimport", Export = "dllexport" }
}

keywords! {
    /// Where a global's address does not matter.
    UnnamedAddr { Everywhere = "unnamed_addr", InModule = "local_unnamed_addr" }
}

keywords! {
    /// A thread-local storage model.
    ThreadLocal {
        GeneralDynamic = "thread_local", LocalDynamic = "thread_local(localdynamic)",
        InitialExec = "thread_local(initialexec)", LocalExec = "thread_local(localexec)",
    }
}

/// A global. Its name, value type and address space are fixed once it is in a module, but for [`Context::rename`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GlobalData {
    /// `None` for a numbered global.
    pub name: Option<Symbol>,
    /// The type of the contents: a function type for a function.
    pub value_type: Type,
    /// The address space of its address.
    pub address_space: u32,
    /// What kind of global it is.
    pub kind: GlobalKind,
    /// How it is linked.
    pub linkage: Linkage,
    /// `dso_local`, as written.
    pub dso_local: bool,
    /// Its visibility.
    pub visibility: Option<Visibility>,
    /// Its DLL storage class.
    pub dll_storage: Option<DllStorage>,
    /// Its thread-local model.
    pub thread_local: Option<ThreadLocal>,
    /// Whether its address matters.
    pub unnamed_addr: Option<UnnamedAddr>,
    /// Its section.
    pub section: Option<Symbol>,
    /// Its partition.
    pub partition: Option<Symbol>,
    /// The name of its comdat.
    pub comdat: Option<Symbol>,
    /// Its alignment.
    pub align: Option<Align>,
    /// Its metadata, `!dbg` included.
    pub attachments: Attachments,
}

/// What only one kind of global has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    /// A variable or a constant.
    Variable(Variable),
    /// A function.
    Function(Function),
    /// Another name for this address.
    Alias(Const),
    /// A function that this resolver chooses at load time.
    IFunc(Const),
}

/// What only a variable has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Variable {
    /// `constant` instead of `global`.
    pub constant: bool,
    /// `externally_initialized`
    pub externally_initialized: bool,
    /// `None` for a declaration.
    pub initializer: Option<Const>,
    /// The attribute group after it.
    pub attributes: Option<AttrSet>,
    /// Properties that no pass reads, as written: `code_model "small"`, `no_sanitize_address`.
    pub extras: Vec<Symbol>,
}

/// What only a function has. The module holds its body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// The calling convention as written. `None` is C's.
    pub convention: Option<Symbol>,
    /// Its attributes.
    pub attributes: AttrList,
    /// Its garbage collector.
    pub gc: Option<Symbol>,
    /// Its prefix data.
    pub prefix: Option<Const>,
    /// Its prologue data.
    pub prologue: Option<Const>,
    /// Its exception personality.
    pub personality: Option<Const>,
}

impl GlobalData {
    /// An external global with no further properties.
    pub fn new(name: Option<Symbol>, value_type: Type, kind: GlobalKind) -> Self {
        Self {
            name,
            value_type,
            address_space: 0,
            kind,
            linkage: Linkage::External,
            dso_local: false,
            visibility: None,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            section: None,
            partition: None,
            comdat: None,
            align: None,
            attachments: Attachments::EMPTY,
        }
    }

    /// An external function of type `ty`.
    pub fn new_function(name: Option<Symbol>, ty: Type, attributes: AttrList) -> Self {
        let function =
            Function { convention: None, attributes, gc: None, prefix: None, prologue: None, personality: None };
        Self::new(name, ty, GlobalKind::Function(function))
    }

    /// Its parts as a variable.
    pub fn variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    /// Its parts as a variable, to change.
    pub fn variable_mut(&mut self) -> Option<&mut Variable> {
        if let GlobalKind::Variable(variable) = &mut self.kind { Some(variable) } else { None }
    }

    /// Its parts as a function.
    pub fn function(&self) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    /// Its parts as a function, to change.
    pub fn function_mut(&mut self) -> Option<&mut Function> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    /// The constants that it holds: an initializer, an aliasee, a personality.
    pub fn constants(&self) -> impl Iterator<Item = Const> + use<> {
        let constants = match &self.kind {
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Function(function) => [function.prefix, function.prologue, function.personality],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None, None],
        };
        constants.into_iter().flatten()
    }

    /// The constants that it holds, to change.
    pub fn constants_mut(&mut self) -> impl Iterator<Item = &mut Const> {
        let constants = match &mut self.kind {
            GlobalKind::Variable(variable) => [variable.initializer.as_mut(), None, None],
            GlobalKind::Function(f) => [f.prefix.as_mut(), f.prologue.as_mut(), f.personality.as_mut()],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(target), None, None],
        };
        constants.into_iter().flatten()
    }
}

#[derive(Clone)]
struct Entry {
    data: GlobalData,
    address: Const,
    state: State,
    has_body: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Asked for by a function pass, and not yet given its place in the order.
    Requested,
    Listed,
    Removed,
}

/// The globals of a module.
#[derive(Default)]
pub(super) struct Globals {
    entries: Arena<Entry, 128>,
    order: Vec<Global>,
    by_name: FxHashMap<Symbol, Global>,
    requested: Mutex<FxHashMap<Symbol, Global>>,
    /// The last number that settled a clash of names.
    clashes: u32,
    /// The numbers of the unnamed globals, until a name or the order changes.
    numbers: OnceLock<FxHashMap<Global, usize>>,
}

impl Clone for Globals {
    fn clone(&self) -> Self {
        Self {
            entries: self.entries.clone(),
            order: self.order.clone(),
            by_name: self.by_name.clone(),
            requested: self.requested.lock().unwrap_or_else(PoisonError::into_inner).clone().into(),
            clashes: self.clashes,
            numbers: OnceLock::new(),
        }
    }
}

/// Asking about globals.
impl Context {
    #[inline]
    fn entry(&self, global: Global) -> &Entry {
        &self.globals.entries[global.index()]
    }

    /// The contents of a global.
    #[inline]
    pub fn global(&self, global: Global) -> &GlobalData {
        &self.entry(global).data
    }

    /// A global's name as text. Empty for a numbered one.
    #[inline]
    pub fn global_name(&self, global: Global) -> &str {
        self.global(global).name.map_or("", |name| self.str(name))
    }

    /// The number that the text gives to a listed global with no name.
    pub fn global_number(&self, global: Global) -> Option<usize> {
        let number_all = || {
            let mut unnamed: Vec<_> = self.globals().filter(|&global| self.global(global).name.is_none()).collect();
            unnamed.sort_by_key(|&global| match self.global(global).kind {
                GlobalKind::Variable(_) => 0,
                GlobalKind::Alias(_) => 1,
                GlobalKind::IFunc(_) => 2,
                GlobalKind::Function(_) => 3,
            });
            unnamed.into_iter().zip(0..).collect()
        };
        self.globals.numbers.get_or_init(number_all).get(&global).copied()
    }

    /// A global's name, or its number if it has none.
    pub fn global_label(&self, global: Global) -> String {
        match self.global(global).name {
            Some(name) => self.str(name).to_owned(),
            None => self.global_number(global).unwrap_or(global.index()).to_string(),
        }
    }

    /// The constant that is a global's address.
    #[inline]
    pub fn address_of(&self, global: Global) -> Const {
        self.entry(global).address
    }

    /// The global of this name.
    pub fn find_global(&self, name: impl AsRef<[u8]>) -> Option<Global> {
        self.globals.by_name.get(&self.find_symbol(name)?).copied()
    }

    /// Whether a global is part of the module.
    pub fn is_listed(&self, global: Global) -> bool {
        self.entry(global).state == State::Listed
    }

    /// Every global, in order.
    pub fn globals(&self) -> impl DoubleEndedIterator<Item = Global> + Clone {
        self.globals.order.iter().copied().filter(|&global| self.is_listed(global))
    }

    /// The global variables, in order.
    pub fn variables(&self) -> impl DoubleEndedIterator<Item = Global> + Clone {
        self.globals().filter(|&global| self.global(global).variable().is_some())
    }

    /// The functions, declared or defined, in order.
    pub fn functions(&self) -> impl DoubleEndedIterator<Item = Global> + Clone {
        self.globals().filter(|&global| self.global(global).function().is_some())
    }

    /// One more than the highest index of a global, to size a side table.
    pub fn global_capacity(&self) -> usize {
        self.globals.entries.len()
    }

    /// Whether it is a function with no body or a variable with no initializer.
    pub fn is_declaration(&self, global: Global) -> bool {
        let entry = self.entry(global);
        match &entry.data.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(_) => !entry.has_body,
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
        }
    }

    /// The attributes of a function as a whole. Empty for other globals.
    pub fn attrs_of(&self, function: Global) -> AttrSet {
        self.global(function).function().map_or(AttrSet::EMPTY, |function| self.attr_list(function.attributes).function)
    }

    /// The signature of a plain call to a function.
    pub fn signature_of(&self, function: Global) -> Signature {
        let data = self.global(function);
        let convention = data.function().and_then(|function| function.convention);
        self.intern_signature(SignatureData { convention, ..SignatureData::plain(data.value_type) })
    }
}

/// Changing globals.
impl Context {
    fn entry_mut(&mut self, global: Global) -> &mut Entry {
        self.globals.numbers.take();
        self.globals.entries.get_mut(global.index()).expect("a global of this module")
    }

    fn push_entry(&self, data: GlobalData, state: State) -> Global {
        let ty = self.pointer_type(data.value_type, data.address_space);
        Global::from_index(self.globals.entries.push_with(|index| {
            let address = self.intern_const(ty, ConstKind::Global(Global::from_index(index)));
            Entry { data, address, state, has_body: false }
        }))
    }

    /// Adds a global at the end of the order. If its name is taken it gets a numeric suffix.
    pub fn add_global(&mut self, mut data: GlobalData) -> Global {
        let name = data.name.take();
        let global = self.push_entry(data, State::Listed);
        self.globals.order.push(global);
        self.rename(global, name);
        global
    }

    /// The contents of a global, to change. See [`GlobalData`] for what must stay.
    pub fn global_mut(&mut self, global: Global) -> &mut GlobalData {
        &mut self.entry_mut(global).data
    }

    /// Changes a global's name. If the name is taken it gets a numeric suffix.
    pub fn rename(&mut self, global: Global, mut name: Option<Symbol>) {
        if let Some(old) = self.global(global).name {
            self.globals.by_name.remove(&old);
        }
        if let Some(wanted) = name {
            let mut free = wanted;
            while self.globals.by_name.contains_key(&free) {
                self.globals.clashes += 1;
                free = self.symbol([self.bytes(wanted), format!(".{}", self.globals.clashes).as_bytes()].concat());
            }
            self.globals.by_name.insert(free, global);
            name = Some(free);
        }
        self.global_mut(global).name = name;
    }

    /// Puts the globals in the order of `key`, keeping the order of those with equal keys.
    pub fn sort_globals_by_key<K: Ord>(&mut self, mut key: impl FnMut(Global) -> K) {
        self.globals.numbers.take();
        self.globals.order.sort_by_cached_key(|&global| key(global));
    }

    pub(super) fn unlist_global(&mut self, global: Global) {
        if let Some(name) = self.global(global).name.filter(|_| self.is_listed(global)) {
            self.globals.by_name.remove(&name);
        }
        self.entry_mut(global).state = State::Removed;
    }

    pub(super) fn set_has_body(&mut self, global: Global, has_body: bool) {
        self.entry_mut(global).has_body = has_body;
    }

    /// The global named `name`, declared as a function if there is none. A new one waits for `list_requested`.
    pub(super) fn request_function(&self, name: Symbol, ty: Type, attributes: AttrList) -> Global {
        if let Some(&global) = self.globals.by_name.get(&name) {
            return global;
        }
        let mut requested = self.globals.requested.lock().unwrap_or_else(PoisonError::into_inner);
        let declare = || self.push_entry(GlobalData::new_function(Some(name), ty, attributes), State::Requested);
        *requested.entry(name).or_insert_with(declare)
    }

    pub(super) fn has_requests(&mut self) -> bool {
        !self.globals.requested.get_mut().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    pub(super) fn list_requested(&mut self, global: Global) {
        let entry = self.entry_mut(global);
        if entry.state == State::Requested {
            entry.state = State::Listed;
            let name = entry.data.name.take();
            self.globals
                .requested
                .get_mut()
                .unwrap_or_else(PoisonError::into_inner)
                .retain(|_, other| *other != global);
            self.globals.order.push(global);
            self.rename(global, name);
        }
    }

    /// The global of this name, declared as a function of type `ty` if there is none.
    pub fn declare_function(&mut self, name: &str, ty: Type, attributes: AttrList) -> Global {
        let global = self.request_function(self.symbol(name), ty, attributes);
        self.list_requested(global);
        global
    }
}
