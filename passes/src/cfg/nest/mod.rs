//! `scopenested`: turns any CFG into nested if, switch and loop scopes, in linear size and without cloning.
//!
//! ```text
//! a: br %p, b, c          a; if (p) { b; taken = q } else { taken = true }
//! b: br %q, c, d    =>    if (taken) { c }
//! c: br d                 d
//! d: ret
//! ```
//!
//! Every original block appears once and stays in the loops it was in, so the lanes that run it together are the
//! same. Where DXC would clone a block, lanes note where they are bound and a guard tests it.
//!
//! [`regions`] removes the cycles, [`shape`] decides the nest and the guards, [`scopes`] lays out the blocks, and
//! [`super::reroute`] edits the function.

mod regions;
mod scopes;
mod shape;

use waveopt_ir::Editor;
use waveopt_ir::analysis::nest::{Event, Jump, Nest};

use super::check_terminator;
use super::fix_irreducible::make_reducible;
use super::reroute::{Budget, Carrier, LoopExits, Rerouted};
use crate::manager::{FunctionContext, FunctionPass, Pass, PassInfo, PassOption, PassResult};
use crate::util::edges::{move_loop_hint, remove_unreachable_blocks};
use regions::{NodeKind, Regions};
use shape::Shape;

pub const PASS: PassInfo =
    PassInfo::new("scopenested", "Nest control flow as if, switch and loop scopes, without cloning", |options| {
        Pass::function(ScopeNested { fallthrough: options.flag("fallthrough") })
    })
    .options(&[PassOption::flag("fallthrough", "Let a switch case fall into another instead of guarding it")]);

struct ScopeNested {
    fallthrough: bool,
}

impl FunctionPass for ScopeNested {
    fn run(&self, ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
        if self.is_nested(ed) {
            return Ok(());
        }
        let analyses = &mut *pass.analyses;
        remove_unreachable_blocks(ed, analyses);
        ed.blocks().try_for_each(|block| check_terminator(ed, block, "nest the control flow"))?;
        let (carrier, first_made) = (Carrier::of(ed), ed.block_capacity());
        let budget = Budget::new(ed, carrier);
        pass.report.count("cycles given one entry", make_reducible(ed, analyses, carrier)?);

        let (cfg, loops) = (analyses.cfg(ed), analyses.cycles(ed));
        let regions = Regions::new(ed, &cfg, &loops);
        let (plan, loop_steps) = scopes::lay_out(&Shape::new(&regions, self.fallthrough), &loops, first_made);
        let rerouted = Rerouted::new(ed, &plan, carrier);
        for id in loops.iter().rev() {
            move_loop_hint(ed, loops.latches(&cfg, id), rerouted.block(loop_steps[id.index()].latch));
        }
        let joins_exits = regions.nodes.iter().any(|node| node.kind == NodeKind::Dispatch);
        let exits = loop_steps.iter().map(|steps| steps.exit().map(|exit| rerouted.block(exit)));
        rerouted.mend_values(
            ed,
            analyses,
            budget,
            joins_exits.then(|| LoopExits { loops: &loops, exits: exits.collect() }),
        )?;
        pass.report.count("guards", plan.layout.iter().filter(|&&step| plan[step].test.is_some()).count());
        Ok(())
    }
}

impl ScopeNested {
    /// Whether the function is already as this pass would leave it, so that running it twice adds nothing.
    fn is_nested(&self, ed: &Editor<'_>) -> bool {
        let Ok(nest) = Nest::new(ed.cx, ed) else { return false };
        let is_ours = |event: &Event| match *event {
            Event::Jump(jump, block) => block.is_some() && (self.fallthrough || jump != Jump::Fallthrough),
            _ => true,
        };
        nest.events().iter().all(is_ours) && nest.events().iter().filter_map(|e| e.block()).count() == ed.block_count()
    }
}
