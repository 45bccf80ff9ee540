//! The enumerations that DXIL's metadata stores as numbers.

macro_rules! numbered {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident)* })*) => {$(
        $(#[$doc])*
        /// The discriminant is DXIL's number.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        #[allow(missing_docs, reason = "the names are the DXIL specification's")]
        pub enum $name { $($variant,)* }

        impl $name {
            /// Every value, in the order of their numbers.
            pub const ALL: &[$name] = &[$($name::$variant,)*];

            /// The value with this number.
            pub fn from_number(number: u32) -> Option<$name> {
                $name::ALL.get(number as usize).copied()
            }
        }
    )*};
}

numbered! {
    /// How a resource is bound.
    ResourceClass { Srv Uav CBuffer Sampler }

    /// The shape of a resource.
    ResourceKind {
        Invalid Texture1D Texture2D Texture2DMS Texture3D TextureCube Texture1DArray Texture2DArray Texture2DMSArray
        TextureCubeArray TypedBuffer RawBuffer StructuredBuffer CBuffer Sampler TBuffer RTAccelerationStructure
        FeedbackTexture2D FeedbackTexture2DArray
    }

    /// The type of one component of a typed resource or a signature element.
    ComponentType {
        Invalid I1 I16 U16 I32 U32 I64 U64 F16 F32 F64 SNormF16 UNormF16 SNormF32 UNormF32 SNormF64 UNormF64
        PackedS8x32 PackedU8x32 I8 U8 F8E4M3 F8E5M2 BFloat16
    }

    /// The system value that a signature element carries.
    SemanticKind {
        Arbitrary VertexID InstanceID Position RenderTargetArrayIndex ViewPortArrayIndex ClipDistance CullDistance
        OutputControlPointID DomainLocation PrimitiveID GSInstanceID SampleIndex IsFrontFace Coverage InnerCoverage
        Target Depth DepthLessEqual DepthGreaterEqual StencilRef DispatchThreadID GroupID GroupIndex GroupThreadID
        TessFactor InsideTessFactor ViewID Barycentrics ShadingRate CullPrimitive StartVertexLocation
        StartInstanceLocation
    }

    /// How a signature element is interpolated.
    Interpolation {
        Undefined Constant Linear LinearCentroid LinearNoperspective LinearNoperspectiveCentroid LinearSample
        LinearNoperspectiveSample Invalid
    }
}

impl ResourceClass {
    /// The letter of the class's registers, as in `u0`.
    pub fn register_letter(self) -> char {
        ['t', 'u', 'b', 's'][self as usize]
    }
}

impl ResourceKind {
    /// Whether it is a texture that can be loaded from.
    pub fn is_texture(self) -> bool {
        (ResourceKind::Texture1D..=ResourceKind::TextureCubeArray).contains(&self)
    }

    /// Whether its elements have a format: a texture or a typed buffer.
    pub fn is_typed(self) -> bool {
        self.is_texture() || self == ResourceKind::TypedBuffer
    }

    /// Whether it is a byte-address or structured buffer.
    pub fn is_raw_or_structured(self) -> bool {
        matches!(self, ResourceKind::RawBuffer | ResourceKind::StructuredBuffer)
    }

    /// Whether it is a multisampled texture.
    pub fn is_multisampled(self) -> bool {
        matches!(self, ResourceKind::Texture2DMS | ResourceKind::Texture2DMSArray)
    }

    /// Whether it is a sampler feedback texture.
    pub fn is_feedback(self) -> bool {
        matches!(self, ResourceKind::FeedbackTexture2D | ResourceKind::FeedbackTexture2DArray)
    }
}
