//! The structs that are HLSL's built-in objects, which are known by their names.

use super::is_shader;
use crate::{Context, Type};

/// Whether a type is one of the `%dx.types.*Handle` structs, which may not pass through a phi, a select or memory.
pub fn is_handle_type(cx: &Context, ty: Type) -> bool {
    matches!(cx.struct_name(ty), Some("dx.types.Handle" | "dx.types.NodeHandle" | "dx.types.NodeRecordHandle"))
}

/// Whether a struct stands for a resource, a handle or another built-in object, which DXC knows by its name.
pub fn is_object_type(cx: &Context, ty: Type) -> bool {
    #[rustfmt::skip]
    const STEMS: &[&str] = &[
        "Buffer<", "StructuredBuffer<", "ByteAddressBuffer", "Texture1D", "Texture2D", "Texture3D",
        "TextureCube", "TextureBuffer<", "ConstantBuffer<", "SamplerState", "SamplerComparisonState", "RayQuery<",
        "RaytracingAccelerationStructure", "InputPatch<", "OutputPatch<", "PointStream<", "LineStream<",
        "TriangleStream<", "dx::HitObject", "NodeOutput", "EmptyNode", "DispatchNodeInput", "GroupNode", "ThreadNode",
    ];
    const PREFIXES: [&str; 5] = ["RW", "RasterizerOrdered", "Append", "Consume", "Feedback"];
    let Some(name) = cx.struct_name(ty) else { return false };
    let Some(bare) = name.strip_prefix("class.").or_else(|| name.strip_prefix("struct.")) else {
        return name.starts_with("dx.types.");
    };
    let bare = PREFIXES.iter().find_map(|prefix| bare.strip_prefix(prefix)).unwrap_or(bare);
    is_shader(cx) && STEMS.iter().any(|stem| bare.starts_with(stem))
}
