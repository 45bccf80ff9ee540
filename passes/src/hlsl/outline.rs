//! The statements that hold a function's control flow, as a flat list.
//!
//! Every edge has a place of its own for the copies into phis. An arm that ends in a jump is the only one in braces,
//! so a row of early exits does not nest. A jump out of a loop from within a switch raises a flag that is tested after
//! the switch: `break` cannot say it, and FXC miscompiles `continue` there. A loop has one back edge, so that its
//! lanes meet again in each iteration.

use rustc_hash::FxHashMap;
use waveopt_ir::analysis::nest::{Event, Jump, Nest, Node, Sequence};
use waveopt_ir::text::global_text;
use waveopt_ir::{Block, Body, Context, Inst, Op, Value};

use super::Error;

/// DXC's parser takes 256 open brackets, and expressions need some.
const DEEPEST: usize = 200;

/// One statement, or the start or the end of one with braces.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Step {
    /// The instructions of a block.
    Code(Block),
    /// The copies on an edge.
    Copy(Block, Block),
    If {
        head: Block,
        negated: bool,
    },
    Else,
    /// With `is_wrapped`, several paths continue. The body is then a switch with no cases, and the latch follows it.
    Loop {
        latch: Block,
        is_wrapped: bool,
    },
    /// `raises` says which of the flags of [`Exit`] it needs. With only a default it is a loop that runs once.
    Switch {
        head: Block,
        raises: [bool; 2],
        has_cases: bool,
    },
    Case {
        head: Block,
        target: Block,
    },
    Jump(Exit),
    /// Raises a flag of the switch at this step.
    Raise(usize, Exit),
    IfRaised(usize, Exit),
    End,
    /// Ends a switch with no cases.
    EndOnce,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Exit {
    Break,
    Continue,
}

pub(super) struct Outline {
    pub steps: Vec<Step>,
    /// For each edge into a block with phis, each phi and the value that it takes.
    pub copies: FxHashMap<(Block, Block), Vec<(Inst, Value)>>,
}

enum Task<'a> {
    Run(Sequence<'a>),
    Step(Step),
    Block(Option<Block>),
    EndCase(bool),
    EndSwitch(usize),
    EndLoop,
}

struct Builder<'a> {
    body: &'a Body,
    outline: Outline,
    tasks: Vec<Task<'a>>,
    /// The steps of the open loops and switches.
    open: Vec<usize>,
    depth: usize,
}

impl Outline {
    pub fn new(cx: &Context, body: &Body) -> Result<Outline, Error> {
        let nest = Nest::new(cx, body).map_err(Error::new)?;
        let mut outline = Outline { steps: Vec::new(), copies: FxHashMap::default() };
        for (block, phi) in body.blocks().flat_map(|block| body.phis(block).map(move |phi| (block, phi))) {
            for (value, from) in body.incoming(phi).filter(|&(value, _)| value != phi && body.is_used(phi)) {
                let copies = outline.copies.entry((from, block)).or_default();
                if copies.last().is_none_or(|last| last.0 != phi) {
                    copies.push((phi, value));
                }
            }
        }
        let mut builder = Builder { body, outline, tasks: vec![Task::Run(nest.root())], open: Vec::new(), depth: 0 };
        while let Some(task) = builder.tasks.pop() {
            builder.perform(task);
            if builder.depth > DEEPEST {
                let name = global_text(cx, body.function());
                return Err(Error::new(format!(
                    "{name} nests more than {DEEPEST} scopes, which compilers cannot read"
                )));
            }
        }
        Ok(builder.outline)
    }
}

impl<'a> Builder<'a> {
    fn push(&mut self, step: Step) {
        match step {
            Step::Copy(from, to) if !self.outline.copies.contains_key(&(from, to)) => return,
            Step::End | Step::EndOnce => self.depth -= 1,
            Step::Code(_) | Step::Copy(..) | Step::Else | Step::Jump(_) | Step::Raise(..) => {}
            _ => self.depth += 1,
        }
        self.outline.steps.push(step);
    }

    fn then<const N: usize>(&mut self, tasks: [Task<'a>; N]) {
        self.tasks.extend(tasks.into_iter().rev());
    }

    fn only_successor(&self, block: Block) -> Option<Block> {
        let last = self.body.terminator(block).filter(|&last| self.body.op(last) == Op::Br)?;
        self.body.operand(last, 0).as_block()
    }

    fn block(&mut self, block: Option<Block>) {
        let Some(block) = block else { return };
        self.push(Step::Code(block));
        if let Some(next) = self.only_successor(block) {
            self.push(Step::Copy(block, next));
        }
    }

    fn is_idle(&self, block: Block) -> bool {
        self.body.first_non_phi(block) == self.body.terminator(block)
            && self.only_successor(block).is_some_and(|next| !self.outline.copies.contains_key(&(block, next)))
    }

    /// Whether control never reaches the end of a sequence.
    fn leaves(&self, sequence: Sequence<'_>) -> bool {
        sequence.events().last().is_some_and(|last| {
            matches!(last, Event::Jump(..)) || last.block().is_none_or(|at| self.body.successors(at).next().is_none())
        })
    }

    fn perform(&mut self, task: Task<'a>) {
        match task {
            Task::Run(sequence) => {
                if let Some((node, rest)) = sequence.split_first() {
                    self.tasks.push(Task::Run(rest));
                    self.node(node);
                }
            }
            Task::Step(step) => self.push(step),
            Task::Block(block) => self.block(block),
            Task::EndCase(leaves) => {
                let is_closed = matches!(self.outline.steps.last(), Some(Step::Jump(_)));
                if !(leaves && is_closed) {
                    self.push(Step::Jump(Exit::Break));
                }
            }
            Task::EndSwitch(at) => {
                let Step::Switch { raises, has_cases, .. } = self.outline.steps[at] else { return };
                self.open.pop();
                self.outline.steps.pop_if(|last| !has_cases && *last == Step::Jump(Exit::Break));
                self.push(if has_cases { Step::End } else { Step::EndOnce });
                for exit in [Exit::Break, Exit::Continue].into_iter().filter(|&exit| raises[exit as usize]) {
                    self.push(Step::IfRaised(at, exit));
                    self.leave_loop(exit);
                    self.push(Step::End);
                }
            }
            Task::EndLoop => {
                self.open.pop();
                self.outline.steps.pop_if(|last| *last == Step::Jump(Exit::Continue));
                self.push(Step::End);
            }
        }
    }

    fn leave_loop(&mut self, exit: Exit) {
        let at = *self.open.last().expect("the jump is in a loop");
        let is_body = at > 0 && matches!(self.outline.steps[at - 1], Step::Loop { is_wrapped: true, .. });
        if let Step::Switch { raises, .. } = &mut self.outline.steps[at] {
            if !is_body || exit == Exit::Break {
                raises[exit as usize] = true;
                self.push(Step::Raise(at, exit));
            }
            return self.push(Step::Jump(Exit::Break));
        }
        self.push(Step::Jump(exit));
    }

    fn node(&mut self, node: Node<'a>) {
        match node {
            Node::Block(block) => self.block(Some(block)),
            Node::Jump(jump, block) => {
                self.block(block);
                self.jump(jump);
            }
            Node::If { head, then, otherwise, end } => {
                self.push(Step::Code(head));
                self.tasks.push(Task::Block(end));
                self.branch(head, [then, otherwise]);
            }
            Node::Switch { head, cases, end } => {
                self.push(Step::Code(head));
                let (at, cases) = (self.outline.steps.len(), cases.iter().collect::<Vec<_>>());
                let has_cases = cases.len() > 1;
                self.open.push(at);
                self.push(Step::Switch { head, raises: [false; 2], has_cases });
                self.then([Task::EndSwitch(at), Task::Block(end)]);
                // The default comes first in a nest, and last in a source.
                for &(target, body) in cases.iter().take(1).chain(cases.iter().skip(1).rev()) {
                    self.tasks.extend(has_cases.then_some(Task::Step(Step::End)));
                    self.then([
                        Task::Step(Step::Copy(head, target)),
                        Task::Run(body),
                        Task::EndCase(self.leaves(body)),
                    ]);
                    self.tasks.extend(has_cases.then_some(Task::Step(Step::Case { head, target })));
                }
            }
            Node::Loop { preheader, body, latch, exit } => {
                self.block(Some(preheader));
                let is_wrapped = self.body.predecessors(latch).nth(1).is_some();
                self.open.push(self.outline.steps.len());
                self.push(Step::Loop { latch, is_wrapped });
                self.then([Task::EndLoop, Task::Block(exit)]);
                if is_wrapped {
                    let at = self.outline.steps.len();
                    self.open.push(at);
                    self.push(Step::Switch { head: latch, raises: [false; 2], has_cases: false });
                    self.then([Task::EndSwitch(at), Task::Block(Some(latch))]);
                }
                self.tasks.push(Task::Run(body));
            }
        }
    }

    fn jump(&mut self, jump: Jump) {
        match jump {
            Jump::SwitchBreak => self.push(Step::Jump(Exit::Break)),
            Jump::LoopBreak => self.leave_loop(Exit::Break),
            Jump::LoopContinue => {
                let innermost = self.open.iter().rev().find_map(|&at| match self.outline.steps[at] {
                    Step::Loop { latch, is_wrapped } => Some((!is_wrapped).then_some(latch)),
                    _ => None,
                });
                self.block(innermost.flatten());
                self.leave_loop(Exit::Continue);
            }
            Jump::Fallthrough => unreachable!("the function was nested afresh, with no fallthrough"),
        }
    }

    fn branch(&mut self, head: Block, arms: [Sequence<'a>; 2]) {
        let targets: smallvec::SmallVec<[Block; 2]> = self.body.successors(head).collect();
        let copy = |arm: usize| Task::Step(Step::Copy(head, targets[arm]));
        let is_empty = |arm: usize| {
            !self.outline.copies.contains_key(&(head, targets[arm]))
                && arms[arm].events().iter().all(|event| matches!(event, &Event::Block(block) if self.is_idle(block)))
        };
        // A `continue` that comes last is not written, so it is better left out of the braces.
        let cost = |arm: usize| {
            let continues = matches!(arms[arm].events().last(), Some(Event::Jump(Jump::LoopContinue, _)));
            arms[arm].events().len() + 3 * usize::from(continues)
        };
        let leaving = (0..2).filter(|&arm| self.leaves(arms[arm])).min_by_key(|&arm| cost(arm));
        let first = leaving.unwrap_or(usize::from(is_empty(0)));
        let (second, has_else) = (1 - first, leaving.is_none() && !is_empty(1 - first));
        self.push(Step::If { head, negated: first == 1 });
        if has_else {
            self.then([Task::Step(Step::Else), copy(second), Task::Run(arms[second]), Task::Step(Step::End)]);
        } else {
            self.then([Task::Step(Step::End), copy(second), Task::Run(arms[second])]);
        }
        self.then([copy(first), Task::Run(arms[first])]);
    }
}
