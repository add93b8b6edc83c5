//! How a surface looks.

use std::sync::Arc;

use glam::Vec3;

use super::texture::Texture;

/// What a typical surface that is not a metal reflects head-on.
pub const DIELECTRIC_F0: Vec3 = Vec3::splat(0.04);

/// What alpha does. It is the material's opacity × the colour texture's alpha × the vertex's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// Pixels whose alpha is below the cutoff are discarded, and the others are opaque.
    Mask {
        /// The least alpha that is drawn.
        cutoff: f32,
    },
    /// The surface is blended over what lies behind it. Colours are not premultiplied.
    Blend,
}

/// What a mesh file says about a surface. `None` leaves the value to the lighting model.
///
/// Colours are linear, and each map multiplies its factor. With `base` for the albedo × the colour
/// texture × the vertex colour, the highlight's colour is `mix(specular, base, metalness)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Its name in the file. It may be empty.
    pub name: String,
    /// The tint that multiplies the texture and the vertex colour.
    pub albedo: Option<Vec3>,
    /// Light that the surface gives off by itself.
    pub emission: Option<Vec3>,
    /// The colour of the highlight where the surface is not a metal. In glTF it is usually 0.04.
    pub specular: Option<Vec3>,
    /// The reflectance head-on, where the file means another by `specular` than it says. It takes
    /// the place of `specular` in a model with a Fresnel term, and for mirroring an environment.
    pub f0: Option<Vec3>,
    /// The Phong and Blinn-Phong exponent, 0 or more. With a map, it is that of the mean roughness.
    pub shininess: Option<f32>,
    /// The GGX roughness, from 0 to 1.
    pub roughness: Option<f32>,
    /// From 0 for a dielectric to 1 for a metal.
    pub metalness: f32,
    /// Whether the surface shows its base colour, whatever the light.
    pub unlit: bool,
    /// What alpha does.
    pub alpha_mode: AlphaMode,
    /// The factor of alpha, from 0 to 1.
    pub opacity: f32,
    /// The colour texture, in sRGB with linear alpha. It always reads the first set of texture
    /// coordinates, with no transform.
    pub texture: Option<Arc<Texture>>,
    /// Normals in tangent space: red to the image's right, green to its top, blue outward.
    pub normal_map: Option<Arc<Texture>>,
    /// Multiplies the X and Y of the normal map's normals.
    pub normal_scale: f32,
    /// Roughness in green and metalness in blue, as in glTF.
    pub roughness_map: Option<Arc<Texture>>,
    /// The colour that multiplies `specular` and `f0`, in sRGB.
    pub specular_map: Option<Arc<Texture>>,
    /// The colour that multiplies `emission`, in sRGB.
    pub emission_map: Option<Arc<Texture>>,
    /// In red, how much of the ambient light and the environment arrives.
    pub occlusion_map: Option<Arc<Texture>>,
    /// Occlusion is `mix(1, map, strength)`.
    pub occlusion_strength: f32,
    /// Its maps that lighting per vertex cannot show: "normal", "roughness" or "specular".
    pub detail_maps: Vec<&'static str>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            albedo: None,
            emission: None,
            specular: None,
            f0: None,
            shininess: None,
            roughness: None,
            metalness: 0.0,
            unlit: false,
            alpha_mode: AlphaMode::Opaque,
            opacity: 1.0,
            texture: None,
            normal_map: None,
            normal_scale: 1.0,
            roughness_map: None,
            specular_map: None,
            emission_map: None,
            occlusion_map: None,
            occlusion_strength: 1.0,
            detail_maps: Vec::new(),
        }
    }
}

impl Material {
    /// Whether each of [`Self::slots`] holds colours, and not numbers.
    pub const SLOT_IS_COLOR: [bool; 6] = [true, false, false, true, true, false];

    /// The colour texture and the other maps, in the order that shaders bind them.
    pub fn slots(&self) -> [Option<&Arc<Texture>>; 6] {
        [
            &self.texture,
            &self.normal_map,
            &self.roughness_map,
            &self.specular_map,
            &self.emission_map,
            &self.occlusion_map,
        ]
        .map(Option::as_ref)
    }

    /// Every map that it has, the colour texture included.
    pub fn maps(&self) -> impl Iterator<Item = &Arc<Texture>> {
        self.slots().into_iter().flatten()
    }

    /// Sets the roughness, and the shininess that goes with it.
    pub fn set_roughness(&mut self, roughness: f32) {
        self.roughness = Some(roughness);
        self.shininess = Some(shininess_from_roughness(roughness));
    }

    /// Sets the opacity, and blends the surface if it is below 1.
    pub fn set_opacity(&mut self, opacity: f32) {
        self.opacity = opacity;
        self.alpha_mode = if opacity < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
    }

    /// The roughness times the mean of its map.
    pub fn mean_roughness(&self) -> Option<f32> {
        Some(self.roughness? * self.roughness_map.as_ref().map_or(1.0, |map| map.mean.y))
    }

    /// The metalness times the mean of its map.
    pub fn mean_metalness(&self) -> f32 {
        self.metalness * self.roughness_map.as_ref().map_or(1.0, |map| map.mean.z)
    }

    /// Whether some of it is a metal, which looks black with nothing to mirror.
    pub fn has_metal(&self) -> bool {
        // Specular-glossiness writes a metal as a reflectance that no dielectric has.
        let map = self.specular_map.as_ref().map_or(Vec3::ONE, |map| map.decoded_mean);
        let reflects_like_metal = self.f0.is_some_and(|f0| (f0 * map).max_element() > 0.1);
        !self.unlit && (self.mean_metalness() > 0.02 || reflects_like_metal)
    }
}

/// The Blinn-Phong exponent whose highlight is as wide as GGX's at this roughness: 2/α² − 2, with
/// α = roughness² (Walter et al. 2007). The ends are clamped, where the highlight would cover the
/// whole lit side or vanish between pixels.
pub fn shininess_from_roughness(roughness: f32) -> f32 {
    (2.0 / roughness.powi(4) - 2.0).clamp(SHININESS_RANGE[0], SHININESS_RANGE[1])
}

/// The least and the most that [`shininess_from_roughness`] gives.
pub const SHININESS_RANGE: [f32; 2] = [2.0, 2048.0];

/// The inverse of [`shininess_from_roughness`].
pub fn roughness_from_shininess(shininess: f32) -> f32 {
    (2.0 / (shininess + 2.0)).powf(0.25)
}

/// A material with every value settled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ResolvedMaterial {
    /// Multiplies the texture and the vertex colour.
    pub tint: Vec3,
    /// The colour of the highlight.
    pub specular: Vec3,
    /// Light given off.
    pub emission: Vec3,
    /// The Phong and Blinn-Phong exponent.
    pub shininess: f32,
    /// The GGX roughness.
    pub roughness: f32,
    /// The parameters of a user's model.
    pub custom: glam::Vec4,
    /// How much of an environment it mirrors head-on, where it is not a metal.
    pub f0: Vec3,
    /// From 0 for a dielectric to 1 for a metal.
    pub metalness: f32,
    /// The least and the most that a roughness map can make the shininess.
    pub shininess_range: [f32; 2],
    /// Multiplies the X and Y of the normal map.
    pub normal_scale: f32,
    /// The factor of alpha.
    pub opacity: f32,
    /// The least alpha that a mask draws, or that casts a shadow.
    pub alpha_cutoff: f32,
    /// The share of the light from all round that arrives, before any occlusion map.
    pub occlusion: f32,
    /// How much that map counts.
    pub occlusion_strength: f32,
}
