//! Calls to `dx.op` functions: recognising one, finding its overload, and declaring another.

use std::fmt::Write;

use smallvec::SmallVec;

use super::{DeclaredMemory, DxOp, Slot, Traits};
use crate::{Body, Builder, Context, Editor, Global, Inst, Op, Type, TypeKind, Value};

/// The address space of groupshared memory.
pub const GROUPSHARED: u32 = 3;

/// The types that one declaration of an operation is overloaded on. Most operations have one or none.
pub type Overloads = SmallVec<[Type; 4]>;

/// Whether a global is named like a DXIL operation.
#[inline]
pub fn is_op_function(cx: &Context, global: Global) -> bool {
    cx.global_name(global).starts_with("dx.op.")
}

/// The DXIL operation that an instruction calls.
///
/// A call with an unknown opcode or the wrong number of arguments is none, so [`op_args`] can be indexed freely.
#[inline]
pub fn op_of(cx: &Context, body: &Body, inst: Inst) -> Option<DxOp> {
    let (Op::Call(_), [callee, opcode, args @ ..]) = (body.op(inst), body.operands(inst)) else { return None };
    let op = DxOp::from_opcode(cx.as_uint(*opcode)?.try_into().ok()?)?;
    (args.len() == op.info().params.len() && is_op_function(cx, cx.as_global(*callee)?)).then_some(op)
}

/// The arguments of a call that [`op_of`] recognises, without the opcode. Argument `n` is operand `n + 2`.
#[inline]
pub fn op_args(body: &Body, call: Inst) -> &[Value] {
    &body.operands(call)[2..]
}

/// The first overload of a call to `op`, or `void` if it has none.
pub fn overload_of(cx: &Context, body: &Body, call: Inst, op: DxOp) -> Type {
    let overloads = body.op(call).signature().map(|signature| op.overloads_in(cx, cx.signature(signature).ty));
    overloads.and_then(|overloads| overloads.first().copied()).unwrap_or(Type::VOID)
}

/// How a type is spelled at the end of a function's name: `f32`, `v4i16`, `struct.Payload`.
fn write_suffix(cx: &Context, ty: Type, out: &mut String) {
    let ty = cx.pointee(ty).unwrap_or(ty);
    if let Some((_, lanes)) = cx.as_vector(ty) {
        _ = write!(out, "v{lanes}");
    }
    _ = match *cx.kind(cx.scalar_type(ty)) {
        TypeKind::Int(bits) => write!(out, "i{bits}"),
        TypeKind::Float(kind) => write!(out, "f{}", kind.bits()),
        TypeKind::Pointer { address_space, .. } => write!(out, "p{address_space}"),
        _ => out.write_str(cx.struct_name(ty).unwrap_or("struct")),
    };
}

impl Slot {
    /// The type that this stands for in a declaration with these overloads.
    pub fn ty(self, cx: &Context, overloads: &[Type]) -> Type {
        let nth = |index: usize| overloads.get(index).copied().unwrap_or(Type::VOID);
        let named = |name: &str, fields: &[Type]| {
            let ty = cx.named_struct(format!("dx.types.{name}"));
            cx.define_struct(ty, cx.struct_type(fields));
            ty
        };
        let suffixed = |stem: &str, end: &str, fields: &[Type]| {
            let mut name = stem.to_owned();
            write_suffix(cx, nth(0), &mut name);
            named(&(name + end), fields)
        };
        let object = |name| named(name, &[cx.pointer_type(Type::I8, 0)]);
        let (overload, int) = (nth(0), Type::I32);
        match self {
            Slot::Void => Type::VOID,
            Slot::I1 => Type::I1,
            Slot::I8 => Type::I8,
            Slot::I16 => Type::I16,
            Slot::I32 => int,
            Slot::I64 => Type::I64,
            Slot::F16 => Type::HALF,
            Slot::F32 => Type::FLOAT,
            Slot::F64 => Type::DOUBLE,
            Slot::F32Ptr => cx.pointer_type(Type::FLOAT, 0),
            Slot::Int2 => cx.vector_type(int, 2),
            Slot::O => overload,
            Slot::O1 => nth(1),
            Slot::O2 => nth(2),
            Slot::O3 => nth(3),
            Slot::SharedO1 => cx.pointer_type(nth(1), GROUPSHARED),
            Slot::OBool => cx.with_element(overload, Type::I1),
            Slot::OInt => cx.with_element(overload, int),
            Slot::Lane => cx.scalar_type(overload),
            Slot::ResRet if cx.as_vector(overload).is_some() => suffixed("ResRet.", "", &[overload, int]),
            Slot::ResRet => suffixed("ResRet.", "", &[overload, overload, overload, overload, int]),
            // The layout says whether 16-bit types are native or take 32 bits.
            Slot::CBufRet => match cx.alloc_size(overload) {
                2 => suffixed("CBufRet.", ".8", &[overload; 8]),
                8 => suffixed("CBufRet.", "", &[overload; 2]),
                _ => suffixed("CBufRet.", "", &[overload; 4]),
            },
            Slot::Four => suffixed("four", "", &[overload; 4]),
            Slot::Nine => cx.vector_type(overload, 9),
            Slot::Handle => object("Handle"),
            Slot::Properties => named("ResourceProperties", &[int; 2]),
            Slot::ResBind => named("ResBind", &[int, int, int, Type::I8]),
            Slot::Dimensions => named("Dimensions", &[int; 4]),
            Slot::SamplePos => named("SamplePos", &[Type::FLOAT; 2]),
            Slot::WithCarry => named("i32c", &[int, Type::I1]),
            Slot::TwoI32 => named("twoi32", &[int; 2]),
            Slot::FourI32 => named("fouri32", &[int; 4]),
            Slot::SplitDouble => named("splitdouble", &[int; 2]),
            Slot::HitObject => object("HitObject"),
            Slot::NodeHandle => object("NodeHandle"),
            Slot::NodeInfo => named("NodeInfo", &[int; 2]),
            Slot::RecordHandle => object("NodeRecordHandle"),
            Slot::RecordInfo => named("NodeRecordInfo", &[int; 2]),
        }
    }

    /// Which overload a type in this slot shows, and what it is.
    fn overload_in(self, cx: &Context, ty: Type) -> Option<(usize, Type)> {
        Some(match self {
            Slot::O => (0, ty),
            Slot::O1 => (1, ty),
            Slot::O2 => (2, ty),
            Slot::O3 => (3, ty),
            Slot::SharedO1 => (1, cx.pointee(ty)?),
            Slot::ResRet | Slot::CBufRet | Slot::Four | Slot::Nine => (0, cx.element_type(ty, 0)?),
            _ => return None,
        })
    }
}

impl DxOp {
    /// The overloads of a declaration of this operation with the given function type. One that it does not show is `void`.
    pub fn overloads_in(self, cx: &Context, function_type: Type) -> Overloads {
        let (info, mut overloads) = (self.info(), Overloads::from_elem(Type::VOID, self.overload_count()));
        let Some(function) = cx.as_function(function_type) else { return overloads };
        let params = info.params.iter().zip(function.params.iter().skip(1));
        for (slot, &ty) in params.chain([(&info.result, &function.result)]).rev() {
            if let Some((index, overload)) = slot.overload_in(cx, ty) {
                overloads[index] = overload;
            }
        }
        // `QuadVote` shows its only overload nowhere but in its result.
        if let ([overload @ Type::VOID], Slot::OBool) = (&mut overloads[..], info.result) {
            *overload = function.result;
        }
        overloads
    }

    /// Whether the operation has a declaration with these overloads, in any shader model.
    pub fn accepts(self, cx: &Context, overloads: &[Type]) -> bool {
        let accepts_one = |(letters, &ty): (&str, &Type)| {
            let (scalars, lanes) = letters.split_once('<').unwrap_or((letters, ""));
            let letter = match cx.scalar_type(ty) {
                Type::HALF => 'h',
                Type::FLOAT => 'f',
                Type::DOUBLE => 'd',
                Type::I1 => '1',
                Type::I8 => '8',
                Type::I16 => 'w',
                Type::I32 => 'i',
                Type::I64 => 'l',
                other if cx.is_pointer(other) => 'u',
                other if cx.is_aggregate(other) => 'o',
                _ => return false,
            };
            if cx.as_vector(ty).is_some() { lanes } else { scalars }.contains(letter)
        };
        overloads.len() == self.overload_count()
            && self.info().overloads.split_terminator(',').zip(overloads).all(accepts_one)
    }

    /// The name of the declaration with these overloads, such as `dx.op.unary.f32`.
    pub fn function_name(self, cx: &Context, overloads: &[Type]) -> String {
        let mut name = format!("dx.op.{}", self.info().class);
        for &overload in overloads.iter().take(self.overload_count()) {
            name.push('.');
            write_suffix(cx, overload, &mut name);
        }
        name
    }

    /// The type of the declaration with these overloads.
    pub fn function_type(self, cx: &Context, overloads: &[Type]) -> Type {
        let params = self.info().params.iter().map(|slot| slot.ty(cx, overloads));
        let params: SmallVec<[Type; 16]> = std::iter::once(Type::I32).chain(params).collect();
        cx.function_type(self.info().result.ty(cx, overloads), &params)
    }

    fn attributes(self) -> SmallVec<[&'static str; 4]> {
        let memory = self.info().memory;
        let keywords = [
            ("argmemonly", memory == DeclaredMemory::Arguments),
            ("noduplicate", self.has(Traits::NO_DUPLICATE)),
            ("noreturn", self.has(Traits::NO_RETURN)),
            ("nounwind", true),
            ("readnone", memory == DeclaredMemory::None),
            ("readonly", memory == DeclaredMemory::Read),
        ];
        keywords.into_iter().filter(|keyword| keyword.1).map(|keyword| keyword.0).collect()
    }
}

impl Editor<'_> {
    /// The declaration of `op` with this overload, which is `void` for an operation that has none.
    pub fn declare_op(&mut self, op: DxOp, overload: Type) -> Global {
        let (cx, name) = (self.cx, op.function_name(self.cx, &[overload]));
        cx.find_global(&name).unwrap_or_else(|| {
            self.declare_function(&name, op.function_type(cx, &[overload]), cx.function_attrs(&op.attributes()))
        })
    }
}

impl Builder<'_, '_> {
    /// A call to a DXIL operation, declared if need be. `args` leaves out the opcode.
    pub fn dx_op(&mut self, op: DxOp, overload: Type, args: &[Value]) -> Inst {
        let function = self.editor.declare_op(op, overload);
        self.dx_op_with(op, function, args)
    }

    /// The same through a declaration from [`Editor::declare_op`], to make many calls without looking it up again.
    pub fn dx_op_with(&mut self, op: DxOp, function: Global, args: &[Value]) -> Inst {
        let opcode = self.editor.cx.const_i32(op.opcode()).into();
        let args: SmallVec<[Value; 12]> = std::iter::once(opcode).chain(args.iter().copied()).collect();
        self.call(function, &args)
    }
}
