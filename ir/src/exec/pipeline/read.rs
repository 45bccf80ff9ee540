//! From the YAML to buffers and bindings.

use serde_saphyr::{Location, NonFiniteFloatPolicy, Spanned, UserMessageFormatter};

use super::check::{Check, Rule};
use super::format::Format;
use super::schema::{self, Data, DenormMode, RootKind};
use super::{Entry, Pipeline, PipelineError};
use crate::dxil::ResourceClass;
use crate::exec::{Binding, Buffer, Launch};

/// The most bytes that a file's buffers may take together.
const LARGEST_TOTAL: u64 = 1 << 28;
/// The most buffers in one array.
const LONGEST_ARRAY: u32 = 1 << 16;
/// The size of a tile of a reserved resource.
const TILE: u64 = 1 << 16;

fn error(at: Location, message: impl Into<String>) -> PipelineError {
    PipelineError { line: at.line().max(1), column: at.column().max(1), message: message.into() }
}

impl Pipeline {
    /// Reads a pipeline file.
    pub fn parse(bytes: &[u8]) -> Result<Pipeline, PipelineError> {
        let (source, ..) = encoding_rs::UTF_8.decode(bytes);
        let options = serde_saphyr::options! {
            with_snippet: false,
            strict_booleans: true,
            non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
            budget: serde_saphyr::budget! { max_nodes: 1 << 24, max_events: 1 << 24, },
        };
        let file: schema::File = serde_saphyr::from_str_with_options(&source, options).map_err(|cause| {
            let at = cause.location().unwrap_or(Location::UNKNOWN);
            let message = cause.render_with_formatter(&UserMessageFormatter);
            error(at, message.replace(&format!(" at line {}, column {}", at.line(), at.column()), ""))
        })?;

        let shader = match &file.shaders.value[..] {
            [shader] if shader.stage.value == "Compute" => shader,
            _ => return Err(error(file.shaders.referenced, "only a pipeline of one `Compute` shader can be run")),
        };
        let groups = file.dispatch_parameters.as_ref().and_then(|given| given.dispatch_group_count);
        let groups = groups.or(shader.dispatch_size).unwrap_or([1; 3]);
        let launch = Launch { entry: Some(shader.entry.clone()), groups, ..Launch::default() };
        let mut reader = Reader {
            source: &source,
            total: 0,
            pipeline: Pipeline { launch, entries: Vec::new(), checks: Vec::new() },
        };
        file.buffers.iter().try_for_each(|buffer| reader.buffer(buffer))?;
        file.descriptor_sets
            .iter()
            .flat_map(|set| &set.resources)
            .try_for_each(|resource| reader.resource(resource))?;
        let settings = file.runtime_settings.iter().flat_map(|settings| &settings.direct_x);
        settings.flat_map(|settings| &settings.root_parameters).try_for_each(|root| reader.root_parameter(root))?;
        file.push_constants.iter().try_for_each(|block| reader.push_constants(block))?;
        file.results.iter().try_for_each(|check| reader.check(check))?;
        Ok(reader.pipeline)
    }
}

struct Reader<'a> {
    source: &'a str,
    total: u64,
    pipeline: Pipeline,
}

impl Reader<'_> {
    fn buffer(&mut self, buffer: &schema::Buffer) -> Result<(), PipelineError> {
        let (name, format) = (&buffer.name, buffer.format);
        let wrong = |message: &str| Err(error(name.referenced, format!("buffer `{}` {message}", name.value)));
        let (channels, count) = (buffer.channels.unwrap_or(1), buffer.array_size.unwrap_or(1));
        if self.find(name).is_ok() {
            return wrong("is defined twice");
        } else if buffer.stride != 0 && channels != 1 {
            return wrong("cannot have both a `Stride` and several `Channels`");
        } else if !(1..=4).contains(&channels) {
            return wrong("must have 1 to 4 `Channels`");
        } else if !(1..=LONGEST_ARRAY).contains(&count) {
            return wrong(&format!("must have an `ArraySize` of 1 to {LONGEST_ARRAY}"));
        }
        self.total = self.total.saturating_add(buffer.fill_size.saturating_mul(count.into()));
        let contents = match (&buffer.data, buffer.fill_size) {
            _ if self.total > LARGEST_TOTAL => return wrong(&format!("goes past the limit of {LARGEST_TOTAL} bytes")),
            (Some(_), 0) if buffer.fill_value.is_some() => return wrong("has a `FillValue` without a `FillSize`"),
            (Some(data), 0) if count == 1 => vec![self.numbers(data, format)?],
            (Some(data), 0) => list(data)?.iter().map(|row| self.numbers(row, format)).collect::<Result<_, _>>()?,
            (None, 1..) => {
                let value = buffer.fill_value.as_ref().map(|text| number(&text.value, text.referenced, format));
                let bytes = value.transpose()?.unwrap_or(0).to_le_bytes();
                let repeated = bytes[..format.kind().bytes() as usize].iter().copied().cycle();
                vec![repeated.take(buffer.fill_size as usize).collect(); count as usize]
            }
            _ => return wrong("needs either `Data` or a `FillSize`"),
        };
        if contents.len() != count as usize {
            return wrong(&format!("has an `ArraySize` of {count}, but {} lists of data", contents.len()));
        } else if contents.iter().any(|bytes| bytes.len() != contents[0].len()) {
            return wrong("has lists of data of different lengths");
        }
        let buffers = &mut self.pipeline.launch.buffers;
        let first = buffers.len();
        buffers.extend(contents.into_iter().map(|bytes| Buffer {
            name: name.value.clone(),
            bytes,
            component: format.kind(),
            is_signed: format.is_signed(),
            channels,
            stride: buffer.stride,
            ..Buffer::default()
        }));
        self.pipeline.entries.push(Entry {
            name: name.value.clone(),
            format,
            channels,
            stride: buffer.stride,
            has_counter: false,
            output_props: buffer.output_props,
            buffers: first..buffers.len(),
        });
        Ok(())
    }

    fn numbers(&self, data: &Spanned<Data>, format: Format) -> Result<Vec<u8>, PipelineError> {
        let mut bytes = Vec::new();
        for item in list(data)? {
            let text = match &item.value {
                Data::Text(text) => text,
                Data::Number => {
                    let span = item.defined.span();
                    let (start, length) = (span.byte_offset().unwrap_or(0), span.byte_len().unwrap_or(0));
                    self.source.get(start as usize..(start + length) as usize).unwrap_or_default()
                }
                Data::List(_) => return Err(error(item.referenced, "expected a number; is an `ArraySize` missing?")),
            };
            bytes.extend(&number(text, item.referenced, format)?.to_le_bytes()[..format.kind().bytes() as usize]);
        }
        Ok(bytes)
    }

    fn find(&self, name: &Spanned<String>) -> Result<usize, PipelineError> {
        let found = self.pipeline.entries.iter().position(|entry| entry.name == name.value);
        found.ok_or_else(|| error(name.referenced, format!("no buffer is named `{}`", name.value)))
    }

    fn resource(&mut self, resource: &schema::Resource) -> Result<(), PipelineError> {
        let class = class_of(&resource.kind)?;
        let first = match (&resource.direct_x_binding, resource.heap_index) {
            (Some(at), None) => Binding::Register { class, space: at.space, register: at.register },
            (None, Some(index)) => Binding::Heap(index),
            _ => return Err(error(resource.name.referenced, "needs either a `DirectXBinding` or a `HeapIndex`")),
        };
        let index = self.find(&resource.name)?;
        let Pipeline { launch, entries, .. } = &mut self.pipeline;
        entries[index].has_counter |= resource.has_counter;
        for (step, buffer) in (0..).zip(entries[index].buffers.clone()) {
            launch.bindings.push((first.advanced(step), buffer));
            launch.buffers[buffer].mapped_bytes = resource.tiles_mapped.map(|tiles| tiles.saturating_mul(TILE));
        }
        Ok(())
    }

    fn root_parameter(&mut self, parameter: &schema::RootParameter) -> Result<(), PipelineError> {
        let (name, class) = match (parameter.kind.value, &parameter.name, &parameter.resource) {
            (RootKind::DescriptorTable, ..) => return Ok(()),
            (RootKind::Constant, Some(name), _) => (name, ResourceClass::CBuffer),
            (RootKind::RootDescriptor, _, Some(resource)) => (&resource.name, class_of(&resource.kind)?),
            (RootKind::Constant, ..) => return Err(error(parameter.kind.referenced, "a root constant needs a `Name`")),
            _ => return Err(error(parameter.kind.referenced, "a root descriptor needs a `Resource`")),
        };
        let buffers = self.pipeline.entries[self.find(name)?].buffers.clone();
        if buffers.len() != 1 {
            return Err(error(name.referenced, "a root parameter cannot be an array of buffers"));
        }
        self.pipeline.launch.bindings.push((Binding::Root(class), buffers.start));
        Ok(())
    }

    /// Vulkan's push constants are Direct3D's root constants.
    fn push_constants(&mut self, block: &schema::PushConstants) -> Result<(), PipelineError> {
        let mut bytes = Vec::new();
        for value in &block.values {
            let (start, data) = (usize::from(value.offset), self.numbers(&value.data, value.format)?);
            bytes.resize(bytes.len().max(start + data.len()), 0);
            bytes[start..start + data.len()].copy_from_slice(&data);
        }
        let launch = &mut self.pipeline.launch;
        launch.bindings.push((Binding::Root(ResourceClass::CBuffer), launch.buffers.len()));
        launch.buffers.push(Buffer { name: "PushConstants".into(), bytes, ..Buffer::default() });
        Ok(())
    }

    fn check(&mut self, check: &schema::Check) -> Result<(), PipelineError> {
        let (actual, expected) = (self.find(&check.actual)?, self.find(&check.expected)?);
        let wrong = |message| error(check.rule.referenced, message);
        let rule = match check.rule.value {
            schema::Rule::Exact => Rule::Exact,
            schema::Rule::Ulp => {
                Rule::Ulp { ulps: check.ulps.ok_or(wrong("this rule needs `ULPT`"))?, near_zero: check.zero_tolerance }
            }
            schema::Rule::Epsilon => Rule::Epsilon(check.epsilon.ok_or(wrong("this rule needs `Epsilon`"))?),
        };
        let [kind, other] = [actual, expected].map(|index| self.pipeline.entries[index].format.kind());
        if !matches!(rule, Rule::Exact) && (kind != other || !kind.is_float()) {
            return Err(wrong("this rule compares two buffers of the same floating-point format"));
        }
        let may_flush = check.denorm_mode.is_none_or(|mode| mode == DenormMode::Any);
        self.pipeline.checks.push(Check { name: check.result.clone(), rule, may_flush, actual, expected });
        Ok(())
    }
}

fn list(data: &Spanned<Data>) -> Result<&[Spanned<Data>], PipelineError> {
    match &data.value {
        Data::List(items) => Ok(items),
        _ => Err(error(data.referenced, "expected a list")),
    }
}

fn number(text: &str, at: Location, format: Format) -> Result<u64, PipelineError> {
    let hint = if format == Format::Float16 { " (a half is written as its bits, such as 0x3C00)" } else { "" };
    format.parse(text).ok_or_else(|| error(at, format!("`{text}` is not a {format:?}{hint}")))
}

fn class_of(kind: &Spanned<String>) -> Result<ResourceClass, PipelineError> {
    match kind.value.as_str() {
        "Buffer" | "StructuredBuffer" | "ByteAddressBuffer" => Ok(ResourceClass::Srv),
        "RWBuffer" | "RWStructuredBuffer" | "RWByteAddressBuffer" => Ok(ResourceClass::Uav),
        "ConstantBuffer" => Ok(ResourceClass::CBuffer),
        other => {
            Err(error(kind.referenced, format!("only buffers can be bound, and `{other}` is not a kind of buffer")))
        }
    }
}
