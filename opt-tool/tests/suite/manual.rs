//! The manual is true: the README's commands work, and each pass does what its example shows.

use std::path::Path;
use std::process::Command;

use waveopt_passes::manager::Registry;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn waveopt(folder: &Path, arguments: &str) -> std::process::Output {
    let words = arguments.split_whitespace().map(|word| word.trim_matches('\''));
    Command::new(env!("CARGO_BIN_EXE_waveopt")).args(words).current_dir(folder).output().unwrap()
}

#[test]
fn the_readmes_commands_work() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("examples")).unwrap();
    for entry in repository().join("examples").read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), folder.path().join("examples").join(entry.file_name())).unwrap();
    }
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    let commands = readme
        .lines()
        .filter_map(|line| line.strip_prefix("waveopt ").or(line.strip_prefix("cargo run -p waveopt -- ")));
    let commands: Vec<&str> =
        commands.filter(|line| line.contains("examples/")).map(|line| line.split(" #").next().unwrap()).collect();
    assert!(commands.len() >= 5);
    for command in commands {
        let output = waveopt(folder.path(), command);
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

/// Each example is two fenced blocks: an input that starts with its command, and what that prints.
/// `WAVEOPT_BLESS=1` rewrites the second.
#[test]
fn each_pass_does_what_its_example_shows() {
    let path = repository().join("docs/passes/examples.md");
    let page = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let mut parts: Vec<String> = page.split("```").map(String::from).collect();
    let folder = tempfile::tempdir().unwrap();
    for example in parts[1..].chunks_exact_mut(4) {
        let input = example[0].strip_prefix("llvm\n").unwrap();
        std::fs::write(folder.path().join("in.ll"), input).unwrap();
        let command = input.lines().next().unwrap().strip_prefix("; waveopt ").unwrap();
        let output = waveopt(folder.path(), command);
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let lines = printed.lines().map(|line| line.split("  ; preds").next().unwrap().trim_end());
        let shown: String =
            lines.filter(|line| !line.is_empty() && !line.starts_with(';')).flat_map(|line| [line, "\n"]).collect();
        let shown = format!("text\n{shown}");
        assert!(std::env::var_os("WAVEOPT_BLESS").is_some() || example[2] == shown, "`{command}` prints:\n{shown}");
        example[2] = shown;
    }
    if parts.join("```") != page {
        std::fs::write(path, parts.join("```")).unwrap();
    }
    for pass in Registry::builtin().passes() {
        assert!(page.contains(&format!("`{}`", pass.name)), "`{}` has no example", pass.name);
    }
}
