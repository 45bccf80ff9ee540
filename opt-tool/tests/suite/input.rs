use crate::{MODULE, workspace};

#[test]
fn a_lone_carriage_return_ends_a_comment_but_is_data_in_a_string() {
    let w = workspace();
    let clean = format!("; é \"\n/* \" */\n@s = constant [3 x i8] c\";~a\" ; last\n{MODULE}");
    let expected = w.write("a.ll", clean.replace('~', "\\0D")).succeeds("a.ll").stdout;
    assert!(expected.contains("c\";\\0Da\"") && expected.contains("@f"));
    for saved in [clean.replace('\n', "\r"), clean.replace("last\n", "last\r"), clean.replace('\n', "\r\r\n")] {
        assert_eq!(w.write("a.ll", saved.replace('~', "\r")).succeeds("a.ll").stdout, expected);
    }
    w.write("a.ll", "; one\r; two\r@g = ?\r").fails("a.ll", "a.ll:3:");
}

#[test]
fn an_empty_value_in_a_pipeline_file_is_named_in_a_users_words() {
    let w = workspace();
    w.write("a.ll", MODULE).write("a.yaml", "Shaders:\n  - Stage: Compute\n    Entry:\n");
    let run = w.fails("run a.ll -pipeline=a.yaml", "null is not allowed here");
    assert!(run.stderr.contains("a.yaml:3:"), "{run:?}");
}

#[test]
fn a_c_header_is_refused_by_name() {
    let w = workspace();
    let array = "const unsigned char g_main[] = {\n  0x44, 0x58, 0x42, 0x43\n};\n";
    // The array of a long header lies past the part that is looked at.
    let header = |functions| format!("#if 0\n;\n; Input signature:\n{}#endif\n\n{array}", MODULE.repeat(functions));
    for saved in [header(1), header(2000).replace('\n', "\r\n"), format!("\u{feff}{}", header(1)), array.to_owned()] {
        w.write("a.h", saved).fails("a.h", "a.h is a C header, as from `dxc -Fh`; pass the container");
    }
    w.write("a.hlsl", "#if 0\n#endif\nvoid main() {}\n").fails("a.hlsl", "a.hlsl is HLSL source");
}

#[test]
fn the_main_thread_has_stack_for_nesting_near_the_limit() {
    let depth = waveopt_ir::text::MAX_NESTING - 2;
    let sum = format!("{}i32 1{}", "i32 add (".repeat(depth), ", i32 1)".repeat(depth));
    let array = format!("{}i32{}", "[1 x ".repeat(depth), "]".repeat(depth));
    let w = workspace();
    w.write("a.ll", format!("@g = external global {array}\ndefine i32 @f() {{\n  ret {sum}\n}}\n"));
    assert!(w.succeeds("a.ll -passes=default").stdout.contains("@f"));
}
