//! Atomic operations, on groupshared memory and on every kind of resource.

use waveopt_ir::dxil::{self, DxOp, ResourceKind};
use waveopt_ir::{AtomicOp, Inst, Op, Value};

use super::Writer;
use super::buffers::element_of;
use super::template::{gather, operand};
use super::textures::Shape;
use crate::hlsl::resources::is_signed_atomic;
use crate::hlsl::types::{Class, Ty};

/// What an atomic operation works on, as a template.
enum Target {
    /// The buffer `@0`, at this address.
    Raw(String),
    /// Something of this type that can be assigned to.
    Place(String, Ty),
}

/// An operation: the end of its name, and its operands.
struct Atomic {
    name: &'static str,
    values: Vec<String>,
    /// Whether it compares as signed, if it compares for order.
    is_signed: Option<bool>,
}

impl Writer<'_> {
    pub(super) fn atomic_instruction(&mut self, inst: Inst) {
        use AtomicOp::*;
        let operands = self.body.operands(inst);
        let ([root, index], ty) = (self.address(operands[0]), self.type_of(operands[1]));
        let target = match self.variable(root) {
            Some(variable) => Target::Place(element_of(variable, self.cx.as_uint(index), 0), variable.ty),
            None => Target::Raw("$1".into()),
        };
        let args = [root, index, operands[1], operands[operands.len() - 1]];
        let Op::AtomicRmw(op, _) = self.body.op(inst) else {
            // The second field says whether the exchange happened.
            self.pin(operands[1]);
            let result = self.result_variable(inst);
            let atomic = Atomic { name: "CompareExchange", values: vec!["$2".into(), "$3".into()], is_signed: None };
            self.interlocked(target, atomic, ty, Some(format!("{result}.x")), &args);
            return self.say(&format!("{result}.y = ({ty})({result}.x == #2);"), &args);
        };
        let (name, value, is_signed) = match op {
            Add => ("Add", "$2", None),
            Sub => ("Add", "-@2", None),
            And => ("And", "$2", None),
            Or => ("Or", "$2", None),
            Xor => ("Xor", "$2", None),
            Xchg => ("Exchange", "$2", None),
            Min => ("Min", "`2", Some(true)),
            Max => ("Max", "`2", Some(true)),
            UMin => ("Min", "$2", Some(false)),
            UMax => ("Max", "$2", Some(false)),
            _ => return self.fail(format_args!("atomicrmw {} has no HLSL form", op.keyword())),
        };
        let result = (self.body.is_used(inst) || op == Xchg).then(|| self.result_variable(inst));
        self.interlocked(target, Atomic { name, values: vec![value.into()], is_signed }, ty, result, &args);
    }

    pub(super) fn atomic_operation(&mut self, inst: Inst, op: DxOp) {
        const NAMES: [&str; 9] = ["Add", "And", "Or", "Xor", "Min", "Max", "Min", "Max", "Exchange"];
        let (args, ty) = (dxil::op_args(self.body, inst), self.type_of(inst));
        let Some(view) = self.view(args[0]) else { return };
        let (first, atomic) = match (op, self.cx.as_uint(args[1])) {
            (DxOp::AtomicCompareExchange, _) => {
                (1, Atomic { name: "CompareExchange", values: vec!["$4".into(), "$5".into()], is_signed: None })
            }
            (_, kind @ Some(number @ ..9)) => {
                let value = if is_signed_atomic(kind) { "`5" } else { "$5" };
                let is_signed = (4..8).contains(&number).then_some(is_signed_atomic(kind));
                (2, Atomic { name: NAMES[number as usize], values: vec![value.into()], is_signed })
            }
            _ => return self.fail("no such atomic operation"),
        };
        let index = operand('$', first);
        let target = match view.kind() {
            ResourceKind::RawBuffer => Target::Raw(index),
            ResourceKind::StructuredBuffer => match &self.pieces(view, ty, args[first + 1], first + 1)[..] {
                [only] => Target::Place(format!("@0[{index}]{}", only.selector), only.ty),
                _ => {
                    return self
                        .fail("HLSL cannot take both this atomic operation and narrower accesses on one buffer");
                }
            },
            kind => {
                let coordinates = gather(Ty::UINT, first..first + Shape::of(kind).coordinates.min(3));
                Target::Place(format!("@0[{coordinates}]"), view.texel)
            }
        };
        let is_exchange = atomic.name.ends_with("Exchange");
        let result = (self.body.is_used(inst) || is_exchange).then(|| self.result_variable(inst));
        self.interlocked(target, atomic, ty, result, args);
    }

    fn interlocked(&mut self, target: Target, atomic: Atomic, ty: Ty, result: Option<String>, args: &[Value]) {
        let Atomic { name, mut values, is_signed } = atomic;
        if ty.bits == 64 {
            self.require(6, "a 64-bit atomic operation");
        }
        let template = match target {
            Target::Raw(address) => {
                // The type of the value decides how it is compared, and DXC takes a bare literal for unsigned.
                if is_signed == Some(true) && args[args.len() - 1].is_const() {
                    values[0] = format!("({}){}", ty.with(Class::Int), values[0]);
                }
                values.extend(result);
                format!(
                    "@0.Interlocked{name}{}({address}, {});",
                    if ty.bits == 64 { "64" } else { "" },
                    values.join(", ")
                )
            }
            // Only exchanges work on floats, and they compare bits.
            Target::Place(place, declared) if declared.class == Class::Float => {
                let (old, suffix) = (self.fresh("old"), if values.len() > 1 { "FloatBitwise" } else { "" });
                let values: Vec<_> = values.iter().map(|value| format!("asfloat({value})")).collect();
                self.say(&format!("float {old};"), &[]);
                self.say(&format!("Interlocked{name}{suffix}({place}, {}, {old});", values.join(", ")), args);
                format!("{} = asuint({old});", result.unwrap_or(old.clone()))
            }
            Target::Place(place, declared) => {
                // The type of the place decides how it is compared.
                if is_signed.is_some_and(|is_signed| is_signed != (declared.class == Class::Int)) {
                    self.fail("HLSL cannot take both signed and unsigned atomic minima or maxima of one resource");
                }
                values.extend(result);
                format!("Interlocked{name}({place}, {});", values.join(", "))
            }
        };
        self.say(&template, args);
    }
}
