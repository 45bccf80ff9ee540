//! Reads of a vector's lanes and an aggregate's fields that can see what was put there.

use waveopt_ir::{Op, Value};

use super::Rules;

/// The most insertions and shuffles that a read looks through.
const LONGEST_CHAIN: usize = 64;

impl Rules<'_> {
    fn lanes(&self, vector: Value) -> Option<u64> {
        self.cx.as_vector(self.type_of(vector)).map(|(_, lanes)| lanes.into())
    }

    pub(super) fn extract_element(&self, mut vector: Value, index: Value) -> Option<Value> {
        let Some(mut lane) = self.cx.as_uint(index) else { return self.extract_any(vector, index) };
        for _ in 0..LONGEST_CHAIN {
            if let Some(constant) = vector.as_const() {
                return self.cx.const_element(constant, lane).map(Value::from);
            }
            if let Some([rest, element, at]) = self.made_by(vector, Op::InsertElement) {
                if self.cx.as_uint(at)? == lane {
                    return Some(element);
                }
                vector = rest;
            } else {
                let [left, right, mask] = self.made_by(vector, Op::ShuffleVector)?;
                let (picked, lanes) =
                    (self.cx.as_uint(self.cx.const_element(mask.as_const()?, lane)?)?, self.lanes(left)?);
                (vector, lane) = if picked < lanes { (left, picked) } else { (right, picked - lanes) };
            }
        }
        None
    }

    /// A lane chosen at run time.
    fn extract_any(&self, vector: Value, index: Value) -> Option<Value> {
        if let Some([_, element, at]) = self.made_by(vector, Op::InsertElement) {
            return (at == index).then_some(element);
        }
        if let Some([left, _, mask]) = self.made_by(vector, Op::ShuffleVector) {
            return self.cx.is_zero(mask).then(|| self.extract_element(left, self.cx.const_i32(0).into()))?;
        }
        self.lane(vector).filter(|&lane| lane != vector)
    }

    pub(super) fn insert_element(&self, vector: Value, element: Value, index: Value) -> Option<Value> {
        let puts_back = self.made_by(element, Op::ExtractElement) == Some([vector, index]);
        (puts_back || self.can_fill(element, vector)).then_some(vector)
    }

    pub(super) fn shuffle(&self, left: Value, right: Value, mask: Value) -> Option<Value> {
        let (mask, lanes) = (mask.as_const()?, self.lanes(left).filter(|_| self.type_of(left) == self.ty)?);
        let picks = |first| {
            (0..lanes).all(|lane| {
                self.cx.const_element(mask, lane).and_then(|pick| self.cx.as_uint(pick)) == Some(first + lane)
            })
        };
        if picks(0) { Some(left) } else { picks(lanes).then_some(right) }
    }

    pub(super) fn extract_value(&self, mut aggregate: Value, mut path: &[u32]) -> Option<Value> {
        for _ in 0..LONGEST_CHAIN {
            if let Some(constant) = aggregate.as_const() {
                return path
                    .iter()
                    .try_fold(constant, |outer, &index| self.cx.const_element(outer, index.into()))
                    .map(Value::from);
            }
            let (insertion, Op::InsertValue(at)) = self.body.definition(aggregate)? else { return None };
            let at = self.cx.indices(at);
            match path.strip_prefix(at) {
                Some([]) => return Some(self.body.operand(insertion, 1)),
                Some(rest) => (aggregate, path) = (self.body.operand(insertion, 1), rest),
                None if at.starts_with(path) => return None,
                None => aggregate = self.body.operand(insertion, 0),
            }
        }
        None
    }
}
