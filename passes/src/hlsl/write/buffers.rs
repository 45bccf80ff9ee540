//! Loads and stores: of variables, and of byte-address, structured and constant buffers.

use waveopt_ir::dxil::{self, DxOp, Origin, ResourceKind};
use waveopt_ir::{Inst, Op, Value};

use super::template::{as_argument, construct, convert, gather, operand};
use super::{Helper, Writer};
use crate::hlsl::layout::Element;
use crate::hlsl::plan::{fields_read, status_field};
use crate::hlsl::resources::{BufferAccess, View};
use crate::hlsl::types::{Binds, Class, Ty, Width, swizzle};
use crate::hlsl::variables::Variable;

/// A part of an access to a structured buffer that one member holds.
pub(super) struct Piece {
    /// What follows the element, as a template.
    pub selector: String,
    pub ty: Ty,
    /// The first lane of the access that it covers.
    lane: u32,
}

/// The element of an array variable, as a template over the root and the index.
pub(super) fn element_of(variable: Variable, index: Option<u64>, lane: u32) -> String {
    match (index, lane) {
        _ if variable.count == 1 => "$0".into(),
        // Past the end the access is undefined, and compilers refuse it.
        (Some(index), _) => format!("$0[{}]", (index + u64::from(lane)) % variable.count),
        (None, 0) => "$0[$1]".into(),
        (None, _) => format!("$0[#1 + {lane}u]"),
    }
}

/// Without the space, DXC warns of `>>`.
fn type_argument(ty: Ty) -> String {
    format!("<{ty}>").replace(">>", "> >")
}

impl<'a> Writer<'a> {
    /// The root and the index of an address.
    pub(super) fn address(&self, pointer: Value) -> [Value; 2] {
        match self.body.definition(pointer) {
            Some((inst, Op::Gep(_))) => [self.body.operand(inst, 0), self.body.operand(inst, 1)],
            _ => [pointer, self.cx.const_i32(0).into()],
        }
    }

    pub(super) fn load(&mut self, inst: Inst, pointer: Value) -> Binds {
        let (address, ty) = (self.address(pointer), self.type_of(inst));
        let template = match self.variable(address[0]) {
            Some(variable) if ty.lanes.is_some() && variable.ty.lanes.is_none() => {
                let lanes = (0..ty.count()).map(|lane| element_of(variable, self.cx.as_uint(address[1]), lane));
                format!("{ty}({})", lanes.collect::<Vec<_>>().join(", "))
            }
            Some(variable) => convert(element_of(variable, self.cx.as_uint(address[1]), 0), variable.ty, ty),
            None => self.raw_load(ty, ""),
        };
        self.put(&template, &address)
    }

    pub(super) fn store(&mut self, value: Value, pointer: Value) {
        let ([root, index], ty) = (self.address(pointer), self.type_of(value));
        let templates = match self.variable(root) {
            Some(variable) => {
                let place = |lane| element_of(variable, self.cx.as_uint(index), lane);
                match ty.lanes.filter(|_| variable.ty.lanes.is_none()) {
                    Some(lanes) => (0..lanes).map(|lane| format!("{} = @2[{lane}];", place(lane))).collect(),
                    None => vec![format!("{} = {};", place(0), gather(variable.ty, [2]))],
                }
            }
            None => vec![self.raw_store(ty, "$2".into())],
        };
        self.say_all(&templates, &[root, index, value]);
    }

    /// Whether `Load` to `Load4` and their stores take this type, as every compiler has them.
    fn is_in_words(&self, ty: Ty) -> bool {
        ty.width == Width::Word && ty.lanes.is_none_or(|lanes| (2..=4).contains(&lanes))
    }

    /// A load from the byte-address buffer `$0` at `$1`.
    fn raw_load(&mut self, ty: Ty, status: &str) -> String {
        if self.is_in_words(ty) {
            let count = ty.lanes.map(|lanes| lanes.to_string()).unwrap_or_default();
            self.reinterpret(format!("@0.Load{count}($1{status})"), ty.with(Class::Uint), ty)
        } else if !self.language.has(0) && ty.width == Width::Long && ty.lanes.is_none() {
            "asdouble(@0.Load($1), @0.Load(#1 + 4u))".into()
        } else {
            self.require(0, format_args!("a load of {ty} from a byte-address buffer"));
            format!("@0.Load{}($1{status})", type_argument(ty))
        }
    }

    fn raw_store(&mut self, ty: Ty, value: String) -> String {
        if self.is_in_words(ty) {
            let count = ty.lanes.map(|lanes| lanes.to_string()).unwrap_or_default();
            format!("@0.Store{count}($1, {});", as_argument(self.reinterpret(value, ty, ty.with(Class::Uint))))
        } else if !self.language.has(0) && ty.width == Width::Long && ty.lanes.is_none() {
            self.helper(Helper::Halves);
            format!("@0.Store2($1, as_halves({value}));")
        } else {
            self.require(0, format_args!("a store of {ty} to a byte-address buffer"));
            format!("@0.Store{}($1, {});", type_argument(ty), as_argument(value))
        }
    }

    pub(super) fn view(&mut self, handle: Value) -> Option<&'a View<'a>> {
        let views = &self.file.views;
        let found = views.handles.get(&handle).map(|&(view, _)| &views.list[view]);
        if found.is_none() {
            self.fail("a handle leads to no one resource");
        }
        found
    }

    pub(super) fn handle(&mut self, handle: Value) -> Binds {
        let Some(view) = self.view(handle) else { return Binds::Primary };
        let source = self.file.views.handles[&handle].1;
        let flag = dxil::op_args(self.body, source.creation).last();
        let first = view.resource.map_or(0, |resource| resource.lower_bound);
        let mut index = match self.cx.as_uint(source.index) {
            Some(index) => (index as u32).wrapping_sub(first).to_string(),
            None if first == 0 => "$0".into(),
            None => format!("#0 - {first}u"),
        };
        if flag.is_some_and(|&flag| !self.cx.is_zero(flag)) && !source.index.is_const() {
            index = format!("NonUniformResourceIndex({index})");
        }
        let template = match source.origin {
            Origin::Heap { .. } => format!("{}({index})", view.name),
            _ if view.is_array() => format!("{}[{index}]", view.name),
            _ => return self.put(&view.name, &[]),
        };
        self.put(&template, &[source.index]);
        Binds::Primary
    }

    /// The variable that takes an access's status, if anything reads it.
    pub(super) fn status(&mut self, inst: Inst) -> Option<String> {
        if let Some(known) = self.statuses.get(&inst) {
            return Some(known.clone());
        }
        let field = status_field(self.cx, self.plan.facts[inst].operation, self.body.inst(inst).ty)?;
        fields_read(self.cx, self.body, inst).find(|&read| read == field)?;
        let name = self.fresh("status");
        self.prologue += &format!("    uint {name};\n");
        Some(self.statuses.entry(inst).or_insert(name).clone())
    }

    /// The last argument of an access, with its comma.
    pub(super) fn status_argument(&mut self, inst: Inst) -> String {
        self.status(inst).map(|name| format!(", {name}")).unwrap_or_default()
    }

    /// The members that hold a value of type `ty` at the offset that is operand `at`.
    pub(super) fn pieces(&mut self, view: &View<'_>, ty: Ty, offset: Value, at: usize) -> Vec<Piece> {
        let known = if self.cx.is_undefined(offset) { Some(0) } else { self.cx.as_uint(offset).map(|at| at as u32) };
        let fields = match &view.element {
            Element::Fields(fields) => fields,
            &Element::Items(unit) => {
                let (size, items) = (unit.size(), (view.properties.1 / unit.size()).max(1));
                let piece = |index: u32| {
                    let selector = match (known, index) {
                        (Some(offset), _) => format!(".items[{}]", (offset / size + index) % items),
                        (None, 0) => format!(".items[{} / {size}u]", operand('#', at)),
                        (None, _) => format!(".items[{} / {size}u + {index}u]", operand('#', at)),
                    };
                    Piece { selector, ty: unit, lane: index * size / ty.size() }
                };
                return (0..ty.count() * ty.size() / size).map(piece).collect();
            }
        };
        let (mut pieces, mut lane) = (Vec::new(), 0);
        while lane < ty.count() {
            let offset = known.unwrap_or(0) + lane * ty.size();
            let field = &fields[fields.partition_point(|field| field.offset <= offset) - 1];
            let (first, total) = ((offset - field.offset) / ty.size(), field.ty.count());
            let count = (total - first).min(ty.count() - lane);
            let count = if total > 4 && count < total { 1 } else { count };
            let dot = if field.name.is_empty() { "" } else { "." };
            let selector = format!("{dot}{}{}", field.name, swizzle(first, count, total));
            pieces.push(Piece { selector, ty: if count == total { field.ty } else { field.ty.times(count) }, lane });
            lane += count;
        }
        pieces
    }

    fn access(&mut self, inst: Inst, op: DxOp) -> Option<(&'a View<'a>, Ty)> {
        let view = self.view(dxil::op_args(self.body, inst)[0])?;
        let Some(access) = BufferAccess::of(self.cx, self.body, inst, op) else {
            self.fail("a store needs a constant mask");
            return None;
        };
        let ty = self.ty(access.ty);
        if view.kind().is_raw_or_structured() && (ty.spare_bits() != 0 || ty.class == Class::Bool) {
            self.require(2, "a 16-bit access to a buffer");
        }
        Some((view, if ty.lanes.is_some() { ty } else { ty.times(access.count) }))
    }

    pub(super) fn buffer_load(&mut self, inst: Inst, op: DxOp) -> String {
        let Some((view, ty)) = self.access(inst, op) else { return String::new() };
        let status = self.status_argument(inst);
        let element = if status.is_empty() { "@0[$1]".into() } else { format!("@0.Load($1{status})") };
        match view.kind() {
            ResourceKind::RawBuffer => self.raw_load(ty, &status),
            ResourceKind::StructuredBuffer => {
                let pieces = self.pieces(view, ty, dxil::op_args(self.body, inst)[2], 2);
                let part = |same_lane: &[Piece]| {
                    let text = |piece: &Piece| format!("{element}{}", piece.selector);
                    let [only] = same_lane else {
                        let bits = Ty::of_size(ty.size());
                        let shifted = |(index, piece): (u32, &Piece)| {
                            let unit = piece.ty.with(Class::Uint);
                            format!("(({bits}){} << {}u)", convert(text(piece), piece.ty, unit), index * unit.bits)
                        };
                        let joined = (0..).zip(same_lane).map(shifted).collect::<Vec<_>>().join(" | ");
                        return self.reinterpret(format!("({joined})"), bits, ty.scalar());
                    };
                    self.reinterpret(text(only), only.ty, Ty { lanes: only.ty.lanes, ..ty })
                };
                let parts = pieces.chunk_by(|left, right| left.lane == right.lane).map(part).collect();
                construct(ty, parts)
            }
            _ => self.texel(view, element, ty),
        }
    }

    pub(super) fn buffer_store(&mut self, inst: Inst, op: DxOp) {
        let Some((view, ty)) = self.access(inst, op) else { return };
        let (args, is_vector) = (dxil::op_args(self.body, inst), op == DxOp::RawBufferVectorStore);
        if !is_vector && self.cx.as_uint(args[7]).is_some_and(|mask| !(mask + 1).is_power_of_two()) {
            return self.fail("a store with gaps in its mask has no HLSL form");
        }
        let lanes = |first: u32, part: Ty| match (is_vector, part.lanes) {
            (true, _) if part.count() == ty.count() => "#3".into(),
            (true, _) => format!("@3{}", swizzle(first, part.count(), ty.count())),
            (false, None) => operand('#', 3 + first as usize),
            (false, Some(count)) => gather(ty.scalar(), 3 + first as usize..3 + (first + count) as usize),
        };
        let templates = match view.kind() {
            ResourceKind::RawBuffer => vec![self.raw_store(ty, lanes(0, ty))],
            ResourceKind::StructuredBuffer => {
                let (pieces, mut templates) = (self.pieces(view, ty, args[2], 2), Vec::new());
                for same_lane in pieces.chunk_by(|left, right| left.lane == right.lane) {
                    for (index, piece) in (0..).zip(same_lane) {
                        let (part, bits) = (Ty { lanes: piece.ty.lanes, ..ty }, Ty::of_size(ty.size()));
                        let value = match same_lane {
                            [_] => self.reinterpret(lanes(piece.lane, part), part, piece.ty),
                            _ => {
                                let whole = self.reinterpret(lanes(piece.lane, part), part, bits);
                                format!("({})({whole} >> {}u)", piece.ty, index * piece.ty.bits)
                            }
                        };
                        templates.push(format!("@0[$1]{} = {};", piece.selector, as_argument(value)));
                    }
                }
                templates
            }
            _ => vec![format!("@0[$1] = {};", self.stored_texel(view, ty.scalar(), 3))],
        };
        self.say_all(&templates, args);
    }

    /// One field of a row of a constant buffer, which is declared in 32-bit words.
    pub(super) fn constant_buffer_field(&mut self, load: Inst, field: u32) -> Binds {
        let (cx, args, row_type) = (self.cx, dxil::op_args(self.body, load), self.body.inst(load).ty);
        let Some(view) = self.view(args[0]) else { return Binds::Primary };
        let ty = self.ty(cx.element_type(row_type, 0).unwrap_or(row_type));
        let (constants, per_row) = (&view.constants, cx.element_count(row_type).unwrap_or(4).max(1) as u32);
        let (first, row) = (4 * field / per_row, cx.as_uint(args[1]).filter(|&row| row < 4096));
        let word = |lane: u32| {
            let named = row.and_then(|row| constants.words.get(&(4 * row as u32 + lane)));
            match (constants.rows, named) {
                (None, Some((ty, name))) => (name.clone(), *ty),
                (ty, _) => {
                    let owner = if view.is_block() { "" } else { "@0." };
                    (format!("{owner}{}[$1]{}", constants.rows_name, swizzle(lane, 1, 4)), ty.unwrap_or(Ty::UINT))
                }
            }
        };
        let (text, stored) = word(first);
        let template = match (ty.width, ty.class) {
            (Width::Long, Class::Float) => format!("asdouble({text}, {})", word(first + 1).0),
            (Width::Long, _) => {
                self.helper(Helper::JoinHalves);
                format!("join_halves(uint2({text}, {}))", word(first + 1).0)
            }
            _ if stored.lanes.is_some() => text + &swizzle(field % 2, 1, 2),
            _ if per_row == 8 => {
                self.require(2, "a 16-bit access to a buffer");
                let half = if field.is_multiple_of(2) {
                    format!("(uint16_t){text}")
                } else {
                    format!("(uint16_t)({text} >> 16u)")
                };
                self.reinterpret(half, Ty::of_size(2), ty)
            }
            (_, class) => convert(self.reinterpret(text, stored, Ty::UINT.with(class)), Ty::UINT.with(class), ty),
        };
        self.put(&template, args)
    }
}
