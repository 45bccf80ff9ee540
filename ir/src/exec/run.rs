//! Runs a program or dispatches a compute shader.

use std::io::Write;

use rustc_hash::FxHashMap;

use super::fault::{Fault, FaultKind, Trap};
use super::machine::{Lane, Machine};
use super::memory::{Memory, Role, Space};
use super::program::{Mode, Program};
use super::resources::{Binding, Bound, Buffer, Handles};
use super::shape::{Entry, Shape, entries};
use super::trace::Trace;
use crate::dxil::{self, Kernel, Metadata, Parameter, ResourceClass};
use crate::eval::{Kind, Scalar};
use crate::{Global, Module};

/// What to run, and with what.
#[derive(Clone, Debug)]
pub struct Launch {
    /// The function. Without a name it is the module's only entry point, or else `main`.
    pub entry: Option<String>,
    /// How many thread groups to run along each axis.
    pub groups: [u32; 3],
    /// The lanes in a wave. Without it, what the shader asks for, or 32.
    pub wave_size: Option<u32>,
    /// The most steps that all lanes may take together. A step is about one scalar instruction.
    pub step_limit: u64,
    /// The buffers. They hold the results afterwards.
    pub buffers: Vec<Buffer>,
    /// Which buffer, by index, each binding leads to. [`dxil::kernels`] gives a kernel's registers; the parameters of
    /// any other function take these in order.
    pub bindings: Vec<(Binding, usize)>,
}

impl Launch {
    /// The default of [`Launch::step_limit`].
    pub const STEP_LIMIT: u64 = 1_000_000_000;
}

impl Default for Launch {
    fn default() -> Launch {
        let (entry, wave_size, buffers, bindings) = Default::default();
        Launch { entry, groups: [1; 3], wave_size, step_limit: Launch::STEP_LIMIT, buffers, bindings }
    }
}

/// Runs a valid module, with `printf` writing to `output`. Returns the function's integer result, or zero.
pub fn run(module: &Module, launch: &mut Launch, output: &mut dyn Write) -> Result<i32, Fault> {
    let metadata = Metadata::read(&module.cx).map_err(|cause| Trap::failed(cause.to_string()))?;
    let entry = find_entry(module, &metadata, launch.entry.as_deref())?;
    let preferred = entry.wave_sizes.map(|[.., preferred]| preferred).filter(|&size| size != 0);
    let wave_size = launch.wave_size.unwrap_or(entry.wave_size(preferred.unwrap_or(32)));
    if entry.wave_size(wave_size) != wave_size {
        return Err(Trap::failed(format!("`{}` does not allow waves of {wave_size} lanes", entry.name)).into());
    }
    let shape = Shape::new(entry.threads.unwrap_or([1; 3]), wave_size, Shape::uses_quads(module))?;
    let kernel = dxil::kernels(module, &metadata).into_iter().find(|kernel| kernel.function == entry.function);
    let program = Program::new(module, None, Mode::Run, metadata.resources, |_| false)?;
    program.check_room(shape, entry.function)?;

    let mut shared = program.shared.clone();
    let bound: Vec<Bound<'_>> =
        launch.buffers.iter().map(|buffer| bind(&mut shared, buffer)).collect::<Result<_, _>>()?;
    let mut handles = Handles::default();
    handles.bound = resolve_bindings(&program, launch, &bound)?;
    let arguments = match &kernel {
        Some(kernel) => kernel_arguments(module, kernel, &handles.bound, &shared)?,
        None => arguments(module, &entry, launch, &bound, &mut shared)?,
    };
    let mut machine = Machine {
        program: &program,
        shape,
        group: [0; 3],
        memory: Memory::new(shared, None),
        handles,
        output: Some(output),
        perturbation: None,
        requests: Default::default(),
        trace: Trace::default(),
        steps_left: launch.step_limit.try_into().unwrap_or(i64::MAX),
    };
    let (constructors, mut status) = (constructors(module), 0);
    let [x, y, z] = launch.groups.map(|count| 0..if launch.groups.contains(&0) { 0 } else { count });
    for group in z.flat_map(|z| y.clone().map(move |y| (y, z))).flat_map(|(y, z)| x.clone().map(move |x| [x, y, z])) {
        machine.group = group;
        // Each group starts with groupshared memory as the module defines it.
        let globals = program.shared.used() as usize;
        machine.memory.shared.bytes.copy_from(&program.shared.bytes, 0..globals, 0);
        machine.steps_left -= (globals / 64) as i64 + 16 * i64::from(shape.lanes);
        let start = |index| {
            let mut lane = Lane::new(index, shape.lanes, program.private.clone(), i64::MAX);
            lane.start(program.code(entry.function), &arguments);
            constructors.iter().rev().for_each(|&constructor| lane.start(program.code(constructor), &[]));
            lane
        };
        let mut lanes: Vec<Lane<'_>> = (0..shape.lanes).map(start).collect();
        machine.run_group(&mut lanes).map_err(|fault| match fault.kind {
            FaultKind::OutOfSteps => {
                Fault { message: format!("the program did not end in {} steps", launch.step_limit), ..fault }
            }
            _ => fault,
        })?;
        status = lanes[0].result.first().map_or(0, |result| result.bits as i32);
    }

    let space = &machine.memory.shared;
    let results = bound.iter().map(|bound| {
        let start = space.index(bound.start.bits);
        let counter = space.bytes.read(space.index(bound.counter.bits), Kind::I32);
        (space.bytes.plain(start..start + bound.buffer.bytes.len()).to_vec(), counter.bits as u32)
    });
    let results: Vec<_> = results.collect();
    launch.buffers.iter_mut().zip(results).for_each(|(buffer, result)| (buffer.bytes, buffer.counter) = result);
    Ok(status)
}

fn find_entry(module: &Module, metadata: &Metadata, name: Option<&str>) -> Result<Entry, Trap> {
    let mut entries = entries(module, metadata);
    if name.is_none() && entries.len() == 1 {
        return Ok(entries.remove(0));
    }
    let name = name.unwrap_or("main");
    let function = module.cx.find_global(name).filter(|&function| module.body(function).is_some());
    let listed = entries.iter().find(|entry| entry.name == name || Some(entry.function) == function).cloned();
    listed.or(function.map(|function| Entry::plain(module, function))).ok_or_else(|| {
        let names: Vec<_> = module
            .bodies()
            .take(8)
            .map(|body| format!("`{}`", module.cx.global_name(body.function()).escape_debug()))
            .collect();
        let defined = if names.is_empty() { "none".into() } else { names.join(", ") };
        Trap::failed(format!("the module defines no function `{name}` (it defines {defined})"))
    })
}

fn bind<'a>(shared: &mut Space, buffer: &'a Buffer) -> Result<Bound<'a>, Trap> {
    let mut place = |bytes: &[u8]| shared.allocate_with(bytes, Role::Plain);
    Ok(Bound { buffer, start: place(&buffer.bytes)?, counter: place(&buffer.counter.to_le_bytes())? })
}

fn resolve_bindings<'a>(
    program: &Program<'_>,
    launch: &Launch,
    bound: &[Bound<'a>],
) -> Result<FxHashMap<Binding, Bound<'a>>, Trap> {
    let cx = &program.module.cx;
    let (mut resolved, mut roots) = (FxHashMap::default(), Vec::new());
    for &(binding, index) in &launch.bindings {
        let buffer = *bound.get(index).ok_or_else(|| Trap::failed(format!("{binding} leads to no buffer")))?;
        match binding {
            Binding::Root(class) => roots.push((class, buffer)),
            _ if resolved.insert(binding, buffer).is_some() => {
                return Err(Trap::failed(format!("{binding} is bound twice")));
            }
            _ => {}
        }
    }
    let is_named = |resource: &crate::dxil::Resource, buffer: &Bound<'_>| cx.str(resource.name) == buffer.buffer.name;
    roots.sort_by_key(|(_, buffer)| !program.resources.iter().any(|resource| is_named(resource, buffer)));
    for (class, buffer) in roots {
        let free: Vec<_> = program
            .resources
            .of_class(class)
            .filter(|resource| !resolved.contains_key(&Binding::of(resource)))
            .collect();
        let resource = match (free.iter().find(|resource| is_named(resource, &buffer)), &free[..]) {
            (Some(resource), _) | (_, [resource]) => resource,
            (_, []) => continue,
            _ => {
                return Err(Trap::failed(format!(
                    "root parameter `{}` fits several of the shader's resources",
                    buffer.buffer.name
                )));
            }
        };
        resolved.insert(Binding::of(resource), buffer);
    }
    Ok(resolved)
}

/// Reads a kernel's arguments from the registers that its HLSL has them in.
fn kernel_arguments(
    module: &Module,
    kernel: &Kernel,
    bound: &FxHashMap<Binding, Bound<'_>>,
    shared: &Space,
) -> Result<Vec<Scalar>, Trap> {
    let cx = &module.cx;
    let types = cx.as_function(cx.global(kernel.function).value_type).map_or(&[][..], |function| &function.params);
    let argument = |(index, (&parameter, &ty)): (usize, (&Parameter, _))| {
        let fail = |problem: String| {
            let name = cx.global_name(kernel.function).escape_debug();
            Trap::failed(format!("parameter {} of `{name}` {problem}", index + 1))
        };
        let find = |class, register| {
            let binding = Binding::Register { class, space: kernel.space, register };
            bound.get(&binding).ok_or_else(|| fail(format!("needs a buffer at {binding}; a pipeline file binds them")))
        };
        match parameter {
            Parameter::Buffer { class, register } => Ok(find(class, register)?.start),
            Parameter::Scalar { register, offset } => {
                let Bound { buffer, start, .. } = find(ResourceClass::CBuffer, register)?;
                let kind = crate::eval::scalar_kind(cx, ty).ok_or_else(|| fail("is not a scalar".into()))?;
                if buffer.bytes.len() < (offset + kind.bytes()) as usize {
                    return Err(fail(format!("lies at byte {offset}, past the end of buffer `{}`", buffer.name)));
                }
                Ok(shared.bytes.read(shared.index(start.bits) + offset as usize, kind))
            }
        }
    };
    kernel.parameters.iter().zip(types).enumerate().map(argument).collect()
}

/// A function's buffers, or what C's `main` takes.
fn arguments(
    module: &Module,
    entry: &Entry,
    launch: &Launch,
    bound: &[Bound<'_>],
    shared: &mut Space,
) -> Result<Vec<Scalar>, Trap> {
    let cx = &module.cx;
    let parameters = cx.as_function(cx.global(entry.function).value_type).map_or(&[][..], |function| &function.params);
    if let [count, ref lists @ ..] = *parameters
        && entry.threads.is_none()
        && cx.int_bits(count).is_some()
        && !lists.is_empty()
        && lists.iter().all(|&list| cx.is_pointer(list))
    {
        let name = shared.allocate_with(&[entry.name.as_bytes(), b"\0"].concat(), Role::Plain)?;
        let words = shared.allocate_with(&[name.bits.to_le_bytes(), [0; 8]].concat(), Role::Plain)?;
        return Ok(vec![Scalar::new(1), words, shared.allocate_with(&[0; 8], Role::Plain)?]);
    }
    let mut buffers = launch.bindings.iter().filter_map(|&(_, index)| bound.get(index));
    let argument = |(index, &ty): (usize, _)| {
        let missing = || {
            Trap::failed(format!(
                "parameter {} of `{}` needs a buffer; a pipeline file binds them",
                index + 1,
                entry.name
            ))
        };
        let buffer = buffers.next().ok_or_else(missing)?;
        match crate::eval::scalar_kind(cx, ty) {
            Some(Kind::Pointer(_)) => Ok(buffer.start),
            Some(kind) if buffer.buffer.bytes.len() >= kind.bytes() as usize => {
                Ok(shared.bytes.read(shared.index(buffer.start.bits), kind))
            }
            _ => Err(Trap::failed(format!(
                "buffer `{}` cannot fill parameter {} of `{}`",
                buffer.buffer.name,
                index + 1,
                entry.name
            ))),
        }
    };
    parameters.iter().enumerate().map(argument).collect()
}

/// The functions of `llvm.global_ctors`, in the order in which they run.
fn constructors(module: &Module) -> Vec<Global> {
    let cx = &module.cx;
    let list = cx.find_global("llvm.global_ctors").and_then(|list| cx.global(list).variable()?.initializer);
    let constructor = |&record| {
        let function =
            cx.as_global(cx.const_element(record, 1)?).filter(|&function| module.body(function).is_some())?;
        Some((cx.as_uint(cx.const_element(record, 0)?)?, function))
    };
    let mut constructors: Vec<_> =
        list.iter().flat_map(|&list| cx.const_operands(list)).filter_map(constructor).collect();
    constructors.sort_by_key(|&(priority, _)| priority);
    constructors.into_iter().map(|(_, function)| function).collect()
}
