//! The `dx.BranchKind` annotation.

use crate::{Body, Context, Inst, Node};

/// The part that a block plays in a nest. The numbers are a stored format: 1 to 13 are DXC's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BranchKind {
    /// A conditional branch.
    IfBegin = 1,
    /// Where the arms of an if meet.
    IfEnd = 2,
    /// A conditional branch whose arms never meet.
    IfNoEnd = 3,
    /// A switch.
    SwitchBegin = 4,
    /// Where the breaks of a switch lead.
    SwitchEnd = 5,
    /// A switch that no case breaks from.
    SwitchNoEnd = 6,
    /// A jump to the end of the innermost switch.
    SwitchBreak = 7,
    /// The preheader of a loop.
    LoopBegin = 8,
    /// Where the breaks of a loop lead.
    LoopExit = 9,
    /// The preheader of a loop without an exit.
    LoopNoEnd = 10,
    /// A jump to the exit of the innermost loop.
    LoopBreak = 11,
    /// A jump to the latch of the innermost loop.
    LoopContinue = 12,
    /// The latch.
    LoopBackEdge = 13,
    /// A jump from the end of a case to the start of another.
    SwitchFallthrough = 14,
}

impl BranchKind {
    /// The kind of attachment that holds the annotation, on a block's terminator.
    pub const ATTACHMENT: &str = "dx.BranchKind";

    /// Every kind, in the order of their numbers.
    pub const ALL: [Self; 14] = {
        use BranchKind::*;
        [
            IfBegin,
            IfEnd,
            IfNoEnd,
            SwitchBegin,
            SwitchEnd,
            SwitchNoEnd,
            SwitchBreak,
            LoopBegin,
            LoopExit,
            LoopNoEnd,
            LoopBreak,
            LoopContinue,
            LoopBackEdge,
            SwitchFallthrough,
        ]
    };

    /// The annotation's node.
    pub fn node(self, cx: &Context) -> Node {
        cx.tuple(&[cx.const_i32(self as u32).into()])
    }

    /// The annotation of a terminator. As in DXC, zero counts as none. A node that is no kind is the error.
    pub fn of(cx: &Context, body: &Body, terminator: Inst) -> Result<Option<Self>, Node> {
        let Some(node) = cx.attachment(body.inst(terminator).attachments, Self::ATTACHMENT) else { return Ok(None) };
        let &[number] = cx.node_operands(node) else { return Err(node) };
        match cx.md_uint(number) {
            Some(0) => Ok(None),
            number => Self::ALL.into_iter().find(|&kind| Some(kind as u64) == number).map(Some).ok_or(node),
        }
    }
}
