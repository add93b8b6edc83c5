//! The material libraries of OBJ files.

mod definition;
mod map;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};

use super::companion::{self, Companions};
use super::maps::Images;
use super::notes::Notes;
use super::raw::RawMesh;
use super::text::{self, Words};
use crate::scene::file;
use definition::Definition;
use map::MapStatement;

/// How many of a library's faulty lines get a warning of their own.
const MAX_FAULTS_SHOWN: usize = 10;
const DEFAULT_MATERIAL: &str = "the default material";
/// Names that exporters write for a face with no material.
const NO_MATERIAL: [&[u8]; 3] = [b"", b"(null)", b"None"];

/// The materials that an OBJ file's libraries define. Whatever is wrong with a library is a
/// warning: the mesh still shows.
pub struct Library<'a> {
    companions: &'a Companions,
    definitions: HashMap<Vec<u8>, Definition>,
    /// Whether a warning has already said why definitions may be missing.
    incomplete: bool,
}

impl<'a> Library<'a> {
    /// Reads the files on the `mtllib` lines of `obj`.
    pub fn read(
        obj: &Path,
        lines: &[Vec<u8>],
        companions: &'a Companions,
        notes: &mut Notes,
    ) -> Self {
        let mut library = Self { companions, definitions: HashMap::new(), incomplete: false };
        // Joined files name the same library many times over.
        let mut seen = HashSet::new();
        for name in lines.iter().flat_map(|line| library_names(line)) {
            let defined_before = library.definitions.len();
            let result = companions.find(obj, &name).and_then(|found| {
                if !seen.insert(found.real) {
                    return Ok(());
                }
                let result = library.read_file(&found.path, notes);
                result.with_context(|| format!("cannot read {}", found.path.display()))
            });
            if let Err(error) = result {
                library.incomplete = true;
                notes.warn(format!("materials are left out: {error:#}"));
                let partly_read = library.definitions.len() > defined_before;
                let part = if partly_read { "the end of " } else { "" };
                notes.stand_in(DEFAULT_MATERIAL, &format!("{part}{}", companion::file_name(&name)));
            }
        }
        library
    }

    /// The name of the only material, if there is just one.
    pub fn only_name(&self) -> Option<Vec<u8>> {
        self.definitions.keys().next().filter(|_| self.definitions.len() == 1).cloned()
    }

    /// Fills in the materials that are `used`, which gives the number of each name.
    pub fn fill(
        mut self,
        mesh: &mut RawMesh,
        used: &HashMap<Vec<u8>, u32>,
        notes: &mut Notes,
    ) -> Result<()> {
        let mut used = Vec::from_iter(used);
        used.sort_unstable_by_key(|&(_, number)| number);
        let mut images = Images::default();
        for (name, &number) in used {
            let number = number as usize;
            if let Some(definition) = self.definitions.remove(name) {
                mesh.materials[number] = definition.build(self.companions, &mut images, notes);
            } else if !self.incomplete && !NO_MATERIAL.contains(&name.as_slice()) {
                let name = format!("\"{}\"", text::shown(name));
                notes.warn(format!("the material {name} is not defined"));
                notes.stand_in(DEFAULT_MATERIAL, &name);
            }
            mesh.materials[number].material.name = text::shown(name);
        }
        images.load(mesh, notes)
    }

    fn read_file(&mut self, path: &Path, notes: &mut Notes) -> Result<()> {
        let mut name = Vec::new();
        let mut images = HashSet::new();
        let mut by_blender = false;
        let mut faults = 0;
        let result = text::for_each_line(text::decoded(file::open(path)?), |line, number| {
            by_blender |= line.starts_with(b"# Blender");
            let mut words = Words(line);
            let keyword = words.next().unwrap_or_default().to_ascii_lowercase();
            if map::names_an_image(&keyword) {
                images.extend(MapStatement::parse(words.clone()).map(|map| map.name));
            }
            if keyword == b"newmtl" {
                name = words.name();
                self.definitions.insert(name.clone(), Definition::new(path, by_blender));
            } else if let Some(definition) = self.definitions.get_mut(&name)
                && let Err(error) = definition.statement(&keyword, words)
            {
                faults += 1;
                if faults <= MAX_FAULTS_SHOWN {
                    notes.warn(format!("{}: line {number} is skipped: {error:#}", path.display()));
                }
            }
            Ok(())
        });
        for image in images {
            self.companions.mention(path, &image);
        }
        if faults > MAX_FAULTS_SHOWN {
            notes.warn(format!("{}: lines skipped in all: {faults}", path.display()));
        }
        result?.check_no_lines_lost()
    }
}

/// A `mtllib` line holds either one name with spaces in it, or several names.
fn library_names(line: &[u8]) -> Vec<Vec<u8>> {
    if memchr::memmem::find_iter(&line.to_ascii_lowercase(), b".mtl").count() > 1 {
        Words(line).map(|word| Words(word).name()).collect()
    } else {
        vec![line.to_vec()]
    }
}
