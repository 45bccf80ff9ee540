//! Operations and their immediate parts.

use super::handle::handle;
use super::keyword::keywords;
use crate::{Context, Signature, Symbol, Type};

/// What an instruction or a constant expression does. Each variant lists its operands in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[]` or `[value]`
    Ret,
    /// `[block]`
    Br,
    /// `[condition, true block, false block]`
    CondBr,
    /// `[value, default block, (constant, block)...]`
    Switch,
    /// `[address, block...]`
    IndirectBr,
    /// `[callee, argument..., bundle operand..., normal block, unwind block]`
    Invoke(Signature),
    /// `[callee, argument..., bundle operand..., default block, indirect block...]`
    CallBr(Signature),
    /// `[exception]`
    Resume,
    /// `[]`
    Unreachable,
    /// `[pad]` or `[pad, unwind block]`
    CleanupRet,
    /// `[pad, block]`
    CatchRet,
    /// `[parent pad, handler block..., unwind block]`, without the last under `UNWINDS_TO_CALLER`
    CatchSwitch,

    /// `[value]`
    FNeg,
    /// `[left, right]`
    Binary(BinaryOp),
    /// `[value]`
    Cast(CastOp),
    /// `[left, right]`
    ICmp(IntPredicate),
    /// `[left, right]`
    FCmp(FloatPredicate),
    /// `[condition, true value, false value]`
    Select,
    /// `[value]`
    Freeze,
    /// `[(value, block)...]`, one pair for each incoming edge. The blocks do not count as uses.
    Phi,

    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[left, right, constant mask]`
    ShuffleVector,
    /// `[aggregate]`
    ExtractValue(Indices),
    /// `[aggregate, element]`
    InsertValue(Indices),

    /// `[]` for one element, or `[count]`
    Alloca {
        /// The type of what is allocated.
        allocated: Type,
        /// The alignment, if one is given.
        align: Option<Align>,
    },
    /// `[pointer]`
    Load(Access),
    /// `[value, pointer]`
    Store(Access),
    /// `getelementptr` from this source element type: `[pointer, index...]`
    Gep(Type),
    /// `[]`
    Fence(Access),
    /// With the ordering on failure: `[pointer, expected, new]`
    CmpXchg(Access, AtomicOrdering),
    /// `[pointer, value]`
    AtomicRmw(AtomicOp, Access),

    /// `[callee, argument..., bundle operand...]`
    ///
    /// An argument for a `metadata` parameter is either a metadata constant, or the plain value that the text wraps.
    Call(Signature),
    /// `[list]`
    VaArg,
    /// `[clause...]`. A clause of array type is a filter.
    LandingPad,
    /// `[catchswitch, argument...]`
    CatchPad,
    /// `[parent pad, argument...]`
    CleanupPad,

    /// A call to `llvm.dbg.*`, laid out as [`Op::Call`]. Under `ARG_LIST` the location is spread over several operands.
    DebugCall(Signature),
    /// `#dbg_value` and its kin: the record's operands in order, less the last, which is the debug location.
    DebugRecord(DebugKind),
}

impl Op {
    /// Whether it ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Ret | Br | CondBr | Switch | IndirectBr | Invoke(_) | CallBr(_) | Resume | Unreachable)
            || matches!(self, CleanupRet | CatchRet | CatchSwitch)
    }

    /// Whether it only describes a variable or a label to a debugger.
    #[inline]
    pub fn is_debug(self) -> bool {
        matches!(self, Op::DebugCall(_) | Op::DebugRecord(_))
    }

    /// Whether it must come first in a block that an exception enters.
    pub fn is_exception_pad(self) -> bool {
        matches!(self, Op::LandingPad | Op::CatchPad | Op::CleanupPad | Op::CatchSwitch)
    }

    /// The signature of any kind of call, debug calls included.
    #[inline]
    pub fn signature(self) -> Option<Signature> {
        match self {
            Op::Call(signature) | Op::Invoke(signature) | Op::CallBr(signature) | Op::DebugCall(signature) => {
                Some(signature)
            }
            _ => None,
        }
    }

    /// How it accesses memory, for a load, a store, an atomic or a fence.
    pub fn access(self) -> Option<Access> {
        match self {
            Op::Load(access) | Op::Store(access) | Op::Fence(access) => Some(access),
            Op::CmpXchg(access, _) | Op::AtomicRmw(_, access) => Some(access),
            _ => None,
        }
    }

    /// How IR text spells it.
    pub fn keyword(self) -> &'static str {
        match self {
            Op::Ret => "ret",
            Op::Br | Op::CondBr => "br",
            Op::Switch => "switch",
            Op::IndirectBr => "indirectbr",
            Op::Invoke(_) => "invoke",
            Op::CallBr(_) => "callbr",
            Op::Resume => "resume",
            Op::Unreachable => "unreachable",
            Op::CleanupRet => "cleanupret",
            Op::CatchRet => "catchret",
            Op::CatchSwitch => "catchswitch",
            Op::FNeg => "fneg",
            Op::Binary(op) => op.keyword(),
            Op::Cast(op) => op.keyword(),
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::Select => "select",
            Op::Freeze => "freeze",
            Op::Phi => "phi",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::ShuffleVector => "shufflevector",
            Op::ExtractValue(_) => "extractvalue",
            Op::InsertValue(_) => "insertvalue",
            Op::Alloca { .. } => "alloca",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::Gep(_) => "getelementptr",
            Op::Fence(_) => "fence",
            Op::CmpXchg(..) => "cmpxchg",
            Op::AtomicRmw(..) => "atomicrmw",
            Op::Call(_) | Op::DebugCall(_) => "call",
            Op::VaArg => "va_arg",
            Op::LandingPad => "landingpad",
            Op::CatchPad => "catchpad",
            Op::CleanupPad => "cleanuppad",
            Op::DebugRecord(kind) => kind.keyword(),
        }
    }
}

keywords! {
    /// An operation on two values of one type.
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    /// Whether it works on floating-point numbers.
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }

    /// Whether its operands can be swapped.
    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::FAdd | Self::FMul)
    }
}

keywords! {
    /// A conversion to the instruction's type.
    CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp",
        SiToFp = "sitofp", FpTrunc = "fptrunc", FpExt = "fpext", PtrToInt = "ptrtoint", IntToPtr = "inttoptr",
        Bitcast = "bitcast", AddrSpaceCast = "addrspacecast", PtrToAddr = "ptrtoaddr",
    }
}

keywords! {
    /// A comparison of integers or pointers.
    IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

impl IntPredicate {
    /// The comparison that gives the same answer with its operands swapped.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    /// The comparison that gives the opposite answer.
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// Whether it reads its operands as signed.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }
}

keywords! {
    /// A comparison of floating-point numbers. Bits 0 to 3 of its number accept equal, greater, less and unordered.
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

impl FloatPredicate {
    /// The comparison that gives the same answer with its operands swapped.
    pub fn swapped(self) -> Self {
        let bits = self as usize;
        Self::ALL[bits & 0b1001 | (bits & 0b10) << 1 | (bits & 0b100) >> 1]
    }

    /// The comparison that gives the opposite answer.
    pub fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 0b1111]
    }
}

keywords! {
    /// The operation of an `atomicrmw`.
    AtomicOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin",
        FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin", FMaximum = "fmaximum", FMinimum = "fminimum",
        UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond", USubSat = "usub_sat",
    }
}

keywords! {
    /// How an atomic access is ordered with others.
    AtomicOrdering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

keywords! {
    /// The kind of a debug record.
    DebugKind {
        Value = "#dbg_value", Declare = "#dbg_declare", Assign = "#dbg_assign", Label = "#dbg_label",
        DeclareValue = "#dbg_declare_value",
    }
}

/// An alignment: a power of two, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(std::num::NonZeroU8);

impl Align {
    /// One byte.
    pub const ONE: Self = Self::from_log2(0);

    #[inline]
    pub(super) const fn from_log2(log2: u32) -> Self {
        Self(std::num::NonZeroU8::MIN.saturating_add(log2 as u8))
    }

    /// `None` unless `bytes` is a power of two up to 2^32.
    pub fn new(bytes: u64) -> Option<Self> {
        (bytes.is_power_of_two() && bytes <= 1 << 32).then(|| Self::from_log2(bytes.ilog2()))
    }

    /// The least alignment that is at least `bytes`, up to 2^32.
    pub fn covering(bytes: u64) -> Self {
        Self::from_log2(bytes.min(1 << 32).next_power_of_two().ilog2())
    }

    /// The alignment in bytes.
    #[inline]
    pub fn bytes(self) -> u64 {
        1 << (self.0.get() - 1)
    }

    /// What still holds `offset` bytes further on.
    pub fn at_offset(self, offset: u64) -> Self {
        self.min(Self::from_log2(offset.trailing_zeros()))
    }

    /// The next multiple of the alignment.
    #[inline]
    pub fn round_up(self, offset: u64) -> u64 {
        offset.checked_add(self.bytes() - 1).map_or(u64::MAX, |past| past & !(self.bytes() - 1))
    }
}

/// How memory is accessed. Volatility is a flag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// The alignment. `None` means the type's ABI alignment.
    pub align: Option<Align>,
    /// `None` unless the access is atomic.
    pub ordering: Option<AtomicOrdering>,
    /// The threads that an atomic access synchronises with.
    pub scope: SyncScope,
}

impl Access {
    /// An access that is not atomic.
    pub fn aligned(align: impl Into<Option<Align>>) -> Self {
        Self { align: align.into(), ..Self::default() }
    }
}

/// An interned synchronisation scope. The default is the whole system.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SyncScope(u8);

handle! {
    /// The interned index list of an `extractvalue` or `insertvalue`.
    Indices
}

/// Lists of one index below this are interned first, in order, and need no lookup.
pub(super) const FIXED_INDICES: u32 = 8;

impl Context {
    /// Interns an index list.
    pub fn intern_indices(&self, indices: &[u32]) -> Indices {
        Indices::from_index(match *indices {
            [index @ ..FIXED_INDICES] => index as usize,
            _ => self.tables.indices.intern_slice(indices),
        })
    }

    /// The indices of a list.
    #[inline]
    pub fn indices(&self, indices: Indices) -> &[u32] {
        self.tables.indices.get(indices.index())
    }

    /// The scope of this name, such as `singlethread`. `None` past 255 distinct scopes.
    pub fn sync_scope(&self, name: Symbol) -> Option<SyncScope> {
        u8::try_from(self.tables.sync_scopes.intern(name) + 1).ok().map(SyncScope)
    }

    /// A scope's name. `None` for the whole system.
    pub fn sync_scope_name(&self, scope: SyncScope) -> Option<Symbol> {
        Some(*self.tables.sync_scopes.get(scope.0.checked_sub(1)?.into()))
    }
}
