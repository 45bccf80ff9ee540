//! The parts of small containers. Each expected part is what DXC's assembler builds for the same module.

use waveopt_ir::dxil::container::{self, Container, Part, PartName};
use waveopt_ir::dxil::{Target, validator_version};
use waveopt_ir::{Module, bitcode};
use waveopt_test::Dxc;

use super::compiled::dxc_agrees;
use super::*;

fn words(bytes: &[u8], name: PartName) -> String {
    let word = |bytes: &[u8]| format!("{:x}", bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
    part(bytes, name).unwrap().chunks(4).map(word).collect::<Vec<_>>().join(" ")
}

fn names(bytes: &[u8]) -> String {
    container::parts(bytes).unwrap().iter().map(|part| part.name.to_string()).collect::<Vec<_>>().join(" ")
}

/// Reads a container, changes its module, and writes it again.
fn rewritten(bytes: &[u8], change: impl FnOnce(&mut Module)) -> Written {
    let (mut module, container) = container::read(bytes).unwrap();
    change(&mut module);
    write(&container, module).unwrap()
}

fn with_parts(bytes: &[u8], more: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let mut parts = container::parts(bytes).unwrap();
    parts.retain(|part| more.iter().all(|(name, _)| part.name.0 != **name));
    parts.extend(more.iter().map(|(name, data)| Part { name: PartName(**name), data: data.to_vec() }));
    unsigned(&parts)
}

fn remove_dead_code(module: &mut Module) {
    optimize(module, "dce").unwrap();
}

#[test]
fn a_compute_shader_has_its_features_bindings_and_threads() {
    let bytes = built("compute");
    assert_eq!(names(&bytes), "SFI0 ISG1 OSG1 PSV0 RTS0 ILDB ILDN HASH DXIL");
    assert_eq!(words(&bytes, PartName::FEATURES), "21 0");
    assert_eq!(
        words(&bytes, PartName::PIPELINE_STATE),
        "34 0 0 0 0 0 ffffffff 5 0 0 8 4 2 1 1 18 7 2 3 3 b 0 8 69616d00 6e 0"
    );
    assert_eq!(words(&bytes, PartName::ROOT_SIGNATURE), "2 1 18 0 30 0 4 0 24 3 2 0");
}

#[test]
fn a_vertex_shader_has_its_signatures_and_dependencies() {
    let bytes = built("vertex");
    assert_eq!(words(&bytes, PartName::INPUTS), "1 8 0 28 7 0 3 0 203 0 4e524f43 5245");
    assert_eq!(words(&bytes, PartName::OUTPUTS), "1 8 0 28 0 1 3 0 f 0 505f5653 7469736f 6e6f69");
    assert_eq!(
        words(&bytes, PartName::PIPELINE_STATE),
        "34 1 0 0 0 0 ffffffff 1 1000101 1 0 0 0 8 0 10 524f4300 52454e 6e69616d 0 2 7 0 10 1 0 420001 3 0 1 3440001 403 0 1 0 0"
    );
}

#[test]
fn an_old_validator_gets_the_parts_of_its_day() {
    let bytes = built("pixel");
    assert_eq!(names(&bytes), "SFI0 ISG1 OSG1 PSV0 DXIL");
    assert_eq!(part(&bytes, PartName::INPUTS).unwrap().len(), 43);
    assert_eq!(words(&bytes, PartName::OUTPUTS), "1 8 0 28 0 41 3 ffffffff fe01 0 445f5653 68747065 0");
    assert_eq!(
        words(&bytes, PartName::PIPELINE_STATE),
        "24 101 0 0 0 0 ffffffff 0 1000101 0 0 4 565500 1 0 10 1 0 420001 603 0 0 11010001 3"
    );
}

#[test]
fn a_library_keeps_its_subobjects_in_its_runtime_data() {
    const EXPECTED: &str = "10 6 20 58 88 cc ec 10c \
        1 30 74696800 65770073 686769 69683f01 59404074 5a585841 74696800 6f726700 72007075 746f6f 646e6962 0 \
        3 28 1 20 1 b 0 2 1 1 1 0 \
        4 3c 1 34 c 19 0 2 a 4 8 0 0 400 a0063 0 ffffffff \
        2 18 1 0 1 6 1 19 \
        5 18 2 0 18 0 18 0 \
        6 50 3 18 b 1d 0 0 19 0 1 23 0 18 0 0 8 28 23 4 0 0";
    let bytes = built("library");
    assert_eq!(words(&bytes, PartName::RUNTIME_DATA), EXPECTED);
    assert!(module_in(&bytes, PartName::PROGRAM).unwrap().cx.named_nodes("dx.subobjects").is_empty());
    assert_eq!(words(&rewritten(&bytes, touch).bytes, PartName::RUNTIME_DATA), EXPECTED);
}

#[test]
fn linked_libraries_pool_their_subobjects_and_refuse_a_clash() {
    let read = |source: &str| container::read(&write(&Container::default(), parse(source)).unwrap().bytes).unwrap();
    let (module, mut container) = read(&fixture("library"));
    container.merge(read(&fixture("library").replace("!\"group\"", "!\"other\"")).1);
    let linked = part(&write(&container, module.clone()).unwrap().bytes, PartName::RUNTIME_DATA).unwrap();
    assert!([b"group\0", b"other\0"].iter().all(|name| linked.windows(6).any(|text| text == *name)));
    container.merge(read(&fixture("library").replace("!\"\", !\"hit\"}", "!\"\", !\"miss\"}")).1);
    assert_eq!(write(&container, module).err().unwrap(), "two subobjects are named `group`");
}

#[test]
fn dxc_accepts_them() {
    let Some(dxc) = Dxc::find() else { return };
    for name in SHADERS {
        let bytes = built(name);
        dxc_agrees(&dxc, &bytes, &container::read(&bytes).unwrap().0).unwrap_or_else(|why| panic!("{name}: {why}"));
    }
}

#[test]
fn a_pass_changes_the_features_the_hash_and_both_programs() {
    let before = built("compute");
    let Written { bytes, notices } = rewritten(&before, remove_dead_code);
    assert_eq!((words(&bytes, PartName::FEATURES), notices), ("0 0".into(), vec![]));
    assert_eq!(part(&bytes, PartName::ROOT_SIGNATURE), part(&before, PartName::ROOT_SIGNATURE));
    let hash = part(&bytes, PartName::HASH).unwrap();
    assert_ne!(Some(&hash), part(&before, PartName::HASH).as_ref());
    let hex: String = hash[4..].iter().map(|byte| format!("{byte:02x}")).collect();
    assert!(part(&bytes, PartName::DEBUG_NAME).unwrap()[4..].starts_with(format!("{hex}.pdb\0").as_bytes()));
    let [program, debug] =
        [PartName::PROGRAM, PartName::DEBUG_PROGRAM].map(|name| printed(&module_in(&bytes, name).unwrap()));
    assert!(debug.contains("@llvm.dbg.value(metadata i32 %thread") && !debug.contains("uitofp"), "{debug}");
    assert!(!program.contains("dbg") && !program.contains("Debug") && !program.contains("uitofp"), "{program}");
}

#[test]
fn a_new_shader_model_reaches_the_program_header_and_the_pipeline_state() {
    let Written { bytes, .. } = rewritten(&built("pixel"), |module| {
        Target::model(5).apply(&mut module.cx).unwrap();
        assert_eq!(validator_version(&module.cx).minor, 5);
    });
    assert!(words(&bytes, PartName::PROGRAM).starts_with("65 "));
    assert_eq!(names(&bytes), "SFI0 ISG1 OSG1 PSV0 HASH DXIL");
}

#[test]
fn a_newer_validator_gets_the_columns_that_are_read_and_written() {
    let Written { bytes, .. } = rewritten(&built("pixel"), |module| _ = Target::model(5).apply(&mut module.cx));
    // The seventh word of a row has the columns, then those always read or never written.
    let masks = |name| words(&bytes, name).split(' ').nth(8).unwrap().to_owned();
    assert_eq!([PartName::INPUTS, PartName::OUTPUTS].map(masks), ["203", "e01"]);
}

#[test]
fn the_table_of_dependencies_outlives_the_last_use_of_the_view() {
    let plain = fixture("vertex").replace("i32 1, i32 0}", "i32 1, i32 1}").replace("i32 6, i32 0}", "i32 6, i32 1}");
    let with_view = plain
        .replace(
            "  ret void\n}",
            "  %view = call i32 @dx.op.viewID.i32(i32 138)\n  ret void\n}\ndeclare i32 @dx.op.viewID.i32(i32) #0",
        )
        .replace("[4 x i32] [i32 2, i32 4,", "[5 x i32] [i32 2, i32 4, i32 0,")
        .replace("!5, null, null}", "!5, null, !{i32 0, i64 2097152}}");
    let [plain, with_view] =
        [plain, with_view].map(|source| write(&Container::default(), parse(&source)).unwrap().bytes);
    let written = rewritten(&with_view, |module| optimize(module, "dce,globaldce").unwrap());
    assert_eq!(words(&written.bytes, PartName::PIPELINE_STATE), words(&plain, PartName::PIPELINE_STATE));
}

#[test]
fn only_a_released_shader_model_gets_a_real_digest() {
    for (target, digest) in [("6.10", [2; 16]), ("6.x", [0; 16])] {
        let written = rewritten(&built("library"), |module| {
            target.parse::<Target>().unwrap().apply(&mut module.cx).unwrap();
            optimize(module, "legalize-dxil").unwrap();
        });
        assert_eq!(written.bytes[4..20], digest, "{target}");
    }
}

#[test]
fn rows_that_share_a_register_and_a_name_keep_their_stored_order() {
    let second = "!20 = !{i32 1, !\"UV\", i8 9, i8 0, !21, i8 6, i32 1, i8 2, i32 0, i8 2, null}\n!21 = !{i32 1}";
    let source =
        fixture("pixel").replace("!6 = !{!8}", "!6 = !{!8, !20}").replace("i32 1, i32 4}", "i32 1, i32 7}") + second;
    let bytes = write(&Container::default(), parse(&source)).unwrap().bytes;
    let mut swapped = part(&bytes, PartName::INPUTS).unwrap();
    swapped[8..72].rotate_left(32);
    let written = rewritten(&with_parts(&bytes, &[(b"ISG1", &swapped)]), touch);
    assert_eq!(part(&written.bytes, PartName::INPUTS).unwrap(), swapped);
}

#[test]
fn unknown_and_private_parts_are_carried_through() {
    let bytes = with_parts(&built("pixel"), &[(b"ACME", b"vendor data!"), (b"PRIV", b"odd")]);
    let written = rewritten(&bytes, |module| _ = Target::model(5).apply(&mut module.cx));
    assert_eq!(names(&written.bytes), "SFI0 ISG1 OSG1 PSV0 HASH DXIL ACME PRIV");
    assert_eq!(part(&written.bytes, PartName(*b"ACME")).unwrap(), b"vendor data!");
    assert_eq!(part(&written.bytes, PartName::PRIVATE).unwrap(), b"odd");
}

#[test]
fn a_part_that_contradicts_the_module_is_rebuilt_even_if_nothing_changed() {
    let good = built("vertex");
    let written = rewritten(&with_parts(&good, &[(b"SFI0", &[1; 8]), (b"PSV0", &[0; 4])]), |_| {});
    assert!(
        [PartName::FEATURES, PartName::PIPELINE_STATE]
            .iter()
            .all(|&name| part(&written.bytes, name) == part(&good, name))
    );
}

#[test]
fn the_name_of_a_pdb_stays_only_while_the_code_does() {
    let bytes = with_parts(&built("vertex"), &[(b"ILDN", b"\0\0\x05\0a.pdb\0\0\0")]);
    assert_eq!(part(&rewritten(&bytes, |_| {}).bytes, PartName::DEBUG_NAME), part(&bytes, PartName::DEBUG_NAME));
    let written = rewritten(&bytes, touch);
    assert_eq!(part(&written.bytes, PartName::DEBUG_NAME), None);
    assert_eq!(
        written.notices,
        ["dropped the name of the PDB (part ILDN): that file describes the code before it changed"]
    );
}

#[test]
fn a_stale_debug_program_never_replaces_the_one_that_runs() {
    for (old, new) in [
        ("shl i32 %thread, 2", "shl i32 %thread, 3"),
        ("shl i32 %thread, 2", "shl nuw i32 %thread, 2"),
        ("i32 %offset, i32 undef, i32 %thread", "i32 %thread, i32 undef, i32 %offset"),
        ("!\"results\", i32 2", "!\"results\", i32 5"),
        ("i32 8, i32 4, i32 2", "i32 8, i32 4, i32 1"),
    ] {
        let patched = write(&Container::default(), parse(&fixture("compute").replace(old, new))).unwrap();
        let bytes = with_parts(&built("compute"), &[(b"DXIL", &part(&patched.bytes, PartName::PROGRAM).unwrap())]);
        let written = rewritten(&bytes, |module| assert!(printed(module).contains(new), "{new}"));
        assert_eq!(written.notices[0], "dropped the debug information (part ILDB): it describes other code");
    }
}

/// A `STAT` part for a fixture: its module without a body.
fn statistics(source: &str) -> Vec<u8> {
    let mut module = module_in(&write(&Container::default(), parse(source)).unwrap().bytes, PartName::PROGRAM).unwrap();
    module.take_body(module.defined_functions()[0]);
    let code = bitcode::write(&module).unwrap();
    let header = [0x50060, 6 + code.len() as u32 / 4, u32::from_le_bytes(*b"DXIL"), 0x100, 16, code.len() as u32];
    header.iter().flat_map(|word| word.to_le_bytes()).chain(code).collect()
}

#[test]
fn reflection_data_survives_with_new_counts() {
    let stripped =
        write(&Container::default(), parse(&fixture("compute").replace("!\"results\"", "!\"\""))).unwrap().bytes;
    let written = rewritten(&with_parts(&stripped, &[(b"STAT", &statistics(&fixture("compute")))]), remove_dead_code);
    let reflection = printed(&module_in(&written.bytes, PartName::STATISTICS).unwrap());
    assert!(reflection.contains("!\"results\"") && reflection.contains("!{i32 0, i64 16, i32 4, "), "{reflection}");
    assert!(reflection.contains("!{!\"insts\", i32 5, !\"tex_store\", i32 1, !\"uints\", i32 1}"), "{reflection}");

    let other = statistics(&fixture("compute").replace("i32 2, i32 3, i32 1, i32 11", "i32 1, i32 3, i32 1, i32 11"));
    let written = rewritten(&with_parts(&stripped, &[(b"STAT", &other)]), remove_dead_code);
    assert_eq!(written.notices, ["dropped the reflection data (part STAT): it describes other resources"]);
}

#[test]
fn reflection_data_that_lacks_a_function_of_a_library_is_dropped() {
    let linked = fixture("library").replace("declare i32 @weigh()", "define i32 @weigh() {\nret i32 1\n}");
    let bytes = write(&Container::default(), parse(&linked)).unwrap().bytes;
    let notices = |source: &str| rewritten(&with_parts(&bytes, &[(b"STAT", &statistics(source))]), touch).notices;
    assert_eq!(notices(&linked), [""; 0]);
    assert_eq!(
        notices(&linked.replace("@weigh", "@other")),
        ["dropped the reflection data (part STAT): it describes other functions"]
    );
}

#[test]
fn only_valid_dxil_is_written() {
    let vector = fixture("vertex")
        .replace("  ret void", "  %wide = fadd <2 x float> zeroinitializer, zeroinitializer\n  ret void");
    let error = write(&Container::default(), parse(&vector)).err().unwrap();
    assert!(error.contains("%wide"), "{error}");
    let error = write(&Container::default(), parse("declare void @f(i32*)")).err().unwrap();
    assert!(error.contains("no !dx.shaderModel"), "{error}");
}
