//! The compute tests of LLVM's offload-test-suite, whose expected values hold on real GPUs.

use std::path::Path;

use rayon::prelude::*;
use waveopt_filecheck::{CheckFile, Options, Source};
use waveopt_ir::Module;
use waveopt_ir::exec::{self, Pipeline};
use waveopt_test::{Dxc, corpus};

enum Outcome {
    /// It needs a texture, another stage or Vulkan, or it tests the suite's own tools.
    OutOfScope,
    NotCompiled,
    /// With what became of it after a round trip through HLSL.
    Passed(Result<(), String>),
    Failed(String),
}

/// A part of a file for `split-file`.
fn part(test: &str, name: &str) -> Option<String> {
    let title = |line: &'_ str| {
        ["#--- ", "//--- "].iter().find_map(|mark| line.strip_prefix(mark)).map(|name| name.trim().to_owned())
    };
    let mut lines = test.lines().skip_while(|line| title(line).as_deref() != Some(name));
    lines.next()?;
    Some(lines.take_while(|line| title(line).is_none()).flat_map(|line| [line, "\n"]).collect())
}

fn try_test(dxc: &Dxc, path: &Path) -> Option<Outcome> {
    let test = corpus::read(path);
    let command = |tool: &str| {
        test.lines().filter_map(|line| line.split_once("RUN:")).map(|run| run.1.trim()).find(|run| run.contains(tool))
    };
    let requires = |feature: &str| {
        test.lines().any(|line| line.split_once("REQUIRES:").is_some_and(|list| list.1.trim().starts_with(feature)))
    };
    let (compile, dispatch, yaml) = (command("%dxc_target ")?, command("%offloader")?, part(&test, "pipeline.yaml")?);
    let kinds = yaml.lines().filter_map(|line| line.split_once("Kind:"));
    let has_other_kinds =
        kinds.clone().any(|kind| ["Texture", "Sampler", "Acceleration"].iter().any(|other| kind.1.contains(other)));
    if !yaml.contains("Stage: Compute") || has_other_kinds || requires("Vulkan") || dispatch.starts_with("not ") {
        return Some(Outcome::OutOfScope);
    }

    let words = || compile.split_whitespace().skip_while(|word| *word != "%dxc_target").skip(1);
    let source = part(&test, words().find_map(|word| word.strip_prefix("%t/"))?)?;
    let flags = words().filter(|word| {
        !word.starts_with("%") && !word.starts_with("-fvk") && !word.starts_with("-fspv") && *word != "-Fo"
    });
    let Ok(text) = waveopt_test::run(dxc.tool("dxc").args(flags), &source) else { return Some(Outcome::NotCompiled) };

    let judge = |module: &Module| -> Result<(), Box<dyn std::error::Error>> {
        let mut pipeline = Pipeline::parse(yaml.as_bytes())?;
        exec::run(module, &mut pipeline.launch, &mut Vec::new())?;
        if let Some(failure) = pipeline.failures().pop() {
            return Err(failure.into());
        }
        if let Some((_, flags)) = dispatch.split_once("FileCheck") {
            let listed = flags
                .split_once("-check-prefix")
                .and_then(|(_, rest)| rest.trim_start_matches(['e', 's', '=', ' ']).split(' ').next());
            let prefixes = listed.filter(|list| !list.contains('%')).unwrap_or("CHECK").split(',');
            let options = Options { check_prefixes: prefixes.map(String::from).collect(), ..Options::default() };
            let source = Source::new("test", test.as_str());
            let checks = CheckFile::parse(&source, &options).map_err(|_| "its CHECK lines cannot be read")?;
            if !checks.check(&Source::new("output", pipeline.to_string())).passed() {
                return Err("its CHECK lines do not match".into());
            }
        }
        Ok(())
    };
    let (module, verdict) = (super::module(&text), |module: &Module| judge(module).map_err(|cause| cause.to_string()));
    let again = |()| Outcome::Passed(crate::hlsl::round_trip(dxc, &module, None).and_then(|again| verdict(&again)));
    Some(verdict(&module).map_or_else(Outcome::Failed, again))
}

/// Whether the suite itself does not expect the test to pass with DXC on Direct3D, or it is too large, or it has `,,`
/// in a list, which LLVM's reader lets through and YAML does not.
fn is_excused(test: &str, cause: &str) -> bool {
    let lists = test.lines().filter_map(|line| line.split_once("XFAIL:").or(line.split_once("UNSUPPORTED:")));
    let mut conditions = lists.flat_map(|list| list.1.split("||")).map(str::trim);
    conditions.any(|condition| ["DXC", "DirectX", "DXC && DirectX"].contains(&condition))
        || cause.starts_with("past a limit")
        || test.contains(",,")
}

#[test]
fn compute_tests_on_buffers_pass() {
    let (Some(suite), Some(dxc)) = (corpus::offload_suite(), Dxc::find()) else { return };
    let tests = corpus::walk(&suite.join("test"), "test");
    let outcomes: Vec<_> = tests.par_iter().map(|path| try_test(&dxc, path).unwrap_or(Outcome::OutOfScope)).collect();
    let mut unexpected = Vec::new();
    let (mut passed, mut failed, mut not_compiled) = (0, 0, 0);
    for (path, outcome) in tests.iter().zip(outcomes) {
        match outcome {
            Outcome::OutOfScope => {}
            Outcome::NotCompiled => not_compiled += 1,
            Outcome::Passed(Ok(())) => passed += 1,
            Outcome::Passed(Err(cause)) => {
                unexpected.push(path);
                println!("{} as HLSL: {cause}", path.strip_prefix(&suite).unwrap_or(path).display());
            }
            Outcome::Failed(cause) => {
                failed += 1;
                unexpected.extend((!is_excused(&corpus::read(path), &cause)).then_some(path));
                println!("{}: {cause}", path.strip_prefix(&suite).unwrap_or(path).display());
            }
        }
    }
    assert!(unexpected.is_empty(), "{unexpected:#?}");
    println!("{passed} passed, also as HLSL; {failed} failed; {not_compiled} not compiled by DXC");
    assert!(passed >= 400 && passed * 100 >= (passed + failed) * 95);
}
