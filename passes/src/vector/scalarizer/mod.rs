//! `scalarizer`: turns each vector operation into one scalar operation for each lane.
//!
//! ```text
//! %s = fadd <2 x float> %a, %b                 %a.i0 = extractelement <2 x float> %a, i32 0    ; and %a.i1,
//! %r = extractelement <2 x float> %s, i32 1    %b.i0 = extractelement <2 x float> %b, i32 0    ; and %b.i1
//! ret float %r                           =>    %s.i0 = fadd float %a.i0, %b.i0
//!                                              %s.i1 = fadd float %a.i1, %b.i1
//!                                              ret float %s.i1
//! ```
//!
//! Each lane is computed where its vector was, so no operation changes the set of threads that run it. Blocks are
//! visited in reverse post-order: only a phi can then meet a vector that is not split yet, and phis are filled last.
//! A vector is rebuilt only if something that stays whole still uses it.

mod bitcast;
mod intrinsics;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use waveopt_ir::analysis::Cfg;
use waveopt_ir::dxil::Target;
use waveopt_ir::{Access, CastOp, ConstKind, Editor, Flags, Global, Inst, InstData, Op, Position, Type, Value};

use super::lane_table::LaneTable;
use crate::manager::{FunctionContext, FunctionPass, Pass, PassInfo, PassOption, PassResult};
use crate::util::lanes::{MAX_LANES, lanes_are_addressable, replace_lane, select_lane};

/// The registry entry.
pub const PASS: PassInfo = PassInfo::new("scalarizer", "Split vector operations into scalar ones", |options| {
    Pass::function(Scalarizer {
        load_store: options.flag("load-store"),
        run_time_lanes: options.flag("variable-insert-extract"),
    })
})
.options(&[
    PassOption::flag("load-store", "Split vector loads and stores too").switch("scalarize-load-store"),
    PassOption::flag_on("variable-insert-extract", "Turn run-time lane indices into selects"),
]);

#[derive(Clone, Copy)]
struct Scalarizer {
    load_store: bool,
    run_time_lanes: bool,
}

impl FunctionPass for Scalarizer {
    fn run(&self, ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
        if !ed
            .all_insts()
            .any(|inst| vector_lanes(ed, inst).is_some_and(|lanes| !pass.target.keeps_vector(lanes.into())))
        {
            return Ok(());
        }
        let cfg = pass.analyses.cfg(ed);
        let (work, lanes) = self.find_work(ed, &cfg, pass);
        // Growing the arenas step by step would copy them again and again.
        ed.reserve(lanes, 3 * lanes, 0);
        let has_edge_values = ed.blocks().filter_map(|block| ed.terminator(block)).any(|end| ed.ty(end) != Type::VOID);
        let mut splitter = Splitter {
            options: *self,
            target: pass.target,
            table: LaneTable::new(ed, lanes),
            has_edge_values,
            ed: ed.reborrow(),
            split: Vec::new(),
            inserts: Vec::new(),
            phis: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            scalar_callees: FxHashMap::default(),
        };
        splitter.clear_unreachable(&cfg);
        work.into_iter().for_each(|inst| splitter.visit(inst));
        splitter.fill_phis();
        pass.report.count("vector operations split", splitter.split.len());
        pass.report.count("vectors rebuilt", splitter.finish());
        Ok(())
    }
}

impl Scalarizer {
    /// The instructions to visit, in order, and about how many scalars they will make.
    fn find_work(self, ed: &Editor<'_>, cfg: &Cfg, pass: &mut FunctionContext<'_>) -> (Vec<Inst>, usize) {
        let (mut work, mut total) = (Vec::new(), 0);
        for &block in cfg.rpo() {
            for inst in ed.insts(block) {
                let Some(lanes) = vector_lanes(ed, inst).filter(|&lanes| !pass.target.keeps_vector(lanes.into()))
                else {
                    continue;
                };
                if lanes > MAX_LANES {
                    pass.report.missed(|| format!("a vector of {lanes} lanes stays whole: the limit is {MAX_LANES}"));
                    continue;
                }
                work.push(inst);
                total += match ed.op(inst) {
                    Op::ExtractElement | Op::InsertElement
                        if ed.operands(inst).last().is_some_and(|index| index.is_const()) =>
                    {
                        0
                    }
                    Op::ShuffleVector => 0,
                    Op::ExtractElement | Op::InsertElement | Op::Cast(CastOp::Bitcast) => 2 * lanes as usize,
                    Op::Load(_) | Op::Store(_) if self.load_store => 2 * lanes as usize,
                    _ => lanes as usize,
                };
            }
        }
        (work, total)
    }
}

/// The lanes of the vector that an instruction makes or takes apart: for a bitcast, of the shorter side.
#[inline]
fn vector_lanes(ed: &Editor<'_>, inst: Inst) -> Option<u32> {
    let lanes = |ty| ed.cx.as_vector(ty).map(|(_, lanes)| lanes);
    let data = ed.inst(inst);
    match data.op {
        Op::ExtractElement | Op::Store(_) => lanes(ed.ty(ed.operand(inst, 0))),
        Op::Cast(CastOp::Bitcast) => lanes(ed.ty(ed.operand(inst, 0))).into_iter().chain(lanes(data.ty)).min(),
        // A reduction, and a call that gives a struct of vectors, end with a vector argument.
        Op::Call(_) if data.ty != Type::VOID => lanes(data.ty).or_else(|| lanes(ed.ty(*ed.operands(inst).last()?))),
        _ => lanes(data.ty),
    }
}

/// A vector type that is to be split.
#[derive(Clone, Copy)]
struct Shape {
    element: Type,
    count: usize,
}

struct Splitter<'a> {
    ed: Editor<'a>,
    options: Scalarizer,
    target: Target,
    table: LaneTable,
    /// Whether some terminator, such as an `invoke`, has a result.
    has_edge_values: bool,
    /// The instructions that their lanes replace.
    split: Vec<Inst>,
    /// Inserts at a constant lane. They are looked through, and stay if the whole vector is used.
    inserts: Vec<Inst>,
    phis: Vec<(Inst, usize)>,
    /// Scratch: the lanes of each operand, one operand after another.
    inputs: Vec<Value>,
    /// Scratch: the lanes of the result.
    outputs: Vec<Value>,
    scalar_callees: FxHashMap<(Global, Op), Option<(Value, Op)>>,
}

impl Splitter<'_> {
    #[inline]
    fn shape(&self, ty: Type) -> Option<Shape> {
        let (element, lanes) = self.ed.cx.as_vector(ty)?;
        (lanes <= MAX_LANES && !self.target.keeps_vector(lanes.into()))
            .then_some(Shape { element, count: lanes as usize })
    }

    /// Unreachable code has no order of definitions, and may even use its own result. Its lanes can be anything.
    fn clear_unreachable(&mut self, cfg: &Cfg) {
        let blocks = cfg.blocks().iter().filter(|&&block| !cfg.is_reachable(block));
        for inst in blocks.flat_map(|&block| self.ed.insts(block)).collect::<Vec<_>>() {
            let ty = match self.ed.op(inst) {
                Op::ExtractElement => self.ed.ty(self.ed.operand(inst, 0)),
                Op::Store(_) if self.options.load_store => self.ed.ty(self.ed.operand(inst, 0)),
                op if op.signature().is_some() => continue,
                _ => self.ed.ty(inst),
            };
            if self.shape(ty).is_some() {
                self.ed.erase(inst);
            }
        }
    }

    /// Whether no instruction can stand right after this value's definition, to extract from it or to rebuild it.
    fn has_no_room_after(&self, value: Value) -> bool {
        let ed = &self.ed;
        ed.definition(value).is_some_and(|(inst, op)| {
            let in_dispatch = || ed.terminator(ed.block_of(inst)).is_some_and(|end| ed.op(end) == Op::CatchSwitch);
            ed.cx.as_vector(ed.ty(inst)).is_some() && (op.is_terminator() || op == Op::Phi && in_dispatch())
        })
    }

    fn visit(&mut self, inst: Inst) {
        if self.has_edge_values
            && self.ed.operands(inst).iter().chain(&[inst.into()]).any(|&v| self.has_no_room_after(v))
        {
            return;
        }
        let data = *self.ed.inst(inst);
        match (data.op, self.shape(data.ty)) {
            (Op::ExtractElement, _) => self.extract(inst),
            (Op::Cast(CastOp::Bitcast), _) => self.bitcast(inst),
            (Op::Call(_), _) => self.call(inst),
            (Op::Store(access), _) if self.options.load_store => self.access(inst, access),
            (Op::Load(access), Some(_)) if self.options.load_store => self.access(inst, access),
            (Op::InsertElement, Some(shape)) => self.insert(inst, shape),
            (Op::ShuffleVector, Some(shape)) => self.shuffle(inst, shape),
            (Op::Phi, Some(shape)) => self.phi(inst, shape),
            (Op::ExtractValue(_), Some(shape)) => self.field(inst, shape),
            (Op::FNeg | Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_), Some(shape))
            | (Op::Select | Op::Freeze | Op::Gep(_), Some(shape)) => self.elementwise(inst, shape),
            _ => {}
        }
    }

    /// Makes `outputs` the lanes of an instruction.
    #[inline]
    fn define(&mut self, inst: Inst) {
        self.table.define(inst, &self.outputs);
        self.split.push(inst);
    }

    /// Puts the lanes of each operand in `inputs`. A scalar operand is the same in every lane.
    #[inline]
    fn gather_operands(&mut self, inst: Inst, count: usize) {
        self.inputs.clear();
        for index in 0..self.ed.operands(inst).len() {
            let operand = self.ed.operand(inst, index);
            if self.ed.cx.as_vector(self.ed.ty(operand)).is_some() {
                self.table.gather(&mut self.ed, operand, count, &mut self.inputs);
            } else {
                self.inputs.extend(std::iter::repeat_n(operand, count));
            }
        }
    }

    /// Splits an instruction into one like `data` for each lane of `inputs`.
    #[inline]
    fn emit_lanes(&mut self, inst: Inst, data: InstData, count: usize) {
        let mut operands: SmallVec<[Value; 8]> = SmallVec::from_elem(inst.into(), self.inputs.len() / count);
        self.outputs.clear();
        for lane in 0..count {
            for (index, operand) in operands.iter_mut().enumerate() {
                *operand = self.inputs[index * count + lane];
            }
            let scalar = self.ed.insert(Position::Before(inst), data, &operands);
            self.table.name_lane(&mut self.ed, scalar, inst, lane);
            self.outputs.push(scalar.into());
        }
        self.define(inst);
    }

    fn elementwise(&mut self, inst: Inst, shape: Shape) {
        self.gather_operands(inst, shape.count);
        self.emit_lanes(inst, InstData { ty: shape.element, ..*self.ed.inst(inst) }, shape.count);
    }

    /// A vector field of a call that was split into one struct for each lane.
    fn field(&mut self, inst: Inst, shape: Shape) {
        let aggregate = self.ed.operand(inst, 0);
        if aggregate.as_inst().is_some_and(|call| self.table.sees_through(call)) {
            self.inputs.clear();
            self.table.gather(&mut self.ed, aggregate, shape.count, &mut self.inputs);
            self.emit_lanes(inst, InstData { ty: shape.element, ..*self.ed.inst(inst) }, shape.count);
        }
    }

    /// The scalar phis start with placeholders, which [`Self::fill_phis`] replaces.
    fn phi(&mut self, phi: Inst, shape: Shape) {
        let blank = Value::from(self.ed.cx.const_poison(shape.element));
        let operands = self.ed.incoming(phi).flat_map(|(_, block)| [blank, block.into()]);
        self.inputs.clear();
        self.inputs.extend(operands.flat_map(|operand| std::iter::repeat_n(operand, shape.count)));
        self.emit_lanes(phi, InstData { ty: shape.element, ..*self.ed.inst(phi) }, shape.count);
        self.phis.push((phi, shape.count));
    }

    fn fill_phis(&mut self) {
        for (phi, count) in std::mem::take(&mut self.phis) {
            for index in (0..self.ed.operands(phi).len()).step_by(2) {
                let incoming = self.ed.operand(phi, index);
                self.inputs.clear();
                self.table.gather(&mut self.ed, incoming, count, &mut self.inputs);
                for (lane, &input) in self.inputs.iter().enumerate() {
                    if let Some(scalar) = self.table.known(phi, lane).and_then(Value::as_inst) {
                        self.ed.set_operand(scalar, index, input);
                    }
                }
            }
        }
    }

    fn shuffle(&mut self, inst: Inst, shape: Shape) {
        let (cx, &[left, right, mask]) = (self.ed.cx, self.ed.operands(inst)) else { return };
        let (Some(mask), Some((_, width @ ..=MAX_LANES))) = (mask.as_const(), cx.as_vector(self.ed.ty(left))) else {
            return;
        };
        let width = width as usize;
        let mut pick = |index: Option<u64>| match index.map(|index| index as usize) {
            Some(index) if index < width => self.table.lane(&mut self.ed, left, index, width),
            Some(index) if index < 2 * width => self.table.lane(&mut self.ed, right, index - width, width),
            _ => cx.const_poison(shape.element).into(),
        };
        self.outputs.clear();
        match cx.const_kind(mask) {
            ConstKind::Aggregate(indices) => self.outputs.extend(indices.iter().map(|&index| pick(cx.as_uint(index)))),
            _ => self.outputs.resize(shape.count, pick(cx.const_element(mask, 0).and_then(|index| cx.as_uint(index)))),
        }
        self.define(inst);
    }

    fn insert(&mut self, inst: Inst, shape: Shape) {
        let (cx, &[base, element, index]) = (self.ed.cx, self.ed.operands(inst)) else { return };
        self.outputs.clear();
        match cx.as_uint(index) {
            Some(lane) if lane < shape.count as u64 => {
                self.table.define_insert(&self.ed, inst, lane as usize, shape.count);
                return self.inserts.push(inst);
            }
            None if !cx.is_undefined(index) && !self.options.run_time_lanes => return,
            None if !cx.is_undefined(index) => {
                self.table.gather(&mut self.ed, base, shape.count, &mut self.outputs);
                replace_lane(&mut self.ed.before(inst), &mut self.outputs, element, index);
            }
            _ => self.outputs.resize(shape.count, cx.const_poison(shape.element).into()),
        }
        self.define(inst);
    }

    fn extract(&mut self, inst: Inst) {
        let (cx, &[vector, index]) = (self.ed.cx, self.ed.operands(inst)) else { return };
        let Some(shape) = self.shape(self.ed.ty(vector)) else { return };
        let scalar = match cx.as_uint(index) {
            Some(lane) if lane < shape.count as u64 => {
                let folds = vector.as_const().is_some_and(|constant| cx.as_expr(constant).is_none());
                if !folds && !vector.as_inst().is_some_and(|vector| self.table.sees_through(vector)) {
                    return;
                }
                self.table.lane(&mut self.ed, vector, lane as usize, shape.count)
            }
            None if !cx.is_undefined(index) && !self.options.run_time_lanes => return,
            None if !cx.is_undefined(index) => {
                self.inputs.clear();
                self.table.gather(&mut self.ed, vector, shape.count, &mut self.inputs);
                select_lane(&mut self.ed.before(inst), &self.inputs, index)
            }
            _ => cx.const_poison(shape.element).into(),
        };
        self.ed.replace_and_erase(inst, scalar);
    }

    /// A load or a store. One that is volatile or atomic must stay a single access.
    fn access(&mut self, inst: Inst, access: Access) {
        let (cx, data) = (self.ed.cx, *self.ed.inst(inst));
        let (stored, pointer) = match *self.ed.operands(inst) {
            [stored, pointer] => (Some(stored), pointer),
            _ => (None, self.ed.operand(inst, 0)),
        };
        let ty = stored.map_or(data.ty, |stored| self.ed.ty(stored));
        let Some(Shape { element, count }) = self.shape(ty) else { return };
        if data.flags.contains(Flags::VOLATILE) || access.ordering.is_some() || !lanes_are_addressable(cx, element) {
            return;
        }
        self.inputs.clear();
        self.outputs.clear();
        if let Some(stored) = stored {
            self.table.gather(&mut self.ed, stored, count, &mut self.inputs);
        }
        let (align, stride) = (access.align.unwrap_or_else(|| cx.abi_align(ty)), cx.alloc_size(element));
        // A typed pointer steps into the vector, since DXIL allows no cast that changes the pointee's size.
        let (pointer_type, typed) = (self.ed.ty(pointer), cx.typed_pointers());
        let lane_pointer =
            if typed { cx.pointer_type(element, cx.address_space(pointer_type).unwrap_or(0)) } else { pointer_type };
        let step = InstData::new(Op::Gep(if typed { ty } else { element }), lane_pointer);
        let step = InstData { flags: Flags::INBOUNDS, location: data.location, ..step };
        let (position, zero) = (Position::Before(inst), self.table.number(&self.ed, 0));
        for lane in 0..count {
            let number = self.table.number(&self.ed, lane);
            let address = match typed {
                true => self.ed.insert(position, step, &[pointer, zero, number]).into(),
                false if lane == 0 => pointer,
                false => self.ed.insert(position, step, &[pointer, number]).into(),
            };
            let access = Access::aligned(align.at_offset(lane as u64 * stride));
            if stored.is_some() {
                self.ed.insert(position, InstData { op: Op::Store(access), ..data }, &[self.inputs[lane], address]);
            } else {
                let load = self.ed.insert(position, InstData { op: Op::Load(access), ty: element, ..data }, &[address]);
                self.table.name_lane(&mut self.ed, load, inst, lane);
                self.outputs.push(load.into());
            }
        }
        if stored.is_some() { self.ed.erase(inst) } else { self.define(inst) }
    }

    /// Erases what was split, and returns how many vectors had to be rebuilt.
    fn finish(mut self) -> usize {
        for &inst in &self.split {
            self.ed.truncate_operands(inst, 0);
        }
        for &insert in self.inserts.iter().rev() {
            if !self.ed.is_used(insert) {
                self.table.retire(&mut self.ed, insert);
            }
        }
        let mut rebuilt = 0;
        for &inst in &self.split {
            match self.shape(self.ed.ty(inst)).filter(|_| self.ed.is_used(inst)) {
                Some(shape) => {
                    self.table.rebuild(&mut self.ed, inst, shape.element, shape.count);
                    rebuilt += 1;
                }
                None => self.table.retire(&mut self.ed, inst),
            }
        }
        rebuilt
    }
}
