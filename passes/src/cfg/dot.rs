//! Draws control flow for Graphviz: a box for each function and each scope, and convergent blocks filled.

use std::io::{self, Write};

use waveopt_ir::analysis::nest::{BranchKind, Event, Nest};
use waveopt_ir::effects::Effects;
use waveopt_ir::{Block, Body, Context, IndexMap, Module, Op, text};

use super::names::BlockNames;

/// Graphviz lays out boxes by recursion, so deeper scopes get none of their own.
const DEEPEST_BOX: usize = 64;

/// The most calls listed in a block, and case values on an edge.
const MOST_LISTED: usize = 6;

/// Graphviz refuses a string of over 16 KB, and a longer name would not be read anyway.
const MOST_CHARACTERS: usize = 200;

/// Writes one graph with every defined function of `module`. Scopes are drawn where `scopenested` has run.
pub fn write(module: &Module, out: &mut dyn Write) -> io::Result<()> {
    let effects = Effects::new(module);
    writeln!(out, "digraph module {{")?;
    writeln!(
        out,
        "graph [fontname=monospace labeljust=l];\nnode [shape=box fontname=monospace];\nedge [fontname=monospace];"
    )?;
    for (number, body) in module.bodies().enumerate() {
        Drawing { cx: &module.cx, body, effects: &effects, names: BlockNames::new(body), number, out }.function()?;
    }
    writeln!(out, "}}")
}

/// Text that Graphviz shows as it is. It reads both backslash escapes and HTML entities in a label.
fn escaped(text: &str) -> String {
    let (shown, rest) = text.split_at(text.char_indices().nth(MOST_CHARACTERS).map_or(text.len(), |(at, _)| at));
    shown.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;") + if rest.is_empty() { "" } else { "..." }
}

/// The first few of `items`, escaped.
fn listed(mut items: impl Iterator<Item = String>) -> Vec<String> {
    let mut list: Vec<String> = items.by_ref().take(MOST_LISTED).map(|item| escaped(&item)).collect();
    list.extend(items.next().map(|_| "...".to_owned()));
    list
}

struct Drawing<'a> {
    cx: &'a Context,
    body: &'a Body,
    effects: &'a Effects,
    names: BlockNames<'a>,
    number: usize,
    out: &'a mut dyn Write,
}

impl Drawing<'_> {
    fn function(&mut self) -> io::Result<()> {
        let name = escaped(&self.cx.global_label(self.body.function()).escape_debug().to_string());
        writeln!(self.out, "subgraph cluster_f{} {{\nlabel=\"@{name}\";", self.number)?;
        let mut is_drawn = self.body.block_map(false);
        let (nest, mut depth) = (Nest::new(self.cx, self.body).ok(), 0);
        for (index, &event) in nest.iter().flat_map(Nest::events).enumerate() {
            let scope = match event {
                Event::IfBegin(_) => Some(("if", "steelblue")),
                Event::SwitchBegin(_) => Some(("switch", "darkgreen")),
                Event::LoopBegin(_) => Some(("loop", "firebrick")),
                _ => None,
            };
            depth += usize::from(scope.is_some());
            if let Some((label, colour)) = scope.filter(|_| depth <= DEEPEST_BOX) {
                writeln!(self.out, "subgraph cluster_f{}s{index} {{\nlabel={label}; color={colour};", self.number)?;
            }
            if let Some(block) = event.block() {
                is_drawn[block] = true;
                self.block(block)?;
            }
            if matches!(event, Event::IfEnd(_) | Event::SwitchEnd(_) | Event::LoopEnd(_)) {
                if depth <= DEEPEST_BOX {
                    writeln!(self.out, "}}")?;
                }
                depth -= 1;
            }
        }
        self.body.blocks().filter(|&block| !is_drawn[block]).try_for_each(|block| self.block(block))?;
        self.body.blocks().try_for_each(|block| self.edges(block))?;
        writeln!(self.out, "}}")
    }

    fn id(&self, block: Block) -> String {
        format!("f{}b{}", self.number, block.index())
    }

    fn block(&mut self, block: Block) -> io::Result<()> {
        let Self { cx, body, effects, .. } = *self;
        let calls = body.insts(block).filter(|&inst| effects.is_convergent(cx, body, inst));
        let callee = |call| {
            body.callee(cx, call).map_or("call".into(), |callee| cx.global_label(callee)).escape_debug().to_string()
        };
        let mut lines = listed(calls.map(callee));
        let style = if lines.is_empty() { "" } else { " style=filled fillcolor=gold" };
        lines.insert(0, escaped(&self.names.of(block)));
        writeln!(self.out, "{} [label=\"{}\"{style}];", self.id(block), lines.join("\\n"))
    }

    fn edges(&mut self, block: Block) -> io::Result<()> {
        let Self { cx, body, .. } = *self;
        let Some(terminator) = body.terminator(block) else { return Ok(()) };
        let mut labels: IndexMap<Block, Vec<String>> = IndexMap::default();
        for (index, target) in body.successors(block).enumerate() {
            labels.entry(target).or_default().extend(match (body.op(terminator), index) {
                (Op::CondBr, _) => Some(["T", "F"][index].to_owned()),
                (Op::Switch, 0) => Some("default".to_owned()),
                (Op::Switch, _) => Some(text::operand_text(cx, body, body.operand(terminator, 2 * index))),
                _ => None,
            });
        }
        let is_back_edge = BranchKind::of(cx, body, terminator) == Ok(Some(BranchKind::LoopBackEdge));
        let style = if is_back_edge { " style=dashed constraint=false" } else { "" };
        for (target, labels) in labels {
            let label = listed(labels.into_iter()).join(", ");
            writeln!(self.out, "{} -> {} [label=\"{label}\"{style}];", self.id(block), self.id(target))?;
        }
        Ok(())
    }
}
