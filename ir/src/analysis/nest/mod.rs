//! Control flow as nested if, switch and loop scopes, read from the `dx.BranchKind` annotations that the
//! `scopenested` pass writes.
//!
//! A [`Nest`] is a tree stored flat. [`Nest::events`] lists it in order, for consumers that keep their own stack;
//! [`Nest::root`] walks it as [`Node`]s. Every reachable block is in it exactly once, and any may hold phis and
//! other instructions, the helper blocks included. Nests can be as deep as a function is long, so do not recurse.

mod kind;
mod read;

pub use kind::BranchKind;
pub use read::{NestError, NestFault};

use crate::{Block, Body, Context};

/// The scopes of one function.
#[derive(Clone, Debug)]
pub struct Nest {
    events: Vec<Event>,
    /// For an event that begins a scope, an arm or a case, the index of the event that ends that part.
    closers: Vec<u32>,
}

/// One step of a walk over a [`Nest`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A block that leads to whatever comes next, or that ends the function.
    Block(Block),
    /// A block that ends in a conditional branch. Its true arm follows.
    IfBegin(Block),
    /// The false arm follows. Absent if that arm is empty.
    Else,
    /// Ends an if, with the block where its arms meet if any goes on.
    IfEnd(Option<Block>),
    /// A block that ends in a switch. A [`Event::Case`] follows.
    SwitchBegin(Block),
    /// Begins the body of all labels that lead to this block. Unless it ends in a jump, it then breaks.
    Case(Block),
    /// Ends a switch, with the block that its breaks lead to.
    SwitchEnd(Option<Block>),
    /// The preheader of a loop. The body follows, starting with the header, and always ends in a jump.
    LoopBegin(Block),
    /// The block that each continue leads to, and that leads to the header. [`Event::LoopEnd`] follows.
    Latch(Block),
    /// Ends a loop, with the block that its breaks lead to.
    LoopEnd(Option<Block>),
    /// A jump, with the block that makes it. `scopenested` always gives it one; DXC may use a bare edge.
    Jump(Jump, Option<Block>),
}

/// A way to leave the current sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    /// To the end of the innermost switch. No loop lies between.
    SwitchBreak,
    /// From the very end of a case to the next.
    Fallthrough,
    /// To the exit of the innermost loop. Switches may lie between.
    LoopBreak,
    /// To the latch of the innermost loop. Switches may lie between.
    LoopContinue,
}

impl Event {
    /// The block that this event runs, if any.
    pub fn block(self) -> Option<Block> {
        match self {
            Self::Block(block) | Self::IfBegin(block) | Self::SwitchBegin(block) => Some(block),
            Self::LoopBegin(block) | Self::Latch(block) => Some(block),
            Self::IfEnd(block) | Self::SwitchEnd(block) | Self::LoopEnd(block) | Self::Jump(_, block) => block,
            Self::Else | Self::Case(_) => None,
        }
    }
}

/// A statement of a [`Sequence`]. The fields mean what those of the matching [`Event`]s do.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the events document the fields")]
pub enum Node<'a> {
    Block(Block),
    Jump(Jump, Option<Block>),
    If { head: Block, then: Sequence<'a>, otherwise: Sequence<'a>, end: Option<Block> },
    Switch { head: Block, cases: Cases<'a>, end: Option<Block> },
    Loop { preheader: Block, body: Sequence<'a>, latch: Block, exit: Option<Block> },
}

/// Statements that run one after another.
#[derive(Clone, Copy, Debug)]
pub struct Sequence<'a> {
    nest: &'a Nest,
    start: usize,
    end: usize,
}

/// The cases of a switch: the default first, unless another falls into it, and each right after the one that
/// falls into it.
#[derive(Clone, Copy, Debug)]
pub struct Cases<'a> {
    nest: &'a Nest,
    first: usize,
}

impl Nest {
    /// Reads the annotations of `body`, and checks that they form a nest.
    pub fn new(cx: &Context, body: &Body) -> Result<Self, NestError> {
        read::read(cx, body)
    }

    /// The whole nest in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The function's top level.
    pub fn root(&self) -> Sequence<'_> {
        Sequence { nest: self, start: 0, end: self.events.len() }
    }

    /// What lies between the event at `opener` and the one that closes it.
    fn part(&self, opener: usize) -> Sequence<'_> {
        Sequence { nest: self, start: opener + 1, end: self.closers[opener] as usize }
    }

    /// The node that starts at an event, and the index of its last event.
    fn node(&self, first: usize) -> (Node<'_>, usize) {
        let part = self.part(first);
        match self.events[first] {
            Event::Block(block) => (Node::Block(block), first),
            Event::Jump(jump, block) => (Node::Jump(jump, block), first),
            Event::IfBegin(head) => {
                let has_else = self.events[part.end] == Event::Else;
                let otherwise = if has_else { self.part(part.end) } else { Sequence { start: part.end, ..part } };
                (Node::If { head, then: part, otherwise, end: self.events[otherwise.end].block() }, otherwise.end)
            }
            Event::SwitchBegin(head) => {
                let cases = Cases { nest: self, first: first + 1 };
                let last = cases.iter().last().map_or(first + 1, |(_, body)| body.end);
                (Node::Switch { head, cases, end: self.events[last].block() }, last)
            }
            Event::LoopBegin(preheader) => {
                let Event::Latch(latch) = self.events[part.end] else { unreachable!("a latch closes a loop's body") };
                (Node::Loop { preheader, body: part, latch, exit: self.events[part.end + 1].block() }, part.end + 1)
            }
            other => unreachable!("{other:?} lies within a node"),
        }
    }
}

impl<'a> Sequence<'a> {
    /// The statements.
    pub fn iter(self) -> impl Iterator<Item = Node<'a>> + Clone {
        let mut rest = self;
        std::iter::from_fn(move || rest.split_first().map(|(node, after)| (node, rest = after).0))
    }

    /// The first statement and those after it.
    pub fn split_first(self) -> Option<(Node<'a>, Self)> {
        let (node, last) = (!self.is_empty()).then(|| self.nest.node(self.start))?;
        Some((node, Self { start: last + 1, ..self }))
    }

    /// Whether there is no statement.
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// The events of these statements.
    pub fn events(self) -> &'a [Event] {
        &self.nest.events[self.start..self.end]
    }
}

impl<'a> Cases<'a> {
    /// The block that the labels of each case lead to, and its body.
    pub fn iter(self) -> impl Iterator<Item = (Block, Sequence<'a>)> + Clone {
        let case = move |at: usize| match self.nest.events[at] {
            Event::Case(target) => Some((target, self.nest.part(at))),
            _ => None,
        };
        std::iter::successors(case(self.first), move |(_, body)| case(body.end))
    }
}
