//! Fits `cost = c * size^exponent`, and judges the exponent.

use serde::{Deserialize, Serialize};

use crate::profile::summary::median;

/// Linear is 1 and quadratic 2. Caches and `n log n` make a linear pass measure up to about 1.3.
pub const LIMIT: f64 = 1.5;
/// Only the largest sizes count, since fixed costs hide growth in the small ones.
const POINTS_FITTED: usize = 4;
/// A series whose slowest run is shorter than this says more about the clock than about the pass.
const LEAST_SECONDS: f64 = 200e-6;

/// One pass on one input.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Point {
    /// Instructions before.
    pub input: usize,
    /// Instructions after.
    pub output: usize,
    pub seconds: f64,
}

/// The exponent of time, if there are enough points and they took long enough to tell.
pub fn time_exponent(points: &[Point]) -> Option<f64> {
    let measurable = points.iter().any(|point| point.seconds >= LEAST_SECONDS);
    exponent(points, |point| point.seconds).filter(|_| measurable)
}

/// The exponent of output size, if there are enough points. Output smaller than the input counts as the input's
/// size: a pass that deletes less as its input grows is not growing it.
pub fn output_exponent(points: &[Point]) -> Option<f64> {
    exponent(points, |point| point.output.max(point.input) as f64)
}

/// The median slope between pairs of points on log-log axes (Theil and Sen), which one disturbed run cannot move far.
fn exponent(points: &[Point], cost: impl Fn(&Point) -> f64) -> Option<f64> {
    let largest = &points[points.len().saturating_sub(POINTS_FITTED)..];
    let logs: Vec<_> = largest.iter().map(|point| ((point.input as f64).ln(), cost(point).max(1e-9).ln())).collect();
    let pairs = logs.iter().enumerate().flat_map(|(index, a)| logs[index + 1..].iter().map(move |b| (a, b)));
    let slopes: Vec<_> = pairs.filter(|(a, b)| b.0 > a.0).map(|(a, b)| (b.1 - a.1) / (b.0 - a.0)).collect();
    (slopes.len() >= 3).then(|| median(slopes.into_iter()))
}

/// One point for each doubling of size: the median of those that fall in it, smallest first.
pub fn by_doubling(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_by_key(|point| point.input);
    let middle = |bin: &[Point]| {
        let input = bin[bin.len() / 2].input;
        let per_instruction =
            |cost: fn(&Point) -> f64| median(bin.iter().map(|point| cost(point) / point.input as f64));
        let output = (per_instruction(|point| point.output as f64) * input as f64).round() as usize;
        Point { input, output, seconds: per_instruction(|point| point.seconds) * input as f64 }
    };
    points.retain(|point| point.input > 0);
    points.chunk_by(|a, b| a.input.ilog2() == b.input.ilog2()).map(middle).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn series(seconds: impl Fn(f64) -> f64) -> Vec<Point> {
        (4..12)
            .map(|power| Point { input: 1 << power, output: 1 << power, seconds: seconds(f64::from(1 << power)) })
            .collect()
    }

    #[test]
    fn exact_powers_are_recovered() {
        for power in [1.0, 2.0, 3.0] {
            let fitted = time_exponent(&series(|n| 1e-6 * n.powf(power))).unwrap();
            assert!((fitted - power).abs() < 1e-9, "{fitted} for {power}");
        }
    }

    #[test]
    fn too_little_evidence_gives_no_exponent() {
        assert_eq!(time_exponent(&series(|n| 1e-12 * n * n)), None);
        assert_eq!(time_exponent(&series(|n| n * n)[..2]), None);
    }

    #[test]
    fn functions_of_like_size_become_one_point() {
        let point = |input, seconds| Point { input, output: input, seconds };
        let bins = by_doubling(vec![point(100, 9.0), point(0, 1.0), point(10, 1.0), point(100, 1.0), point(100, 2.0)]);
        assert_eq!(bins.iter().map(|bin| (bin.input, bin.seconds)).collect::<Vec<_>>(), [(10, 1.0), (100, 2.0)]);
    }
}
