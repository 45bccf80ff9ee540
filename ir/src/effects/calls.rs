//! The effects of calls: by opcode for a DXIL operation, by name for a known intrinsic, and otherwise by attributes.

use super::{Effect, Intrinsic, is_assembly};
use crate::dxil::{DeclaredMemory, DxOp, Traits, is_op_function, is_shader, op_args};
use crate::generics::Reserved;
use crate::{AttrSet, AttrValue, Body, Context, Dialect, Global, Inst, Signature, SignatureData};

pub(super) fn of_dx_op(cx: &Context, body: &Body, call: Inst, op: DxOp) -> Effect {
    use DxOp::*;
    let memory = Effect::READS_MEMORY | Effect::WRITES_MEMORY;
    let resources = Effect::READS_RESOURCES | Effect::WRITES_RESOURCES;
    let state = Effect::READS_STATE | Effect::WRITES_STATE;
    let mut effect = match op {
        CreateHandle | CreateHandleFromBinding | CreateHandleFromHeap => {
            let args = op_args(body, call);
            let index = args[args.len() - if op == CreateHandleFromHeap { 3 } else { 2 }];
            let uniform = !index.is_const() && cx.is_zero(args[args.len() - 1]);
            if uniform { Effect::UNIFORM_OPERAND } else { Effect::empty() }
        }
        // Declared `readonly`, but what they read cannot change while the shader runs.
        CreateHandleForLib | CBufferLoad | CBufferLoadLegacy | CheckAccessFullyMapped | GetDimensions => {
            Effect::empty()
        }
        Sample | SampleBias | SampleLevel | SampleGrad | SampleCmp | SampleCmpLevelZero | SampleCmpLevel => {
            Effect::empty()
        }
        SampleCmpGrad | SampleCmpBias | TextureGather | TextureGatherCmp | TextureGatherRaw | CalculateLOD => {
            Effect::empty()
        }
        TextureLoad | BufferLoad | RawBufferLoad | RawBufferVectorLoad => Effect::READS_RESOURCES,
        TextureStore | TextureStoreSample | BufferStore | RawBufferStore | RawBufferVectorStore => {
            Effect::WRITES_RESOURCES
        }
        AtomicBinOp | AtomicCompareExchange | BufferUpdateCounter => resources,
        MinPrecXRegLoad | HitObject_FromRayQueryWithAttrs => Effect::READS_MEMORY | Effect::READS_STATE,
        StoreOutput | StorePatchConstant | StoreVertexOutput | StorePrimitiveOutput | EmitIndices => {
            Effect::WRITES_STATE
        }
        EmitStream | CutStream | EmitThenCutStream | TempRegStore => state,
        // Declared `readnone`, but a hull shader can read back what it stored.
        LoadPatchConstant | LoadOutputControlPoint => Effect::READS_STATE,
        // A discarded lane's later writes are dropped, and a driver may end it at once.
        Discard => state | Effect::MAY_NOT_RETURN,
        // It ends the shader if the any-hit shader ends the search.
        ReportHit => Effect::OPAQUE | Effect::MAY_NOT_RETURN,
        _ if op.has(Traits::BARRIER) => Effect::OPAQUE | Effect::ORDERED,
        _ => match op.info().memory {
            DeclaredMemory::None => Effect::empty(),
            DeclaredMemory::Read => Effect::READS_STATE,
            DeclaredMemory::Arguments => memory | Effect::THROUGH_OPERANDS,
            DeclaredMemory::Any if op.has(Traits::WAVE) => state,
            DeclaredMemory::Any if (AllocateRayQuery..=RayQuery_CommitProceduralPrimitiveHit).contains(&op) => state,
            DeclaredMemory::Any => Effect::OPAQUE,
        },
    };
    effect.set(Effect::CONVERGENT, op.is_convergent());
    effect.set(Effect::NO_DUPLICATE, op.has(Traits::NO_DUPLICATE));
    if op.has(Traits::NO_RETURN) {
        effect |= Effect::MAY_NOT_RETURN;
    }
    // An index that a branch keeps in range must stay under it: out of range, a handle or a constant may fault.
    let indexes = op.creates_handle() || matches!(op, LoadInput | GetNodeRecordPtr | IndexNodeHandle);
    let safe = if indexes { op_args(body, call).iter().all(|arg| arg.is_const()) } else { op.is_arithmetic() };
    effect.set(Effect::SPECULATABLE, safe);
    effect.settled()
}

impl DxOp {
    /// Whether it is `readnone` and gives some result for any operands.
    fn is_arithmetic(self) -> bool {
        use DxOp::*;
        let indexes_inputs = matches!(self, EvalSnapped | EvalSampleIndex | EvalCentroid | AttributeAtVertex);
        self.info().memory == DeclaredMemory::None && !indexes_inputs
    }
}

/// What `memory(read, argmem: readwrite)` allows.
fn of_memory_attribute(text: &str) -> Effect {
    let (mut default, mut arguments, mut hidden, mut others) = ("none", None, None, Vec::new());
    for part in text.split(',') {
        match part.split_once(':').map(|(place, access)| (place.trim(), access.trim())) {
            None => default = part.trim(),
            Some(("argmem", access)) => arguments = Some(access),
            Some(("inaccessiblemem", access)) => hidden = Some(access),
            Some((_, access)) => others.push(access),
        }
    }
    let allowed = |access: &str| match access {
        "none" => Effect::empty(),
        "read" => Effect::READS,
        "write" => Effect::WRITES,
        _ => Effect::OPAQUE,
    };
    let memory = Effect::READS_MEMORY | Effect::WRITES_MEMORY;
    let anywhere = others.into_iter().chain([default]).map(allowed).collect::<Effect>();
    let effect =
        anywhere | (allowed(arguments.unwrap_or(default)) & memory) | (allowed(hidden.unwrap_or(default)) - memory);
    if anywhere.is_empty() { effect | Effect::THROUGH_OPERANDS } else { effect }
}

/// What remains of `effect` under a function's or a call's attributes, with what they add.
fn narrow(cx: &Context, mut effect: Effect, attributes: AttrSet) -> Effect {
    let memory = Effect::READS_MEMORY | Effect::WRITES_MEMORY;
    // LLVM 3.7 has no `willreturn`: there, a call that writes nothing is taken to end.
    let (mut ends, mut unwinds, mut never_returns) = (cx.dialect != Dialect::Llvm, !cx.has_dxil_triple(), false);
    let mut promised_end = false;
    for attribute in cx.attrs(attributes) {
        match (cx.str(attribute.key), attribute.value) {
            (_, AttrValue::String(_)) => {}
            ("readnone", _) => effect -= Effect::OPAQUE,
            ("readonly", _) => effect -= Effect::WRITES,
            ("writeonly", _) => effect -= Effect::READS,
            ("argmemonly", _) => effect = (effect - (Effect::OPAQUE - memory)) | Effect::THROUGH_OPERANDS,
            ("inaccessiblememonly", _) => effect -= memory,
            ("inaccessiblemem_or_argmemonly", _) => effect |= Effect::THROUGH_OPERANDS,
            ("memory", AttrValue::Arguments(text)) => {
                let allowed = of_memory_attribute(cx.str(text));
                effect = (effect - (Effect::OPAQUE - allowed)) | (allowed & Effect::THROUGH_OPERANDS);
            }
            ("nounwind", _) => unwinds = false,
            ("willreturn", _) => promised_end = true,
            ("mustprogress", _) => ends = true,
            ("noreturn", _) => never_returns = true,
            ("speculatable", _) => effect |= Effect::SPECULATABLE,
            ("convergent", _) => effect |= Effect::CONVERGENT,
            ("noduplicate", _) => effect |= Effect::NO_DUPLICATE,
            _ => {}
        }
    }
    if (promised_end || ends && !effect.writes()) && !unwinds && !never_returns {
        effect -= Effect::MAY_NOT_RETURN;
    }
    effect
}

pub(super) fn of_unknown_callee(convergent: bool) -> Effect {
    Effect::OPAQUE | Effect::MAY_NOT_RETURN | if convergent { Effect::CONVERGENT } else { Effect::empty() }
}

/// The effect of a call to a function, before [`Effect::settled`] and the attributes of the call.
pub(super) fn of_function(cx: &Context, function: Global, definition_is_convergent: bool) -> Effect {
    let name = cx.global_name(function);
    match Reserved::from_name(name) {
        Some(Reserved::Lookup | Reserved::Specialize) => return Effect::HOISTABLE,
        Some(Reserved::Witness) => return Effect::HOISTABLE | Effect::UNHOISTED,
        None => {}
    }
    let effect = match Intrinsic::from_name(name) {
        Some(intrinsic) => intrinsic.effect(),
        // A call that is no known operation could be any.
        None if is_op_function(cx, function) => of_unknown_callee(true),
        None if cx.is_declaration(function) => {
            // Current LLVM marks the intrinsics that are convergent; those of a GPU are taken to be unless they say so.
            let is_plain_intrinsic = name.starts_with("llvm.") && !name.starts_with("llvm.dx.wave.");
            of_unknown_callee(is_shader(cx) && !is_plain_intrinsic)
        }
        None => of_unknown_callee(definition_is_convergent),
    };
    narrow(cx, effect, cx.attrs_of(function))
}

fn passes_copy(cx: &Context, body: &Body, call: Inst, signature: &SignatureData) -> bool {
    let declared = body.callee(cx, call).and_then(|callee| Some(cx.global(callee).function()?.attributes));
    let mut lists = declared.into_iter().chain([signature.attributes]);
    lists.any(|list| cx.attr_list(list).params.iter().any(|&set| cx.has_attr(set, "byval")))
}

pub(super) fn of_call(cx: &Context, body: &Body, call: Inst, signature: Signature, mut of_callee: Effect) -> Effect {
    if body.op(call).is_debug() {
        return Effect::empty();
    }
    if is_assembly(cx, body.operand(call, 0)) {
        of_callee -= Effect::CONVERGENT;
    }
    let signature = cx.signature(signature);
    let attributes = cx.attr_list(signature.attributes).function;
    let mut effect = if attributes == AttrSet::EMPTY { of_callee } else { narrow(cx, of_callee, attributes) };
    if !signature.bundles.is_empty() {
        effect |= Effect::READS | Effect::WRITES_STATE;
    }
    // The call makes the copy for a `byval` argument, whatever the callee promises.
    if !effect.contains(Effect::READS_MEMORY) && passes_copy(cx, body, call, signature) {
        effect |= Effect::READS_MEMORY;
    }
    // The last operand of a memory intrinsic says whether it is volatile.
    if effect.contains(Effect::THROUGH_OPERANDS | Effect::WRITES_MEMORY)
        && Intrinsic::of(cx, body, call).is_some_and(Intrinsic::fills_memory)
        && !body.operands(call).last().is_some_and(|&volatile| cx.is_zero(volatile))
    {
        effect |= Effect::ORDERED;
    }
    effect.settled()
}
