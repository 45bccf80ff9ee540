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
