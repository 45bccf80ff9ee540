//! Whether attributes suit what they are on. An attribute that is not named here is carried through unchecked.

use super::ensure;
use crate::text::type_text;
use crate::{AttrList, AttrSet, AttrValue, Context, FunctionType, Type};

const ONLY_ON_FUNCTIONS: &[&str] = &[
    "alwaysinline",
    "argmemonly",
    "builtin",
    "cold",
    "convergent",
    "hot",
    "inlinehint",
    "memory",
    "minsize",
    "mustprogress",
    "naked",
    "nobuiltin",
    "nocallback",
    "noduplicate",
    "noinline",
    "norecurse",
    "noreturn",
    "nosync",
    "nounwind",
    "optnone",
    "optsize",
    "returns_twice",
    "speculatable",
    "ssp",
    "sspreq",
    "sspstrong",
    "uwtable",
    "willreturn",
];
const ONLY_ON_POINTERS: &[&str] = &[
    "byref",
    "byval",
    "captures",
    "dead_on_unwind",
    "dereferenceable",
    "dereferenceable_or_null",
    "inalloca",
    "initializes",
    "nest",
    "noalias",
    "nocapture",
    "nonnull",
    "readnone",
    "readonly",
    "sret",
    "writable",
    "writeonly",
];
const ONLY_ON_INTEGERS: &[&str] = &["range", "signext", "zeroext"];
const NOT_ON_RESULTS: &[&str] = &[
    "byval",
    "captures",
    "immarg",
    "inalloca",
    "nest",
    "nocapture",
    "readnone",
    "readonly",
    "returned",
    "sret",
    "writeonly",
];
const EXCLUSIVE: &[[&str; 2]] =
    &[["signext", "zeroext"], ["readnone", "readonly"], ["noinline", "alwaysinline"], ["byval", "sret"]];

fn keywords(cx: &Context, set: AttrSet) -> impl Iterator<Item = &str> {
    cx.attrs(set).iter().filter(|attr| !matches!(attr.value, AttrValue::String(_))).map(|attr| cx.str(attr.key))
}

pub(super) fn check(cx: &Context, list: AttrList, ty: &FunctionType) -> Result<(), String> {
    let list = cx.attr_list(list);
    for key in keywords(cx, list.function) {
        let describes_memory = matches!(key, "readnone" | "readonly" | "writeonly");
        let is_for_values = ONLY_ON_POINTERS.contains(&key) || ONLY_ON_INTEGERS.contains(&key) || key == "noundef";
        ensure!(describes_memory || !is_for_values, "`{key}` describes a value, not a function");
        ensure!(key != "optnone" || cx.has_attr(list.function, "noinline"), "`optnone` needs `noinline`");
    }
    check_exclusive(cx, list.function)?;
    for key in keywords(cx, list.result) {
        ensure!(!NOT_ON_RESULTS.contains(&key), "`{key}` cannot describe a result");
    }
    check_value(cx, list.result, ty.result)?;
    ty.params.iter().zip(&list.params).try_for_each(|(&ty, &set)| check_value(cx, set, ty))
}

fn check_exclusive(cx: &Context, set: AttrSet) -> Result<(), String> {
    for [one, other] in if cx.attrs(set).len() > 1 { EXCLUSIVE } else { &[] } {
        ensure!(!(cx.has_attr(set, one) && cx.has_attr(set, other)), "`{one}` and `{other}` exclude each other");
    }
    Ok(())
}

fn check_value(cx: &Context, set: AttrSet, ty: Type) -> Result<(), String> {
    let lane = cx.scalar_type(ty);
    for key in keywords(cx, set) {
        ensure!(!ONLY_ON_FUNCTIONS.contains(&key), "`{key}` describes a function, not a value");
        let suits = match key {
            "noundef" => ty != Type::VOID,
            "align" => cx.is_pointer(lane),
            _ if ONLY_ON_POINTERS.contains(&key) => cx.is_pointer(ty),
            _ => cx.int_bits(lane).is_some() || !ONLY_ON_INTEGERS.contains(&key),
        };
        ensure!(suits, "`{key}` does not suit `{}`", type_text(cx, ty));
    }
    check_exclusive(cx, set)
}
