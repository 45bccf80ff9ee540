//! Making the pieces that a plan names, and moving each access to its piece.

use waveopt_ir::{
    Access, Align, Attachments, Builder, Const, Context, Dialect, Editor, Global, GlobalData, Inst, Md, Node, Op, Type,
    Value,
};

use super::plan::{Dimension, Piece, Plan, is_bytes};
use crate::memory::storage::{
    Address, MAX_ELEMENTS, Part, Placer, Role, Slot, Storage, Transfer, read_constant, replace_alloca, stated,
};
use crate::util::bits::{as_integer, join, reinterpret, shifted};
use crate::util::fragments::{Description, Extent};

/// A piece that exists.
#[derive(Clone, Copy)]
struct Home {
    slot: Slot,
    align: Align,
}

/// A variable's plan, and its pieces. One that is never observed is not made.
pub struct Pieces {
    plan: Plan,
    homes: Vec<Option<Home>>,
}

fn alignment(cx: &Context, piece: &Piece, ty: Type, align: Option<Align>) -> Align {
    align.unwrap_or_else(|| cx.abi_align(ty)).at_offset(piece.offset).max(cx.abi_align(piece.element))
}

impl Pieces {
    /// Adds an `alloca` for each piece of a local of type `ty`.
    pub fn of_local(ed: &mut Editor<'_>, old: Inst, (ty, stated_align): (Type, Option<Align>), plan: Plan) -> Self {
        let (cx, descriptions) = (ed.cx, Description::all_of(ed.cx, ed, old));
        let declarations: Vec<_> = descriptions.into_iter().filter(|description| description.declares(ed)).collect();
        let make = |piece: &Piece| {
            let (piece_type, align) = (piece.observed.then(|| piece.ty(cx))?, alignment(cx, piece, ty, stated_align));
            let alloca = replace_alloca(ed, old, piece_type, stated(cx, stated_align, align, piece_type));
            if piece.suffix.is_empty() {
                ed.take_name(alloca, old);
            } else if !ed.name(old).is_empty() {
                ed.name_after(alloca, old, &piece.suffix);
            }
            declarations.iter().for_each(|&declaration| declare(ed, declaration, alloca, piece));
            Some(Home { slot: Slot { base: alloca.into(), ty: piece_type }, align })
        };
        let homes = plan.pieces.iter().map(make).collect();
        declarations.iter().for_each(|declaration| ed.erase(declaration.inst));
        Self { plan, homes }
    }

    /// Adds a global for each piece. `None`, adding nothing, if the initializer cannot be divided.
    pub fn of_global(cx: &mut Context, old: Global, plan: Plan) -> Option<Self> {
        let data = cx.global(old).clone();
        let whole = data.variable()?.initializer.unwrap_or_else(|| cx.const_undef(data.value_type));
        let share = |piece: &Piece| initializer(cx, whole, piece.offset, &piece.dimensions, piece.ty(cx));
        let initializers = plan.pieces.iter().map(share).collect::<Option<Vec<_>>>()?;
        let make = |(piece, initializer): (&Piece, Const)| {
            let (ty, align) =
                (piece.observed.then(|| piece.ty(cx))?, alignment(cx, piece, data.value_type, data.align));
            let mut new = GlobalData {
                name: data.name.map(|name| cx.symbol([cx.bytes(name), piece.suffix.as_bytes()].concat())),
                value_type: ty,
                align: stated(cx, data.align, align, ty),
                attachments: describe_global(cx, data.attachments, piece),
                ..data.clone()
            };
            new.variable_mut()?.initializer = Some(initializer);
            let global = cx.add_global(new);
            Some(Home { slot: Slot { base: cx.address_of(global).into(), ty }, align })
        };
        let homes = plan.pieces.iter().zip(initializers).map(make).collect();
        Some(Self { plan, homes })
    }

    /// Moves every reference in `storage` to the pieces. Lifetime markers go, which only makes lives longer.
    pub fn adopt(&self, ed: &mut Editor<'_>, storage: &Storage) {
        let (cx, mut placer) = (ed.cx, Placer::default());
        for reference in &storage.references {
            let (operand, user) = (reference.operand, reference.operand.user);
            if reference.role == Role::Lifetime {
                ed.erase(user);
                continue;
            }
            let (piece, address) = self.plan.find(cx, &reference.address);
            let transfer = Transfer::of(ed, user).filter(|_| matches!(reference.role, Role::Transfer(_)));
            let stays = |transfer: &Transfer, home: Home| {
                transfer.is_volatile()
                    || transfer.ty == self.plan.pieces[piece].element
                    || !self.converts(cx, piece, home)
            };
            match (transfer, self.homes[piece]) {
                (Some(transfer), home) if !home.is_some_and(|home| stays(&transfer, home)) => {
                    placer.start(ed, operand);
                    let mut mover = Mover { pieces: self, placer: &mut placer, transfer, address: &reference.address };
                    let loaded = mover.move_part(&mut ed.before(user), transfer.whole());
                    transfer.finish(ed, loaded);
                }
                (_, Some(home)) => {
                    let accessed =
                        reference.role.accessed().or_else(|| cx.pointee(ed.ty(ed.operand(user, operand.index))));
                    placer.redirect(ed, operand, home.slot, &address, accessed);
                    limit_alignment(ed, user, reference.role, address.alignment(home.align));
                }
                (_, None) => unreachable!("a piece is made for anything but plain stores"),
            }
        }
        storage.erase_unused_pointers(ed, None);
    }

    /// Whether an access of another type than a piece's must be converted, instead of going through a pointer cast.
    fn converts(&self, cx: &Context, piece: usize, home: Home) -> bool {
        self.plan.pieces[piece].is_slice || !home.slot.base.is_const() && !cx.is_aggregate(home.slot.ty)
    }
}

/// An access may have promised more alignment than its bytes have in their new place.
fn limit_alignment(ed: &mut Editor<'_>, user: Inst, role: Role, most: Align) {
    let (Some(ty), op) = (role.accessed(), ed.op(user)) else { return };
    let Some(access) = op.access().filter(|access| access.align.unwrap_or_else(|| ed.cx.abi_align(ty)) > most) else {
        return;
    };
    let access = Access { align: Some(most), ..access };
    match op {
        Op::Load(_) => ed.set_op(user, Op::Load(access)),
        Op::Store(_) => ed.set_op(user, Op::Store(access)),
        _ => {}
    }
}

/// Carries out one load or store on the pieces that it meets.
struct Mover<'a> {
    pieces: &'a Pieces,
    placer: &'a mut Placer,
    transfer: Transfer,
    address: &'a Address,
}

impl Mover<'_> {
    fn move_part(&mut self, b: &mut Builder<'_, '_>, part: Part) -> Option<Value> {
        let (cx, plan) = (b.editor.cx, &self.pieces.plan);
        let (number, address) = plan.find(cx, &self.address.plus(part.offset));
        let (piece, size) = (&plan.pieces[number], cx.store_size(part.ty));
        let piece_size = cx.store_size(piece.element);
        if piece.is_slice
            && part.ty != piece.element
            && part.has_lanes(cx)
            && (size > piece_size || !is_bytes(cx, part.ty) || !piece.dimensions.is_empty())
        {
            return part.by_lanes(b, |b, lane| self.move_part(b, lane));
        }
        if piece.is_slice && size > piece_size {
            return self.move_bits(b, part);
        }
        let home = self.pieces.homes[number]?;
        if let Some(lane) = address.lane(cx, home.slot.ty, part.ty) {
            return part.through_vector(b, home.slot, Some(home.align), lane);
        }
        let reinterprets =
            address.is_zero() && size == piece_size && is_bytes(cx, part.ty) && is_bytes(cx, piece.element);
        let ty = if reinterprets { piece.element } else { part.ty };
        let pointer = self.placer.pointer_to(b, home.slot, &address, ty);
        let align = self.transfer.align_at(cx, part.offset).min(address.alignment(home.align));
        match part.stored {
            Some(value) => {
                let value = reinterpret(b, value, ty);
                self.transfer.store(b, value, pointer, align);
                None
            }
            None => {
                let value = self.transfer.load(b, ty, pointer, align);
                Some(reinterpret(b, value, part.ty))
            }
        }
    }

    /// Moves a scalar that lies across several pieces, as an integer.
    fn move_bits(&mut self, b: &mut Builder<'_, '_>, part: Part) -> Option<Value> {
        let (cx, plan) = (b.editor.cx, &self.pieces.plan);
        let integer = part.stored.map(|value| as_integer(b, value));
        let (mut loaded, mut done) = (Vec::new(), 0);
        while done < cx.store_size(part.ty) {
            let offset = part.offset + done;
            let size = cx.store_size(plan.pieces[plan.find(cx, &self.address.plus(offset)).0].element);
            let (ty, shift) = (cx.int_type(size as u32 * 8), done as i64 * 8);
            let stored = integer.map(|integer| shifted(b, integer, -shift, ty));
            loaded.extend(self.move_part(b, Part { offset, ty, stored }).map(|bits| (bits, shift)));
            done += size;
        }
        integer.is_none().then(|| join(b, loaded, part.ty))
    }
}

/// A piece's share of an initializer.
fn initializer(cx: &Context, whole: Const, offset: u64, dimensions: &[Dimension], ty: Type) -> Option<Const> {
    let uniform = cx.is_zero(whole) || cx.is_undefined(whole);
    let Some((&(stride, len), inner)) = dimensions.split_first().filter(|_| !uniform) else {
        return read_constant(cx, whole, offset, ty);
    };
    let element = |index| initializer(cx, whole, offset + index * stride, inner, cx.element_type(ty, 0)?);
    let elements = (0..(len <= MAX_ELEMENTS).then_some(len)?).map(element).collect::<Option<Vec<_>>>()?;
    Some(cx.const_aggregate(ty, &elements))
}

/// Says which bits of a local are in a piece. For an array of them, DXC's debuggers read the strides from metadata.
fn declare(ed: &mut Editor<'_>, declaration: Description, alloca: Inst, piece: &Piece) {
    let cx = ed.cx;
    let bits = cx.store_size(piece.element) * 8;
    let Some(inst) = declaration.describe_part(ed, alloca.into(), piece.offset * 8, bits) else { return };
    if cx.dialect == Dialect::Dxil && !piece.dimensions.is_empty() {
        let steps = piece.dimensions.iter().flat_map(|&(stride, len)| [stride * 8, len]);
        let numbers = [declaration.offset() + piece.offset * 8].into_iter().chain(steps);
        let layout: Vec<Md> = numbers.map(|number| cx.const_i32(number as u32).into()).collect();
        ed.set_attachment(inst, "dx.dbg.varlayout", Some(cx.tuple(&layout)));
    }
}

/// The attachments of a piece of a global, with each `!dbg` narrowed to the piece's first element.
fn describe_global(cx: &Context, attachments: Attachments, piece: &Piece) -> Attachments {
    let narrow = |node: Node| {
        let extent = Extent::new(cx, cx.field(node, "var")?.as_node()?, cx.field(node, "expr")?.as_node()?)?;
        let expression = extent.part(cx, piece.offset * 8, cx.store_size(piece.element) * 8)?;
        Some(cx.intern_node(cx.with_field(node, "expr", expression.into())))
    };
    let entries = cx.attachments(attachments).iter();
    let entries =
        entries.filter_map(|&(kind, node)| Some((kind, if cx.str(kind) == "dbg" { narrow(node)? } else { node })));
    cx.intern_attachments(&entries.collect::<Vec<_>>())
}
