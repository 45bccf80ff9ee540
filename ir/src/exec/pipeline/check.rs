//! The `Results` rules.

use super::Pipeline;
use crate::eval::Kind;

#[derive(Debug)]
pub(super) struct Check {
    pub name: String,
    pub rule: Rule,
    /// Whether a zero of the same sign passes for an expected subnormal.
    pub may_flush: bool,
    pub actual: usize,
    pub expected: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Rule {
    Exact,
    /// Within `ulps` representable numbers or, when either is within `near_zero` of zero, within that distance.
    Ulp {
        ulps: u64,
        near_zero: f64,
    },
    Epsilon(f64),
}

impl Check {
    fn accepts(&self, kind: Kind, actual: u64, expected: u64) -> bool {
        let (got, wanted) = (kind.to_f64(actual), kind.to_f64(expected));
        // Halves must keep their subnormals.
        let flushed =
            self.may_flush && kind != Kind::Half && kind.is_subnormal(expected) && actual == expected & kind.sign_bit();
        let rank =
            |bits: u64| if bits & kind.sign_bit() == 0 { bits as i64 } else { -((bits ^ kind.sign_bit()) as i64) };
        match self.rule {
            Rule::Exact => actual == expected,
            _ if got.is_nan() || wanted.is_nan() => got.is_nan() && wanted.is_nan(),
            _ if got == wanted || flushed => true,
            Rule::Epsilon(epsilon) => (got - wanted).abs() < epsilon,
            Rule::Ulp { near_zero, .. } if near_zero > 0.0 && got.abs().min(wanted.abs()) <= near_zero => {
                (got - wanted).abs() <= near_zero
            }
            Rule::Ulp { ulps, .. } => rank(actual).abs_diff(rank(expected)) <= ulps,
        }
    }
}

impl Pipeline {
    /// A message for each of the file's `Results` that the buffers do not meet.
    pub fn failures(&self) -> Vec<String> {
        let failure = |check: &Check| {
            let cause = self.mismatch(check)?;
            let (actual, expected) = (&self.entries[check.actual].name, &self.entries[check.expected].name);
            Some(format!("result `{}` failed, comparing `{actual}` with `{expected}`: {cause}", check.name))
        };
        self.checks.iter().filter_map(failure).collect()
    }

    fn mismatch(&self, check: &Check) -> Option<String> {
        let [actual, expected] = [check.actual, check.expected].map(|index| &self.entries[index]);
        let [got, wanted] = [actual, expected].map(|entry| &self.launch.buffers[entry.buffers.clone()]);
        let size = got[0].bytes.len();
        if (got.len(), size) != (wanted.len(), wanted[0].bytes.len()) {
            let (count, wanted_count, wanted_size) = (got.len(), wanted.len(), wanted[0].bytes.len());
            return Some(format!("it has {count} x {size} bytes, not {wanted_count} x {wanted_size}"));
        }
        let format = expected.format;
        let pairs = got.iter().zip(wanted).flat_map(|(a, b)| format.numbers(&a.bytes).zip(format.numbers(&b.bytes)));
        let mut wrong = pairs.enumerate().filter(|&(_, (a, b))| !check.accepts(format.kind(), a, b));
        let (index, (a, b)) = wrong.next()?;
        let show = |bits| match format.kind() {
            Kind::Float | Kind::Double => format!("{} ({bits:#x})", format.show(bits)),
            _ => format.show(bits),
        };
        let others = match wrong.count() {
            0 => String::new(),
            count => format!(", and {count} more differ"),
        };
        Some(format!("element {index} is {}, expected {}{others}", show(a), show(b)))
    }
}
