//! The values of options, to and from text.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use glam::{DVec3, UVec2, Vec2, Vec3, Vec4};

use crate::scene::lightmap::BakeTarget;
use crate::scene::maps::MapChoice;
use crate::scene::mesh::{Faces, Units};
use crate::scene::{
    Color, ColorSpace, Compare, EnvironmentSource, LightingStage, MeshSource, Mistake, Precision,
    Shape, Term, TextureSource, parse,
};

/// A type that an option can have.
pub trait Value: Sized {
    /// Reads what the user typed.
    fn parse(text: &OsStr) -> Result<Self>;

    /// The text that `parse` reads back exactly.
    fn text(&self) -> OsString;

    /// All the words that it can be, if it is one of a few.
    fn choices() -> Vec<&'static str> {
        Vec::new()
    }

    /// Whether `text` names a file or a folder.
    fn is_path(_text: &OsStr) -> bool {
        false
    }
}

/// Implements [`Value`] from a function that reads a `&str` and one that writes a `String`.
macro_rules! written_as_text {
    ($($type:ty: $parse:expr, $text:expr;)*) => {$(
        impl Value for $type {
            fn parse(text: &OsStr) -> Result<Self> {
                ($parse)(&text.to_string_lossy())
            }

            fn text(&self) -> OsString {
                ($text)(self).into()
            }
        }
    )*};
}

written_as_text! {
    f32: |text: &str| parse::numbers(text).map(|[number]| number), f32::to_string;
    u32: |text: &str| parse::count(text).map(|count| count.try_into().unwrap_or(u32::MAX)), u32::to_string;
    bool: |text: &str| parse::named(&[(true, "on"), (false, "off"), (true, "true"), (false, "false")], text), bool::to_string;
    Vec2: |text: &str| parse::numbers(text).map(Vec2::from), |it: &Vec2| parse::join(it.as_ref());
    Vec3: |text: &str| parse::numbers(text).map(Vec3::from), |it: &Vec3| parse::join(it.as_ref());
    Vec4: |text: &str| parse::numbers(text).map(Vec4::from), |it: &Vec4| parse::join(it.as_ref());
    DVec3: parse::point, |it: &DVec3| format!("{},{},{}", it.x, it.y, it.z);
    String: |text: &str| Ok(text.into()), String::clone;
    UVec2: parse::size, |size: &UVec2| format!("{}x{}", size.x, size.y);
    Color: Color::parse_surface, Color::to_string;
    MapChoice: str::parse, MapChoice::to_string;
}

/// Implements [`Value`] for enums that list their names in `NAMED`.
macro_rules! written_by_name {
    ($($type:ty),*) => {$(
        impl Value for $type {
            fn parse(text: &OsStr) -> Result<Self> {
                parse::named(&Self::NAMED, &text.to_string_lossy())
            }

            fn text(&self) -> OsString {
                parse::name_of(&Self::NAMED, *self).into()
            }

            fn choices() -> Vec<&'static str> {
                Self::NAMED.iter().map(|&(_, name)| name).collect()
            }
        }
    )*};
}

written_by_name!(
    BakeTarget,
    ColorSpace,
    Compare,
    Faces,
    LightingStage,
    Mistake,
    Precision,
    Shape,
    Term,
    Units
);

/// Leaves a value to the mesh or the model again, after another flag or a scene file has set it.
pub const AUTO: &str = "auto";

impl<T: Value> Value for Option<T> {
    fn parse(text: &OsStr) -> Result<Self> {
        (!text.eq_ignore_ascii_case(AUTO)).then(|| T::parse(text)).transpose()
    }

    fn text(&self) -> OsString {
        self.as_ref().map_or(AUTO.into(), T::text)
    }

    fn choices() -> Vec<&'static str> {
        T::choices()
    }

    fn is_path(text: &OsStr) -> bool {
        !text.eq_ignore_ascii_case(AUTO) && T::is_path(text)
    }
}

impl Value for PathBuf {
    fn parse(text: &OsStr) -> Result<Self> {
        Ok(text.into())
    }

    fn text(&self) -> OsString {
        self.into()
    }

    fn is_path(_: &OsStr) -> bool {
        true
    }
}

impl Value for MeshSource {
    fn parse(text: &OsStr) -> Result<Self> {
        let path = Path::new(text);
        match Shape::parse(text) {
            Ok(shape) => Ok(Self::Shape(shape)),
            Err(error) if path.extension().is_none() && !path.exists() => {
                bail!("{error}, nor a file")
            }
            Err(_) => Ok(Self::File(path.into())),
        }
    }

    fn text(&self) -> OsString {
        match self {
            Self::Shape(shape) => shape.text(),
            Self::File(path) => path.into(),
        }
    }

    fn is_path(text: &OsStr) -> bool {
        Path::new(text).extension().is_some()
    }
}

impl Value for TextureSource {
    fn parse(text: &OsStr) -> Result<Self> {
        Ok(if Self::is_path(text) { Self::File(text.into()) } else { Self::Checker })
    }

    fn text(&self) -> OsString {
        match self {
            Self::Checker => "checker".into(),
            Self::File(path) => path.into(),
        }
    }

    fn is_path(text: &OsStr) -> bool {
        !text.eq_ignore_ascii_case("checker")
    }
}

impl Value for EnvironmentSource {
    fn parse(text: &OsStr) -> Result<Self> {
        match text.to_string_lossy() {
            name if parse::is_name(&name, "none") => Ok(Self::None),
            name if parse::is_name(&name, "studio") => Ok(Self::Studio),
            _ if Self::is_path(text) => Ok(Self::File(text.into())),
            name => bail!("`{name}` is not none, studio or an .hdr file"),
        }
    }

    fn text(&self) -> OsString {
        match self {
            Self::None => "none".into(),
            Self::Studio => "studio".into(),
            Self::File(path) => path.into(),
        }
    }

    fn is_path(text: &OsStr) -> bool {
        Path::new(text).extension().is_some()
    }
}
