//! The rows that describe a work graph's node and its inputs and outputs.

use super::Builder;
use super::tables::Section;
use crate::dxil::container::shader::numbers;
use crate::dxil::{EntryPoint, entry_tag};
use crate::{Context, Global, Md};

/// The tags of a node's properties.
mod tag {
    pub const LAUNCH_TYPE: u32 = 13;
    pub const IS_PROGRAM_ENTRY: u32 = 14;
    pub const ID: u32 = 15;
    pub const ROOT_ARGUMENTS_INDEX: u32 = 16;
    pub const SHARED_INPUT: u32 = 17;
    pub const GRID: u32 = 18;
    pub const MOST_RECURSION: u32 = 19;
    pub const INPUTS: u32 = 20;
    pub const OUTPUTS: u32 = 21;
    pub const MOST_GRID: u32 = 22;
}

/// The tags of an input's or an output's properties, and then of its record type's.
mod port_tag {
    pub const TARGET: u32 = 0;
    pub const FLAGS: u32 = 1;
    pub const RECORD: u32 = 2;
    pub const MOST_RECORDS: u32 = 3;
    pub const SHARES_RECORDS_WITH: u32 = 4;
    pub const ARRAY_SIZE: u32 = 5;
    pub const SPARSE: u32 = 6;

    pub const RECORD_SIZE: u32 = 0;
    pub const RECORD_GRID: u32 = 1;
    pub const RECORD_ALIGNMENT: u32 = 2;
}

/// The kinds of row that hold a node's attributes.
#[derive(Clone, Copy)]
enum NodeAttribute {
    Id = 1,
    Threads,
    SharedInput,
    Grid,
    MostRecursion,
    RootArgumentsIndex,
    MostGrid,
}

/// The kinds of row that hold the attributes of an input or an output.
enum PortAttribute {
    Target = 1,
    MostRecords,
    SharesRecordsWith,
    RecordSize,
    RecordGrid,
    ArraySize,
    Sparse,
    RecordAlignment,
}

const IS_INPUT: u32 = 1;
const IS_OUTPUT: u32 = 2;
/// Set for a record, and clear for a node that takes records.
const RECORD_GRANULARITY: u32 = 0x60;

fn operands_of(cx: &Context, md: Option<Md>) -> &[Md] {
    md.and_then(Md::as_node).map_or(&[], |node| cx.node_operands(node))
}

/// A value of a list of tags and values.
fn tagged(cx: &Context, list: &[Md], wanted: u32) -> Option<Md> {
    list.as_chunks().0.iter().find(|[tag, _]| cx.md_uint(*tag) == Some(wanted.into())).map(|[_, value]| *value)
}

fn is_index(number: &u32) -> bool {
    *number as i32 >= 0
}

impl Builder<'_> {
    /// Returns the function's flags and the node's row.
    pub(super) fn add_node(&mut self, function: Global, entry: &EntryPoint) -> (u32, u32) {
        use NodeAttribute::*;
        let (cx, properties) = (self.shader.cx, &entry.properties);
        let mut rows = Vec::new();
        for (attribute, tag) in [
            (Id, tag::ID),
            (Threads, entry_tag::THREADS),
            (RootArgumentsIndex, tag::ROOT_ARGUMENTS_INDEX),
            (SharedInput, tag::SHARED_INPUT),
            (Grid, tag::GRID),
            (MostRecursion, tag::MOST_RECURSION),
            (MostGrid, tag::MOST_GRID),
        ] {
            let fields = properties.fields(cx, tag);
            let value = match attribute {
                Id | SharedInput => fields
                    .first()
                    .and_then(|&name| cx.md_str(name))
                    .filter(|name| !name.is_empty())
                    .map(|_| self.add_node_id(fields)),
                Threads | Grid | MostGrid => {
                    Some(numbers(cx, fields)).filter(|size| *size != [0; 3]).map(|size| self.tables.array(&size))
                }
                RootArgumentsIndex => properties.uint(cx, tag).filter(is_index),
                MostRecursion => properties.uint(cx, tag).filter(|&depth| depth != 0),
            };
            rows.extend(value.map(|value| self.tables.row(Section::NodeAttributes, &[attribute as u32, value])));
        }
        let attributes = self.tables.array(&rows);
        let [inputs, outputs] = [tag::INPUTS, tag::OUTPUTS].map(|tag| {
            let ports = properties.fields(cx, tag).iter().map(|&port| self.add_port(operands_of(cx, Some(port))));
            let ports: Vec<_> = ports.collect();
            self.tables.array(&ports)
        });
        let [launch_type, is_entry] =
            [tag::LAUNCH_TYPE, tag::IS_PROGRAM_ENTRY].map(|tag| properties.uint(cx, tag).unwrap_or(0));
        let row = [launch_type, self.groupshared_size(function), attributes, outputs, inputs];
        (is_entry.min(1), self.tables.row(Section::Nodes, &row))
    }

    /// `id` is a name and an index.
    fn add_node_id(&mut self, id: &[Md]) -> u32 {
        let cx = self.shader.cx;
        let name = self.tables.string(id.first().and_then(|name| name.as_string()).map_or(&[], |name| cx.bytes(name)));
        self.tables.row(Section::NodeIds, &[name, numbers::<2>(cx, id)[1]])
    }

    fn add_port(&mut self, port: &[Md]) -> u32 {
        use PortAttribute::*;
        let cx = self.shader.cx;
        let number = |list, tag| Some(cx.md_uint(tagged(cx, list, tag)?)? as u32);
        let nonzero = |list, tag| number(list, tag).filter(|&value| value != 0);
        let (flags, most_records) = (number(port, port_tag::FLAGS).unwrap_or(0), nonzero(port, port_tag::MOST_RECORDS));
        let mut attributes = Vec::new();
        if flags & (IS_OUTPUT | RECORD_GRANULARITY) == IS_OUTPUT {
            let shared =
                number(port, port_tag::SHARES_RECORDS_WITH).filter(is_index).filter(|_| most_records.is_none());
            attributes.extend([
                (Target, Some(self.add_node_id(operands_of(cx, tagged(cx, port, port_tag::TARGET))))),
                (ArraySize, number(port, port_tag::ARRAY_SIZE).or(Some(0))),
                (MostRecords, most_records),
                (SharesRecordsWith, shared),
                (Sparse, nonzero(port, port_tag::SPARSE)),
            ]);
        } else if flags & IS_INPUT != 0 {
            attributes.push((MostRecords, most_records));
        }
        let record = operands_of(cx, tagged(cx, port, port_tag::RECORD));
        if let size @ Some(_) = nonzero(record, port_tag::RECORD_SIZE) {
            let [offset, component_type, components] =
                numbers(cx, operands_of(cx, tagged(cx, record, port_tag::RECORD_GRID)));
            let grid = (component_type != 0).then_some(offset & 0xffff | (components & 3 | component_type << 2) << 16);
            attributes.extend([
                (RecordSize, size),
                (RecordGrid, grid),
                (RecordAlignment, nonzero(record, port_tag::RECORD_ALIGNMENT)),
            ]);
        }
        let row = |(attribute, value): (PortAttribute, Option<u32>)| {
            Some(self.tables.row(Section::NodePortAttributes, &[attribute as u32, value?]))
        };
        let rows: Vec<_> = attributes.into_iter().filter_map(row).collect();
        let attributes = self.tables.array(&rows);
        self.tables.row(Section::NodePorts, &[flags, attributes])
    }
}
