//! The witness tables of a module: one for each interface and conforming type.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use waveopt_ir::generics::{Identity, listed_tables, set_listed_tables, without_casts};
use waveopt_ir::text::{const_text, global_text};
use waveopt_ir::{Const, Context, Global, GlobalData, GlobalKind, IndexMap, Linkage, Module, Type, Variable, remap};

use crate::util::globals::cast_pointer;

/// A name longer than this is cut and ends in its hash, since `Pair<T, T>` doubles a name at each level.
const LONGEST_NAME: usize = 512;

/// Two tables have one identity and different entries. The message names both.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TableError(String);

/// A witness table. Nothing here changes one once it is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Table {
    /// The constant that holds its entries.
    pub global: Global,
    /// Whether the request that gave it also made it.
    pub is_new: bool,
}

/// The tables of one module, by identity.
#[derive(Default)]
pub struct Tables {
    listed: IndexMap<Global, Identity>,
    /// The first definition of each identity.
    defined: FxHashMap<Identity, Global>,
}

impl Tables {
    /// The tables that a module lists.
    pub fn read(cx: &Context) -> Self {
        let mut tables = Self::default();
        listed_tables(cx).for_each(|(global, identity)| tables.add(cx, global, identity));
        tables
    }

    fn add(&mut self, cx: &Context, global: Global, identity: Identity) {
        self.listed.entry(global).or_insert(identity);
        if !cx.is_declaration(global) {
            self.defined.entry(identity).or_insert(global);
        }
    }

    /// Writes the list back to the module, without the tables that were removed from it.
    pub fn write(&self, cx: &mut Context) {
        let tables: Vec<_> = self
            .listed
            .iter()
            .map(|(&global, &identity)| (global, identity))
            .filter(|table| cx.is_listed(table.0))
            .collect();
        set_listed_tables(cx, tables);
    }

    /// The identity of a listed global.
    pub fn identity(&self, global: Global) -> Option<Identity> {
        self.listed.get(&global).copied()
    }

    /// The table with this identity, made from `entries` if there is none. Call [`Tables::write`] afterwards.
    pub fn request(&mut self, cx: &mut Context, identity: Identity, entries: &[Const]) -> Result<Table, TableError> {
        if let Some(&global) = self.defined.get(&identity) {
            self.compare(cx, global, entries, "another made for it")?;
            return Ok(Table { global, is_new: false });
        }
        let pointer = cx.pointer_type(Type::I8, 0);
        let entries: Vec<Const> = entries.iter().map(|&entry| recast(cx, entry, pointer)).collect();
        let ty = cx.array_type(pointer, entries.len() as u64);
        let variable =
            Variable { constant: true, initializer: Some(cx.const_aggregate(ty, &entries)), ..Variable::default() };
        let data = GlobalData::new(Some(cx.symbol(label(cx, identity))), ty, GlobalKind::Variable(variable));
        let global = cx.add_global(GlobalData { linkage: Linkage::Internal, ..data });
        self.add(cx, global, identity);
        Ok(Table { global, is_new: true })
    }

    /// Makes all tables of one identity into one. Returns how many went.
    pub fn merge(module: &mut Module) -> Result<usize, TableError> {
        let (cx, mut tables) = (&module.cx, Self::read(&module.cx));
        // An exported table is the one to keep, since another module may name it.
        let mut by_rank: Vec<(Global, Identity)> =
            tables.listed.iter().map(|(&global, &identity)| (global, identity)).collect();
        by_rank.sort_by_key(|&(global, _)| (cx.is_declaration(global), cx.global(global).linkage.is_discardable()));
        let (mut kept, mut replacements) = (FxHashMap::default(), Vec::new());
        for (global, identity) in by_rank {
            let first = *kept.entry(identity).or_insert(global);
            if first != global {
                if !cx.is_declaration(global) {
                    tables.compare(cx, first, &entries(cx, global), &global_text(cx, global))?;
                }
                replacements.push((global, recast(cx, cx.address_of(first), cx.const_type(cx.address_of(global)))));
            }
        }
        if !replacements.is_empty() {
            remap::replace_globals(module, &replacements);
        }
        for &(global, _) in &replacements {
            if module.cx.is_declaration(global) || module.cx.global(global).linkage.is_discardable() {
                module.remove_global(global);
            }
        }
        let replaced: rustc_hash::FxHashSet<Global> = replacements.iter().map(|pair| pair.0).collect();
        tables.listed.retain(|global, _| !replaced.contains(global));
        tables.write(&mut module.cx);
        Ok(replacements.len())
    }

    /// Entries that are tables are equal if their identities are.
    fn compare(&self, cx: &Context, table: Global, theirs: &[Const], other: &str) -> Result<(), TableError> {
        let meaning = |entry: Const| {
            let entry = without_casts(cx, entry);
            cx.as_global(entry).and_then(|global| self.identity(global)).ok_or(entry)
        };
        let ours = entries(cx, table);
        let difference = match ours.iter().zip(theirs).position(|(&a, &b)| meaning(a) != meaning(b)) {
            Some(index) => {
                let [a, b] = [ours[index], theirs[index]].map(|entry| const_text(cx, without_casts(cx, entry)));
                format!("entry {index} is {a} in one and {b} in the other")
            }
            None if ours.len() != theirs.len() => {
                format!("one has {} entries and the other {}", ours.len(), theirs.len())
            }
            None => return Ok(()),
        };
        let (identity, table) = (label(cx, self.listed[&table]), global_text(cx, table));
        Err(TableError(format!(
            "two witness tables for `{}` differ, {table} and {other}: {difference}",
            String::from_utf8_lossy(&identity)
        )))
    }
}

/// `int: IComparable`
pub(super) fn label(cx: &Context, identity: Identity) -> Vec<u8> {
    [cx.bytes(identity.conforming), b": ", cx.bytes(identity.interface)].concat()
}

/// `name<a, b>`
pub(super) fn applied_name(name: &[u8], arguments: &[Cow<'_, [u8]>]) -> Vec<u8> {
    let mut text = [name, b"<", &arguments.join(&b", "[..]), b">"].concat();
    if text.len() > LONGEST_NAME {
        // FNV-1a, since the name is stored and must not change with a library's version.
        let step = |hash: u128, &byte: &u8| (hash ^ u128::from(byte)).wrapping_mul(0x100_0000_0000_0000_0000_013b);
        let hash = text.iter().fold(0x6c62_272e_07bb_0142_62b8_2175_6295_c58d, step);
        text.truncate(LONGEST_NAME / 4);
        text.extend(format!("...#{hash:032x}>").bytes());
    }
    text
}

fn entries(cx: &Context, table: Global) -> Vec<Const> {
    /// A larger table can only be a run of zeros, and its length is compared by way of this many.
    const MOST_ENTRIES: u64 = 1 << 20;
    let Some(contents) = cx.global(table).constants().next() else { return Vec::new() };
    (0..MOST_ENTRIES).map_while(|index| cx.const_element(contents, index)).collect()
}

/// A constant pointer as one of another type, with one cast in place of any that it had.
pub(super) fn recast(cx: &Context, pointer: Const, to: Type) -> Const {
    cast_pointer(cx, without_casts(cx, pointer), to)
}
