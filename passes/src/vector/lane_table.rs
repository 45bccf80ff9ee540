//! The scalar that stands for each lane of each vector in a function.
//!
//! All lanes live in one pool and are found by instruction number, so a lane costs no allocation and no hashing.

use rustc_hash::FxHashMap;
use waveopt_ir::{
    Arg, Const, ConstKind, Editor, HandleMap, Inst, InstData, Op, PartNames, Position, Type, Value, ValueKind,
};

use crate::util::fragments::describe_lanes;

/// Where the lanes of one vector are.
#[derive(Clone, Copy)]
struct Row {
    start: u32,
    /// The vector from which to extract a lane that is not known yet.
    source: Value,
    /// The extract that was made last, which the next one follows.
    last_extract: Option<Inst>,
}

#[derive(Default)]
pub struct LaneTable {
    pool: Vec<Option<Value>>,
    insts: HandleMap<Inst, Option<Row>>,
    args: HandleMap<Arg, Option<Row>>,
    constants: FxHashMap<Const, Option<Row>>,
    /// The `i32` constant for each lane number.
    numbers: Vec<Value>,
    names: PartNames,
    /// The last extract from an argument or a constant. Those stand at the top of the function.
    last_at_top: Option<Inst>,
}

impl LaneTable {
    /// A table with room for so many lanes.
    pub fn new(ed: &mut Editor<'_>, lanes: usize) -> Self {
        let names = PartNames::new(ed, &[".i", ".upto"]);
        Self { pool: Vec::with_capacity(lanes), insts: ed.inst_map(None), names, ..Self::default() }
    }

    /// Names a new instruction as lane `lane` of a vector: `X.iK`.
    #[inline]
    pub fn name_lane(&self, ed: &mut Editor<'_>, scalar: Inst, vector: Inst, lane: usize) {
        self.names.name(ed, scalar, vector.into(), ".i", lane);
    }

    /// The constant `i32 lane`.
    #[inline]
    pub fn number(&mut self, ed: &Editor<'_>, lane: usize) -> Value {
        while self.numbers.len() <= lane {
            self.numbers.push(ed.cx.const_i32(self.numbers.len() as u32).into());
        }
        self.numbers[lane]
    }

    /// Whether the lanes of a value come from elsewhere than extracts of it.
    pub fn sees_through(&self, vector: Inst) -> bool {
        self.insts[vector].is_some_and(|row| row.source != vector || row.last_extract == Some(vector))
    }

    /// Records all lanes of an instruction.
    #[inline]
    pub fn define(&mut self, vector: Inst, lanes: &[Value]) {
        // It counts as its own last extract, which tells it from a vector that is only extracted from.
        self.insts[vector] =
            Some(Row { start: self.pool.len() as u32, source: vector.into(), last_extract: Some(vector) });
        self.pool.extend(lanes.iter().copied().map(Some));
    }

    /// Records the lanes of an instruction that are known. The others are to be extracted from it.
    pub fn define_some(&mut self, vector: Inst, lanes: &[Option<Value>]) {
        if lanes.iter().any(Option::is_some) {
            self.insts[vector] = Some(Row { start: self.pool.len() as u32, source: vector.into(), last_extract: None });
            self.pool.extend_from_slice(lanes);
        }
    }

    /// Records the lanes of an `insertelement` whose index is the constant `lane`.
    pub fn define_insert(&mut self, ed: &Editor<'_>, insert: Inst, lane: usize, count: usize) {
        let &[base, element, _] = ed.operands(insert) else { return };
        let mut row = self.row(ed, base, count);
        // The row of a link in a chain is read by the next link alone, so a chain of N inserts takes one row.
        let is_link = row.source != base && ed.only_use(base).is_some() && ed.debug_uses(base).next().is_none();
        if !is_link {
            let start = row.start as usize;
            row.start = self.pool.len() as u32;
            self.pool.extend_from_within(start..start + count);
        }
        self.pool[row.start as usize + lane] = Some(element);
        self.insts[insert] = Some(row);
    }

    #[inline]
    fn slot(&mut self, vector: Value) -> &mut Option<Row> {
        match vector.kind() {
            ValueKind::Inst(inst) => &mut self.insts[inst],
            ValueKind::Arg(arg) => &mut self.args[arg],
            ValueKind::Const(constant) => self.constants.entry(constant).or_default(),
            ValueKind::Block(_) => unreachable!("a block is no vector"),
        }
    }

    #[inline]
    fn row(&mut self, ed: &Editor<'_>, vector: Value, count: usize) -> Row {
        match *self.slot(vector) {
            Some(row) => row,
            None => self.add_row(ed, vector, count),
        }
    }

    fn add_row(&mut self, ed: &Editor<'_>, vector: Value, count: usize) -> Row {
        let (cx, start) = (ed.cx, self.pool.len());
        match vector.as_const().map(|constant| (constant, cx.const_kind(constant))) {
            Some((_, ConstKind::Aggregate(lanes))) => self.pool.extend(lanes.iter().map(|&lane| Some(lane.into()))),
            uniform => {
                let lane = uniform.and_then(|(constant, _)| cx.const_element(constant, 0));
                self.pool.resize(start + count, lane.map(Value::from));
            }
        }
        *self.slot(vector).insert(Row { start: start as u32, source: vector, last_extract: None })
    }

    /// One lane of a vector of `count` lanes.
    #[inline]
    pub fn lane(&mut self, ed: &mut Editor<'_>, vector: Value, lane: usize, count: usize) -> Value {
        let row = self.row(ed, vector, count);
        self.lane_of_row(ed, row, lane, count)
    }

    /// Adds all `count` lanes of a vector to `out`.
    #[inline]
    pub fn gather(&mut self, ed: &mut Editor<'_>, vector: Value, count: usize, out: &mut Vec<Value>) {
        let row = self.row(ed, vector, count);
        out.extend((0..count).map(|lane| self.lane_of_row(ed, row, lane, count)));
    }

    #[inline]
    fn lane_of_row(&mut self, ed: &mut Editor<'_>, row: Row, lane: usize, count: usize) -> Value {
        self.pool[row.start as usize + lane].unwrap_or_else(|| self.extract(ed, row.source, lane, count))
    }

    /// The extract of a lane. It stands just after the vector's definition, so one serves every use.
    fn extract(&mut self, ed: &mut Editor<'_>, vector: Value, lane: usize, count: usize) -> Value {
        let row = self.row(ed, vector, count);
        if let Some(known) = self.pool[row.start as usize + lane] {
            return known;
        }
        let position = match (row.last_extract, ed.definition(vector)) {
            (None, Some((phi, Op::Phi))) => ed.position_after_phis(ed.block_of(phi)),
            (Some(previous), _) | (None, Some((previous, _))) => ed.position_after(previous),
            (None, None) => {
                self.last_at_top.map_or_else(|| ed.position_at_top(ed.entry()), |last| ed.position_after(last))
            }
        };
        let location = vector.as_inst().and_then(|inst| ed.inst(inst).location);
        let data = InstData { location, ..InstData::new(Op::ExtractElement, ed.cx.scalar_type(ed.ty(vector))) };
        let number = self.number(ed, lane);
        let extract = ed.insert(position, data, &[vector, number]);
        self.names.name(ed, extract, vector, ".i", lane);
        if vector.as_inst().is_none() {
            self.last_at_top = Some(extract);
        }
        *self.slot(vector) = Some(Row { last_extract: Some(extract), ..row });
        *self.pool[row.start as usize + lane].insert(extract.into())
    }

    /// A lane of an instruction that has a row, if some scalar holds it already.
    #[inline]
    pub fn known(&self, vector: Inst, lane: usize) -> Option<Value> {
        self.pool[self.insts[vector]?.start as usize + lane]
    }

    /// A lane of any vector, if some scalar holds it already.
    pub fn peek(&self, ed: &Editor<'_>, vector: Value, lane: usize) -> Option<Value> {
        match vector.as_const() {
            Some(constant) => ed.cx.const_element(constant, lane as u64).map(Value::from),
            None => self.known(vector.as_inst()?, lane),
        }
    }

    /// Erases an unused vector, and points its debug information at its lanes.
    pub fn retire(&self, ed: &mut Editor<'_>, vector: Inst) {
        describe_lanes(ed, vector, |lane| self.known(vector, lane));
        ed.erase(vector);
    }

    /// Replaces an instruction whose lanes are all known with a chain of inserts.
    pub fn rebuild(&mut self, ed: &mut Editor<'_>, vector: Inst, element: Type, count: usize) {
        let InstData { op, ty, location, .. } = *ed.inst(vector);
        let position =
            if op == Op::Phi { ed.position_after_phis(ed.block_of(vector)) } else { Position::Before(vector) };
        let (blank, data) =
            (ed.cx.const_poison(element), InstData { location, ..InstData::new(Op::InsertElement, ty) });
        let mut whole = Value::from(ed.cx.const_poison(ty));
        let last = (0..count).rfind(|&lane| self.known(vector, lane).is_some_and(|value| value != blank));
        for lane in 0..count {
            let Some(value) = self.known(vector, lane).filter(|&value| value != blank) else { continue };
            let number = self.number(ed, lane);
            let insert = ed.insert(position, data, &[whole, value, number]);
            if Some(lane) == last {
                ed.take_name(insert, vector);
            } else {
                self.names.name(ed, insert, vector.into(), ".upto", lane);
            }
            whole = insert.into();
        }
        ed.replace_and_erase(vector, whole);
    }
}
