//! What it takes for an instruction to run earlier than it did.

use waveopt_ir::effects::Effect;
use waveopt_ir::{AttrListData, Body, Context, Editor, Flags, Inst, Op, SignatureData, Type, text};

use super::memory::Write;
use crate::util::place::Place;

/// Why an instruction stays where it is.
#[derive(Clone, Copy)]
pub enum Obstacle<'a> {
    Convergent,
    UniformOperand,
    MayTrap,
    Coherent,
    Clobbered(&'a Write),
}

impl Obstacle<'_> {
    /// What keeps an instruction with no side effect in its block, whatever surrounds it.
    pub fn of(effect: Effect) -> Option<Self> {
        if effect.intersects(Effect::CONVERGENT | Effect::NO_DUPLICATE) {
            Some(Self::Convergent)
        } else {
            effect.contains(Effect::UNIFORM_OPERAND).then_some(Self::UniformOperand)
        }
    }

    pub fn remark(self, cx: &Context, body: &Body, inst: Inst) -> String {
        let why = match self {
            Self::Convergent => "it is convergent, and other lanes would run it there".into(),
            Self::UniformOperand => "its index is only known to be uniform among the lanes that reach it".into(),
            Self::MayTrap => "it may trap, and is not sure to run".into(),
            Self::Coherent => "another thread may write the resource, which may be globallycoherent".into(),
            Self::Clobbered(Write { inst: Some(write), .. }) => {
                format!("`{}` may change what it reads", text::describe(cx, body, *write))
            }
            Self::Clobbered(Write { block, .. }) => {
                format!("a path to {} may change what it reads", text::operand_text(cx, body, *block))
            }
        };
        format!("`{}` is not hoisted: {why}", text::describe(cx, body, inst))
    }
}

/// Whether an instruction only computes or reads a value, so that another could stand for it.
#[inline]
pub fn is_value(body: &Body, inst: Inst, effect: Effect) -> bool {
    let data = body.inst(inst);
    !effect.has_side_effects()
        && effect.intersects(Effect::DEDUPLICATED | Effect::READS | Effect::CONVERGENT)
        && !data.op.is_terminator()
        && !data.flags.contains(Flags::MUST_TAIL)
        && data.ty != Type::VOID
        && data.ty != Type::TOKEN
}

/// Whether an instruction is harmless on a path that would not have run it.
pub fn can_speculate(cx: &Context, body: &Body, inst: Inst, effect: Effect) -> bool {
    let Op::Load(access) = body.op(inst) else { return effect.is_speculatable() };
    let align = access.align.unwrap_or_else(|| cx.abi_align(body.inst(inst).ty));
    Place::of(cx, body, inst).is_some_and(|place| place.is_dereferenceable(cx, body, align))
}

/// Drops the promises that a branch may have made true and whose breach is undefined behaviour, such as `noundef`.
/// Flags stay: breaking one gives poison, which only the instruction's old users see.
pub fn forget_guarded_promises(ed: &mut Editor<'_>, inst: Inst) {
    let (cx, data) = (ed.cx, *ed.inst(inst));
    ed.set_attachments(
        inst,
        cx.filter_attachments(data.attachments, |kind, _| kind.starts_with("dx.") || kind == "fpmath"),
    );
    if let Op::Call(signature) = data.op {
        let signature = cx.signature(signature);
        let attributes = cx.attr_list(signature.attributes);
        let bare = AttrListData { function: attributes.function, ..AttrListData::default() };
        if *attributes != bare {
            let attributes = cx.intern_attr_list(bare);
            ed.set_op(inst, Op::Call(cx.intern_signature(SignatureData { attributes, ..signature.clone() })));
        }
    }
}
