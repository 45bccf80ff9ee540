//! The records of an LLVM 3.7 module, each described once for the reader and the writer.
//!
//! Types, values, blocks and metadata appear here as the numbers that the file gives them.

mod fields;

pub(crate) use fields::*;

use super::error::{Result, fault};

/// The ids of the blocks.
pub(crate) mod block {
    pub(crate) const MODULE: u32 = 8;
    pub(crate) const ATTRIBUTE_LISTS: u32 = 9;
    pub(crate) const ATTRIBUTE_GROUPS: u32 = 10;
    pub(crate) const CONSTANTS: u32 = 11;
    pub(crate) const FUNCTION: u32 = 12;
    /// Opens the bitcode of LLVM 3.8 and later.
    pub(crate) const IDENTIFICATION: u32 = 13;
    pub(crate) const NAMES: u32 = 14;
    pub(crate) const METADATA: u32 = 15;
    pub(crate) const ATTACHMENTS: u32 = 16;
    pub(crate) const TYPES: u32 = 17;
}

/// The module version in which instructions name their operands by distance.
pub(crate) const MODULE_VERSION: u64 = 1;

records!(IdentificationRecord, "identification" {
    Producer = 1 { name: Text },
});

records!(ModuleRecord, "module" {
    Version = 1 { version: u64 },
    Triple = 2 { text: Text },
    DataLayout = 3 { text: Text },
    Assembly = 4 { text: Text },
    Section = 5 { name: Text },
    /// `kind` is the address space above two bits: "`ty` is the value's type" and "constant".
    Variable = 7 {
        ty: u32, kind: u32, initializer: Maybe, linkage: u32, align: Maybe, section: Maybe, visibility: Option<u32>,
        thread_local: Option<u32>, unnamed_addr: Option<bool>, externally_initialized: Option<bool>,
        dll_storage: Option<u32>, comdat: Option<Maybe>,
    },
    Function = 8 {
        ty: u32, convention: u32, is_declaration: bool, linkage: u32, attributes: Maybe, align: Maybe, section: Maybe,
        visibility: u32, collector: Option<Maybe>, unnamed_addr: Option<bool>, prologue: Option<Maybe>,
        dll_storage: Option<u32>, comdat: Option<Maybe>, prefix: Option<Maybe>, personality: Option<Maybe>,
    },
    Alias = 9 {
        ty: u32, target: u32, linkage: u32, visibility: Option<u32>, dll_storage: Option<u32>,
        thread_local: Option<u32>, unnamed_addr: Option<bool>,
    },
    Collector = 11 { name: Text },
    Comdat = 12 { selection: u32, length: u32, name: Text },
});

/// One attribute of a group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum StoredAttribute {
    Known { kind: u32, value: Option<u64> },
    Custom { key: Terminated, value: Option<Terminated> },
}

impl Field for StoredAttribute {
    fn get(from: &mut Fields<'_>) -> Result<Self> {
        Ok(match from.get::<u64>()? {
            0 => Self::Known { kind: from.get()?, value: None },
            1 => Self::Known { kind: from.get()?, value: Some(from.get()?) },
            3 => Self::Custom { key: from.get()?, value: None },
            4 => Self::Custom { key: from.get()?, value: Some(from.get()?) },
            form => return Err(fault!("attribute form {form} is not part of DXIL")),
        })
    }

    fn put(&self, to: &mut Operands) {
        match self {
            Self::Known { kind, value } => ((u64::from(value.is_some()), *kind), *value).put(to),
            Self::Custom { key, value } => {
                (3 + u64::from(value.is_some())).put(to);
                key.put(to);
                value.put(to);
            }
        }
    }
}

records!(AttributeRecord, "attribute" {
    List = 2 { groups: Rest<u32> },
    /// `slot` is 0 for the result, 1 for the first parameter, and all ones for the function.
    Group = 3 { id: u32, slot: u32, attributes: smallvec::SmallVec<[StoredAttribute; 1]> },
});

records!(TypeRecord, "type" {
    Count = 1 { count: u32 },
    Void = 2,
    Float = 3,
    Double = 4,
    Label = 5,
    Opaque = 6 { packed: bool },
    Integer = 7 { width: u32 },
    Pointer = 8 { pointee: u32, space: Option<u32> },
    Half = 10,
    Array = 11 { length: u64, element: u32 },
    Vector = 12 { length: u32, element: u32 },
    X86Fp80 = 13,
    Fp128 = 14,
    PpcFp128 = 15,
    Metadata = 16,
    X86Mmx = 17,
    Struct = 18 { packed: bool, fields: Rest<u32> },
    /// Names the next named or opaque struct.
    Name = 19 { name: Text },
    NamedStruct = 20 { packed: bool, fields: Rest<u32> },
    Function = 21 { variadic: bool, result: u32, parameters: Rest<u32> },
});

records!(
    /// Operands are value ids, some paired with their types first.
    ConstantRecord, "constant" {
    /// The type of the constants that follow.
    SetType = 1 { ty: u32 },
    Null = 2,
    Undef = 3,
    Integer = 4 { value: i64 },
    WideInteger = 5 { words: Rest<i64> },
    Float = 6 { low: u64, high: Option<u64> },
    Aggregate = 7 { elements: Rest<u32> },
    String = 8 { bytes: Text },
    ZeroTerminatedString = 9 { bytes: Text },
    Binary = 10 { operator: u32, lhs: u32, rhs: u32, flags: Option<u32> },
    Cast = 11 { operator: u32, value: (u32, u32) },
    Address = 12 { source: u32, operands: Rest<(u32, u32)> },
    Select = 13 { condition: u32, then: u32, otherwise: u32 },
    ExtractElement = 14 { vector: (u32, u32), index: (u32, u32) },
    InsertElement = 15 { vector: u32, element: u32, index: (u32, u32) },
    Shuffle = 16 { lhs: u32, rhs: u32, mask: u32 },
    Compare = 17 { lhs: (u32, u32), rhs: u32, predicate: u32 },
    ResizingShuffle = 19 { lhs: (u32, u32), rhs: u32, mask: u32 },
    InBoundsAddress = 20 { source: u32, operands: Rest<(u32, u32)> },
    /// The bits of each element of an array or vector of numbers.
    Data = 22 { elements: Rest<u64> },
});

records!(
    /// Alignments are logarithms.
    BodyRecord, "instruction" {
    BlockCount = 1 { count: u32 },
    Binary = 2 { lhs: Typed, rhs: Relative, operator: u32, flags: Option<u32> },
    Cast = 3 { value: Typed, ty: u32, operator: u32 },
    ExtractElement = 6 { vector: Typed, index: Typed },
    InsertElement = 7 { vector: Typed, element: Relative, index: Typed },
    Shuffle = 8 { lhs: Typed, rhs: Relative, mask: Relative },
    Return = 10 { value: Option<Typed> },
    Branch = 11 { then: u32, otherwise: Option<(u32, Relative)> },
    /// Each case is a constant's id and a block.
    Switch = 12 { ty: u32, value: Relative, default: u32, cases: Rest<(u32, u32)> },
    Unreachable = 15,
    Phi = 16 { ty: u32, incoming: Rest<(Incoming, u32)> },
    /// `align` holds the alignment plus one in five bits, below [`ALLOCA_IN_ALLOCA`] and [`ALLOCA_EXPLICIT_TYPE`].
    Alloca = 19 { ty: u32, count_type: u32, count: u32, align: u32 },
    Load = 20 { pointer: Typed, ty: u32, align: Maybe, volatile: bool },
    ExtractValue = 26 { aggregate: Typed, indices: Rest<u32> },
    InsertValue = 27 { aggregate: Typed, element: Typed, indices: Rest<u32> },
    Compare = 28 { lhs: Typed, rhs: Relative, predicate: u32, flags: Option<u32> },
    Select = 29 { then: Typed, otherwise: Relative, condition: Typed },
    /// The instruction before has the same location as the last one that had any.
    SameLocation = 33,
    /// The callee's type says how to read `arguments`: [`Relative`] for each parameter, then [`Typed`].
    Call = 34 { attributes: Maybe, convention: u32, ty: u32, callee: Typed, arguments: Rest<u64> },
    /// The source location of the instruction before.
    Location = 35 { line: u32, column: u32, scope: Maybe, inlined_at: Maybe },
    Fence = 36 { ordering: u32, across_threads: bool },
    AtomicUpdate = 38 {
        pointer: Typed, value: Relative, operator: u32, volatile: bool, ordering: u32, across_threads: bool,
    },
    AtomicLoad = 41 { pointer: Typed, ty: u32, align: Maybe, volatile: bool, ordering: u32, across_threads: bool },
    Address = 43 { in_bounds: bool, source: u32, operands: Rest<Typed> },
    Store = 44 { pointer: Typed, value: Typed, align: Maybe, volatile: bool },
    AtomicStore = 45 {
        pointer: Typed, value: Typed, align: Maybe, volatile: bool, ordering: u32, across_threads: bool,
    },
    CompareExchange = 46 {
        pointer: Typed, expected: Typed, value: Relative, volatile: bool, ordering: u32, across_threads: bool,
        failure_ordering: u32, weak: bool,
    },
});

pub(crate) const ALLOCA_IN_ALLOCA: u32 = 1 << 5;
pub(crate) const ALLOCA_EXPLICIT_TYPE: u32 = 1 << 6;

// A call's `convention` holds the calling convention from bit 1, and these.
pub(crate) const CALL_TAIL: u32 = 1;
pub(crate) const CALL_MUST_TAIL: u32 = 1 << 14;
pub(crate) const CALL_EXPLICIT_TYPE: u32 = 1 << 15;

records!(NameRecord, "symbol" {
    Value = 1 { id: u32, name: Text },
    Block = 2 { id: u32, name: Text },
});

records!(
    /// Debug nodes have a table of their own, in `debug_nodes`.
    MetadataRecord, "metadata" {
    String = 1 { bytes: Text },
    Value = 2 { ty: u32, id: u32 },
    Node = 3 { operands: Rest<Maybe> },
    /// Names the next `NamedList`.
    Name = 4 { name: Text },
    DistinctNode = 5 { operands: Rest<Maybe> },
    Kind = 6 { id: u32, name: Text },
    NamedList = 10 { nodes: Rest<u32> },
    /// Pairs of kind and node, after the instruction's index unless they belong to the function.
    Attachment = 11 { numbers: Rest<u32> },
});
