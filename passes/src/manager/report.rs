//! What a pass tells the user: statistics, remarks and printed results.

/// Collects what one run of a pass has to say. The manager merges reports in function order.
#[derive(Debug, Default)]
pub struct Report {
    wants_remarks: bool,
    pub(super) counts: Vec<(&'static str, u64)>,
    pub(super) remarks: Vec<String>,
    pub(super) printed: String,
}

impl Report {
    pub(super) fn new(wants_remarks: bool) -> Self {
        Self { wants_remarks, ..Self::default() }
    }

    /// Adds to a figure that `-stats` shows. `what` reads after a number: "vectors split".
    pub fn count(&mut self, what: &'static str, amount: usize) {
        if amount == 0 {
            return;
        }
        match self.counts.iter_mut().find(|(other, _)| *other == what) {
            Some((_, total)) => *total += amount as u64,
            None => self.counts.push((what, amount as u64)),
        }
    }

    /// Says what the pass left alone and why. `message` is called only under `-pass-remarks-missed`.
    pub fn missed(&mut self, message: impl FnOnce() -> String) {
        if self.wants_remarks {
            self.remarks.push(message());
        }
    }

    /// Adds to the text that an analysis prints, which `-analyze` shows instead of the module.
    pub fn print(&mut self, text: impl AsRef<str>) {
        self.printed.push_str(text.as_ref());
    }
}

/// Something a pass left alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// The pass.
    pub pass: &'static str,
    /// The function, for a function pass.
    pub function: Option<String>,
    /// What was left, and why.
    pub message: String,
}

/// Totals, by pass and by what was counted.
pub type Statistics = std::collections::BTreeMap<(&'static str, &'static str), u64>;

/// What all the passes of a run had to say.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// What they counted.
    pub statistics: Statistics,
    /// The remarks, by step and then in function order.
    pub remarks: Vec<Remark>,
    /// What analyses printed, by step and then in function order.
    pub printed: String,
}

impl Findings {
    pub(super) fn add(&mut self, pass: &'static str, function: impl Fn() -> Option<String>, report: Report) {
        for (what, amount) in report.counts {
            *self.statistics.entry((pass, what)).or_default() += amount;
        }
        self.remarks.extend(report.remarks.into_iter().map(|message| Remark { pass, function: function(), message }));
        self.printed.push_str(&report.printed);
    }
}
