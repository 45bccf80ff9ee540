//! `hlsl-dxil-scalarize-vector-intrinsics`: replaces DXIL operations on vectors that the target does not keep.
//!
//! ```text
//! %r = call <2 x float> @dx.op.unary.v2f32(i32 13, <2 x float> %v)
//! =>
//! %r.i0 = call float @dx.op.unary.f32(i32 13, float %0)    ; between extracts and inserts
//! %r.i1 = call float @dx.op.unary.f32(i32 13, float %1)
//! ```
//!
//! The new calls stand where the old one did, so a wave operation meets the same lanes.

use smallvec::{SmallVec, smallvec};
use waveopt_ir::dxil::{DxOp, op_args, op_of, overload_of};
use waveopt_ir::{Align, Attachments, BinaryOp, Builder, Editor, Flags, Global, IndexMap, Inst, Op, Type, Value};

use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};
use crate::util::lanes::{MAX_LANES, assemble, extract};

/// The registry entry.
pub const PASS: PassInfo =
    PassInfo::new("hlsl-dxil-scalarize-vector-intrinsics", "Split DXIL operations on vectors", |_| Pass::function(run));

/// The most lanes that a scalar buffer access or a dot product takes.
const CHUNK: usize = 4;

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let cx = ed.cx;
    let vector_call = |inst| {
        let op = op_of(cx, ed, inst).filter(|op| op.has_vector_overloads())?;
        let vector = overload_of(cx, ed, inst, op);
        let (element, lanes) = cx.as_vector(vector)?;
        // A call that is not declared as the operation is must stay for the validator to report.
        let is_sound =
            ed.op(inst).signature().is_some_and(|signature| is_declared_as(ed, op, vector, cx.signature(signature).ty));
        (is_sound && lanes <= MAX_LANES && !pass.target.keeps_vector(lanes.into())).then_some((
            inst,
            op,
            element,
            lanes as usize,
        ))
    };
    let mut declarations = IndexMap::default();
    for (inst, op, element, count) in ed.all_insts().filter_map(vector_call).collect::<Vec<_>>() {
        let data = *ed.inst(inst);
        let call = Call {
            args: op_args(ed, inst).into(),
            b: ed.before(inst),
            inst,
            element,
            count,
            flags: data.flags & Flags::FAST,
            attachments: data.attachments,
            declarations: &mut declarations,
        };
        match op {
            DxOp::RawBufferVectorLoad => call.load(),
            DxOp::RawBufferVectorStore => call.store(),
            DxOp::VectorReduceAnd => call.reduce(BinaryOp::And),
            DxOp::VectorReduceOr => call.reduce(BinaryOp::Or),
            DxOp::FDot => call.dot(),
            DxOp::WaveMatch => call.wave_match(),
            _ if cx.as_vector(data.ty).is_some() && op.accepts(cx, &[element]) => call.each_lane(op, data.ty),
            _ => {
                pass.report.missed(|| format!("{op} has no scalar form"));
                continue;
            }
        }
        pass.report.count("operations split", 1);
    }
    Ok(())
}

/// Whether a function type is that of `op` on `vector`. Linking may have renamed the structs in it.
fn is_declared_as(ed: &Editor<'_>, op: DxOp, vector: Type, ty: Type) -> bool {
    let cx = ed.cx;
    let (Some(actual), Some(wanted)) = (cx.as_function(ty), cx.as_function(op.function_type(cx, &[vector]))) else {
        return false;
    };
    let same_result =
        actual.result == wanted.result || cx.fields(actual.result).is_some_and(|f| Some(f) == cx.fields(wanted.result));
    same_result && actual.params == wanted.params
}

/// A vector operation that is being replaced.
struct Call<'c, 'b, 'a> {
    b: Builder<'b, 'a>,
    inst: Inst,
    args: SmallVec<[Value; 6]>,
    element: Type,
    count: usize,
    flags: Flags,
    attachments: Attachments,
    declarations: &'c mut IndexMap<(DxOp, Type), (Global, Op)>,
}

impl Call<'_, '_, '_> {
    /// Gives a new instruction the fast-math flags and the metadata, such as `dx.precise`, of the old call.
    fn inherit(&mut self, inst: Inst) -> Inst {
        if self.b.editor.cx.float_kind(self.b.editor.ty(inst)).is_some() {
            self.b.editor.set_flags(inst, self.flags);
        }
        self.b.editor.set_attachments(inst, self.attachments);
        inst
    }

    /// A call to the scalar overload of `op`.
    fn scalar(&mut self, op: DxOp, args: &[Value]) -> Inst {
        let (cx, element) = (self.b.editor.cx, self.element);
        let (function, call) = *self.declarations.entry((op, element)).or_insert_with(|| {
            let function = self.b.editor.declare_op(op, element);
            (function, Op::Call(cx.signature_of(function)))
        });
        let mut operands: SmallVec<[Value; 12]> =
            smallvec![cx.address_of(function).into(), cx.const_i32(op.opcode()).into()];
        operands.extend_from_slice(args);
        let inst = self.b.build(call, &operands);
        self.inherit(inst)
    }

    fn lanes(&mut self, argument: usize, range: std::ops::Range<usize>) -> Vec<Value> {
        range.map(|lane| extract(&mut self.b, self.args[argument], lane)).collect()
    }

    fn finish(self, result: Value) {
        if result.as_inst().is_some_and(|new| new > self.inst && self.b.editor.name(new).is_empty()) {
            self.b.editor.take_name(result, self.inst);
        }
        self.b.editor.replace_and_erase(self.inst, result);
    }

    /// `op` on one lane of each vector argument.
    fn on_lane(&mut self, op: DxOp, lane: usize) -> Inst {
        let mut args = self.args.clone();
        for arg in &mut args {
            if self.b.editor.cx.as_vector(self.b.editor.ty(*arg)).is_some() {
                *arg = extract(&mut self.b, *arg, lane);
            }
        }
        let call = self.scalar(op, &args);
        if !self.b.editor.name(self.inst).is_empty() {
            self.b.editor.name_after(call, self.inst, format_args!(".i{lane}"));
        }
        call
    }

    fn each_lane(mut self, op: DxOp, ty: Type) {
        let lanes: Vec<Value> = (0..self.count).map(|lane| self.on_lane(op, lane).into()).collect();
        let vector = assemble(&mut self.b, ty, &lanes);
        self.finish(vector);
    }

    fn reduce(mut self, op: BinaryOp) {
        let lanes = self.lanes(0, 0..self.count);
        let total = lanes[1..].iter().fold(lanes[0], |total, &lane| self.b.binary(op, total, lane).into());
        self.finish(total);
    }

    /// Past four lanes the products are added one by one, which keeps the order of the sum.
    fn dot(mut self) {
        let (left, right) = (self.lanes(0, 0..self.count), self.lanes(1, 0..self.count));
        let (mut total, head) = match self.count.min(CHUNK) {
            1 => (None, 0),
            head => {
                let op = [DxOp::Dot2, DxOp::Dot3, DxOp::Dot4][head - 2];
                (Some(self.scalar(op, &[&left[..head], &right[..head]].concat())), head)
            }
        };
        // `dx.precise` is for calls. Arithmetic says the same by having no fast-math flags.
        self.attachments = Attachments::EMPTY;
        for (&left, &right) in left.iter().zip(&right).skip(head) {
            let product = self.b.binary(BinaryOp::FMul, left, right);
            self.inherit(product);
            let sum = total.map_or(product, |total| self.b.binary(BinaryOp::FAdd, total, product));
            total = Some(self.inherit(sum));
        }
        if let Some(total) = total {
            self.finish(total.into());
        }
    }

    /// Two threads match if they match in every lane.
    fn wave_match(mut self) {
        let mut words: Vec<Value> = Vec::new();
        for lane in 0..self.count {
            let call = self.on_lane(DxOp::WaveMatch, lane);
            for index in 0..4 {
                let word = self.b.extract_value(call, &[index as u32]).into();
                match words.get_mut(index) {
                    Some(total) => *total = self.b.binary(BinaryOp::And, *total, word).into(),
                    None => words.push(word),
                }
            }
        }
        self.finish_struct(&words);
    }

    /// Replaces the call's struct with these fields.
    fn finish_struct(mut self, fields: &[Value]) {
        let cx = self.b.editor.cx;
        for user in self.b.editor.users(self.inst).collect::<Vec<_>>() {
            if let Op::ExtractValue(indices) = self.b.editor.op(user) {
                self.b.editor.replace_and_erase(user, fields[cx.indices(indices)[0] as usize]);
            }
        }
        let mut whole = Value::from(cx.const_undef(self.b.editor.ty(self.inst)));
        if self.b.editor.is_used(self.inst) {
            whole = (0..)
                .zip(fields)
                .fold(whole, |whole, (index, &field)| self.b.insert_value(whole, field, &[index]).into());
        }
        self.finish(whole);
    }

    /// The handle, index and offset of the chunk that starts at `lane`, and its alignment. Call it for each in turn.
    fn chunk(&mut self, lane: usize) -> ([Value; 3], Value) {
        let cx = self.b.editor.cx;
        let step = CHUNK as u64 * cx.alloc_size(self.element);
        if lane > 0 {
            // A byte-address buffer has no element offset.
            let moved = if cx.is_undefined(self.args[2]) { 1 } else { 2 };
            self.args[moved] = match cx.as_uint(self.args[moved]) {
                Some(known) => cx.const_int(Type::I32, (known + step).into()).into(),
                None => self.b.binary(BinaryOp::Add, self.args[moved], cx.const_i32(step as u32)).into(),
            };
        }
        let stated = self.args[self.args.len() - 1];
        let align = cx.as_uint(stated).and_then(Align::new).map(|align| align.at_offset((lane / CHUNK) as u64 * step));
        (
            [self.args[0], self.args[1], self.args[2]],
            align.map_or(stated, |align| cx.const_i32(align.bytes() as u32).into()),
        )
    }

    fn mask(&self, lanes: usize) -> Value {
        self.b.editor.cx.const_int(Type::I8, (1 << lanes) - 1).into()
    }

    fn load(mut self) {
        let (cx, ed) = (self.b.editor.cx, &*self.b.editor);
        let takes_data = |user| matches!(ed.op(user), Op::ExtractValue(indices) if cx.indices(indices) == [0]);
        let wants_status = !ed.users(self.inst).all(takes_data);
        let (mut lanes, mut status) = (Vec::new(), None);
        for start in (0..self.count).step_by(CHUNK) {
            let (([handle, index, offset], align), width) = (self.chunk(start), CHUNK.min(self.count - start));
            let load = self.scalar(DxOp::RawBufferLoad, &[handle, index, offset, self.mask(width), align]);
            self.b.editor.set_name(load, "RawBufferLoad");
            lanes.extend((0..width).map(|lane| Value::from(self.b.extract_value(load, &[lane as u32]))));
            if wants_status {
                let own = self.b.extract_value(load, &[CHUNK as u32]).into();
                status = Some(status.map_or(own, |earlier| self.first_failure(earlier, own)));
            }
        }
        let vector = assemble(&mut self.b, cx.vector_type(self.element, self.count as u32), &lanes);
        self.finish_struct(&[vector, status.unwrap_or_else(|| cx.const_undef(Type::I32).into())]);
    }

    /// The whole access is mapped only if every chunk is.
    fn first_failure(&mut self, earlier: Value, later: Value) -> Value {
        let is_mapped = self.b.dx_op(DxOp::CheckAccessFullyMapped, Type::I32, &[earlier]);
        self.b.select(is_mapped, later, earlier).into()
    }

    fn store(mut self) {
        let blank = Value::from(self.b.editor.cx.const_undef(self.element));
        for start in (0..self.count).step_by(CHUNK) {
            let ((place, align), width) = (self.chunk(start), CHUNK.min(self.count - start));
            let mut lanes = self.lanes(3, start..start + width);
            lanes.resize(CHUNK, blank);
            self.scalar(DxOp::RawBufferStore, &[&place[..], &lanes, &[self.mask(width), align]].concat());
        }
        self.b.editor.erase(self.inst);
    }
}
