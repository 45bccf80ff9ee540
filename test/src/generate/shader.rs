//! What only a compute shader has: resources, `dx.op` calls and `dx.*` metadata.

use std::fmt::Display;

use super::Module;
use super::function::Function;
use super::types::{Scalar, Ty};

pub const THREADS: u32 = 16;
/// The words of each writable buffer that belong to one thread. The last of `u0`'s takes the result.
const WORDS: u32 = 4;

const HANDLE: &str = "%dx.types.Handle";
const PURE: &str = "nounwind readnone";
const READS: &str = "nounwind readonly";
const WRITES: &str = "nounwind";

type Arguments<'a> = [(&'a dyn Display, &'a str)];

#[derive(Clone)]
pub struct Resources {
    thread: String,
    input: String,
    outputs: [String; 2],
    constants: String,
}

impl Function<'_> {
    fn dx(
        &mut self,
        result: impl Display,
        class: &str,
        opcode: u32,
        attributes: &str,
        arguments: &Arguments,
    ) -> String {
        let opcode = opcode.to_string();
        self.call(result, &format!("dx.op.{class}"), attributes, &[&[(&"i32" as _, &*opcode)], arguments].concat())
    }

    fn named_type(&mut self, name: &str, fields: &str) -> String {
        self.module.types.insert(format!("%dx.types.{name} = type {{ {fields} }}"));
        format!("%dx.types.{name}")
    }

    fn bound(&self) -> Resources {
        self.resources.clone().expect("a shader's functions start by binding resources")
    }

    pub fn thread(&self) -> String {
        self.bound().thread
    }

    pub fn bind_resources(&mut self) {
        self.named_type("Handle", "i8*");
        self.resources = Some(Resources {
            input: self.handle(0, 0, "i32 11, i32 0"),
            outputs: [0, 1].map(|register| self.handle(1, register, "i32 4107, i32 0")),
            constants: self.handle(2, 0, "i32 13, i32 32"),
            thread: self.dx("i32", "flattenedThreadIdInGroup.i32", 96, PURE, &[]),
        });
    }

    fn handle(&mut self, class: u8, register: u32, properties: &str) -> String {
        let (class, register) = (class.to_string(), register.to_string());
        if self.program.config.minor < 6 {
            let arguments: &Arguments = &[(&"i8", &class), (&"i32", &register), (&"i32", &register), (&"i1", "false")];
            return self.dx(HANDLE, "createHandle", 57, READS, arguments);
        }
        let binding_type = self.named_type("ResBind", "i32, i32, i32, i8");
        let binding = format!("{{ i32 {register}, i32 {register}, i32 0, i8 {class} }}");
        let arguments: &Arguments = &[(&binding_type, &binding), (&"i32", &register), (&"i1", "false")];
        let bare = self.dx(HANDLE, "createHandleFromBinding", 217, PURE, arguments);
        let properties_type = self.named_type("ResourceProperties", "i32, i32");
        self.dx(
            HANDLE,
            "annotateHandle",
            216,
            PURE,
            &[(&HANDLE, &bare), (&properties_type, &format!("{{ {properties} }}"))],
        )
    }

    /// A value that differs between threads, and one that does not.
    pub fn shader_inputs(&mut self) -> (String, String) {
        let Resources { thread, input, outputs, .. } = self.bound();
        let offset = self.emit(format_args!("shl i32 {thread}, 2"));
        let word = self.load_buffer(Ty::I32, &input, &offset);
        let varying = self.emit(format_args!("add i32 {word}, {thread}"));
        // The validator rejects a resource that nothing uses.
        let offset = self.own_offset("0");
        self.store_buffer(Ty::I32, &outputs[1], &offset, &varying);
        (varying, self.load_constant("0"))
    }

    pub fn store_result(&mut self, hash: &str) {
        let offset = self.own_offset(&(WORDS - 1).to_string());
        self.store_buffer(Ty::I32, &self.bound().outputs[0], &offset, hash);
    }

    pub fn barrier(&mut self) {
        self.dx("void", "barrier", 80, "noduplicate nounwind", &[(&"i32", "9")]);
    }

    /// The type itself where the shader model's operations take it, or else its element.
    fn overload(&self, ty: Ty) -> Ty {
        if self.program.config.minor >= 9 && ty.lanes > Some(1) { ty } else { ty.element() }
    }

    fn own_offset(&mut self, word: &str) -> String {
        let first = self.emit(format_args!("mul i32 {}, {WORDS}", self.thread()));
        let index = self.emit(format_args!("add i32 {first}, {word}"));
        self.emit(format_args!("shl i32 {index}, 2"))
    }

    /// Buffers hold integers only, since the bits of a stored NaN are not defined.
    pub fn access_buffer(&mut self, ty: Ty) {
        let Resources { input, outputs, .. } = self.bound();
        let ty = self.overload(ty.of(Scalar::I32));
        let words = ty.lanes.unwrap_or(1);
        let output = &outputs[self.rng.usize(..2)];
        let kind = if words > WORDS { self.rng.u8(..2) } else { self.rng.u8(..7) };
        if kind == 0 {
            let row = self.index(2);
            let value = self.load_constant(&row);
            return self.keep(Ty::I32, value);
        }
        let word = self.index(WORDS.saturating_sub(words) + 1);
        let offset = if kind == 1 { self.emit(format_args!("shl i32 {word}, 2")) } else { self.own_offset(&word) };
        if kind <= 3 {
            let value = self.load_buffer(ty, if kind == 1 { &input } else { output }, &offset);
            return self.keep(ty, value);
        }
        let value = self.variable(ty);
        if kind == 4 && ty == Ty::I32 {
            let arguments: &Arguments =
                &[(&HANDLE, output), (&ty, "0"), (&ty, &offset), (&ty, "undef"), (&ty, "undef"), (&ty, &value)];
            let old = self.dx(ty, "atomicBinOp.i32", 78, WRITES, arguments);
            return self.keep(ty, old);
        }
        self.store_buffer(ty, output, &offset, &value);
    }

    fn load_constant(&mut self, row: &str) -> String {
        let result = self.named_type("CBufRet.i32", "i32, i32, i32, i32");
        let loaded =
            self.dx(&result, "cbufferLoadLegacy.i32", 59, READS, &[(&HANDLE, &self.bound().constants), (&"i32", row)]);
        let field = self.rng.u8(..4);
        self.emit(format_args!("extractvalue {result} {loaded}, {field}"))
    }

    fn load_buffer(&mut self, ty: Ty, handle: &str, offset: &str) -> String {
        let suffix = ty.suffix();
        let fields = if ty.lanes.is_some() { format!("{ty}, i32") } else { "i32, i32, i32, i32, i32".into() };
        let result = self.named_type(&format!("ResRet.{suffix}"), &fields);
        let (class, opcode, rest): (_, _, &Arguments) = match (ty.lanes, self.program.config.minor) {
            (Some(_), _) => ("rawBufferVectorLoad", 303, &[(&"i32", "4")]),
            (None, 2..) => ("rawBufferLoad", 139, &[(&"i8", "1"), (&"i32", "4")]),
            (None, _) => ("bufferLoad", 68, &[]),
        };
        let place: &Arguments = &[(&HANDLE, handle), (&"i32", offset), (&"i32", "undef")];
        let loaded = self.dx(&result, &format!("{class}.{suffix}"), opcode, READS, &[place, rest].concat());
        self.emit(format_args!("extractvalue {result} {loaded}, 0"))
    }

    fn store_buffer(&mut self, ty: Ty, handle: &str, offset: &str, value: &str) {
        let one_word: &Arguments =
            &[(&"i32", "undef"), (&"i32", "undef"), (&"i32", "undef"), (&"i8", "1"), (&"i32", "4")];
        let (class, opcode, rest) = match (ty.lanes, self.program.config.minor) {
            (Some(_), _) => ("rawBufferVectorStore", 304, &one_word[4..]),
            (None, 2..) => ("rawBufferStore", 140, one_word),
            (None, _) => ("bufferStore", 69, &one_word[..4]),
        };
        let place: &Arguments = &[(&HANDLE, handle), (&"i32", offset), (&"i32", "undef"), (&ty, value)];
        self.dx("void", &format!("{class}.{}", ty.suffix()), opcode, WRITES, &[place, rest].concat());
    }

    /// Only operations whose results are exact, and the same for either sign of zero or NaN.
    pub fn shader_arithmetic(&mut self, ty: Ty) {
        let ty = self.overload(ty);
        let (class, opcode, operands) = if ty.is_float() {
            self.pick(&[("unary", 6, 1), ("unary", 26, 1), ("unary", 27, 1), ("unary", 29, 1)])
        } else {
            self.pick(&[("unary", 30, 1), ("binary", 37, 2), ("binary", 38, 2), ("binary", 40, 2), ("tertiary", 48, 3)])
        };
        let values: Vec<_> = (0..operands).map(|_| self.operand(ty)).collect();
        let arguments: Vec<_> = values.iter().map(|value| (&ty as _, value.as_str())).collect();
        let value = self.dx(ty, &format!("{class}.{}", ty.suffix()), opcode, PURE, &arguments);
        self.keep(ty, value);
    }

    /// Only operations that are defined for any set of active lanes.
    pub fn wave_operation(&mut self, ty: Ty) {
        if self.rng.u8(..3) == 0 {
            let vote = self.operand(Ty::BOOL);
            let (result, class, opcode, operands) = self.pick(&[
                (Ty::BOOL, "waveIsFirstLane", 110, 0),
                (Ty::BOOL, "waveAnyTrue", 113, 1),
                (Ty::BOOL, "waveAllTrue", 114, 1),
                (Ty::I32, "waveAllOp", 135, 1),
                (Ty::I32, "wavePrefixOp", 136, 1),
            ]);
            let value = self.dx(result, class, opcode, WRITES, &[(&"i1" as _, &*vote)][..operands]);
            return self.keep(result, value);
        }
        let ty = self.overload(ty.of(Scalar::I32));
        let (class, opcode, modes) = self.pick(&[
            ("waveReadLaneFirst", 118, &[][..]),
            ("waveActiveOp", 119, &["0", "1"]),
            ("waveActiveOp", 119, &["3", "1"]),
            ("waveActiveBit", 120, &["2"]),
            ("wavePrefixOp", 121, &["0", "1"]),
        ]);
        let value = self.operand(ty);
        let mut arguments = vec![(&ty as &dyn Display, &*value)];
        arguments.extend(modes.iter().map(|&mode| (&"i8" as &dyn Display, mode)));
        let value = self.dx(ty, &format!("{class}.{}", ty.suffix()), opcode, WRITES, &arguments);
        self.keep(ty, value);
    }
}

pub fn finish(module: Module, minor: u32) -> String {
    const RAW_BUFFERS: u32 = 1 << 4;
    const WAVE_OPERATIONS: u32 = 1 << 19;
    let waves = module.declarations.iter().any(|line| line.contains("@dx.op.wave"));
    let flags = RAW_BUFFERS | if waves { WAVE_OPERATIONS } else { 0 };
    let validator = minor.max(8);
    format!(
        r#"target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%struct.ByteAddressBuffer = type {{ i32 }}
%struct.RWByteAddressBuffer = type {{ i32 }}
%Constants = type {{ [2 x <4 x i32>] }}
{}
!dx.version = !{{!0}}
!dx.valver = !{{!1}}
!dx.shaderModel = !{{!2}}
!dx.resources = !{{!3}}
!dx.entryPoints = !{{!11}}

!0 = !{{i32 1, i32 {minor}}}
!1 = !{{i32 1, i32 {validator}}}
!2 = !{{!"cs", i32 6, i32 {minor}}}
!3 = !{{!4, !6, !9, null}}
!4 = !{{!5}}
!5 = !{{i32 0, %struct.ByteAddressBuffer* undef, !"In", i32 0, i32 0, i32 1, i32 11, i32 0, null}}
!6 = !{{!7, !8}}
!7 = !{{i32 0, %struct.RWByteAddressBuffer* undef, !"Out", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}}
!8 = !{{i32 1, %struct.RWByteAddressBuffer* undef, !"Other", i32 0, i32 1, i32 1, i32 11, i1 false, i1 false, i1 false, null}}
!9 = !{{!10}}
!10 = !{{i32 0, %Constants* undef, !"Constants", i32 0, i32 0, i32 1, i32 32, null}}
!11 = !{{void ()* @main, !"main", null, !3, !12}}
!12 = !{{i32 0, i64 {flags}, i32 4, !13}}
!13 = !{{i32 {THREADS}, i32 1, i32 1}}
"#,
        module.text()
    )
}
