//! Which member of which range a resource or a handle is, as an index that the shader can compute.

use rustc_hash::{FxHashMap, FxHashSet};
use waveopt_ir::dxil::{DxOp, Origin, Properties, Resource, op_args, op_of, trace_handle};
use waveopt_ir::{BinaryOp, CastOp, Context, Editor, Inst, Op, Type, Value};

use super::address_spaces::parts;
use super::refusal;
use crate::manager::PassError;

/// What a handle indexes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Range {
    /// The resource at this position in the module's list.
    Declared(usize),
    Heap {
        sampler: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Located {
    pub range: Range,
    /// An `i32`.
    pub index: Value,
    /// Whether the index is a register, instead of counting from the start of the range.
    pub is_register: bool,
    pub non_uniform: bool,
    /// An annotation that was passed on the way.
    pub properties: Option<Properties>,
}

/// The lengths of the arrays that a type nests, outermost first, and what they hold.
pub(super) fn array_dimensions(cx: &Context, mut ty: Type) -> (Vec<u32>, Type) {
    let mut lengths = Vec::new();
    while let Some((element, length)) = cx.as_array(ty) {
        lengths.push(length as u32);
        ty = element;
    }
    (lengths, ty)
}

/// Locates the handles of one function, adding the instructions that compute their indices.
pub(super) struct Locator<'a> {
    positions: &'a FxHashMap<Origin, usize>,
    resources: &'a [Resource],
    known: FxHashMap<Value, Located>,
}

impl<'a> Locator<'a> {
    pub fn new(positions: &'a FxHashMap<Origin, usize>, resources: &'a [Resource]) -> Self {
        Self { positions, resources, known: FxHashMap::default() }
    }

    /// Locates `value`. An error names `user`.
    pub fn locate(&mut self, ed: &mut Editor<'_>, value: Value, user: Inst) -> Result<Located, PassError> {
        let cx = ed.cx;
        let (mut merges, mut seen, mut work) = (Vec::new(), FxHashSet::default(), vec![value]);
        let (mut first, mut properties) = (None::<Located>, None);
        while let Some(next) = work.pop() {
            let next = unwrapped(ed, next, &mut properties);
            if cx.is_undefined(next) || cx.is_zero(next) || !seen.insert(next) {
                continue;
            }
            let source = match (self.known.get(&next), ed.definition(next)) {
                (Some(&located), _) => located,
                (None, Some((merge, Op::Phi | Op::Select))) => {
                    work.extend(merged_operands(ed, merge).map(|index| ed.operand(merge, index)));
                    merges.push(merge);
                    continue;
                }
                _ => self.source(ed, next).ok_or_else(|| {
                    let shown = waveopt_ir::text::describe(cx, ed, next);
                    refusal(cx, ed, user, format_args!("`{}` is not one of the module's resources", shown.trim()))
                })?,
            };
            self.known.insert(next, source);
            let first = first.get_or_insert(source);
            if (first.range, first.is_register) != (source.range, source.is_register) {
                let [one, other] = [first.range, source.range].map(|range| self.name(cx, range));
                let problem = format!("the resource is {one} on one path and {other} on another; DXIL needs one range");
                return Err(refusal(cx, ed, user, problem));
            }
            // Lanes that came by different paths may hold different members.
            first.non_uniform |= source.non_uniform || source.index != first.index;
        }
        let Some(first) = first else { return Err(refusal(cx, ed, user, "the resource is never initialised")) };
        let first = Located { properties: properties.or(first.properties), ..first };
        self.merge_indices(ed, &merges, first);
        Ok(Located { properties: first.properties, ..self.known[&unwrapped(ed, value, &mut None)] })
    }

    /// Gives each phi and select of resources a twin that merges their indices.
    fn merge_indices(&mut self, ed: &mut Editor<'_>, merges: &[Inst], any: Located) {
        if !any.non_uniform && any.index.is_const() {
            self.known.extend(merges.iter().map(|&merge| (merge.into(), any)));
            return;
        }
        let twins: Vec<Inst> =
            merges.iter().map(|&merge| ed.insert_copy(waveopt_ir::Position::Before(merge), merge)).collect();
        for (&merge, &twin) in merges.iter().zip(&twins) {
            ed.set_type(twin, Type::I32);
            self.known.insert(merge.into(), Located { index: twin.into(), ..any });
        }
        for twin in twins {
            for index in merged_operands(ed, twin) {
                let source = self.known.get(&unwrapped(ed, ed.operand(twin, index), &mut None));
                ed.set_operand(twin, index, source.map_or(ed.cx.const_i32(0).into(), |source| source.index));
            }
        }
    }

    /// Locates a load from a resource's global, or a call that makes a handle from a number.
    fn source(&self, ed: &mut Editor<'_>, value: Value) -> Option<Located> {
        let (inst, op) = ed.definition(value)?;
        if let Op::Load(_) = op {
            return self.member(ed, inst);
        }
        let source = trace_handle(ed.cx, ed, value)?;
        let range = match source.origin {
            Origin::Heap { sampler } => Range::Heap { sampler },
            origin => Range::Declared(*self.positions.get(&origin)?),
        };
        let non_uniform = !ed.cx.is_zero(*op_args(ed, inst).last()?);
        Some(Located { range, index: source.index, is_register: true, non_uniform, properties: None })
    }

    fn member(&self, ed: &mut Editor<'_>, load: Inst) -> Option<Located> {
        let cx = ed.cx;
        let (mut pointer, mut terms, mut non_uniform) = (ed.operand(load, 0), Vec::new(), false);
        let mut seen = FxHashSet::default();
        while let Some((op, operands)) = parts(ed, pointer).filter(|_| seen.insert(pointer)) {
            if let Op::Gep(source) = op {
                let (lengths, _) = array_dimensions(cx, source);
                for (depth, &index) in operands[1..].iter().enumerate() {
                    terms.push((index, lengths.get(depth..)?.iter().fold(1u32, |all, &len| all.wrapping_mul(len))));
                }
                let attachments = pointer.as_inst().map(|gep| ed.inst(gep).attachments);
                non_uniform |= attachments.is_some_and(|list| cx.attachment(list, "dx.nonuniform").is_some());
            } else if op != Op::Cast(CastOp::Bitcast) {
                return None;
            }
            pointer = operands[0];
        }
        let range = Range::Declared(*self.positions.get(&Origin::Symbol(cx.as_global(pointer)?))?);
        let (b, mut fixed, mut varying) = (&mut ed.before(load), 0u32, None);
        for (index, stride) in terms {
            if let Some(index) = cx.as_int(index) {
                fixed = fixed.wrapping_add((index as u32).wrapping_mul(stride));
                continue;
            }
            let index = b.resize(index, Type::I32, true);
            let term = if stride == 1 { index } else { b.binary(BinaryOp::Mul, index, cx.const_i32(stride)).into() };
            varying = Some(varying.map_or(term, |sum| b.binary(BinaryOp::Add, sum, term).into()));
        }
        let index = match varying {
            Some(sum) if fixed != 0 => b.binary(BinaryOp::Add, sum, cx.const_i32(fixed)).into(),
            sum => sum.unwrap_or(cx.const_i32(fixed).into()),
        };
        Some(Located {
            range,
            index,
            is_register: false,
            non_uniform: non_uniform && varying.is_some(),
            properties: None,
        })
    }

    fn name(&self, cx: &Context, range: Range) -> String {
        match range {
            Range::Declared(position) => super::registers::label(cx, &self.resources[position]),
            Range::Heap { .. } => "from a descriptor heap".to_owned(),
        }
    }
}

/// The operands of a phi or a select that it chooses among.
fn merged_operands(ed: &Editor<'_>, merge: Inst) -> impl Iterator<Item = usize> + use<> {
    if ed.op(merge) == Op::Phi { (0..ed.operands(merge).len()).step_by(2) } else { (1..3).step_by(1) }
}

/// A value without the calls that only pass a resource on. The outermost annotation goes to `properties` if it is empty.
fn unwrapped(ed: &Editor<'_>, mut value: Value, properties: &mut Option<Properties>) -> Value {
    // Unreachable code may wrap a value in itself.
    for _ in 0..ed.inst_count() {
        let Some(call) = value.as_inst() else { break };
        match op_of(ed.cx, ed, call) {
            Some(DxOp::AnnotateHandle) => {
                *properties = properties.or(Properties::from_value(ed.cx, ed.operand(call, 3)))
            }
            Some(DxOp::CreateHandleForLib) => {}
            _ => break,
        }
        value = op_args(ed, call)[0];
    }
    value
}
