//! Telling a debugger that a variable now lives in several values or slots.

use smallvec::SmallVec;
use waveopt_ir::{Body, Context, DebugKind, Dialect, Editor, Flags, Inst, Md, Node, Op, Position, Value};

/// A debug instruction whose one location holds a variable, or a run of its bits, as it is.
#[derive(Clone, Copy)]
pub struct Description {
    /// The debug instruction.
    pub inst: Inst,
    location: usize,
    expression: usize,
    extent: Extent,
}

/// The bits of a variable that something holds.
#[derive(Clone, Copy)]
pub struct Extent {
    offset: u64,
    /// `None` for all of a variable of unknown size.
    size: Option<u64>,
    expression: Node,
}

impl Extent {
    /// `None` if the expression computes something, which its parts could not do alone.
    pub fn new(cx: &Context, variable: Node, expression: Node) -> Option<Self> {
        match *cx.node_operands(expression) {
            [] => Some(Self { offset: 0, size: variable_bits(cx, variable), expression }),
            [Md::Word(op), offset, size] if matches!(cx.str(op), "DW_OP_LLVM_fragment" | "DW_OP_bit_piece") => {
                Some(Self { offset: cx.md_uint(offset)?, size: Some(cx.md_uint(size)?), expression })
            }
            _ => None,
        }
    }

    /// The expression for `size` bits at `offset` in it. `None` if they are only padding after the variable.
    pub fn part(self, cx: &Context, offset: u64, size: u64) -> Option<Node> {
        let size = self.size.map_or(size, |whole| size.min(whole.saturating_sub(offset)));
        if size == 0 {
            return None;
        }
        // The peers' verifiers reject a fragment that is the whole variable.
        if self.size == Some(size) {
            return Some(self.expression);
        }
        let op = if cx.dialect == Dialect::Dxil { "DW_OP_bit_piece" } else { "DW_OP_LLVM_fragment" };
        let number =
            |number: u64| u32::try_from(number).map_or_else(|_| Md::Word(cx.symbol(number.to_string())), Md::Int);
        Some(cx.debug_expression(&[Md::Word(cx.symbol(op)), number(self.offset + offset), number(size)]))
    }
}

/// The size of a variable's type, seen through typedefs and qualifiers.
fn variable_bits(cx: &Context, variable: Node) -> Option<u64> {
    // A chain this long is a cycle.
    const DEEPEST: usize = 64;
    let types = std::iter::successors(cx.field(variable, "type")?.as_node(), |&ty| cx.field(ty, "baseType")?.as_node());
    types.take(DEEPEST).find_map(|ty| cx.md_uint(cx.field(ty, "size")?).filter(|&bits| bits > 0))
}

impl Description {
    /// The descriptions that name `value` as their location, in the order in which they were made.
    pub fn all_of(cx: &Context, body: &Body, value: impl Into<Value>) -> SmallVec<[Self; 2]> {
        let mut all: SmallVec<_> =
            body.debug_uses(value).filter_map(|used| Self::new(cx, body, used.user, used.index)).collect();
        all.reverse();
        all
    }

    fn new(cx: &Context, body: &Body, inst: Inst, location: usize) -> Option<Self> {
        let data = body.inst(inst);
        if data.flags.contains(Flags::ARG_LIST) || body.debug_locations(cx, inst) != (location..location + 1) {
            return None;
        }
        let find = |kind| {
            body.operands(inst).iter().enumerate().find_map(|(index, &operand)| {
                let node = cx.as_metadata(operand)?.as_node()?;
                (cx.node_kind(node) == Some(kind)).then_some((index, node))
            })
        };
        let ((_, variable), (expression, node)) = (find("DILocalVariable")?, find("DIExpression")?);
        let extent = Extent::new(cx, variable, node)?;
        (data.op != Op::DebugRecord(DebugKind::Assign)).then_some(Self { inst, location, expression, extent })
    }

    /// Whether its location is the variable's address, and not its value.
    pub fn declares(self, ed: &Editor<'_>) -> bool {
        let is_declare = |callee| ed.cx.global_name(callee) == "llvm.dbg.declare";
        ed.op(self.inst) == Op::DebugRecord(DebugKind::Declare) || ed.callee(ed.cx, self.inst).is_some_and(is_declare)
    }

    /// The first bit of the variable that it describes.
    pub fn offset(self) -> u64 {
        self.extent.offset
    }

    /// Adds, just before this description, one that finds `size` of its bits, from `offset` on, in `part`.
    pub fn describe_part(self, ed: &mut Editor<'_>, part: Value, offset: u64, size: u64) -> Option<Inst> {
        let expression = self.extent.part(ed.cx, offset, size)?;
        let mut operands: SmallVec<[Value; 6]> = ed.operands(self.inst).into();
        operands[self.location] = part;
        operands[self.expression] = ed.cx.const_metadata(expression).into();
        Some(ed.insert(Position::Before(self.inst), *ed.inst(self.inst), &operands))
    }
}

/// Replaces each description of a vector with one for each lane. `lane` gives a lane's value, if one holds it.
pub fn describe_lanes(ed: &mut Editor<'_>, vector: Inst, lane: impl Fn(usize) -> Option<Value>) {
    let cx = ed.cx;
    if ed.debug_uses(vector).next().is_none() {
        return;
    }
    for description in Description::all_of(cx, ed, vector) {
        let Some((element, count)) = cx.as_vector(ed.ty(vector)) else { return };
        let (stride, unknown) = (cx.lane_stride_bits(element), cx.const_poison(element).into());
        if count == 1 {
            ed.set_operand(description.inst, description.location, lane(0).unwrap_or(unknown));
            continue;
        }
        for index in 0..count as usize {
            description.describe_part(ed, lane(index).unwrap_or(unknown), index as u64 * stride, stride);
        }
        ed.erase(description.inst);
    }
}
