//! What a host needs to know to compile and dispatch the HLSL.

use serde::Serialize;

/// The entry points of one HLSL file.
#[derive(Clone, Debug, Serialize)]
pub struct Bindings {
    /// In the order of the file.
    pub entries: Vec<Entry>,
}

/// One shader.
#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    /// Its name in the HLSL.
    pub name: String,
    /// Its name in the module.
    pub function: String,
    /// What to compile it as, such as `cs_6_6`.
    pub profile: String,
    /// Further arguments that the compiler needs.
    pub flags: Vec<String>,
    /// The size of a compute shader's thread group.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threads: Option<[u32; 3]>,
    /// What to bind.
    pub resources: Vec<Binding>,
}

/// One range of registers.
#[derive(Clone, Debug, Serialize)]
pub struct Binding {
    /// Its name in the HLSL.
    pub name: String,
    /// Its HLSL type, or `cbuffer`.
    #[serde(rename = "type")]
    pub ty: String,
    /// The letter of its registers: `t`, `u`, `b` or `s`.
    pub class: char,
    /// The first register.
    pub register: u32,
    /// The register space.
    pub space: u32,
    /// The number of registers. `None` for an unbounded array.
    pub count: Option<u32>,
    /// Which argument of a kernel it is, from zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument: Option<usize>,
    /// The scalar arguments in a kernel's constant buffer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Member>,
}

/// A scalar argument of a kernel.
#[derive(Clone, Debug, Serialize)]
pub struct Member {
    /// Its name in the HLSL.
    pub name: String,
    /// The HLSL type of its slot. A narrower argument takes the low bits of a `uint`.
    #[serde(rename = "type")]
    pub ty: String,
    /// Which argument it is, from zero.
    pub argument: usize,
    /// Its offset in bytes.
    pub offset: u32,
}

impl Bindings {
    /// As JSON, with a final newline.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }
}
