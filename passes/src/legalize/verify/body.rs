//! The rules on instructions and on calls to DXIL operations.

use rustc_hash::FxHashMap;
use waveopt_ir::dxil::{
    DxOp, GROUPSHARED, Stage, Version, is_handle_type, is_op_function, op_args, op_of, overload_of, validator_version,
};
use waveopt_ir::text::type_text;
use waveopt_ir::{BinaryOp, Body, CastOp, Inst, Op, Type};

use super::types::Verdicts;
use super::{Checker, Place, Rule};
use crate::legalize::instructions::{allows_attachment, allows_undef, follows_last_operation};
use crate::legalize::operations::{has_older_form, is_well_typed, requirement};

const LOWER_OPS: Option<&str> = Some("dxil-lower-ops");
const LOWER_HANDLES: Option<&str> = Some("dxil-lower-handles");
const SCALARIZE_OPS: Option<&str> = Some("hlsl-dxil-scalarize-vector-intrinsics");

impl Checker<'_> {
    /// `stage` is the function's own, if it is an entry point.
    pub(super) fn check_body(&mut self, verdicts: &mut Verdicts, body: &Body, stage: Option<Stage>) {
        let cx = &self.module.cx;
        let mut declarations = FxHashMap::default();
        for inst in body.all_insts().filter(|&inst| !body.op(inst).is_debug()) {
            let (data, place) = (body.inst(inst), Place::Inst(body.function(), inst));
            for &(kind, _) in cx.attachments(data.attachments) {
                if !allows_attachment(cx.str(kind), data.op, self.target) {
                    let rule = Rule("Meta.Used", Some("dxil-finalize"));
                    self.report(place, rule, || format!("the validator rejects !{} here", cx.str(kind).escape_debug()));
                }
            }
            if let Some(op) = op_of(cx, body, inst) {
                let is_right = *declarations.entry((op, data.op, body.operand(inst, 0))).or_insert_with(|| {
                    let signature = data.op.signature().map(|signature| cx.signature(signature).ty);
                    let name = signature.map(|ty| op.function_name(cx, &op.overloads_in(cx, ty)));
                    // Objects and users' structs are named in many ways, so only the class is compared for those.
                    let stem = name.filter(|_| !op.info().overloads.contains(['o', 'u']));
                    let called = body.callee(cx, inst).map_or("", |callee| cx.global_name(callee));
                    is_well_typed(cx, body, inst, op) && stem.is_none_or(|name| called == name)
                });
                self.check_operation(body, inst, op, is_right, stage);
            } else if body.callee(cx, inst).is_some_and(|callee| is_op_function(cx, callee)) {
                self.report(place, Rule("Instr.IllegalDXILOpCode", None), || {
                    "no DXIL operation has this opcode and this many arguments".to_owned()
                });
            } else if self.check_allowed(body, inst) {
                self.check_memory(verdicts, body, inst);
                if self.is_shader {
                    self.check_operands(body, inst);
                    self.check_pointer(body, inst);
                }
            }
        }
    }

    fn check_operation(&mut self, body: &Body, call: Inst, op: DxOp, is_right: bool, stage: Option<Stage>) {
        let (cx, target, place) = (&self.module.cx, self.target, Place::Inst(body.function(), call));
        if !is_right {
            return self.report(place, Rule("Instr.Oload", None), || format!("this is no overload of {op}"));
        }
        let (overload, model) = (overload_of(cx, body, call, op), target.model);
        let is_handle_op = op.creates_handle() || op == DxOp::AnnotateHandle;
        if cx.as_vector(overload).is_some() && !target.has_native_vectors() {
            let problem = || format!("{op} on {} needs shader model 6.9", type_text(cx, overload));
            return self.report(place, Rule("Sm.Opcode", SCALARIZE_OPS), problem);
        }
        // Only validator 1.9 began to reject the `half` overloads of IsNaN and its kin.
        let is_tolerated = target.has_op(op) && overload == Type::HALF && validator_version(cx) < Version::new(1, 9);
        if !target.has_overload(op, overload) && !is_tolerated && (self.is_shader || Version::of_dxil(cx).is_some()) {
            let fix = match op {
                _ if is_handle_op => LOWER_HANDLES.filter(|_| op != DxOp::CreateHandleFromHeap),
                _ => LOWER_OPS.filter(|_| has_older_form(op)),
            };
            return self
                .report(place, Rule("Sm.Opcode", fix), || format!("{}, not {model}", requirement(cx, op, overload)));
        }
        if let Some(stage) = stage.filter(|&stage| !op.info().stages.has(stage)) {
            self.report(place, Rule("Sm.Opcode", None), || format!("a {stage} shader cannot use {op}"));
        }
        let is_misplaced = match op {
            DxOp::CreateHandle => target.is_library() || target.annotates_handles(),
            DxOp::CreateHandleForLib => !target.is_library(),
            _ => false,
        };
        if self.is_shader && is_misplaced {
            self.report(place, Rule("Sm.Opcode", LOWER_HANDLES), || format!("a {target} does not use {op}"));
        }
        let is_bare = |handle: Option<Inst>| handle.and_then(|h| op_of(cx, body, h)).is_some_and(DxOp::creates_handle);
        if target.annotates_handles() && !is_handle_op && op_args(body, call).iter().any(|arg| is_bare(arg.as_inst())) {
            self.report(place, Rule("Instr.HandleNotFromCreateHandle", LOWER_HANDLES), || {
                format!("shader model {model} needs each handle to be annotated")
            });
        }
    }

    /// Reports an instruction that the target does not have, and says whether it is allowed.
    fn check_allowed(&mut self, body: &Body, inst: Inst) -> bool {
        let (cx, target, data) = (&self.module.cx, self.target, body.inst(inst));
        let has_lanes = target.has_native_vectors()
            || matches!(target.stage, Some(Stage::Library | Stage::Mesh | Stage::Amplification));
        let type_of = |index| body.value_type(cx, body.operand(inst, index));
        let fix = match data.op {
            Op::ExtractElement | Op::InsertElement if !has_lanes => {
                let has_fixed_lane = body.operands(inst).last().is_some_and(|lane| lane.is_const());
                Some(if has_fixed_lane { "scalarizer" } else { "dynamic-vector-to-array" })
            }
            Op::Load(_) | Op::Call(_) => return true,
            _ if !has_lanes && cx.as_vector(data.ty).is_some() => Some("scalarizer"),
            Op::FNeg | Op::Freeze => LOWER_OPS,
            Op::Unreachable if self.is_shader && !follows_last_operation(cx, body, inst) => LOWER_OPS,
            Op::Phi | Op::Select if is_handle_type(cx, data.ty) && !target.is_library() => LOWER_HANDLES,
            Op::InsertValue(_) if self.is_shader => Some("dxil-split-aggregates"),
            Op::ExtractValue(_) if self.is_shader => {
                let is_builtin = cx.struct_name(type_of(0)).is_some_and(|name| name.starts_with("dx.types."));
                if is_builtin || matches!(body.definition(body.operand(inst, 0)), Some((_, Op::CmpXchg(..)))) {
                    return true;
                }
                Some("dxil-split-aggregates")
            }
            Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr | CastOp::PtrToAddr) | Op::Fence(_) | Op::VaArg => None,
            Op::IndirectBr | Op::Invoke(_) | Op::CallBr(_) | Op::Resume | Op::CleanupRet | Op::CatchRet => None,
            op if op.is_exception_pad() => None,
            _ => return true,
        };
        self.report(Place::Inst(body.function(), inst), Rule("Instr.Allowed", fix), || {
            format!("{target} does not allow this `{}`", data.op.keyword())
        });
        false
    }

    fn check_memory(&mut self, verdicts: &mut Verdicts, body: &Body, inst: Inst) {
        let (cx, place) = (&self.module.cx, Place::Inst(body.function(), inst));
        let stored = match body.op(inst) {
            Op::Alloca { allocated, .. } => Some(allocated),
            Op::Load(_) => Some(body.inst(inst).ty),
            Op::Store(_) => Some(body.value_type(cx, body.operand(inst, 0))),
            Op::Gep(source) => cx.indexed_type(source, &body.operands(inst)[1..]),
            _ => None,
        };
        stored.into_iter().for_each(|ty| self.check_stored_type(verdicts, place, ty));
    }

    fn check_operands(&mut self, body: &Body, inst: Inst) {
        let (cx, place, data) = (&self.module.cx, Place::Inst(body.function(), inst), body.inst(inst));
        let operands = body.operands(inst);
        if operands
            .iter()
            .enumerate()
            .any(|(index, &operand)| cx.is_undefined(operand) && !allows_undef(data.op, index))
        {
            self.report(place, Rule("Instr.NoReadingUninitialized", LOWER_OPS), || {
                "an operand is undefined".to_owned()
            });
        }
        if matches!(data.op, Op::Binary(BinaryOp::SDiv | BinaryOp::UDiv)) && cx.as_uint(operands[1]) == Some(0) {
            self.report(place, Rule("Instr.NoIDivByZero", None), || "division by zero".to_owned());
        }
        let types = operands.iter().map(|&operand| body.value_type(cx, operand)).chain([data.ty]);
        let odd_width = types.filter_map(|ty| cx.int_bits(ty)).find(|bits| !matches!(bits, 1 | 16 | 32 | 64));
        if let Some(bits) = odd_width.filter(|_| data.op.signature().is_none()) {
            let rule = if bits == 8 { "Types.I8" } else { "Types.IntWidth" };
            self.report(place, Rule(rule, None), || format!("DXIL does not compute with i{bits}"));
        }
    }

    fn check_pointer(&mut self, body: &Body, inst: Inst) {
        let (cx, place, data) = (&self.module.cx, Place::Inst(body.function(), inst), body.inst(inst));
        let Some(space) = cx.address_space(data.ty) else { return };
        match data.op {
            Op::Cast(CastOp::AddrSpaceCast) => {
                let rule = Rule("Instr.NoGenericPtrAddrSpaceCast", Some("hlsl-dxil-cleanup-addrspacecast"));
                self.report(place, rule, || "a pointer changes its address space".to_owned());
            }
            Op::Cast(CastOp::Bitcast) => {
                let from = cx.pointee(body.value_type(cx, body.operand(inst, 0)));
                let Some((from, to)) = from.zip(cx.pointee(data.ty)) else { return };
                let is_struct = |ty| {
                    let innermost = std::iter::successors(Some(ty), |&ty| Some(cx.as_array(ty)?.0)).last();
                    innermost.is_some_and(|ty| cx.is_aggregate(ty))
                };
                if to == Type::I8 && self.target.has_lifetime_markers() {
                } else if cx.alloc_size(from) != cx.alloc_size(to) {
                    let rule = Rule("Instr.PtrBitCast", if to == Type::I8 { LOWER_OPS } else { Some("sroa") });
                    self.report(place, rule, || "the cast changes the size of what is pointed to".to_owned());
                } else if (is_struct(from) || is_struct(to)) && !self.target.is_library() {
                    let rule = Rule("Instr.StructBitCast", Some("matrixbitcastlower"));
                    self.report(place, rule, || "a pointer is cast to or from a struct".to_owned());
                }
            }
            Op::Gep(source) if self.leaves_object(source, body, inst) == Some(true) => {
                self.report(place, Rule("Instr.InBoundsAccess", None), || "the address is out of bounds".to_owned());
            }
            Op::Gep(_) => {}
            _ if space == GROUPSHARED => self.report(place, Rule("Instr.FailToResloveTGSMPointer", None), || {
                "a groupshared pointer must be computed from one global".to_owned()
            }),
            _ => {}
        }
    }

    /// Whether an address with constant indices lies outside the object that it starts from. `None` if they vary.
    fn leaves_object(&self, source: Type, body: &Body, gep: Inst) -> Option<bool> {
        let cx = &self.module.cx;
        let (first, rest) = body.operands(gep)[1..].split_first()?;
        let (size, mut ty) = (i128::from(cx.alloc_size(source)), source);
        let mut offset = i128::from(cx.as_int(*first)?).checked_mul(size)?;
        for &index in rest {
            let index = cx.as_int(index)?;
            let inner = cx.element_type(ty, index as u64)?;
            offset = offset.checked_add(match cx.fields(ty) {
                Some(_) => cx.field_offset(ty, index as usize).into(),
                None => i128::from(index).checked_mul(cx.alloc_size(inner).into())?,
            })?;
            ty = inner;
        }
        // An unbounded array of resources has the length zero.
        Some(size != 0 && (offset < 0 || offset + i128::from(cx.alloc_size(ty)) > size))
    }
}
