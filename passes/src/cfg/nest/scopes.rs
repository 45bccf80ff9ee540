//! Lays out the scopes of a [`Shape`], with the helper blocks and annotations that DXC's consumers expect.

use smallvec::{SmallVec, smallvec};
use waveopt_ir::analysis::nest::BranchKind;
use waveopt_ir::analysis::{Loop, Loops};

use super::regions::{Edge, NodeId, NodeKind};
use super::shape::{Placement, Route, Shape};
use crate::cfg::reroute::{Choice, Helper, Origin, Plan, StepId, Test};

/// The target of a jump that no lane takes.
const NOWHERE: StepId = StepId::MAX;

/// Where lanes go when they leave a node other than by a loop's break or continue.
#[derive(Clone, Copy)]
struct Exits {
    fall: StepId,
    switch_end: StepId,
}

enum Task {
    Visit(NodeId, Exits),
    Place(StepId),
}

#[derive(Clone, Copy)]
pub struct LoopSteps {
    pub latch: StepId,
    exit: StepId,
}

impl LoopSteps {
    pub fn exit(self) -> Option<StepId> {
        Some(self.exit).filter(|&exit| exit != NOWHERE)
    }
}

struct Scopes<'a> {
    shape: &'a Shape<'a>,
    plan: Plan,
    /// Blocks from this index on were made to fix an irreducible cycle.
    first_made: usize,
    loop_steps: Vec<LoopSteps>,
    /// What the node being visited consists of, in order.
    parts: Vec<Task>,
}

/// The plan, in which each node's step has the node's number, and the latch and exit of each loop.
pub fn lay_out(shape: &Shape<'_>, loops: &Loops, first_made: usize) -> (Plan, Vec<LoopSteps>) {
    let mut plan = Plan::default();
    plan.steps.reserve(2 * shape.regions.nodes.len());
    for node in &shape.regions.nodes {
        let origin = match node.kind {
            NodeKind::Block(block) => Origin::Original(block),
            NodeKind::Loop(id) => Origin::Preheader(loops.header(id)),
            NodeKind::Dispatch => Origin::Helper(Helper::Dispatch),
        };
        plan.add(origin, None, &[]);
    }
    let loop_steps = vec![LoopSteps { latch: NOWHERE, exit: NOWHERE }; loops.len()];
    let mut scopes = Scopes { shape, plan, first_made, loop_steps, parts: Vec::new() };
    let mut tasks = vec![Task::Visit(0, Exits { fall: NOWHERE, switch_end: NOWHERE })];
    while let Some(task) = tasks.pop() {
        match task {
            Task::Place(step) => scopes.plan.layout.push(step),
            Task::Visit(node, exits) => {
                scopes.visit(node, exits);
                tasks.extend(scopes.parts.drain(..).rev());
            }
        }
    }
    let Scopes { mut plan, loop_steps, .. } = scopes;
    plan.flow = plan.layout.clone();
    (plan, loop_steps)
}

impl Scopes<'_> {
    fn helper(&mut self, kind: BranchKind, to: StepId) -> StepId {
        self.plan.add(Origin::Helper(Helper::Scope), Some(kind), &[to])
    }

    /// A test that sends the lanes bound for `node` to `taken`.
    fn guard(&mut self, node: NodeId, taken: StepId, skipped: StepId) -> StepId {
        let guard = self.helper(BranchKind::IfBegin, taken);
        self.plan[guard].targets.push(skipped);
        self.plan[guard].set_test(Test::Equal(smallvec![self.shape.regions.node(node).label]));
        guard
    }

    fn place(&mut self, step: StepId) {
        if step != NOWHERE {
            self.parts.push(Task::Place(step));
        }
    }

    /// Lays out a node, its arms and then its merges.
    fn visit(&mut self, node: NodeId, mut exits: Exits) {
        let shape = self.shape;
        // Backward, since each merge needs to know what follows it.
        let mut tail: SmallVec<[Task; 3]> = SmallVec::new();
        for merge in shape.merges(node).rev() {
            if shape[merge].placement == Placement::GuardedMerge {
                let end = self.helper(BranchKind::IfEnd, exits.fall);
                exits.fall = self.guard(merge, merge, end);
                tail.extend([
                    Task::Place(end),
                    Task::Visit(merge, Exits { fall: end, ..exits }),
                    Task::Place(exits.fall),
                ]);
            } else {
                tail.push(Task::Visit(merge, exits));
                exits.fall = merge;
            }
        }
        self.place(node);
        let info = shape.regions.node(node);
        match (info.kind, shape.regions.edges(node)) {
            (NodeKind::Loop(id), _) => self.open_loop(node, node, id, exits),
            (_, []) => {}
            (_, &[edge]) => self.go_on(node, edge, exits),
            (_, &[first, second]) if !info.is_switch => self.open_if(node, [first, second], exits),
            (_, edges) => self.open_switch(node, edges, exits),
        }
        self.parts.extend(tail.into_iter().rev());
    }

    /// Lays out the arm that `edge` starts, and returns its first step.
    fn follow(&mut self, from: NodeId, edge: Edge, exits: Exits) -> StepId {
        let info = self.shape.regions.node(from);
        let around = || self.loop_steps[info.region.expect("only a loop's region breaks or continues").index()];
        let (jump, toward) = match self.shape.route(from, edge) {
            Route::Enter(arm) if self.shape[arm].is_idle => return exits.fall,
            Route::Enter(arm) => {
                self.parts.push(Task::Visit(arm, exits));
                return arm;
            }
            Route::Fall(_) => (None, exits.fall),
            Route::SwitchBreak(_) => (Some(BranchKind::SwitchBreak), exits.switch_end),
            Route::LoopContinue => (Some(BranchKind::LoopContinue), around().latch),
            Route::LoopBreak => (Some(BranchKind::LoopBreak), around().exit),
        };
        // A block that was made only to split an edge can make the jump itself.
        let is_spare = matches!(info.kind, NodeKind::Block(block) if block.index() >= self.first_made)
            && self.shape.regions.edges(from).len() == 1;
        if is_spare {
            self.plan[from].kind = jump;
        }
        let helper = jump.filter(|_| !is_spare).map(|kind| self.helper(kind, toward));
        self.parts.extend(helper.map(Task::Place));
        if matches!(info.kind, NodeKind::Block(_)) {
            self.plan.choices.push(Choice { at: helper.unwrap_or(from), toward, label: edge.label, otherwise: None });
        }
        helper.unwrap_or(toward)
    }

    /// A block with one successor, which serves as the preheader if that is a loop.
    fn go_on(&mut self, node: NodeId, edge: Edge, exits: Exits) {
        if let Route::Enter(next) = self.shape.route(node, edge)
            && let NodeKind::Loop(id) = self.shape.regions.node(next).kind
        {
            // A loop has one edge, so it is the dominator of no merge.
            return self.open_loop(node, next, id, exits);
        }
        self.plan[node].targets = smallvec![self.follow(node, edge, exits)];
    }

    fn open_loop(&mut self, preheader: StepId, node: NodeId, id: Loop, exits: Exits) {
        let header = node + 1;
        let latch = match self.shape.regions.latches[id.index()] {
            Some(block) => self.plan.add(Origin::Original(block), Some(BranchKind::LoopBackEdge), &[header]),
            None => self.helper(BranchKind::LoopBackEdge, header),
        };
        self.parts.push(Task::Visit(header, Exits { fall: NOWHERE, switch_end: NOWHERE }));
        self.place(latch);
        let mut exit = NOWHERE;
        if let &[edge] = self.shape.regions.edges(node) {
            exit = self.helper(BranchKind::LoopExit, NOWHERE);
            self.place(exit);
            self.plan[exit].targets[0] = self.follow(node, edge, exits);
        }
        self.loop_steps[id.index()] = LoopSteps { latch, exit };
        self.plan[preheader].targets = smallvec![header];
        self.plan[preheader].kind = Some(if exit == NOWHERE { BranchKind::LoopNoEnd } else { BranchKind::LoopBegin });
    }

    fn open_if(&mut self, node: NodeId, edges: [Edge; 2], exits: Exits) {
        let shape = self.shape;
        let routes = edges.map(|edge| shape.route(node, edge));
        if routes.iter().all(|&route| shape.is_empty(route)) {
            // Both ways lead to the same guard, which needs only to know the target.
            let [label, otherwise] = edges.map(|edge| edge.label);
            self.plan.choices.push(Choice { at: node, toward: exits.fall, label, otherwise: Some(otherwise) });
            self.plan[node].targets = smallvec![exits.fall];
            return;
        }
        // As in DXC, an arm that alone goes on to the end of the scope around is moved behind the if.
        let falls = routes.map(|route| shape.falls(route));
        let goes_on = if falls.contains(&true) { falls } else { routes.map(|route| shape.leads_to_break(route)) };
        let behind = (0..2).find(|&arm| goes_on[arm] && !goes_on[1 - arm] && !shape.is_empty(routes[arm]));
        let has_end = behind.is_some() || falls.contains(&true);
        let end = if has_end { self.helper(BranchKind::IfEnd, exits.fall) } else { NOWHERE };
        for arm in [0, 1] {
            let target =
                if behind == Some(arm) { end } else { self.follow(node, edges[arm], Exits { fall: end, ..exits }) };
            self.plan[node].targets.push(target);
        }
        self.place(end);
        if let Some(arm) = behind {
            self.plan[end].targets[0] = self.follow(node, edges[arm], exits);
        }
        self.begin(node, if has_end { BranchKind::IfBegin } else { BranchKind::IfNoEnd });
    }

    fn open_switch(&mut self, node: NodeId, edges: &[Edge], exits: Exits) {
        let shape = self.shape;
        let facts = shape[node];
        let again = if facts.breaks_again { self.helper(BranchKind::SwitchBreak, exits.switch_end) } else { NOWHERE };
        let after = if facts.breaks_again { again } else { exits.fall };
        let end = if facts.has_end { self.helper(BranchKind::SwitchEnd, after) } else { NOWHERE };
        for &edge in edges {
            let target = match shape.route(node, edge) {
                Route::Enter(case) if shape[case].placement == Placement::SharedCase => case,
                Route::Enter(case) => {
                    std::iter::successors(Some(case), |&case| shape[case].falls_into)
                        .for_each(|case| self.case(case, end));
                    case
                }
                _ => self.follow(node, edge, Exits { fall: NOWHERE, switch_end: end }),
            };
            self.plan[node].targets.push(target);
        }
        self.place(end);
        self.place(again);
        self.begin(node, if facts.has_end { BranchKind::SwitchBegin } else { BranchKind::SwitchNoEnd });
    }

    /// Lays out a case, and the break or fallthrough that lanes reach by falling out of it.
    fn case(&mut self, case: NodeId, switch_end: StepId) {
        let leave = self.shape.falls_beyond(case).then(|| self.helper(BranchKind::SwitchBreak, switch_end));
        let mut tail: SmallVec<[StepId; 4]> = leave.into_iter().collect();
        if let Some(next) = self.shape[case].falls_into {
            let through = self.helper(BranchKind::SwitchFallthrough, next);
            tail = match leave {
                Some(leave) => {
                    let end = self.helper(BranchKind::IfEnd, through);
                    smallvec![self.guard(next, end, leave), leave, end, through]
                }
                None => smallvec![through],
            };
        }
        self.parts.push(Task::Visit(case, Exits { fall: tail.first().copied().unwrap_or(NOWHERE), switch_end }));
        self.parts.extend(tail.into_iter().map(Task::Place));
    }

    /// Marks a node as the start of an if or a switch.
    fn begin(&mut self, node: NodeId, kind: BranchKind) {
        self.plan[node].kind = Some(kind);
        if let (NodeKind::Dispatch, [tested @ .., _]) =
            (self.shape.regions.node(node).kind, self.shape.regions.edges(node))
        {
            self.plan[node].set_test(Test::Equal(tested.iter().map(|edge| edge.label).collect()));
        }
    }
}
