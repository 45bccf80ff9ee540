use crate::{MODULE, workspace};

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let w = workspace();
    w.write("in/a.ll", MODULE).write("in/b.ll", "define").write("in/c.ll", MODULE).write("in/notes.txt", "no module");
    let run = w.write("out/b.ll", "old").fails("in in/missing.ll -dce --out-dir out -j4", "2 of 4 files failed");
    assert!(run.stderr.find("b.ll:1:").unwrap() < run.stderr.find("missing.ll").unwrap(), "{run:?}");
    assert!(w.read("out/a.ll").contains("ret") && !w.read("out/c.ll").contains("%dead"));
    assert_eq!(w.read("out/b.ll"), "old");
}

#[test]
fn inputs_of_one_name_keep_their_folders() {
    let w = workspace();
    w.write("x/a.ll", MODULE).write("y/z/a.ll", MODULE.replace("@f", "@g"));
    w.succeeds("x/a.ll x/../y/z/a.ll ./x/a.ll --out-dir out");
    assert!(w.read("out/x/a.ll").contains("@f") && w.read("out/y/z/a.ll").contains("@g"));
}

#[test]
fn two_inputs_never_share_an_output() {
    let w = workspace();
    w.write("a.ll", MODULE).write("a.txt", MODULE).write("sub/a.ll", MODULE);
    w.fails("a.ll a.txt --out-dir out", "a.ll and a.txt would both be written to");
    w.fails("a.ll a.txt -o out", "2 inputs cannot share one output");
    w.fails("a.ll sub/a.ll --out-dir sub", "the output for a.ll would replace the input sub/a.ll");
    assert!(!w.path("out").exists() && w.read("sub/a.ll") == MODULE);
}

#[test]
fn a_folder_can_be_rewritten_in_place() {
    let w = workspace();
    w.write("in/a.ll", MODULE).write("in/deep/b.ll", MODULE).succeeds("in -dce --out-dir in");
    assert!(!w.read("in/a.ll").contains("%dead") && !w.read("in/deep/b.ll").contains("%dead"));
}

#[test]
fn a_folders_files_keep_their_places_when_it_has_only_one_subfolder() {
    let w = workspace();
    w.write("in/deep/b.ll", MODULE).succeeds("in -dce --out-dir out");
    assert!(w.read("out/deep/b.ll").contains("@f"));
}

#[test]
fn results_follow_each_other_on_stdout_and_statistics_add_up() {
    let w = workspace();
    w.write("a.ll", MODULE).write("b.ll", MODULE.replace("@f", "@g"));
    let both = w.succeeds("b.ll a.ll -dce -stats -j4");
    assert_eq!(both.stdout, w.succeeds("b.ll -dce").stdout + &w.succeeds("a.ll -dce").stdout);
    assert!(both.stderr.contains(" 2 dce - "), "{both:?}");
}

#[cfg(unix)]
#[test]
fn an_unreadable_folder_does_not_stop_the_rest() {
    use std::os::unix::fs::PermissionsExt;

    let w = workspace();
    w.write("in/locked/a.ll", MODULE).write("in/z.ll", MODULE);
    let set_mode = |mode| std::fs::set_permissions(w.path("in/locked"), PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0);
    let is_locked = w.path("in/locked").read_dir().is_err();
    let run = w.run("in --out-dir out");
    set_mode(0o700);
    // Nothing is locked to a superuser.
    assert_eq!(run.stderr.contains("cannot read in/locked"), is_locked, "{run:?}");
    assert!(run.status == Some(is_locked.into()) && w.read("out/z.ll").contains("@f"), "{run:?}");
}

#[cfg(unix)]
#[test]
fn linked_folders_are_followed_once_and_keep_their_names() {
    let w = workspace();
    let test = format!("; RUN: true\n{MODULE}");
    w.write("in/z/a.ll", &test).write("library/b.ll", &test).write("outside.ll", "define");
    for (link, target) in [
        ("in/common", "../library"),
        ("in/common-again", "../library"),
        ("in/latest", "z"),
        ("in/up", ".."),
        ("in/broken", "nowhere"),
        ("in/itself", "itself"),
        ("library/back", "../in"),
        ("library/here", "."),
        ("shortcut", "in"),
    ] {
        std::os::unix::fs::symlink(target, w.path(link)).unwrap();
    }
    for (folder, out) in [("in", "out"), ("shortcut/", "second")] {
        w.succeeds(&format!("{folder} -dce --out-dir {out}"));
        let written = waveopt_test::corpus::walk(&w.path(out), "ll");
        assert_eq!(written, ["common/b.ll", "z/a.ll"].map(|name| w.path(out).join(name)));
    }
    assert!(w.succeeds("test in -v").stdout.contains("\n2 PASS in"));
    w.succeeds("in -dce --out-dir in");
    assert!(w.path("in/common").is_symlink() && !w.read("library/b.ll").contains("%dead"));
}

#[cfg(windows)]
#[test]
fn wildcards_are_expanded_where_no_shell_does_it() {
    let w = workspace();
    w.write("in/a.ll", MODULE).write("in/b.ll", MODULE).write("in/c.bc", "no module").succeeds("in/*.ll --out-dir out");
    assert!(w.read("out/a.ll").contains("@f") && w.read("out/b.ll").contains("@f"));
}
