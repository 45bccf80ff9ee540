//! Writes a module as bitcode, in the blocks, order and abbreviations that DXC uses, since drivers are tested on those.

mod abbreviations;
mod body;
mod constants;
mod globals;
mod metadata;
mod numbering;
mod tables;

use numbering::Numbering;

use super::error::{Fault, WriteError, fault};
use super::records::{MODULE_VERSION, ModuleRecord, Operands, Record, block};
use super::stream::StreamWriter;
use crate::{Context, Global, Module};

/// Writes a valid module as DXIL's bitcode.
///
/// Anything that LLVM 3.7 cannot express is an error, but for two things that only promise: `poison` becomes `undef`,
/// and flags such as `disjoint` are left out.
pub fn write(module: &Module) -> Result<Vec<u8>, WriteError> {
    let cx = &module.cx;
    if !cx.typed_pointers() {
        return Err(
            fault!("it is current LLVM IR, and DXIL needs typed pointers: write text and run `llvm-as`").at("module")
        );
    }
    let out = Output { stream: StreamWriter::new(), operands: Operands::default() };
    let mut writer = Writer { cx, ids: Numbering::of(module)?, out };
    writer.out.stream.enter(block::MODULE, 3);
    writer.out.put(&ModuleRecord::Version { version: MODULE_VERSION });
    writer.out.stream.share(abbreviations::shared(writer.ids.type_width()));
    writer.attributes().and_then(|()| writer.types()).map_err(|fault| fault.at("module"))?;
    writer.globals()?;
    writer.constants(writer.ids.globals.len()).map_err(|fault| fault.at("module"))?;
    writer.metadata().map_err(|fault| fault.at("metadata"))?;
    writer.global_names();
    for body in module.bodies() {
        writer.body(body).map_err(|fault| fault.in_global(cx, body.function()))?;
    }
    writer.out.stream.exit();
    Ok(writer.out.stream.finish())
}

struct Writer<'a> {
    cx: &'a Context,
    ids: Numbering<'a>,
    out: Output,
}

struct Output {
    stream: StreamWriter,
    operands: Operands,
}

impl Output {
    #[inline]
    fn put(&mut self, record: &impl Record) {
        self.operands.numbers.clear();
        let code = record.encode(&mut self.operands);
        self.stream.record(code, &self.operands.numbers);
    }

    /// A block of these records, unless there are none.
    fn block(&mut self, id: u32, id_width: u32, records: impl IntoIterator<Item = impl Record>) {
        let mut records = records.into_iter().peekable();
        if records.peek().is_some() {
            self.stream.enter(id, id_width);
            records.for_each(|record| self.put(&record));
            self.stream.exit();
        }
    }
}

impl Fault {
    fn at(self, place: impl Into<String>) -> WriteError {
        WriteError { place: place.into(), cause: self.cause() }
    }

    fn in_global(self, cx: &Context, global: Global) -> WriteError {
        self.at(format!("@{}", cx.global_name(global).escape_debug()))
    }
}
