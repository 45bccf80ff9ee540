//! Reads the groups and lists of attributes.

use rustc_hash::FxHashMap;

use super::Input;
use crate::bitcode::codes::{ATTRIBUTES, FUNCTION_SLOT, attribute_has_value};
use crate::bitcode::error::{Result, ensure, fault};
use crate::bitcode::records::{AttributeRecord, Maybe, Rest, StoredAttribute};
use crate::{Attr, AttrList, AttrListData, AttrSet, AttrValue, Context};

#[derive(Default)]
pub(super) struct AttributeTable {
    /// Each group's slot and attributes.
    groups: FxHashMap<u32, (u32, AttrSet)>,
    /// Each list's groups, and the list once it is built.
    lists: Vec<(Rest<u32>, Option<AttrList>)>,
}

impl AttributeTable {
    pub(super) fn read(&mut self, input: &mut Input<'_>, cx: &Context) -> Result<()> {
        while let Some(record) = input.next_record()? {
            match record {
                AttributeRecord::List { groups } => self.lists.push((groups, None)),
                AttributeRecord::Group { id, slot, attributes } => {
                    let set: Vec<_> =
                        attributes.into_iter().map(|stored| attribute(cx, stored)).collect::<Result<_>>()?;
                    self.groups.insert(id, (slot, cx.intern_attrs(&set)));
                }
            }
        }
        Ok(())
    }

    /// A list is built at its first use, whose count of parameters bounds its size.
    pub(super) fn list(&mut self, cx: &Context, Maybe(id): Maybe, parameters: usize) -> Result<AttrList> {
        let Some(id) = id else { return Ok(AttrList::EMPTY) };
        let (groups, built) =
            self.lists.get_mut(id as usize).ok_or_else(|| fault!("attribute list {id} is not defined"))?;
        if let Some(list) = *built {
            return Ok(list);
        }
        let mut data = AttrListData::default();
        for group in groups {
            let &(slot, set) =
                self.groups.get(group).ok_or_else(|| fault!("attribute group {group} is not defined"))?;
            match slot {
                FUNCTION_SLOT => data.function = set,
                0 => data.result = set,
                _ => {
                    ensure!(slot as usize <= parameters, "parameter {slot} has attributes, but there are {parameters}");
                    data.params.resize(data.params.len().max(slot as usize), AttrSet::EMPTY);
                    data.params[slot as usize - 1] = set;
                }
            }
        }
        Ok(*built.insert(cx.intern_attr_list(data)))
    }
}

fn attribute(cx: &Context, stored: StoredAttribute) -> Result<Attr> {
    Ok(match stored {
        StoredAttribute::Known { kind, value } => {
            let key = ATTRIBUTES.decode(kind)?;
            ensure!(value.is_some() == attribute_has_value(kind), "attribute `{key}` is stored in the wrong form");
            Attr { key: cx.symbol(key), value: value.map_or(AttrValue::Flag, AttrValue::Int) }
        }
        StoredAttribute::Custom { key, value } => {
            let value = cx.symbol(value.map(|value| value.0).unwrap_or_default());
            Attr { key: cx.symbol(key.0), value: AttrValue::String(value) }
        }
    })
}
