//! What a project tells the runner: its tools, its features and its limits.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

/// The settings of a test suite.
#[derive(Debug, Clone)]
pub struct Config {
    /// Programs by the name that RUN lines give them. Other names are looked up in `PATH`.
    pub programs: BTreeMap<String, PathBuf>,
    /// Text by the name, `%` included, that stands for it. It stays within one word of the command.
    pub substitutions: BTreeMap<String, String>,
    /// Every feature that a test may name in REQUIRES, UNSUPPORTED or XFAIL, and whether it is present.
    pub features: BTreeMap<String, bool>,
    /// The extensions of the test files in a folder.
    pub extensions: Vec<String>,
    /// How long one test may take.
    pub time_limit: Option<Duration>,
    /// Whether a directive that can never take effect is an error.
    pub lints: bool,
    /// Whether to keep the `%t` files of a test that fails.
    pub keeps_failed_files: bool,
}

impl Default for Config {
    fn default() -> Self {
        let systems = [("system-linux", "linux"), ("system-darwin", "macos"), ("system-windows", "windows")];
        Config {
            programs: BTreeMap::new(),
            substitutions: [("%FileCheck".to_owned(), "FileCheck".to_owned())].into(),
            features: systems.map(|(feature, system)| (feature.to_owned(), std::env::consts::OS == system)).into(),
            extensions: vec!["ll".to_owned(), "test".to_owned()],
            time_limit: Some(Duration::from_secs(120)),
            lints: true,
            keeps_failed_files: false,
        }
    }
}
