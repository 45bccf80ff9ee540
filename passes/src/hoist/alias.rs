//! Whether two accesses can overlap.
//!
//! Answers follow the allocation and never the pointer's type, since groupshared memory can be cast to address space 0.

use std::cell::OnceCell;

use smallvec::SmallVec;
use waveopt_ir::dxil::{Metadata, Origin, Properties, ResourceClass, Resources, op_args, op_of, trace_handle};
use waveopt_ir::effects::{Effect, Intrinsic};
use waveopt_ir::{Arg, Body, CastOp, Context, HandleMap, Inst, Op, Value};

use crate::util::place::{LONGEST_CHAIN, Object, Place};

/// What is known of the allocations and resources of one function.
#[derive(Default)]
pub struct Aliases {
    private: HandleMap<Inst, bool>,
    resources: OnceCell<Resources>,
}

impl Aliases {
    /// Finds out whether an alloca's address escapes. Until this is called, it is taken to.
    pub fn study(&mut self, cx: &Context, body: &Body, alloca: Inst) {
        let mut addresses: SmallVec<[(Inst, usize); 16]> = smallvec::smallvec![(alloca, 0)];
        while let Some((address, steps)) = addresses.pop() {
            for user in body.users(address) {
                match body.op(user) {
                    Op::Load(_) => {}
                    Op::Store(_) if body.operand(user, 0) != address => {}
                    Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast)
                        if steps < LONGEST_CHAIN && cx.is_pointer(body.inst(user).ty) =>
                    {
                        addresses.push((user, steps + 1));
                    }
                    _ if written_by_intrinsic(cx, body, user).is_some() => {}
                    _ => return,
                }
            }
        }
        self.private[alloca] = true;
    }

    /// Whether the object is reached only through addresses that lead plainly back to it.
    pub fn is_private(&self, object: Object) -> bool {
        matches!(object, Object::Local(alloca) if self.private[alloca])
    }

    /// Whether two accesses can touch the same byte.
    pub fn may_alias(&self, cx: &Context, body: &Body, a: &Place, b: &Place) -> bool {
        let is_noalias = |arg: Arg| {
            let attributes = cx.global(body.function()).function().map(|function| cx.attr_list(function.attributes));
            attributes.is_some_and(|attributes| cx.has_attr(attributes.param(arg.index()), "noalias"))
        };
        match (a.object, b.object) {
            _ if a.object == b.object => !a.is_beside(b),
            (Object::Unknown, other) | (other, Object::Unknown) => !self.is_private(other),
            (Object::Argument(a), Object::Argument(b)) => !is_noalias(a) && !is_noalias(b),
            (Object::Argument(arg), Object::Global(_)) | (Object::Global(_), Object::Argument(arg)) => !is_noalias(arg),
            _ => false,
        }
    }

    /// Whether an instruction reads only a resource that is known to be read-only.
    pub fn reads_only_srv(&self, cx: &Context, body: &Body, read: Inst, effect: Effect) -> bool {
        let Some(handle) = read_handle(cx, body, read, effect) else { return false };
        let class = trace_handle(cx, body, handle).and_then(|source| match source.origin {
            Origin::Id(class, _) => Some(class),
            Origin::Binding(binding) => Some(binding.class),
            _ => self.properties(cx, body, handle).map(Properties::class),
        });
        class.is_some_and(|class| class != ResourceClass::Uav)
    }

    /// Whether an instruction may read a resource that shows other threads' writes without a barrier.
    pub fn may_be_coherent(&self, cx: &Context, body: &Body, read: Inst, effect: Effect) -> bool {
        let is_coherent = |handle| self.properties(cx, body, handle).is_none_or(Properties::is_globally_coherent);
        !self.reads_only_srv(cx, body, read, effect) && read_handle(cx, body, read, effect).is_some_and(is_coherent)
    }

    fn properties(&self, cx: &Context, body: &Body, handle: Value) -> Option<Properties> {
        let source = trace_handle(cx, body, handle)?;
        source.properties.or_else(|| {
            let declared = || Metadata::read(cx).map(|metadata| metadata.resources).unwrap_or_default();
            self.resources.get_or_init(declared).properties(cx, &source)
        })
    }
}

/// The one pointer that a call to a memory intrinsic or a lifetime marker writes through.
pub fn written_by_intrinsic(cx: &Context, body: &Body, call: Inst) -> Option<Value> {
    let (intrinsic, args) = (Intrinsic::of(cx, body, call)?, body.call_args(cx, call));
    let pointer =
        if intrinsic.is_lifetime_marker() { args.last() } else { args.first().filter(|_| intrinsic.fills_memory()) };
    pointer.copied()
}

/// The handle of a `dx.op` that reads one resource and nothing else.
fn read_handle(cx: &Context, body: &Body, read: Inst, effect: Effect) -> Option<Value> {
    let is_load = effect & Effect::READS == Effect::READS_RESOURCES && op_of(cx, body, read).is_some();
    is_load.then(|| op_args(body, read)[0])
}
