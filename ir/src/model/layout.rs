//! The sizes, alignments and field offsets of types.
//!
//! The peers lay vectors out differently under one layout string. LLVM packs the lanes' bits and aligns the whole to a
//! power of two. DXC gives each lane its element's allocation size, and aligns the vector as its element.
//!
//! Sizes saturate at `u64::MAX`, and a type with no size measures zero.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::{Align, Context, Type, TypeKind};

/// A data layout string that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("the data layout has a malformed entry, `{0}`")]
pub struct LayoutError(String);

/// The alignment of the types of one width.
type Rule = (u32, Align);

/// A parsed data layout string.
pub struct DataLayout {
    text: Option<String>,
    vectors_as_arrays: bool,
    big_endian: bool,
    alloca_address_space: u32,
    program_address_space: u32,
    /// In each list, a later rule overrides an earlier one.
    ints: Vec<Rule>,
    floats: Vec<Rule>,
    vectors: Vec<Rule>,
    pointers: Vec<PointerRule>,
    structs: RwLock<FxHashMap<Type, Arc<StructLayout>>>,
    /// Recent measures, found by the type's index: 24 bits of that index, 8 of the alignment's logarithm, 32 of size.
    measures: [AtomicU64; 256],
}

#[derive(Clone, Copy)]
struct PointerRule {
    address_space: u32,
    bits: u32,
    align: Align,
    index_bits: u32,
}

struct StructLayout {
    offsets: Box<[u64]>,
    size: u64,
    align: Align,
    sized: bool,
}

fn align_of_bits(bits: u32) -> Align {
    Align::covering(u64::from(bits / 8))
}

impl Default for DataLayout {
    fn default() -> Self {
        let rules = |rules: &[(u32, u32)]| rules.iter().map(|&(bits, align)| (bits, align_of_bits(align))).collect();
        Self {
            text: None,
            vectors_as_arrays: false,
            big_endian: false,
            alloca_address_space: 0,
            program_address_space: 0,
            ints: rules(&[(1, 8), (8, 8), (16, 16), (32, 32), (64, 32)]),
            floats: Vec::new(),
            vectors: Vec::new(),
            pointers: vec![PointerRule { address_space: 0, bits: 64, align: align_of_bits(64), index_bits: 64 }],
            structs: RwLock::default(),
            measures: [const { AtomicU64::new(u64::MAX) }; _],
        }
    }
}

impl DataLayout {
    pub(super) fn parse(text: Option<&str>, vectors_as_arrays: bool) -> Result<Self, LayoutError> {
        let mut layout = Self { text: text.map(String::from), vectors_as_arrays, ..Self::default() };
        for entry in text.unwrap_or("").split('-').filter(|entry| !entry.is_empty()) {
            layout.apply(entry).ok_or_else(|| LayoutError(entry.into()))?;
        }
        Ok(layout)
    }

    fn apply(&mut self, entry: &str) -> Option<()> {
        let (letter, rest) = entry.split_at_checked(1)?;
        let rest = if letter == "p" { rest.trim_start_matches(['u', 'e']) } else { rest };
        let field = |index: usize| rest.split(':').nth(index)?.parse::<u32>().ok();
        let rule = || Some((field(0).unwrap_or(0), align_of_bits(field(1)?)));
        match letter {
            "e" | "E" => self.big_endian = letter == "E",
            "i" => self.ints.push(rule()?),
            "f" => self.floats.push(rule()?),
            "v" => self.vectors.push(rule()?),
            "A" => self.alloca_address_space = field(0)?,
            "P" => self.program_address_space = field(0)?,
            "p" => {
                let bits = field(1).filter(|bits| (1..=1 << 16).contains(bits))?;
                let (align, index_bits) = (align_of_bits(field(2)?), field(4).unwrap_or(bits));
                self.pointers.push(PointerRule { address_space: field(0).unwrap_or(0), bits, align, index_bits });
            }
            "a" | "m" | "n" | "s" | "F" | "G" | "S" => {}
            _ => return None,
        }
        Some(())
    }

    /// The string as written, if the module has one.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Whether vectors are laid out as DXC does it: like arrays.
    pub fn vectors_as_arrays(&self) -> bool {
        self.vectors_as_arrays
    }

    /// Whether the highest byte comes first.
    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    /// The address space of stack slots.
    pub fn alloca_address_space(&self) -> u32 {
        self.alloca_address_space
    }

    /// The address space of functions.
    pub fn program_address_space(&self) -> u32 {
        self.program_address_space
    }

    fn pointer(&self, address_space: u32) -> PointerRule {
        let find = |space| self.pointers.iter().rfind(|rule| rule.address_space == space);
        *find(address_space).or_else(|| find(0)).unwrap_or(&self.pointers[0])
    }

    /// The width of a pointer.
    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).bits
    }

    /// The width in which addresses are computed.
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_bits
    }

    /// An integer takes the rule of the next width that has one, or else that of the widest.
    fn int_align(&self, bits: u32) -> Align {
        let wider = self.ints.iter().rev().filter(|rule| rule.0 >= bits).min_by_key(|rule| rule.0);
        wider.or_else(|| self.ints.iter().max_by_key(|rule| rule.0)).map_or(Align::ONE, |rule| rule.1)
    }
}

fn exact_or_natural(rules: &[Rule], bits: u64) -> Align {
    rules.iter().rfind(|rule| u64::from(rule.0) == bits).map_or(Align::covering(bits.div_ceil(8)), |rule| rule.1)
}

impl Context {
    /// Whether values of this type can be stored.
    pub fn is_sized(&self, ty: Type) -> bool {
        match *self.kind(ty) {
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Token | TypeKind::Function(_) => false,
            TypeKind::Array { element, .. } => self.is_sized(element),
            TypeKind::Struct { .. } | TypeKind::Named { .. } => self.struct_layout(ty).sized,
            _ => true,
        }
    }

    /// The bits of an integer, a float or a fixed vector of them, which a `bitcast` must keep. No layout changes this.
    pub fn primitive_bits(&self, ty: Type) -> Option<u64> {
        match *self.kind(ty) {
            TypeKind::Int(bits) => Some(bits.into()),
            TypeKind::Float(kind) => Some(kind.bits().into()),
            TypeKind::Vector { element, lanes } => Some(self.primitive_bits(element)? * u64::from(lanes)),
            TypeKind::X86Mmx => Some(64),
            TypeKind::X86Amx => Some(8192),
            _ => None,
        }
    }

    /// The bits that a value takes in memory, without padding at the end of a scalar or a vector.
    pub fn size_in_bits(&self, ty: Type) -> u64 {
        match *self.kind(ty) {
            TypeKind::Pointer { address_space, .. } => self.layout.pointer_bits(address_space).into(),
            TypeKind::Target(_) => self.layout.pointer_bits(0).into(),
            TypeKind::Vector { element, lanes } | TypeKind::ScalableVector { element, lanes } => {
                self.lane_stride_bits(element).saturating_mul(lanes.into())
            }
            TypeKind::Array { .. } | TypeKind::Struct { .. } | TypeKind::Named { .. } => {
                self.store_size(ty).saturating_mul(8)
            }
            _ => self.primitive_bits(ty).unwrap_or(0),
        }
    }

    /// The bits from one lane of a stored vector to the next.
    pub fn lane_stride_bits(&self, element: Type) -> u64 {
        if self.layout.vectors_as_arrays { self.alloc_size(element) * 8 } else { self.size_in_bits(element) }
    }

    /// The store size and the ABI alignment. Passes ask for these at every step of every address.
    #[inline]
    fn measure(&self, ty: Type) -> (u64, Align) {
        let entry = self.layout.measures[ty.index() % self.layout.measures.len()].load(Ordering::Relaxed);
        if entry >> 40 != ty.index() as u64 || entry == u64::MAX {
            return self.measure_afresh(ty);
        }
        (entry & u64::from(u32::MAX), Align::from_log2((entry >> 32) as u32 & 0xff))
    }

    fn measure_afresh(&self, ty: Type) -> (u64, Align) {
        let (size, align, index) = (self.count_store_size(ty), self.find_abi_align(ty), ty.index() as u64);
        // What measures zero may be a struct that is defined later.
        if (1..1 << 32).contains(&size) && index < 1 << 24 {
            let entry = index << 40 | u64::from(align.bytes().ilog2()) << 32 | size;
            self.layout.measures[ty.index() % self.layout.measures.len()].store(entry, Ordering::Relaxed);
        }
        (size, align)
    }

    /// The bytes that a store may write.
    #[inline]
    pub fn store_size(&self, ty: Type) -> u64 {
        self.measure(ty).0
    }

    fn count_store_size(&self, ty: Type) -> u64 {
        match *self.kind(ty) {
            TypeKind::Array { element, len } => self.alloc_size(element).saturating_mul(len),
            TypeKind::Struct { .. } | TypeKind::Named { .. } => self.struct_layout(ty).size,
            _ => self.size_in_bits(ty).div_ceil(8),
        }
    }

    /// The bytes from one element of an array to the next.
    #[inline]
    pub fn alloc_size(&self, ty: Type) -> u64 {
        let (size, align) = self.measure(ty);
        align.round_up(size)
    }

    /// The alignment that an access has when it states none.
    #[inline]
    pub fn abi_align(&self, ty: Type) -> Align {
        self.measure(ty).1
    }

    fn find_abi_align(&self, ty: Type) -> Align {
        let layout = &self.layout;
        match *self.kind(ty) {
            TypeKind::Int(bits) => layout.int_align(bits),
            TypeKind::Float(kind) => exact_or_natural(&layout.floats, kind.bits().into()),
            TypeKind::Pointer { address_space, .. } => layout.pointer(address_space).align,
            TypeKind::Vector { element, .. } if layout.vectors_as_arrays => self.find_abi_align(element),
            TypeKind::Array { element, .. } => self.find_abi_align(element),
            TypeKind::Struct { .. } | TypeKind::Named { .. } => self.struct_layout(ty).align,
            _ => exact_or_natural(&layout.vectors, self.size_in_bits(ty)),
        }
    }

    /// The byte offset of a field of a struct.
    pub fn field_offset(&self, ty: Type, field: usize) -> u64 {
        self.struct_layout(ty).offsets[field]
    }

    /// The last field of a struct that starts at or before `offset`.
    pub fn field_at_offset(&self, ty: Type, offset: u64) -> Option<usize> {
        self.struct_layout(ty).offsets.partition_point(|&start| start <= offset).checked_sub(1)
    }

    /// Whether the byte at `offset` in a type belongs to none of its scalars or vectors.
    pub fn is_padding(&self, mut ty: Type, mut offset: u64) -> bool {
        while offset < self.store_size(ty) {
            if let Some((element, _)) = self.as_array(ty) {
                (ty, offset) = (element, offset % self.alloc_size(element));
            } else if let Some((fields, field)) =
                self.fields(ty).and_then(|it| Some((it, self.field_at_offset(ty, offset)?)))
            {
                (ty, offset) = (fields[field], offset - self.field_offset(ty, field));
            } else {
                return false;
            }
        }
        true
    }

    fn struct_layout(&self, ty: Type) -> Arc<StructLayout> {
        let cache = &self.layout.structs;
        if let Some(known) = cache.read().unwrap_or_else(PoisonError::into_inner).get(&ty) {
            return known.clone();
        }
        let Some((fields, packed)) = self.as_struct(ty) else {
            return Arc::new(StructLayout { offsets: Box::new([]), size: 0, align: Align::ONE, sized: false });
        };
        let (mut size, mut align) = (0, Align::ONE);
        let offsets = fields.iter().map(|&field| {
            let field_align = if packed { Align::ONE } else { self.abi_align(field) };
            let offset = field_align.round_up(size);
            (size, align) = (offset.saturating_add(self.alloc_size(field)), align.max(field_align));
            offset
        });
        let offsets = offsets.collect();
        let sized = fields.iter().all(|&field| self.is_sized(field));
        let layout = Arc::new(StructLayout { offsets, size: align.round_up(size), align, sized });
        cache.write().unwrap_or_else(PoisonError::into_inner).insert(ty, layout.clone());
        layout
    }
}
