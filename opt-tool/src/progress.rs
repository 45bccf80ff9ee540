//! Progress on stderr, shown only at a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar of `length` steps that clears itself when dropped.
pub fn bar(length: usize, doing: &'static str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left").expect("the template is valid");
    ProgressBar::new(length as u64).with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear)
}

/// A line of status for work of unknown length, which clears itself when dropped.
pub fn spinner() -> ProgressBar {
    ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear)
}
