//! Witness tables and `specialize`.

use rayon::prelude::*;
use waveopt_ir::generics::{Identity, Reserved, listed_tables};
use waveopt_ir::{Module, Op, exec, text};
use waveopt_passes::generics::Tables;
use waveopt_passes::link::{self, Library};
use waveopt_test::check::{optimize, parse};
use waveopt_test::generic_programs::{diamonds, program};
use waveopt_test::{Llvm, Syntax, seeds};

fn interpret(module: &Module) -> String {
    let mut printed = Vec::new();
    exec::run(module, &mut exec::Launch::default(), &mut printed).unwrap_or_else(|fault| panic!("{fault}"));
    String::from_utf8(printed).unwrap()
}

#[track_caller]
fn assert_nothing_generic_remains(module: &Module) {
    let cx = &module.cx;
    for body in module.bodies() {
        for call in body.all_insts().filter(|&inst| matches!(body.op(inst), Op::Call(_))) {
            let is_plain = body.callee(cx, call).is_some() && Reserved::of(cx, body, call).is_none();
            assert!(is_plain, "{}", text::describe(cx, body, call));
        }
    }
    // A second copy of anything would have had a suffix added to its name.
    let mut names = cx.globals().map(|global| cx.global_name(global));
    assert_eq!(names.find(|name| name.rsplit_once('.').is_some_and(|(_, end)| end.parse::<u32>().is_ok())), None);
}

#[test]
fn generated_programs_specialize_fully_and_print_the_same() {
    let llvm = Llvm::find();
    seeds(12).into_par_iter().for_each(|seed| {
        let source = program([Syntax::Llvm, Syntax::Dxil][seed as usize % 2], seed);
        let pipeline = ["specialize", "hoist,verify-hoisted,specialize,specialize", "default"][seed as usize % 3];
        let optimized = optimize(&source, pipeline).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_nothing_generic_remains(&optimized.after);
        let expected = interpret(&optimized.before);
        assert_eq!(expected.lines().count(), 5);
        assert_eq!(interpret(&optimized.after), expected, "seed {seed}");
        llvm.iter()
            .for_each(|llvm| optimized.prints(llvm, &expected).unwrap_or_else(|error| panic!("seed {seed}: {error}")));
    });
}

#[test]
fn a_chain_of_diamonds_makes_each_table_and_copy_once() {
    let optimized = optimize(&diamonds(1000), "specialize").unwrap();
    assert_eq!((optimized.count("tables made"), optimized.count("functions specialized")), (3000, 1000));
    assert_nothing_generic_remains(&optimized.after);
    assert_eq!(interpret(&optimized.after), "42\n");
}

#[test]
fn asking_twice_gives_one_table() {
    let mut cx = parse("declare void @less(ptr)\ndeclare void @other()").unwrap().cx;
    let [less, other] = ["less", "other"].map(|name| cx.address_of(cx.find_global(name).unwrap()));
    let identity = Identity { interface: cx.symbol("IComparable"), conforming: cx.symbol("int") };
    let mut tables = Tables::read(&cx);
    let [first, second] = [(); 2].map(|()| tables.request(&mut cx, identity, &[less]).unwrap());
    assert_eq!((first.is_new, second.is_new, second.global), (true, false, first.global));
    let error = tables.request(&mut cx, identity, &[other]).unwrap_err().to_string();
    assert!(error.ends_with("entry 0 is @less in one and @other in the other"), "{error}");
    tables.write(&mut cx);
    tables.write(&mut cx);
    let printed = text::print(&Module::new(cx));
    assert!(printed.contains("@\"int: IComparable\" = internal constant [1 x ptr] [ptr @less]\n"), "{printed}");
    assert!(printed.contains("!waveopt.witnesses = !{!0}\n"), "{printed}");
}

fn merged(exporter: &str, importer: &str) -> Result<Module, String> {
    let libraries = [("a.ll", exporter), ("b.ll", importer)]
        .map(|(name, text)| Library { name: name.into(), module: parse(text).unwrap() });
    link::merge(&libraries, &link::Options::default()).map_err(|error| error.to_string())
}

const EXPORTER: &str = r#"
@Color.ITagged = unnamed_addr constant [1 x ptr] [ptr @tag]
@int.ITagged = internal unnamed_addr constant [1 x ptr] [ptr @tag]
define i32 @tag() {
  ret i32 7
}
define ptr @underlying() {
  ret ptr @int.ITagged
}
!waveopt.witnesses = !{!0, !1}
!0 = !{ptr @Color.ITagged, !"ITagged", !"Color"}
!1 = !{ptr @int.ITagged, !"ITagged", !"int"}
"#;

#[test]
fn an_enums_table_links_by_identity_and_stays_apart_from_its_integers() {
    for definition in
        ["external constant [1 x ptr]", "constant [1 x ptr] [ptr @tag]", "internal constant [1 x ptr] [ptr @tag]"]
    {
        for name in ["@Color.ITagged", "@imported"] {
            let importer = format!(
                "{name} = {definition}\ndeclare i32 @tag()\ndefine ptr @color() {{\n  ret ptr {name}\n}}\n\
                 !waveopt.witnesses = !{{!0}}\n!0 = !{{ptr {name}, !\"ITagged\", !\"Color\"}}"
            );
            let module = merged(EXPORTER, &importer).unwrap();
            let after = optimize(&text::print(&module), "constmerge,specialize").unwrap();
            let cx = &after.after.cx;
            let listed: Vec<_> =
                listed_tables(cx).map(|(table, it)| (cx.global_name(table), cx.str(it.conforming))).collect();
            assert_eq!(listed, [("Color.ITagged", "Color"), ("int.ITagged", "int")], "{importer}");
            assert!(after.text().contains("@color() {\n  ret ptr @Color.ITagged\n"), "{importer}");
        }
    }
}

#[test]
fn linking_tables_of_one_identity_with_different_entries_is_an_error() {
    let importer = "@Color.ITagged = weak constant [1 x ptr] [ptr @other]\ndeclare i32 @other()\n\
                    !waveopt.witnesses = !{!0}\n!0 = !{ptr @Color.ITagged, !\"ITagged\", !\"Color\"}";
    let error = merged(EXPORTER, importer).err().unwrap();
    assert!(error.starts_with("two witness tables for `Color: ITagged` differ"), "{error}");
}
