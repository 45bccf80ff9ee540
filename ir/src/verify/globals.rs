//! The rules of globals and constants.

use super::{Checked, attributes, ensure};
use crate::text::{global_text, type_text};
use crate::{Const, ConstKind, Context, Global, GlobalKind, Linkage, Type};

pub(super) fn check(cx: &Context, global: Global, checked: &mut Checked) -> Result<(), String> {
    let (data, is_declaration) = (cx.global(global), cx.is_declaration(global));
    let linkage = data.linkage;
    if is_declaration {
        ensure!(matches!(linkage, Linkage::External | Linkage::ExternWeak), "a declaration cannot be `{linkage}`");
        ensure!(data.comdat.is_none(), "a declaration cannot be in a comdat");
    } else {
        ensure!(linkage != Linkage::ExternWeak, "a definition cannot be `{linkage}`");
    }
    ensure!(!linkage.is_local() || data.visibility.is_none(), "what is `{linkage}` has no visibility to set");
    let is_array = data.variable().is_some() && cx.as_array(data.value_type).is_some();
    ensure!(linkage != Linkage::Appending || is_array, "only an array can be `appending`");
    match &data.kind {
        GlobalKind::Variable(variable) => {
            if let Some(initializer) = variable.initializer {
                let (found, wanted) = (cx.const_type(initializer), data.value_type);
                ensure!(
                    found == wanted,
                    "the initializer has type `{}`, not `{}`",
                    type_text(cx, found),
                    type_text(cx, wanted)
                );
                let is_blank = cx.is_zero(initializer) && !variable.constant;
                ensure!(linkage != Linkage::Common || is_blank, "what is `common` starts as zero, and is not constant");
            }
        }
        GlobalKind::Function(function) => {
            let Some(ty) = cx.as_function(data.value_type) else { return Err("this needs a function type".into()) };
            let is_intrinsic = cx.global_name(global).starts_with("llvm.");
            ensure!(linkage != Linkage::Common, "a function cannot be `common`");
            ensure!(!is_intrinsic || is_declaration, "an LLVM intrinsic cannot be defined");
            ensure!(is_intrinsic || !ty.params.contains(&Type::METADATA), "only an LLVM intrinsic takes metadata");
            ensure!(!is_declaration || function.personality.is_none(), "a declaration has no personality");
            attributes::check(cx, function.attributes, ty)?;
        }
        GlobalKind::Alias(_) => check_alias(cx, global)?,
        GlobalKind::IFunc(_) => {}
    }
    data.constants().try_for_each(|constant| check_constant(cx, constant, checked))
}

fn check_alias(cx: &Context, alias: Global) -> Result<(), String> {
    /// Far more than any compiler writes, and it ends a cycle.
    const LONGEST_CHAIN: usize = 256;
    let mut address = cx.address_of(alias);
    for _ in 0..LONGEST_CHAIN {
        address = match cx.const_kind(address) {
            ConstKind::Expr(expr) => expr.operands[0],
            &ConstKind::Global(global) => match cx.global(global).kind {
                GlobalKind::Alias(target) => target,
                _ if cx.is_declaration(global) => return Err("an alias must lead to a definition".into()),
                _ => return Ok(()),
            },
            _ => return Ok(()),
        };
    }
    Err("this alias leads back to itself".into())
}

/// Checks that every global in a constant is still in the module.
#[inline]
pub(super) fn check_constant(cx: &Context, root: Const, checked: &mut Checked) -> Result<(), String> {
    if checked.constants[root] { Ok(()) } else { check_new_constant(cx, root, checked) }
}

fn check_new_constant(cx: &Context, root: Const, checked: &mut Checked) -> Result<(), String> {
    let mut pending = smallvec::SmallVec::<[Const; 8]>::from_slice(&[root]);
    while let Some(constant) = pending.pop() {
        if let ConstKind::Global(global) | ConstKind::BlockAddress(global, _) = *cx.const_kind(constant) {
            ensure!(cx.is_listed(global), "{} is not in the module", global_text(cx, global));
        }
        checked.constants[constant] = true;
        if cx.may_name_global(constant) {
            pending.extend(cx.const_operands(constant).iter().filter(|&&operand| !checked.constants[operand]).copied());
        }
    }
    Ok(())
}
