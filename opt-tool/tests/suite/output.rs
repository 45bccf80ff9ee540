use std::process::Stdio;

use crate::{MODULE, workspace};

/// Prints far more than a pipe holds.
fn long_module() -> String {
    format!("@text = constant [400000 x i8] c\"{}\"\n", "a".repeat(400_000))
}

#[test]
fn the_output_may_be_the_input() {
    let w = workspace();
    let expected = w.write("a.ll", MODULE).succeeds("a.ll -dce").stdout;
    w.succeeds("a.ll -dce -o a.ll");
    assert_eq!(w.read("a.ll"), expected);
    assert_eq!(w.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn a_bad_input_leaves_the_output_as_it_was() {
    let w = workspace();
    w.write("out.ll", "old").write("bad.ll", "define").fails("bad.ll -o out.ll", "bad.ll:1:");
    w.fails("missing.ll -o out.ll", "cannot read missing.ll");
    assert_eq!(w.read("out.ll"), "old");
    w.write("a.ll", MODULE).fails("a.ll -o nowhere/out.ll", "cannot write nowhere/out.ll");
}

#[test]
fn a_report_never_overwrites_an_input_or_an_output() {
    let w = workspace();
    w.write("a.ll", MODULE).fails("a.ll -time-trace a.ll", "-time-trace would overwrite a.ll");
    w.fails("a.ll -o b.ll -time-trace=./b.ll", "-time-trace would overwrite b.ll");
    w.fails("profile a.ll -html a.ll", "-html would overwrite a.ll");
    w.fails("test . --junit a.ll", "--junit would overwrite");
    assert_eq!(w.read("a.ll"), MODULE);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let w = workspace();
    let mut command = w.write("a.ll", long_module()).command("a.ll");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn a_closed_pipe_never_hides_a_failure() {
    let w = workspace();
    let pipeline = include_str!("../../../examples/three_kernels.yaml").replace("Data: [ 20 ]", "Data: [ 10 ]");
    w.write("k.ll", include_str!("../../../examples/three_kernels.ll")).write("k.yaml", pipeline);
    w.write("a.ll", MODULE).write("bad.ll", "define");
    for arguments in ["bad.ll a.ll", "run k.ll -pipeline=k.yaml", "test missing", "update-checks missing"] {
        let (_, closed) = std::io::pipe().unwrap();
        let status = w.command(arguments).stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap();
        assert_eq!(status.code(), Some(1), "{arguments}");
    }
}

#[test]
fn reduce_refuses_at_once_an_output_that_cannot_hold_its_result() {
    workspace().write("a.ll", MODULE).fails("reduce a.ll -dce -o small.dxil", "not a whole shader; use .ll");
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::Command;

    use super::*;

    /// A limit on file size stands in for a full disk when its signal is ignored, and for an interrupt when not.
    #[test]
    fn a_write_that_fails_or_is_killed_half_way_leaves_the_old_file() {
        for (signal, status) in [("trap '' XFSZ", Some(1)), ("ulimit -c 0", None)] {
            let w = workspace();
            w.write("a.ll", long_module()).write("out.ll", "old");
            let script = format!("{signal}; ulimit -f 100; exec \"$0\" a.ll -o out.ll");
            let mut shell = Command::new("sh");
            let output =
                shell.args(["-c", &script, env!("CARGO_BIN_EXE_waveopt")]).current_dir(w.path("")).output().unwrap();
            assert_eq!((output.status.code(), w.read("out.ll").as_str()), (status, "old"), "{output:?}");
            if status.is_some() {
                assert!(output.stderr.starts_with(b"error: cannot write out.ll"), "{output:?}");
                assert_eq!(w.path("").read_dir().unwrap().count(), 2);
            }
        }
    }

    #[test]
    fn links_and_permissions_survive() {
        let w = workspace();
        w.write("a.ll", MODULE).write("real/out.ll", "old");
        let mode = |name| w.path(name).metadata().unwrap().permissions().mode() & 0o777;
        fs::set_permissions(w.path("real/out.ll"), fs::Permissions::from_mode(0o640)).unwrap();
        symlink("real/out.ll", w.path("link.ll")).unwrap();
        w.succeeds("a.ll -o link.ll");
        assert!(w.path("link.ll").is_symlink() && w.read("real/out.ll").contains("@f"));
        assert_eq!(mode("real/out.ll"), 0o640);
        w.succeeds("a.ll -o new.ll");
        assert_eq!(mode("new.ll"), mode("a.ll"));
    }

    #[test]
    fn a_named_pipe_is_written_to_and_not_replaced() {
        let w = workspace();
        assert!(Command::new("mkfifo").arg(w.write("a.ll", MODULE).path("pipe")).status().unwrap().success());
        let mut writer = w.command("a.ll -o pipe").spawn().unwrap();
        assert!(w.read("pipe").contains("@f"));
        assert!(writer.wait().unwrap().success() && !w.path("pipe").is_file());
    }
}
