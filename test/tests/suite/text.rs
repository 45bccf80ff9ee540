//! Reading and printing: what a peer printed comes back as it was, however the text was cut or saved.

use rayon::prelude::*;
use waveopt_ir::{Dialect, text, verify};
use waveopt_test::{Config, Llvm, Syntax, corpus, seeds};

const CURRENT: &str = include_str!("../../text/Inputs/current.ll");
const DXIL: &str = include_str!("../../text/Inputs/dxil.ll");

#[track_caller]
fn reprint(name: &str, source: &[u8]) -> String {
    let module = text::parse(source, name).unwrap_or_else(|error| panic!("{error}"));
    verify::verify(&module).unwrap_or_else(|errors| panic!("{name}: {errors}"));
    text::print(&module)
}

/// The lines without their comments.
fn code(text: &str) -> Vec<&str> {
    fn before_comment(line: &str) -> &str {
        let mut quoted = false;
        let is_comment = |c: char| {
            quoted ^= c == '"';
            c == ';' && !quoted
        };
        line[..line.find(is_comment).unwrap_or(line.len())].trim_end()
    }
    text.lines().map(before_comment).filter(|line| !line.is_empty()).collect()
}

#[track_caller]
fn assert_reprints(name: &str, source: &str) {
    let printed = reprint(name, source.as_bytes());
    let (wanted, found) = (code(source), code(&printed));
    for index in 0..wanted.len().max(found.len()) {
        assert_eq!(found.get(index), wanted.get(index), "in {name}");
    }
}

#[test]
fn every_construct_reprints_with_its_comments() {
    for source in [CURRENT, DXIL] {
        let printed = reprint("sample", source.as_bytes());
        printed.lines().zip(source.lines()).for_each(|(found, wanted)| assert_eq!(found, wanted));
        assert_eq!(printed.len(), source.len());
    }
}

#[test]
fn the_corpus_parses_and_verifies() {
    let mut modules = corpus::modules("corpus");
    modules.retain(|(path, _)| !path.components().any(|part| part.as_os_str() == "filecheck"));
    modules.par_iter().for_each(|(path, source)| {
        let (name, once) = (path.display().to_string(), reprint(&path.display().to_string(), source.as_bytes()));
        if source.len() < 10_000 {
            assert_reprints(&name, &once);
        }
    });
}

#[test]
fn what_the_peers_printed_reprints() {
    let Some(root) = corpus::shared("corpus") else { return };
    let folders = [("dxc-tests/syntax", "out"), ("shaders/final", "ll"), ("shaders/debug", "ll"), ("llvm", "ll")];
    let files: Vec<_> = folders.iter().flat_map(|(folder, kind)| corpus::walk(&root.join(folder), kind)).collect();
    assert!(files.len() > 300);
    files.par_iter().for_each(|path| assert_reprints(&path.display().to_string(), &corpus::read(path)));
}

#[test]
fn llvm_stress_reprints() {
    let Some(llvm) = Llvm::find() else { return };
    seeds(12).into_par_iter().for_each(|seed| {
        let output = llvm.tool("llvm-stress").args([format!("-seed={seed}"), "-size=200".into()]).output().unwrap();
        assert!(output.stdout.len() > 1000);
        assert_reprints(&format!("seed {seed}"), &String::from_utf8(output.stdout).unwrap());
    });
}

#[test]
fn files_as_users_save_them_read_the_same() {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    for clean in [CURRENT, DXIL] {
        let windows = clean.replace('\n', "\r\n");
        let variants: [(&str, Vec<u8>); 8] = [
            ("CRLF", windows.clone().into()),
            ("a byte-order mark", format!("\u{feff}{clean}").into()),
            ("UTF-16", utf16(&windows, u16::to_le_bytes)),
            ("big-endian UTF-16", utf16(clean, u16::to_be_bytes)),
            ("tabs", clean.replace("\n  ", "\n\t").replace(", i32", ",\ti32").into()),
            ("no final newline", clean.trim_end().into()),
            ("Latin-1 in a comment", [b"; caf\xE9\n", clean.as_bytes()].concat()),
            ("a name that is not ASCII", clean.replace(r"caf\C3\A9", "café").into()),
        ];
        for (name, bytes) in variants {
            assert!(reprint(name, &bytes) == clean, "with {name}");
        }
    }
}

/// Large enough to be read in parallel chunks, which then begin in the middle of statements.
#[test]
fn where_lines_break_changes_nothing() {
    for seed in seeds(2) {
        let syntax = [Syntax::Dxil, Syntax::Llvm][seed as usize % 2];
        let clean = reprint("program", Config::mixed(syntax, seed).batch(seed..seed + 12).as_bytes());
        let mut random = fastrand::Rng::with_seed(seed);
        let mut reflowed = String::new();
        for line in code(&clean) {
            let gap = |random: &mut fastrand::Rng| if random.u8(..8) == 0 { ",\n  " } else { ", " };
            let parts = line.split(", ").enumerate();
            reflowed.extend(parts.flat_map(|(index, part)| [if index == 0 { "" } else { gap(&mut random) }, part]));
            reflowed.push(if random.u8(..4) == 0 { ' ' } else { '\n' });
        }
        assert_eq!(code(&reprint("reflowed", reflowed.as_bytes())), code(&clean), "seed {seed}");
    }
}

/// The reader parses one line of each shape, which is right only while no rule tells digits apart.
#[test]
fn a_layout_string_has_escapes_like_any_other() {
    let printed = reprint("layout", br#"target datalayout = "e-p:\33\32:32""#);
    assert_eq!(printed.trim(), r#"target datalayout = "e-p:32:32""#);
}

#[test]
fn the_grammar_is_blind_to_digits() {
    for line in waveopt_grammar::SOURCE.lines().filter(|line| !line.starts_with("//")) {
        assert!(!line.contains(|c: char| c.is_ascii_digit()) && !line.contains("HEX_DIGIT"), "{line}");
    }
}

#[test]
fn the_dialect_follows_the_evidence() {
    let cases = [
        ("declare void @f(i32)", Dialect::Neutral, true),
        ("declare void @f(i32*)", Dialect::Dxil, true),
        ("target triple = \"dxil-ms-dx\"", Dialect::Dxil, true),
        ("declare void @f(ptr, i32*)", Dialect::Llvm, false),
        ("@g = global i32* poison", Dialect::Llvm, true),
        ("@g = global i32 poison", Dialect::Llvm, false),
        ("@g = global i32 0\n@h = global float* @g", Dialect::Llvm, false),
    ];
    for (source, dialect, typed) in cases {
        let cx = text::parse(source.as_bytes(), "test").unwrap().cx;
        assert_eq!((cx.dialect, cx.typed_pointers()), (dialect, typed), "{source}");
    }
}
