//! The rows that describe a library's graphics and compute shaders, which only preview shader models have.

use super::tables::{NULL, Section};
use super::{Builder, bits};
use crate::Global;
use crate::dxil::container::shader::*;
use crate::dxil::container::signature::semantic_name;
use crate::dxil::{EntryPoint, ShaderFlags, SignatureElement, Stage, Stages, entry_tag};

/// A reference to bytes takes two words. Those to the masks of dependent outputs are left empty.
const NO_MASKS: [u32; 2] = [0; 2];

impl Builder<'_> {
    /// Returns the function's flags and its row in the table of its stage.
    pub(super) fn add_stage(
        &mut self,
        function: Global,
        entry: &EntryPoint,
        stage: Stage,
        flags: ShaderFlags,
    ) -> (u32, u32) {
        let (shader, signatures) = (self.shader, &entry.signatures);
        let flags = bits([
            false,
            (Stages::VS | Stages::DS | Stages::GS | Stages::MS).has(stage) && has_position(&signatures.outputs),
            stage == Stage::Pixel && has_depth(&signatures.outputs),
            stage == Stage::Pixel && is_per_sample(&signatures.inputs),
            flags.contains(ShaderFlags::VIEW_ID),
        ]);
        let all = [&signatures.inputs, &signatures.outputs, &signatures.patch_constants];
        let (table, listed, masks) = match stage {
            Stage::Vertex => (Section::VertexShaders, &all[..2], 1),
            Stage::Pixel => (Section::PixelShaders, &all[..2], 0),
            Stage::Hull => (Section::HullShaders, &all[..], 4),
            Stage::Domain => (Section::DomainShaders, &all[..], 3),
            Stage::Geometry => (Section::GeometryShaders, &all[..2], 2),
            Stage::Mesh => (Section::MeshShaders, &all[1..], 2),
            Stage::Compute => (Section::ComputeShaders, &all[..0], 0),
            Stage::Amplification => (Section::AmplificationShaders, &all[..0], 0),
            _ => return (flags, NULL),
        };
        let mut row: Vec<_> = listed.iter().map(|elements| self.add_signature(elements)).collect();
        row.extend(NO_MASKS.repeat(masks));
        if Stages::GROUP.has(stage) {
            row.extend([
                self.tables.array(&entry.threads(shader.cx).unwrap_or_default()),
                self.groupshared_size(function),
            ]);
        }
        match stage {
            Stage::Hull => {
                let [_, input_points, output_points, domain, _, primitive] = shader.property(entry, entry_tag::HULL);
                row.push(packed([input_points, output_points, domain, primitive]));
            }
            Stage::Domain => {
                let [domain, input_points] = shader.property(entry, entry_tag::DOMAIN);
                row.push(packed([input_points, domain, 0, 0]));
            }
            Stage::Geometry => {
                let [primitive, vertices, active, topology] = shader.property(entry, entry_tag::GEOMETRY);
                let streams =
                    signatures.outputs.iter().fold(0, |mask, element| mask | 1 << (element.stream(shader.cx) & 3));
                row.push(packed([primitive, topology * (active & 1), vertices, streams]));
            }
            Stage::Mesh => {
                let [_, vertices, primitives, topology, payload] = shader.property(entry, entry_tag::MESH);
                row.extend([0, payload, vertices & 0xffff | primitives << 16, topology]);
            }
            Stage::Amplification => row.push(shader.property::<2>(entry, entry_tag::AMPLIFICATION)[1]),
            _ => {}
        }
        (flags, self.tables.row(table, &row))
    }

    fn add_signature(&mut self, elements: &[SignatureElement]) -> u32 {
        let cx = self.shader.cx;
        let row = |element: &SignatureElement| {
            let (name, indices) =
                (self.tables.string(&semantic_name(cx, element)), self.tables.array(indices_of(element)));
            let (register, column) = place_of(element).unwrap_or((0xff, 3));
            let kinds =
                packed([element.kind as u32, element.component_type as u32, element.interpolation as u32, register]);
            let columns = u32::from(element.columns).wrapping_sub(1) & 3 | column << 2 | (element.stream(cx) & 3) << 4;
            let [used, dynamic] =
                [SignatureElement::USAGE_MASK, SignatureElement::DYNAMIC_MASK].map(|tag| mask_of(cx, element, tag));
            self.tables
                .row(Section::SignatureElements, &[name, indices, kinds, packed([columns, used | dynamic << 4, 0, 0])])
        };
        let rows: Vec<_> = elements.iter().map(row).collect();
        self.tables.array(&rows)
    }
}
