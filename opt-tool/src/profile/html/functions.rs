//! What each pass did to each function, within a budget that keeps the page quick to make and to open.

use std::collections::HashMap;
use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use waveopt_ir::{Body, Global, Module};
use waveopt_passes::manager::snapshot::{self, Snapshot, StableNames, diff};
use waveopt_passes::manager::{Observer, PassManager, PassResult, Step};

use super::drawing::{self, Drawing, Shape};
use crate::error::Error;
use crate::profile::FileRecord;
use crate::profile::summary::step_name;
use crate::recipe::Recipe;
use crate::{input, output};

/// The page holds at most this many functions, and this much of their diffs.
const MOST_FUNCTIONS: usize = 2000;
const MOST_DIFF_BYTES: usize = 8_000_000;
const MOST_DIFF_LINES: usize = 4000;
/// Layout takes more than linear time, so a graph is drawn only up to this many blocks and edges together,
const LARGEST_GRAPH: usize = 400;
/// or this many if its function is asked for by name,
const LARGEST_CHOSEN_GRAPH: usize = 2500;
/// and until all the graphs have this many.
const ALL_GRAPHS: usize = 30_000;
const LABEL_WIDTH: usize = 24;

#[derive(Serialize)]
pub struct Functions {
    files: Vec<String>,
    steps: Vec<String>,
    /// Those asked for, then the costliest.
    functions: Vec<History>,
    functions_left_out: usize,
    drawings: Vec<Drawing>,
    label_width: usize,
}

#[derive(Serialize)]
struct History {
    file: usize,
    name: String,
    seconds: f64,
    /// Before the first pass.
    graph: Graph,
    changes: Vec<Change>,
}

#[derive(Serialize)]
struct Change {
    step: usize,
    diff: String,
    graph: Graph,
}

#[derive(Default, Serialize)]
struct Graph {
    /// Zero while the function has no body.
    blocks: usize,
    labels: Vec<String>,
    /// An index into the drawings.
    drawing: Option<usize>,
    #[serde(skip)]
    shape: Option<Shape>,
}

impl Functions {
    /// Runs the pipeline once more on each file, watching the functions. `records` say which are the costliest.
    pub fn trace(recipe: &Recipe, files: &[PathBuf], records: &[FileRecord], chosen: &[String]) -> Result<Self, Error> {
        let mut histories = Vec::new();
        let mut count = 0;
        for (index, (file, record)) in files.iter().zip(records).enumerate() {
            let mut module = recipe.load(file)?;
            let mut historian = Historian::new(index, &module, record, chosen);
            PassManager::new(&recipe.pipeline).observe(&mut historian).run(&mut module)?;
            count += historian.histories.len() + historian.ignored.len();
            histories.extend(historian.histories.into_values());
            keep_costliest(&mut histories, chosen);
        }
        for name in chosen.iter().filter(|&name| !histories.iter().any(|history| history.name == *name)) {
            output::note(format!("warning: no input defines @{name}\n"));
        }
        let mut seen = HashMap::new();
        let name =
            |step: &Step| step_name(step.name(), *seen.entry(step.name()).and_modify(|uses| *uses += 1).or_insert(1));
        Ok(Self {
            files: files.iter().map(|file| input::name(file)).collect(),
            steps: recipe.pipeline.steps().iter().map(name).collect(),
            functions_left_out: count - histories.len(),
            drawings: draw(&mut histories, chosen),
            functions: histories,
            label_width: LABEL_WIDTH,
        })
    }
}

fn keep_costliest(histories: &mut Vec<History>, chosen: &[String]) {
    histories
        .sort_by(|a, b| chosen.contains(&b.name).cmp(&chosen.contains(&a.name)).then(b.seconds.total_cmp(&a.seconds)));
    let (mut kept, mut bytes) = (0, 0);
    histories.retain(|history| {
        let fits = kept < MOST_FUNCTIONS && bytes < MOST_DIFF_BYTES;
        kept += 1;
        bytes += history.changes.iter().map(|change| change.diff.len()).sum::<usize>();
        fits || chosen.contains(&history.name)
    });
}

fn draw(histories: &mut [History], chosen: &[String]) -> Vec<Drawing> {
    let (mut shapes, mut spent) = (IndexSet::new(), 0);
    for history in histories {
        let is_chosen = chosen.contains(&history.name);
        for graph in
            std::iter::once(&mut history.graph).chain(history.changes.iter_mut().map(|change| &mut change.graph))
        {
            let Some(shape) = graph.shape.take() else { continue };
            graph.drawing = shapes.get_index_of(&shape).or_else(|| {
                spent += shape.widths.len() + shape.edges.len();
                (is_chosen || spent <= ALL_GRAPHS).then(|| shapes.insert_full(shape).0)
            });
        }
    }
    shapes.iter().map(drawing::draw).collect()
}

/// Follows the functions of one module through the passes.
struct Historian<'a> {
    file: usize,
    chosen: &'a [String],
    names: StableNames,
    snapshot: Snapshot,
    step: usize,
    histories: IndexMap<Global, History>,
    /// The functions that the module began with and that are not followed.
    ignored: IndexSet<Global>,
}

impl<'a> Historian<'a> {
    fn new(file: usize, module: &Module, record: &FileRecord, chosen: &'a [String]) -> Self {
        let mut names = StableNames::default();
        let module = &names.apply(module);
        let mut seconds = HashMap::<&str, f64>::new();
        for work in record.record.stages().iter().flat_map(|stage| &stage.functions) {
            *seconds.entry(&work.function).or_default() += work.whole.time.as_secs_f64();
        }
        let mut functions: Vec<_> =
            module.bodies().map(|body| (body, module.cx.global_label(body.function()))).collect();
        let cost = |name: &str| seconds.get(name).copied().unwrap_or(0.0);
        functions.sort_by(|a, b| cost(&b.1).total_cmp(&cost(&a.1)));
        let (mut histories, mut ignored) = (IndexMap::new(), IndexSet::new());
        for (rank, (body, name)) in functions.into_iter().enumerate() {
            if rank < MOST_FUNCTIONS || chosen.contains(&name) {
                let graph = Graph::of(body, chosen.contains(&name));
                histories
                    .insert(body.function(), History { file, seconds: cost(&name), name, graph, changes: Vec::new() });
            } else {
                ignored.insert(body.function());
            }
        }
        Self { file, chosen, names, snapshot: Snapshot::new(module), step: 0, histories, ignored }
    }
}

impl Observer for Historian<'_> {
    fn after(&mut self, _: &Step, module: &Module) -> PassResult {
        let module = &self.names.apply(module);
        let changes = self.snapshot.update(module);
        for snapshot::Change { function, old, new } in
            changes.into_iter().filter(|change| !self.ignored.contains(&change.function))
        {
            let created = || History {
                file: self.file,
                name: module.cx.global_label(function),
                seconds: 0.0,
                graph: Graph::default(),
                changes: Vec::new(),
            };
            let history = self.histories.entry(function).or_insert_with(created);
            let is_chosen = self.chosen.contains(&history.name);
            let graph = module.body(function).map(|body| Graph::of(body, is_chosen)).unwrap_or_default();
            history.changes.push(Change { step: self.step, diff: shortened(diff(&old, &new)), graph });
        }
        self.step += 1;
        Ok(())
    }
}

fn shortened(mut diff: String) -> String {
    if let Some((end, _)) = diff.match_indices('\n').nth(MOST_DIFF_LINES) {
        let rest = diff[end + 1..].lines().count();
        diff.truncate(end);
        diff += &format!("\n@@ {rest} more lines; -print-changed=diff prints them all @@\n");
    }
    diff
}

impl Graph {
    fn of(body: &Body, is_chosen: bool) -> Self {
        let blocks: IndexSet<_> = body.blocks().collect();
        let index = |block| blocks.get_index_of(&block).expect("a block of this body");
        // Edges in reverse postorder meet the ones that close a cycle last, and the layout turns those round.
        let cfg = waveopt_ir::analysis::Cfg::new(body);
        let order: IndexSet<_> = cfg.rpo().iter().chain(&blocks).copied().collect();
        let mut edges: IndexSet<_> =
            order.iter().flat_map(|&from| body.successors(from).map(move |to| (from, to))).collect();
        edges.sort_by_cached_key(|(from, to)| order.get_index_of(to) <= order.get_index_of(from));
        if blocks.len() + edges.len() > if is_chosen { LARGEST_CHOSEN_GRAPH } else { LARGEST_GRAPH } {
            return Self { blocks: blocks.len(), ..Self::default() };
        }
        let labels: Vec<_> = body.blocks().map(|block| body.name_str(block).into_owned()).collect();
        let widths = labels.iter().map(|label| label.chars().count().min(LABEL_WIDTH).next_multiple_of(4)).collect();
        let edges = edges.into_iter().map(|(from, to)| (index(from), index(to))).collect();
        Self { blocks: blocks.len(), labels, drawing: None, shape: Some(Shape { widths, edges }) }
    }
}
