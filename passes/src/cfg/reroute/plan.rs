//! A new control-flow graph for a function, described before any instruction is touched.

use smallvec::SmallVec;
use waveopt_ir::Block;
use waveopt_ir::analysis::nest::BranchKind;

/// An index into [`Plan::steps`].
pub type StepId = u32;

/// Names an original block as the destination of a lane. Range tests rely on the order of labels.
pub type Label = u32;

/// Replaces each edge by a path through new helper blocks. A lane never runs an original block on the way.
#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// The steps in use, in the order of the text.
    pub layout: Vec<StepId>,
    /// The same steps, each helper after all its predecessors.
    pub flow: Vec<StepId>,
    /// Where a lane may note its destination. Only those that a test can see are written.
    pub choices: Vec<Choice>,
}

/// One block of the new graph.
pub struct Step {
    pub origin: Origin,
    pub kind: Option<BranchKind>,
    /// For an original block, one for each of its [`distinct_successors`], or a single one to replace them all.
    pub targets: SmallVec<[StepId; 2]>,
    /// How a helper with several targets picks one.
    pub test: Option<Box<Test>>,
}

#[derive(Clone, Copy)]
pub enum Origin {
    Original(Block),
    Helper(Helper),
    /// The helper before the loop with this header.
    Preheader(Block),
}

#[derive(Clone, Copy)]
pub enum Helper {
    /// The jump, the end or the guard that its kind says.
    Scope,
    /// A test of where the lanes that left a loop are bound.
    Dispatch,
    CycleGuard,
    CycleEdge,
}

impl Helper {
    /// The names of those that DXC also makes are DXC's.
    pub fn name(self, kind: Option<BranchKind>) -> &'static str {
        use BranchKind::*;
        match (self, kind) {
            (Self::CycleGuard, _) => "irr.guard",
            (Self::CycleEdge, _) => "irr.edge",
            (Self::Dispatch, Some(SwitchBegin | SwitchNoEnd)) => "dx.LoopExitHelperSwitch",
            (Self::Dispatch, _) => "dx.LoopExitHelperIf",
            (Self::Scope, Some(IfEnd)) => "dx.EndIfScope",
            (Self::Scope, Some(SwitchEnd)) => "dx.EndSwitchScope",
            (Self::Scope, Some(SwitchBreak)) => "dx.SwitchBreak",
            (Self::Scope, Some(SwitchFallthrough)) => "dx.SwitchFallthrough",
            (Self::Scope, Some(LoopExit)) => "dx.LoopExit",
            (Self::Scope, Some(LoopBreak)) => "dx.LoopExitHelper",
            (Self::Scope, Some(LoopContinue)) => "dx.LoopContinue",
            (Self::Scope, Some(LoopBackEdge)) => "dx.LoopLatch",
            (Self::Scope, _) => "dx.Guard",
        }
    }
}

pub enum Test {
    /// One label for each target but the last, which takes all other lanes.
    Equal(SmallVec<[Label; 2]>),
    /// Lower labels go to the first target.
    Below(Label),
}

/// Lanes that go from `at` to `toward` are bound for `label`.
pub struct Choice {
    pub at: StepId,
    pub toward: StepId,
    pub label: Label,
    /// The label for a false condition, where both edges of a conditional branch were joined into one.
    pub otherwise: Option<Label>,
}

impl Plan {
    /// Adds a step that has no place yet.
    pub fn add(&mut self, origin: Origin, kind: Option<BranchKind>, targets: &[StepId]) -> StepId {
        self.steps.push(Step { origin, kind, targets: SmallVec::from_slice(targets), test: None });
        self.steps.len() as StepId - 1
    }
}

impl std::ops::Index<StepId> for Plan {
    type Output = Step;

    fn index(&self, step: StepId) -> &Step {
        &self.steps[step as usize]
    }
}

impl std::ops::IndexMut<StepId> for Plan {
    fn index_mut(&mut self, step: StepId) -> &mut Step {
        &mut self.steps[step as usize]
    }
}

impl Step {
    pub fn set_test(&mut self, test: Test) {
        self.test = Some(Box::new(test));
    }

    pub fn is_helper(&self) -> bool {
        !matches!(self.origin, Origin::Original(_))
    }
}

/// Each of `successors` once, in order of first appearance.
pub fn distinct_successors(successors: &[Block]) -> SmallVec<[Block; 2]> {
    match *successors {
        [a, b] if a == b => SmallVec::from_slice(&[a]),
        [] | [_] | [_, _] => SmallVec::from_slice(successors),
        _ => {
            let mut seen = rustc_hash::FxHashSet::default();
            successors.iter().copied().filter(|&block| seen.insert(block)).collect()
        }
    }
}
