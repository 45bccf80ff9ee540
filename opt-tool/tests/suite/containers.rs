//! Containers and bitcode on the command line.

use crate::workspace;

const COMPUTE: &str = include_str!("../../../test/container/Inputs/compute.ll");
const LIBRARY: &str = include_str!("../../../test/container/Inputs/library.ll");

#[test]
fn content_decides_what_is_read_and_the_extension_what_is_written() {
    let space = workspace();
    let bytes = |name| std::fs::read(space.path(name)).unwrap();
    space.write("a.ll", COMPUTE).succeeds("a.ll -o a.CSO");
    space.succeeds("a.ll -o a.bc");
    assert!(bytes("a.CSO").starts_with(b"DXBC") && bytes("a.bc").starts_with(b"BC\xC0\xDE"));
    space.write("container.ll", bytes("a.CSO")).write("bitcode.txt", bytes("a.bc"));
    for input in ["container.ll", "bitcode.txt"] {
        assert!(space.succeeds(input).stdout.contains("%offset = shl i32 %thread, 2, !dbg"));
        space.succeeds(&format!("{input} -emit=container -o again.ll"));
        assert_eq!(bytes("again.ll"), bytes("a.CSO"));
    }
    space.succeeds("equiv a.CSO a.ll");
}

#[test]
fn a_folder_of_shaders_keeps_its_names_and_survives_a_damaged_one() {
    let space = workspace();
    space.write("a.ll", COMPUTE).write("in/text.ll", LIBRARY).succeeds("a.ll -o in/good.cso");
    space.write("in/bad.cso", &std::fs::read(space.path("in/good.cso")).unwrap()[..100]);
    space.fails("in -passes=dce -emit=container --out-dir out", "bad.cso: at byte 0 (0x0): the container is cut short");
    assert!(!space.succeeds("out/good.cso").stdout.contains("uitofp"));
    assert!(space.path("out/text.dxil").exists() && !space.path("out/bad.cso").exists());
}

#[test]
fn an_invalid_shader_leaves_the_output_as_it_was() {
    let space = workspace();
    space.write("a.ll", COMPUTE.replace("uitofp i32 %thread to double", "bitcast i32 %thread to <2 x i16>"));
    space.write("b.ll", COMPUTE.replace("shl i32 %thread", "shl i32 %offset")).write("out.dxil", "old");
    space.fails("a.ll -disable-verify -o out.dxil", "cannot write a.ll as a container");
    space.fails("b.ll -disable-verify -o out.dxil", "b.ll is not valid IR");
    assert_eq!(space.read("out.dxil"), "old");
}

#[test]
fn a_file_that_cannot_hold_the_root_signature_says_so() {
    let space = workspace();
    space.write("a.ll", COMPUTE).succeeds("a.ll -o a.dxil");
    let note = "note: a.dxil: b.ll holds the module without its root signature; write a container to keep both\n";
    assert_eq!(space.succeeds("a.dxil -o b.ll").stderr, note);
    assert_eq!(space.succeeds("a.dxil -passes=dce -o b.dxil").stderr, "");
}

#[test]
fn linking_containers_keeps_their_subobjects() {
    let space = workspace();
    space.write("a.ll", LIBRARY).succeeds("a.ll -o a.dxil");
    space.succeeds("link a.dxil -o linked.dxil");
    let linked = std::fs::read(space.path("linked.dxil")).unwrap();
    assert!(linked.windows(6).any(|name| name == b"group\0"));
}
