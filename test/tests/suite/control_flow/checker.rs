//! Judges a nest by DXC's contract alone. It shares nothing with the pass or with the library's reader: it pushes
//! the stack of open scopes along each edge, and demands that all edges into a block agree on it.

use std::collections::{BTreeSet, HashMap};

use waveopt_ir::analysis::Cfg;
use waveopt_ir::{Block, Body, Context, Module, Op};

const IF: u64 = 1;
const IF_END: u64 = 2;
const IF_NO_END: u64 = 3;
const SWITCH: u64 = 4;
const SWITCH_END: u64 = 5;
const SWITCH_NO_END: u64 = 6;
const SWITCH_BREAK: u64 = 7;
const LOOP: u64 = 8;
const LOOP_EXIT: u64 = 9;
const LOOP_NO_END: u64 = 10;
const LOOP_BREAK: u64 = 11;
const CONTINUE: u64 = 12;
const BACK_EDGE: u64 = 13;
const FALLTHROUGH: u64 = 14;

/// Panics unless every function is nested. Kind 14 is allowed only with `fallthrough`.
pub fn assert_nested(module: &Module, fallthrough: bool) {
    for body in module.bodies() {
        if let Err(fault) = check(&module.cx, body, fallthrough) {
            panic!("{fault}\n{}", waveopt_ir::text::print_function(module, body.function()));
        }
    }
}

pub fn check(cx: &Context, body: &Body, fallthrough: bool) -> Result<(), String> {
    let terminator = |block| body.terminator(block).unwrap();
    let kind = |block| {
        let node = cx.attachment(body.inst(terminator(block)).attachments, "dx.BranchKind");
        node.map_or(0, |node| cx.md_uint(cx.node_operands(node)[0]).unwrap())
    };
    let require =
        |holds: bool, block: Block, what: &str| holds.then_some(()).ok_or(format!("{}: {what}", body.name_str(block)));

    // The head of the innermost scope around each block. Following heads gives the whole stack.
    let mut around: HashMap<Block, Option<Block>> = HashMap::from([(body.entry(), None)]);
    let mut closes: HashMap<Block, Block> = HashMap::new();
    let mut closed = BTreeSet::new();
    let (mut work, mut forward) = (vec![body.entry()], Vec::new());
    while let Some(block) = work.pop() {
        let (own, op) = (kind(block), body.op(terminator(block)));
        let suits = match own {
            IF | IF_NO_END => op == Op::CondBr,
            SWITCH | SWITCH_NO_END => op == Op::Switch,
            0 => matches!(op, Op::Br | Op::Ret | Op::Unreachable | Op::Resume),
            _ => op == Op::Br && own <= BACK_EDGE + u64::from(fallthrough),
        };
        require(suits, block, "the kind does not suit the terminator")?;
        let opens = matches!(own, IF | IF_NO_END | SWITCH | SWITCH_NO_END | LOOP | LOOP_NO_END);
        let inside = if opens { Some(block) } else { around[&block] };
        let targets: BTreeSet<Block> = body.successors(block).collect();
        require(op != Op::CondBr || targets.len() == 2, block, "both arms are one block")?;
        for target in targets {
            if own == BACK_EDGE {
                require(inside.is_some_and(|head| body.successors(head).eq([target])), block, "not to its header")?;
                continue;
            }
            forward.push((block, target));
            let innermost = |kinds: &[u64]| {
                std::iter::successors(inside, |head| around[head]).find(|&head| kinds.contains(&kind(head)))
            };
            let (head, begins): (_, &[u64]) = match (own, kind(target)) {
                (SWITCH_BREAK, SWITCH_END) => (innermost(&[SWITCH, SWITCH_NO_END, LOOP, LOOP_NO_END]), &[SWITCH]),
                (LOOP_BREAK, LOOP_EXIT) => (innermost(&[LOOP, LOOP_NO_END]), &[LOOP]),
                (CONTINUE, BACK_EDGE) => (innermost(&[LOOP, LOOP_NO_END]), &[LOOP, LOOP_NO_END]),
                (SWITCH_BREAK | LOOP_BREAK | CONTINUE, _) | (_, SWITCH_END | LOOP_EXIT | BACK_EDGE) => (None, &[]),
                (_, IF_END) => (inside, &[IF]),
                _ => {
                    let is_case = inside.is_some_and(|head| {
                        matches!(kind(head), SWITCH | SWITCH_NO_END) && body.successors(head).any(|case| case == target)
                    });
                    require(own != FALLTHROUGH || is_case, block, "falls into no case of its switch")?;
                    let sources: BTreeSet<Block> = body.predecessors(target).collect();
                    let count = |wanted| sources.iter().filter(|&&source| kind(source) == wanted).count();
                    let extra = count(BACK_EDGE) + count(FALLTHROUGH);
                    require(extra <= 1 && sources.len() == 1 + extra, target, "a join that ends no scope")?;
                    work.extend(around.insert(target, inside).is_none().then_some(target));
                    continue;
                }
            };
            let head = head.filter(|&head| begins.contains(&kind(head)));
            let head = head.ok_or(format!("{}: jumps to no end of its own scope", body.name_str(block)))?;
            match closes.insert(target, head) {
                Some(other) => require(other == head, target, "ends two scopes")?,
                None => {
                    require(closed.insert((head, kind(target))), head, "has two ends")?;
                    around.insert(target, if kind(target) == BACK_EDGE { Some(head) } else { around[&head] });
                    work.push(target);
                }
            }
        }
    }
    for block in body.blocks() {
        require(around.contains_key(&block), block, "is not reached")?;
        let needs: &[u64] = match kind(block) {
            IF => &[IF_END],
            SWITCH => &[SWITCH_END],
            LOOP => &[LOOP_EXIT, BACK_EDGE],
            LOOP_NO_END => &[BACK_EDGE],
            _ => &[],
        };
        require(needs.iter().all(|&end| closed.contains(&(block, end))), block, "lacks its end")?;
    }
    require(!Cfg::from_edges(body.blocks().collect(), &forward).has_cycle(), body.entry(), "a cycle has no back edge")
}
