//! The data model keeps its invariants under any edits.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use waveopt_ir::{BinaryOp, Inst, Module, Position, Type, Use, Value, remap, text, verify};

fn parse(source: &str) -> Module {
    text::parse(source.as_bytes(), "test.ll").unwrap_or_else(|error| panic!("{error}"))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Default::default() })]

    #[test]
    fn use_lists_and_names_follow_every_edit(edits in prop::collection::vec((0..7u8, 0..99usize, 0..99usize), 1..80)) {
        let mut module = parse("define void @f(i32 %a) {\n  ret void\n}");
        let mut ed = module.edit(module.defined_functions()[0]).unwrap();
        let (entry, arg) = (ed.entry(), Value::from(ed.args().next().unwrap()));
        let end = ed.terminator(entry).unwrap();
        let mut live: Vec<Inst> = vec![ed.before(end).binary(BinaryOp::Add, arg, arg)];
        for (edit, first, second) in edits {
            let (one, other) = (live[first % live.len()], live[second % live.len()]);
            match edit {
                0 => live.push(ed.before(one).binary(BinaryOp::Add, other, arg)),
                1 => ed.replace_all_uses(one, other),
                2 => ed.push_operands(one, &[other.into(), arg]),
                3 => ed.truncate_operands(one, second % 3),
                4 => ed.move_to(one, Position::Before(other)),
                5 => ed.set_name(one, ["x", "x1", "a"][second % 3]),
                _ if live.len() > 1 => ed.erase(live.swap_remove(first % live.len())),
                _ => {}
            }
        }
        prop_assert_eq!(ed.all_insts().count(), live.len() + 1);
        for value in live.iter().map(|&inst| Value::from(inst)).chain([arg]) {
            let mut listed: Vec<_> = ed.uses(value).map(|Use { user, index }| (user, index)).collect();
            let places = live.iter().flat_map(|&user| (0..ed.operands(user).len()).map(move |index| (user, index)));
            let mut actual: Vec<_> = places.filter(|&(user, index)| ed.operand(user, index) == value).collect();
            listed.sort();
            actual.sort();
            prop_assert_eq!(listed, actual);
            prop_assert!(ed.name(value).is_empty() || ed.find_value(ed.name(value)) == Some(value));
        }
    }
}

#[test]
fn the_triple_decides_how_vectors_are_laid_out() {
    for (triple, floats, bools, align) in [("dxil-ms-dx", 12, 16, 4), ("x86_64", 16, 1, 16)] {
        let cx = parse(&format!("target datalayout = \"e-i1:32\"\ntarget triple = \"{triple}\"")).cx;
        let (three, four) = (cx.vector_type(Type::FLOAT, 3), cx.vector_type(Type::I1, 4));
        assert_eq!((cx.alloc_size(three), cx.alloc_size(four), cx.abi_align(three).bytes()), (floats, bools, align));
    }
}

#[test]
fn replacing_a_global_reaches_constants_and_cycles_of_metadata() {
    let source = |name: &str| {
        format!(
            "\n@old = global i32 0\n@new = global i32 1\n@table = global [1 x ptr] [ptr getelementptr (i8, ptr @{name}, i32 1)]\n\n\
             define ptr @f() {{\n  ret ptr @{name}, !note !1\n}}\n\n!root = !{{!0}}\n\n\
             !0 = !{{!1}}\n!1 = !{{!0, !2}}\n!2 = distinct !{{ptr @{name}}}\n"
        )
    };
    let mut module = parse(&source("old"));
    let [old, new] = ["old", "new"].map(|name| module.cx.find_global(name).unwrap());
    let address = module.cx.address_of(new);
    remap::replace_globals(&mut module, &[(old, address)]);
    assert_eq!(text::print(&module), source("new"));
}

#[test]
fn replacing_a_global_is_blind_to_what_a_copy_of_the_module_added() {
    let source = |name: &str| format!("\n@old = global i32 0\n@new = global i32 1\n@user = global ptr @{name}\n");
    let mut module = parse(&source("old"));
    let [old, new] = ["old", "new"].map(|name| module.cx.find_global(name).unwrap());
    let mut copy = module.clone();
    let added = copy.cx.add_global(copy.cx.global(old).clone());
    copy.cx.tuple(&[copy.cx.address_of(added).into()]);
    let address = module.cx.address_of(new);
    remap::replace_globals(&mut module, &[(old, address)]);
    assert_eq!(text::print(&module), source("new"));
}

#[test]
fn the_verifier_finds_a_use_of_a_removed_global() {
    let mut module = parse("@g = global i32 0\ndefine ptr @f() {\n  ret ptr @g\n}");
    module.remove_global(module.cx.find_global("g").unwrap());
    assert_eq!(verify::verify(&module).unwrap_err().0[0].message, "@g is not in the module");
}

#[test]
fn importing_merges_equal_structs_and_renames_others() {
    let to = parse("%Same = type { %Same*, i32 }\n%Other = type { i8 }").cx;
    let from = parse("%Same.3 = type { %Same.3*, i32 }\n%Other = type { float }").cx;
    let mut importer = remap::Importer::new(&from);
    let names = ["Same.3", "Other"].map(|name| to.struct_name(importer.ty(&to, from.named_struct(name))).unwrap());
    assert_eq!(names, ["Same", "Other.0"]);
    assert_eq!(to.fields(to.named_struct("Other.0")), Some(&[Type::FLOAT][..]));
}
