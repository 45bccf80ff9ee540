//! Output stays linear and legal whatever the input's size, shape and names.

use std::collections::HashSet;

use waveopt_passes::hlsl::MODEL_5_1;
use waveopt_test::{Dxc, graphs, seeds};

use super::vulkan::Vulkan;
use super::{compile, emit, module};

const KERNEL: &str = r#""hlsl.shader"="compute""#;

#[test]
fn a_shared_value_is_written_once() {
    let hlsl = emit(&module(&graphs::doubling_chain(5_000)), None).unwrap();
    assert_eq!(hlsl.source.matches(" * ").count(), 5_000);
    assert!(hlsl.source.len() < 40 * 5_000);
}

#[test]
fn a_chain_of_single_uses_is_cut_into_short_expressions() {
    let chain: String = (1..5_000).map(|at| format!("%v{at} = xor i32 %v{}, {at}\n", at - 1)).collect();
    let text = format!("define void @f(ptr %p, i32 %v0) {KERNEL} {{\n{chain} store i32 %v4999, ptr %p\nret void\n}}");
    let source = emit(&module(&text), None).unwrap().source;
    assert_eq!(source.matches(" ^ ").count(), 4_999);
    assert!(source.lines().all(|line| line.len() < 160));
}

#[test]
fn early_exits_do_not_nest_and_deep_nests_are_refused() {
    let kernel = |exit: &dyn Fn(usize) -> String| {
        let rung =
            |at| format!("b{at}:\n%c{at} = icmp ne i32 %x, {at}\nbr i1 %c{at}, label %b{}, label %e{at}\n", at + 1);
        let exit = |at| format!("e{at}:\nstore i32 {at}, ptr %p\n{}\n", exit(at));
        let (rungs, exits): (String, String) = ((0..400).map(rung).collect(), (0..400).map(exit).collect());
        module(&format!("define void @f(ptr %p, i32 %x) {KERNEL} {{\n{rungs}b400:\nbr label %e399\n{exits}}}"))
    };
    let flat = emit(&kernel(&|_| "ret void".into()), None).unwrap().source;
    assert!(!flat.contains(&" ".repeat(16)));
    let nested = kernel(&|at| if at == 0 { "ret void".into() } else { format!("br label %e{}", at - 1) });
    assert!(emit(&nested, None).unwrap_err().contains("@f nests more than 200 scopes"));
}

#[test]
fn any_name_becomes_a_legal_and_unique_identifier() {
    let parts = [
        "",
        "",
        "_",
        "__LINE__",
        ".",
        "1",
        "v1",
        "12",
        "k12",
        "_1",
        "my_",
        "float4",
        "abs",
        "input",
        "Texture2D",
        "k",
        "*/;}\\0A#",
        "\\C3\\A9",
    ];
    for seed in seeds(2) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut names: Vec<String> = (0..200).map(|_| (0..2).map(|_| rng.choice(parts).unwrap()).collect()).collect();
        let mut seen = HashSet::from([String::new()]);
        names.retain(|name| seen.insert(name.clone()));
        let mut text =
            format!("define void @\"k\\0A#error\"(ptr %\"p;\") {KERNEL} {{\n%start = load i32, ptr %\"p;\"\n");
        let mut last = "start";
        for name in &names {
            text += &format!("%\"{name}\" = add i32 %\"{last}\", %\"{last}\"\nstore i32 %\"{name}\", ptr %\"p;\"\n");
            last = name;
        }
        let hlsl = emit(&module(&(text + "ret void\n}")), Some(MODEL_5_1)).unwrap();
        let declared = hlsl.source.lines().filter_map(|line| line.strip_prefix("    uint ")?.split(' ').next());
        let declared: HashSet<_> = declared.collect();
        assert_eq!(declared.len(), names.len(), "seed {seed}");
        assert!(hlsl.source.is_ascii() && !hlsl.source.contains(['#', '*']), "seed {seed}");
        let entry = &hlsl.bindings.entries[0];
        if let Some(vulkan) = Vulkan::find() {
            assert_eq!(vulkan.run(&hlsl, entry, &[vec![1, 0, 0, 0]]).unwrap(), [[0; 4]], "seed {seed}");
        }
        if let Some(dxc) = Dxc::find() {
            compile(&dxc, &hlsl, entry).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        }
    }
}
