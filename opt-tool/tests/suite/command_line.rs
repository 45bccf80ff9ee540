use waveopt_passes::manager::Registry;
use waveopt_test::{Config, Syntax, batch, seeds};

use crate::{MODULE, workspace};

#[test]
fn the_help_lists_every_pass_and_option() {
    let w = workspace();
    let help = w.succeeds("-help").stdout;
    assert!(help.contains(&w.succeeds("-print-passes").stdout));
    for pass in Registry::builtin().passes() {
        assert!(
            pass.names().chain(pass.options.iter().map(|option| option.name)).all(|name| help.contains(name)),
            "{}",
            pass.name
        );
    }
    for spelling in ["--version", "-version", "-V"] {
        assert_eq!(w.succeeds(spelling).stdout, format!("waveopt {}\n", env!("CARGO_PKG_VERSION")));
    }
}

#[test]
fn completions_offer_options_subcommands_and_passes() {
    let w = workspace();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = w.succeeds(&format!("completions {shell}")).stdout;
        assert!(script.contains("print-after-all") && script.contains("reduce"), "{shell}");
        assert!(script.contains("scalarizer") || matches!(shell, "powershell" | "elvish"), "{shell}");
    }
}

#[test]
fn a_misspelt_option_is_not_taken_for_an_output_file() {
    let w = workspace();
    w.write("a.ll", MODULE).fails("a.ll -opt-bisect-limt=3", "did you mean `-opt-bisect-limit`?");
    w.fails("reduce a.ll -dce -ouput=b.ll", "did you mean `-output`?");
    assert_eq!(w.path("").read_dir().unwrap().count(), 1);
    w.fails("a.ll -j0", "invalid value");
}

#[test]
fn a_misspelt_or_misplaced_subcommand_is_not_taken_for_a_missing_file() {
    let w = workspace();
    assert_eq!(w.write("a.ll", MODULE).fails("rnu a.ll", "did you mean `waveopt run`?").stdout, "");
    w.fails("-j2 test a.ll", "a subcommand comes first, as in `waveopt test ...`");
    w.fails("help", "`waveopt -help` lists");
    w.fails("shaders", "cannot read shaders");
    w.write("tests/a.ll", MODULE).succeeds("tests");
}

#[test]
fn an_absurd_number_of_threads_is_cut_down() {
    let w = workspace();
    assert_eq!(w.write("a.ll", MODULE).succeeds("a.ll -j4000000000").stdout, w.succeeds("a.ll").stdout);
}

#[test]
fn files_as_editors_save_them_give_the_clean_result() {
    let w = workspace();
    let source = MODULE.replace("@f", "@\"é\"");
    let clean = w.write("a.ll", &source).succeeds("a.ll -dce").stdout;
    let crlf = source.replace('\n', "\r\n");
    let utf16: Vec<_> = format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1_comment = [b"; caf\xe9\n", source.as_bytes()].concat();
    let others = [crlf, format!("\u{feff}{source}"), source.replace("  ", "\t"), source.trim_end().to_owned()];
    for saved in others.map(String::into_bytes).into_iter().chain([utf16, latin1_comment]) {
        assert_eq!(w.write("a.ll", &saved).succeeds("a.ll -dce").stdout, clean, "{saved:?}");
    }
}

#[test]
fn other_languages_are_named_whatever_the_extension() {
    let w = workspace();
    w.write("a.ll", "// Blur.\n[numthreads(8, 8, 1)]\nvoid main() {}\n").fails("a.ll", "a.ll is HLSL source");
    w.write("a.ll", b"\x03\x02\x23\x07\x00\x00\x01\x00").fails("a.ll", "a.ll is SPIR-V,");
    w.write("a.ll", "; SPIR-V\n   OpCapability Shader\n").fails("a.ll", "a.ll is SPIR-V assembly");
    w.write("a.ll", "define void @f() {\n  void x\n}\n").fails("a.ll", "a.ll:2:3");
    w.write("a.hlsl", MODULE).succeeds("a.hlsl");
}

#[test]
fn threads_and_observers_do_not_change_the_output() {
    let w = workspace();
    w.write("a.ll", batch(seeds(12).map(|seed| (Config::mixed(Syntax::Llvm, seed), seed))));
    let run = |more: &str| w.succeeds(&format!("a.ll '-passes=scalarizer<load-store>,dce' -stats {more}"));
    let one = run("-j1");
    for _ in 0..2 {
        let eight = run("-j8");
        assert!(eight.stdout == one.stdout && eight.stderr == one.stderr);
    }
    assert!(run("-j3 -verify-each -print-after=dce -opt-bisect-limit=-1 -time-passes").stdout == one.stdout);
}

#[test]
fn new_declarations_come_in_the_order_of_the_functions_that_need_them() {
    // The first function asks last, unless it runs alone.
    let function = |name: &str, delay: usize| {
        let work: String = (0..delay).map(|n| format!("  %w{n} = fadd <4 x float> %x, %x\n")).collect();
        let call = format!("<4 x float> @llvm.{name}.v4f32(<4 x float> %x)");
        format!(
            "declare {call}\ndefine <4 x float> @{name}(<4 x float> %x) {{\n{work}  %r = call {call}\n  ret <4 x float> %r\n}}\n"
        )
    };
    let (w, names) = (workspace(), ["sin", "cos", "exp", "log", "sqrt", "fabs"]);
    w.write("a.ll", names.map(|name| function(name, if name == "sin" { 6000 } else { 500 })).concat());
    let printed = w.succeeds("a.ll -passes=scalarizer -j8").stdout;
    let declared = printed.lines().filter_map(|line| line.strip_prefix("declare float @llvm.")?.split('.').next());
    assert_eq!(declared.collect::<Vec<_>>(), names);
}
