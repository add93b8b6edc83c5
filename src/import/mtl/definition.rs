//! One material of a library: what its statements say, and what its exporter meant by them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use glam::Vec3;

use super::map::{MapStatement, names_an_image};
use crate::import::companion::Companions;
use crate::import::maps::{Images, Role};
use crate::import::notes::Notes;
use crate::import::raw::RawMaterial;
use crate::import::text::{self, Words};
use crate::scene::material::{DIELECTRIC_F0, Material, roughness_from_shininess};

/// The largest `Ns` that the format allows.
const MAX_EXPONENT: f32 = 1000.0;

/// What follows one `newmtl`. The fields are named after the statements.
#[derive(Default)]
pub struct Definition {
    library: PathBuf,
    signed_by_blender: bool,
    ka: Option<Vec3>,
    kd: Option<Vec3>,
    ks: Option<Vec3>,
    ke: Option<Vec3>,
    ns: Option<f32>,
    ni: Option<f32>,
    pr: Option<f32>,
    pm: Option<f32>,
    d: Option<f32>,
    tr: Option<f32>,
    illum: Option<f32>,
    /// By keyword, with other spellings replaced by the usual one.
    maps: BTreeMap<String, MapStatement>,
    effects: BTreeSet<&'static str>,
}

impl Definition {
    pub fn new(library: &Path, signed_by_blender: bool) -> Self {
        Self { library: library.to_owned(), signed_by_blender, ..Self::default() }
    }

    /// Takes a line, whose keyword is in lower case.
    pub fn statement(&mut self, keyword: &[u8], mut words: Words) -> Result<()> {
        let mut effect = |name| {
            if words.clone().number().is_ok_and(|amount| amount > 0.0) {
                self.effects.insert(name);
            }
        };
        match keyword {
            b"ps" => effect("sheen"),
            b"pc" => effect("clearcoat"),
            b"aniso" => effect("anisotropy"),
            b"kd" => self.kd = Some(color(words)?),
            b"ks" => self.ks = Some(color(words)?),
            b"ke" => self.ke = Some(color(words)?),
            b"ns" => self.ns = Some(amount(&mut words)?),
            b"pr" => self.pr = Some(amount(&mut words)?.min(1.0)),
            b"pm" => self.pm = Some(amount(&mut words)?.min(1.0)),
            b"d" => self.d = Some(amount(&mut words)?.min(1.0)),
            b"tr" => self.tr = Some(amount(&mut words)?),
            b"illum" => self.illum = Some(amount(&mut words)?),
            // These two only help to tell the exporter.
            b"ka" => self.ka = color(words).ok(),
            b"ni" => self.ni = amount(&mut words).ok(),
            _ if names_an_image(keyword) && words.has_more() => {
                let usual = match keyword {
                    b"map_bump" => "bump".into(),
                    b"map_kn" | b"map_normal" | b"map_norm" => "norm".into(),
                    b"map_opacity" => "map_d".into(),
                    b"map_refl" => "refl".into(),
                    b"map_disp" => "disp".into(),
                    _ => text::shown(keyword),
                };
                self.maps.insert(usual, MapStatement::parse(words)?);
            }
            _ => {}
        }
        Ok(())
    }

    pub fn build(
        self,
        companions: &Companions,
        images: &mut Images,
        notes: &mut Notes,
    ) -> RawMaterial {
        // Maya writes black for a colour that a map replaces.
        let unless_replaced = |color: Option<Vec3>, keyword| {
            color.filter(|&color| color != Vec3::ZERO || !self.has(keyword))
        };
        let mut material = Material {
            albedo: unless_replaced(self.kd, "map_kd"),
            emission: unless_replaced(self.ke, "map_ke"),
            ..Material::default()
        };
        self.set_highlight(&mut material);
        material.set_opacity(self.opacity(notes));
        if let Some(map) = self.maps.get("norm").or(self.maps.get("bump")) {
            material.normal_scale = map.bump_multiplier;
        }

        let mut maps = Vec::new();
        for (keyword, statement) in &self.maps {
            if let Some(role) = self.role(keyword, notes) {
                let image = images.add_file(companions, &self.library, &statement.name);
                maps.push(statement.map(role, image));
            }
        }
        self.effects.iter().for_each(|effect| notes.not_drawn(effect));
        RawMaterial { material, maps, guess_alpha_mode: true, ..RawMaterial::default() }
    }

    fn has(&self, keyword: &str) -> bool {
        self.maps.contains_key(keyword)
    }

    /// Blender writes its physically based material in the old statements, each with a meaning of
    /// its own. Without its comment, it shows in the statements that it always writes.
    fn is_by_blender(&self) -> bool {
        let is_grey = |color: Vec3| color == Vec3::splat(color.x);
        self.signed_by_blender
            || (self.ka == Some(Vec3::ONE)
                && self.ks.is_some_and(is_grey)
                && self.ke.is_some()
                && self.ni.is_some())
    }

    fn is_physically_based(&self) -> bool {
        self.pr.or(self.pm).is_some() || self.has("map_pr") || self.has("map_pm")
    }

    fn is_matte(&self) -> bool {
        // MeshLab writes `Ks 1 1 1` and `Ns 0` for a matte surface. To the letter, that is all white.
        let has_no_highlight = self.illum.is_some_and(|model| model < 2.0)
            || (self.ns == Some(0.0) && !self.has("map_ns"));
        has_no_highlight && !self.is_physically_based()
    }

    fn set_highlight(&self, material: &mut Material) {
        let by_blender = self.is_by_blender();
        let roughness_of = |exponent: f32| match by_blender {
            true => 1.0 - (exponent / MAX_EXPONENT).min(1.0).sqrt(),
            false => roughness_from_shininess(exponent),
        };
        if let Some(roughness) = self.pr.or(self.ns.map(roughness_of)) {
            material.set_roughness(roughness);
        }
        material.shininess =
            self.ns.filter(|&ns| ns > 0.0 || self.is_matte()).or(material.shininess);

        // Blender marks a metal as a mirror, and writes its metalness as the ambient colour.
        let is_blender_metal = self.signed_by_blender && matches!(self.illum, Some(3.0 | 6.0));
        let ambient = self.ka.filter(|_| is_blender_metal).map(|color| color.x.min(1.0));
        material.metalness = self.pm.or(ambient).unwrap_or(0.0);

        let is_physical = by_blender || self.is_physically_based();
        let ks = match self.ks {
            _ if self.is_matte() => Some(Vec3::ZERO),
            None | Some(Vec3::ZERO) if self.has("map_ks") => Some(Vec3::ONE),
            ks => ks,
        };
        material.specular = ks.or(Some(if is_physical { DIELECTRIC_F0 } else { Vec3::ZERO }));
        // There `Ks` is a level, at whose middle the surface reflects as most do.
        material.f0 =
            ks.filter(|_| is_physical).map(|level| 2.0 * DIELECTRIC_F0 * level.saturate());
    }

    fn opacity(&self, notes: &mut Notes) -> f32 {
        match (self.d, self.tr) {
            (Some(0.0), _) if self.has("map_d") => 1.0,
            // Some exporters have the scale backward, and few authors mean a surface to vanish.
            (Some(0.0), _) => {
                notes.warn("a material with \"d 0\" is drawn opaque, and not invisible".into());
                1.0
            }
            (Some(opacity), _) => opacity,
            // Exporters disagree on which end of `Tr` is opaque.
            (None, Some(transparency)) if transparency < 1.0 => 1.0 - transparency,
            _ => 1.0,
        }
    }

    /// What a map is for, if it is drawn.
    fn role(&self, keyword: &str, notes: &mut Notes) -> Option<Role> {
        let repeats_color =
            self.maps.get("map_kd").is_some_and(|map| map.name == self.maps[keyword].name);
        let not_drawn = match keyword {
            "map_kd" => return Some(Role::Color),
            "map_ke" => return Some(Role::Emission),
            "map_d" => return Some(Role::Opacity),
            "map_ao" => return Some(Role::Occlusion),
            "map_pr" => return Some(Role::Roughness),
            "map_pm" => return Some(Role::Metalness),
            "norm" => return Some(Role::Bump),
            "bump" if !self.has("norm") => return Some(Role::Bump),
            "map_ks" | "map_ns" if self.is_matte() => return None,
            "map_ks" => return Some(Role::Specular),
            "map_ns" if self.has("map_pr") => return None,
            "map_ns" if self.is_by_blender() => return Some(Role::Roughness),
            "map_ns" => {
                let exponent = self.ns.filter(|&exponent| exponent > 0.0);
                return Some(Role::Shininess(exponent.unwrap_or(MAX_EXPONENT)));
            }
            "refl" if self.signed_by_blender && !self.has("map_pm") => {
                return Some(Role::Metalness);
            }
            "map_ka" if repeats_color => return None,
            "map_ka" => "ambient maps",
            "bump" => "bump maps under a normal map",
            "decal" => "decals",
            "disp" => "displacement maps",
            "refl" => "reflection maps",
            other => other,
        };
        notes.not_drawn(not_drawn);
        None
    }
}

/// Three numbers, or one for a grey.
fn color(mut words: Words) -> Result<Vec3> {
    let red = amount(&mut words)?;
    if !words.has_more() {
        return Ok(Vec3::splat(red));
    }
    Ok(Vec3::new(red, amount(&mut words)?, amount(&mut words)?))
}

fn amount(words: &mut Words) -> Result<f32> {
    let number = words.number()? as f32;
    ensure!(number.is_finite(), "{number} is not finite");
    Ok(number.max(0.0))
}
