//! Each kind of fault in `test/cfg/cases`, with the graphs next to it, given as lists of successors.

use waveopt_test::Llvm;
use waveopt_test::graphs::{self, Graph, Values};

use super::generated::{assert_prints_the_same, nest};
use super::{assert_same_lanes, parse};

const GRAPHS: &[(&str, &[&[usize]])] = &[
    ("labels share a body", &[&[3, 1, 2, 1, 3], &[4], &[4], &[4], &[]]),
    ("labels share a loop", &[&[3, 1, 2, 1], &[3, 1], &[3], &[]]),
    ("labels share the end", &[&[2, 1, 2, 2], &[2], &[]]),
    ("cases fall through", &[&[4, 1, 2, 3], &[2], &[3], &[4], &[]]),
    ("a case falls through or breaks", &[&[4, 1, 2], &[2, 4], &[3], &[4], &[]]),
    ("two cases fall into one", &[&[4, 1, 2, 3], &[3], &[3], &[4], &[]]),
    ("a case falls into either of two", &[&[4, 1, 2, 3], &[2, 3], &[4], &[4], &[]]),
    ("an inner switch falls through or breaks twice", &[&[5, 1, 4], &[2, 5, 4], &[3], &[4], &[5], &[]]),
    ("a loop falls through", &[&[4, 1, 3], &[2, 4], &[3, 1], &[4], &[]]),
    ("cases continue a loop", &[&[1], &[4, 2, 3, 1], &[4, 1], &[4, 1], &[]]),
    ("a case continues an outer loop", &[&[1], &[2], &[3, 1, 2, 4], &[4, 1], &[]]),
    ("a case skips the rest of the body", &[&[1], &[2, 3, 4], &[3], &[4], &[5, 1], &[]]),
    ("exits from one, two and three loops", &[&[1], &[2], &[3], &[4, 5, 6, 3], &[5, 2], &[6, 1], &[]]),
    ("the only exit leaves three loops", &[&[1], &[2], &[3], &[4, 1, 2, 3], &[]]),
    ("exits that meet in pairs", &[&[1], &[2, 5], &[3, 6], &[4, 6], &[7, 1], &[7], &[7], &[]]),
    (
        "more exits than a chain takes",
        &[&[1], &[2, 3, 4, 5, 6, 7, 8, 9, 10, 1], &[3], &[], &[10], &[], &[], &[9], &[], &[], &[]],
    ),
    ("values leave by three exits", &[&[1], &[2, 4], &[3, 5], &[6, 1], &[], &[], &[]]),
    ("a value leaves two loops", &[&[1], &[2, 6], &[3, 4], &[5, 2], &[6, 1], &[], &[]]),
    ("a switch enters a cycle three ways", &[&[4, 1, 2, 3], &[2], &[3], &[4, 1, 2], &[]]),
    ("an edge enters two cycles at once", &[&[1, 3], &[2], &[3], &[4, 2], &[5, 1], &[]]),
    ("two inner cycles are entered from outside", &[&[1, 3, 5], &[2], &[3], &[4, 2], &[5], &[6, 4], &[7, 1], &[]]),
    ("an irreducible cycle in a loop", &[&[1], &[2, 3], &[3], &[4, 2], &[5, 1], &[]]),
    ("one latch has two back edges", &[&[1], &[2], &[3, 4], &[4, 1, 2], &[]]),
    ("one header has a doubled back edge", &[&[1], &[2, 1, 1], &[]]),
];

#[test]
fn the_neighbours_of_each_case_hold() {
    let graphs =
        GRAPHS.iter().map(|&(name, graph)| (name, Graph(graph.iter().map(|targets| targets.to_vec()).collect())));
    let variants: Vec<_> =
        graphs.flat_map(|graph| [(graph.clone(), Values::Phis), (graph, Values::Dominating)]).collect();
    for ((name, graph), values) in &variants {
        let before = parse(&graph.for_lanes(*values));
        let pipeline = if *values == Values::Phis { "scopenested" } else { "scopenested<fallthrough>" };
        assert_same_lanes(&before, &nest(&before, pipeline), name);
    }
    let source = graphs::program((0..).zip(variants).map(|(number, ((_, graph), values))| (number, graph, values)));
    let results =
        ["scopenested", "scopenested<fallthrough>"].map(|pipeline| (pipeline, nest(&parse(&source), pipeline)));
    assert_prints_the_same(Llvm::find().as_ref(), &source, &results);
}
