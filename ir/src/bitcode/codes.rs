//! The numbers that bitcode gives to keywords.

use super::error::{Result, ensure, fault};
use super::records::Maybe;
use crate::{
    Access, Align, AtomicOp, AtomicOrdering, BinaryOp, CastOp, Context, DllStorage, Flags, FloatPredicate,
    IntPredicate, Linkage, Op, Symbol, ThreadLocal, Type, Visibility,
};

/// Keywords of one kind with their numbers. Where a keyword has several, the first is written.
pub(super) struct Codes<T: 'static> {
    what: &'static str,
    entries: &'static [(u32, T)],
}

impl<T: Copy> Codes<T> {
    pub(super) fn decode(&self, code: u32) -> Result<T> {
        let entry = self.entries.iter().find(|entry| entry.0 == code);
        entry.map(|entry| entry.1).ok_or_else(|| fault!("{code} is no {} of DXIL", self.what))
    }

    pub(super) fn encode<V: std::fmt::Debug>(&self, value: V) -> Result<u32>
    where
        T: PartialEq<V>,
    {
        let entry = self.entries.iter().find(|entry| entry.1 == value);
        entry.map(|entry| entry.0).ok_or_else(|| fault!("DXIL has no {} {value:?}", self.what))
    }
}

macro_rules! codes {
    ($($name:ident: $ty:ty = $what:literal $(using $scope:ident)? { $($code:literal $value:expr),* $(,)? })*) => {$(
        pub(super) const $name: Codes<$ty> = {
            $(use $scope::*;)?
            Codes { what: $what, entries: &[$(($code, $value)),*] }
        };
    )*};
}

codes! {
    LINKAGES: Linkage = "linkage" using Linkage {
        0 External, 2 Appending, 3 Internal, 7 ExternWeak, 8 Common, 9 Private, 12 AvailableExternally, 16 Weak,
        17 WeakOdr, 18 LinkOnce, 19 LinkOnceOdr, 1 Weak, 4 LinkOnce, 10 WeakOdr, 11 LinkOnceOdr,
    }
    VISIBILITIES: Option<Visibility> = "visibility" using Visibility { 0 None, 1 Some(Hidden), 2 Some(Protected) }
    DLL_STORAGE: Option<DllStorage> = "DLL storage class" using DllStorage { 0 None, 1 Some(Import), 2 Some(Export) }
    THREAD_LOCAL: Option<ThreadLocal> = "thread-local model" using ThreadLocal {
        0 None, 1 Some(GeneralDynamic), 2 Some(LocalDynamic), 3 Some(InitialExec), 4 Some(LocalExec),
    }
    COMDAT_SELECTIONS: &str = "comdat selection" { 1 "any", 2 "exactmatch", 3 "largest", 4 "noduplicates", 5 "samesize" }
    CASTS: CastOp = "cast" using CastOp {
        0 Trunc, 1 ZExt, 2 SExt, 3 FpToUi, 4 FpToSi, 5 UiToFp, 6 SiToFp, 7 FpTrunc, 8 FpExt, 9 PtrToInt, 10 IntToPtr,
        11 Bitcast, 12 AddrSpaceCast,
    }
    INT_OPERATORS: BinaryOp = "integer operator" using BinaryOp {
        0 Add, 1 Sub, 2 Mul, 3 UDiv, 4 SDiv, 5 URem, 6 SRem, 7 Shl, 8 LShr, 9 AShr, 10 And, 11 Or, 12 Xor,
    }
    FLOAT_OPERATORS: BinaryOp = "floating-point operator" using BinaryOp { 0 FAdd, 1 FSub, 2 FMul, 4 FDiv, 6 FRem }
    ATOMIC_OPERATORS: AtomicOp = "atomic operator" using AtomicOp {
        0 Xchg, 1 Add, 2 Sub, 3 And, 4 Nand, 5 Or, 6 Xor, 7 Max, 8 Min, 9 UMax, 10 UMin,
    }
    ORDERINGS: AtomicOrdering = "atomic ordering" using AtomicOrdering {
        1 Unordered, 2 Monotonic, 3 Acquire, 4 Release, 5 AcqRel, 6 SeqCst,
    }
    CONVENTIONS: &str = "calling convention" {
        8 "fastcc", 9 "coldcc", 10 "ghccc", 12 "webkit_jscc", 13 "anyregcc", 14 "preserve_mostcc", 15 "preserve_allcc",
        64 "x86_stdcallcc", 65 "x86_fastcallcc", 66 "arm_apcscc", 67 "arm_aapcscc", 68 "arm_aapcs_vfpcc",
        69 "msp430_intrcc", 70 "x86_thiscallcc", 71 "ptx_kernel", 72 "ptx_device", 75 "spir_func", 76 "spir_kernel",
        77 "intel_ocl_bicc", 78 "x86_64_sysvcc", 79 "x86_64_win64cc", 80 "x86_vectorcallcc",
    }
    ATTRIBUTES: &str = "attribute" {
        1 "align", 2 "alwaysinline", 3 "byval", 4 "inlinehint", 5 "inreg", 6 "minsize", 7 "naked", 8 "nest",
        9 "noalias", 10 "nobuiltin", 11 "nocapture", 12 "noduplicate", 13 "noimplicitfloat", 14 "noinline",
        15 "nonlazybind", 16 "noredzone", 17 "noreturn", 18 "nounwind", 19 "optsize", 20 "readnone", 21 "readonly",
        22 "returned", 23 "returns_twice", 24 "signext", 25 "alignstack", 26 "ssp", 27 "sspreq", 28 "sspstrong",
        29 "sret", 30 "sanitize_address", 31 "sanitize_thread", 32 "sanitize_memory", 33 "uwtable", 34 "zeroext",
        35 "builtin", 36 "cold", 37 "optnone", 38 "inalloca", 39 "nonnull", 40 "jumptable", 41 "dereferenceable",
        42 "dereferenceable_or_null", 43 "convergent", 44 "safestack", 45 "argmemonly",
    }
}

/// Whether the attribute with this code takes a number.
pub(super) fn attribute_has_value(code: u32) -> bool {
    matches!(code, 1 | 25 | 41 | 42)
}

/// The slot of the attributes of a function as a whole. The result's is 0, and the parameters' follow it.
pub(super) const FUNCTION_SLOT: u32 = u32::MAX;

/// One operator code serves an integer and a floating-point operation; the operands' type decides.
pub(super) fn decode_binary(cx: &Context, code: u32, ty: Type) -> Result<Op> {
    let operators = if cx.float_kind(cx.scalar_type(ty)).is_some() { &FLOAT_OPERATORS } else { &INT_OPERATORS };
    operators.decode(code).map(Op::Binary)
}

pub(super) fn encode_binary(op: BinaryOp) -> Result<u32> {
    if op.is_float() { FLOAT_OPERATORS.encode(op) } else { INT_OPERATORS.encode(op) }
}

const FIRST_INT_PREDICATE: u32 = 32;

pub(super) fn decode_comparison(code: u32) -> Result<Op> {
    let op = match code.checked_sub(FIRST_INT_PREDICATE) {
        Some(index) => IntPredicate::ALL.get(index as usize).map(|&predicate| Op::ICmp(predicate)),
        None => FloatPredicate::ALL.get(code as usize).map(|&predicate| Op::FCmp(predicate)),
    };
    op.ok_or_else(|| fault!("{code} is no comparison"))
}

pub(super) fn encode_comparison(op: Op) -> u32 {
    match op {
        Op::ICmp(predicate) => FIRST_INT_PREDICATE + predicate as u32,
        Op::FCmp(predicate) => predicate as u32,
        _ => unreachable!("only comparisons have predicates"),
    }
}

/// The flags that an operation can store, lowest bit first.
fn flag_bits(op: Op) -> &'static [Flags] {
    use BinaryOp::*;
    match op {
        Op::Binary(Add | Sub | Mul | Shl) => &[Flags::NUW, Flags::NSW],
        Op::Binary(UDiv | SDiv | LShr | AShr) => &[Flags::EXACT],
        Op::Binary(FAdd | FSub | FMul | FDiv | FRem) | Op::FCmp(_) => {
            &[Flags::FAST, Flags::NNAN, Flags::NINF, Flags::NSZ, Flags::ARCP]
        }
        _ => &[],
    }
}

pub(super) fn decode_flags(op: Op, bits: Option<u32>) -> Flags {
    let Some(bits) = bits else { return Flags::empty() };
    flag_bits(op).iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, &flag)| flag).collect()
}

/// Flags that LLVM 3.7 lacks are promises, which it is always legal to drop.
pub(super) fn encode_flags(op: Op, flags: Flags) -> Option<u32> {
    let bits = flag_bits(op).iter().enumerate().map(|(bit, &flag)| u32::from(flags.contains(flag)) << bit).sum();
    (bits != 0).then_some(bits)
}

pub(super) fn flag_if(condition: bool, flag: Flags) -> Flags {
    if condition { flag } else { Flags::empty() }
}

const MOST_ALIGN_BITS: u32 = 29;

pub(super) fn decode_align(Maybe(log2): Maybe) -> Result<Option<Align>> {
    let Some(log2) = log2 else { return Ok(None) };
    ensure!(log2 <= MOST_ALIGN_BITS, "an alignment of 2^{log2} is too large");
    Ok(Align::new(1 << log2))
}

pub(super) fn encode_align(align: Option<Align>) -> Result<Maybe> {
    let log2 = align.map(|align| align.bytes().ilog2());
    ensure!(log2 <= Some(MOST_ALIGN_BITS), "DXIL has no alignment above 2^{MOST_ALIGN_BITS}");
    Ok(Maybe(log2))
}

const SINGLE_THREAD: &str = "singlethread";

pub(super) fn decode_atomic(cx: &Context, align: Maybe, ordering: u32, across_threads: bool) -> Result<Access> {
    let scope = if across_threads { None } else { cx.sync_scope(cx.symbol(SINGLE_THREAD)) };
    let ordering = Some(ORDERINGS.decode(ordering)?);
    Ok(Access { align: decode_align(align)?, ordering, scope: scope.unwrap_or_default() })
}

/// The ordering of an atomic access, and whether it reaches across threads.
pub(super) fn encode_atomic(cx: &Context, access: Access) -> Result<(u32, bool)> {
    let scope = cx.sync_scope_name(access.scope).map(|name| cx.str(name));
    ensure!(scope.is_none_or(|name| name == SINGLE_THREAD), "DXIL has no named synchronisation scopes");
    let ordering = access.ordering.ok_or_else(|| fault!("an atomic operation has no ordering"))?;
    Ok((ORDERINGS.encode(ordering)?, scope.is_none()))
}

/// A call has this many bits for its convention.
pub(super) const CONVENTION_MASK: u32 = (1 << 13) - 1;

pub(super) fn decode_convention(cx: &Context, code: u32) -> Option<Symbol> {
    (code != 0)
        .then(|| CONVENTIONS.decode(code).map_or_else(|_| cx.symbol(format!("cc{code}")), |name| cx.symbol(name)))
}

pub(super) fn encode_convention(cx: &Context, convention: Option<Symbol>) -> Result<u32> {
    let Some(name) = convention.map(|name| cx.str(name)) else { return Ok(0) };
    let number = name.strip_prefix("cc").and_then(|number| number.trim_start().parse().ok());
    number.filter(|&number| number <= CONVENTION_MASK).map_or_else(|| CONVENTIONS.encode(name), Ok)
}
