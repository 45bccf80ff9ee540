//! DXC's tests of its own pass, the shared cases and shaders, and DXC itself as a consumer.

use waveopt_filecheck::{CheckFile, Options, Source};
use waveopt_ir::text;
use waveopt_test::graphs::{Graph, Values};
use waveopt_test::{Dxc, corpus, seeds};

use super::generated::nest;
use super::{assert_same_lanes, parse, run};

/// These expect cloned blocks.
const CLONING: [&str; 8] = ["cf016", "cf017", "cf055", "cf132", "cf150", "cf151", "cf152", "x003"];
/// These pin what LLVM 3.7's `simplifycfg` happens to do.
const QUIRKS: [&str; 3] = ["cf040", "cf074", "cf075"];

/// Drops the number that makes the name of a helper block unique.
fn without_suffixes(text: &str) -> String {
    let strip = |line: &str| {
        let line = line.trim_end();
        if line.contains(" dx.") {
            line.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('.')
        } else {
            line
        }
        .to_owned()
    };
    text.lines().map(|line| strip(line) + "\n").collect()
}

#[test]
fn dxcs_scope_nest_tests_pass() {
    let tests = corpus::modules("corpus/dxc-tests/scope-nest");
    let mut matched = 0;
    for (path, source) in &tests {
        // The loop of cf040 ends only if this argument is 20.
        let source = &source
            .replace("store i32 %i2, i32 *%res\n  br label %loop0\n", "store i32 20, i32 *%res\n  br label %loop0\n");
        let name = path.file_stem().unwrap().to_str().unwrap();
        let flags = source.lines().find(|line| line.contains("RUN:")).unwrap().split_whitespace();
        let preparation: Vec<_> =
            flags.filter_map(|flag| flag.strip_prefix('-')).take_while(|&pass| pass != "scopenested").collect();
        let before = run(&parse(source), &preparation.join(",")).0;
        let after = nest(&before, "scopenested");
        if !CLONING.contains(&name) && !QUIRKS.contains(&name) {
            let (checks, listing) = (without_suffixes(source), without_suffixes(&run(&after, "scopenestinfo").1));
            let (checks, options) = (Source::new(name, checks), Options::default());
            let checks = CheckFile::parse(&checks, &options).unwrap();
            assert!(checks.check(&Source::new("nest", listing.clone())).passed(), "{name} gave\n{listing}");
            matched += 1;
        } else {
            assert_same_lanes(&parse(source), &after, name);
        }
    }
    assert!(tests.is_empty() || matched == 72, "{matched} tests were compared");
}

#[test]
fn every_shader_is_nested() {
    for (path, source) in corpus::modules("corpus/shaders") {
        println!("{}", path.display());
        nest(&parse(&source), "scopenested");
    }
}

#[test]
fn dxc_reads_the_nest_as_we_do() {
    let Some(dxc) = Dxc::find() else { return };
    let mut consumer = dxc.tool("opt-scopenest");
    // Only a build that includes DXC's converter has the pass.
    if !std::path::Path::new(consumer.get_program()).exists() {
        return eprintln!("skipping: DXC has no opt-scopenest");
    }
    let functions: String =
        seeds(200).map(|seed| Graph::mixed(seed).function(&format!("g{seed}"), Values::Dominating)).collect();
    let (nested, ours) =
        run(&parse(&(functions + &Graph(vec![vec![]]).module(Values::None))), "scopenested,scopenestinfo");
    let theirs = waveopt_test::run(consumer.args(["-scopenestinfo", "-analyze"]), &text::print(&nested)).unwrap();
    assert!(theirs.lines().filter(|line| !line.starts_with("Printing")).map(str::trim).eq(ours.lines().map(str::trim)));
}
