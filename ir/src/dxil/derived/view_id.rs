//! `dx.viewIdState`: for each output scalar of a shader, the input scalars that can affect it, and whether the view can.
//!
//! One graph holds data, control and memory dependences, and sets of inputs flow along it until none grows. Memory is
//! one node for each variable, and a called function one node for all its arguments and results. Both may claim a
//! dependence that no run has, which is safe: the runtime only uses the table to keep views apart.

use crate::analysis::Analyses;
use crate::dxil::{DxOp, EntryPoint, SignatureElement, Stage, op_of};
use crate::{Body, Context, Module, Node, Op, Value, ValueKind};

use super::io::{Access, Signature};

const SCALARS: usize = 128;
const STREAMS: usize = 4;
/// The first nodes are the output scalars of each stream and the patch constants. Then comes memory that is reached
/// through a pointer of unknown origin, and then each global.
const PATCH_CONSTANTS: usize = STREAMS * SCALARS;
const UNKNOWN_MEMORY: usize = PATCH_CONSTANTS + SCALARS;
const GLOBALS: usize = UNKNOWN_MEMORY + 1;

#[derive(Clone, Copy, Default, PartialEq)]
struct Sources {
    inputs: u128,
    patch_constants: u128,
    view: bool,
}

struct Graph<'a> {
    cx: &'a Context,
    entry: &'a EntryPoint,
    stage: Option<Stage>,
    sources: Vec<Sources>,
    edges: Vec<(usize, usize)>,
}

/// The table of a finished shader. `None` if it has no signatures.
pub(super) fn table(module: &Module, entry: &EntryPoint, uses_view: bool) -> Option<Node> {
    let (cx, signatures) = (&module.cx, &entry.signatures);
    if *signatures == Default::default() {
        return None;
    }
    let sources = vec![Sources::default(); GLOBALS + cx.global_capacity()];
    let mut graph = Graph { cx, entry, stage: entry.stage(cx), sources, edges: Vec::new() };
    module.bodies().for_each(|body| graph.add(body));
    graph.propagate();

    let count = |elements: &[SignatureElement], stream: usize| {
        let placed = elements.iter().filter(|element| element.start_row >= 0 && element.stream(cx) as usize == stream);
        let end = |element: &SignatureElement| {
            let last_row = element.start_row as usize + element.rows.saturating_sub(1) as usize;
            last_row * 4 + element.start_column.max(0) as usize + usize::from(element.columns)
        };
        placed.map(end).max().unwrap_or(0).min(SCALARS)
    };
    let (inputs, patch_constants) = (count(&signatures.inputs, 0), count(&signatures.patch_constants, 0));
    let mut words = vec![inputs as u32];
    let mut add_outputs = |outputs: &[Sources]| {
        words.push(outputs.len() as u32);
        if uses_view {
            words.extend(mask(outputs, |output| output.view));
        }
        (0..inputs).for_each(|input| words.extend(mask(outputs, |output| output.inputs >> input & 1 != 0)));
    };
    let outputs = |stream| &graph.sources[stream * SCALARS..][..count(&signatures.outputs, stream)];
    (0..if graph.stage == Some(Stage::Geometry) { STREAMS } else { 1 }).for_each(|stream| add_outputs(outputs(stream)));
    match graph.stage {
        Some(Stage::Hull | Stage::Mesh) => add_outputs(&graph.sources[PATCH_CONSTANTS..][..patch_constants]),
        Some(Stage::Domain) => {
            words.push(patch_constants as u32);
            for constant in 0..patch_constants {
                words.extend(mask(outputs(0), |output| output.patch_constants >> constant & 1 != 0));
            }
        }
        _ => {}
    }
    words.iter().any(|&word| word != 0).then(|| super::node_of_words(cx, &words))
}

/// One bit for each output, 32 to a word.
fn mask(outputs: &[Sources], is_set: impl Fn(&Sources) -> bool) -> impl Iterator<Item = u32> {
    outputs.chunks(32).map(move |word| word.iter().rev().fold(0, |bits, output| bits << 1 | u32::from(is_set(output))))
}

impl Graph<'_> {
    fn add(&mut self, body: &Body) {
        let (cx, insts) = (self.cx, self.sources.len());
        let blocks = insts + body.inst_capacity();
        self.sources.resize(blocks + body.block_capacity(), Sources::default());
        let function = GLOBALS + body.function().index();
        // A variable's node stands for its contents too, so they flow to each load along with its address.
        let node = |value: Value| match value.kind() {
            ValueKind::Inst(inst) => Some(insts + inst.index()),
            ValueKind::Arg(_) => Some(function),
            ValueKind::Block(_) => None,
            ValueKind::Const(constant) => {
                let base = std::iter::successors(Some(constant), |&inner| cx.as_expr(inner)?.operands.first().copied());
                Some(GLOBALS + cx.as_global(base.last()?)?.index())
            }
        };
        let variable = |pointer: Value| {
            let base = |&pointer: &Value| match body.definition(pointer)? {
                (step, Op::Gep(_) | Op::Cast(_)) => Some(body.operand(step, 0)),
                _ => None,
            };
            let root = std::iter::successors(Some(pointer), base).take(64).last();
            let is_variable =
                |&root: &Value| body.definition(root).is_none_or(|(_, op)| matches!(op, Op::Alloca { .. }));
            root.filter(is_variable).and_then(node).unwrap_or(UNKNOWN_MEMORY)
        };

        let post_dominators = Analyses::default().post_dominators(body);
        for block in body.blocks() {
            self.edges.push((function, blocks + block.index()));
            let Some(branch) = body.terminator(block) else { continue };
            for successor in body.successors(block) {
                let climb = std::iter::successors(Some(successor), |&below| post_dominators.ipdom(below));
                let controlled = climb.take_while(|&above| Some(above) != post_dominators.ipdom(block));
                self.edges.extend(controlled.map(|controlled| (insts + branch.index(), blocks + controlled.index())));
            }
        }
        for inst in body.all_insts().filter(|&inst| !body.op(inst).is_debug()) {
            let (this, operands) = (insts + inst.index(), body.operands(inst));
            self.edges.push((blocks + body.block_of(inst).index(), this));
            self.edges.extend(operands.iter().filter_map(|&operand| Some((node(operand)?, this))));
            match body.op(inst) {
                Op::Phi => {
                    let branches = body.incoming(inst).filter_map(|(_, from)| body.terminator(from));
                    self.edges.extend(branches.map(|branch| (insts + branch.index(), this)));
                }
                Op::Ret if !operands.is_empty() => self.edges.push((this, function)),
                Op::Call(_) if body.callee(cx, inst).is_some_and(|callee| !cx.is_declaration(callee)) => {
                    let pointers = operands.iter().filter(|&&operand| cx.is_pointer(body.value_type(cx, operand)));
                    self.edges.extend(pointers.map(|&pointer| (this, variable(pointer))));
                }
                Op::Call(_) if op_of(cx, body, inst) == Some(DxOp::ViewID) => self.sources[this].view = true,
                Op::Call(_) => {
                    Access::of(cx, body, inst, self.stage).into_iter().for_each(|io| self.add_access(this, &io))
                }
                op => {
                    let Some(pointer) = body.accessed_pointer(inst) else { continue };
                    self.edges.push((UNKNOWN_MEMORY, this));
                    self.edges.extend((!matches!(op, Op::Load(_))).then(|| (this, variable(pointer))));
                }
            }
        }
    }

    fn add_access(&mut self, call: usize, access: &Access) {
        let Some(element) = access.element(&self.entry.signatures) else { return };
        let stream = (element.stream(self.cx) as usize).min(STREAMS - 1);
        for scalar in access.scalars(element) {
            let output =
                scalar + if access.signature == Signature::Outputs { stream * SCALARS } else { PATCH_CONSTANTS };
            match access.signature {
                Signature::Inputs => self.sources[call].inputs |= 1 << scalar,
                _ if access.is_store => self.edges.push((call, output)),
                Signature::PatchConstants if self.stage == Some(Stage::Domain) => {
                    self.sources[call].patch_constants |= 1 << scalar;
                }
                _ => self.edges.push((output, call)),
            }
        }
    }

    /// A set can grow only so often, so this is linear in the edges.
    fn propagate(&mut self) {
        self.edges.sort_unstable();
        let mut is_waiting: Vec<bool> = self.sources.iter().map(|&sources| sources != Sources::default()).collect();
        let mut work: std::collections::VecDeque<usize> =
            (0..is_waiting.len()).filter(|&node| is_waiting[node]).collect();
        while let Some(node) = work.pop_front() {
            is_waiting[node] = false;
            let from = self.sources[node];
            let edges = &self.edges[self.edges.partition_point(|edge| edge.0 < node)..];
            for &(_, next) in edges.iter().take_while(|edge| edge.0 == node) {
                let old = self.sources[next];
                self.sources[next] = Sources {
                    inputs: old.inputs | from.inputs,
                    patch_constants: old.patch_constants | from.patch_constants,
                    view: old.view | from.view,
                };
                if self.sources[next] != old && !std::mem::replace(&mut is_waiting[next], true) {
                    work.push_back(next);
                }
            }
        }
    }
}
