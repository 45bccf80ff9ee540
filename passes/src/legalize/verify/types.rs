//! The types that may be kept in memory.

use rustc_hash::{FxHashMap, FxHashSet};
use waveopt_ir::text::type_text;
use waveopt_ir::{FloatKind, Type, TypeKind};

use super::{Checker, Place, Rule};

#[derive(Clone, Copy)]
pub(super) enum Fault {
    Vector(Type),
    /// A vector in a struct, which has to be taken apart first.
    VectorField(Type),
    NestedArray,
    Unsupported(Type),
}

/// The verdict on each type that has been asked about.
pub(super) type Verdicts = FxHashMap<Type, Option<Fault>>;

impl Checker<'_> {
    pub(super) fn check_stored_type(&mut self, verdicts: &mut Verdicts, place: Place, ty: Type) {
        if matches!(ty, Type::I1 | Type::I32 | Type::FLOAT) {
            return;
        }
        let (cx, model) = (&self.module.cx, self.target.model);
        let vector = |vector| match cx.as_vector(vector) {
            Some((_, 1)) => format!("no shader model keeps the one-lane vector {} in memory", type_text(cx, vector)),
            _ => format!("shader model {model} cannot keep the vector {} in memory", type_text(cx, vector)),
        };
        match *verdicts.entry(ty).or_insert_with(|| self.fault(ty)) {
            None => {}
            Some(Fault::Vector(ty)) => {
                self.report(place, Rule("Types.NoVector", Some("dynamic-vector-to-array<ReplaceAllVectors>")), || {
                    vector(ty)
                });
            }
            Some(Fault::VectorField(ty)) => self.report(place, Rule("Types.NoVector", Some("sroa")), || vector(ty)),
            Some(Fault::NestedArray) => self.report(place, Rule("Types.NoMultiDim", Some("multi-dim-one-dim")), || {
                format!("{} is an array of arrays", type_text(cx, ty))
            }),
            Some(Fault::Unsupported(ty)) => {
                self.report(place, Rule("Types.Defined", None), || format!("DXIL cannot store {}", type_text(cx, ty)));
            }
        }
    }

    fn fault(&self, ty: Type) -> Option<Fault> {
        let cx = &self.module.cx;
        if cx.as_array(ty).is_some_and(|(element, _)| cx.as_array(element).is_some()) {
            return Some(Fault::NestedArray);
        }
        let (mut work, mut seen) = (vec![(ty, false)], FxHashSet::default());
        while let Some((ty, in_struct)) = work.pop() {
            match *cx.kind(ty) {
                _ if !seen.insert(ty) || cx.struct_name(ty).is_some_and(|name| name.starts_with("dx.types.")) => {}
                TypeKind::Array { element, .. } => work.push((element, in_struct)),
                TypeKind::Struct { .. } | TypeKind::Named { .. } => {
                    work.extend(cx.fields(ty).unwrap_or(&[]).iter().map(|&field| (field, true)));
                }
                TypeKind::Vector { lanes, .. }
                    if self.target.is_library() || self.target.keeps_vector(lanes.into()) => {}
                TypeKind::Vector { .. } => {
                    return Some(if in_struct { Fault::VectorField(ty) } else { Fault::Vector(ty) });
                }
                TypeKind::Int(1 | 8 | 16 | 32 | 64) => {}
                TypeKind::Float(FloatKind::Half | FloatKind::Float | FloatKind::Double) => {}
                _ if self.is_shader => return Some(Fault::Unsupported(ty)),
                _ => {}
            }
        }
        None
    }
}
