//! `scopenestinfo`: prints the nest in DXC's format.

use waveopt_ir::analysis::nest::{Event, Jump, Nest};
use waveopt_ir::{Block, Editor, text};

use super::names::BlockNames;
use crate::manager::{FunctionContext, Pass, PassError, PassInfo, PassResult};

pub const PASS: PassInfo =
    PassInfo::new("scopenestinfo", "Print the scopes that `scopenested` made", |_| Pass::function(run));

/// Deeper scopes are not indented further, so that the output stays linear in size.
const MOST_INDENTS: usize = 64;

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let nest = Nest::new(ed.cx, ed).map_err(|error| {
        let block = text::operand_text(ed.cx, ed, error.block);
        PassError::new(format!("the control flow is not scope-nested: block {block} {}", error.fault))
    })?;
    let mut out = Printer { text: "ScopeNestInfo:\n".to_owned(), depth: 0, names: BlockNames::new(ed) };
    out.open(None, "@TopLevel_Begin");
    let mut previous = None;
    for &event in nest.events() {
        // DXC ends every case with a break, whether or not a lane can get there.
        let ends_case = matches!(event, Event::Case(_) | Event::SwitchEnd(_));
        if ends_case && !matches!(previous, Some(Event::SwitchBegin(_) | Event::Jump(Jump::Fallthrough, _))) {
            out.line("@Switch_Break");
        }
        previous = Some(event);
        match event {
            Event::Block(block) | Event::Latch(block) => out.block(Some(block)),
            Event::IfBegin(block) => out.open(Some(block), "@If_Begin"),
            Event::SwitchBegin(block) => out.open(Some(block), "@Switch_Begin"),
            Event::LoopBegin(block) => out.open(Some(block), "@Loop_Begin"),
            Event::Else => out.divide("@If_Else"),
            Event::Case(_) => out.divide("@Switch_Case"),
            Event::IfEnd(block) => out.close("@If_End", block),
            Event::SwitchEnd(block) => out.close("@Switch_End", block),
            Event::LoopEnd(block) => out.close("@Loop_End", block),
            Event::Jump(jump, block) => {
                out.block(block);
                out.line(match jump {
                    Jump::SwitchBreak => "@Switch_Break",
                    Jump::Fallthrough => "@Switch_Fallthrough",
                    Jump::LoopBreak => "@Loop_Break",
                    Jump::LoopContinue => "@Loop_Continue",
                });
            }
        }
    }
    out.close("@TopLevel_End", None);
    pass.report.print(out.text);
    Ok(())
}

struct Printer<'a> {
    text: String,
    depth: usize,
    names: BlockNames<'a>,
}

impl Printer<'_> {
    fn line(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n("    ", self.depth.min(MOST_INDENTS)).chain([line, "\n"]));
    }

    fn block(&mut self, block: Option<Block>) {
        if let Some(block) = block {
            self.line(&self.names.of(block));
        }
    }

    fn open(&mut self, block: Option<Block>, event: &str) {
        self.block(block);
        self.line(event);
        self.depth += 1;
    }

    fn divide(&mut self, event: &str) {
        self.depth -= 1;
        self.open(None, event);
    }

    fn close(&mut self, event: &str, block: Option<Block>) {
        self.depth -= 1;
        self.line(event);
        self.block(block);
    }
}
