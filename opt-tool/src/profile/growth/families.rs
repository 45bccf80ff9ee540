//! Modules that grow in one direction each, as text.
//!
//! Each is built so that a linear pass has a linear output, and each has the shape that makes some naive algorithm
//! quadratic or exponential.

/// A way to grow a module.
pub struct Family {
    pub name: &'static str,
    /// The module with `n` repeats of the family's pattern; `n` is at least 1.
    pub module: fn(usize) -> String,
}

pub const FAMILIES: &[Family] = &[
    Family { name: "chain", module: chain },
    Family { name: "shared-operands", module: shared_operands },
    Family { name: "dead-chain", module: dead_chain },
    Family { name: "vector-chain", module: vector_chain },
    Family { name: "stack-slots", module: stack_slots },
    Family { name: "diamonds", module: diamonds },
    Family { name: "nested-ifs", module: nested_ifs },
    Family { name: "ladder", module: ladder },
    Family { name: "switch", module: switch },
    Family { name: "loops", module: loops },
    Family { name: "loop-exits", module: loop_exits },
    Family { name: "nested-loops", module: nested_loops },
    Family { name: "irreducible", module: irreducible },
    Family { name: "calls", module: calls },
];

/// The text of `each(i, i + 1)` for `i` below `n`.
fn repeat(n: usize, each: impl Fn(usize, usize) -> String) -> String {
    (0..n).map(|i| each(i, i + 1)).collect()
}

fn function(body: String) -> String {
    format!("declare void @use(i32)\ndefine i32 @f(i32 %x0, i32 %a) {{\nentry:\n{body}}}\n")
}

/// Each value is used once, by the next.
fn chain(n: usize) -> String {
    let steps = repeat(n, |i, j| format!("%t{i} = mul i32 %x{i}, %a\n%x{j} = xor i32 %t{i}, {j}\n"));
    function(format!("{steps}ret i32 %x{n}\n"))
}

/// Each value is used twice, so the expression has 2^n paths.
fn shared_operands(n: usize) -> String {
    let steps = repeat(n, |i, j| format!("%t{i} = add i32 %x{i}, %a\n%x{j} = mul i32 %t{i}, %x{i}\n"));
    function(format!("{steps}ret i32 %x{n}\n"))
}

/// Each value dies only when the next has.
fn dead_chain(n: usize) -> String {
    function(repeat(n, |i, j| format!("%x{j} = add i32 %x{i}, %a\n")) + "ret i32 %a\n")
}

/// Each vector is built on the last, so looking through the inserts for lane 3 walks back to the start.
fn vector_chain(n: usize) -> String {
    let steps = repeat(n, |i, j| {
        format!(
            "%s{i} = fmul <4 x float> %v{i}, %w{i}\n\
             %w{j} = shufflevector <4 x float> %s{i}, <4 x float> %v{i}, <4 x i32> <i32 1, i32 6, i32 3, i32 0>\n\
             %e{i} = extractelement <4 x float> %w{j}, i32 1\n\
             %v{j} = insertelement <4 x float> %v{i}, float %e{i}, i32 {}\n",
            i % 3
        )
    });
    format!("define <4 x float> @f(<4 x float> %v0, <4 x float> %w0) {{\n{steps}ret <4 x float> %v{n}\n}}\n")
}

/// Many slots, each stored and loaded under a branch of its own.
fn stack_slots(n: usize) -> String {
    let slots = repeat(n, |i, _| format!("%s{i} = alloca i32\n"));
    let steps = repeat(n, |i, j| {
        format!(
            "store i32 %a, ptr %s{i}\n%c{i} = icmp ult i32 %x{i}, {j}\nbr i1 %c{i}, label %t{i}, label %b{i}\n\
             t{i}:\nstore i32 {i}, ptr %s{i}\nbr label %b{i}\n\
             b{i}:\n%x{j} = load i32, ptr %s{i}\n"
        )
    });
    function(format!("{slots}{steps}ret i32 %x{n}\n"))
}

/// If-else after if-else, with equal work in both arms: 2^n paths and a dominator tree n deep.
fn diamonds(n: usize) -> String {
    let steps = repeat(n, |i, j| {
        format!(
            "%c{i} = icmp ult i32 %x{i}, %a\nbr i1 %c{i}, label %t{i}, label %e{i}\n\
             t{i}:\n%p{i} = mul i32 %x{i}, %a\ncall void @use(i32 %p{i})\nbr label %b{i}\n\
             e{i}:\n%q{i} = mul i32 %x{i}, %a\n%r{i} = add i32 %q{i}, 1\nbr label %b{i}\n\
             b{i}:\n%x{j} = phi i32 [ %p{i}, %t{i} ], [ %r{i}, %e{i} ]\n"
        )
    });
    function(format!("{steps}ret i32 %x{n}\n"))
}

fn nested_ifs(n: usize) -> String {
    let steps = repeat(n, |i, j| {
        format!(
            "b{i}:\ncall void @use(i32 {i})\n%c{i} = icmp ugt i32 %a, {i}\nbr i1 %c{i}, label %b{j}, label %m{i}\n\
             m{i}:\n%r{i} = phi i32 [ %x0, %b{i} ], [ %r{j}, %u{j} ]\ncall void @use(i32 %r{i})\nbr label %u{i}\n\
             u{j}:\nbr label %m{i}\n"
        )
    });
    function(format!("br label %b0\n{steps}b{n}:\n%r{n} = add i32 %a, 1\nbr label %u{n}\nu0:\nret i32 %r0\n"))
}

/// Each block jumps to the next or the one after, so nothing nests and cloning doubles at each rung.
fn ladder(n: usize) -> String {
    let rungs = repeat(n, |i, j| {
        format!(
            "b{i}:\ncall void @use(i32 {i})\n%c{i} = icmp eq i32 %a, {i}\nbr i1 %c{i}, label %b{j}, label %b{}\n",
            j + 1
        )
    });
    function(format!("br label %b0\n{rungs}b{n}:\nbr label %b{0}\nb{0}:\nret i32 %a\n", n + 1))
}

/// One switch and one phi, both n wide.
fn switch(n: usize) -> String {
    let cases = repeat(n, |i, _| format!("i32 {i}, label %c{i}\n"));
    let arms = repeat(n, |i, _| format!("c{i}:\n%v{i} = mul i32 %x0, {i}\nbr label %end\n"));
    let inputs = repeat(n, |i, _| format!(", [ %v{i}, %c{i} ]"));
    function(format!(
        "switch i32 %a, label %end [\n{cases}]\n{arms}end:\n%r = phi i32 [ 0, %entry ]{inputs}\nret i32 %r\n"
    ))
}

/// Loop after loop, each with an invariant and a value that leaves it.
fn loops(n: usize) -> String {
    let steps = repeat(n, |i, j| {
        format!(
            "b{i}:\nbr label %h{i}\nh{i}:\n%i{i} = phi i32 [ 0, %b{i} ], [ %x{j}, %h{i} ]\n%k{i} = mul i32 %x{i}, %a\n\
             %x{j} = add i32 %i{i}, %k{i}\n%c{i} = icmp ult i32 %x{j}, %a\nbr i1 %c{i}, label %h{i}, label %b{j}\n"
        )
    });
    function(format!("br label %b0\n{steps}b{n}:\nret i32 %x{n}\n"))
}

/// One loop with n exits, each to a place of its own.
fn loop_exits(n: usize) -> String {
    let steps = repeat(n, |i, j| {
        format!(
            "b{i}:\n%v{i} = xor i32 %i, {j}\n%c{i} = icmp eq i32 %v{i}, %a\nbr i1 %c{i}, label %e{i}, label %b{j}\n\
             e{i}:\ncall void @use(i32 %v{i})\nbr label %end\n"
        )
    });
    function(format!(
        "br label %h\nh:\n%i = phi i32 [ %x0, %entry ], [ %next, %b{n} ]\nbr label %b0\n{steps}\
         b{n}:\n%next = add i32 %i, 1\nbr label %h\nend:\nret i32 %a\n"
    ))
}

fn nested_loops(n: usize) -> String {
    let steps = repeat(n, |i, j| {
        format!(
            "h{i}:\nbr label %h{j}p\nh{j}p:\n%i{i} = phi i32 [ 0, %h{i} ], [ %k{i}, %l{j} ]\n%k{i} = add i32 %i{i}, 1\n\
             %c{i} = icmp ult i32 %k{i}, %a\nbr label %h{j}\nl{j}:\nbr i1 %c{i}, label %h{j}p, label %l{i}\n"
        )
    });
    function(format!("br label %h0\n{steps}h{n}:\ncall void @use(i32 %a)\nbr label %l{n}\nl0:\nret i32 %a\n"))
}

/// Cycle after cycle, each with two entries.
fn irreducible(n: usize) -> String {
    let steps = repeat(n, |i, j| {
        format!(
            "b{i}:\n%c{i} = icmp eq i32 %a, {i}\nbr i1 %c{i}, label %p{i}, label %q{i}\n\
             p{i}:\ncall void @use(i32 {i})\nbr label %q{i}\n\
             q{i}:\n%d{i} = icmp eq i32 %x0, {i}\nbr i1 %d{i}, label %p{i}, label %b{j}\n"
        )
    });
    function(format!("br label %b0\n{steps}b{n}:\nret i32 %a\n"))
}

/// A call chain through n small functions, each with a constant of its own.
fn calls(n: usize) -> String {
    let callees = repeat(n, |i, j| {
        format!(
            "@g{i} = internal unnamed_addr constant i32 {}\n\
             define internal i32 @f{i}(i32 %x) {{\n%k = load i32, ptr @g{i}\n%y = add i32 %x, %k\n\
             %r = call i32 @f{j}(i32 %y)\nret i32 %r\n}}\n",
            i / 2
        )
    });
    format!("{callees}declare i32 @f{n}(i32)\n{}", function("%r = call i32 @f0(i32 %a)\nret i32 %r\n".to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_family_is_valid_ir() {
        for (family, n) in FAMILIES.iter().flat_map(|family| [(family, 1), (family, 7)]) {
            if let Err(error) = crate::input::parse(family.name, (family.module)(n).as_bytes())
                .and_then(|module| crate::input::verify(family.name, None, &module))
            {
                panic!("{} at {n}: {error}", family.name);
            }
        }
    }
}
