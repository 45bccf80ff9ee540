//! LLVM's arithmetic intrinsics, and the functions of C's math library.

use waveopt_ir::eval::{Builtin, Integer, Math, Real};
use waveopt_ir::text::global_text;
use waveopt_ir::{Flags, Inst};

use super::Writer;
use super::arithmetic::choose;
use super::template::convert;
use crate::hlsl::types::{Binds, Class, Ty};

impl Writer<'_> {
    pub(super) fn unknown_call(&mut self, inst: Inst) {
        let problem = match self.body.callee(self.cx, inst) {
            Some(callee) if self.cx.global_name(callee).starts_with("llvm.") => {
                format!("{} has no HLSL form for these types", global_text(self.cx, callee))
            }
            Some(callee) => format!("{} is recursive or has no body to inline", global_text(self.cx, callee)),
            None => "HLSL has no calls through pointers".into(),
        };
        self.fail(problem);
    }

    pub(super) fn intrinsic(&mut self, inst: Inst) -> Binds {
        let (cx, body, args) = (self.cx, self.body, self.body.call_args(self.cx, inst));
        let name = body.callee(cx, inst).map_or("", |callee| cx.global_name(callee));
        let builtin = Builtin::of_intrinsic(name).or_else(|| Builtin::of_c_function(name)).filter(|_| !args.is_empty());
        let signed = match (builtin, args.len()) {
            (Some(Builtin::Each(Math::Integer(Integer::Abs))), _) => Some("abs(`0)"),
            (Some(Builtin::Each(Math::Integer(Integer::SMin))), 2) => Some("min(`0, `1)"),
            (Some(Builtin::Each(Math::Integer(Integer::SMax))), 2) => Some("max(`0, `1)"),
            _ => None,
        };
        if let Some((template, ty)) = signed.zip(Some(self.result_type(inst))).filter(|it| it.1.class == Class::Uint) {
            return self.put_integer(template, args, true, ty);
        }
        let template = builtin.and_then(|builtin| {
            let (ty, from) = (self.result_type(inst), self.type_of(args[0]));
            Some(match builtin {
                Builtin::Each(Math::Identity) => "$0".into(),
                Builtin::Each(Math::ClearSign) => "abs($0)".into(),
                Builtin::Each(Math::CopySign) => {
                    let bits = ty.with(Class::Uint);
                    let [size, sign] = ["#0", "#1"].map(|text| self.reinterpret(text.into(), ty, bits));
                    let top = literal(bits, 1 << (bits.bits - 1));
                    self.reinterpret(format!("(({size} & ~{top}) | ({sign} & {top}))"), bits, ty)
                }
                Builtin::Each(Math::Real(function)) => real(function, ty, body.inst(inst).flags)?,
                Builtin::Across(Math::Real(Real::Dot)) if args.len() == 2 => "dot($0, $1)".into(),
                Builtin::Across(Math::Real(Real::Dot)) if matches!(args.len(), 4 | 6 | 8) => {
                    let (half, gather) = (args.len() / 2, super::template::gather);
                    format!("dot({}, {})", gather(ty, 0..half), gather(ty, half..2 * half))
                }
                Builtin::Each(Math::Integer(function)) => integer(function, from, ty)?,
                Builtin::Fields(&[Math::Integer(first), Math::Integer(second)]) if from.lanes.is_none() => {
                    let fields = [first, second].map(|function| integer(function, from, from));
                    let [value, overflows] = fields;
                    convert(format!("{}({}, {})", from.times(2), value?, overflows?), from.times(2), ty)
                }
                _ => return None,
            })
        });
        // A declaration may have fewer parameters than its name promises.
        let fits = |template: &String| {
            let is_missing = |pair: &[u8]| b"$#@`".contains(&pair[0]) && usize::from(pair[1] - b'0') >= args.len();
            !template.as_bytes().windows(2).any(is_missing)
        };
        match template.filter(fits) {
            Some(template) => self.put(&template, args),
            None => {
                self.unknown_call(inst);
                Binds::Primary
            }
        }
    }
}

fn literal(ty: Ty, bits: u64) -> String {
    let mut text = String::new();
    ty.scalar().literal(bits, &mut text);
    text
}

fn real(function: Real, ty: Ty, flags: Flags) -> Option<String> {
    use Real::*;
    if ty.class != Class::Float || ty.bits == 64 && !matches!(function, MinNum | MaxNum | MulAdd | Fma | Saturate) {
        return None;
    }
    let (double, number) =
        (Ty { lanes: ty.lanes, ..Ty::of_size(8).with(Class::Float) }, |text| format!("({ty}){text}"));
    let name = match function {
        MinNum => return Some("min($0, $1)".into()),
        MaxNum => return Some("max($0, $1)".into()),
        Atan2 => return Some("atan2($0, $1)".into()),
        Remainder => return Some("#0 % #1".into()),
        Exp10 => return Some(format!("exp2(#0 * {})", number("3.321928f"))),
        Fma if ty.bits == 64 => return Some("fma($0, $1, $2)".into()),
        // Only doubles have an operation that is sure to be fused.
        Fma if !flags.contains(Flags::AFN) => {
            return Some(format!("({ty})fma(({double})#0, ({double})#1, ({double})#2)"));
        }
        Fma | MulAdd => return Some("mad($0, $1, $2)".into()),
        // Halves go away from zero. The difference is exact.
        Round => {
            let away = format!("trunc($0) + {}", choose(ty, "#0 < 0", &number("-1"), &number("1")));
            return Some(choose(ty, &format!("abs(#0 - trunc($0)) >= {}", number("0.5f")), &away, "trunc($0)"));
        }
        // HLSL's `pow` knows no negative base.
        Pow => {
            let (size, is_odd) = ("pow(abs($0), $1)", format!("frac(#1 * {}) != 0", number("0.5f")));
            let of_negative = choose(ty, "frac($1) != 0", "sqrt($0)", &choose(ty, &is_odd, &format!("-{size}"), size));
            return Some(choose(ty, "#1 == 0", &number("1"), &choose(ty, "#0 < 0", &of_negative, size)));
        }
        Sin => "sin",
        Cos => "cos",
        Tan => "tan",
        Asin => "asin",
        Acos => "acos",
        Atan => "atan",
        Sinh => "sinh",
        Cosh => "cosh",
        Tanh => "tanh",
        Exp => "exp",
        Exp2 => "exp2",
        Log => "log",
        Log2 => "log2",
        Log10 => "log10",
        Sqrt => "sqrt",
        Rsqrt => "rsqrt",
        Floor => "floor",
        Ceil => "ceil",
        Trunc => "trunc",
        RoundEven => "round",
        Saturate => "saturate",
        Fraction => "frac",
        _ => return None,
    };
    Some(format!("{name}($0)"))
}

/// A template over operands of type `ty`, whose result has no spare bit set.
fn integer(function: Integer, ty: Ty, result: Ty) -> Option<String> {
    use Integer::*;
    if ty.class != Class::Uint {
        return None;
    }
    let (bits, mask, signed) = (ty.bits, literal(ty, ty.mask()), ty.with(Class::Int));
    let [zero, top, most, width] = [0, 1 << (bits - 1), ty.mask() >> 1, bits.into()].map(|bits| literal(ty, bits));
    let fit = |text: &str| {
        if ty.spare_bits() == 0 { format!("({ty})({text})") } else { format!("(({ty})({text}) & {mask})") }
    };
    let (sum, difference) = (fit("#0 + #1"), fit("#0 - #1"));
    let sum_overflows = format!("((#0 ^ {sum}) & (#1 ^ {sum}) & {top}) != {zero}");
    let difference_overflows = format!("((#0 ^ #1) & (#0 ^ {difference}) & {top}) != {zero}");
    let limit = choose(ty, "`0 < 0", &top, &most);
    let (amount, is_zero) = (format!("(#2 % {width})"), format!("#0 == {zero}"));
    Some(match function {
        Sum => sum,
        Difference => difference,
        Product => fit("#0 * #1"),
        MulAdd => fit("#0 * #1 + #2"),
        UMin => "min($0, $1)".into(),
        UMax => "max($0, $1)".into(),
        UAddOverflows => format!("{sum} < #0"),
        USubOverflows => "#0 < #1".into(),
        SAddOverflows => sum_overflows,
        SSubOverflows => difference_overflows,
        UMulOverflows => format!("#0 > {mask} / max($1, {})", literal(ty, 1)),
        UAddSat => choose(ty, &format!("{sum} < #0"), &mask, &sum),
        USubSat => "max($0, $1) - #1".into(),
        SAddSat => choose(ty, &sum_overflows, &limit, &sum),
        SSubSat => choose(ty, &difference_overflows, &limit, &difference),
        SCmp | UCmp if result.class == Class::Uint => {
            let (sign, int) = (if function == SCmp { '`' } else { '#' }, result.with(Class::Int));
            format!(
                "({result})(({int})({sign}0 > {sign}1) - ({int})({sign}0 < {sign}1)) & {}",
                literal(result, result.mask())
            )
        }
        CountOnes => format!("({ty})countbits($0)"),
        LeadingZeros => format!(
            "({ty})({} - ({signed})({})firstbithigh($0))",
            bits - 1,
            Ty { lanes: ty.lanes, ..Ty::UINT }.with(Class::Int)
        ),
        TrailingZeros => choose(ty, &is_zero, &width, &format!("({ty})firstbitlow($0)")),
        ReverseBits => format!("reversebits($0) >> {}", literal(ty, ty.spare_bits().into())),
        ReverseBytes => {
            let byte = |at: u32| {
                let [down, up, low] = [at, bits - 8 - at, 255].map(|number| literal(ty, number.into()));
                format!("(((#0 >> {down}) & {low}) << {up})")
            };
            (0..bits.saturating_sub(7)).step_by(8).map(byte).collect::<Vec<_>>().join(" | ")
        }
        FunnelLeft => choose(
            ty,
            &format!("{amount} == {zero}"),
            "#0",
            &fit(&format!("(#0 << {amount}) | (#1 >> ({width} - {amount}))")),
        ),
        FunnelRight => choose(
            ty,
            &format!("{amount} == {zero}"),
            "#1",
            &fit(&format!("(#0 << ({width} - {amount})) | (#1 >> {amount})")),
        ),
        _ => return None,
    })
}
