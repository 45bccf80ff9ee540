//! DXIL's operations as HLSL's intrinsics.

use smallvec::SmallVec;
use waveopt_ir::dxil::{self, DxOp, Slot};
use waveopt_ir::{Inst, Value};

use super::template::{convert, gather};
use super::{Helper, Writer};
use crate::hlsl::types::{Binds, Class, Ty};

type Args = SmallVec<[Value; 12]>;

/// The operations that are one intrinsic, whatever their type.
fn plain(op: DxOp) -> Option<&'static str> {
    use DxOp::*;
    Some(match op {
        FAbs => "abs($0)",
        Saturate => "saturate($0)",
        IsNaN => "isnan($0)",
        IsInf => "isinf($0)",
        IsFinite => "isfinite($0)",
        IsNormal => "isnormal($0)",
        Cos => "cos($0)",
        Sin => "sin($0)",
        Tan => "tan($0)",
        Acos => "acos($0)",
        Asin => "asin($0)",
        Atan => "atan($0)",
        Hcos => "cosh($0)",
        Hsin => "sinh($0)",
        Htan => "tanh($0)",
        Exp => "exp2($0)",
        Frc => "frac($0)",
        Log => "log2($0)",
        Sqrt => "sqrt($0)",
        Rsqrt => "rsqrt($0)",
        Round_ne => "round($0)",
        Round_ni => "floor($0)",
        Round_pi => "ceil($0)",
        Round_z => "trunc($0)",
        Bfrev => "reversebits($0)",
        Countbits => "countbits($0)",
        FirstbitLo => "firstbitlow($0)",
        FMax | UMax => "max($0, $1)",
        FMin | UMin => "min($0, $1)",
        FMad | UMad => "mad($0, $1, $2)",
        Fma => "fma($0, $1, $2)",
        Msad => "msad4($0, uint2($1, 0u), uint4($2, 0u, 0u, 0u)).x",
        FDot => "dot($0, $1)",
        Dot4AddU8Packed => "dot4add_u8packed($1, $2, $0)",
        Dot2AddHalf => "dot2add(half2($1, $2), half2($3, $4), $0)",
        MakeDouble => "asdouble($0, $1)",
        LegacyF32ToF16 => "f32tof16($0)",
        LegacyF16ToF32 => "f16tof32($0)",
        LegacyDoubleToFloat => "(float)#0",
        LegacyDoubleToUInt32 => "(uint)#0",
        DerivCoarseX => "ddx_coarse($0)",
        DerivCoarseY => "ddy_coarse($0)",
        DerivFineX => "ddx_fine($0)",
        DerivFineY => "ddy_fine($0)",
        CheckAccessFullyMapped => "CheckAccessFullyMapped($0)",
        RenderTargetGetSampleCount => "GetRenderTargetSampleCount()",
        IsHelperLane => "IsHelperLane()",
        WaveIsFirstLane => "WaveIsFirstLane()",
        WaveGetLaneIndex => "WaveGetLaneIndex()",
        WaveGetLaneCount => "WaveGetLaneCount()",
        WaveAnyTrue => "WaveActiveAnyTrue($0)",
        WaveAllTrue => "WaveActiveAllTrue($0)",
        WaveActiveAllEqual => "WaveActiveAllEqual($0)",
        WaveReadLaneAt => "WaveReadLaneAt($0, $1)",
        WaveReadLaneFirst => "WaveReadLaneFirst($0)",
        WaveAllBitCount => "WaveActiveCountBits($0)",
        WavePrefixBitCount => "WavePrefixCountBits($0)",
        WaveMultiPrefixBitCount => "WaveMultiPrefixCountBits($0, uint4($1, $2, $3, $4))",
        QuadReadLaneAt => "QuadReadLaneAt($0, $1)",
        _ => return None,
    })
}

/// The operations whose intrinsic gives a signed integer.
fn signed(op: DxOp) -> Option<&'static str> {
    use DxOp::*;
    Some(match op {
        IMax => "max(`0, `1)",
        IMin => "min(`0, `1)",
        IMad => "mad(`0, `1, `2)",
        Dot4AddI8Packed => "dot4add_i8packed($1, $2, `0)",
        LegacyDoubleToSInt32 => "(int)#0",
        _ => return None,
    })
}

impl Writer<'_> {
    /// The DXIL operation that a call is, in either spelling, with its arguments.
    fn operation(&mut self, inst: Inst) -> Option<(DxOp, Args)> {
        let (cx, body) = (self.cx, self.body);
        let (op, args) = match self.plan.facts[inst].operation {
            Some(op) => (op, Args::from_slice(dxil::op_args(body, inst))),
            None => {
                let (op, constants) = dxil::op_of_intrinsic(cx.global_name(body.callee(cx, inst)?))?;
                let constants = constants.iter().map(|&constant| cx.const_i32(constant).into());
                (op, body.call_args(cx, inst).iter().copied().chain(constants).collect())
            }
        };
        let is_spelled_alike = op.creates_handle() || op.name().starts_with("RawBuffer") || op == DxOp::AnnotateHandle;
        let model = op.info().min_model.minor;
        if op.has(dxil::Traits::WAVE) || model > 0 && !is_spelled_alike {
            self.require(model, op);
        }
        (args.len() == op.info().params.len()).then_some((op, args))
    }

    /// The name among `names` that a constant argument chooses.
    fn mode(&mut self, argument: Value, names: &[&'static str]) -> &'static str {
        let name = self.cx.as_uint(argument).and_then(|mode| names.get(mode as usize).copied());
        name.unwrap_or_else(|| {
            self.fail("the operation has no such mode");
            names[0]
        })
    }

    /// A call that gives a value.
    pub(super) fn call(&mut self, inst: Inst) -> Binds {
        use DxOp::*;
        let Some((op, args)) = self.operation(inst) else { return self.intrinsic(inst) };
        if op.info().result == Slot::Handle {
            return self.handle(inst.into());
        }
        let ty = self.result_type(inst);
        let is_narrow = |writer: &mut Self| writer.type_of(args[0]).spare_bits() != 0;
        if matches!(op, Bfrev | FirstbitHi | FirstbitSHi) && is_narrow(self) {
            self.require(2, format_args!("{op} of a 16-bit integer"));
        }
        if let Some(template) = plain(op) {
            return if op == UMad { self.put_integer(template, &args, false, ty) } else { self.put(template, &args) };
        } else if let Some(template) = signed(op) {
            return self.put_integer(template, &args, true, ty);
        }
        let row = |text: &str, lanes: u32| convert(text.into(), ty.times(lanes), ty);
        let template = match op {
            WaveActiveOp | WavePrefixOp | WaveMultiPrefixOp => return self.wave_arithmetic(op, &args, ty),
            WaveActiveBit => format!("WaveActiveBit{}($0)", self.mode(args[1], &["And", "Or", "Xor"])),
            QuadOp => format!("QuadReadAcross{}($0)", self.mode(args[1], &["X", "Y", "Diagonal"])),
            QuadVote => format!("Quad{}($0)", self.mode(args[1], &["Any", "All"])),
            WaveActiveBallot => row("WaveActiveBallot($0)", 4),
            WaveMatch => row("WaveMatch($0)", 4),
            Dot2 | Dot3 | Dot4 => {
                let half = args.len() / 2;
                format!("dot({}, {})", gather(ty, 0..half), gather(ty, half..2 * half))
            }
            // DXIL counts from the top, and HLSL from the bottom. Both give -1 for no bit.
            FirstbitHi | FirstbitSHi => {
                let found =
                    format!("({})firstbithigh({}0)", ty.with(Class::Int), if op == FirstbitHi { '$' } else { '`' });
                format!("({ty})(({} - {found}) | ({found} >> 31))", self.type_of(args[0]).bits - 1)
            }
            Ubfe => "(#2 >> #1) & ((1u << #0) - 1u)".into(),
            Ibfe => "(#0 & 31u) == 0u ? 0u : (uint)((((int)#2 >> `1) << (32 - `0)) >> (32 - `0))".into(),
            Bfi => "#3 ^ ((#3 ^ (#2 << #1)) & (((1u << #0) - 1u) << #1))".into(),
            UAddc => row("uint2(#0 + #1, #0 + #1 < #0)", 2),
            USubb => row("uint2(#0 - #1, #0 < #1)", 2),
            UDiv => row("uint2(#0 / #1, #0 % #1)", 2),
            UMul | IMul => {
                self.require(0, op);
                let high = if op == UMul { "(uint64_t)#0 * (uint64_t)#1" } else { "(int64_t)`0 * (int64_t)`1" };
                row(&format!("uint2(({high}) >> 32, #0 * #1)"), 2)
            }
            SplitDouble => {
                self.helper(Helper::Halves);
                row("as_halves($0)", 2)
            }
            BitcastI16toF16 | BitcastF16toI16 | BitcastI32toF32 | BitcastF32toI32 | BitcastI64toF64
            | BitcastF64toI64 => {
                let from = self.type_of(args[0]);
                self.reinterpret("#0".into(), from, ty)
            }
            Unpack4x8 => {
                let sign = self.mode(args[0], &["u", "s"]);
                let packed = if sign == "u" { "uint8_t4_packed" } else { "int8_t4_packed" };
                format!("({ty})unpack_{sign}8{sign}{}(({packed})#1)", ty.bits)
            }
            Pack4x8 => {
                let (name, lane) = (self.mode(args[0], &["u8", "clamp_u8", "clamp_s8"]), self.type_of(args[1]));
                format!("(uint)pack_{name}({})", gather(if name == "u8" { lane } else { lane.with(Class::Int) }, 1..5))
            }
            VectorReduceAnd | VectorReduceOr => match (ty.class, op == VectorReduceAnd) {
                (Class::Bool, true) => "all($0)".into(),
                (Class::Bool, false) => "any($0)".into(),
                (_, is_and) => {
                    let lanes: Vec<_> = (0..self.type_of(args[0]).count()).map(|lane| format!("@0[{lane}]")).collect();
                    lanes.join(if is_and { " & " } else { " | " })
                }
            },
            BufferUpdateCounter if self.cx.as_int(args[1]) == Some(1) => "@0.IncrementCounter()".into(),
            BufferUpdateCounter => "@0.DecrementCounter()".into(),
            BufferLoad | RawBufferLoad | RawBufferVectorLoad => self.buffer_load(inst, op),
            Sample | SampleBias | SampleLevel | SampleGrad | SampleCmp | SampleCmpLevelZero | SampleCmpLevel
            | SampleCmpGrad | SampleCmpBias | TextureLoad | TextureGather | TextureGatherCmp | TextureGatherRaw
            | CalculateLOD => self.texture_read(inst, op),
            Texture2DMSGetSamplePosition => row("@0.GetSamplePosition(`1)", 2),
            RenderTargetGetSamplePosition => row("GetRenderTargetSamplePosition(`0)", 2),
            _ => match self.input(op, &args, ty).or_else(|| self.query_method(inst, op)) {
                Some(template) => template,
                None => {
                    self.fail(format_args!("{op} has no HLSL form"));
                    return Binds::Primary;
                }
            },
        };
        self.put(&template, &args)
    }

    /// The last two arguments are the kind and the signedness.
    fn wave_arithmetic(&mut self, op: DxOp, args: &[Value], ty: Ty) -> Binds {
        let [kind, sign] = [args[args.len() - 2], args[args.len() - 1]];
        let (stem, names, mask): (_, &[_], _) = match op {
            DxOp::WaveActiveOp => ("Active", &["Sum", "Product", "Min", "Max"], ""),
            DxOp::WavePrefixOp => ("Prefix", &["Sum", "Product"], ""),
            _ => ("MultiPrefix", &["Sum", "BitAnd", "BitOr", "BitXor", "Product"], ", uint4($1, $2, $3, $4)"),
        };
        let (name, is_signed) = (self.mode(kind, names), ty.class == Class::Uint && self.cx.is_zero(sign));
        self.put_integer(
            &format!("Wave{stem}{name}({}0{mask})", if is_signed { '`' } else { '$' }),
            args,
            is_signed,
            ty,
        )
    }

    /// A call that gives no value.
    pub(super) fn effect(&mut self, inst: Inst) {
        use DxOp::*;
        let Some((op, args)) = self.operation(inst) else { return self.unknown_call(inst) };
        match op {
            StoreOutput => self.output(&args),
            BufferStore | RawBufferStore | RawBufferVectorStore => self.buffer_store(inst, op),
            TextureStore | TextureStoreSample => self.texture_write(inst, op),
            _ if op.has(dxil::Traits::FEEDBACK) => self.texture_write(inst, op),
            Discard if self.cx.as_uint(args[0]) == Some(1) => self.say("discard;", &[]),
            // A branch around it would change the lanes that run it together.
            Discard => self.say("clip(#0 ? -1.0f : 1.0f);", &args),
            BarrierByMemoryType | BarrierByMemoryHandle => self.say("Barrier($0, $1);", &args),
            Barrier => {
                let Some(mode) = self.cx.as_uint(args[0]) else { return self.fail("a barrier needs a constant mode") };
                let memory = match (mode & 6 != 0, mode & 8 != 0) {
                    (true, true) => "All",
                    (true, false) => "Device",
                    (false, _) => "Group",
                };
                self.say(&format!("{memory}MemoryBarrier{}();", if mode & 1 != 0 { "WithGroupSync" } else { "" }), &[]);
            }
            _ => match self.query_method(inst, op) {
                Some(template) => self.say(&(template + ";"), &args),
                None => self.fail(format_args!("{op} has no HLSL form")),
            },
        }
    }
}
