//! Copying the globals and bodies of all inputs into one module.

use waveopt_ir::dxil::{DxOp, GROUPSHARED, Metadata, Target, is_high_level, is_op_function};
use waveopt_ir::remap::Importer;
use waveopt_ir::text::type_text;
use waveopt_ir::{
    Comdat, Const, Context, Dialect, Global, GlobalData, GlobalKind, HandleMap, IndexMap, Linkage, Module, Symbol,
    Type, Variable,
};

use super::symbols::{self, Source, label};
use super::{Library, LinkError, metadata, resources};
use crate::generics::Tables;
use crate::util::globals::cast_address;

/// All the inputs as one library.
pub(super) struct Merged {
    pub module: Module,
    /// The resources and entry points, not yet written to the module.
    pub metadata: Metadata,
    /// The input that each global came from.
    pub origins: HandleMap<Global, usize>,
}

impl Merged {
    pub fn new(libraries: &[Library]) -> Result<Merged, LinkError> {
        let module = Module::new(common_context(libraries)?);
        let mut merged = Merged { module, metadata: Metadata::default(), origins: HandleMap::default() };
        let mut importers: Vec<_> = libraries.iter().map(|library| Importer::new(&library.module.cx)).collect();
        let mut problems = Vec::new();
        let copies = merged.declare(libraries, &mut importers, &mut problems)?;
        LinkError::from_all(problems)?;

        for (Source { library, global }, copy) in copies {
            let (importer, cx) = (&mut importers[library], &mut merged.module.cx);
            let (name, mut data) = (cx.global(copy).name, importer.definition(cx, global));
            // Only a local symbol or a second copy of a witness table loses its name.
            data.linkage = if name == data.name || data.linkage.is_local() { data.linkage } else { Linkage::Internal };
            *cx.global_mut(copy) = GlobalData { name, ..data };
            if let Some(body) = libraries[library].module.body(global) {
                let body = importer.body(cx, body, copy);
                merged.module.set_body(body);
            }
        }
        merged.append_lists(libraries, &mut importers)?;
        merged.metadata = metadata::merge(&mut merged.module.cx, libraries, &mut importers)?;
        Tables::merge(&mut merged.module).map_err(LinkError::new)?;
        Ok(merged)
    }

    /// Gives every global of every input its meaning, and lists those whose contents are to be copied.
    fn declare(
        &mut self,
        libraries: &[Library],
        importers: &mut [Importer<'_>],
        problems: &mut Vec<String>,
    ) -> Result<Vec<(Source, Global)>, LinkError> {
        let tables: Vec<_> = libraries.iter().map(|library| Tables::read(&library.module.cx)).collect();
        let providers = symbols::resolve(libraries, &tables, problems);
        let resource_owners = resources::owners(libraries)?;
        let owner = |source: Source| {
            let cx = &libraries[source.library].module.cx;
            let name = symbols::shared_name(cx, source.global).filter(|_| !is_op_function(cx, source.global));
            // Every definition of a witness table is copied, to be compared with the others of its identity.
            let is_table =
                tables[source.library].identity(source.global).is_some() && !cx.is_declaration(source.global);
            let provider = || name.filter(|_| !is_table).map(|name| providers[name]);
            resource_owners[source.library][source.global].or_else(provider).unwrap_or(source)
        };
        let all = libraries.iter().enumerate().flat_map(|(library, input)| {
            let cx = &input.module.cx;
            cx.globals()
                .filter(|&g| cx.global(g).linkage != Linkage::Appending)
                .map(move |global| Source { library, global })
        });

        // Shared names go first, so that a local global of the same name is the one to be renamed.
        let (mut owners, aliases): (Vec<_>, Vec<_>) = all.partition(|&source| owner(source) == source);
        owners.sort_by_key(|source| libraries[source.library].module.cx.global(source.global).linkage.is_local());
        let (cx, mut copies) = (&mut self.module.cx, Vec::new());
        let mut copy_of = vec![HandleMap::<Global, Option<Global>>::default(); libraries.len()];
        let mut places = HandleMap::<Global, (usize, usize)>::default();
        for source in owners {
            let mut data = importers[source.library].declaration(cx, source.global);
            let same = name_operation(cx, &mut data);
            let copy = same.unwrap_or_else(|| cx.add_global(data));
            if same.is_none() {
                copies.push((source, copy));
                (self.origins[copy], places[copy]) = (source.library, (source.library, source.global.index()));
            }
            copy_of[source.library][source.global] = Some(copy);
            importers[source.library].map_global(source.global, cx.address_of(copy));
        }
        cx.sort_globals_by_key(|global| places[global]);

        for source in aliases {
            let (input, owner) = (&libraries[source.library], owner(source));
            let from = &input.module.cx;
            let (importer, data) = (&mut importers[source.library], from.global(source.global));
            let wanted = importer.ty(cx, data.value_type);
            let Some(copy) = copy_of[owner.library][owner.global] else {
                let (name, other) = (label(from.global_name(source.global)), &libraries[owner.library].name);
                problems.push(format!("{name} is not the same kind of thing in {other} and in {}", input.name));
                continue;
            };
            let (mut address, found) = (cx.address_of(copy), cx.global(copy));
            let is_flattened = [found.address_space, data.address_space] == [GROUPSHARED; 2]
                && found.name.map(|name| cx.bytes(name)) != data.name.map(|name| from.bytes(name))
                && cx.alloc_size(found.value_type) == cx.alloc_size(wanted);
            // Before 6.6 a resource's global has its HLSL type, and from then on it holds a handle.
            if is_flattened || resource_owners[source.library][source.global].is_some() {
                address = cast_address(cx, address, wanted);
            } else if (found.value_type, found.address_space) != (wanted, data.address_space) {
                let shown = |cx: &Context, data: &GlobalData| describe_type(cx, data.value_type, data.address_space);
                let other = &libraries[owner.library];
                problems.push(format!(
                    "{} has conflicting types\n  in {}: {}\n  in {}: {}",
                    label(from.global_name(source.global)),
                    other.name,
                    shown(&other.module.cx, other.module.cx.global(owner.global)),
                    input.name,
                    shown(from, data),
                ));
            }
            importer.map_global(source.global, address);
        }
        Ok(copies)
    }

    /// Joins the arrays with appending linkage, such as `llvm.global_ctors`.
    fn append_lists(&mut self, libraries: &[Library], importers: &mut [Importer<'_>]) -> Result<(), LinkError> {
        let cx = &mut self.module.cx;
        let mut lists = IndexMap::<Option<Symbol>, (GlobalData, Type, &str, Vec<Const>)>::default();
        for (Library { name: file, module }, importer) in libraries.iter().zip(importers) {
            for global in module.cx.globals().filter(|&global| module.cx.global(global).linkage == Linkage::Appending) {
                let data = importer.definition(cx, global);
                let (Some((element, len)), Some(array)) = (cx.as_array(data.value_type), data.constants().next())
                else {
                    continue;
                };
                let list = lists.entry(data.name).or_insert((data, element, file, Vec::new()));
                if list.1 != element {
                    let name = label(module.cx.global_name(global));
                    return Err(LinkError(format!("{name} has other elements in {} than in {file}", list.2)));
                }
                list.3.extend((0..len).filter_map(|index| cx.const_element(array, index)));
            }
        }
        for (data, element, _, elements) in lists.into_values() {
            let value_type = cx.array_type(element, elements.len() as u64);
            let initializer = Some(cx.const_aggregate(value_type, &elements));
            let kind = GlobalKind::Variable(Variable { initializer, ..data.variable().cloned().unwrap_or_default() });
            cx.add_global(GlobalData { value_type, kind, ..data });
        }
        Ok(())
    }
}

/// A type with the fields of the structs that it names, which may be all that tells two apart.
fn describe_type(cx: &Context, ty: Type, address_space: u32) -> String {
    let (mut text, mut work, mut seen) = (type_text(cx, ty), vec![ty], waveopt_ir::IndexSet::default());
    if address_space != 0 {
        text += &format!(" in address space {address_space}");
    }
    while let Some(ty) = work.pop().filter(|_| seen.len() < 32) {
        if seen.insert(ty) {
            work.extend(cx.contained_types(ty).chain(cx.struct_body(ty)));
            text.extend(
                cx.struct_body(ty).map(|body| format!(", where {} = {}", type_text(cx, ty), type_text(cx, body))),
            );
        }
    }
    text
}

/// Finds the module's declaration of a DXIL operation. One that is overloaded on a struct first takes that struct's
/// name, which has changed if two inputs gave it different fields.
fn name_operation(cx: &Context, data: &mut GlobalData) -> Option<Global> {
    let class = cx.str(data.name?).strip_prefix("dx.op.")?.split('.').next()?;
    let is_on_struct = |op: &&DxOp| op.info().class == class && matches!(op.info().overloads, "u" | "o");
    if let Some(op) =
        DxOp::ALL.iter().find(is_on_struct).filter(|_| cx.typed_pointers() && !class.starts_with("linAlg"))
    {
        data.name = Some(cx.symbol(op.function_name(cx, &op.overloads_in(cx, data.value_type))));
    }
    cx.find_global(cx.bytes(data.name?)).filter(|&known| cx.global(known).value_type == data.value_type)
}

/// An empty context that suits all the inputs.
fn common_context(libraries: &[Library]) -> Result<Context, LinkError> {
    let first = libraries.first().ok_or_else(|| LinkError::new("there is nothing to link"))?;
    let find = |has: fn(&Context) -> bool| libraries.iter().find(|library| has(&library.module.cx)).unwrap_or(first);
    let (spoken, laid_out) = (find(|cx| cx.dialect != Dialect::Neutral), find(|cx| cx.layout().text().is_some()));
    let (dialect, typed_pointers) = (spoken.module.cx.dialect, spoken.module.cx.typed_pointers());
    let (triple, layout) = (find(|cx| cx.triple().is_some()), laid_out.module.cx.layout().text());
    let mut merged = Context::with_pointers(dialect, typed_pointers);
    merged.set_platform(triple.module.cx.triple(), layout).map_err(LinkError::new)?;

    for Library { name, module } in libraries {
        let (cx, target) = (&module.cx, Target::of(&module.cx));
        let differ = |other: &Library, what: &str| Err(LinkError(format!("{} and {name} {what}", other.name)));
        if target.stage.is_some() && !target.is_library() {
            return Err(LinkError(format!("{name} is a finished {target} shader; only libraries can be linked")));
        }
        if is_high_level(cx) {
            return Err(LinkError(format!("{name} is DXC's high-level IR; compile it to the end, without -fcgl")));
        }
        if cx.dialect != Dialect::Neutral && (cx.dialect, cx.typed_pointers()) != (dialect, typed_pointers) {
            return differ(spoken, "are in different dialects of LLVM IR");
        }
        if cx.triple().is_some() && cx.has_dxil_triple() != merged.has_dxil_triple() {
            return differ(triple, "are for different target triples");
        }
        if cx.layout().text().is_some_and(|own| Some(own) != layout) {
            let cause = if cx.has_dxil_triple() { "; was only one compiled with -enable-16bit-types?" } else { "" };
            return differ(laid_out, &format!("have different data layouts{cause}"));
        }
        let symbol = |symbol: Symbol| merged.symbol(cx.bytes(symbol));
        let comdats = cx
            .header
            .comdats
            .iter()
            .map(|(&name, comdat)| (symbol(name), Comdat { selection: symbol(comdat.selection) }));
        let (comdats, assembly): (Vec<_>, Vec<_>) =
            (comdats.collect(), cx.header.assembly.iter().copied().map(symbol).collect());
        merged.header.comdats.extend(comdats);
        merged.header.assembly.extend(assembly);
    }
    Ok(merged)
}
