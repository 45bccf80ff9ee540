//! Compares a profile with an earlier one.

use serde::Serialize;

use super::summary::{Estimate, Summary};
use super::table::{label, percent};
use super::units::{columns, seconds};

/// A change counts when it exceeds this many times the two spreads together,
const SPREADS: f64 = 3.0;
/// and this share of the old time, since a few runs can agree by luck,
const LEAST_SHARE: f64 = 0.03;
/// and this many seconds, below which the scheduler decides.
const LEAST_SECONDS: f64 = 50e-6;

/// A row whose own time moved beyond the noise, or that only one profile has.
#[derive(Debug, Serialize)]
pub struct Difference {
    pub name: String,
    pub old: Option<f64>,
    pub new: Option<f64>,
}

impl Difference {
    /// The change as a percentage of the old time, if both profiles have the row.
    pub fn percent(&self) -> Option<f64> {
        Some(percent(self.new? - self.old?, self.old?))
    }
}

/// The rows that differ, then the total if it does.
pub fn compare(old: &Summary, new: &Summary) -> Vec<Difference> {
    let times = |summary: &Summary| -> indexmap::IndexMap<_, _> {
        let rows = summary.rows.iter().map(|row| (label(row), row.own));
        rows.chain([("total".to_owned(), summary.total)]).collect()
    };
    let (old, new) = (times(old), times(new));
    let names = old.keys().filter(|name| !new.contains_key(*name)).chain(new.keys());
    let difference = |name: &String| match (old.get(name), new.get(name)) {
        (Some(&old), Some(&new)) if !differs(old, new) => None,
        (old, new) => {
            Some(Difference { name: name.clone(), old: old.map(|time| time.median), new: new.map(|time| time.median) })
        }
    };
    names.filter_map(difference).collect()
}

fn differs(old: Estimate, new: Estimate) -> bool {
    let noise = (SPREADS * (old.spread + new.spread)).max(LEAST_SHARE * old.median).max(LEAST_SECONDS);
    (new.median - old.median).abs() > noise
}

/// The differences as text.
pub fn render(differences: &[Difference]) -> String {
    if differences.is_empty() {
        return "Against the baseline: no change beyond the noise\n".to_owned();
    }
    let mut rows = vec![["", "baseline", "now", "change"].map(str::to_owned).to_vec()];
    rows.extend(differences.iter().map(|difference| {
        let change = match difference.percent() {
            Some(percent) => format!("{percent:+.0}%"),
            None if difference.new.is_some() => "new".to_owned(),
            None => "gone".to_owned(),
        };
        let time = |time: Option<f64>| time.map_or("-".to_owned(), seconds);
        vec![difference.name.clone(), time(difference.old), time(difference.new), change]
    }));
    format!("Against the baseline\n{}", columns(&rows, &[0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_beyond_every_kind_of_noise_counts() {
        let time = |median, spread| Estimate { median, spread };
        assert!(differs(time(0.010, 0.0001), time(0.012, 0.0001)));
        assert!(differs(time(0.012, 0.0001), time(0.010, 0.0001)));
        assert!(!differs(time(0.010, 0.001), time(0.012, 0.001)), "within the spread");
        assert!(!differs(time(1.0, 0.0), time(1.02, 0.0)), "a small share");
        assert!(!differs(time(10e-6, 0.0), time(40e-6, 0.0)), "too short to judge");
    }
}
