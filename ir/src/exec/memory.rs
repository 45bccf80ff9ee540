//! The address space: objects with bounds, in three regions that together fit 32 bits.
//!
//! Each lane has its own *private* region, at the same addresses, for allocas and for globals in address space 0. The
//! *shared* region holds the other globals, buffers and the heap. *Outside* objects stand for memory that the module
//! does not define; they have no bounds and start with seeded contents.

use std::cell::RefCell;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::bytes::{Bytes, byte_mask};
use super::fault::{Site, Trap};
use super::hash::mix;
use super::inputs::{Inputs, Sparse, Word};
use crate::eval::{Kind, Scalar};

/// Functions have addresses below all memory.
pub(super) const FIRST_FUNCTION: u64 = 0x1000;
const SHARED: u64 = 0x0100_0000;
const PRIVATE: u64 = 0x4000_0000;
const OUTSIDE: u64 = 0x8000_0000;
/// The distance between outside objects. A pointer that has been through memory must be this close to its object.
const OUTSIDE_SPAN: u64 = 1 << 15;
const MOST_OUTSIDE_OBJECTS: u32 = 1 << 16;
/// The most bytes in one region.
pub(super) const LARGEST_REGION: u64 = 1 << 28;
/// Keeps the end of one object apart from the start of the next.
const GAP: u64 = 8;

// The top two bits of `Scalar::object` name the region, and the rest count its objects.
const IN_SHARED: u32 = 1 << 30;
const IN_PRIVATE: u32 = 2 << 30;
const IN_OUTSIDE: u32 = 3 << 30;
const REGION: u32 = 3 << 30;

/// What accesses to an object do.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Role {
    Plain,
    Heap,
    Constant,
    Freed,
    /// Its stores are logged, to be compared with another run's.
    Watched,
    /// A declared global: an outside object stands in for it.
    Declared,
    /// A library's resource variable. A load gives its own address, from which a handle is made.
    Resource,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Object {
    pub start: u64,
    pub size: u64,
    pub role: Role,
    /// For a global, the hash of its name. Otherwise zero.
    pub key: u64,
}

/// The shared region, or one lane's private region.
#[derive(Clone, Debug)]
pub(super) struct Space {
    base: u64,
    tag: u32,
    /// The first free address.
    top: u64,
    /// The most bytes that it may hold.
    room: u64,
    objects: Vec<Object>,
    pub bytes: Bytes,
}

impl Space {
    pub(super) fn shared() -> Space {
        Space {
            base: SHARED,
            tag: IN_SHARED,
            top: SHARED,
            room: LARGEST_REGION,
            objects: Vec::new(),
            bytes: Bytes::default(),
        }
    }

    pub(super) fn private() -> Space {
        Space { base: PRIVATE, tag: IN_PRIVATE, top: PRIVATE, ..Space::shared() }
    }

    /// Adds an object with undefined contents and returns a pointer to it.
    pub(super) fn allocate(&mut self, size: u64, align: u64, role: Role, key: u64) -> Result<Scalar, Trap> {
        let start = (self.top + GAP).next_multiple_of(align.clamp(1, 1 << 32));
        let at = start - self.base;
        if at.saturating_add(size) > self.room {
            return Err(Trap::limit(format!("{size} more bytes do not fit in {} KiB of memory", self.room >> 10)));
        }
        self.top = start + size;
        self.bytes.grow((at + size) as usize);
        self.bytes.fill(at as usize..(at + size) as usize, Scalar::undef(Kind::Int(8)));
        self.objects.push(Object { start, size, role, key });
        Ok(Scalar { object: self.tag | (self.objects.len() - 1) as u32, ..Scalar::new(start) })
    }

    pub(super) fn allocate_with(&mut self, contents: &[u8], role: Role) -> Result<Scalar, Trap> {
        let start = self.allocate(contents.len() as u64, 16, role, 0)?;
        self.bytes.write_plain(self.index(start.bits), contents);
        Ok(start)
    }

    /// Leaves room for the private regions of a group of lanes.
    pub(super) fn share_with(&mut self, lanes: u32) {
        self.room = LARGEST_REGION / u64::from(lanes);
    }

    pub(super) fn holds(&self, pointer: Scalar) -> bool {
        pointer.object & REGION == self.tag
    }

    pub(super) fn used(&self) -> u64 {
        self.top - self.base
    }

    /// A mark to which the stack can be cut back.
    #[inline]
    pub(super) fn mark(&self) -> u32 {
        self.objects.len() as u32
    }

    #[inline]
    pub(super) fn release(&mut self, mark: u32) {
        self.objects.truncate(mark as usize);
        self.top = self.objects.last().map_or(self.base, |object| object.start + object.size);
    }

    /// Where an address lies in `bytes`.
    #[inline(always)]
    pub(super) fn index(&self, address: u64) -> usize {
        (address - self.base) as usize
    }

    fn object_at(&self, address: u64) -> u32 {
        let after = self.objects.partition_point(|object| object.start <= address);
        after.checked_sub(1).map_or(0, |index| self.tag | index as u32)
    }

    /// The place in `bytes` of an access that needs no more than the bounds check.
    #[inline(always)]
    fn ordinary(&self, pointer: Scalar, address: u64, size: u64, writes: bool) -> Option<usize> {
        let object = self.objects.get((pointer.object ^ self.tag) as usize)?;
        let offset = address.wrapping_sub(object.start);
        let allowed = match object.role {
            Role::Plain | Role::Heap => true,
            Role::Constant | Role::Watched => !writes,
            _ => false,
        };
        (allowed && offset < object.size && size <= object.size - offset).then(|| self.index(address))
    }
}

/// A pointer to the start of an outside object.
pub(super) fn outside_pointer(object: u32) -> Scalar {
    let address = OUTSIDE + u64::from(object % MOST_OUTSIDE_OBJECTS) * OUTSIDE_SPAN + OUTSIDE_SPAN / 4;
    Scalar { object: IN_OUTSIDE | object, ..Scalar::new(address) }
}

/// Whether a word could be the address of one of the module's functions or objects, wherever a run has put them.
pub(super) fn looks_like_address(word: u64) -> bool {
    [FIRST_FUNCTION, SHARED, PRIVATE].into_iter().any(|base| word.wrapping_sub(base) < 1 << 20)
}

/// Memory whose contents two runs can compare.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Area {
    Outside(u32),
    /// A global, by the hash of its name, and the lane whose copy it is.
    Global(u64, Option<u32>),
}

/// The last store to a place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stored {
    pub kind: Kind,
    pub lane: u32,
    pub site: Site,
}

/// What a pointer points into.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Inside { object: Object, is_private: bool, offset: i64 },
    Outside { object: u32, offset: i64 },
}

/// All memory, as the running lane sees it.
pub(super) struct Memory<'a> {
    pub shared: Space,
    pub private: Space,
    /// The running lane and instruction, for the log of stores.
    pub lane: u32,
    pub site: Site,
    /// The running lane's [`LaneTrace::trail`](super::trace::LaneTrace::trail).
    pub trail: u64,
    /// A hash of the sets of lanes that have met so far.
    pub phase: u64,
    /// A hash of the outside places that are touched in each phase. Two runs that agree in this and in their last
    /// phase have interleaved their lanes alike.
    pub schedule: u64,
    /// Work, in steps, that has yet to be counted.
    pub bulk_work: u64,
    /// Absent when the run has no seed.
    pub inputs: Option<&'a RefCell<Inputs<'a>>>,
    written: Sparse,
    pub stores: IndexMap<(Area, i64), Stored, FxBuildHasher>,
}

impl<'a> Memory<'a> {
    pub(super) fn new(shared: Space, inputs: Option<&'a RefCell<Inputs<'a>>>) -> Memory<'a> {
        let (lane, site, trail, phase, schedule, bulk_work, written, stores) = Default::default();
        Memory {
            shared,
            private: Space::private(),
            lane,
            site,
            trail,
            phase,
            schedule,
            bulk_work,
            inputs,
            written,
            stores,
        }
    }

    /// Finds the object of a pointer that has only an address.
    pub(super) fn with_object(&self, pointer: Scalar) -> Scalar {
        if pointer.object != 0 { pointer } else { Scalar { object: self.object_at(pointer.bits), ..pointer } }
    }

    fn object_at(&self, address: u64) -> u32 {
        match address {
            SHARED..PRIVATE => self.shared.object_at(address),
            PRIVATE..OUTSIDE => self.private.object_at(address),
            OUTSIDE..=0xffff_ffff => IN_OUTSIDE | ((address - OUTSIDE) / OUTSIDE_SPAN) as u32,
            _ => 0,
        }
    }

    pub(super) fn target(&self, pointer: Scalar) -> Option<Target> {
        let pointer = self.with_object(pointer);
        let index = pointer.object & !REGION;
        // Where pointers have 32 bits, one that is before its object has wrapped.
        let from = |start: u64| match pointer.bits.wrapping_sub(start) {
            offset if pointer.bits >> 32 == 0 => i64::from(offset as i32),
            offset => offset as i64,
        };
        let (space, is_private) = match pointer.object & REGION {
            IN_SHARED => (&self.shared, false),
            IN_PRIVATE => (&self.private, true),
            IN_OUTSIDE => {
                self.inputs?.borrow().describe(index)?;
                return Some(Target::Outside { object: index, offset: from(outside_pointer(index).bits) });
            }
            _ => return None,
        };
        let object = *space.objects.get(index as usize)?;
        Some(Target::Inside { object, is_private, offset: from(object.start) })
    }

    /// Checks an access of `size` bytes, `skip` bytes after `pointer`.
    fn locate(&self, pointer: Scalar, skip: u64, size: u64, writes: bool) -> Result<Target, Trap> {
        let access = if writes { "a store" } else { "a load" };
        let wrong = |why: &str| Err(Trap::undefined(format!("{access} {why}")));
        match self.target(pointer) {
            _ if pointer.poison => wrong("through a poison pointer"),
            _ if pointer.undef != 0 => wrong("through an undefined pointer"),
            None if pointer.bits < 4096 && pointer.object == 0 => wrong("through a null pointer"),
            None => wrong("through a pointer to no live object"),
            Some(Target::Outside { object, .. }) if object >= MOST_OUTSIDE_OBJECTS => {
                Err(Trap::limit(format!("more than {MOST_OUTSIDE_OBJECTS} objects outside the module")))
            }
            Some(Target::Outside { object, offset }) => {
                Ok(Target::Outside { object, offset: offset.wrapping_add(skip as i64) })
            }
            Some(Target::Inside { object, is_private, offset }) => {
                let offset = offset.wrapping_add(skip as i64);
                match (object.role, self.inputs) {
                    (Role::Freed, _) => wrong("of memory that has been freed"),
                    (Role::Constant, _) if writes => wrong("to a constant"),
                    (Role::Declared, None) => Err(Trap::unsupported("a global that the module only declares")),
                    (Role::Declared, Some(inputs)) => {
                        let object = inputs.borrow_mut().object(object.key, || "a declared global".into());
                        Ok(Target::Outside { object, offset })
                    }
                    _ if offset < 0 || (offset as u64).saturating_add(size) > object.size => {
                        wrong(&format!("of {size} bytes at offset {offset} of an object of {} bytes", object.size))
                    }
                    _ => Ok(Target::Inside { object, is_private, offset }),
                }
            }
        }
    }

    #[inline(always)]
    fn space(&mut self, is_private: bool) -> &mut Space {
        if is_private { &mut self.private } else { &mut self.shared }
    }

    /// Loads from `skip` bytes after `pointer`.
    #[inline(always)]
    pub(super) fn load(&mut self, pointer: Scalar, skip: u64, kind: Kind) -> Result<Scalar, Trap> {
        let space = if pointer.object & REGION == IN_PRIVATE { &self.private } else { &self.shared };
        let mut value = match space.ordinary(pointer, pointer.bits.wrapping_add(skip), kind.bytes().into(), false) {
            Some(at) if pointer.is_defined() => space.bytes.read(at, kind),
            _ => self.load_slowly(pointer.get(), skip, kind)?.get(),
        };
        if matches!(kind, Kind::Pointer(_)) && value.object == 0 {
            value.object = self.object_at(value.bits);
        }
        Ok(value)
    }

    #[inline(never)]
    fn load_slowly(&mut self, pointer: Scalar, skip: u64, kind: Kind) -> Result<Scalar, Trap> {
        Ok(match self.locate(pointer, skip, kind.bytes().into(), false)? {
            Target::Inside { object, .. } if object.role == Role::Resource => {
                Scalar { bits: pointer.bits & kind.mask(), ..self.with_object(pointer) }
            }
            Target::Inside { object, is_private, offset } => {
                let space = self.space(is_private);
                space.bytes.read(space.index(object.start + offset as u64), kind)
            }
            Target::Outside { object, offset } => {
                self.note_access(object, offset);
                self.load_outside(object, offset, kind)
            }
        })
    }

    fn note_access(&mut self, object: u32, offset: i64) {
        self.schedule = self.schedule.wrapping_add(mix(self.phase ^ u64::from(object), offset as u64));
    }

    pub(super) fn load_outside(&self, object: u32, offset: i64, kind: Kind) -> Scalar {
        let mut word = self.written.read(object, offset, kind);
        if let Some(inputs) = self.inputs.filter(|_| word.present != byte_mask(kind)) {
            word = word.over(inputs.borrow_mut().initial(object, offset, kind));
        }
        let mask = kind.mask();
        Scalar { bits: word.bits & mask, undef: word.undef & mask, object: 0, poison: word.poison != 0 }
    }

    /// Stores to `skip` bytes after `pointer`.
    #[inline(always)]
    pub(super) fn store(&mut self, pointer: Scalar, skip: u64, kind: Kind, value: Scalar) -> Result<(), Trap> {
        // Memory keeps only the address, from which a load must find the same object again.
        if value.object & REGION == IN_OUTSIDE && self.object_at(value.bits) != value.object {
            return Err(Trap::limit("storing a pointer that is far from the start of its seeded object"));
        }
        let space = self.space(pointer.object & REGION == IN_PRIVATE);
        match space.ordinary(pointer, pointer.bits.wrapping_add(skip), kind.bytes().into(), true) {
            Some(at) if pointer.is_defined() => space.bytes.write(at, kind, value),
            _ => self.store_slowly(pointer.get(), skip, kind, value.get())?,
        }
        Ok(())
    }

    #[inline(never)]
    fn store_slowly(&mut self, pointer: Scalar, skip: u64, kind: Kind, value: Scalar) -> Result<(), Trap> {
        let place = match self.locate(pointer, skip, kind.bytes().into(), true)? {
            Target::Inside { object, is_private, offset } => {
                let space = self.space(is_private);
                let at = space.index(object.start + offset as u64);
                space.bytes.write(at, kind, value);
                if object.role != Role::Watched {
                    return Ok(());
                }
                (Area::Global(object.key, is_private.then_some(self.lane)), offset)
            }
            Target::Outside { object, offset } => {
                self.note_access(object, offset);
                self.written.write(object, offset, Word::of(kind, value));
                (Area::Outside(object), offset)
            }
        };
        self.trail = mix(self.trail, place.1 as u64);
        self.stores.insert(place, Stored { kind, lane: self.lane, site: self.site });
        Ok(())
    }

    /// Whether the target's bytes are all there is to it, and where they are.
    fn dense(&mut self, target: Target, writes: bool) -> Option<(bool, usize)> {
        match target {
            Target::Inside { object, is_private, offset }
                if object.role != Role::Resource && !(writes && object.role == Role::Watched) =>
            {
                Some((is_private, self.space(is_private).index(object.start + offset as u64)))
            }
            _ => None,
        }
    }

    /// `memmove`
    pub(super) fn copy(&mut self, to: Scalar, from: Scalar, size: u64) -> Result<(), Trap> {
        if size == 0 {
            return Ok(());
        }
        let (source, target) = (self.locate(from, 0, size, false)?, self.locate(to, 0, size, true)?);
        let length = size as usize;
        self.bulk_work += size / if self.dense(target, true).and(self.dense(source, false)).is_some() { 64 } else { 1 };
        match (self.dense(source, false), self.dense(target, true)) {
            (Some((true, from)), Some((false, to))) => {
                self.shared.bytes.copy_from(&self.private.bytes, from..from + length, to)
            }
            (Some((false, from)), Some((true, to))) => {
                self.private.bytes.copy_from(&self.shared.bytes, from..from + length, to)
            }
            (Some((is_private, from)), Some((_, to))) => {
                self.space(is_private).bytes.copy_within(from..from + length, to)
            }
            _ => {
                let values: Result<Vec<_>, _> = pieces(size)?.map(|(skip, kind)| self.load(from, skip, kind)).collect();
                pieces(size)?.zip(values?).try_for_each(|((skip, kind), value)| self.store(to, skip, kind, value))?;
            }
        }
        Ok(())
    }

    /// `memset`
    pub(super) fn fill(&mut self, to: Scalar, byte: Scalar, size: u64) -> Result<(), Trap> {
        if size == 0 {
            return Ok(());
        }
        let target = self.locate(to, 0, size, true)?;
        if let Some((is_private, at)) = self.dense(target, true) {
            self.space(is_private).bytes.fill(at..at + size as usize, byte);
            self.bulk_work += size / 64;
            return Ok(());
        }
        self.bulk_work += size;
        pieces(size)?.try_for_each(|(skip, kind)| {
            let spread = |bits: u64| ((bits & 0xff) * 0x0101_0101) & kind.mask();
            self.store(to, skip, kind, Scalar { bits: spread(byte.bits), undef: spread(byte.undef), ..byte })
        })
    }

    /// `free`
    pub(super) fn free(&mut self, pointer: Scalar) -> Result<(), Trap> {
        let pointer = self.with_object(pointer);
        match self.shared.objects.get_mut((pointer.object ^ IN_SHARED) as usize) {
            Some(object) if object.role == Role::Heap && object.start == pointer.bits => {
                object.role = Role::Freed;
                Ok(())
            }
            _ if pointer.bits == 0 || pointer.object & REGION == IN_OUTSIDE => Ok(()),
            _ => Err(Trap::undefined("freeing memory that is not a live allocation")),
        }
    }
}

/// Cuts a block into words and then bytes.
pub(super) fn pieces(size: u64) -> Result<impl Iterator<Item = (u64, Kind)>, Trap> {
    const LARGEST: u64 = 1 << 20;
    if size > LARGEST {
        return Err(Trap::limit(format!("moving more than {LARGEST} bytes of seeded or compared memory at once")));
    }
    let words = (0..size & !3).step_by(4).map(|skip| (skip, Kind::I32));
    Ok(words.chain((size & !3..size).map(|skip| (skip, Kind::Int(8)))))
}
