//! Fills a random graph with statements, in SSA form.
//!
//! Blocks are written down the dominator tree, so the values in reach are a stack. A statement is a function of a
//! seed and a prefix of that stack. Running it again on the same prefix repeats the computation, and running it on
//! a short prefix inside a loop gives an invariant.

use std::fmt::{Display, Write};

use fastrand::Rng;

use super::graph::Graph;
use super::memory::Object;
use super::shader::Resources;
use super::types::{Scalar, Ty};
use super::{Memory, Module, Program, Syntax, pick};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Main,
    Helper,
}

pub struct Callee {
    name: String,
    /// The type of the result and of the second parameter. The first is `i32`.
    ty: Ty,
    takes_pointer: bool,
}

/// What a dominating branch proved about an `i32`. Only that makes some statements safe, so a pass that
/// speculates them is caught.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    NonZero,
    BelowTwo,
}

struct Known {
    name: String,
    ty: Ty,
    fact: Option<Fact>,
    used: bool,
}

#[derive(Clone, Copy)]
struct Statement {
    seed: u64,
    reach: usize,
}

/// The variables that flow through phis: the hash, the backward edges still allowed, then others.
const HASH: usize = 0;
const FUEL: usize = 1;

/// A block as it was left.
#[derive(Clone, Default)]
struct Written {
    text: String,
    variables: Vec<String>,
    values: usize,
    statements: usize,
    /// A successor, and what holds on the edge to it.
    proves: Option<(usize, String, Fact)>,
    /// Starts each block that this one dominates directly.
    common_seed: u64,
}

pub struct Function<'a> {
    pub program: &'a Program<'a>,
    pub module: &'a mut Module,
    pub rng: Rng,
    pub syntax: Syntax,
    pub objects: Vec<Object>,
    pub resources: Option<Resources>,
    pub role: Role,
    result: Ty,
    text: String,
    names: usize,
    values: Vec<Known>,
    /// How many of `values` the current statement may read.
    reach: usize,
    statements: Vec<Statement>,
    variable_types: Vec<Ty>,
    variables: Vec<String>,
}

impl<'a> Function<'a> {
    pub fn write(program: &'a Program<'a>, module: &'a mut Module, mut rng: Rng, role: Role, blocks: usize) -> Callee {
        let graph = Graph::random(&mut rng, blocks, program.config.shape);
        let helper = role == Role::Helper;
        let callee = Callee {
            name: if helper {
                format!("@{}.f{}", program.name, program.helpers.len())
            } else {
                format!("@{}", program.name)
            },
            ty: if helper { pick(&mut rng, &program.palette) } else { Ty::I32 },
            takes_pointer: helper && program.config.memory != Memory::None && rng.bool(),
        };
        let variable_types = vec![Ty::I32, Ty::I32, pick(&mut rng, &program.palette), pick(&mut rng, &program.palette)];
        let mut function = Self {
            program,
            module,
            rng,
            syntax: program.config.syntax,
            objects: program.globals.clone(),
            resources: None,
            role,
            result: callee.ty,
            text: String::new(),
            names: 0,
            values: Vec::new(),
            reach: 0,
            statements: Vec::new(),
            variable_types,
            variables: Vec::new(),
        };
        let header = function.prologue(&callee, blocks);
        let written = function.blocks(&graph);
        function.assemble(&header, &graph, &written);
        callee
    }

    fn prologue(&mut self, callee: &Callee, blocks: usize) -> String {
        let Callee { name, ty, takes_pointer } = callee;
        let locals = self.allocate_locals();
        if self.program.shader {
            self.bind_resources();
        }
        let is_entry = self.program.shader && self.role == Role::Main;
        let (a, b) = if is_entry { self.shader_inputs() } else { ("%a".into(), "%b".into()) };
        self.keep(Ty::I32, a.clone());
        self.keep(*ty, b);
        self.reach = self.values.len();
        self.initialize_memory(locals);
        let spare = self.emit(format_args!("and i32 {a}, 3"));
        let budget = if self.role == Role::Main { 3 + blocks / 2 } else { 1 };
        let fuel = self.emit(format_args!("add i32 {spare}, {budget}"));
        self.variables = vec![a, fuel, self.operand(self.variable_types[2]), self.operand(self.variable_types[3])];
        if is_entry {
            return "define void @main()".into();
        }
        let mut parameters = format!("i32 %a, {ty} %b");
        if *takes_pointer {
            let _ = write!(parameters, ", {} %p", self.syntax.pointer("i32", 0));
            self.objects.push(Object::word("%p"));
        }
        let convergent = if self.program.config.waves && !self.program.shader { " convergent" } else { "" };
        match self.role {
            Role::Main => format!("define i32 {name}({parameters}){convergent}"),
            Role::Helper => format!("define internal {ty} {name}({parameters}) alwaysinline nounwind{convergent}"),
        }
    }

    fn blocks(&mut self, graph: &Graph) -> Vec<Written> {
        let mut written = vec![Written::default(); graph.successors.len()];
        let mut pending = vec![(0, None)];
        while let Some((block, parent)) = pending.pop() {
            if let Some(parent) = parent {
                self.enter(block, graph.predecessors[block].len() > 1, &written[parent]);
            }
            let first = parent.map_or(0, |parent: usize| written[parent].values);
            for _ in 0..self.rng.usize(..=self.program.config.statements) {
                self.next_statement();
            }
            self.reach = self.values.len();
            self.update_variables(first);
            let proves = self.terminator(block, &graph.successors[block]);
            written[block] = Written {
                text: std::mem::take(&mut self.text),
                variables: self.variables.clone(),
                values: self.values.len(),
                statements: self.statements.len(),
                proves,
                common_seed: self.rng.u64(..),
            };
            pending.extend(graph.dominated[block].iter().rev().map(|&child| (child, Some(block))));
        }
        written
    }

    fn enter(&mut self, block: usize, joins: bool, parent: &Written) {
        self.values.truncate(parent.values);
        self.statements.truncate(parent.statements);
        self.variables.clone_from(&parent.variables);
        if joins {
            for variable in 0..self.variables.len() {
                self.variables[variable] = format!("%x{variable}.{block}");
                if variable != HASH {
                    self.keep(self.variable_types[variable], self.variables[variable].clone());
                }
            }
        } else if let Some((_, name, fact)) = parent.proves.clone().filter(|proves| proves.0 == block) {
            // Few statements find the fact with operands that are invariant too, so this one always does.
            let divisor =
                if fact == Fact::NonZero { name.clone() } else { self.emit(format_args!("sub i32 2, {name}")) };
            let quotient = self.emit(format!("udiv i32 {}, {divisor}", self.values[0].name));
            self.observe(Ty::I32, &quotient);
            self.values.push(Known { name, ty: Ty::I32, fact: Some(fact), used: true });
        }
        if parent.common_seed.is_multiple_of(2) && self.program.config.statements > 0 {
            if self.rng.u8(..3) == 0 {
                self.next_statement();
            }
            self.run(Statement { seed: parent.common_seed, reach: parent.values });
        }
    }

    fn next_statement(&mut self) {
        let (seed, all) = (self.rng.u64(..), self.values.len());
        let statement = match self.rng.u8(..6) {
            0 if !self.statements.is_empty() => {
                pick(&mut self.rng, &self.statements[self.statements.len().saturating_sub(6)..])
            }
            1 => Statement { seed, reach: self.rng.usize(2..=all) },
            _ => Statement { seed, reach: all },
        };
        self.statements.push(statement);
        self.run(statement);
    }

    fn run(&mut self, statement: Statement) {
        let outer = std::mem::replace(&mut self.rng, Rng::with_seed(statement.seed));
        self.reach = statement.reach;
        let ty = pick(&mut self.rng, &self.program.palette);
        match self.rng.u8(..16) {
            0..=4 if !self.objects.is_empty() => self.access_memory(),
            5 | 6 if self.program.shader => self.access_buffer(ty),
            7 if !self.program.helpers.is_empty() => self.call_helper(),
            8 | 9 if self.program.config.waves => self.convergent(ty),
            10..=12 if ty.lanes.is_some() => self.move_lanes(ty),
            _ => self.arithmetic(ty),
        }
        self.rng = outer;
    }

    fn call_helper(&mut self) {
        let Callee { name, ty, takes_pointer } = &self.program.helpers[self.rng.usize(..self.program.helpers.len())];
        let mut arguments = format!("i32 {}, {ty} {}", self.operand(Ty::I32), self.operand(*ty));
        if *takes_pointer {
            let _ = write!(arguments, ", {} {}", self.syntax.pointer("i32", 0), self.word_address());
        }
        self.define(*ty, format_args!("call {ty} {name}({arguments})"));
    }

    fn convergent(&mut self, ty: Ty) {
        if self.program.shader {
            return self.wave_operation(ty);
        }
        let value = self.operand(Ty::I32);
        self.define(Ty::I32, format_args!("call i32 @wave(i32 {value})"));
    }

    /// Hashes most of the block's unused values. The rest stay as dead code.
    fn update_variables(&mut self, first: usize) {
        for variable in FUEL + 1..self.variables.len() {
            if self.rng.bool() {
                self.variables[variable] = self.operand(self.variable_types[variable]);
            }
        }
        for index in first..self.values.len() {
            if !self.values[index].used && self.rng.u8(..8) != 0 {
                self.observe(self.values[index].ty, &self.values[index].name.clone());
            }
        }
    }

    pub fn observe(&mut self, ty: Ty, value: &str) {
        if let Some(lanes) = ty.lanes {
            let sample = if lanes <= 4 { (0..lanes).collect() } else { vec![0, self.rng.u32(..lanes), lanes - 1] };
            for lane in sample {
                let element = self.emit(format_args!("extractelement {ty} {value}, i32 {lane}"));
                self.observe(ty.element(), &element);
            }
            return;
        }
        let word = self.digest(ty, value);
        let hash = self.variables[HASH].clone();
        let scaled = self.emit(format_args!("mul i32 {hash}, 33"));
        self.variables[HASH] = self.emit(format_args!("add i32 {scaled}, {word}"));
    }

    fn terminator(&mut self, block: usize, successors: &[usize]) -> Option<(usize, String, Fact)> {
        let has_fuel = successors.iter().any(|&target| target <= block).then(|| {
            let fuel = self.variables[FUEL].clone();
            self.variables[FUEL] = self.emit(format_args!("add nsw i32 {fuel}, -1"));
            self.emit(format_args!("icmp sgt i32 {fuel}, 0"))
        });
        match *successors {
            [] => self.leave(),
            [target] => self.effect(format_args!("br label %b{target}")),
            // The first successor is the likelier to have no other way in, which a fact needs.
            [first, second] if has_fuel.is_none() => return self.branch(second, first, None),
            [forward, other] => return self.branch(forward, other, has_fuel),
            [default, ref cases @ ..] => {
                let mut selector = self.varying_below(cases.len() as u32 + 1);
                if let Some(has_fuel) = has_fuel {
                    selector = self.emit(format_args!("select i1 {has_fuel}, i32 {selector}, i32 -1"));
                }
                let cases: String = cases
                    .iter()
                    .enumerate()
                    .map(|(value, target)| format!("    i32 {value}, label %b{target}\n"))
                    .collect();
                self.effect(format_args!("switch i32 {selector}, label %b{default} [\n{cases}  ]"));
            }
        }
        None
    }

    fn branch(&mut self, forward: usize, other: usize, has_fuel: Option<String>) -> Option<(usize, String, Fact)> {
        let mut proves = None;
        let mut condition = match self.rng.u8(..8) {
            0 => self.operand(Ty::BOOL),
            1 | 2 => {
                self.reach = self.rng.usize(2..=self.reach);
                let (value, fact) = (self.variable(Ty::I32), pick(&mut self.rng, &[Fact::NonZero, Fact::BelowTwo]));
                let value =
                    self.emit(format_args!("and i32 {value}, {}", if fact == Fact::NonZero { 1 } else { 1026 }));
                proves = Some((other, value.clone(), fact));
                match fact {
                    Fact::NonZero => self.emit(format_args!("icmp ne i32 {value}, 0")),
                    Fact::BelowTwo => self.emit(format_args!("icmp ult i32 {value}, 2")),
                }
            }
            _ => {
                let coin = self.varying_below(2);
                self.emit(format_args!("icmp eq i32 {coin}, 0"))
            }
        };
        if let Some(has_fuel) = has_fuel {
            condition = self.emit(format_args!("and i1 {condition}, {has_fuel}"));
        }
        if self.rng.u8(..3) == 0 {
            let opposite = self.emit(format_args!("xor i1 {condition}, true"));
            self.effect(format_args!("br i1 {opposite}, label %b{forward}, label %b{other}"));
        } else {
            self.effect(format_args!("br i1 {condition}, label %b{other}, label %b{forward}"));
        }
        proves
    }

    /// A well-mixed number, so that every edge is taken by some run and lanes diverge.
    fn varying_below(&mut self, bound: u32) -> String {
        let (hash, factor) = (self.variables[HASH].clone(), self.rng.i32(..) | 1);
        let mixed = self.emit(format_args!("mul i32 {hash}, {factor}"));
        self.variables[HASH] = self.emit(format_args!("xor i32 {mixed}, {}", factor >> 7));
        let high = self.emit(format_args!("lshr i32 {mixed}, {}", if bound == 2 { 31 } else { 20 }));
        if bound == 2 { high } else { self.emit(format_args!("urem i32 {high}, {bound}")) }
    }

    fn leave(&mut self) {
        for variable in FUEL + 1..self.variables.len() {
            self.observe(self.variable_types[variable], &self.variables[variable].clone());
        }
        self.observe_memory();
        let (hash, ty) = (self.variables[HASH].clone(), self.result);
        if self.program.shader && self.role == Role::Main {
            self.store_result(&hash);
            return self.effect("ret void");
        }
        let mut result = self.convert(Ty::I32, &hash, ty.scalar);
        if let Some(lanes) = ty.lanes {
            let (rest, lane) = (self.operand(ty), self.rng.u32(..lanes));
            result = self.emit(format_args!("insertelement {ty} {rest}, {} {result}, i32 {lane}", ty.element()));
        }
        self.effect(format_args!("ret {ty} {result}"));
    }

    fn assemble(&mut self, header: &str, graph: &Graph, written: &[Written]) {
        // Passes must cope with a block that nothing reaches, but a finished shader has none.
        let stray = (!self.program.shader && self.rng.u8(..8) == 0)
            .then(|| graph.predecessors.iter().position(|from| from.len() > 1))
            .flatten();
        let out = &mut self.module.functions;
        let _ = writeln!(out, "{header} {{");
        for (block, from) in graph.predecessors.iter().enumerate() {
            let _ = writeln!(out, "b{block}:");
            for (variable, ty) in self.variable_types.iter().enumerate().filter(|_| from.len() > 1) {
                let mut inputs: Vec<_> =
                    from.iter().map(|&from| format!("[ {}, %b{from} ]", written[from].variables[variable])).collect();
                inputs.extend((stray == Some(block)).then(|| "[ undef, %stray ]".into()));
                let _ = writeln!(out, "  %x{variable}.{block} = phi {ty} {}", inputs.join(", "));
            }
            out.push_str(&written[block].text);
        }
        if let Some(target) = stray {
            let _ = writeln!(out, "stray:\n  br label %b{target}");
        }
        out.push_str("}\n\n");
    }

    /// Writes an instruction that has no result.
    pub fn effect(&mut self, instruction: impl Display) {
        let _ = writeln!(self.text, "  {instruction}");
    }

    /// Writes an instruction and gives its name.
    pub fn emit(&mut self, instruction: impl Display) -> String {
        self.names += 1;
        let name = format!("%v{}", self.names);
        self.effect(format_args!("{name} = {instruction}"));
        name
    }

    /// Writes an instruction whose result later statements may use.
    pub fn define(&mut self, ty: Ty, instruction: impl Display) {
        let name = self.emit(instruction);
        self.keep(ty, name);
    }

    pub fn keep(&mut self, ty: Ty, name: String) {
        self.values.push(Known { name, ty, fact: None, used: false });
    }

    /// Declares a function and writes a call to it. Gives the result's name, unless it is `void`.
    pub fn call(
        &mut self,
        result: impl Display,
        name: &str,
        attributes: &str,
        arguments: &[(&dyn Display, &str)],
    ) -> String {
        let types: Vec<_> = arguments.iter().map(|(ty, _)| ty.to_string()).collect();
        let values: Vec<_> = arguments.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        self.module.declarations.insert(format!("declare {result} @{name}({}) {attributes}", types.join(", ")));
        let call = format!("call {result} @{name}({})", values.join(", "));
        if call.starts_with("call void") {
            self.effect(call);
            return String::new();
        }
        self.emit(call)
    }

    /// A value in reach, or now and then a constant.
    pub fn operand(&mut self, ty: Ty) -> String {
        if self.rng.u8(..5) == 0 { ty.random(&mut self.rng) } else { self.variable(ty) }
    }

    /// A value that is not a constant, made from an integer if none of the type is near.
    pub fn variable(&mut self, ty: Ty) -> String {
        let end = self.reach - self.rng.usize(..self.reach.min(8));
        if let Some(known) = self.values[..end].iter_mut().rev().take(24).find(|known| known.ty == ty) {
            known.used = true;
            return known.name.clone();
        }
        match (ty.lanes, ty.scalar) {
            (None, Scalar::I32) => self.values[0].name.clone(),
            (_, Scalar::I1) => self.compare(ty.of(Scalar::I32)),
            (None, scalar) => {
                let word = self.variable(Ty::I32);
                self.convert(Ty::I32, &word, scalar)
            }
            (Some(_), _) => self.build_vector(ty),
        }
    }

    /// An `i32` of which a dominating branch proved the fact.
    pub fn proven(&self, fact: Fact) -> Option<String> {
        let known = self.values[..self.reach].iter().rev().take(32).find(|known| known.fact == Some(fact))?;
        Some(known.name.clone())
    }

    /// An `i32` index below `bound`, constant or not.
    pub fn index(&mut self, bound: u32) -> String {
        if let Some(index) = self.proven(Fact::BelowTwo).filter(|_| bound >= 2 && self.rng.bool()) {
            return index;
        }
        if self.rng.bool() {
            return self.rng.u32(..bound).to_string();
        }
        let value = self.variable(Ty::I32);
        if bound.is_power_of_two() {
            self.emit(format_args!("and i32 {value}, {}", bound - 1))
        } else {
            self.emit(format_args!("urem i32 {value}, {bound}"))
        }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        pick(&mut self.rng, choices)
    }

    pub fn splat(&self, ty: Ty, value: i64) -> String {
        ty.splat(value, self.syntax)
    }
}
