//! Every DXIL operation, one a line: opcode, class, declared memory attribute, traits, the minor number of the first
//! shader model that has it, stages, overloads and signature (without the opcode). Reserved opcodes are left out.

use super::op::{DeclaredMemory, OpInfo, Slot, Traits};
use super::target::{Stages, Version};

macro_rules! operations {
    ($($name:ident = $opcode:literal, $class:literal, $memory:ident, [$($trait:ident)*], $minor:literal, $stages:ident,
       $overloads:literal, $result:ident($($param:ident)*);)*) => {
        /// A DXIL operation. The discriminant is the opcode, the first argument of the call.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
        #[allow(missing_docs, non_camel_case_types, reason = "the names are the DXIL specification's")]
        #[repr(u32)]
        pub enum DxOp {
            $($name = $opcode,)*
        }

        impl DxOp {
            /// Every operation, in opcode order.
            pub const ALL: &[DxOp] = &[$(DxOp::$name,)*];

            /// The operation with this opcode, unless it is reserved or unknown.
            pub const fn from_opcode(opcode: u32) -> Option<DxOp> {
                match opcode {
                    $($opcode => Some(DxOp::$name),)*
                    _ => None,
                }
            }

            /// The operation's row of the table.
            pub const fn info(self) -> &'static OpInfo {
                match self {
                    $(DxOp::$name => &const { OpInfo {
                        name: stringify!($name),
                        class: $class,
                        memory: DeclaredMemory::$memory,
                        traits: Traits::empty()$(.union(Traits::$trait))*,
                        min_model: Version::new(6, $minor),
                        stages: Stages::$stages,
                        overloads: $overloads,
                        result: Slot::$result,
                        params: &[$(Slot::$param),*],
                    } },)*
                }
            }
        }
    };
}

operations! {
    TempRegLoad = 0, "tempRegLoad", Read, [], 0, ANY, "hfwi", O(I32);
    TempRegStore = 1, "tempRegStore", Any, [], 0, ANY, "hfwi", Void(I32 O);
    MinPrecXRegLoad = 2, "minPrecXRegLoad", Read, [], 0, ANY, "hw", O(F32Ptr I32 I8);
    MinPrecXRegStore = 3, "minPrecXRegStore", Any, [], 0, ANY, "hw", Void(F32Ptr I32 I8 O);
    LoadInput = 4, "loadInput", None, [], 0, ANY, "hfwi", O(I32 I32 I8 I32);
    StoreOutput = 5, "storeOutput", Any, [], 0, ANY, "hfwi", Void(I32 I32 I8 O);
    FAbs = 6, "unary", None, [], 0, ANY, "hfd<hfd", O(O);
    Saturate = 7, "unary", None, [], 0, ANY, "hfd<hfd", O(O);
    IsNaN = 8, "isSpecialFloat", None, [], 0, ANY, "hf<hf", OBool(O);
    IsInf = 9, "isSpecialFloat", None, [], 0, ANY, "hf<hf", OBool(O);
    IsFinite = 10, "isSpecialFloat", None, [], 0, ANY, "hf<hf", OBool(O);
    IsNormal = 11, "isSpecialFloat", None, [], 0, ANY, "hf<hf", OBool(O);
    Cos = 12, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Sin = 13, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Tan = 14, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Acos = 15, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Asin = 16, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Atan = 17, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Hcos = 18, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Hsin = 19, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Htan = 20, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Exp = 21, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Frc = 22, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Log = 23, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Sqrt = 24, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Rsqrt = 25, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Round_ne = 26, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Round_ni = 27, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Round_pi = 28, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Round_z = 29, "unary", None, [], 0, ANY, "hf<hf", O(O);
    Bfrev = 30, "unary", None, [], 0, ANY, "wil<wil", O(O);
    Countbits = 31, "unaryBits", None, [], 0, ANY, "wil<wil", OInt(O);
    FirstbitLo = 32, "unaryBits", None, [], 0, ANY, "wil<wil", OInt(O);
    FirstbitHi = 33, "unaryBits", None, [], 0, ANY, "wil<wil", OInt(O);
    FirstbitSHi = 34, "unaryBits", None, [], 0, ANY, "wil<wil", OInt(O);
    FMax = 35, "binary", None, [], 0, ANY, "hfd<hfd", O(O O);
    FMin = 36, "binary", None, [], 0, ANY, "hfd<hfd", O(O O);
    IMax = 37, "binary", None, [], 0, ANY, "wil<wil", O(O O);
    IMin = 38, "binary", None, [], 0, ANY, "wil<wil", O(O O);
    UMax = 39, "binary", None, [], 0, ANY, "wil<wil", O(O O);
    UMin = 40, "binary", None, [], 0, ANY, "wil<wil", O(O O);
    IMul = 41, "binaryWithTwoOuts", None, [], 0, ANY, "i", TwoI32(O O);
    UMul = 42, "binaryWithTwoOuts", None, [], 0, ANY, "i", TwoI32(O O);
    UDiv = 43, "binaryWithTwoOuts", None, [], 0, ANY, "i", TwoI32(O O);
    UAddc = 44, "binaryWithCarryOrBorrow", None, [], 0, ANY, "i", WithCarry(O O);
    USubb = 45, "binaryWithCarryOrBorrow", None, [], 0, ANY, "i", WithCarry(O O);
    FMad = 46, "tertiary", None, [], 0, ANY, "hfd<hfd", O(O O O);
    Fma = 47, "tertiary", None, [], 0, ANY, "d<d", O(O O O);
    IMad = 48, "tertiary", None, [], 0, ANY, "wil<wil", O(O O O);
    UMad = 49, "tertiary", None, [], 0, ANY, "wil<wil", O(O O O);
    Msad = 50, "tertiary", None, [], 0, ANY, "i", O(O O O);
    Ibfe = 51, "tertiary", None, [], 0, ANY, "i", O(O O O);
    Ubfe = 52, "tertiary", None, [], 0, ANY, "i", O(O O O);
    Bfi = 53, "quaternary", None, [], 0, ANY, "i", O(O O O O);
    Dot2 = 54, "dot2", None, [], 0, ANY, "hf", O(O O O O);
    Dot3 = 55, "dot3", None, [], 0, ANY, "hf", O(O O O O O O);
    Dot4 = 56, "dot4", None, [], 0, ANY, "hf", O(O O O O O O O O);
    CreateHandle = 57, "createHandle", Read, [], 0, ANY, "", Handle(I8 I32 I32 I1);
    CBufferLoad = 58, "cbufferLoad", Read, [], 0, ANY, "hfd8wil", O(Handle I32 I32);
    CBufferLoadLegacy = 59, "cbufferLoadLegacy", Read, [], 0, ANY, "hfdwil", CBufRet(Handle I32);
    Sample = 60, "sample", Read, [GRADIENT], 0, QUADS, "hfwi", ResRet(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32);
    SampleBias = 61, "sampleBias", Read, [GRADIENT], 0, QUADS, "hfwi",
        ResRet(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32 F32);
    SampleLevel = 62, "sampleLevel", Read, [], 0, ANY, "hfwi", ResRet(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32);
    SampleGrad = 63, "sampleGrad", Read, [], 0, ANY, "hfwi",
        ResRet(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32 F32 F32 F32 F32 F32 F32);
    SampleCmp = 64, "sampleCmp", Read, [GRADIENT], 0, QUADS, "hf",
        ResRet(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32 F32);
    SampleCmpLevelZero = 65, "sampleCmpLevelZero", Read, [], 0, ANY, "hf",
        ResRet(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32);
    TextureLoad = 66, "textureLoad", Read, [], 0, ANY, "hfwi", ResRet(Handle I32 I32 I32 I32 I32 I32 I32);
    TextureStore = 67, "textureStore", Any, [], 0, ANY, "hfwi", Void(Handle I32 I32 I32 O O O O I8);
    BufferLoad = 68, "bufferLoad", Read, [], 0, ANY, "hfwi", ResRet(Handle I32 I32);
    BufferStore = 69, "bufferStore", Any, [], 0, ANY, "hfwi", Void(Handle I32 I32 O O O O I8);
    BufferUpdateCounter = 70, "bufferUpdateCounter", Any, [], 0, ANY, "", I32(Handle I8);
    CheckAccessFullyMapped = 71, "checkAccessFullyMapped", Read, [], 0, ANY, "i", I1(O);
    GetDimensions = 72, "getDimensions", Read, [], 0, ANY, "", Dimensions(Handle I32);
    TextureGather = 73, "textureGather", Read, [], 0, ANY, "hfwi", ResRet(Handle Handle F32 F32 F32 F32 I32 I32 I32);
    TextureGatherCmp = 74, "textureGatherCmp", Read, [], 0, ANY, "hfwi",
        ResRet(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32);
    Texture2DMSGetSamplePosition = 75, "texture2DMSGetSamplePosition", Read, [], 0, ANY, "", SamplePos(Handle I32);
    RenderTargetGetSamplePosition = 76, "renderTargetGetSamplePosition", Read, [], 0, PS, "", SamplePos(I32);
    RenderTargetGetSampleCount = 77, "renderTargetGetSampleCount", Read, [], 0, PS, "", I32();
    AtomicBinOp = 78, "atomicBinOp", Any, [], 0, ANY, "li", O(Handle I32 I32 I32 I32 O);
    AtomicCompareExchange = 79, "atomicCompareExchange", Any, [], 0, ANY, "li", O(Handle I32 I32 I32 O O);
    Barrier = 80, "barrier", Any, [BARRIER NO_DUPLICATE], 0, ANY, "", Void(I32);
    CalculateLOD = 81, "calculateLOD", Read, [GRADIENT], 0, QUADS, "f", F32(Handle Handle O O O I1);
    Discard = 82, "discard", Any, [COLLECTIVE], 0, PS, "", Void(I1);
    DerivCoarseX = 83, "unary", None, [GRADIENT], 0, QUADS, "hf<hf", O(O);
    DerivCoarseY = 84, "unary", None, [GRADIENT], 0, QUADS, "hf<hf", O(O);
    DerivFineX = 85, "unary", None, [GRADIENT], 0, QUADS, "hf<hf", O(O);
    DerivFineY = 86, "unary", None, [GRADIENT], 0, QUADS, "hf<hf", O(O);
    EvalSnapped = 87, "evalSnapped", None, [], 0, PS, "hf", O(I32 I32 I8 I32 I32);
    EvalSampleIndex = 88, "evalSampleIndex", None, [], 0, PS, "hf", O(I32 I32 I8 I32);
    EvalCentroid = 89, "evalCentroid", None, [], 0, PS, "hf", O(I32 I32 I8);
    SampleIndex = 90, "sampleIndex", None, [], 0, PS, "i", O();
    Coverage = 91, "coverage", None, [], 0, PS, "i", O();
    InnerCoverage = 92, "innerCoverage", None, [], 0, PS, "i", O();
    ThreadId = 93, "threadId", None, [], 0, GROUP, "i", O(I32);
    GroupId = 94, "groupId", None, [], 0, GROUP, "i", O(I32);
    ThreadIdInGroup = 95, "threadIdInGroup", None, [], 0, GROUP, "i", O(I32);
    FlattenedThreadIdInGroup = 96, "flattenedThreadIdInGroup", None, [], 0, GROUP, "i", O();
    EmitStream = 97, "emitStream", Any, [], 0, GS, "", Void(I8);
    CutStream = 98, "cutStream", Any, [], 0, GS, "", Void(I8);
    EmitThenCutStream = 99, "emitThenCutStream", Any, [], 0, GS, "", Void(I8);
    GSInstanceID = 100, "gsInstanceID", None, [], 0, GS, "i", O();
    MakeDouble = 101, "makeDouble", None, [], 0, ANY, "d", O(I32 I32);
    SplitDouble = 102, "splitDouble", None, [], 0, ANY, "d", SplitDouble(O);
    LoadOutputControlPoint = 103, "loadOutputControlPoint", None, [], 0, TESSELLATION, "hfwi", O(I32 I32 I8 I32);
    LoadPatchConstant = 104, "loadPatchConstant", None, [], 0, TESSELLATION, "hfwi", O(I32 I32 I8);
    DomainLocation = 105, "domainLocation", None, [], 0, DS, "f", O(I8);
    StorePatchConstant = 106, "storePatchConstant", Any, [], 0, HS, "hfwi", Void(I32 I32 I8 O);
    OutputControlPointID = 107, "outputControlPointID", None, [], 0, HS, "i", O();
    PrimitiveID = 108, "primitiveID", None, [], 0, PRIMITIVE, "i", O();
    CycleCounterLegacy = 109, "cycleCounterLegacy", Any, [], 0, ANY, "", TwoI32();
    WaveIsFirstLane = 110, "waveIsFirstLane", Any, [WAVE], 0, ANY, "", I1();
    WaveGetLaneIndex = 111, "waveGetLaneIndex", Read, [WAVE], 0, ANY, "", I32();
    WaveGetLaneCount = 112, "waveGetLaneCount", None, [WAVE], 0, ANY, "", I32();
    WaveAnyTrue = 113, "waveAnyTrue", Any, [WAVE], 0, ANY, "", I1(I1);
    WaveAllTrue = 114, "waveAllTrue", Any, [WAVE], 0, ANY, "", I1(I1);
    WaveActiveAllEqual = 115, "waveActiveAllEqual", Any, [WAVE], 0, ANY, "hfd18wil<hfd18wil", OBool(O);
    WaveActiveBallot = 116, "waveActiveBallot", Any, [WAVE], 0, ANY, "", FourI32(I1);
    WaveReadLaneAt = 117, "waveReadLaneAt", Any, [WAVE], 0, ANY, "hfd18wil<hfd18wil", O(O I32);
    WaveReadLaneFirst = 118, "waveReadLaneFirst", Any, [WAVE], 0, ANY, "hfd18wil<hfd18wil", O(O);
    WaveActiveOp = 119, "waveActiveOp", Any, [WAVE], 0, ANY, "hfd18wil<hfd18wil", O(O I8 I8);
    WaveActiveBit = 120, "waveActiveBit", Any, [WAVE], 0, ANY, "8wil<8wil", O(O I8);
    WavePrefixOp = 121, "wavePrefixOp", Any, [WAVE], 0, ANY, "hfd8wil<hfd8wil", O(O I8 I8);
    QuadReadLaneAt = 122, "quadReadLaneAt", Any, [WAVE QUAD], 0, QUADS, "hfd18wil<hfd18wil", O(O I32);
    QuadOp = 123, "quadOp", Any, [WAVE QUAD], 0, QUADS, "hfd8wil<hfd8wil", O(O I8);
    BitcastI16toF16 = 124, "bitcastI16toF16", None, [], 0, ANY, "", F16(I16);
    BitcastF16toI16 = 125, "bitcastF16toI16", None, [], 0, ANY, "", I16(F16);
    BitcastI32toF32 = 126, "bitcastI32toF32", None, [], 0, ANY, "", F32(I32);
    BitcastF32toI32 = 127, "bitcastF32toI32", None, [], 0, ANY, "", I32(F32);
    BitcastI64toF64 = 128, "bitcastI64toF64", None, [], 0, ANY, "", F64(I64);
    BitcastF64toI64 = 129, "bitcastF64toI64", None, [], 0, ANY, "", I64(F64);
    LegacyF32ToF16 = 130, "legacyF32ToF16", None, [], 0, ANY, "", I32(F32);
    LegacyF16ToF32 = 131, "legacyF16ToF32", None, [], 0, ANY, "", F32(I32);
    LegacyDoubleToFloat = 132, "legacyDoubleToFloat", None, [], 0, ANY, "", F32(F64);
    LegacyDoubleToSInt32 = 133, "legacyDoubleToSInt32", None, [], 0, ANY, "", I32(F64);
    LegacyDoubleToUInt32 = 134, "legacyDoubleToUInt32", None, [], 0, ANY, "", I32(F64);
    WaveAllBitCount = 135, "waveAllOp", Any, [WAVE], 0, ANY, "", I32(I1);
    WavePrefixBitCount = 136, "wavePrefixOp", Any, [WAVE], 0, ANY, "", I32(I1);
    AttributeAtVertex = 137, "attributeAtVertex", None, [], 1, PS, "hfiw", O(I32 I32 I8 I8);
    ViewID = 138, "viewID", None, [], 1, VIEW, "i", O();
    RawBufferLoad = 139, "rawBufferLoad", Read, [], 2, ANY, "hfwidl", ResRet(Handle I32 I32 I8 I32);
    RawBufferStore = 140, "rawBufferStore", Any, [], 2, ANY, "hfwidl", Void(Handle I32 I32 O O O O I8 I32);
    InstanceID = 141, "instanceID", None, [], 3, OBJECT, "i", O();
    InstanceIndex = 142, "instanceIndex", None, [], 3, OBJECT, "i", O();
    HitKind = 143, "hitKind", None, [], 3, OBJECT, "i", O();
    RayFlags = 144, "rayFlags", None, [], 3, RAY, "i", O();
    DispatchRaysIndex = 145, "dispatchRaysIndex", None, [], 3, RAY_TRACING, "i", O(I8);
    DispatchRaysDimensions = 146, "dispatchRaysDimensions", None, [], 3, RAY_TRACING, "i", O(I8);
    WorldRayOrigin = 147, "worldRayOrigin", None, [], 3, RAY, "f", O(I8);
    WorldRayDirection = 148, "worldRayDirection", None, [], 3, RAY, "f", O(I8);
    ObjectRayOrigin = 149, "objectRayOrigin", None, [], 3, OBJECT, "f", O(I8);
    ObjectRayDirection = 150, "objectRayDirection", None, [], 3, OBJECT, "f", O(I8);
    ObjectToWorld = 151, "objectToWorld", None, [], 3, OBJECT, "f", O(I32 I8);
    WorldToObject = 152, "worldToObject", None, [], 3, OBJECT, "f", O(I32 I8);
    RayTMin = 153, "rayTMin", None, [], 3, RAY, "f", O();
    RayTCurrent = 154, "rayTCurrent", Read, [], 3, RAY, "f", O();
    IgnoreHit = 155, "ignoreHit", Any, [NO_RETURN], 3, ANY_HIT, "", Void();
    AcceptHitAndEndSearch = 156, "acceptHitAndEndSearch", Any, [NO_RETURN], 3, ANY_HIT, "", Void();
    TraceRay = 157, "traceRay", Any, [], 3, TRACER, "u",
        Void(Handle I32 I32 I32 I32 I32 F32 F32 F32 F32 F32 F32 F32 F32 O);
    ReportHit = 158, "reportHit", Any, [], 3, INTERSECTION, "u", I1(F32 I32 O);
    CallShader = 159, "callShader", Any, [], 3, CALLER, "u", Void(I32 O);
    CreateHandleForLib = 160, "createHandleForLib", Read, [], 3, ANY, "o", Handle(O);
    PrimitiveIndex = 161, "primitiveIndex", None, [], 3, OBJECT, "i", O();
    Dot2AddHalf = 162, "dot2AddHalf", None, [], 4, ANY, "f", O(O F16 F16 F16 F16);
    Dot4AddI8Packed = 163, "dot4AddPacked", None, [], 4, ANY, "i", O(O I32 I32);
    Dot4AddU8Packed = 164, "dot4AddPacked", None, [], 4, ANY, "i", O(O I32 I32);
    WaveMatch = 165, "waveMatch", Any, [WAVE], 5, ANY, "hfd8wil<hfd8wil", FourI32(O);
    WaveMultiPrefixOp = 166, "waveMultiPrefixOp", Any, [WAVE], 5, ANY, "hfd8wil<hfd8wil", O(O I32 I32 I32 I32 I8 I8);
    WaveMultiPrefixBitCount = 167, "waveMultiPrefixBitCount", Any, [WAVE], 5, ANY, "", I32(I1 I32 I32 I32 I32);
    SetMeshOutputCounts = 168, "setMeshOutputCounts", Any, [COLLECTIVE], 5, MS, "", Void(I32 I32);
    EmitIndices = 169, "emitIndices", Any, [], 5, MS, "", Void(I32 I32 I32 I32);
    GetMeshPayload = 170, "getMeshPayload", Read, [], 5, MS, "u", O();
    StoreVertexOutput = 171, "storeVertexOutput", Any, [], 5, MS, "hfwi", Void(I32 I32 I8 O I32);
    StorePrimitiveOutput = 172, "storePrimitiveOutput", Any, [], 5, MS, "hfwi", Void(I32 I32 I8 O I32);
    DispatchMesh = 173, "dispatchMesh", Any, [COLLECTIVE], 5, AS, "u", Void(I32 I32 I32 O);
    WriteSamplerFeedback = 174, "writeSamplerFeedback", Any, [GRADIENT FEEDBACK], 5, PS, "",
        Void(Handle Handle Handle F32 F32 F32 F32 F32);
    WriteSamplerFeedbackBias = 175, "writeSamplerFeedbackBias", Any, [GRADIENT FEEDBACK], 5, PS, "",
        Void(Handle Handle Handle F32 F32 F32 F32 F32 F32);
    WriteSamplerFeedbackLevel = 176, "writeSamplerFeedbackLevel", Any, [FEEDBACK], 5, ANY, "",
        Void(Handle Handle Handle F32 F32 F32 F32 F32);
    WriteSamplerFeedbackGrad = 177, "writeSamplerFeedbackGrad", Any, [FEEDBACK], 5, ANY, "",
        Void(Handle Handle Handle F32 F32 F32 F32 F32 F32 F32 F32 F32 F32 F32);
    AllocateRayQuery = 178, "allocateRayQuery", Any, [], 5, ANY, "", I32(I32);
    RayQuery_TraceRayInline = 179, "rayQuery_TraceRayInline", Any, [], 5, ANY, "",
        Void(I32 Handle I32 I32 F32 F32 F32 F32 F32 F32 F32 F32);
    RayQuery_Proceed = 180, "rayQuery_Proceed", Any, [], 5, ANY, "1", O(I32);
    RayQuery_Abort = 181, "rayQuery_Abort", Any, [], 5, ANY, "", Void(I32);
    RayQuery_CommitNonOpaqueTriangleHit = 182, "rayQuery_CommitNonOpaqueTriangleHit", Any, [], 5, ANY, "", Void(I32);
    RayQuery_CommitProceduralPrimitiveHit = 183, "rayQuery_CommitProceduralPrimitiveHit", Any, [], 5, ANY, "",
        Void(I32 F32);
    RayQuery_CommittedStatus = 184, "rayQuery_StateScalar", Read, [], 5, ANY, "i", O(I32);
    RayQuery_CandidateType = 185, "rayQuery_StateScalar", Read, [], 5, ANY, "i", O(I32);
    RayQuery_CandidateObjectToWorld3x4 = 186, "rayQuery_StateMatrix", Read, [], 5, ANY, "f", O(I32 I32 I8);
    RayQuery_CandidateWorldToObject3x4 = 187, "rayQuery_StateMatrix", Read, [], 5, ANY, "f", O(I32 I32 I8);
    RayQuery_CommittedObjectToWorld3x4 = 188, "rayQuery_StateMatrix", Read, [], 5, ANY, "f", O(I32 I32 I8);
    RayQuery_CommittedWorldToObject3x4 = 189, "rayQuery_StateMatrix", Read, [], 5, ANY, "f", O(I32 I32 I8);
    RayQuery_CandidateProceduralPrimitiveNonOpaque = 190, "rayQuery_StateScalar", Read, [], 5, ANY, "1", O(I32);
    RayQuery_CandidateTriangleFrontFace = 191, "rayQuery_StateScalar", Read, [], 5, ANY, "1", O(I32);
    RayQuery_CommittedTriangleFrontFace = 192, "rayQuery_StateScalar", Read, [], 5, ANY, "1", O(I32);
    RayQuery_CandidateTriangleBarycentrics = 193, "rayQuery_StateVector", Read, [], 5, ANY, "f", O(I32 I8);
    RayQuery_CommittedTriangleBarycentrics = 194, "rayQuery_StateVector", Read, [], 5, ANY, "f", O(I32 I8);
    RayQuery_RayFlags = 195, "rayQuery_StateScalar", Read, [], 5, ANY, "i", O(I32);
    RayQuery_WorldRayOrigin = 196, "rayQuery_StateVector", Read, [], 5, ANY, "f", O(I32 I8);
    RayQuery_WorldRayDirection = 197, "rayQuery_StateVector", Read, [], 5, ANY, "f", O(I32 I8);
    RayQuery_RayTMin = 198, "rayQuery_StateScalar", Read, [], 5, ANY, "f", O(I32);
    RayQuery_CandidateTriangleRayT = 199, "rayQuery_StateScalar", Read, [], 5, ANY, "f", O(I32);
    RayQuery_CommittedRayT = 200, "rayQuery_StateScalar", Read, [], 5, ANY, "f", O(I32);
    RayQuery_CandidateInstanceIndex = 201, "rayQuery_StateScalar", Read, [], 5, ANY, "i", O(I32);
    RayQuery_CandidateInstanceID = 202, "rayQuery_StateScalar", Read, [], 5, ANY, "i", O(I32);
    RayQuery_CandidateGeometryIndex = 203, "rayQuery_StateScalar", Read, [], 5, ANY, "i", O(I32);
    RayQuery_CandidatePrimitiveIndex = 204, "rayQuery_StateScalar", Read, [], 5, ANY, "i", O(I32);
    RayQuery_CandidateObjectRayOrigin = 205, "rayQuery_StateVector", Read, [], 5, ANY, "f", O(I32 I8);
    RayQuery_CandidateObjectRayDirection = 206, "rayQuery_StateVector", Read, [], 5, ANY, "f", O(I32 I8);
    RayQuery_CommittedInstanceIndex = 207, "rayQuery_StateScalar", Read, [], 5, ANY, "i", O(I32);
    RayQuery_CommittedInstanceID = 208, "rayQuery_StateScalar", Read, [], 5, ANY, "i", O(I32);
    RayQuery_CommittedGeometryIndex = 209, "rayQuery_StateScalar", Read, [], 5, ANY, "i", O(I32);
    RayQuery_CommittedPrimitiveIndex = 210, "rayQuery_StateScalar", Read, [], 5, ANY, "i", O(I32);
    RayQuery_CommittedObjectRayOrigin = 211, "rayQuery_StateVector", Read, [], 5, ANY, "f", O(I32 I8);
    RayQuery_CommittedObjectRayDirection = 212, "rayQuery_StateVector", Read, [], 5, ANY, "f", O(I32 I8);
    GeometryIndex = 213, "geometryIndex", None, [], 5, OBJECT, "i", O();
    RayQuery_CandidateInstanceContributionToHitGroupIndex = 214, "rayQuery_StateScalar", Read, [], 5, ANY, "i", O(I32);
    RayQuery_CommittedInstanceContributionToHitGroupIndex = 215, "rayQuery_StateScalar", Read, [], 5, ANY, "i", O(I32);
    AnnotateHandle = 216, "annotateHandle", None, [], 6, ANY, "", Handle(Handle Properties);
    CreateHandleFromBinding = 217, "createHandleFromBinding", None, [], 6, ANY, "", Handle(ResBind I32 I1);
    CreateHandleFromHeap = 218, "createHandleFromHeap", None, [], 6, ANY, "", Handle(I32 I1 I1);
    Unpack4x8 = 219, "unpack4x8", None, [], 6, ANY, "iw", Four(I8 I32);
    Pack4x8 = 220, "pack4x8", None, [], 6, ANY, "iw", I32(I8 O O O O);
    IsHelperLane = 221, "isHelperLane", Read, [COLLECTIVE], 6, ANY, "1", O();
    QuadVote = 222, "quadVote", Any, [WAVE QUAD], 7, QUADS, "1", OBool(I1 I8);
    TextureGatherRaw = 223, "textureGatherRaw", Read, [], 7, ANY, "wil", ResRet(Handle Handle F32 F32 F32 F32 I32 I32);
    SampleCmpLevel = 224, "sampleCmpLevel", Read, [], 7, ANY, "hf",
        ResRet(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32 F32);
    TextureStoreSample = 225, "textureStoreSample", Any, [], 7, ANY, "hfwi", Void(Handle I32 I32 I32 O O O O I8 I32);
    AllocateNodeOutputRecords = 238, "allocateNodeOutputRecords", Any, [COLLECTIVE], 8, NODE, "",
        RecordHandle(NodeHandle I32 I1);
    GetNodeRecordPtr = 239, "getNodeRecordPtr", None, [], 8, NODE, "u", O(RecordHandle I32);
    IncrementOutputCount = 240, "incrementOutputCount", Any, [COLLECTIVE], 8, NODE, "", Void(NodeHandle I32 I1);
    OutputComplete = 241, "outputComplete", Any, [COLLECTIVE], 8, NODE, "", Void(RecordHandle);
    GetInputRecordCount = 242, "getInputRecordCount", Read, [], 8, NODE, "", I32(RecordHandle);
    FinishedCrossGroupSharing = 243, "finishedCrossGroupSharing", Any, [COLLECTIVE], 8, NODE, "", I1(RecordHandle);
    BarrierByMemoryType = 244, "barrierByMemoryType", Any, [BARRIER NO_DUPLICATE], 8, ANY, "", Void(I32 I32);
    BarrierByMemoryHandle = 245, "barrierByMemoryHandle", Any, [BARRIER NO_DUPLICATE], 8, ANY, "", Void(Handle I32);
    BarrierByNodeRecordHandle = 246, "barrierByNodeRecordHandle", Any, [BARRIER NO_DUPLICATE], 8, NODE, "",
        Void(RecordHandle I32);
    CreateNodeOutputHandle = 247, "createNodeOutputHandle", None, [], 8, NODE, "", NodeHandle(I32);
    IndexNodeHandle = 248, "indexNodeHandle", None, [], 8, NODE, "", NodeHandle(NodeHandle I32);
    AnnotateNodeHandle = 249, "annotateNodeHandle", None, [], 8, NODE, "", NodeHandle(NodeHandle NodeInfo);
    CreateNodeInputRecordHandle = 250, "createNodeInputRecordHandle", None, [], 8, NODE, "", RecordHandle(I32);
    AnnotateNodeRecordHandle = 251, "annotateNodeRecordHandle", None, [], 8, NODE, "",
        RecordHandle(RecordHandle RecordInfo);
    NodeOutputIsValid = 252, "nodeOutputIsValid", Read, [], 8, NODE, "", I1(NodeHandle);
    GetRemainingRecursionLevels = 253, "getRemainingRecursionLevels", Read, [], 8, NODE, "", I32();
    SampleCmpGrad = 254, "sampleCmpGrad", Read, [], 8, ANY, "hf",
        ResRet(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32 F32 F32 F32 F32 F32 F32 F32);
    SampleCmpBias = 255, "sampleCmpBias", Read, [GRADIENT], 8, QUADS, "hf",
        ResRet(Handle Handle F32 F32 F32 F32 I32 I32 I32 F32 F32 F32);
    StartVertexLocation = 256, "startVertexLocation", None, [], 8, VS, "i", O();
    StartInstanceLocation = 257, "startInstanceLocation", None, [], 8, VS, "i", O();
    AllocateRayQuery2 = 258, "allocateRayQuery2", Any, [], 9, ANY, "", I32(I32 I32);
    HitObject_TraceRay = 262, "hitObject_TraceRay", Any, [], 9, TRACER, "u",
        HitObject(Handle I32 I32 I32 I32 I32 F32 F32 F32 F32 F32 F32 F32 F32 O);
    HitObject_FromRayQuery = 263, "hitObject_FromRayQuery", Read, [], 9, TRACER, "", HitObject(I32);
    HitObject_FromRayQueryWithAttrs = 264, "hitObject_FromRayQueryWithAttrs", Read, [], 9, TRACER, "u",
        HitObject(I32 I32 O);
    HitObject_MakeMiss = 265, "hitObject_MakeMiss", None, [], 9, TRACER, "",
        HitObject(I32 I32 F32 F32 F32 F32 F32 F32 F32 F32);
    HitObject_MakeNop = 266, "hitObject_MakeNop", None, [], 9, TRACER, "", HitObject();
    HitObject_Invoke = 267, "hitObject_Invoke", Any, [], 9, TRACER, "u", Void(HitObject O);
    MaybeReorderThread = 268, "maybeReorderThread", Any, [COLLECTIVE], 9, RAY_GENERATION, "", Void(HitObject I32 I32);
    HitObject_IsMiss = 269, "hitObject_StateScalar", None, [], 9, TRACER, "1", O(HitObject);
    HitObject_IsHit = 270, "hitObject_StateScalar", None, [], 9, TRACER, "1", O(HitObject);
    HitObject_IsNop = 271, "hitObject_StateScalar", None, [], 9, TRACER, "1", O(HitObject);
    HitObject_RayFlags = 272, "hitObject_StateScalar", None, [], 9, TRACER, "i", O(HitObject);
    HitObject_RayTMin = 273, "hitObject_StateScalar", None, [], 9, TRACER, "f", O(HitObject);
    HitObject_RayTCurrent = 274, "hitObject_StateScalar", None, [], 9, TRACER, "f", O(HitObject);
    HitObject_WorldRayOrigin = 275, "hitObject_StateVector", None, [], 9, TRACER, "f", O(HitObject I32);
    HitObject_WorldRayDirection = 276, "hitObject_StateVector", None, [], 9, TRACER, "f", O(HitObject I32);
    HitObject_ObjectRayOrigin = 277, "hitObject_StateVector", None, [], 9, TRACER, "f", O(HitObject I32);
    HitObject_ObjectRayDirection = 278, "hitObject_StateVector", None, [], 9, TRACER, "f", O(HitObject I32);
    HitObject_ObjectToWorld3x4 = 279, "hitObject_StateMatrix", None, [], 9, TRACER, "f", O(HitObject I32 I32);
    HitObject_WorldToObject3x4 = 280, "hitObject_StateMatrix", None, [], 9, TRACER, "f", O(HitObject I32 I32);
    HitObject_GeometryIndex = 281, "hitObject_StateScalar", None, [], 9, TRACER, "i", O(HitObject);
    HitObject_InstanceIndex = 282, "hitObject_StateScalar", None, [], 9, TRACER, "i", O(HitObject);
    HitObject_InstanceID = 283, "hitObject_StateScalar", None, [], 9, TRACER, "i", O(HitObject);
    HitObject_PrimitiveIndex = 284, "hitObject_StateScalar", None, [], 9, TRACER, "i", O(HitObject);
    HitObject_HitKind = 285, "hitObject_StateScalar", None, [], 9, TRACER, "i", O(HitObject);
    HitObject_ShaderTableIndex = 286, "hitObject_StateScalar", None, [], 9, TRACER, "i", O(HitObject);
    HitObject_SetShaderTableIndex = 287, "hitObject_SetShaderTableIndex", None, [], 9, TRACER, "",
        HitObject(HitObject I32);
    HitObject_LoadLocalRootTableConstant = 288, "hitObject_LoadLocalRootTableConstant", Read, [], 9, TRACER, "",
        I32(HitObject I32);
    HitObject_Attributes = 289, "hitObject_Attributes", Arguments, [], 9, TRACER, "u", Void(HitObject O);
    RawBufferVectorLoad = 303, "rawBufferVectorLoad", Read, [], 9, ANY, "hfwidl<hfwidl", ResRet(Handle I32 I32 I32);
    RawBufferVectorStore = 304, "rawBufferVectorStore", Any, [], 9, ANY, "hfwidl<hfwidl", Void(Handle I32 I32 O I32);
    VectorReduceAnd = 309, "vectorReduce", None, [], 9, ANY, "<18wil", Lane(O);
    VectorReduceOr = 310, "vectorReduce", None, [], 9, ANY, "<18wil", Lane(O);
    FDot = 311, "dot", None, [], 9, ANY, "<hf", Lane(O O);
    ExperimentalNop = 0x80000000, "nop", None, [], 10, ANY, "", Void();
    GetGroupWaveIndex = 0x80000001, "getGroupWaveIndex", None, [WAVE], 10, GROUP, "", I32();
    GetGroupWaveCount = 0x80000002, "getGroupWaveCount", None, [WAVE], 10, GROUP, "", I32();
    ClusterID = 0x80000003, "clusterID", None, [], 10, HIT, "", I32();
    RayQuery_CandidateClusterID = 0x80000004, "rayQuery_StateScalar", Read, [], 10, ANY, "i", O(I32);
    RayQuery_CommittedClusterID = 0x80000005, "rayQuery_StateScalar", Read, [], 10, ANY, "i", O(I32);
    HitObject_ClusterID = 0x80000006, "hitObject_StateScalar", None, [], 10, TRACER, "i", O(HitObject);
    TriangleObjectPosition = 0x80000007, "triangleObjectPosition", None, [], 10, HIT, "f", Nine();
    RayQuery_CandidateTriangleObjectPosition = 0x80000008, "rayQuery_CandidateTriangleObjectPosition", Read, [], 10, ANY, "f",
        Nine(I32);
    RayQuery_CommittedTriangleObjectPosition = 0x80000009, "rayQuery_CommittedTriangleObjectPosition", Read, [], 10, ANY, "f",
        Nine(I32);
    HitObject_TriangleObjectPosition = 0x8000000a, "hitObject_TriangleObjectPosition", None, [], 10, TRACER, "f",
        Nine(HitObject);
    LinAlgMatrixMultiplyAccumulate = 0x8000000b, "linAlgMatrixMultiplyAccumulate", Any, [COLLECTIVE], 10, CS, "o,o,o,o",
        O(O1 O2 O3);
    LinAlgFillMatrix = 0x8000000c, "linAlgFillMatrix", Any, [COLLECTIVE], 10, CS, "o,hfdwil", O(O1);
    LinAlgCopyConvertMatrix = 0x8000000d, "linAlgCopyConvertMatrix", Any, [COLLECTIVE], 10, CS, "o,o", O(O1 I1);
    LinAlgMatrixLoadFromDescriptor = 0x8000000e, "linAlgMatrixLoadFromDescriptor", Any, [COLLECTIVE], 10, ANY, "o",
        O(Handle I32 I32 I32 I32);
    LinAlgMatrixLoadFromMemory = 0x8000000f, "linAlgMatrixLoadFromMemory", Any, [COLLECTIVE], 10, CS, "o,hfdwil<hfdwil",
        O(SharedO1 I32 I32 I32);
    LinAlgMatrixLength = 0x80000010, "linAlgMatrixLength", Any, [COLLECTIVE], 10, CS, "o", I32(O);
    LinAlgMatrixGetCoordinate = 0x80000011, "linAlgMatrixGetCoordinate", Any, [COLLECTIVE], 10, CS, "o", Int2(O I32);
    LinAlgMatrixGetElement = 0x80000012, "linAlgMatrixGetElement", Any, [COLLECTIVE], 10, CS, "hfdwil,o", O(O1 I32);
    LinAlgMatrixSetElement = 0x80000013, "linAlgMatrixSetElement", Any, [COLLECTIVE], 10, CS, "o,o,hfdwil",
        O(O1 I32 O2);
    LinAlgMatrixStoreToDescriptor = 0x80000014, "linAlgMatrixStoreToDescriptor", Any, [COLLECTIVE], 10, CS, "o",
        Void(O Handle I32 I32 I32 I32);
    LinAlgMatrixStoreToMemory = 0x80000015, "linAlgMatrixStoreToMemory", Any, [COLLECTIVE], 10, CS, "o,hfdwil<hfdwil",
        Void(O SharedO1 I32 I32 I32);
    LinAlgMatrixQueryAccumulatorLayout = 0x80000016, "linAlgMatrixQueryAccumulatorLayout", Any, [COLLECTIVE], 10, ANY, "",
        I32();
    LinAlgMatrixMultiply = 0x80000017, "linAlgMatrixMultiply", Any, [COLLECTIVE], 10, CS, "o,o,o", O(O1 O2);
    LinAlgMatrixAccumulate = 0x80000018, "linAlgMatrixAccumulate", Any, [COLLECTIVE], 10, CS, "o,o,o", O(O1 O2);
    LinAlgMatVecMul = 0x80000019, "linAlgMatVecMul", Any, [COLLECTIVE], 10, ANY, "<hfdwil,o,<hfdwil", O(O1 I1 O2 I32);
    LinAlgMatVecMulAdd = 0x8000001a, "linAlgMatVecMulAdd", Any, [COLLECTIVE], 10, ANY, "<hfdwil,o,<hfdwil,<hfdwil",
        O(O1 I1 O2 I32 O3);
    LinAlgMatrixAccumulateToDescriptor = 0x8000001b, "linAlgMatrixAccumulateToDescriptor", Any, [COLLECTIVE], 10, ANY, "o",
        Void(O Handle I32 I32 I32 I32);
    LinAlgMatrixAccumulateToMemory = 0x8000001c, "linAlgMatrixAccumulateToMemory", Any, [COLLECTIVE], 10, CS, "o,hfdwil<hfdwil",
        Void(O SharedO1 I32 I32 I32 I32);
    LinAlgMatrixOuterProduct = 0x8000001d, "linAlgMatrixOuterProduct", Any, [COLLECTIVE], 10, ANY, "o,<hfdwil,<hfdwil",
        O(O1 O2);
    LinAlgConvert = 0x8000001e, "linAlgConvert", Any, [COLLECTIVE], 10, ANY, "<hfdwil,<hfdwil", O(O1 I32 I32);
    LinAlgVectorAccumulateToDescriptor = 0x8000001f, "linAlgVectorAccumulateToDescriptor", Any, [COLLECTIVE], 10, ANY, "<hfdwil",
        Void(Handle I32 I32 O);
    DebugBreak = 0x80000021, "debugBreak", Any, [COLLECTIVE NO_DUPLICATE], 10, ANY, "", Void();
    IsDebuggingEnabled = 0x80000022, "isDebuggingEnabled", Any, [], 10, ANY, "", I1();
}
