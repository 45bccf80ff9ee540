//! The views of the pass manager's record: the cost table, the trace, the comparison, growth and the page.

pub mod baseline;
pub mod growth;
pub mod html;
pub mod summary;
pub mod table;
pub mod trace;
mod units;

use waveopt_passes::manager::Record;

/// The record of one run of the pipeline on one file.
pub struct FileRecord {
    pub file: String,
    pub record: Record,
}
