//! Writes the module's metadata, and the names of the kinds of attachment.

use super::{Writer, abbreviations};
use crate::bitcode::debug_nodes::{LOCATION, LOCATION_SCOPE, Layout};
use crate::bitcode::error::{Result, ensure, fault};
use crate::bitcode::records::{Maybe, MetadataRecord, block};
use crate::{Md, Node};

impl Writer<'_> {
    pub(super) fn metadata(&mut self) -> Result<()> {
        let cx = self.cx;
        self.out.stream.enter(block::METADATA, 3);
        abbreviations::metadata().into_iter().for_each(|layout| self.out.stream.define(layout));
        let mut numbers = Vec::new();
        for &md in &self.ids.metadata {
            let record = match md {
                Md::String(text) => MetadataRecord::String { bytes: cx.bytes(text).into() },
                Md::Const(constant) => {
                    let (ty, id) = self.ids.typed_constant(constant);
                    MetadataRecord::Value { ty, id }
                }
                Md::Node(node) if cx.node(node).schema.is_some() => {
                    let layout = self.debug_node(node, &mut numbers)?;
                    if layout.code == LOCATION.code {
                        let scope = numbers[LOCATION_SCOPE].checked_sub(1);
                        numbers[LOCATION_SCOPE] = scope.ok_or_else(|| fault!("a !DILocation has no scope"))?;
                    }
                    self.out.stream.record(layout.code, &numbers);
                    continue;
                }
                Md::Node(node) => {
                    let operands = cx.node_operands(node).iter().map(|&operand| self.ids.md(operand)).collect();
                    if cx.node(node).distinct {
                        MetadataRecord::DistinctNode { operands }
                    } else {
                        MetadataRecord::Node { operands }
                    }
                }
                Md::Null | Md::Int(_) | Md::Word(_) => unreachable!("these get no number"),
            };
            self.out.put(&record);
        }
        for (&name, nodes) in &cx.named_metadata {
            let nodes = nodes.iter().map(|&node| self.ids.required_md(node)).collect::<Result<_>>()?;
            self.out.put(&MetadataRecord::Name { name: cx.bytes(name).into() });
            self.out.put(&MetadataRecord::NamedList { nodes });
        }
        self.out.stream.exit();
        let kinds =
            (0..).zip(&self.ids.kinds).map(|(id, &kind)| MetadataRecord::Kind { id, name: cx.bytes(kind).into() });
        self.out.block(block::METADATA, 3, kinds);
        Ok(())
    }

    fn debug_node(&self, node: Node, numbers: &mut Vec<u64>) -> Result<&'static Layout> {
        let layout = Layout::of(self.cx, node)?;
        layout.encode(self.cx, node, numbers, |md| self.ids.md(md).0.map_or(0, |id| u64::from(id) + 1))?;
        Ok(layout)
    }

    /// The line and column of an instruction's `!dbg`, then its scope and where it was inlined.
    pub(super) fn location(&self, node: Node, numbers: &mut Vec<u64>) -> Result<([u32; 2], [Maybe; 2])> {
        ensure!(self.debug_node(node, numbers)?.code == LOCATION.code, "an instruction's !dbg is not a !DILocation");
        let [line, column, scope, inlined_at] = [1, 2, 3, 4].map(|place| numbers[place] as u32);
        Ok(([line, column], [scope, inlined_at].map(|id| Maybe(id.checked_sub(1)))))
    }
}
