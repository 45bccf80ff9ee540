//! Reads the module's own block: its globals, and the blocks that it holds.

use std::collections::VecDeque;

use super::body::read_body;
use super::constants::read_constants;
use super::metadata::read_metadata;
use super::types::{check_pointer, read_types};
use super::{Input, Tables, lookup, newer_bitcode};
use crate::bitcode::codes::*;
use crate::bitcode::error::{Result, ensure, fault};
use crate::bitcode::records::{MODULE_VERSION, Maybe, ModuleRecord, NameRecord, block};
use crate::bitcode::stream::Entry;
use crate::{Comdat, Context, Global, GlobalData, GlobalKind, Module, Symbol, UnnamedAddr, Variable};

pub(super) fn read_module(input: &mut Input<'_>, module: Module) -> Result<Module> {
    let mut reader = ModuleReader {
        module,
        tables: Tables::default(),
        platform: Default::default(),
        sections: Vec::new(),
        collectors: Vec::new(),
        comdats: Vec::new(),
        definitions: VecDeque::new(),
        held_constants: Vec::new(),
    };
    loop {
        match input.next()? {
            Entry::Record(code) => reader.record(input.decode(code, 0)?, input.stream.offset())?,
            Entry::Block(id) => reader.block(input, id)?,
            Entry::End => return reader.finish(input),
        }
    }
}

/// The constants that a global holds, which come after it in the file.
struct HeldConstants {
    offset: usize,
    global: Global,
    /// In the order of [`GlobalData::constants_mut`].
    ids: [Option<u32>; 3],
}

struct ModuleReader {
    module: Module,
    tables: Tables,
    /// The triple and the data layout.
    platform: [Option<String>; 2],
    sections: Vec<Symbol>,
    collectors: Vec<Symbol>,
    comdats: Vec<Symbol>,
    /// The functions whose bodies are still to come, in order.
    definitions: VecDeque<Global>,
    held_constants: Vec<HeldConstants>,
}

fn symbol_at(table: &[Symbol], id: Option<Maybe>, what: &str) -> Result<Option<Symbol>> {
    id.and_then(|Maybe(id)| id).map(|id| lookup(table, id, what)).transpose()
}

/// Sets what the records of all globals hold.
fn set_linking(data: &mut GlobalData, linkage: u32, rest: [Option<u32>; 3], unnamed_addr: Option<bool>) -> Result<()> {
    let [visibility, dll_storage, thread_local] = rest.map(Option::unwrap_or_default);
    data.linkage = LINKAGES.decode(linkage)?;
    data.visibility = VISIBILITIES.decode(visibility)?;
    data.dll_storage = DLL_STORAGE.decode(dll_storage)?;
    data.thread_local = THREAD_LOCAL.decode(thread_local)?;
    data.unnamed_addr = (unnamed_addr == Some(true)).then_some(UnnamedAddr::Everywhere);
    Ok(())
}

impl ModuleReader {
    fn block(&mut self, input: &mut Input<'_>, id: u32) -> Result<()> {
        let (cx, tables) = (&mut self.module.cx, &mut self.tables);
        match id {
            block::ATTRIBUTE_GROUPS | block::ATTRIBUTE_LISTS => tables.attributes.read(input, cx)?,
            block::TYPES => {
                ensure!(tables.types.is_empty(), "the module has two tables of types");
                tables.types = read_types(input, cx)?;
            }
            block::CONSTANTS => read_constants(input, cx, tables)?,
            block::METADATA => {
                for (name, nodes) in read_metadata(input, cx, tables)? {
                    cx.named_metadata.entry(name).or_default().extend(nodes);
                }
            }
            block::NAMES => read_names(input, cx, tables)?,
            block::FUNCTION => {
                let function = self.definitions.pop_front().ok_or_else(|| fault!("a body belongs to no function"))?;
                let (body, attachments) = read_body(input, cx, tables, function)?;
                cx.global_mut(function).attachments = attachments;
                self.module.set_body(body);
            }
            _ => input.stream.skip_block()?,
        }
        Ok(())
    }

    fn record(&mut self, record: ModuleRecord, offset: usize) -> Result<()> {
        let cx = &mut self.module.cx;
        match record {
            ModuleRecord::Version { version: MODULE_VERSION } => {}
            ModuleRecord::Version { version: 0 } => return Err(fault!("this bitcode is older than DXIL's LLVM 3.7")),
            ModuleRecord::Version { .. } => return Err(newer_bitcode("")),
            ModuleRecord::Triple { ref text } | ModuleRecord::DataLayout { ref text } => {
                let text = str::from_utf8(text).map_err(|_| fault!("the triple or the data layout is not text"))?;
                self.platform[usize::from(matches!(record, ModuleRecord::DataLayout { .. }))] = Some(text.to_owned());
                let [triple, layout] = &self.platform;
                cx.set_platform(triple.as_deref(), layout.as_deref()).map_err(|error| fault!("{error}"))?;
            }
            ModuleRecord::Assembly { text } => {
                let lines = text.strip_suffix(b"\n").unwrap_or(&text).split(|&byte| byte == b'\n');
                cx.header.assembly = lines.map(|line| cx.symbol(line)).collect();
            }
            ModuleRecord::Section { name } => self.sections.push(cx.symbol(name)),
            ModuleRecord::Collector { name } => self.collectors.push(cx.symbol(name)),
            ModuleRecord::Comdat { selection, name, .. } => {
                let (name, selection) = (cx.symbol(name), cx.symbol(COMDAT_SELECTIONS.decode(selection)?));
                cx.header.comdats.insert(name, Comdat { selection });
                self.comdats.push(name);
            }
            ModuleRecord::Variable { .. } | ModuleRecord::Function { .. } | ModuleRecord::Alias { .. } => {
                let (data, ids) = self.global(&record)?;
                check_pointer(data.value_type, data.address_space)?;
                let global = self.module.cx.add_global(data);
                self.tables.values.push(self.module.cx.address_of(global).into());
                self.held_constants.push(HeldConstants { offset, global, ids });
                if let ModuleRecord::Function { is_declaration: false, .. } = record {
                    self.definitions.push_back(global);
                }
            }
        }
        Ok(())
    }

    /// A global, with a stand-in for each constant that it holds, and the ids of those.
    fn global(&mut self, record: &ModuleRecord) -> Result<(GlobalData, [Option<u32>; 3])> {
        let cx = &self.module.cx;
        let stand_in = |id: Option<u32>| id.map(|_| cx.const_i32(0));
        let behind_pointer =
            |ty| cx.pointee(ty).zip(cx.address_space(ty)).ok_or_else(|| fault!("a global has no pointer type"));
        let place = |data: &mut GlobalData, align, section, comdat| {
            data.align = decode_align(align)?;
            data.section = symbol_at(&self.sections, Some(section), "section")?;
            data.comdat = symbol_at(&self.comdats, comdat, "comdat")?;
            Ok(())
        };
        match *record {
            ModuleRecord::Variable {
                ty,
                kind,
                initializer: Maybe(initializer),
                linkage,
                align,
                section,
                visibility,
                thread_local,
                unnamed_addr,
                externally_initialized,
                dll_storage,
                comdat,
            } => {
                let ty = self.tables.ty(ty)?;
                let (value_type, address_space) = if kind & 2 == 0 { behind_pointer(ty)? } else { (ty, kind >> 2) };
                ensure!(cx.as_function(value_type).is_none(), "a variable has a function's type");
                let variable = Variable {
                    constant: kind & 1 == 1,
                    externally_initialized: externally_initialized == Some(true),
                    initializer: stand_in(initializer),
                    ..Variable::default()
                };
                let mut data =
                    GlobalData { address_space, ..GlobalData::new(None, value_type, GlobalKind::Variable(variable)) };
                set_linking(&mut data, linkage, [visibility, dll_storage, thread_local], unnamed_addr)?;
                place(&mut data, align, section, comdat)?;
                Ok((data, [initializer, None, None]))
            }
            ModuleRecord::Function {
                ty,
                convention,
                linkage,
                attributes,
                align,
                section,
                visibility,
                collector,
                unnamed_addr,
                prologue,
                dll_storage,
                comdat,
                prefix,
                personality,
                ..
            } => {
                let ty = self.tables.ty(ty).map(|ty| cx.pointee(ty).unwrap_or(ty))?;
                let parameters =
                    cx.as_function(ty).ok_or_else(|| fault!("a function has no function type"))?.params.len();
                let ids = [prefix, prologue, personality].map(|id| id?.0);
                let [prefix, prologue, personality] = ids.map(stand_in);
                let function = crate::Function {
                    convention: decode_convention(cx, convention),
                    attributes: self.tables.attributes.list(cx, attributes, parameters)?,
                    gc: symbol_at(&self.collectors, collector, "garbage collector")?,
                    prefix,
                    prologue,
                    personality,
                };
                let mut data = GlobalData::new(None, ty, GlobalKind::Function(function));
                set_linking(&mut data, linkage, [Some(visibility), dll_storage, None], unnamed_addr)?;
                place(&mut data, align, section, comdat)?;
                Ok((data, ids))
            }
            ModuleRecord::Alias { ty, target, linkage, visibility, dll_storage, thread_local, unnamed_addr } => {
                let (value_type, address_space) = behind_pointer(self.tables.ty(ty)?)?;
                let mut data = GlobalData {
                    address_space,
                    ..GlobalData::new(None, value_type, GlobalKind::Alias(cx.const_i32(0)))
                };
                set_linking(&mut data, linkage, [visibility, dll_storage, thread_local], unnamed_addr)?;
                Ok((data, [Some(target), None, None]))
            }
            _ => unreachable!("only the records of globals come here"),
        }
    }

    fn finish(mut self, input: &mut Input<'_>) -> Result<Module> {
        if let Some(&function) = self.definitions.front() {
            return Err(fault!("the body of @{} is missing", self.module.cx.global_name(function)));
        }
        for HeldConstants { offset, global, ids } in self.held_constants {
            input.revisited = Some(offset);
            for (held, id) in self.module.cx.global_mut(global).constants_mut().zip(ids.into_iter().flatten()) {
                *held = self.tables.constant(id)?;
            }
            fit_blank_initializer(&mut self.module.cx, global);
        }
        Ok(self.module)
    }
}

/// DXC can change the type of a static resource and leave it an initializer of the old one, which its text never shows.
fn fit_blank_initializer(cx: &mut Context, global: Global) {
    let data = cx.global(global);
    let fitted = match data.variable().and_then(|variable| variable.initializer) {
        Some(value) if cx.const_type(value) == data.value_type => return,
        Some(value) if cx.is_zero(value) => cx.const_zero(data.value_type),
        Some(value) if cx.is_undefined(value) => cx.const_undef(data.value_type),
        _ => return,
    };
    cx.global_mut(global).constants_mut().for_each(|held| *held = fitted);
}

fn read_names(input: &mut Input<'_>, cx: &mut Context, tables: &Tables) -> Result<()> {
    while let Some(record) = input.next_record()? {
        let NameRecord::Value { id, name } = record else { return Err(fault!("a block is named outside a function")) };
        let global = cx.as_global(tables.constant(id)?).ok_or_else(|| fault!("constant {id} cannot have a name"))?;
        ensure!(cx.find_global(&name).is_none(), "two globals are named @{}", name.escape_ascii());
        cx.rename(global, (!name.is_empty()).then(|| cx.symbol(name)));
    }
    Ok(())
}
