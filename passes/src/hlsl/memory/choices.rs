//! Splits a pointer that may lead into several roots into one pointer for each, and a number that says which is meant.
//!
//! ```llvm
//! %p = select i1 %c, ptr %a, ptr %b          %which = select i1 %c, i32 0, i32 1
//! store i32 %v, ptr %p                 =>    switch i32 %which: store to %a, or store to %b
//! ```

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use waveopt_ir::analysis::Cfg;
use waveopt_ir::{Editor, Inst, Op, Position, Type, Value};

use super::{access, direct_root, sources};
use crate::hlsl::Error;

/// Each access is written once for each root.
const MOST_ROOTS: usize = 8;

type Roots = SmallVec<[Value; 2]>;

/// The roots that each computed pointer may lead into.
struct Reach(FxHashMap<Value, Roots>);

impl Reach {
    fn of(&self, ed: &Editor<'_>, pointer: Value) -> Roots {
        self.0.get(&pointer).cloned().unwrap_or_else(|| direct_root(ed.cx, ed, pointer).into_iter().collect())
    }

    fn new(ed: &Editor<'_>, pointers: &[Inst]) -> Result<Reach, Error> {
        let mut reach = Reach(FxHashMap::default());
        let mut pending: Vec<Inst> = pointers.iter().rev().copied().collect();
        while let Some(inst) = pending.pop() {
            let mut roots = reach.of(ed, inst.into());
            let known = roots.len();
            for root in sources(ed.cx, ed, inst).into_iter().flat_map(|source| reach.of(ed, source)) {
                if !roots.contains(&root) {
                    roots.push(root);
                }
                if roots.len() > MOST_ROOTS {
                    let problem = format!("a pointer may lead into at most {MOST_ROOTS} variables or buffers");
                    return Err(Error::at(ed.cx, ed, inst, problem));
                }
            }
            if roots.len() > known {
                reach.0.insert(inst.into(), roots);
                pending.extend(ed.users(inst).filter(|&user| ed.cx.is_pointer(ed.ty(user))));
            }
        }
        Ok(reach)
    }
}

pub(super) fn split(ed: &mut Editor<'_>) -> Result<(), Error> {
    let cx = ed.cx;
    let all: Vec<Inst> = Cfg::new(ed).rpo().iter().flat_map(|&block| ed.insts(block)).collect();
    let mut pointers: Vec<Inst> = all.iter().copied().filter(|&inst| cx.is_pointer(ed.ty(inst))).collect();
    let reach = Reach::new(ed, &pointers)?;
    pointers.retain(|&inst| reach.of(ed, inst.into()).len() > 1);

    let mut numbers = FxHashMap::default();
    let mut number = |root: Value| {
        let next = numbers.len() as u32;
        Value::from(cx.const_i32(*numbers.entry(root).or_insert(next)))
    };
    // All are made before any is filled in, since phis look ahead.
    let (mut copies, mut tags) = (FxHashMap::default(), FxHashMap::<Value, Value>::default());
    for &inst in &pointers {
        for root in reach.of(ed, inst.into()) {
            copies.insert((Value::from(inst), root), ed.insert_copy(Position::Before(inst), inst));
        }
        let tag = match (ed.op(inst), ed.operands(inst).to_vec()) {
            (op @ (Op::Phi | Op::Select), operands) => ed.before(inst).typed(op, Type::I32, &operands).into(),
            (_, operands) => tags[&operands[0]],
        };
        tags.insert(inst.into(), tag);
    }
    for &inst in &pointers {
        let (operands, passed) = (ed.operands(inst).to_vec(), sources(cx, ed, inst));
        let is_passed = |value: Value| ed.op(inst) == Op::Phi && value.as_block().is_none() || passed.contains(&value);
        let places: Vec<(usize, Value)> = operands.into_iter().enumerate().filter(|at| is_passed(at.1)).collect();
        for (index, source) in places {
            let own = reach.of(ed, source);
            if own.is_empty() && !cx.is_undefined(source) {
                return Err(Error::at(cx, ed, inst, super::UNKNOWN_ROOT));
            }
            for root in reach.of(ed, inst.into()) {
                // Where the pointer leads elsewhere, this copy is not used.
                let copy = copies.get(&(source, root)).map(|&copy| Value::from(copy));
                let operand = copy.unwrap_or(if own[..] == [root] { source } else { root });
                ed.set_operand(copies[&(inst.into(), root)], index, operand);
            }
            if let (Op::Phi | Op::Select, Some(tag)) = (ed.op(inst), tags[&Value::from(inst)].as_inst()) {
                let fixed = || own.first().map_or(cx.const_i32(0).into(), |&root| number(root));
                ed.set_operand(tag, index, tags.get(&source).copied().unwrap_or_else(fixed));
            }
        }
    }
    // From the end, so that splitting a block moves few instructions.
    for &inst in all.iter().rev() {
        let Some((address, ..)) = access(cx, ed, inst) else { continue };
        let pointer = ed.operand(inst, address);
        let Some(&tag) = tags.get(&pointer) else { continue };
        let (head, rest) = (ed.block_of(inst), ed.split_block(inst, ""));
        if let Some(jump) = ed.terminator(head) {
            ed.erase(jump);
        }
        let (mut cases, mut results) = (Vec::new(), Vec::new());
        for root in reach.of(ed, pointer) {
            let block = ed.insert_block(Some(rest), "");
            let copy = ed.insert_copy(Position::End(block), inst);
            ed.set_operand(copy, address, copies[&(pointer, root)]);
            ed.at_end(block).br(rest);
            cases.push((number(root), block));
            results.push((Value::from(copy), block));
        }
        ed.at_end(head).switch(tag, cases[0].1, &cases[1..]);
        if ed.is_used(inst) {
            let ty = ed.ty(inst);
            let phi = ed.before(inst).phi(ty, &results);
            ed.take_name(phi, inst);
            ed.replace_all_uses(inst, phi);
        }
        ed.erase(inst);
    }
    for &inst in &pointers {
        if let Some(user) = ed.users(inst).find(|&user| !tags.contains_key(&Value::from(user))) {
            return Err(Error::at(cx, ed, user, super::UNKNOWN_ROOT));
        }
    }
    pointers.into_iter().for_each(|inst| ed.replace_and_erase(inst, cx.const_undef(ed.ty(inst))));
    Ok(())
}
