//! Both kinds of pipeline: lists of passes, and the files that describe a dispatch.

use waveopt_ir::exec;
use waveopt_passes::manager::{Pipeline, Registry};

use super::Outcome;

/// Reads a `-passes=` string. A pipeline must read back as it prints, and an error must mark its place.
pub fn pass_pipeline(bytes: &[u8]) -> Outcome {
    let (text, registry) = (String::from_utf8_lossy(bytes), Registry::builtin());
    match Pipeline::parse(&text, &registry) {
        Ok(pipeline) => {
            let printed = pipeline.to_string();
            let again = Pipeline::parse(&printed, &registry).unwrap_or_else(|error| panic!("{text:?}: {error}"));
            assert_eq!(again.to_string(), printed, "{text:?}");
            Outcome::Valid
        }
        Err(error) => {
            assert_eq!(error.to_string().lines().count(), 3, "{text:?}: {error}");
            Outcome::Unreadable
        }
    }
}

/// Reads a pipeline file, prints its buffers and applies its rules to them.
pub fn pipeline_file(bytes: &[u8]) -> Outcome {
    /// A few bytes can ask for buffers that take seconds to print.
    const MOST_PRINTED: usize = 1 << 16;
    let pipeline = match exec::Pipeline::parse(bytes) {
        Ok(pipeline) => pipeline,
        Err(error) => {
            assert!(error.line > 0 && error.column > 0 && !error.message.is_empty(), "no place in {error}");
            return Outcome::Unreadable;
        }
    };
    if pipeline.launch.buffers.iter().map(|buffer| buffer.bytes.len()).sum::<usize>() > MOST_PRINTED {
        return Outcome::Valid;
    }
    assert!(!pipeline.to_string().is_empty());
    if pipeline.failures().is_empty() { Outcome::Valid } else { Outcome::Invalid }
}
