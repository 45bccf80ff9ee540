//! How a shader meets the pipeline: signatures, system values, a kernel's arguments, and the function's head.

use std::fmt::Write;

use waveopt_ir::dxil::{
    DxOp, GROUPSHARED, Kernel, Metadata, Parameter, ResourceClass, SemanticKind, ShaderFlags, Stage,
};
use waveopt_ir::text::global_text;
use waveopt_ir::{Body, Context, Op, Value};

use super::Writer;
use super::template::{as_argument, convert};
use crate::hlsl::Error;
use crate::hlsl::bindings::{Binding, Entry, Member};
use crate::hlsl::flags;
use crate::hlsl::names::Names;
use crate::hlsl::resources::declarator;
use crate::hlsl::shader::{Interface, Shader};
use crate::hlsl::signature::Signature;
use crate::hlsl::types::{Class, Language, Ty, swizzle};

/// What is declared for one shader alone.
#[derive(Default)]
pub(super) struct Ports {
    inputs: Signature,
    outputs: Signature,
    /// For each argument of a kernel, its global, and for a scalar the type of that.
    arguments: Vec<(String, Option<Ty>)>,
    bindings: Vec<Binding>,
}

impl Ports {
    pub fn declare(
        cx: &Context,
        body: &Body,
        shader: &Shader,
        name: &str,
        language: Language,
        names: &mut Names,
        out: &mut String,
    ) -> Result<Ports, Error> {
        match &shader.interface {
            Interface::Dxil(entry) => Ok(Ports {
                inputs: Signature::declare(cx, &entry.signatures.inputs, language, "Input", names, out)?,
                outputs: Signature::declare(cx, &entry.signatures.outputs, language, "Output", names, out)?,
                ..Ports::default()
            }),
            Interface::Kernel(kernel) => Ports::of_kernel(cx, body, kernel, name, language, names, out),
        }
    }

    fn of_kernel(
        cx: &Context,
        body: &Body,
        kernel: &Kernel,
        kernel_name: &str,
        language: Language,
        names: &mut Names,
        out: &mut String,
    ) -> Result<Ports, Error> {
        let binding = |name, ty: &str, class: ResourceClass, register, argument| Binding {
            name,
            ty: ty.into(),
            class: class.register_letter(),
            register,
            space: kernel.space,
            count: Some(1),
            argument,
            members: Vec::new(),
        };
        // Otherwise a barrier shows a buffer's contents only to the same group.
        let has_fence = body.all_insts().any(|inst| matches!(body.op(inst), Op::Fence(_)));
        let (mut ports, mut constants) = (Ports::default(), None);
        for (arg, &parameter) in body.args().zip(&kernel.parameters) {
            let (argument, own) = (arg.index(), body.name_str(arg));
            let refuse = |problem: String| {
                Error::new(format!("argument {} of {}: {problem}", argument + 1, global_text(cx, kernel.function)))
            };
            let name = names.global(&format!(
                "{kernel_name}_{}",
                if own.is_empty() { format!("arg{argument}").into() } else { own }
            ));
            let slot = match parameter {
                Parameter::Buffer { .. } if cx.address_space(body.value_type(cx, arg)) == Some(GROUPSHARED) => {
                    return Err(refuse("groupshared memory cannot be bound; make it a global".into()));
                }
                Parameter::Buffer { class, register } => {
                    let ty = match class {
                        ResourceClass::Uav if has_fence => "globallycoherent RWByteAddressBuffer",
                        ResourceClass::Uav => "RWByteAddressBuffer",
                        _ => "ByteAddressBuffer",
                    };
                    ports.bindings.push(binding(name.clone(), ty, class, register, Some(argument)));
                    None
                }
                Parameter::Scalar { register, offset } => {
                    let scalar = |ty: Ty| Some(ty).filter(|ty| ty.lanes.is_none()).ok_or("it is a vector".to_owned());
                    let ty = language.ty(cx, body.value_type(cx, arg)).and_then(scalar).map_err(refuse)?;
                    let slot = if ty.bits < 32 { Ty::UINT } else { ty.whole() };
                    let block = constants.get_or_insert_with(|| {
                        let name = names.global(&format!("{kernel_name}_arguments"));
                        binding(name, "cbuffer", ResourceClass::CBuffer, register, None)
                    });
                    block.members.push(Member { name: name.clone(), ty: slot.to_string(), argument, offset });
                    Some(slot)
                }
            };
            ports.arguments.push((name, slot));
        }
        ports.bindings.extend(constants);
        for binding in &ports.bindings {
            out.push_str(&declarator(binding));
            let members: String = binding.members.iter().map(|it| format!("    {} {};\n", it.ty, it.name)).collect();
            _ = if members.is_empty() { writeln!(out, ";") } else { writeln!(out, " {{\n{members}}};") };
        }
        Ok(ports)
    }

    pub fn return_statement(&self) -> &'static str {
        if self.outputs.ports.is_empty() { "return;" } else { "return output;" }
    }

    pub fn entry(
        &self,
        cx: &Context,
        shader: &Shader,
        name: &str,
        language: Language,
        metadata: &Metadata,
        mut resources: Vec<Binding>,
    ) -> Entry {
        resources.extend(self.bindings.iter().cloned());
        let flags = flags::of(cx, shader, language, metadata);
        let profile = format!("{}_{}_{}", shader.stage.prefix(), language.model.major, language.model.minor);
        Entry { name: name.into(), function: shader.name.clone(), profile, flags, threads: shader.threads, resources }
    }
}

impl Writer<'_> {
    /// Gives each argument of a kernel its name. A scalar is read from its slot at the top.
    pub(super) fn read_arguments(&mut self) {
        let (body, ports) = (self.body, self.ports);
        for (arg, (global, slot)) in body.args().zip(&ports.arguments) {
            let Some(slot) = slot.filter(|_| body.is_used(arg)) else {
                self.arguments.push(global.clone());
                continue;
            };
            let (ty, name) = (self.type_of(arg), self.fresh(&body.name_str(arg)));
            let value = match ty.class {
                Class::Float if ty.bits == 16 => self.reinterpret(format!("(uint16_t){global}"), Ty::of_size(2), ty),
                Class::Bool => format!("({global} & 1u) != 0u"),
                _ if ty.spare_bits() > 0 => format!("{global} & {:#x}u", ty.mask()),
                _ => convert(global.clone(), slot, ty),
            };
            self.say(&format!("{ty} {name} = {value};"), &[]);
            self.arguments.push(name);
        }
    }

    /// The attributes and the parameters, once the body has said which system values it needs.
    pub(super) fn head(&mut self, shader: &Shader, name: &str, metadata: &Metadata) -> Result<String, Error> {
        let (cx, Ports { inputs, outputs, .. }, mut head) = (self.cx, self.ports, String::from("\n"));
        if let Some([x, y, z]) = shader.threads {
            _ = writeln!(head, "[numthreads({x}, {y}, {z})]");
        }
        if let Some(sizes) = shader.wave_size {
            let given: Vec<String> = sizes.iter().take_while(|&&size| size != 0).map(u32::to_string).collect();
            let (minor, what) = if given.len() > 1 { (8, "a range of wave sizes") } else { (6, "a fixed wave size") };
            self.language.require(minor, format_args!("{what} for `{name}`")).map_err(Error::new)?;
            _ = writeln!(head, "[WaveSize({})]", given.join(", "));
        }
        let is_early = ShaderFlags::declared(cx, metadata).contains(ShaderFlags::EARLY_DEPTH_STENCIL);
        if is_early && shader.stage == Stage::Pixel {
            head += "[earlydepthstencil]\n";
        }
        if cx.has_attr(cx.attrs_of(shader.function), "waveops-include-helper-lanes") {
            self.language.require(7, "counting helper lanes in wave operations").map_err(Error::new)?;
            head += "[WaveOpsIncludeHelperLanes]\n";
        }
        let input = (!inputs.ports.is_empty()).then(|| format!("{} input", inputs.name));
        let system = self.system_values.iter().map(|(ty, semantic, name)| format!("{ty} {name} : {semantic}"));
        let parameters = input.into_iter().chain(system).collect::<Vec<_>>().join(", ");
        _ = match outputs.ports.is_empty() {
            true => writeln!(head, "void {name}({parameters}) {{"),
            false => writeln!(head, "{0} {name}({parameters}) {{\n    {0} output;", outputs.name),
        };
        Ok(head)
    }

    /// The component that the first three arguments name: the element, the row and the column.
    fn port(&mut self, owner: &str, signature: &Signature, args: &[Value]) -> Option<(String, String, Ty)> {
        let cx = self.cx;
        let port = signature.ports.iter().find(|port| cx.as_uint(args[0]) == Some(port.id.into()));
        let found = port.zip(cx.as_uint(args[2])).filter(|&(port, column)| column < port.ty.count().into());
        let Some((port, column)) = found else {
            self.fail("the signature has no such component");
            return None;
        };
        let member = port.member(owner, cx.as_uint(args[1]));
        Some((member, swizzle(column as u32, 1, port.ty.count()), port.ty.scalar()))
    }

    /// The template of an operation that reads an input or a system value, if it is one.
    pub(super) fn input(&mut self, op: DxOp, args: &[Value], ty: Ty) -> Option<String> {
        use DxOp::*;
        let inputs = &self.ports.inputs;
        let (declared, semantic, wanted) = match op {
            LoadInput | EvalSnapped | EvalSampleIndex | EvalCentroid | AttributeAtVertex => {
                let (member, column, own) = self.port("input", inputs, args)?;
                let text = match op {
                    LoadInput => format!("{member}{column}"),
                    EvalSnapped => format!("EvaluateAttributeSnapped({member}, int2(`3, `4)){column}"),
                    EvalSampleIndex => format!("EvaluateAttributeAtSample({member}, $3){column}"),
                    EvalCentroid => format!("EvaluateAttributeCentroid({member}){column}"),
                    _ => format!("GetAttributeAtVertex({member}, $3){column}"),
                };
                return Some(convert(text, own, ty));
            }
            SampleIndex if let Some(port) = inputs.ports.iter().find(|it| it.kind == SemanticKind::SampleIndex) => {
                return Some(convert(port.member("input", Some(0)), port.ty, ty));
            }
            ThreadId => ("uint3", "SV_DispatchThreadID", "thread_id"),
            GroupId => ("uint3", "SV_GroupID", "group_id"),
            ThreadIdInGroup => ("uint3", "SV_GroupThreadID", "group_thread_id"),
            FlattenedThreadIdInGroup => ("uint", "SV_GroupIndex", "group_index"),
            SampleIndex => ("uint", "SV_SampleIndex", "sample_index"),
            Coverage => ("uint", "SV_Coverage", "coverage"),
            InnerCoverage => ("uint", "SV_InnerCoverage", "inner_coverage"),
            ViewID => ("uint", "SV_ViewID", "view_id"),
            StartVertexLocation => ("int", "SV_StartVertexLocation", "start_vertex"),
            StartInstanceLocation => ("uint", "SV_StartInstanceLocation", "start_instance"),
            _ => return None,
        };
        let known = self.system_values.iter().position(|value| value.1 == semantic).unwrap_or_else(|| {
            let name = self.fresh(wanted);
            self.system_values.push((declared, semantic, name));
            self.system_values.len() - 1
        });
        let name = &self.system_values[known].2;
        Some(match args.first().map(|&axis| self.cx.as_uint(axis)) {
            Some(Some(axis)) => format!("{name}{}", swizzle(axis as u32 % 3, 1, 3)),
            Some(None) => format!("{name}[$0]"),
            None if declared == "int" => format!("(uint){name}"),
            None => name.clone(),
        })
    }

    pub(super) fn output(&mut self, args: &[Value]) {
        let (ports, ty) = (self.ports, self.type_of(args[3]));
        if let Some((member, column, own)) = self.port("output", &ports.outputs, args) {
            self.say(&format!("{member}{column} = {};", as_argument(convert("#3".into(), ty, own))), args);
        }
    }
}
