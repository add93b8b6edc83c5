//! The Rust structs against the SPIR-V's own offsets, and what each variant carries.

use std::collections::BTreeSet;
use std::mem::offset_of;

use shadelab::render::spirv::{self, EMBEDDED};
use shadelab::render::uniforms::{LightSource, Material, View};
use shadelab::scene::LightingModel;
use shadelab::shader::needs::Needs;
use shadelab::shader::variant::{self, Features};

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass};

struct Shader(Module);

impl Shader {
    fn new(spirv: &[u8]) -> Self {
        Self(rspirv::dr::load_bytes(spirv).unwrap())
    }

    fn definition(&self, id: &Operand) -> &Instruction {
        self.0
            .types_global_values
            .iter()
            .find(|it| it.result_id == Some(id.unwrap_id_ref()))
            .unwrap()
    }

    /// The values of one decoration of `target`, or of each of its members in order.
    fn decorations(&self, target: &Instruction, kind: Decoration) -> Vec<usize> {
        let own =
            self.0.annotations.iter().filter(|it| it.operands[0].id_ref_any() == target.result_id);
        let wanted = own.filter(|it| it.operands.contains(&Operand::Decoration(kind)));
        wanted.map(|it| it.operands.last().unwrap().unwrap_literal_bit32() as usize).collect()
    }

    fn variables(&self, class: StorageClass) -> impl Iterator<Item = &Instruction> {
        let variables =
            self.0.types_global_values.iter().filter(|it| it.class.opcode == Op::Variable);
        variables.filter(move |it| it.operands[0] == Operand::StorageClass(class))
    }

    /// The offsets of the innermost struct's members, and the stride of any array of it.
    fn offsets(&self, it: &Instruction) -> (Vec<usize>, Option<usize>) {
        let inner = |index: usize| self.offsets(self.definition(&it.operands[index]));
        match it.class.opcode {
            Op::Variable => self.offsets(self.definition(&Operand::IdRef(it.result_type.unwrap()))),
            Op::TypePointer => inner(1),
            Op::TypeStruct if it.operands.len() == 1 => inner(0),
            Op::TypeStruct => (self.decorations(it, Decoration::Offset), None),
            _ => (inner(0).0, self.decorations(it, Decoration::ArrayStride).pop()),
        }
    }
}

macro_rules! layout {
    ($name:ident: $($field:ident),*) => { (stringify!($name), vec![$(offset_of!($name, $field)),*], size_of::<$name>()) };
}

#[test]
fn every_struct_has_the_offsets_that_every_shader_expects() {
    let view = layout!(View: clip_from_model, world_from_model, world_from_clip, normal_matrix, eye, ambient);
    let material = layout!(Material: tint, shininess, specular, roughness, emission, index, custom, tiling, offset);
    let light = layout!(LightSource: vector, color);
    let mut seen = BTreeSet::new();
    for (shader, spirv) in
        EMBEDDED.iter().filter(|(name, _)| !name.contains('/') || name.contains("brdf"))
    {
        let module = Shader::new(spirv);
        for class in
            [StorageClass::PushConstant, StorageClass::Uniform, StorageClass::StorageBuffer]
        {
            for variable in module.variables(class) {
                let set = module.decorations(variable, Decoration::DescriptorSet).pop();
                let (name, expected, size) = match (class, set) {
                    (StorageClass::PushConstant, _) => &light,
                    (StorageClass::StorageBuffer, Some(0)) => continue,
                    (_, Some(0)) if !shader.contains("brdf") => &view,
                    _ => &material,
                };
                let (found, stride) = module.offsets(variable);
                assert_eq!(
                    (&found, stride.unwrap_or(*size)),
                    (expected, *size),
                    "{name} in {shader}"
                );
                seen.insert(*name);
            }
        }
    }
    assert_eq!(seen.len(), 3);
}

#[test]
fn a_pipeline_carries_only_the_varyings_that_its_scene_needs() {
    let plain = Features::default();
    let (textured, lamp) =
        (Features { textured: true, ..plain }, Features { point_lights: true, ..plain });
    for (name, features, per_vertex, per_pixel) in [
        ("lambert", plain, 1, 1),
        ("toon", plain, 1, 1),
        ("lambert", lamp, 1, 2),
        ("half-lambert", textured, 2, 2),
        ("phong", plain, 1, 2),
        ("ggx", textured, 3, 3),
    ] {
        let model = LightingModel::named(name).unwrap();
        let needs = Needs::from_probe(&spirv::load(&variant::probe(), &model).unwrap());
        let count = |[vertex, _]: [variant::Variant; 2]| {
            let module = Shader::new(&spirv::load(&vertex, &model).unwrap());
            module
                .variables(StorageClass::Output)
                .flat_map(|it| module.decorations(it, Decoration::Location))
                .count()
        };
        let found = (
            count(variant::vertex_lit(needs, features)),
            count(variant::pixel_lit(needs, features)),
        );
        assert_eq!(found, (per_vertex, per_pixel), "{name} {features:?}");
    }
}

/// Otherwise lighting would seem to cost less than nothing, where reading a uniform is slow.
#[test]
fn the_unlit_baseline_reads_no_uniform_at_each_pixel() {
    for features in Features::all() {
        let [_, fragment] = variant::unlit(features);
        let module = Shader::new(&spirv::load(&fragment, &LightingModel::unlit()).unwrap());
        assert_eq!(module.variables(StorageClass::Uniform).count(), 0, "{features:?}");
    }
}
