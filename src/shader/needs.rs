//! Finds out what a lighting model uses, so that its pipelines carry nothing else.

/// What a lighting model asks of the shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    /// It looks at the direction to the eye.
    pub eye: bool,
    /// Its specular term is not always 0.
    pub highlight: bool,
}

impl Needs {
    /// Finds which markers survived in the optimized SPIR-V of `shaders/probe.frag`.
    pub fn from_probe(spirv: &[u8]) -> Self {
        const HEADER_BYTES: usize = 20;
        const OP_DPDX: u32 = 207;
        const OP_DPDY: u32 = 208;
        let mut needs = Self { eye: false, highlight: false };
        let mut rest = &spirv[HEADER_BYTES..];
        // An instruction's first word holds its opcode, and above that its length in words.
        while let Some(word) = rest.first_chunk().copied().map(u32::from_ne_bytes) {
            needs.eye |= word & 0xffff == OP_DPDX;
            needs.highlight |= word & 0xffff == OP_DPDY;
            rest = &rest[4 * (word >> 16) as usize..];
        }
        needs
    }
}
