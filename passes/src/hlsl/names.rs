//! Legal, unique identifiers. Only ASCII letters, digits and underscores of a name ever reach the output.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// Keywords, intrinsics and types of DXC, FXC and glslang, and what the output itself declares.
const RESERVED: &str = "\
    abort abs acos alignas alignof all and and_eq any asdouble asfloat asfloat16 asin asint asint16 asm asm_fragment \
    asuint asuint16 atan atan2 auto bitand bitor break case catch cbuffer ceil center centroid char clamp class clip \
    column_major compile compile_fragment compl const const_cast constexpr continue cos cosh countbits cross ddx \
    ddx_coarse ddx_fine ddy ddy_coarse ddy_fine decltype default defined degrees delete determinant discard distance \
    do dot dot2add dot4add_i8packed dot4add_u8packed dst dx dynamic_cast else enum errorf exp exp2 explicit export \
    extern f16tof32 f32tof16 faceforward false final firstbithigh firstbitlow floor fma fmod for frac frexp friend \
    fwidth fxgroup globallycoherent goto groupshared hlsl if in indices inline inout interface isfinite isinf isnan \
    isnormal layout ldexp length lerp line lineadj linear lit log log10 log2 long mad matrix max min modf msad4 mul \
    mutable namespace new noexcept noise nointerpolation noperspective normalize not not_eq nullptr operator or or_eq \
    out override pack_clamp_s8 pack_clamp_u8 pack_s8 pack_u8 packoffset pass payload pixelfragment pixelshader point \
    pow precise primitives printf private protected public radians rcp reflect refract register reinterpret_cast \
    reordercoherent return reversebits round row_major rsqrt sample sampler sampler1D sampler2D sampler3D samplerCUBE \
    sampler_state saturate select shared short sign signed sin sincos sinh sizeof smoothstep snorm source_mark sqrt \
    stateblock stateblock_state static static_assert static_cast std step string struct switch tan tanh tbuffer \
    technique technique10 technique11 template tex1D tex2D tex3D texCUBE texture texture1D texture2D texture3D \
    textureCUBE this throw transpose triangle triangleadj true trunc try typedef typeid typename typeof uniform union \
    unorm unpack_s8s16 unpack_s8s32 unpack_u8u16 unpack_u8u32 unsigned using vector vertexfragment vertexshader \
    vertices virtual vk void volatile wchar_t while xor xor_eq int8_t4_packed uint8_t4_packed \
    NULL AddUint64 AppendStructuredBuffer Barrier BlendState Buffer BuiltInTriangleIntersectionAttributes \
    ByteAddressBuffer CallShader CheckAccessFullyMapped CompileShader ComputeShader ConstantBuffer \
    ConsumeStructuredBuffer D3DCOLORtoUBYTE4 DepthStencilState DepthStencilView DomainShader GeometryIndex \
    GeometryShader GetAttributeAtVertex HitKind HullShader IgnoreHit InputPatch InstanceID InstanceIndex IsHelperLane \
    LineStream NonUniformResourceIndex OutputPatch Pass PixelShader PointStream PrimitiveIndex RasterizerState \
    RayDesc RayFlags RayQuery RayTCurrent RayTMin RaytracingAccelerationStructure RenderTargetView ReportHit \
    ResourceDescriptorHeap Sampler SamplerComparisonState SamplerDescriptorHeap SamplerState StructuredBuffer \
    Technique Texture TextureBuffer TraceRay TriangleStream VertexShader \
    input output as_double as_halves split_halves join_halves ray_desc";

/// The starts of whole families of built-in names.
const FAMILIES: &str = "\
    AllMemoryBarrier DeviceMemoryBarrier GroupMemoryBarrier Dispatch EvaluateAttribute FeedbackTexture GetRenderTarget \
    Interlocked ObjectRay ObjectToWorld QuadA QuadRead RWB RWS RWT RasterizerOrdered Texture1D Texture2D Texture3D \
    TextureCube WaveActive WaveGet WaveIs WaveM WavePrefix WaveRead WorldRay WorldToObject \
    BARRIER_ CANDIDATE_ COMMITTED_ GL_ HIT_KIND_ RAY_FLAG RAYQUERY_ SAMPLER_FEEDBACK_";

/// A longer name is cut, so that output stays linear however often the name is used.
const LONGEST: usize = 64;

fn is_reserved(name: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| RESERVED.split_ascii_whitespace().collect());
    static STARTS: LazyLock<Vec<&str>> = LazyLock::new(|| FAMILIES.split_ascii_whitespace().collect());
    let is_shape = |rest: &[u8]| rest.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'x' | b'_' | b't'));
    let is_type = |stem: &str| name.strip_prefix(stem).is_some_and(|rest| is_shape(rest.as_bytes()));
    let fits_a_pattern = match name.as_bytes() {
        [first @ b'A'..=b'Z', ..] => {
            let is_constant = !name.bytes().any(|byte| byte.is_ascii_lowercase());
            STARTS.iter().any(|start| start.as_bytes()[0] == *first && name.starts_with(start))
                || is_constant && ["_MEMORY", "_SCOPE", "_SYNC"].iter().any(|end| name.ends_with(end))
        }
        // `float4x4`, `uint16_t2` and the like.
        [b'b', ..] => is_type("bool"),
        [b'd', ..] => is_type("dword") || is_type("double"),
        [b'f', ..] => is_type("float"),
        [b'h', ..] => is_type("half"),
        [b'i', ..] => is_type("int"),
        [b'u', ..] => is_type("uint"),
        [b'm', b'i', b'n', b'1', b'0' | b'2' | b'6', b'f' | b'i' | b'u', ..] => true,
        // How unnamed values are written.
        [b'v', number @ ..] => !number.is_empty() && number.iter().all(u8::is_ascii_digit),
        _ => false,
    };
    fits_a_pattern || WORDS.contains(name)
}

/// A name within its [`Names`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Name(u32, u32);

/// The names of one scope.
#[derive(Default)]
pub(super) struct Names {
    text: String,
    /// Each with the last number that was put after it.
    taken: HashTable<(Name, u32)>,
    unnamed: u32,
}

impl Names {
    #[inline]
    pub fn get(&self, name: Name) -> &str {
        &self.text[name.0 as usize..name.1 as usize]
    }

    fn has(&self, hash: u64, name: &str) -> bool {
        !self.taken.is_empty() && self.taken.find(hash, |entry| self.get(entry.0) == name).is_some()
    }

    /// A new name at file scope.
    pub fn global(&mut self, wanted: &str) -> String {
        let name = self.claim(wanted.as_bytes(), &Names::default());
        self.get(name).to_owned()
    }

    /// A new name in a function. `is_own` says that `wanted` is a value's, and so differs from every other such.
    ///
    /// Most names in a huge function are like `add123`. They are kept out of the table, which would not fit the cache,
    /// and no other name may take that form.
    pub fn local(&mut self, wanted: &[u8], is_own: bool, outer: &Names) -> Name {
        let is_numbered = |name: &str| {
            matches!(name.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', .., b'0'..=b'9', b'0'..=b'9'])
                && name.len() <= LONGEST
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
                && !is_reserved(name)
        };
        if let (true, Ok(own)) = (is_own, str::from_utf8(wanted))
            && is_numbered(own)
            && !outer.has(FxBuildHasher.hash_one(own), own)
        {
            self.text.push_str(own);
            return Name((self.text.len() - own.len()) as u32, self.text.len() as u32);
        }
        let name = self.claim(wanted, outer);
        if wanted.is_empty() || !is_numbered(self.get(name)) {
            return name;
        }
        self.claim(self.get(name).to_owned().as_bytes(), outer)
    }

    /// A new name as close to `wanted` as may be, which hides none of `outer`.
    fn claim(&mut self, wanted: &[u8], outer: &Names) -> Name {
        let start = self.text.len();
        let from_start = |text: &String| Name(start as u32, text.len() as u32);
        for word in wanted.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
            if self.text.len() > start {
                self.text.push('_');
            } else if word[0].is_ascii_digit() {
                self.text.push('n');
            }
            word.iter().for_each(|&byte| self.text.push(char::from(byte & 0x7f)));
        }
        self.text.truncate(start + LONGEST);
        if self.text.len() == start {
            self.unnamed += 1;
            self.text.push('v');
            self.text.push_str(itoa::Buffer::new().format(self.unnamed));
            if outer.unnamed >= self.unnamed {
                self.text.push('_');
            }
            return from_start(&self.text);
        } else if is_reserved(&self.text[start..]) {
            self.text.insert_str(start, "my_");
        }
        let (stem, mut number) = (self.text.len(), 0);
        let stem_hash = FxBuildHasher.hash_one(&self.text[start..]);
        let mut hash = stem_hash;
        while self.has(hash, &self.text[start..]) || outer.has(hash, &self.text[start..]) {
            self.text.truncate(stem);
            let text = &self.text;
            let first =
                self.taken.find_mut(stem_hash, |(name, _)| text[name.0 as usize..name.1 as usize] == text[start..]);
            number += 1;
            if let Some((_, last)) = first {
                number = number.max(*last + 1);
                *last = number;
            }
            self.text.push('_');
            self.text.push_str(itoa::Buffer::new().format(number));
            hash = FxBuildHasher.hash_one(&self.text[start..]);
        }
        let text = &self.text;
        let rehash = |(name, _): &(Name, u32)| FxBuildHasher.hash_one(&text[name.0 as usize..name.1 as usize]);
        // The stem keeps the count even if only the outer scope has it.
        let stem = Name(start as u32, stem as u32);
        if number > 0 && !self.has(stem_hash, self.get(stem)) {
            self.taken.insert_unique(stem_hash, (stem, number), rehash);
        }
        self.taken.insert_unique(hash, (from_start(text), 0), rehash);
        from_start(text)
    }
}
