//! Programs that use memory against its declared type: at any byte, as any type, and through partial copies.

use std::fmt::{Display, Write};

use fastrand::Rng;
use waveopt_ir::text::type_text;
use waveopt_ir::{Context, Dialect, Type};

const DXC_LAYOUT: &str = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64";

/// How a module is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Opaque,
    Typed,
    /// Typed pointers and DXC's layout, with 32-bit scalars alone, so that there is no padding.
    Shader,
}

/// A module whose `main` prints, for each seed, a hash of all that one program loaded.
pub fn module(form: Form, seeds: std::ops::Range<u64>) -> String {
    let mut cx = Context::with_pointers(Dialect::Neutral, form != Form::Opaque);
    let mut text = String::new();
    if form == Form::Shader {
        cx.set_platform(Some("dxil-ms-dx"), Some(DXC_LAYOUT)).unwrap();
        text = format!("target datalayout = \"{DXC_LAYOUT}\"\ntarget triple = \"dxil-ms-dx\"\n");
    }
    let (bytes, suffix, align) = if form == Form::Opaque { ("ptr", "p0", "") } else { ("i8*", "p0i8", "i32, ") };
    for name in ["memcpy", "memmove"] {
        _ = writeln!(text, "declare void @llvm.{name}.{suffix}.{suffix}.i64({bytes}, {bytes}, i64, {align}i1)");
    }
    _ = writeln!(text, "declare void @llvm.memset.{suffix}.i64({bytes}, i8, i64, {align}i1)");
    _ = writeln!(text, "declare i32 @printf({bytes}, ...)\n@format = private constant [7 x i8] c\"%d %d\\0A\\00\"");
    let format = type_text(&cx, cx.pointer_type(cx.array_type(Type::I8, 7), 0));
    let mut main = format!("define i32 @main() {{\n%format = bitcast {format} @format to {bytes}\n");
    for seed in seeds {
        let program =
            Program { cx: &cx, form, rng: Rng::with_seed(seed), text: String::new(), values: 0, hash: "%x".into() };
        text += &program.write(seed);
        _ = writeln!(main, "%r{seed} = call i32 @p{seed}(i32 {})", 1_000_003 * (seed % 999 + 1));
        _ = writeln!(main, "%n{seed} = call i32 ({bytes}, ...) @printf({bytes} %format, i32 {seed}, i32 %r{seed})");
    }
    text + &main + "ret i32 0\n}\n"
}

struct Program<'a> {
    cx: &'a Context,
    form: Form,
    rng: Rng,
    text: String,
    values: usize,
    hash: String,
}

impl Program<'_> {
    fn write(mut self, seed: u64) -> String {
        let (shared, other) = (self.any_type(0), self.any_type(0));
        let mut variables = vec![(format!("@g{seed}"), shared)];
        for ty in [shared, other] {
            let local = self.emit(format!("alloca {}", self.name(ty)));
            let (start, byte) = (self.cast(&local, ty, Type::I8), self.rng.u8(..3));
            self.fill("memset", &start, &format!("i8 {byte}"), self.cx.alloc_size(ty));
            variables.push((local, ty));
        }
        // A program with every kind of access could seldom be split, so each draws its own kinds.
        let (run_time, kinds) = (self.rng.bool(), [0, 0, self.rng.u8(..4), self.rng.u8(..4)]);
        for _ in 0..self.rng.usize(4..20) {
            let [to, from] = [(); 2].map(|()| variables[self.rng.usize(..3)].clone());
            match kinds[self.rng.usize(..4)] {
                0 => self.typed_access(&to, run_time),
                1 => self.punned_access(&to),
                2 => self.copy(&to, &from, false),
                _ => self.copy(&to, &from, true),
            }
        }
        let (ty, Self { text, hash, .. }) = (self.name(shared), self);
        format!(
            "@g{seed} = internal global {ty} zeroinitializer\ndefine i32 @p{seed}(i32 %x) {{\n{text}ret i32 {hash}\n}}\n"
        )
    }

    fn name(&self, ty: Type) -> String {
        type_text(self.cx, ty)
    }

    fn pointer(&self, ty: Type) -> String {
        self.name(self.cx.pointer_type(ty, 0))
    }

    fn emit(&mut self, instruction: impl Display) -> String {
        self.values += 1;
        _ = writeln!(self.text, "%v{} = {instruction}", self.values);
        format!("%v{}", self.values)
    }

    fn value_type(&mut self) -> Type {
        let scalars = [Type::I32, Type::FLOAT, Type::I8, Type::I16, Type::I64, Type::DOUBLE];
        let scalar = scalars[self.rng.usize(..if self.form == Form::Shader { 2 } else { 6 })];
        let most_lanes = if self.form == Form::Shader { 2 } else { 4 };
        if self.rng.u8(..3) == 0 { self.cx.vector_type(scalar, self.rng.u32(1..=most_lanes)) } else { scalar }
    }

    fn any_type(&mut self, depth: u8) -> Type {
        match self.rng.u8(depth..5) {
            0 | 2 => self.cx.array_type(self.any_type(depth + 1), self.rng.u64(1..4)),
            1 | 3 if depth < 2 => {
                let fields: Vec<_> = (0..self.rng.u8(1..4)).map(|_| self.any_type(depth + 1)).collect();
                self.cx.struct_type(&fields)
            }
            // The default layout aligns `i64` less than the host that `lli` runs on does.
            _ => Some(self.value_type()).filter(|&ty| ty != Type::I64).unwrap_or(Type::DOUBLE),
        }
    }

    fn cast(&mut self, pointer: &str, from: Type, to: Type) -> String {
        self.emit(format!("bitcast {} {pointer} to {}", self.pointer(from), self.pointer(to)))
    }

    fn fill(&mut self, name: &str, to: &str, from: &str, size: u64) {
        let (suffix, align) = if self.form == Form::Opaque { (".p0", "") } else { (".p0i8", "i32 1, ") };
        let (suffix, bytes) = (suffix.repeat(if name == "memset" { 1 } else { 2 }), self.pointer(Type::I8));
        _ = writeln!(
            self.text,
            "call void @llvm.{name}{suffix}.i64({bytes} {to}, {from}, i64 {size}, {align}i1 false)"
        );
    }

    /// A pointer to a random byte of a variable that leaves room for `size` bytes.
    fn byte_pointer(&mut self, (variable, ty): &(String, Type), size: u64) -> String {
        let step = if self.form == Form::Shader { 4 } else { 1 << self.rng.u8(..4) };
        let (offset, start) =
            (self.rng.u64(..=self.cx.alloc_size(*ty) - size) / step * step, self.cast(variable, *ty, Type::I8));
        self.emit(format!("getelementptr i8, {} {start}, i32 {offset}", self.pointer(Type::I8)))
    }

    fn typed_access(&mut self, (variable, ty): &(String, Type), run_time: bool) {
        let (mut pointer, mut ty) = (variable.clone(), *ty);
        while let Some(count) = self.cx.element_count(ty).filter(|_| self.cx.is_aggregate(ty) || self.rng.bool()) {
            let known = self.rng.u64(..count);
            let mut index = format!("i32 {known}");
            if run_time && self.cx.fields(ty).is_none() && self.rng.bool() {
                let (narrow, width) = (self.emit(format!("urem i32 {}, {count}", self.hash)), self.rng.usize(..3));
                let (conversion, to) = [("trunc", "i16"), ("bitcast", "i32"), ("zext", "i64")][width];
                index = format!("{to} {}", self.emit(format!("{conversion} i32 {narrow} to {to}")));
            }
            pointer =
                self.emit(format!("getelementptr {}, {} {pointer}, i32 0, {index}", self.name(ty), self.pointer(ty)));
            ty = self.cx.element_type(ty, known).unwrap();
        }
        self.access(&pointer, ty);
    }

    fn punned_access(&mut self, variable: &(String, Type)) {
        let ty = self.value_type();
        if self.cx.store_size(ty) <= self.cx.alloc_size(variable.1) {
            let bytes = self.byte_pointer(variable, self.cx.store_size(ty));
            let pointer = self.cast(&bytes, Type::I8, ty);
            self.access(&pointer, ty);
        }
    }

    fn copy(&mut self, to: &(String, Type), from: &(String, Type), partial: bool) {
        let most = self.cx.alloc_size(to.1).min(self.cx.alloc_size(from.1));
        let step = if self.form == Form::Shader { 4 } else { 1 };
        let size = if partial { self.rng.u64(..=most) / step * step } else { most };
        let (target, source) = (self.byte_pointer(to, size), self.byte_pointer(from, size));
        let source = format!("{} {source}", self.pointer(Type::I8));
        self.fill(if to.0 == from.0 { "memmove" } else { "memcpy" }, &target, &source, size);
    }

    /// Stores bits that depend on the hash, or hashes every bit that is loaded.
    fn access(&mut self, pointer: &str, ty: Type) {
        let (name, bits) = (self.name(ty), self.cx.primitive_bits(ty).unwrap());
        let (place, wide) = (format!("{} {pointer}, align 1", self.pointer(ty)), format!("i{}", bits.max(64)));
        let salt = self.rng.u32(..1 << 30) | 1;
        if self.rng.bool() {
            let mut value = self.emit(format!("zext i32 {} to {wide}", self.hash));
            for shift in (0..bits).step_by(32) {
                let moved = self.emit(format!("shl {wide} {value}, {}", shift.min(32) + 3));
                value = self.emit(format!("xor {wide} {value}, {moved}"));
            }
            let value = self.emit(format!("{} {wide} {value} to i{bits}", if bits < 64 { "trunc" } else { "bitcast" }));
            let value = self.emit(format!("bitcast i{bits} {value} to {name}"));
            _ = writeln!(self.text, "store {name} {value}, {place}");
            self.hash = self.emit(format!("add i32 {}, {salt}", self.hash));
            return;
        }
        let value = self.emit(format!("load {name}, {place}"));
        let value = self.emit(format!("bitcast {name} {value} to i{bits}"));
        let value = self.emit(format!("{} i{bits} {value} to {wide}", if bits < 64 { "zext" } else { "bitcast" }));
        for shift in (0..bits).step_by(32) {
            let word = self.emit(format!("lshr {wide} {value}, {shift}"));
            let word = self.emit(format!("trunc {wide} {word} to i32"));
            let mixed = self.emit(format!("mul i32 {}, {salt}", self.hash));
            self.hash = self.emit(format!("add i32 {mixed}, {word}"));
        }
    }
}
