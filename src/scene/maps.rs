//! Which of a material's maps are drawn.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow};

use super::parse;

/// For each kind of map, whether it is drawn. One that is not gives way to its mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MapChoice {
    /// The normal map.
    pub normal: bool,
    /// The maps of roughness, metalness and specular colour.
    pub roughness: bool,
    /// The occlusion map.
    pub occlusion: bool,
    /// The emission map.
    pub emission: bool,
}

impl MapChoice {
    /// Every map.
    pub const ALL: Self = Self { normal: true, roughness: true, occlusion: true, emission: true };
    /// Only the colour texture, which is always drawn.
    pub const NONE: Self =
        Self { normal: false, roughness: false, occlusion: false, emission: false };

    /// Each kind's name, and its switch.
    pub fn switches(&mut self) -> [(&'static str, &mut bool); 4] {
        [
            ("normal", &mut self.normal),
            ("roughness", &mut self.roughness),
            ("occlusion", &mut self.occlusion),
            ("emission", &mut self.emission),
        ]
    }

    /// Whether one of a material's [`detail_maps`](super::material::Material::detail_maps) is drawn.
    pub fn has_detail(self, name: &str) -> bool {
        if name == "normal" { self.normal } else { self.roughness }
    }
}

impl FromStr for MapChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Ok(choice) = parse::named(&[(Self::ALL, "all"), (Self::NONE, "none")], text) {
            return Ok(choice);
        }
        let mut choice = Self::NONE;
        for typed in text.split(',') {
            let found = choice.switches().into_iter().find(|(name, _)| parse::is_name(typed, name));
            let error = || {
                anyhow!(
                    "`{typed}` is not a kind of map: give all, none, or any of normal,roughness,occlusion,emission"
                )
            };
            *found.ok_or_else(error)?.1 = true;
        }
        Ok(choice)
    }
}

impl fmt::Display for MapChoice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::ALL => out.write_str("all"),
            Self::NONE => out.write_str("none"),
            mut some => {
                let names = some.switches().into_iter().filter_map(|(name, on)| on.then_some(name));
                out.write_str(&Vec::from_iter(names).join(","))
            }
        }
    }
}
