//! Decides where each node of a region goes, and which ones need a guard.
//!
//! The nest follows the dominator tree (Ramsey, "Beyond Relooper"). A node with one predecessor is an arm of that
//! predecessor. A node with several, a merge, follows the scope of its immediate dominator, after that dominator's
//! earlier merges. Ramsey reaches a merge with a multi-level break, which HLSL lacks. Here lanes *fall* out of the
//! ifs around them instead, and a merge that some falling lanes must skip gets one guard, however many they are.

use waveopt_ir::analysis::{Adjacency, Forest};

use super::regions::{Edge, NodeId, NodeKind, Regions, Target};

/// Stands for targets beyond the innermost switch, as the reach of falling lanes.
const BEYOND: u32 = u32::MAX;

pub struct Shape<'a> {
    pub regions: &'a Regions,
    dominators: Forest,
    children: Adjacency<NodeId>,
    facts: Vec<Facts>,
}

#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub placement: Placement,
    /// The case that this one, an arm of a switch, falls into.
    pub falls_into: Option<NodeId>,
    /// For a switch: some lanes leave through its end.
    pub has_end: bool,
    /// For a switch: all those lanes leave the switch around it as well.
    pub breaks_again: bool,
    /// A dispatch with nothing to do, as all its lanes fall to the same place.
    pub is_idle: bool,
    /// The place in the nest, and the number of places that the node and all it dominates take.
    place: u32,
    size: u32,
    /// The number of switches in the region that this node is inside.
    switches: u32,
    /// The least `switches` of a target that a break in the node's subtree is bound for.
    breaks_to: u32,
    /// The furthest place that a lane falling out of the node's subtree is bound for. Zero if none falls.
    reach: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Placement {
    #[default]
    Arm,
    /// A case that another case falls into.
    SharedCase,
    Merge,
    GuardedMerge,
}

/// How lanes take an edge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Enter(NodeId),
    Fall(NodeId),
    SwitchBreak(NodeId),
    LoopContinue,
    LoopBreak,
}

impl Placement {
    fn is_merge(self) -> bool {
        matches!(self, Self::Merge | Self::GuardedMerge)
    }
}

impl std::ops::Index<NodeId> for Shape<'_> {
    type Output = Facts;

    fn index(&self, node: NodeId) -> &Facts {
        &self.facts[node as usize]
    }
}

impl std::ops::IndexMut<NodeId> for Shape<'_> {
    fn index_mut(&mut self, node: NodeId) -> &mut Facts {
        &mut self.facts[node as usize]
    }
}

impl<'a> Shape<'a> {
    pub fn new(regions: &'a Regions, fallthrough: bool) -> Self {
        let count = regions.nodes.len();
        let mut facts = vec![Facts { size: 1, breaks_to: u32::MAX, ..Facts::default() }; count];
        let mut dominators = Forest::with_capacity(count);
        let mut idoms = vec![None; count];
        for node in regions.ids() {
            dominators.push(idoms[node as usize]);
            for to in regions.successors(node).map(|to| to as usize) {
                if idoms[to].is_some() {
                    facts[to].placement = Placement::Merge;
                }
                idoms[to] = Some(idoms[to].map_or(node, |other| dominators.meet(other, node)));
            }
        }
        let links = regions.ids().filter_map(|node| Some((idoms[node as usize]? as usize, node)));
        let mut shape = Self { regions, children: Adjacency::new(count, links), dominators, facts };
        if fallthrough {
            shape.share_cases();
        }
        shape.assign_places();
        shape.find_guards();
        shape
    }

    /// The merges that follow the node's scope, in order.
    pub fn merges(&self, node: NodeId) -> impl DoubleEndedIterator<Item = NodeId> + '_ {
        self.children.of(node as usize).iter().copied().filter(|&child| self[child].placement.is_merge())
    }

    pub fn route(&self, from: NodeId, edge: Edge) -> Route {
        let to = match edge.to {
            Target::Node(to) => to,
            Target::Continue => return Route::LoopContinue,
            Target::Break => return Route::LoopBreak,
        };
        if !self[to].placement.is_merge() && self.dominators.parent(to) == Some(from) {
            Route::Enter(to)
        } else if self[to].switches < self.switches_in_arms(from) {
            Route::SwitchBreak(to)
        } else {
            Route::Fall(to)
        }
    }

    /// Whether any lane that takes `route` falls out of the arm.
    pub fn falls(&self, route: Route) -> bool {
        self.reach(route) > 0
    }

    /// Whether all lanes that take `route` fall at once.
    pub fn is_empty(&self, route: Route) -> bool {
        matches!(route, Route::Fall(_)) || matches!(route, Route::Enter(to) if self[to].is_idle)
    }

    /// Whether lanes bound beyond the switch fall out of `case`, along with any for the next case.
    pub fn falls_beyond(&self, case: NodeId) -> bool {
        self[case].reach == BEYOND
    }

    /// Whether the arm breaks from a switch, and is more than one block that does so.
    pub fn leads_to_break(&self, route: Route) -> bool {
        let Route::Enter(arm) = route else { return false };
        let is_lone_block = matches!(self.regions.node(arm).kind, NodeKind::Block(_))
            && self[arm].size == 1
            && self.regions.edges(arm).len() == 1;
        self[arm].breaks_to < self[arm].switches && !is_lone_block
    }

    fn reach(&self, route: Route) -> u32 {
        match route {
            Route::Enter(to) => self[to].reach,
            Route::Fall(to) => self[to].place,
            Route::SwitchBreak(_) | Route::LoopContinue | Route::LoopBreak => 0,
        }
    }

    fn switches_in_arms(&self, node: NodeId) -> u32 {
        self[node].switches + u32::from(self.regions.node(node).is_switch)
    }

    /// Turns a merge into a case if, its switch aside, just one other case leads to it.
    fn share_cases(&mut self) {
        let (regions, count) = (self.regions, self.facts.len());
        let edges = regions.ids().flat_map(|from| regions.successors(from).map(move |to| (to as usize, from)));
        let predecessors = Adjacency::new(count, edges);
        // The least dominator depth of a target of each node, and of a target of its subtree.
        let own = |node| regions.successors(node).map(|to| self.dominators.depth(to)).fold(u32::MAX, u32::min);
        let own: Vec<u32> = regions.ids().map(own).collect();
        let mut least = own.clone();
        for node in regions.ids().rev() {
            if let Some(parent) = self.dominators.parent(node) {
                least[parent as usize] = least[parent as usize].min(least[node as usize]);
            }
        }
        for switch in regions.ids().filter(|&node| regions.node(node).is_switch) {
            let depth = self.dominators.depth(switch);
            let mut merges: Vec<NodeId> = self.merges(switch).collect();
            let others = self.children.of(switch as usize).iter().filter(|&child| Some(child) != merges.last());
            if others.map(|&child| least[child as usize]).fold(own[switch as usize], u32::min) > depth {
                // No lane skips the last merge, so it is what follows the switch.
                merges.pop();
            }
            for merge in merges {
                let sources = predecessors.of(merge as usize);
                let [first, second, rest @ ..] = sources else { continue };
                let case_of = |source: &NodeId| self.dominators.ancestor(*source, depth + 1);
                let case = case_of(second);
                let is_free = !self[case].placement.is_merge() && self[case].falls_into.is_none();
                if *first == switch && is_free && rest.iter().all(|source| case_of(source) == case) {
                    self[case].falls_into = Some(merge);
                    self[merge].placement = Placement::SharedCase;
                }
            }
        }
    }

    /// Numbers the nodes of each region in the order of the nest.
    fn assign_places(&mut self) {
        for node in self.regions.ids().rev() {
            if let Some(parent) = self.dominators.parent(node) {
                self[parent].size += self[node].size;
            }
        }
        for node in self.regions.ids() {
            let mut place = self[node].place + 1;
            for (merges, switches) in [(false, self.switches_in_arms(node)), (true, self[node].switches)] {
                for &child in self.children.of(node as usize) {
                    let child = &mut self.facts[child as usize];
                    if child.placement.is_merge() == merges {
                        (child.place, child.switches) = (place, switches);
                        place += child.size;
                    }
                }
            }
        }
    }

    /// Follows the falling lanes from the inside out.
    fn find_guards(&mut self) {
        let regions = self.regions;
        for node in regions.ids().rev() {
            let (mut reach, mut breaks_to) = (0, u32::MAX);
            let mut all_fall = true;
            for &edge in regions.edges(node) {
                let route = self.route(node, edge);
                reach = reach.max(self.reach(route));
                all_fall &= self.is_empty(route);
                match route {
                    Route::Enter(arm) => breaks_to = breaks_to.min(self[arm].breaks_to),
                    Route::SwitchBreak(to) => {
                        // These lanes start to fall at the end of the outermost switch they leave.
                        let left = self.dominators.climb(node, |above| self[above].switches <= self[to].switches);
                        self[left].reach = self[left].reach.max(self[to].place);
                        breaks_to = breaks_to.min(self[to].switches);
                    }
                    _ => {}
                }
            }
            if regions.node(node).is_switch {
                reach = self.end_switch(node, breaks_to);
            }
            for &child in self.children.of(node as usize) {
                let child = &mut self.facts[child as usize];
                if child.placement.is_merge() {
                    if reach > child.place {
                        child.placement = Placement::GuardedMerge;
                    }
                    (reach, breaks_to) = (reach.max(child.reach), breaks_to.min(child.breaks_to));
                }
            }
            let facts = &mut self[node];
            facts.reach = if reach >= facts.place + facts.size { reach } else { 0 };
            facts.breaks_to = breaks_to;
            facts.is_idle = all_fall && regions.node(node).kind == NodeKind::Dispatch && !regions.node(node).is_switch;
        }
    }

    /// The reach of the lanes that fall from the end of a switch.
    fn end_switch(&mut self, switch: NodeId, breaks_to: u32) -> u32 {
        let facts = &mut self[switch];
        let (some_stay, some_leave) = (facts.reach > 0, breaks_to < facts.switches);
        facts.has_end = some_stay || some_leave;
        facts.breaks_again = some_leave && !some_stay;
        if some_stay && some_leave { BEYOND } else { facts.reach }
    }
}
