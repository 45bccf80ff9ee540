//! What the passes that reshape variables share.
//!
//! [`references`] follows a variable through every address computation and cast, and reduces each pointer into it to
//! an [`Address`]: a byte offset plus scaled run-time indices. How the pointer was spelled then no longer matters, be it
//! typed or opaque, in one step or many, by rows or by bytes. A [`Placer`] spells an address again for new storage.

mod access;
mod address;
mod constant;
pub mod expand;
mod globals;
mod place;
mod references;
pub mod retype;

pub use access::{Part, Transfer};
pub use address::{Address, Term};
pub use constant::{MAX_ELEMENTS, read_constant};
pub use globals::{GlobalIndex, Hidden};
pub use place::{Placer, Slot, replace_alloca};
pub use references::{Reference, Role, Root, Storage};

pub use waveopt_ir::dxil::is_shader;
use waveopt_ir::dxil::{self, GROUPSHARED, Target};
use waveopt_ir::{Align, Body, Context, Editor, Flags, Global, Inst, Module, Op, Type, TypeKind};

use crate::util::lanes::lanes_are_addressable;

/// Types that nest deeper than this are left as they are.
pub const MAX_DEPTH: usize = 64;

/// Maps each function's editor and its item of `items`, on several threads if the module is large.
pub fn map_functions<T: Send, R: Send>(
    module: &mut Module,
    items: impl IntoIterator<Item = T>,
    map: impl Fn(&mut Editor<'_>, T) -> R + Send + Sync,
) -> Vec<R> {
    const WORTH_THREADS: usize = 50_000;
    let large = module.inst_count() > WORTH_THREADS;
    let work = module.editors().into_iter().zip(items).collect();
    waveopt_ir::parallel::map(work, large, |(mut ed, item)| map(&mut ed, item))
}

/// The type and the stated alignment of an `alloca` of one plain object.
#[inline]
pub fn local_variable(cx: &Context, body: &Body, inst: Inst) -> Option<(Type, Option<Align>)> {
    let data = body.inst(inst);
    let Op::Alloca { allocated, align } = data.op else { return None };
    let single = body.operands(inst).iter().all(|&count| cx.as_uint(count) == Some(1));
    (single && !data.flags.intersects(Flags::INALLOCA | Flags::SWIFTERROR)).then_some((allocated, align))
}

/// Whether a global is a static or a groupshared variable, whose type nothing outside the shader relies on.
pub fn is_own_variable(cx: &Context, global: Global) -> bool {
    let data = cx.global(global);
    let Some(variable) = data.variable() else { return false };
    // DXC's front end writes groupshared variables as declarations. Elsewhere those are sized by the host.
    let shared = data.address_space == GROUPSHARED && (variable.initializer.is_some() || is_shader(cx));
    let pinned = variable.externally_initialized || data.section.is_some() || data.comdat.is_some();
    (shared || data.linkage.is_local()) && !pinned
}

/// Whether a type is an HLSL matrix.
pub fn is_matrix(cx: &Context, ty: Type) -> bool {
    cx.struct_name(ty).is_some_and(|name| name.starts_with("class.matrix."))
}

/// Whether a struct must stay whole: a built-in object, or a matrix where calls may still pass one.
pub fn is_object(cx: &Context, ty: Type) -> bool {
    if !is_matrix(cx, ty) {
        return dxil::is_object_type(cx, ty);
    }
    Target::of(cx).stage.is_none_or(|stage| stage.lives_in_library()) || dxil::is_high_level(cx)
}

/// The element, stride and length of an array, or of a vector whose lanes have addresses.
#[inline]
pub fn sequence(cx: &Context, ty: Type) -> Option<(Type, u64, u64)> {
    let (element, len) = match *cx.kind(ty) {
        TypeKind::Array { element, len } => (element, len),
        TypeKind::Vector { element, lanes } if lanes_are_addressable(cx, element) => (element, lanes.into()),
        _ => return None,
    };
    Some((element, cx.alloc_size(element), len))
}

/// The index, type and offset of the field or element of `ty` whose room holds the byte at `offset`.
pub fn child_at(cx: &Context, ty: Type, offset: u64) -> Option<(u64, Type, u64)> {
    if let Some((element, stride, len)) = sequence(cx, ty) {
        let index = offset.checked_div(stride).filter(|&index| index < len)?;
        return Some((index, element, index * stride));
    }
    let fields = cx.fields(ty)?;
    let field = cx.field_at_offset(ty, offset)?;
    let start = cx.field_offset(ty, field);
    (offset - start < cx.alloc_size(fields[field])).then_some((field as u64, fields[field], start))
}

/// The offset of a field or an element.
pub fn child_offset(cx: &Context, ty: Type, index: u64) -> u64 {
    sequence(cx, ty).map_or_else(|| cx.field_offset(ty, index as usize), |(_, stride, _)| stride.saturating_mul(index))
}

/// The type inside all the array dimensions of `ty`.
pub fn innermost(cx: &Context, mut ty: Type) -> Type {
    while let Some((element, _)) = cx.as_array(ty) {
        ty = element;
    }
    ty
}

/// `align` as an access or a variable of type `ty` states it: not at all, if the original did not and need not.
pub fn stated(cx: &Context, original: Option<Align>, align: Align, ty: Type) -> Option<Align> {
    (original.is_some() || align != cx.abi_align(ty)).then_some(align)
}
