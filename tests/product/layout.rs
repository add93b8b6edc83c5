//! The Rust structs against the SPIR-V's own offsets, and what each variant carries.

use std::collections::BTreeSet;
use std::mem::offset_of;

use shadelab::render::lights::{LightSource, Lighting};
use shadelab::render::spirv::{self, EMBEDDED};
use shadelab::render::uniforms::{Material, Part, View};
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

    /// Each struct that lies in a buffer or in push constants: its name, its members' offsets, and
    /// the stride of any array of it.
    fn structs(&self) -> impl Iterator<Item = (&str, Vec<usize>, Option<usize>)> {
        let types = &self.0.types_global_values;
        types.iter().filter(|it| it.class.opcode == Op::TypeStruct).filter_map(move |it| {
            let names_it = |other: &&Instruction| {
                other.operands.first().and_then(Operand::id_ref_any) == it.result_id
            };
            let name = self
                .0
                .debug_names
                .iter()
                .filter(|it| it.class.opcode == Op::Name)
                .find(names_it)?;
            let array = types.iter().filter(|it| it.class.opcode != Op::TypeStruct).find(names_it);
            let stride = array.and_then(|it| self.decorations(it, Decoration::ArrayStride).pop());
            let offsets = self.decorations(it, Decoration::Offset);
            (offsets.len() > 1).then(|| (name.operands[1].unwrap_literal_string(), offsets, stride))
        })
    }
}

macro_rules! layout {
    ($name:ident: $($field:ident),*) => { (stringify!($name), vec![$(offset_of!($name, $field)),*], size_of::<$name>()) };
}

#[test]
fn every_struct_has_the_offsets_that_every_shader_expects() {
    let layouts = [
        layout!(View: clip_from_model, world_from_model, world_from_clip, normal_matrix, handedness),
        layout!(Material: tint, shininess, specular, roughness, emission, index, custom, tiling, offset, f0,
            metalness, normal_scale, shininess_range, opacity, alpha_cutoff, occlusion, occlusion_strength, ambient, bulge),
        layout!(Part: material, mean_material, uv_transforms),
        layout!(LightSource: vector, inverse_range_squared, color),
        layout!(Lighting: irradiance, shadow_from_world, shadow_offset, mesh_scale, more_sources, cones),
    ];
    let mut seen = BTreeSet::new();
    for (shader, spirv) in EMBEDDED.iter().filter(|(name, _)| !name.contains('/')) {
        for (name, offsets, stride) in Shader::new(spirv).structs() {
            let (name, expected, size) = layouts.iter().find(|it| it.0 == name).expect(name);
            assert_eq!(
                (&offsets, stride.unwrap_or(*size)),
                (expected, *size),
                "{name} in {shader}"
            );
            seen.insert(*name);
        }
    }
    assert_eq!(seen.len(), layouts.len());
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
    for features in Features::embedded() {
        let [_, fragment] = variant::unlit(features);
        let module = Shader::new(&spirv::load(&fragment, &LightingModel::unlit()).unwrap());
        assert_eq!(module.variables(StorageClass::Uniform).count(), 0, "{features:?}");
    }
}

#[test]
fn a_pipeline_samples_only_the_maps_that_its_material_has() {
    let model = LightingModel::named("ggx").unwrap();
    let needs = Needs::from_probe(&spirv::load(&variant::probe(), &model).unwrap());
    let plain = Features::default();
    for (features, textures) in [
        (plain, 0),
        (Features { normal_map: true, ..plain }, 1),
        (Features { emission_map: true, occlusion_map: true, ..plain }, 2),
        (Features { environment: true, ..plain }, 1),
    ] {
        let [_, fragment] = variant::pixel_lit(needs, features);
        let module = Shader::new(&spirv::load(&fragment, &model).unwrap());
        assert_eq!(
            module.variables(StorageClass::UniformConstant).count(),
            textures,
            "{features:?}"
        );
    }
}
