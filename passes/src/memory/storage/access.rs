//! Replacing one load or store with several.

use waveopt_ir::{Access, Align, Builder, Context, Editor, Flags, Inst, InstData, Op, Position, Type, Value};

use super::{Address, Placer, Slot, stated};
use crate::util::lanes::{MAX_LANES, assemble, extract, lane_index, lanes_are_addressable};

/// A load or a store that is not atomic. Its parts get its volatility, its metadata and their true alignment.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub inst: Inst,
    /// What is loaded or stored.
    pub ty: Type,
    /// `None` for a load.
    pub stored: Option<Value>,
    data: InstData,
    stated_align: Option<Align>,
}

impl Transfer {
    pub fn of(ed: &Editor<'_>, inst: Inst) -> Option<Self> {
        let data = *ed.inst(inst);
        let (access, stored) = match data.op {
            Op::Load(access) => (access, None),
            Op::Store(access) => (access, Some(ed.operand(inst, 0))),
            _ => return None,
        };
        let ty = stored.map_or(data.ty, |stored| ed.ty(stored));
        access.ordering.is_none().then_some(Self { inst, ty, stored, data, stated_align: access.align })
    }

    pub fn is_volatile(&self) -> bool {
        self.data.flags.contains(Flags::VOLATILE)
    }

    /// The alignment of the part that starts `offset` bytes in.
    pub fn align_at(&self, cx: &Context, offset: u64) -> Align {
        self.stated_align.unwrap_or_else(|| cx.abi_align(self.ty)).at_offset(offset)
    }

    fn part(&self, b: &mut Builder<'_, '_>, op: Op, ty: Type, operands: &[Value], part_type: Type) -> Inst {
        let cx = b.editor.cx;
        // Facts about the value, such as its range, need not hold of a part with another type.
        let same_kind = cx.scalar_type(part_type) == cx.scalar_type(self.ty);
        let keep = |kind: &str, _| same_kind || kind.starts_with("dx.") || matches!(kind, "alias.scope" | "noalias");
        let attachments = cx.filter_attachments(self.data.attachments, keep);
        b.editor.insert(Position::Before(self.inst), InstData { op, ty, attachments, ..self.data }, operands)
    }

    /// Loads a part, just before the whole.
    pub fn load(&self, b: &mut Builder<'_, '_>, ty: Type, pointer: Value, align: Align) -> Value {
        let access = Access::aligned(stated(b.editor.cx, self.stated_align, align, ty));
        self.part(b, Op::Load(access), ty, &[pointer], ty).into()
    }

    /// Stores a part, just before the whole.
    pub fn store(&self, b: &mut Builder<'_, '_>, value: Value, pointer: Value, align: Align) {
        let ty = b.editor.ty(value);
        let access = Access::aligned(stated(b.editor.cx, self.stated_align, align, ty));
        self.part(b, Op::Store(access), Type::VOID, &[value, pointer], ty);
    }

    /// Loads a `ty` from `offset` bytes past `address`, or stores `value` there.
    pub fn move_part(
        &self,
        b: &mut Builder<'_, '_>,
        placer: &mut Placer,
        place: (Slot, &Address),
        part: Part,
    ) -> Option<Value> {
        let pointer = placer.pointer_to(b, place.0, &place.1.plus(part.offset), part.ty);
        let align = self.align_at(b.editor.cx, part.offset);
        let Some(value) = part.stored else { return Some(self.load(b, part.ty, pointer, align)) };
        self.store(b, value, pointer, align);
        None
    }

    /// The whole access as its own only part.
    pub fn whole(&self) -> Part {
        Part { offset: 0, ty: self.ty, stored: self.stored }
    }

    /// Erases the access. `loaded` stands in for a load's result.
    pub fn finish(self, ed: &mut Editor<'_>, loaded: Option<Value>) {
        match loaded {
            Some(value) => ed.replace_and_erase(self.inst, value),
            None => ed.erase(self.inst),
        }
    }
}

/// Some bytes of a [`Transfer`].
#[derive(Clone, Copy)]
pub struct Part {
    pub offset: u64,
    pub ty: Type,
    /// `None` in a load.
    pub stored: Option<Value>,
}

impl Part {
    /// Whether it is a vector that [`Self::by_lanes`] can take apart.
    pub fn has_lanes(&self, cx: &Context) -> bool {
        cx.as_vector(self.ty).is_some_and(|(element, lanes)| lanes <= MAX_LANES && lanes_are_addressable(cx, element))
    }

    /// Moves each lane of a vector by `move_lane`, and for a load returns the vector.
    pub fn by_lanes(
        self,
        b: &mut Builder<'_, '_>,
        mut move_lane: impl FnMut(&mut Builder<'_, '_>, Part) -> Option<Value>,
    ) -> Option<Value> {
        let (element, lanes) = b.editor.cx.as_vector(self.ty)?;
        let (stride, mut loaded) = (b.editor.cx.alloc_size(element), Vec::new());
        for lane in 0..lanes as usize {
            let stored = self.stored.map(|vector| extract(b, vector, lane));
            loaded.extend(move_lane(b, Part { offset: self.offset + lane as u64 * stride, ty: element, stored }));
        }
        self.stored.is_none().then(|| assemble(b, self.ty, &loaded))
    }

    /// Moves one lane of a local vector by loading and storing all of it, which lets the vector be promoted.
    pub fn through_vector(
        self,
        b: &mut Builder<'_, '_>,
        vector: Slot,
        align: Option<Align>,
        lane: u64,
    ) -> Option<Value> {
        let (whole, index) = (b.load(vector.ty, vector.base, align), lane_index(b.editor.cx, lane as usize));
        let Some(value) = self.stored else { return Some(b.extract_element(whole, index).into()) };
        let changed = b.insert_element(whole, value, index);
        b.store(changed, vector.base, align);
        None
    }
}
