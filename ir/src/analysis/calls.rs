//! Which functions call which.

use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::timing::measure;
use crate::{Global, HandleMap, Module};

/// The direct calls between a module's functions, declarations included. Debug intrinsics do not count.
#[derive(Clone, Debug)]
pub struct CallGraph {
    graph: DiGraph<Global, ()>,
    nodes: HandleMap<Global, Option<NodeIndex>>,
    calls_unknown: HandleMap<Global, bool>,
}

impl CallGraph {
    /// Reads every call of `module`.
    pub fn new(module: &Module) -> Self {
        measure("call graph", || {
            let cx = &module.cx;
            let mut graph = DiGraph::new();
            let mut nodes = HandleMap::filled(cx.global_capacity(), None);
            cx.functions().for_each(|function| nodes[function] = Some(graph.add_node(function)));
            let mut calls_unknown = HandleMap::default();
            let mut last_caller = vec![None; graph.node_count()];
            for body in module.bodies() {
                let Some(caller) = nodes[body.function()] else { continue };
                let is_call = |&inst: &_| body.op(inst).signature().is_some() && !body.op(inst).is_debug();
                for call in body.all_insts().filter(is_call) {
                    let Some(callee) = body.callee(cx, call).and_then(|callee| nodes[callee]) else {
                        calls_unknown[body.function()] = true;
                        continue;
                    };
                    if last_caller[callee.index()].replace(caller) != Some(caller) {
                        graph.add_edge(caller, callee, ());
                    }
                }
            }
            Self { graph, nodes, calls_unknown }
        })
    }

    /// The graph itself, with one edge from each caller to each of its callees.
    pub fn graph(&self) -> &DiGraph<Global, ()> {
        &self.graph
    }

    fn neighbours(&self, function: Global, direction: Direction) -> impl Iterator<Item = Global> + '_ {
        let nodes = self.nodes[function].into_iter();
        nodes.flat_map(move |node| self.graph.neighbors_directed(node, direction)).map(|node| self.graph[node])
    }

    /// Each function that `caller` calls directly, once, last first.
    pub fn callees(&self, caller: Global) -> impl Iterator<Item = Global> + '_ {
        self.neighbours(caller, Direction::Outgoing)
    }

    /// Each function that calls `callee` directly, once, last first.
    pub fn callers(&self, callee: Global) -> impl Iterator<Item = Global> + '_ {
        self.neighbours(callee, Direction::Incoming)
    }

    /// Whether `caller` calls anything but a function by name: a pointer, a cast, an alias or inline assembly.
    pub fn calls_unknown(&self, caller: Global) -> bool {
        self.calls_unknown[caller]
    }

    /// The strongly connected components, each after all those that it calls.
    pub fn bottom_up(&self) -> Vec<Vec<Global>> {
        // Unlike `tarjan_scc`, this one does not recurse.
        let components = kosaraju_scc(&self.graph).into_iter();
        components.map(|component| component.into_iter().map(|node| self.graph[node]).collect()).collect()
    }

    /// Whether the functions of a component of [`CallGraph::bottom_up`] can reach themselves.
    pub fn is_recursive(&self, component: &[Global]) -> bool {
        match *component {
            [function] => self.callees(function).any(|callee| callee == function),
            _ => true,
        }
    }
}
