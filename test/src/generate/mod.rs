//! Seeded programs that terminate and have no undefined behaviour, written as IR text.
//!
//! The generator shares no code with the product, so a fault in the data model cannot hide in both.
//! Each function folds what it computes into a running hash, which a program prints and a shader stores.

mod arithmetic;
mod function;
mod graph;
mod memory;
mod shader;
mod types;
mod vector;

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;

use function::{Callee, Function, Role};
use memory::Object;
use types::{Scalar, Ty};

/// The dialect that a program is written in. Shaders are always DXIL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// Typed pointers and only what LLVM 3.7 has. LLVM 22 reads it too.
    Dxil,
    /// Opaque pointers, `poison`, `freeze`, `fneg`, `splat`, and newer flags and intrinsics.
    Llvm,
}

/// The most tangled control flow allowed. All have phis, switches, doubled edges and early returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// No cycles.
    Acyclic,
    /// Every cycle is a natural loop, with any number of latches and exits.
    Reducible,
    /// An edge may go back to any block.
    Irreducible,
}

/// What allocas, statics and groupshared variables may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// There are none.
    None,
    /// Scalars and arrays of scalars, as in finished DXIL.
    Flat,
    /// Also vectors, nested arrays and structs, with `memcpy` and whole-aggregate accesses.
    Nested,
}

/// What a generated program may contain.
#[derive(Clone, Debug)]
pub struct Config {
    /// The dialect.
    pub syntax: Syntax,
    /// The kind of control flow.
    pub shape: Shape,
    /// The blocks of the main function.
    pub blocks: usize,
    /// The most statements in a block. A statement is a few instructions.
    pub statements: usize,
    /// The most lanes in a vector, up to 1,024; 0 for no vectors.
    pub lanes: u32,
    /// The kind of variables in memory.
    pub memory: Memory,
    /// Whether there are `alwaysinline` helper functions.
    pub calls: bool,
    /// Whether there are convergent operations: wave operations in a shader, calls to `@wave` in a program.
    pub waves: bool,
    /// A shader's model is 6.`minor`. From 6.9 its `dx.op` calls take vectors too.
    pub minor: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            syntax: Syntax::Llvm,
            shape: Shape::Reducible,
            blocks: 10,
            statements: 4,
            lanes: 4,
            memory: Memory::Nested,
            calls: true,
            waves: true,
            minor: 0,
        }
    }
}

impl Config {
    /// Control flow over scalars, with convergent operations and nothing else.
    pub fn control_flow(shape: Shape, blocks: usize) -> Self {
        Self { shape, blocks, statements: 2, lanes: 0, memory: Memory::None, calls: false, ..Self::default() }
    }

    /// Shaders that DXC's validator accepts as they are.
    pub fn finished() -> Self {
        Self { syntax: Syntax::Dxil, lanes: 0, memory: Memory::Flat, calls: false, ..Self::default() }
    }

    /// A different mix of features for each seed. Irreducible ones have no convergent operations, since most
    /// passes promise nothing about the lanes inside such a cycle.
    pub fn mixed(syntax: Syntax, seed: u64) -> Self {
        let mut rng = Rng::with_seed(!seed);
        let shape = pick(&mut rng, &[Shape::Acyclic, Shape::Reducible, Shape::Reducible, Shape::Irreducible]);
        Self {
            syntax,
            shape,
            blocks: rng.usize(1..16),
            statements: rng.usize(2..7),
            lanes: pick(&mut rng, &[0, 0, 4, 9]),
            memory: pick(&mut rng, &[Memory::None, Memory::Flat, Memory::Flat, Memory::Nested]),
            calls: rng.bool(),
            waves: shape != Shape::Irreducible,
            minor: pick(&mut rng, &[0, 2, 6, 9]),
        }
    }

    /// As [`Config::mixed`], but always with vectors, in memory too. One seed in sixteen may have 1,024 lanes.
    pub fn vectors(syntax: Syntax, seed: u64) -> Self {
        let lanes = [1, 2, 3, 4, 4, 5, 8, 9, 16, 17, 4, 33, 2, 64, 130, 1024][seed as usize % 16];
        let mixed = Self::mixed(syntax, seed);
        Self { lanes, memory: Memory::Nested, blocks: if lanes > 64 { 2 } else { mixed.blocks }, ..mixed }
    }

    /// A module whose `main` prints one line: the seed, then the results of three calls to `@pSEED`.
    pub fn program(&self, seed: u64) -> String {
        self.batch(seed..seed + 1)
    }

    /// Many programs in one module, which prints a line for each, so that one start of `lli` judges them all.
    pub fn batch(&self, seeds: impl IntoIterator<Item = u64>) -> String {
        batch(seeds.into_iter().map(|seed| (self.clone(), seed)))
    }

    /// A compute shader of 16 threads, free of races, that reads `t0` and `b0` and writes `u0` and `u1`.
    pub fn shader(&self, seed: u64) -> String {
        let config = Self { syntax: Syntax::Dxil, ..self.clone() };
        let mut module = Module::default();
        module.add(&config, seed, true);
        shader::finish(module, config.minor)
    }
}

/// Like [`Config::batch`], with a configuration for each seed. They must agree on the syntax.
pub fn batch(programs: impl IntoIterator<Item = (Config, u64)>) -> String {
    let mut module = Module::default();
    let mut main = String::from("define i32 @main() convergent {\nentry:\n");
    let mut syntax = Syntax::Llvm;
    for (config, seed) in programs {
        syntax = config.syntax;
        module.add(&config, seed, false);
        let mut rng = Rng::with_seed(seed);
        for (call, bound) in [8, 300, i32::MAX].into_iter().enumerate() {
            let (a, b) = (rng.i32(0..bound), rng.i32(-bound..bound));
            let _ = writeln!(main, "  %r{seed}.{call} = call i32 @p{seed}(i32 {a}, i32 {b})");
        }
        let _ =
            writeln!(main, "  call void @report(i32 {}, i32 %r{seed}.0, i32 %r{seed}.1, i32 %r{seed}.2)", seed as i32);
    }
    let pointer = |pointee: &str| syntax.pointer(pointee, 0);
    let (text, word, format) = (pointer("i8"), pointer("i32"), pointer("[17 x i8]"));
    module.globals.push_str(
        "@trace = internal global i32 0\n@format = private constant [17 x i8] c\"%u: %x %x %x %x\\0A\\00\"\n",
    );
    module.declarations.insert(format!("declare i32 @printf({text}, ...)"));
    let _ = write!(
        module.functions,
        "define i32 @wave(i32 %v) convergent noinline nounwind {{
entry:
  %old = load i32, {word} @trace
  %scaled = mul i32 %old, 31
  %new = add i32 %scaled, %v
  store i32 %new, {word} @trace
  ret i32 %new
}}

define void @report(i32 %seed, i32 %a, i32 %b, i32 %c) noinline {{
entry:
  %waves = load i32, {word} @trace
  store i32 0, {word} @trace
  %text = getelementptr [17 x i8], {format} @format, i32 0, i32 0
  %n = call i32 ({text}, ...) @printf({text} %text, i32 %seed, i32 %a, i32 %b, i32 %c, i32 %waves)
  ret void
}}

{main}  ret i32 0
}}

"
    );
    module.text()
}

impl Syntax {
    fn pointer(self, pointee: &str, space: u32) -> String {
        match (self, space) {
            (Self::Llvm, 0) => "ptr".into(),
            (Self::Llvm, _) => format!("ptr addrspace({space})"),
            (Self::Dxil, 0) => format!("{pointee}*"),
            (Self::Dxil, _) => format!("{pointee} addrspace({space})*"),
        }
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// The text of a module so far.
#[derive(Default)]
struct Module {
    types: BTreeSet<String>,
    globals: String,
    functions: String,
    declarations: BTreeSet<String>,
}

/// What the functions of one program share.
struct Program<'a> {
    config: &'a Config,
    shader: bool,
    /// Keeps the global names of batched programs apart.
    name: String,
    /// Few types, so that values meet.
    palette: Vec<Ty>,
    globals: Vec<Object>,
    helpers: Vec<Callee>,
}

impl Module {
    fn add(&mut self, config: &Config, seed: u64, shader: bool) {
        let mut rng = Rng::with_seed(seed);
        let palette = palette(&mut rng, config.lanes, shader);
        let mut program =
            Program { config, shader, name: format!("p{seed}"), palette, globals: Vec::new(), helpers: Vec::new() };
        program.globals = memory::globals(&program, self, &mut rng);
        for _ in 0..if config.calls { rng.usize(1..3) } else { 0 } {
            let blocks = rng.usize(1..=config.blocks.clamp(1, 4));
            let helper = Function::write(&program, self, rng.fork(), Role::Helper, blocks);
            program.helpers.push(helper);
        }
        Function::write(&program, self, rng, Role::Main, config.blocks.max(1));
    }

    fn text(&self) -> String {
        let lines = |set: &BTreeSet<String>| set.iter().flat_map(|line| [line, "\n"]).collect::<String>();
        format!("{}\n{}\n{}{}", lines(&self.types), self.globals, self.functions, lines(&self.declarations))
    }
}

fn palette(rng: &mut Rng, most_lanes: u32, shader: bool) -> Vec<Ty> {
    let mut types = vec![Ty::I32, Ty::I32, Ty::FLOAT];
    if !shader {
        types.push(pick(rng, &[Scalar::I8, Scalar::I16, Scalar::I64, Scalar::Double]).into());
    }
    if most_lanes > 0 {
        // Each power of two is as likely as the next, so one lane and the limit both come up.
        let bound = 1 << rng.u32(0..=most_lanes.ilog2() + 1);
        let wide = rng.u32(bound / 2 + 1..=bound).min(most_lanes);
        let narrow = rng.u32(1..=most_lanes.min(4));
        let other = types[types.len() - 1].scalar;
        types.extend([Scalar::I32.times(wide), Scalar::Float.times(wide), other.times(narrow)]);
    }
    types
}
