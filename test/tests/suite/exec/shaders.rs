//! `equiv` reaches the code of finished shaders, and sees single changes to it. `survey-equiv` does this for them all.

use waveopt_ir::exec::Verdict;
use waveopt_test::{corpus, mutation, seeds};

/// The largest shaders take seconds in a debug build.
const QUICK: [&str; 6] =
    ["cs_saxpy", "vs_sprite", "ps_waterfall_decals", "cs_switch_fallthrough_wave", "gs_cube_shadow", "link_skin.a"];

#[test]
fn shaders_equal_themselves_and_not_their_mutants() {
    let Some(folder) = corpus::shared("corpus/shaders/final") else { return };
    let (mut caught, mut missed) = (0, Vec::new());
    for name in QUICK {
        let survey = mutation::survey(&super::module(&corpus::read(&folder.join(format!("{name}.ll")))), seeds(5));
        let (report, coverage) = (&survey.report, &survey.report.coverage);
        assert!(
            matches!(report.verdict, Verdict::Same) && coverage.reached.len() == coverage.reachable,
            "{name}: {report}"
        );
        caught += survey.caught;
        missed.extend(survey.missed);
    }
    assert!(caught > 0 && caught >= 9 * missed.len(), "{caught} caught, but not:\n{}", missed.join("\n"));
}
