//! Builds a [`Nest`] by following the annotations, and rejects whatever is not one.

use super::{BranchKind, Event, Jump, Nest};
use crate::{Block, Body, Context, HandleMap, Op};

/// Why the annotations of a function form no nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a block {fault}")]
pub struct NestError {
    /// Where it was noticed.
    pub block: Block,
    /// What is wrong with that block.
    pub fault: NestFault,
}

/// What is wrong with a block. Each reads as the rest of a sentence about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum NestFault {
    #[error("has a `dx.BranchKind` that is not one integer from 0 to 14")]
    UnknownKind,
    #[error("branches several ways but has no `dx.BranchKind`; run `scopenested` first")]
    Unannotated,
    #[error("is marked {0:?}, which does not suit its terminator")]
    WrongTerminator(BranchKind),
    #[error("is reached a second time, and not as the end of a scope")]
    ReachedTwice,
    #[error("is marked {0:?}, but is not reached from directly within such a scope")]
    Misplaced(BranchKind),
    #[error("is marked {0:?}, but does not lead where that must")]
    WrongTarget(BranchKind),
    #[error("is a second {0:?} for one scope")]
    SecondEnd(BranchKind),
    #[error("begins a loop that has no back edge")]
    NoBackEdge,
    #[error("has a case that is fallen into from outside its other cases")]
    StrayFallthrough,
}

struct Scope {
    head: Block,
    /// The event that opened the current arm, case or body.
    opener: usize,
    end: Option<Block>,
    /// The innermost loop, and the innermost switch within it, as indices of scopes.
    around: Around,
    state: State,
}

#[derive(Clone, Copy, Default)]
struct Around {
    in_loop: Option<usize>,
    in_switch: Option<usize>,
}

enum State {
    If {
        otherwise: Option<Block>,
    },
    /// The cases yet to read that no other falls into, last first, and how many of the rest.
    Switch {
        cases: Vec<Block>,
        shared: usize,
    },
    Loop {
        header: Block,
        latch: Option<Block>,
    },
}

struct Reader<'a> {
    body: &'a Body,
    cx: &'a Context,
    nest: Nest,
    scopes: Vec<Scope>,
    seen: HandleMap<Block, bool>,
    /// The switch that a block is a case of.
    case_of: HandleMap<Block, Option<Block>>,
}

type Next = Result<Option<Block>, NestError>;

fn fail<T>(block: Block, fault: NestFault) -> Result<T, NestError> {
    Err(NestError { block, fault })
}

pub(super) fn read(cx: &Context, body: &Body) -> Result<Nest, NestError> {
    let nest = Nest { events: Vec::new(), closers: Vec::new() };
    let (seen, case_of) = (HandleMap::default(), HandleMap::default());
    let mut reader = Reader { body, cx, nest, scopes: Vec::new(), seen, case_of };
    let mut next = Some(body.entry());
    loop {
        next = match next {
            Some(block) => reader.visit(block)?,
            None if reader.scopes.is_empty() => return Ok(reader.nest),
            None => reader.finish_part()?,
        };
    }
}

impl Reader<'_> {
    /// A block's annotation, checked against its terminator.
    fn kind(&self, block: Block) -> Result<Option<BranchKind>, NestError> {
        use BranchKind::*;
        let Some(terminator) = self.body.terminator(block) else { return Ok(None) };
        let kind = BranchKind::of(self.cx, self.body, terminator).or_else(|_| fail(block, NestFault::UnknownKind))?;
        let (op, operands) = (self.body.op(terminator), self.body.operands(terminator));
        let goes_straight = op == Op::Br || self.successor(block).is_none();
        let suits = match kind {
            Some(IfBegin | IfNoEnd) => op == Op::CondBr && operands[1] != operands[2],
            Some(SwitchBegin | SwitchNoEnd) => op == Op::Switch,
            None | Some(IfEnd | SwitchEnd | LoopExit) => goes_straight,
            Some(_) => op == Op::Br,
        };
        if suits { Ok(kind) } else { fail(block, kind.map_or(NestFault::Unannotated, NestFault::WrongTerminator)) }
    }

    fn successor(&self, block: Block) -> Option<Block> {
        self.body.successors(block).next()
    }

    fn push(&mut self, event: Event) -> Result<(), NestError> {
        if let Some(block) = event.block()
            && std::mem::replace(&mut self.seen[block], true)
        {
            return fail(block, NestFault::ReachedTwice);
        }
        self.nest.events.push(event);
        self.nest.closers.push(0);
        Ok(())
    }

    /// Ends the current part of the innermost scope with `event`, which opens the next.
    fn turn(&mut self, event: Event) -> Result<(), NestError> {
        if let Some(scope) = self.scopes.last_mut() {
            let here = self.nest.events.len();
            self.nest.closers[std::mem::replace(&mut scope.opener, here)] = here as u32;
        }
        self.push(event)
    }

    fn around(&self) -> Around {
        self.scopes.last().map_or_else(Around::default, |scope| scope.around)
    }

    fn open(&mut self, event: Event, head: Block, state: State) -> Result<(), NestError> {
        let this = Some(self.scopes.len());
        let around = match state {
            State::If { .. } => self.around(),
            State::Switch { .. } => Around { in_switch: this, ..self.around() },
            State::Loop { .. } => Around { in_loop: this, in_switch: None },
        };
        self.scopes.push(Scope { head, opener: self.nest.events.len(), end: None, around, state });
        self.push(event)
    }

    /// Reads a block, and returns the next of its sequence.
    fn visit(&mut self, block: Block) -> Next {
        use BranchKind::*;
        let next = self.successor(block);
        let Some(kind) = self.kind(block)? else { return self.push(Event::Block(block)).map(|()| next) };
        match (kind, next) {
            (IfBegin | IfNoEnd, _) => {
                self.open(Event::IfBegin(block), block, State::If { otherwise: self.body.successors(block).nth(1) })?;
                return Ok(next);
            }
            (LoopBegin | LoopNoEnd, Some(header)) => {
                self.open(Event::LoopBegin(block), block, State::Loop { header, latch: None })?;
                return Ok(next);
            }
            (SwitchBegin | SwitchNoEnd, _) => self.open_switch(block)?,
            (SwitchFallthrough, Some(case)) => return self.fall_through(block, case),
            (SwitchBreak | LoopBreak | LoopContinue, Some(target)) => {
                let expected = [(SwitchBreak, SwitchEnd), (LoopBreak, LoopExit), (LoopContinue, LoopBackEdge)];
                match self.kind(target)? {
                    Some(reached) if expected.contains(&(kind, reached)) => {
                        self.arrive(target, reached, Some(block))?
                    }
                    _ => return fail(block, NestFault::WrongTarget(kind)),
                }
            }
            _ => self.arrive(block, kind, None)?,
        }
        Ok(None)
    }

    /// Notes that a sequence leads to an end, an exit or a latch, through the block `by` or directly.
    fn arrive(&mut self, block: Block, kind: BranchKind, by: Option<Block>) -> Result<(), NestError> {
        let (around, top, target) = (self.around(), self.scopes.len().checked_sub(1), self.successor(block));
        let (scope, jump) = match kind {
            BranchKind::IfEnd => (top.filter(|&top| matches!(self.scopes[top].state, State::If { .. })), None),
            BranchKind::SwitchEnd if by.is_none() && around.in_switch == top => (top, None),
            BranchKind::SwitchEnd => (around.in_switch, Some(Jump::SwitchBreak)),
            BranchKind::LoopExit => (around.in_loop, Some(Jump::LoopBreak)),
            _ => (around.in_loop, Some(Jump::LoopContinue)),
        };
        let Some(scope) = scope.map(|scope| &mut self.scopes[scope]) else {
            return fail(block, NestFault::Misplaced(kind));
        };
        let known = match &mut scope.state {
            State::Loop { header, latch } if kind == BranchKind::LoopBackEdge => {
                if target != Some(*header) {
                    return fail(block, NestFault::WrongTarget(kind));
                }
                latch
            }
            _ => &mut scope.end,
        };
        if *known.get_or_insert(block) != block {
            return fail(block, NestFault::SecondEnd(kind));
        }
        jump.map_or(Ok(()), |jump| self.push(Event::Jump(jump, by)))
    }

    fn open_switch(&mut self, head: Block) -> Result<(), NestError> {
        let (mut cases, mut shared) = (Vec::new(), 0);
        for case in self.body.successors(head) {
            if self.case_of[case].replace(head) == Some(head) {
                continue;
            }
            // An end can have any number of predecessors, and is never fallen into.
            let falls_in = |from| self.kind(from) == Ok(Some(BranchKind::SwitchFallthrough));
            if self.kind(case)? != Some(BranchKind::SwitchEnd) && self.body.predecessors(case).any(falls_in) {
                shared += 1;
            } else {
                cases.push(case);
            }
        }
        cases.reverse();
        self.open(Event::SwitchBegin(head), head, State::Switch { cases, shared })
    }

    fn fall_through(&mut self, block: Block, case: Block) -> Next {
        let Some(Scope { head, state: State::Switch { shared, .. }, .. }) = self.scopes.last_mut() else {
            return fail(block, NestFault::Misplaced(BranchKind::SwitchFallthrough));
        };
        if self.case_of[case] != Some(*head) || *shared == 0 {
            return fail(block, NestFault::WrongTarget(BranchKind::SwitchFallthrough));
        }
        *shared -= 1;
        self.push(Event::Jump(Jump::Fallthrough, Some(block)))?;
        self.turn(Event::Case(case)).map(|()| Some(case))
    }

    /// After a sequence has ended: starts the scope's next arm or case, or closes the scope.
    fn finish_part(&mut self) -> Next {
        let Some(Scope { head, end, state, .. }) = self.scopes.last_mut() else { return Ok(None) };
        let (head, end) = (*head, *end);
        match state {
            State::If { otherwise } => match otherwise.take() {
                Some(arm) if self.kind(arm)? == Some(BranchKind::IfEnd) => return Ok(Some(arm)),
                Some(arm) => return self.turn(Event::Else).map(|()| Some(arm)),
                None => self.turn(Event::IfEnd(end))?,
            },
            State::Switch { cases, shared } => match cases.pop() {
                Some(case) => return self.turn(Event::Case(case)).map(|()| Some(case)),
                None if *shared > 0 => return fail(head, NestFault::StrayFallthrough),
                None => self.turn(Event::SwitchEnd(end))?,
            },
            State::Loop { latch: None, .. } => return fail(head, NestFault::NoBackEdge),
            &mut State::Loop { latch: Some(latch), .. } => {
                self.turn(Event::Latch(latch))?;
                self.push(Event::LoopEnd(end))?;
            }
        }
        self.scopes.pop();
        Ok(end.and_then(|end| self.successor(end)))
    }
}
