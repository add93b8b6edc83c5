//! Formats: how an image stores a pixel. We use one for depth, and a few of 8 bits for colour.

use ash::vk;

/// The depth format that we use. Vulkan does not promise it, so choosing a device checks.
pub const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

/// The order of the channels in an 8-bit colour format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    /// Red first, as in image files.
    Rgba,
    /// Blue first, as in most windows.
    Bgra,
}

impl Channels {
    /// The order of `format`.
    pub fn of(format: vk::Format) -> Self {
        match format {
            vk::Format::B8G8R8A8_UNORM | vk::Format::B8G8R8A8_SRGB => Self::Bgra,
            _ => Self::Rgba,
        }
    }

    /// The UNORM format, which stores what shaders write as it is.
    pub fn unorm(self) -> vk::Format {
        match self {
            Self::Rgba => vk::Format::R8G8B8A8_UNORM,
            Self::Bgra => vk::Format::B8G8R8A8_UNORM,
        }
    }

    /// The sRGB format, which encodes what shaders write, and decodes what they read.
    pub fn srgb(self) -> vk::Format {
        match self {
            Self::Rgba => vk::Format::R8G8B8A8_SRGB,
            Self::Bgra => vk::Format::B8G8R8A8_SRGB,
        }
    }
}

/// Whether an 8-bit colour format is sRGB.
pub fn is_srgb(format: vk::Format) -> bool {
    format == Channels::of(format).srgb()
}
