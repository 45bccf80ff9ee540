//! Terminators and edges. An edge copies the phis' values, and counts the rounds of a cycle.

use super::Lowerer;
use crate::eval::{self, Row};
use crate::exec::code::{Step, Table};
use crate::exec::fault::Trap;
use crate::{BinaryOp, Block, Flags, HandleMap, IndexMap, Inst, Op};

impl Lowerer<'_> {
    /// A topological order that finishes each cycle, and otherwise takes the latest block that is ready.
    pub(super) fn other_ranks(&self) -> HandleMap<Block, u32> {
        let (body, cycles) = (self.body, &self.cycles);
        // Whichever block a cycle is entered at, its header stands for it.
        let forward = |from: Block| {
            body.successors(from)
                .flat_map(move |to| [Some(to), cycles.outermost_without(to, from).map(|cycle| cycles.header(cycle))])
                .flatten()
                .filter(move |&to| cycles.position(to) > cycles.position(from))
        };
        let (mut waiting, mut ranks) = (body.block_map(0u32), body.block_map(0));
        cycles.order().iter().flat_map(|&block| forward(block)).for_each(|to| waiting[to] += 1);
        let priority =
            |block| (cycles.block_depth(block) - u32::from(cycles.headed_by(block).is_some()), cycles.position(block));
        let mut ready = std::collections::BinaryHeap::from([(priority(body.entry()), body.entry())]);
        for rank in 0.. {
            let Some((_, block)) = ready.pop() else { break };
            ranks[block] = rank;
            for to in forward(block) {
                waiting[to] -= 1;
                ready.extend((waiting[to] == 0).then(|| (priority(to), to)));
            }
        }
        ranks
    }

    pub(super) fn place_label(&mut self, label: u32) {
        self.flush();
        self.labels[label as usize] = self.code.steps.len() as u32;
    }

    pub(super) fn resolve_labels(&mut self) {
        let resolve = |label: &mut u32| *label = self.labels[*label as usize];
        for step in &mut self.code.steps {
            match step {
                Step::Jump { target, .. } => resolve(target),
                Step::Branch { yes, no, .. } => [yes, no].into_iter().for_each(resolve),
                _ => {}
            }
        }
        for table in &mut self.code.tables {
            table.cases.iter_mut().map(|(_, target)| target).chain([&mut table.default]).for_each(resolve);
        }
    }

    pub(super) fn terminator(&mut self, inst: Inst) -> Result<(), Trap> {
        let (body, from) = (self.body, self.body.block_of(inst));
        let operands = body.operands(inst);
        // An edge with work to do gets a label of its own, and its steps follow the terminator.
        let mut labels = IndexMap::<Block, u32>::default();
        let successors: Vec<Block> = body.successors(from).collect();
        for &to in &successors {
            let is_plain =
                body.phis(to).next().is_none() && (self.live.is_none() || self.cycles.innermost(to).is_none());
            labels.entry(to).or_insert_with(|| {
                self.labels.extend((!is_plain).then_some(0));
                if is_plain { to.index() } else { self.labels.len() - 1 }.try_into().unwrap_or(u32::MAX)
            });
        }
        match body.op(inst) {
            Op::Ret => {
                let row = operands.first().map(|&value| self.row(value)).transpose()?;
                self.emit(row.map_or(Step::Return { first: 0, count: 0 }, |row| Step::Return {
                    first: row.start,
                    count: row.count,
                }));
            }
            Op::Br => return self.edge(from, successors[0], true),
            Op::Invoke(_) => {
                self.call(inst)?;
                return self.edge(from, successors[0], true);
            }
            Op::CondBr => {
                let condition = self.row(operands[0])?.start;
                self.emit(Step::Branch { condition, yes: labels[&successors[0]], no: labels[&successors[1]] });
            }
            Op::Switch => {
                let mut cases = Vec::new();
                for (value, to) in body.cases(inst) {
                    let bits = match value.as_const().map(|constant| self.tape.cx.const_kind(constant)) {
                        Some(&crate::ConstKind::Int(bits)) => bits,
                        _ => return Err(Trap::unsupported("a switch on more than 128 bits")),
                    };
                    cases.push((bits, labels[&to]));
                }
                let value = self.row(operands[0])?;
                self.switch(value, cases, labels[&successors[0]]);
            }
            Op::IndirectBr => {
                let cases = labels.iter().map(|(to, &label)| (to.index() as u128 + 1, label)).collect();
                let (address, elsewhere) = (self.row(operands[0])?, self.labels.len() as u32);
                self.labels.push(0);
                self.switch(address, cases, elsewhere);
                self.place_label(elsewhere);
                self.trap(Trap::undefined("a branch to a block that is not listed"));
            }
            Op::Unreachable => return Err(Trap::undefined("`unreachable` was reached")),
            op => return Err(Trap::unsupported(format!("`{}`", op.keyword()))),
        }
        for (to, label) in labels.into_iter().filter(|&(to, label)| label as usize != to.index()) {
            self.place_label(label);
            if let Err(trap) = self.edge(from, to, false) {
                self.trap(trap);
            }
        }
        Ok(())
    }

    fn switch(&mut self, value: Row, mut cases: Vec<(u128, u32)>, default: u32) {
        cases.sort_unstable();
        self.emit(Step::Switch { value: value.start, table: self.code.tables.len() as u32 });
        self.code.tables.push(Table { cases, default, is_wide: value.count > 1 });
    }

    /// `is_last` says that the next block's steps will follow these.
    fn edge(&mut self, from: Block, to: Block, is_last: bool) -> Result<(), Trap> {
        let mut moves = Vec::new();
        for phi in self.body.phis(to) {
            let value = self.body.incoming_from(phi, from).ok_or_else(|| Trap::undefined("a phi lacks this edge"))?;
            moves.push((self.row(phi)?, self.row(value)?));
        }
        // The phis take their values at once, so one that an earlier copy would overwrite is saved first.
        let mut written = std::collections::BTreeMap::new();
        for (target, source) in &mut moves {
            if written.range(..=source.start).next_back().is_some_and(|(_, &end)| source.start < end) {
                let saved = self.tape.row(source.ty)?;
                self.tape.copy(saved.start, source.start, source.count);
                *source = saved;
            }
            if target.count > 0 {
                written.insert(target.start, target.start + target.count);
            }
        }
        let first_move = self.code.moves.len() as u32;
        self.code.moves.extend(
            moves
                .into_iter()
                .flat_map(|(target, source)| (target.start..).zip(source.start..source.start + source.count)),
        );

        let mut around = self.cycles.innermost(to).filter(|_| self.live.is_some());
        while let Some(cycle) = around {
            let counter = self.code.cycles[cycle.index()].counter;
            if self.cycles.contains(cycle, from) {
                if self.cycles.header(cycle) == to {
                    let (op, flags) = (BinaryOp::Add, Flags::empty());
                    self.tape.steps.push(eval::Step::Integer(eval::Binary {
                        op,
                        flags,
                        ty: 64,
                        to: counter,
                        a: counter,
                        b: self.one,
                    }));
                }
                break;
            }
            self.code.moves.push((counter, self.zero));
            around = self.cycles.parent(cycle);
        }
        let moves = self.code.moves.len() as u32 - first_move;
        if moves > 0 || !(is_last && self.cycles.position(to) == self.cycles.position(from).map(|rank| rank + 1)) {
            self.emit(Step::Jump { target: to.index() as u32, first_move, moves });
        }
        Ok(())
    }
}
