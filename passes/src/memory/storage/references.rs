//! Finding everything that a function does with a variable.

use rustc_hash::{FxHashMap, FxHashSet};
use waveopt_ir::effects::Intrinsic;
use waveopt_ir::{
    Body, CastOp, Const, ConstKind, Context, Editor, Global, HandleMap, IndexMap, Inst, Md, Module, Node, Op, Type,
    Use, Value,
};

use super::Address;

/// A variable.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Root {
    /// An `alloca`, or what an argument points to.
    Local(Value),
    Global(Global),
}

/// An operand that points into a variable, and is no step towards another such pointer.
#[derive(Clone, Debug)]
pub struct Reference {
    pub operand: Use,
    pub address: Address,
    pub role: Role,
}

/// What is done with a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    /// A load or a store of this type, volatile and atomic ones included.
    Transfer(Type),
    /// An `atomicrmw` or a `cmpxchg` of this type.
    Update(Type),
    /// A lifetime marker.
    Lifetime,
    /// `llvm.memcpy`, `llvm.memmove` or `llvm.memset`.
    Fill,
    /// It goes where it cannot be followed.
    Escape,
}

impl Role {
    /// The type that is read or written.
    pub fn accessed(self) -> Option<Type> {
        if let Role::Transfer(ty) | Role::Update(ty) = self { Some(ty) } else { None }
    }
}

/// The uses of one variable in one function.
#[derive(Debug)]
pub struct Storage {
    pub root: Root,
    /// Those through one instruction are next to each other.
    pub references: Vec<Reference>,
    /// The address computations and casts, each after the one that it starts from.
    derived: Vec<(Inst, Address)>,
}

impl Storage {
    /// Follows an `alloca` or an argument.
    pub fn of_local(cx: &Context, body: &Body, pointer: impl Into<Value>) -> Self {
        let pointer = pointer.into();
        let mut storage = Self::new(Root::Local(pointer));
        for operand in body.uses(pointer) {
            storage.add(cx, body, operand, &Address::default());
        }
        storage.follow(cx, body);
        storage
    }

    /// Follows each of the `wanted` globals that a function names, in the order of first use.
    pub fn of_globals(cx: &Context, body: &Body, wanted: impl Fn(Global) -> bool) -> Vec<Self> {
        let mut found = IndexMap::<Global, Self>::default();
        let mut addresses = FxHashMap::default();
        for user in body.all_insts().filter(|&inst| !body.op(inst).is_debug()) {
            for (index, operand) in body.operands(user).iter().enumerate() {
                let Some(constant) = operand.as_const() else { continue };
                let start;
                let (global, address) = match *cx.const_kind(constant) {
                    ConstKind::Global(global) => {
                        start = Address::default();
                        (global, &start)
                    }
                    ConstKind::Expr(_) => {
                        match addresses.entry(constant).or_insert_with(|| constant_address(cx, constant)) {
                            Some((global, address)) => (*global, &*address),
                            None => continue,
                        }
                    }
                    _ => continue,
                };
                if wanted(global) {
                    let storage = found.entry(global).or_insert_with(|| Self::new(Root::Global(global)));
                    storage.add(cx, body, Use { user, index }, address);
                }
            }
        }
        found.values_mut().for_each(|storage| storage.follow(cx, body));
        found.into_values().collect()
    }

    fn new(root: Root) -> Self {
        Self { root, references: Vec::new(), derived: Vec::new() }
    }

    fn follow(&mut self, cx: &Context, body: &Body) {
        let mut next = 0;
        while let Some((pointer, address)) = self.derived.get(next).cloned() {
            body.uses(pointer).for_each(|operand| self.add(cx, body, operand, &address));
            next += 1;
        }
    }

    fn add(&mut self, cx: &Context, body: &Body, operand: Use, address: &Address) {
        let (user, data) = (operand.user, body.inst(operand.user));
        let type_of = |index| body.value_type(cx, body.operand(user, index));
        let role = match (data.op, operand.index) {
            (Op::Gep(source), 0) if cx.is_pointer(data.ty) => {
                match address.step(cx, source, body.operands(user)[1..].iter().copied(), Some(user)) {
                    Some(reached) => return self.derived.push((user, reached)),
                    None => Role::Escape,
                }
            }
            (Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast), _) if cx.is_pointer(data.ty) => {
                return self.derived.push((user, address.clone()));
            }
            (Op::Load(_), _) => Role::Transfer(data.ty),
            (Op::Store(_), 1) => Role::Transfer(type_of(0)),
            (Op::AtomicRmw(..) | Op::CmpXchg(..), 0) => Role::Update(type_of(1)),
            _ => match Intrinsic::of(cx, body, user) {
                Some(intrinsic) if intrinsic.is_lifetime_marker() => Role::Lifetime,
                Some(intrinsic) if intrinsic.fills_memory() => Role::Fill,
                _ => Role::Escape,
            },
        };
        self.references.push(Reference { operand, address: address.clone(), role });
    }

    /// Erases the address computations that nothing uses any more. Debug instructions that name the start of the
    /// variable through one get `start` instead.
    pub fn erase_unused_pointers(&self, ed: &mut Editor<'_>, start: Option<Value>) {
        for (pointer, address) in self.derived.iter().rev() {
            if !ed.is_used(*pointer) {
                if let Some(start) = start.filter(|_| address.is_zero()) {
                    ed.replace_all_uses(*pointer, start);
                }
                ed.erase(*pointer);
            }
        }
    }
}

/// The global that a constant points into, and where.
fn constant_address(cx: &Context, mut constant: Const) -> Option<(Global, Address)> {
    let mut address = Address::default();
    while let Some(expr) = cx.as_expr(constant).filter(|_| cx.is_pointer(cx.const_type(constant))) {
        match expr.op {
            Op::Gep(source) => {
                address = address.step(cx, source, expr.operands[1..].iter().map(|&c| c.into()), None)?
            }
            Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {}
            _ => return None,
        }
        constant = expr.operands[0];
    }
    Some((cx.as_global(constant)?, address))
}

/// How a global is named where no [`Storage`] shows it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hidden {
    #[default]
    Nowhere,
    /// Only as a whole operand of metadata or of a debug instruction, which takes any type.
    InMetadata,
    /// In an initializer, or inside a constant.
    InConstant,
}

/// How each global is named outside of the addresses in instructions.
pub fn hidden_uses(module: &Module) -> HandleMap<Global, Hidden> {
    let cx = &module.cx;
    let mut work: Vec<Md> = cx.named_metadata.values().flatten().map(|&node| node.into()).collect();
    let mut constants = Vec::new();
    for data in cx.globals().map(|global| cx.global(global)) {
        constants.extend(data.constants());
        work.extend(cx.attachments(data.attachments).iter().map(|entry| Md::from(entry.1)));
    }
    let (mut seen_operands, mut seen_lists) = (FxHashSet::default(), FxHashSet::default());
    for body in module.bodies() {
        for inst in body.all_insts() {
            let (data, is_debug) = (body.inst(inst), body.op(inst).is_debug());
            if !cx.attachments(data.attachments).is_empty() && seen_lists.insert(data.attachments) {
                work.extend(cx.attachments(data.attachments).iter().map(|entry| Md::from(entry.1)));
            }
            for constant in body.operands(inst).iter().filter_map(|operand| operand.as_const()) {
                let is_plain = cx.const_operands(constant).is_empty() && cx.const_type(constant) != Type::METADATA;
                if is_debug {
                    work.push(constant.into());
                } else if !is_plain && seen_operands.insert(constant) && constant_address(cx, constant).is_none() {
                    constants.push(constant);
                }
            }
        }
    }
    let mut hidden = HandleMap::<Global, Hidden>::default();
    let (mut seen_constants, mut seen_nodes) =
        (HandleMap::<Const, bool>::default(), HandleMap::<Node, bool>::default());
    loop {
        if let Some(constant) = constants.pop() {
            match *cx.const_kind(constant) {
                _ if std::mem::replace(&mut seen_constants[constant], true) => {}
                ConstKind::Global(global) => hidden[global] = Hidden::InConstant,
                ConstKind::Metadata(inner) => work.push(inner),
                _ => constants.extend(cx.const_operands(constant)),
            }
            continue;
        }
        match work.pop() {
            Some(Md::Node(node)) if !std::mem::replace(&mut seen_nodes[node], true) => {
                work.extend(cx.node_operands(node))
            }
            Some(Md::Const(constant)) => match cx.as_global(constant) {
                Some(global) => hidden[global] = hidden[global].max(Hidden::InMetadata),
                None => constants.push(constant),
            },
            Some(_) => {}
            None => break,
        }
    }
    hidden
}
