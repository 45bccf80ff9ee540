//! Writes the module's own records: its platform and its globals.

use super::Writer;
use crate::bitcode::codes::*;
use crate::bitcode::error::{Result, WriteError, ensure, fault};
use crate::bitcode::records::{Maybe, ModuleRecord, NameRecord, Text, block};
use crate::{Attachments, Const, Global, GlobalKind, IndexSet, Symbol, UnnamedAddr};

/// The names that globals refer to by number.
#[derive(Default)]
struct NameTables {
    comdats: IndexSet<Symbol>,
    sections: IndexSet<Symbol>,
    collectors: IndexSet<Symbol>,
}

fn number_in(table: &mut IndexSet<Symbol>, name: Option<Symbol>) -> Maybe {
    Maybe(name.map(|name| table.insert_full(name).0 as u32))
}

impl Writer<'_> {
    pub(super) fn globals(&mut self) -> Result<(), WriteError> {
        let (cx, mut tables) = (self.cx, NameTables::default());
        let record = |&global| self.global_record(global, &mut tables).map_err(|fault| fault.in_global(cx, global));
        let globals: Vec<_> = self.ids.globals.iter().map(record).collect::<Result<_, _>>()?;
        let text = |name| Text::from(cx.bytes(name));
        for name in tables.comdats {
            let kind = cx.header.comdats.get(&name).map_or("any", |comdat| cx.str(comdat.selection));
            let selection = COMDAT_SELECTIONS.encode(kind).map_err(|fault| fault.at(format!("${}", cx.str(name))))?;
            self.out.put(&ModuleRecord::Comdat { selection, length: cx.bytes(name).len() as u32, name: text(name) });
        }
        let assembly: Text =
            cx.header.assembly.iter().flat_map(|&line| cx.bytes(line).iter().chain(b"\n")).copied().collect();
        let header = [
            cx.triple().map(|triple| ModuleRecord::Triple { text: triple.as_bytes().into() }),
            cx.layout().text().map(|layout| ModuleRecord::DataLayout { text: layout.as_bytes().into() }),
            (!assembly.is_empty()).then_some(ModuleRecord::Assembly { text: assembly }),
        ];
        let sections = tables.sections.into_iter().map(|name| ModuleRecord::Section { name: text(name) });
        let collectors = tables.collectors.into_iter().map(|name| ModuleRecord::Collector { name: text(name) });
        header
            .into_iter()
            .flatten()
            .chain(sections)
            .chain(collectors)
            .chain(globals)
            .for_each(|record| self.out.put(&record));
        Ok(())
    }

    fn global_record(&self, global: Global, tables: &mut NameTables) -> Result<ModuleRecord> {
        let (cx, ids, data) = (self.cx, &self.ids, self.cx.global(global));
        let has_body = data.function().is_some() && !cx.is_declaration(global);
        ensure!(has_body || data.attachments == Attachments::EMPTY, "in DXIL only a defined function has attachments");
        ensure!(data.partition.is_none(), "DXIL has no partitions");
        let (ty, linkage) = (ids.ty(data.value_type), LINKAGES.encode(data.linkage)?);
        let (align, section) = (encode_align(data.align)?, number_in(&mut tables.sections, data.section));
        let visibility = VISIBILITIES.encode(data.visibility)?;
        let dll_storage = Some(DLL_STORAGE.encode(data.dll_storage)?);
        let thread_local = Some(THREAD_LOCAL.encode(data.thread_local)?);
        let unnamed_addr = Some(data.unnamed_addr == Some(UnnamedAddr::Everywhere));
        let comdat = Some(number_in(&mut tables.comdats, data.comdat));
        let held = |constant: Option<Const>| Maybe(constant.map(|constant| ids.constant(constant)));
        Ok(match &data.kind {
            GlobalKind::Variable(variable) => {
                ensure!(
                    variable.attributes.is_none() && variable.extras.is_empty(),
                    "in DXIL a variable has no attributes"
                );
                ModuleRecord::Variable {
                    ty,
                    kind: data.address_space << 2 | 2 | u32::from(variable.constant),
                    initializer: held(variable.initializer),
                    linkage,
                    align,
                    section,
                    visibility: Some(visibility),
                    thread_local,
                    unnamed_addr,
                    externally_initialized: Some(variable.externally_initialized),
                    dll_storage,
                    comdat,
                }
            }
            GlobalKind::Function(function) => {
                ensure!(data.address_space == 0, "in DXIL a function has no address space");
                ModuleRecord::Function {
                    ty,
                    convention: encode_convention(cx, function.convention)?,
                    is_declaration: !has_body,
                    linkage,
                    attributes: ids.attributes(function.attributes),
                    align,
                    section,
                    visibility,
                    collector: Some(number_in(&mut tables.collectors, function.gc)),
                    unnamed_addr,
                    prologue: Some(held(function.prologue)),
                    dll_storage,
                    comdat,
                    prefix: Some(held(function.prefix)),
                    personality: Some(held(function.personality)),
                }
            }
            &GlobalKind::Alias(target) => ModuleRecord::Alias {
                ty: ids.ty(cx.const_type(cx.address_of(global))),
                target: ids.constant(target),
                linkage,
                visibility: Some(visibility),
                dll_storage,
                thread_local,
                unnamed_addr,
            },
            GlobalKind::IFunc(_) => return Err(fault!("DXIL has no `ifunc`")),
        })
    }

    pub(super) fn global_names(&mut self) {
        let cx = self.cx;
        let name = |(id, &global)| Some(NameRecord::Value { id, name: cx.bytes(cx.global(global).name?).into() });
        self.out.block(block::NAMES, 4, (0..).zip(&self.ids.globals).filter_map(name));
    }
}
