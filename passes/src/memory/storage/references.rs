//! Finding everything that a function does with a variable.

use waveopt_ir::effects::Intrinsic;
use waveopt_ir::{Body, CastOp, Context, Editor, Global, IndexMap, Inst, Op, Type, Use, Value};

use super::{Address, GlobalIndex};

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

    /// Follows each global of the index that a function names.
    pub fn of_globals(cx: &Context, body: &Body, globals: Option<&GlobalIndex>) -> Vec<Self> {
        let Some(globals) = globals else { return Vec::new() };
        let mut found = IndexMap::<Global, Self>::default();
        body.visit_constants(|constant, slot| {
            if let Some((global, address)) = globals.address(cx, constant)
                && let operand = body.use_at(slot)
                && !body.op(operand.user).is_debug()
            {
                found.entry(global).or_insert_with(|| Self::new(Root::Global(global))).add(cx, body, operand, &address);
            }
        });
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
