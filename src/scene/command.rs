//! Writes a scene as the command line that makes it again.

use super::mesh::Faces;
use super::parse::{join, name_of};
use super::{
    ColorSpace, Compare, LightKind, MeshSource, Mistake, Scene, Shape, Term, TextureSource,
};

impl Scene {
    /// `shadelab`, then `words`, then the scene's flags, quoted for a POSIX shell.
    pub fn command(&self, words: &[&str]) -> String {
        let arguments = self.arguments();
        let all =
            ["shadelab"].iter().chain(words).copied().chain(arguments.iter().map(String::as_str));
        // Commas need no quotes, but shlex would add them to nearly every value.
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_.,:/".contains(c);
        let quote = |word: &str| match shlex::try_quote(word) {
            Ok(quoted) if !word.chars().all(plain) => quoted.into_owned(),
            _ => word.to_owned(),
        };
        all.map(quote).collect::<Vec<_>>().join(" ")
    }

    /// The models and stages, then each flag that differs from its default.
    pub fn arguments(&self) -> Vec<String> {
        let (flags, defaults) = (self.flags(), Self::default().flags());
        // One named light replaces the default, so either all are named or none.
        let is_light = |name: &str| name.ends_with("light");
        let own_lights = self.lights != Self::default().lights;
        let mut arguments = Vec::new();
        for flag in flags {
            let always = matches!(flag.0, "model" | "stage") || (own_lights && is_light(flag.0));
            if always || !defaults.contains(&flag) {
                let (name, value) = flag;
                // A file's name that begins with a minus would pass for a flag.
                if value.starts_with('-') && matches!(name, "model" | "mesh" | "texture" | "ramp") {
                    arguments.push(format!("--{name}={value}"));
                } else {
                    arguments.extend([format!("--{name}"), value]);
                }
            }
        }
        arguments.extend(self.look.wireframe.then(|| "--wireframe".into()));
        arguments
    }

    fn flags(&self) -> Vec<(&'static str, String)> {
        fn text(value: impl ToString) -> Option<String> {
            Some(value.to_string())
        }
        let names: Vec<&str> = self.models.iter().map(|model| model.name.as_str()).collect();
        let stages: Vec<&str> = self.stages.iter().map(|stage| stage.name()).collect();
        let mesh = match &self.mesh {
            MeshSource::Shape(shape) => text(name_of(&Shape::NAMED, *shape)),
            MeshSource::File(path) => text(path.display()),
        };
        let texture = self.texture.as_ref().and_then(|source| match source {
            TextureSource::Checker => text("checker"),
            TextureSource::File(path) => text(path.display()),
        });
        let mut flags = match names.iter().any(|name| name.contains(',')) {
            true => names.iter().map(|name| ("model", text(name))).collect(),
            false => vec![("model", text(names.join(",")))],
        };
        flags.extend([
            ("stage", text(stages.join(","))),
            ("mesh", mesh),
            ("triangles", self.triangles.and_then(text)),
            ("subdivide", text(self.subdivide)),
            ("faces", self.faces.and_then(|faces| text(name_of(&Faces::NAMED, faces)))),
            ("scale", text(join(self.scale.as_ref()))),
            ("rotate", text(join(self.rotate.as_ref()))),
            ("camera", text(join(self.camera.eye.as_ref()))),
            ("fov", text(self.camera.fov)),
            ("ambient", text(self.ambient)),
            ("background", text(self.background)),
            ("albedo", self.albedo.and_then(text)),
            ("specular", self.specular.and_then(text)),
            ("emission", self.emission.and_then(text)),
            ("shininess", self.shininess.and_then(text)),
            ("roughness", self.roughness.and_then(text)),
            ("custom", self.custom.map(|custom| join(custom.as_ref()))),
            ("texture", texture),
            ("tiling", text(join(self.tiling.as_ref()))),
            ("offset", text(join(self.offset.as_ref()))),
            ("ramp", self.ramp.as_ref().and_then(|path| text(path.display()))),
            ("size", self.size.map(|size| format!("{}x{}", size.x, size.y))),
            ("layers", text(self.layers)),
            ("color-space", text(name_of(&ColorSpace::NAMED, self.color_space))),
            ("msaa", text(self.msaa)),
            ("compare", text(name_of(&Compare::NAMED, self.look.compare))),
            ("wipe", text(self.look.wipe)),
            ("term", text(name_of(&Term::NAMED, self.look.term))),
            (
                "mistake",
                self.look.mistake.and_then(|mistake| text(name_of(&Mistake::NAMED, mistake))),
            ),
        ]);
        flags.extend(self.lights_of(LightKind::Directional).map(|light| ("light", text(light))));
        flags.extend(self.lights_of(LightKind::Point).map(|light| ("point-light", text(light))));
        flags.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}
