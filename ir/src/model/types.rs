//! Types.

use std::sync::OnceLock;

use super::handle::handle;
use super::keyword::keywords;
use crate::{Context, Symbol};

handle! {
    /// An interned type. [`Context::kind`] says what it is.
    Type
}

keywords! {
    /// A floating-point format.
    FloatKind {
        Half = "half", Float = "float", Double = "double",
        BFloat = "bfloat", X86Fp80 = "x86_fp80", Fp128 = "fp128", PpcFp128 = "ppc_fp128",
    }
}

impl FloatKind {
    /// The width in bits.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

/// What a [`Type`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// `void`
    Void,
    /// `label`
    Label,
    /// `metadata`
    Metadata,
    /// `token`
    Token,
    /// `x86_mmx`
    X86Mmx,
    /// `x86_amx`
    X86Amx,
    /// An integer of so many bits.
    Int(u32),
    /// A floating-point number.
    Float(FloatKind),
    /// `T*` or `ptr`. One module has only one of the two forms.
    Pointer {
        /// `None` for an opaque pointer.
        pointee: Option<Type>,
        /// 3 is DXIL's groupshared memory.
        address_space: u32,
    },
    /// `<N x T>`
    Vector {
        /// The type of a lane.
        element: Type,
        /// The number of lanes.
        lanes: u32,
    },
    /// `<vscale x N x T>`, which passes treat as opaque.
    ScalableVector {
        /// The type of a lane.
        element: Type,
        /// The number of lanes when `vscale` is 1.
        lanes: u32,
    },
    /// `[N x T]`
    Array {
        /// The type of an element.
        element: Type,
        /// The number of elements.
        len: u64,
    },
    /// A literal struct. [`Context::fields`] reads this and a named one alike.
    Struct {
        /// The field types.
        fields: Box<[Type]>,
        /// Written `<{ }>`: no padding.
        packed: bool,
    },
    /// A struct with an identity, whose body is set by [`Context::define_struct`].
    Named {
        /// The name, without `%`.
        name: Symbol,
        /// Written `%0`: the name only tells it from others, and the printer numbers it afresh.
        numbered: bool,
    },
    /// `R (A, B)`
    Function(FunctionType),
    /// `target("name", types..., integers...)`
    Target(Box<TargetType>),
}

/// The type of a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    /// The result type.
    pub result: Type,
    /// The fixed parameters.
    pub params: Box<[Type]>,
    /// Whether more arguments may follow.
    pub variadic: bool,
}

/// A target extension type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    /// Its name.
    pub name: Symbol,
    /// Its type parameters.
    pub types: Box<[Type]>,
    /// Its integer parameters.
    pub integers: Box<[u32]>,
}

pub(super) struct TypeData {
    kind: TypeKind,
    struct_body: OnceLock<Type>,
}

/// Declares the types that every context interns first, so that they have constant handles.
macro_rules! fixed_types {
    ($($index:literal $name:ident $text:literal $kind:expr;)*) => {
        impl Type {
            $(#[doc = concat!("`", $text, "`")] pub const $name: Type = Type::from_index($index);)*
        }
        pub(super) const FIXED_TYPES: &[TypeKind] = &[$($kind),*];
    };
}

fixed_types! {
    0 VOID "void" TypeKind::Void;
    1 LABEL "label" TypeKind::Label;
    2 METADATA "metadata" TypeKind::Metadata;
    3 TOKEN "token" TypeKind::Token;
    4 I1 "i1" TypeKind::Int(1);
    5 I8 "i8" TypeKind::Int(8);
    6 I16 "i16" TypeKind::Int(16);
    7 I32 "i32" TypeKind::Int(32);
    8 I64 "i64" TypeKind::Int(64);
    9 HALF "half" TypeKind::Float(FloatKind::Half);
    10 FLOAT "float" TypeKind::Float(FloatKind::Float);
    11 DOUBLE "double" TypeKind::Float(FloatKind::Double);
}

/// Making types.
impl Context {
    /// Interns a type.
    pub fn intern_type(&self, kind: TypeKind) -> Type {
        let make = |kind| TypeData { kind, struct_body: OnceLock::new() };
        Type::from_index(self.tables.types.intern_with(kind, |data, kind| data.kind == *kind, make))
    }

    /// `iN`
    pub fn int_type(&self, bits: u32) -> Type {
        match bits {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.intern_type(TypeKind::Int(bits)),
        }
    }

    /// A pointer in this module's form: to `pointee` if pointers are typed, else opaque.
    pub fn pointer_type(&self, pointee: Type, address_space: u32) -> Type {
        self.intern_type(TypeKind::Pointer { pointee: self.typed_pointers().then_some(pointee), address_space })
    }

    /// `<lanes x element>`
    pub fn vector_type(&self, element: Type, lanes: u32) -> Type {
        self.intern_type(TypeKind::Vector { element, lanes })
    }

    /// `[len x element]`
    pub fn array_type(&self, element: Type, len: u64) -> Type {
        self.intern_type(TypeKind::Array { element, len })
    }

    /// A literal struct that is not packed.
    pub fn struct_type(&self, fields: &[Type]) -> Type {
        self.intern_type(TypeKind::Struct { fields: fields.into(), packed: false })
    }

    /// The type of a function that is not variadic.
    pub fn function_type(&self, result: Type, params: &[Type]) -> Type {
        self.intern_type(TypeKind::Function(FunctionType { result, params: params.into(), variadic: false }))
    }

    /// The struct of this name, which is opaque until it is defined.
    pub fn named_struct(&self, name: impl AsRef<[u8]>) -> Type {
        self.intern_type(TypeKind::Named { name: self.symbol(name), numbered: false })
    }

    /// Gives a named struct the fields of a literal one. Returns false, changing nothing, if it has other fields.
    pub fn define_struct(&self, named: Type, literal: Type) -> bool {
        *self.tables.types.get(named.index()).struct_body.get_or_init(|| literal) == literal
    }

    /// `element` in the shape of `shape`: a vector of as many lanes, or a scalar.
    pub fn with_element(&self, shape: Type, element: Type) -> Type {
        match *self.kind(shape) {
            TypeKind::Vector { lanes, .. } => self.vector_type(element, lanes),
            TypeKind::ScalableVector { lanes, .. } => self.intern_type(TypeKind::ScalableVector { element, lanes }),
            _ => element,
        }
    }
}

/// Asking about types.
impl Context {
    /// What a type is.
    #[inline]
    pub fn kind(&self, ty: Type) -> &TypeKind {
        FIXED_TYPES.get(ty.index()).unwrap_or_else(|| &self.tables.types.get(ty.index()).kind)
    }

    /// Every type interned so far, used or not, in no particular order.
    pub fn interned_types(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.tables.types.len()).map(Type::from_index)
    }

    /// The literal struct that a named one was defined as.
    pub fn struct_body(&self, named: Type) -> Option<Type> {
        self.tables.types.get(named.index()).struct_body.get().copied()
    }

    /// The fields of a literal or named struct, and whether it is packed. `None` for an opaque one.
    pub fn as_struct(&self, ty: Type) -> Option<(&[Type], bool)> {
        match self.kind(self.struct_body(ty).unwrap_or(ty)) {
            TypeKind::Struct { fields, packed } => Some((fields, *packed)),
            _ => None,
        }
    }

    /// The fields of a literal or named struct.
    pub fn fields(&self, ty: Type) -> Option<&[Type]> {
        Some(self.as_struct(ty)?.0)
    }

    /// The name of a named struct.
    pub fn struct_name(&self, ty: Type) -> Option<&str> {
        match *self.kind(ty) {
            TypeKind::Named { name, numbered: false } => Some(self.str(name)),
            _ => None,
        }
    }

    /// The width of an integer type.
    #[inline]
    pub fn int_bits(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Int(bits) = *self.kind(ty) { Some(bits) } else { None }
    }

    /// The format of a floating-point type.
    #[inline]
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = *self.kind(ty) { Some(kind) } else { None }
    }

    /// The element type and lane count of a fixed vector.
    #[inline]
    pub fn as_vector(&self, ty: Type) -> Option<(Type, u32)> {
        if let TypeKind::Vector { element, lanes } = *self.kind(ty) { Some((element, lanes)) } else { None }
    }

    /// The element type and length of an array.
    #[inline]
    pub fn as_array(&self, ty: Type) -> Option<(Type, u64)> {
        if let TypeKind::Array { element, len } = *self.kind(ty) { Some((element, len)) } else { None }
    }

    /// The parts of a function type.
    #[inline]
    pub fn as_function(&self, ty: Type) -> Option<&FunctionType> {
        if let TypeKind::Function(function) = self.kind(ty) { Some(function) } else { None }
    }

    /// The address space of a pointer type.
    #[inline]
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Pointer { address_space, .. } = *self.kind(ty) { Some(address_space) } else { None }
    }

    /// Whether this is a pointer of either form.
    #[inline]
    pub fn is_pointer(&self, ty: Type) -> bool {
        self.address_space(ty).is_some()
    }

    /// What a typed pointer points to.
    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Pointer { pointee, .. } = *self.kind(ty) { pointee } else { None }
    }

    /// The lane type of a vector, or else the type itself.
    #[inline]
    pub fn scalar_type(&self, ty: Type) -> Type {
        match *self.kind(ty) {
            TypeKind::Vector { element, .. } | TypeKind::ScalableVector { element, .. } => element,
            _ => ty,
        }
    }

    /// Whether this is an array or a struct.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array { .. } | TypeKind::Struct { .. } | TypeKind::Named { .. })
    }

    /// How many lanes, elements or fields a fixed vector, array or struct has.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        match *self.kind(ty) {
            TypeKind::Vector { lanes, .. } => Some(lanes.into()),
            TypeKind::Array { len, .. } => Some(len),
            _ => self.fields(ty).map(|fields| fields.len() as u64),
        }
    }

    /// The type of a lane, element or field. Only a struct's index is checked against its bounds.
    pub fn element_type(&self, ty: Type, index: u64) -> Option<Type> {
        match *self.kind(ty) {
            TypeKind::Vector { element, .. }
            | TypeKind::ScalableVector { element, .. }
            | TypeKind::Array { element, .. } => Some(element),
            _ => self.fields(ty)?.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// The type that `extractvalue` reaches with these indices, if they are in bounds.
    pub fn extracted_type(&self, aggregate: Type, indices: &[u32]) -> Option<Type> {
        indices.iter().try_fold(aggregate, |ty, &index| {
            let in_bounds = self.is_aggregate(ty) && u64::from(index) < self.element_count(ty)?;
            self.element_type(ty, index.into()).filter(|_| in_bounds)
        })
    }

    /// A type that holds itself, or whose parts nest more than `limit` deep. Readers refuse such a type, so that
    /// whatever walks one may recurse. A pointer to a named struct does not hold it.
    pub fn find_overnested_type(&self, limit: usize) -> Option<Type> {
        const OPEN: usize = usize::MAX;
        let parts = |ty: Type| {
            let only_names = self.is_pointer(ty) || self.as_function(ty).is_some();
            let is_held = move |part: &Type| !only_names || self.struct_body(*part).is_none();
            self.contained_types(self.struct_body(ty).unwrap_or(ty)).filter(is_held)
        };
        let mut depths = crate::HandleMap::<Type, usize>::default();
        let mut stack: Vec<(Type, bool)> = self.interned_types().map(|ty| (ty, false)).collect();
        while let Some((ty, parts_done)) = stack.pop() {
            if parts_done {
                depths[ty] = parts(ty).map(|part| depths[part]).max().unwrap_or(0).saturating_add(1);
                if depths[ty] > limit {
                    return Some(ty);
                }
            } else if depths[ty] == 0 {
                depths[ty] = OPEN;
                stack.push((ty, true));
                stack.extend(parts(ty).map(|part| (part, false)));
            }
        }
        None
    }

    /// The types that a type is written with. A named struct has none: its body stands apart.
    pub fn contained_types(&self, ty: Type) -> impl DoubleEndedIterator<Item = Type> {
        let (first, rest): (Option<Type>, &[Type]) = match self.kind(ty) {
            TypeKind::Pointer { pointee, .. } => (*pointee, &[]),
            TypeKind::Vector { element, .. }
            | TypeKind::ScalableVector { element, .. }
            | TypeKind::Array { element, .. } => (Some(*element), &[]),
            TypeKind::Struct { fields, .. } => (None, fields),
            TypeKind::Function(function) => (Some(function.result), &function.params),
            TypeKind::Target(target) => (None, &target.types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}
