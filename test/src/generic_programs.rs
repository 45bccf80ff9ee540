//! Programs made of generics and witness tables.

use std::fmt::Write;

use crate::Syntax;

const PRELUDE: &str = r#"@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(i8*, ...)
declare i8* @waveopt.lookup(i8*, i32)
declare i8* @waveopt.specialize(i8*, ...)
declare i8* @waveopt.witness(i8*, i32, ...)
"#;

/// Text with typed pointers. One `ptr` anywhere makes the reader take them all as opaque.
struct Writer {
    text: String,
    /// The global, interface and type of each listed table.
    listed: Vec<(String, String, String)>,
    values: usize,
}

macro_rules! line {
    ($writer:expr, $($text:tt)+) => {{
        let line = format!($($text)+);
        writeln!($writer.text, "{line}").expect("writing to memory succeeds")
    }};
}

fn cast(ty: &str, global: &str) -> String {
    format!("bitcast ({ty}* @{global} to i8*)")
}

/// The address of a generic function of so many tables and one number.
fn generic(name: &str, tables: usize) -> String {
    cast(&format!("i32 ({}i32)", "i8*, ".repeat(tables)), name)
}

fn pointers(values: &[String]) -> String {
    values.iter().map(|value| format!(", i8* {value}")).collect()
}

impl Writer {
    fn new(syntax: Syntax) -> Self {
        let evidence = if syntax == Syntax::Llvm { "declare void @opaque(ptr)\n" } else { "" };
        Self { text: format!("{PRELUDE}{evidence}"), listed: Vec::new(), values: 0 }
    }

    fn value(&mut self, instruction: String) -> String {
        self.values += 1;
        line!(self, "  %v{} = {instruction}", self.values);
        format!("%v{}", self.values)
    }

    fn table(&mut self, interface: &str, ty: &str, entries: &[String]) -> String {
        let (name, array) = (format!("{ty}.{interface}"), format!("[{} x i8*]", entries.len()));
        line!(self, "@{name} = internal constant {array} [{}]", pointers(entries).trim_start_matches(','));
        self.listed.push((format!("{array}* @{name}"), interface.into(), ty.into()));
        cast(&array, &name)
    }

    fn lookup(&mut self, table: &str, index: usize) -> String {
        self.value(format!("call i8* @waveopt.lookup(i8* {table}, i32 {index})"))
    }

    fn specialize(&mut self, name: &str, tables: &[String]) -> String {
        self.value(format!(
            "call i8* (i8*, ...) @waveopt.specialize(i8* {}{})",
            generic(name, tables.len()),
            pointers(tables)
        ))
    }

    fn witness(&mut self, interface: &str, ty: &str, tables: &[String], entries: &[String]) -> String {
        let (family, count) = (cast("[0 x i8*]", &format!("{ty}.{interface}")), tables.len());
        self.value(format!(
            "call i8* (i8*, i32, ...) @waveopt.witness(i8* {family}, i32 {count}{}{})",
            pointers(tables),
            pointers(entries)
        ))
    }

    fn call(&mut self, function: &str, argument: &str) -> String {
        let callee = self.value(format!("bitcast i8* {function} to i32 (i32)*"));
        self.value(format!("call i32 {callee}(i32 {argument})"))
    }

    fn open(&mut self, name: &str, tables: usize) -> Vec<String> {
        let tables: Vec<String> = (0..tables).map(|index| format!("%T{index}")).collect();
        line!(
            self,
            "define internal i32 @{name}({}) {{",
            format!("{}, i32 %x", pointers(&tables)).trim_start_matches(',')
        );
        tables
    }

    fn close(&mut self, result: &str) {
        line!(self, "  ret i32 {result}\n}}");
    }

    fn print(&mut self, value: &str) {
        self.value(format!("call i32 (i8*, ...) @printf(i8* {}, i32 {value})", cast("[4 x i8]", "format")));
    }

    fn finish(mut self) -> String {
        let numbers: Vec<String> = (0..self.listed.len()).map(|number| format!("!{number}")).collect();
        line!(self, "!waveopt.witnesses = !{{{}}}", numbers.join(", "));
        for (number, (global, interface, ty)) in std::mem::take(&mut self.listed).iter().enumerate() {
            line!(self, "!{number} = !{{{global}, !\"{interface}\", !\"{ty}\"}}");
        }
        self.text
    }
}

/// `IFull` has a function and inherits `IBase`, which has another. Wrapper `n` takes one or two types that conform to
/// it, and its functions use only wrappers below `n`, so specialization ends.
struct Generator {
    writer: Writer,
    random: fastrand::Rng,
    concrete: Vec<String>,
}

fn arity(wrapper: usize) -> usize {
    wrapper % 2 + 1
}

impl Generator {
    fn any_table(&mut self, parameters: &[String], wrappers: usize) -> String {
        if wrappers == 0 || self.random.bool() {
            let pool = if parameters.is_empty() || self.random.u8(..4) == 0 { &self.concrete } else { parameters };
            return pool[self.random.usize(..pool.len())].clone();
        }
        let wrapper = self.random.usize(..wrappers);
        let tables: Vec<String> = (0..arity(wrapper)).map(|_| self.any_table(parameters, wrapper)).collect();
        let [base, full] = ["base", "full"].map(|name| self.writer.specialize(&format!("W{wrapper}.{name}"), &tables));
        let inherited = self.writer.witness("IBase", &format!("W{wrapper}"), &tables, &[base]);
        self.writer.witness("IFull", &format!("W{wrapper}"), &tables, &[full, inherited])
    }

    fn any_use(&mut self, parameters: &[String], wrappers: usize, argument: &str) -> String {
        let mut table = self.any_table(parameters, wrappers);
        match self.random.u8(..3) {
            0 => return self.writer.value(format!("call i32 @repeat(i8* {table}, i32 {argument})")),
            1 => table = self.writer.lookup(&table, 1),
            _ => {}
        }
        let function = self.writer.lookup(&table, 0);
        self.writer.call(&function, argument)
    }

    fn function(&mut self, name: &str, tables: usize, wrappers: usize) {
        let parameters = self.writer.open(name, tables);
        let mut value = self.writer.value(format!("mul i32 %x, {}", self.random.u16(..) | 1));
        for _ in 0..tables.min(1) * self.random.usize(1..3) {
            value = self.any_use(&parameters, wrappers, &value);
        }
        let result = self.writer.value(format!("add i32 {value}, {}", self.random.u16(..)));
        self.writer.close(&result);
    }
}

/// A generic that calls itself with its own table.
const REPEAT: &str = "define internal i32 @repeat(i8* %T, i32 %x) {
  %odd = trunc i32 %x to i1
  br i1 %odd, label %again, label %last
again:
  %even = add i32 %x, 1
  %inner = call i32 @repeat(i8* %T, i32 %even)
  ret i32 %inner
last:
  %entry = call i8* @waveopt.lookup(i8* %T, i32 0)
  %function = bitcast i8* %entry to i32 (i32)*
  %result = call i32 %function(i32 %x)
  ret i32 %result
}";

/// A program whose `main` prints a few numbers, computed through nested generic types.
pub fn program(syntax: Syntax, seed: u64) -> String {
    const WRAPPERS: usize = 4;
    let mut generator =
        Generator { writer: Writer::new(syntax), random: fastrand::Rng::with_seed(seed), concrete: Vec::new() };
    line!(generator.writer, "{REPEAT}");
    for ty in ["int", "uint", "Color"] {
        let [base, full] = ["base", "full"].map(|name| {
            generator.function(&format!("{ty}.{name}"), 0, 0);
            generic(&format!("{ty}.{name}"), 0)
        });
        let inherited = generator.writer.table("IBase", ty, &[base]);
        generator.concrete.push(generator.writer.table("IFull", ty, &[full, inherited]));
    }
    for wrapper in 0..WRAPPERS {
        for (interface, name) in [("IBase", "base"), ("IFull", "full")] {
            generator.writer.table(interface, &format!("W{wrapper}"), &[]);
            generator.function(&format!("W{wrapper}.{name}"), arity(wrapper), wrapper);
        }
    }
    line!(generator.writer, "define i32 @main() {{");
    for argument in 0..5 {
        let value = generator.any_use(&[], WRAPPERS, &argument.to_string());
        generator.writer.print(&value);
    }
    generator.writer.close("0");
    generator.writer.finish()
}

/// A chain of diamonds: `I(n)` inherits `A(n)` and `B(n)`, which both inherit `I(n-1)`. Generic `n` makes the three
/// tables of `Box<T>`, asks twice for what they share, and reaches the next generic along both sides. Prints 42.
pub fn diamonds(count: usize) -> String {
    let mut writer = Writer::new(Syntax::Llvm);
    writer.open("answer", 0);
    writer.close("42");
    let int = writer.table("I0", "int", &[generic("answer", 0)]);
    for level in 1..=count {
        let names = ["A", "B", "I"].map(|interface| format!("{interface}{level}"));
        names.iter().for_each(|interface| drop(writer.table(interface, "Box", &[])));
        let tables = writer.open(&format!("level{level}"), 2);
        let sides = [&names[0], &names[1]].map(|side| writer.witness(side, "Box", &tables[..1], &tables[1..]));
        let joined = writer.witness(&names[2], "Box", &tables[..1], &sides);
        let requests = [0, 1].map(|_| match level == count {
            true => writer.lookup(&tables[0], 0),
            false => writer.specialize(&format!("level{}", level + 1), &[tables[0].clone(), joined.clone()]),
        });
        let is_zero = writer.value("icmp eq i32 %x, 0".into());
        let function = writer.value(format!("select i1 {is_zero}, i8* {}, i8* {}", requests[0], requests[1]));
        let result = writer.call(&function, "%x");
        writer.close(&result);
    }
    line!(writer, "define i32 @main() {{");
    let result = writer.value(format!("call i32 @level1(i8* {int}, i8* {int}, i32 0)"));
    writer.print(&result);
    writer.close("0");
    writer.finish()
}
