//! Which global of which input each name stands for.

use waveopt_ir::dxil::{GROUPSHARED, plain_name};
use waveopt_ir::{Context, Global, IndexMap, IndexSet, Linkage};

use super::Library;
use crate::generics::Tables;

/// A global of one input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Source {
    pub library: usize,
    pub global: Global,
}

/// How firmly a global claims its name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Declaration,
    Spare,
    Weak,
    Strong,
}

fn claim(cx: &Context, tables: &Tables, global: Global) -> Claim {
    match cx.global(global).linkage {
        _ if cx.is_declaration(global) => Claim::Declaration,
        _ if tables.identity(global).is_some() => Claim::Weak,
        Linkage::AvailableExternally => Claim::Spare,
        // Every library that emulates `IsHelperLane` defines this variable, for all to share.
        Linkage::External if cx.global_name(global) == "dx.ishelper" => Claim::Weak,
        // So it is with a groupshared variable from a common header, which has no contents to disagree on.
        Linkage::External if cx.global(global).address_space == GROUPSHARED => Claim::Weak,
        Linkage::External => Claim::Strong,
        _ => Claim::Weak,
    }
}

/// How a message names a symbol: as in the source, and as in the IR if that differs.
pub(super) fn label(name: &str) -> String {
    match plain_name(name) {
        plain if plain == name => format!("`{}`", name.escape_debug()),
        plain => format!("`{}` ({})", plain.escape_debug(), name[1..].escape_debug()),
    }
}

/// The name under which inputs share a global, unless it is local.
///
/// Before shader model 6.9, a groupshared variable is stored as a flat array of scalars with `.v` and `.1dim` after its
/// name. The bytes are laid out as before, so it is the same variable.
pub(super) fn shared_name(cx: &Context, global: Global) -> Option<&[u8]> {
    let data = cx.global(global);
    let mut name = cx.bytes(data.name.filter(|_| !data.linkage.is_local())?);
    while data.address_space == GROUPSHARED
        && let Some(stem) = name.strip_suffix(b".1dim").or(name.strip_suffix(b".v"))
    {
        name = stem;
    }
    Some(name)
}

/// Reports each groupshared variable that one input keeps whole and another has split into `NAME.0`, `NAME.1` and so on.
fn report_split_variables(libraries: &[Library], providers: &IndexMap<&[u8], Source>, problems: &mut Vec<String>) {
    let mut reported = IndexSet::default();
    for (name, part) in providers {
        let split = &libraries[part.library];
        if split.module.cx.global(part.global).address_space != GROUPSHARED {
            continue;
        }
        let stems = (0..name.len()).filter(|&end| name[end] == b'.').map(|end| &name[..end]);
        for (stem, whole) in stems.filter_map(|stem| Some((stem, providers.get(stem)?))) {
            let is_shared = libraries[whole.library].module.cx.global(whole.global).address_space == GROUPSHARED;
            let is_part = name[stem.len()..].iter().all(|byte| b".0123456789".contains(byte));
            if is_shared && is_part && whole.library != part.library && reported.insert(stem) {
                problems.push(format!(
                    "the groupshared variable {} is whole in {}, but split into parts in {}; compile both for one shader model",
                    label(&String::from_utf8_lossy(stem)),
                    libraries[whole.library].name,
                    split.name,
                ));
            }
        }
    }
}

/// For each name that inputs can share, the global that provides it: the firmest, and the first among equals.
/// Two firm definitions add to `problems`.
pub(super) fn resolve<'l>(
    libraries: &'l [Library],
    tables: &[Tables],
    problems: &mut Vec<String>,
) -> IndexMap<&'l [u8], Source> {
    let mut providers = IndexMap::<&[u8], Source>::default();
    for (library, Library { name: file, module }) in libraries.iter().enumerate() {
        let cx = &module.cx;
        for global in cx.globals() {
            let Some(name) = shared_name(cx, global) else { continue };
            let provider = providers.entry(name).or_insert(Source { library, global });
            let other = &libraries[provider.library];
            match (
                claim(&other.module.cx, &tables[provider.library], provider.global),
                claim(cx, &tables[library], global),
            ) {
                (Claim::Strong, Claim::Strong) if provider.library != library => {
                    problems.push(format!(
                        "{} is defined in both {} and {file}",
                        label(cx.global_name(global)),
                        other.name
                    ));
                }
                (old, new) if new > old => *provider = Source { library, global },
                _ => {}
            }
        }
    }
    report_split_variables(libraries, &providers, problems);
    providers
}
