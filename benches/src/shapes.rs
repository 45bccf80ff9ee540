//! Modules that are large in one way only.

use fastrand::Rng;

/// Makes a module with so many items.
type Generator = fn(usize, &mut Rng) -> String;

/// Each shape's name, about how many bytes an item takes, and its generator.
const SHAPES: [(&str, usize, Generator); 6] = [
    ("functions", 70, tiny_functions),
    ("integers", 15, |count, random| table("i32", count, || random.i32(..).to_string())),
    ("floats", 26, |count, random| table("float", count, || format!("{:#018X}", f64::from(random.f32()).to_bits()))),
    ("structs", 45, structs),
    ("string", 2, string),
    ("switch", 75, switch),
];

/// The name and the text of each shape, at about `bytes`.
pub fn shapes(bytes: usize) -> impl Iterator<Item = (&'static str, String)> {
    SHAPES.into_iter().map(move |(name, item, generate)| (name, generate(bytes / item, &mut Rng::with_seed(1))))
}

fn tiny_functions(count: usize, _: &mut Rng) -> String {
    (0..count).map(|i| format!("define i32 @f{i}(i32 %x) {{\n  %y = add i32 %x, {i}\n  ret i32 %y\n}}\n\n")).collect()
}

fn table(ty: &str, count: usize, mut element: impl FnMut() -> String) -> String {
    let elements: Vec<_> = (0..count).map(|_| format!("{ty} {}", element())).collect();
    format!("@table = global [{count} x {ty}] [{}]\n", elements.join(", "))
}

fn structs(count: usize, random: &mut Rng) -> String {
    let row = || {
        let (key, link) = (random.i32(..), if random.bool() { "null" } else { "@table" });
        format!("{{ i32 {key}, ptr {link}, i8 {} }}", random.i8(..))
    };
    format!("%row = type {{ i32, ptr, i8 }}\n{}", table("%row", count, row))
}

fn string(count: usize, random: &mut Rng) -> String {
    let mut text = format!("@data = global [{count} x i8] c\"");
    for _ in 0..count {
        match random.bool() {
            true => text.push(random.alphanumeric()),
            false => text += &format!("\\{:02X}", random.u8(..)),
        }
    }
    text + "\"\n"
}

/// A switch whose cases meet again in one phi.
fn switch(count: usize, random: &mut Rng) -> String {
    let cases: String = (0..count).map(|i| format!("    i32 {i}, label %b{i}\n")).collect();
    let blocks: String = (0..count).map(|i| format!("b{i}:\n  br label %end\n")).collect();
    let incoming: String = (0..count).map(|i| format!(", [ {}, %b{i} ]", random.i16(..))).collect();
    format!(
        "define i32 @f(i32 %x) {{\nentry:\n  switch i32 %x, label %end [\n{cases}  ]\n{blocks}\
         end:\n  %y = phi i32 [ 0, %entry ]{incoming}\n  ret i32 %y\n}}\n"
    )
}
