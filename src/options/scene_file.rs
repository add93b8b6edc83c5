//! Scene files: a command's scene flags as TOML. This is a stored format, so a file that opened
//! once must open in every later release.

use std::io::Read;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow};
// On Windows the standard one starts each path with `\\?\`, which does not belong in a file.
use dunce::canonicalize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::option::{Arity, NO_VALUES};
use super::plan::items;
use super::{Given, Request, shell, table, usage};
use crate::import;
use crate::scene::file;

/// The version of the format that we write, and the latest that we read.
const FORMAT: i64 = 1;

/// Reads a scene file. Its paths come back as seen from the current folder.
pub fn read(path: &Path) -> Result<Request> {
    let read = || -> Result<(String, PathBuf)> {
        let mut text = String::new();
        import::decoded(file::open(path)?).read_to_string(&mut text)?;
        // Paths start from where the file really is, and not from a link to it.
        let real = if path.is_symlink() { canonicalize(path)? } else { path.into() };
        Ok((text, real.with_file_name("")))
    };
    let (text, folder) =
        read().with_context(|| format!("cannot read the scene {}", path.display()))?;
    Reader { path, text: &text, folder }.request()
}

/// Whether `text` is a scene file, of any version.
pub fn is_scene(text: &str) -> bool {
    DeTable::parse(text).is_ok_and(|document| document.get_ref().contains_key("format"))
}

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    folder: PathBuf,
}

impl Reader<'_> {
    fn place(&self, span: Range<usize>) -> String {
        let before = &self.text.as_bytes()[..span.start.min(self.text.len())];
        format!(
            "{}:{}",
            self.path.display(),
            1 + before.iter().filter(|&&byte| byte == b'\n').count()
        )
    }

    fn fault(&self, span: Range<usize>, cause: impl std::fmt::Display) -> anyhow::Error {
        usage(format!("{}: {cause}", self.place(span)))
    }

    fn request(&self) -> Result<Request> {
        let document = DeTable::parse(self.text)
            .map_err(|error| self.fault(error.span().unwrap_or_default(), error.message()))?;
        let mut document = document.into_inner();
        // First, since a later format may have keys that we do not know.
        let format = document.remove("format");
        let format = format.ok_or_else(|| {
            self.fault(0..0, format!("a scene file begins with `format = {FORMAT}`"))
        })?;
        match format.get_ref().as_integer().and_then(|number| number.as_str().parse().ok()) {
            Some(FORMAT) => {}
            Some(later) if later > FORMAT => {
                let cause = format!(
                    "format {later} is from a later shadelab; this one reads format {FORMAT}"
                );
                return Err(self.fault(format.span(), cause));
            }
            _ => {
                return Err(
                    self.fault(format.span(), format!("`format` must be the number {FORMAT}"))
                );
            }
        }

        let versus = document.remove("vs");
        let versus = match versus.as_ref().map(|value| (value, value.get_ref())) {
            None => Vec::new(),
            Some((_, DeValue::Array(list))) => {
                list.iter().map(|it| self.further_setup(it)).collect::<Result<_>>()?
            }
            Some((one, _)) => vec![self.further_setup(one)?],
        };
        Ok(Request { options: self.options(&document, true)?, versus })
    }

    fn further_setup(&self, value: &Spanned<DeValue>) -> Result<Vec<Given>> {
        match value.get_ref() {
            DeValue::Table(keys) => self.options(keys, false),
            DeValue::String(flags) => {
                let options = shell::parse_versus(flags, &self.place(value.span()))?;
                Ok(options.into_iter().flat_map(|given| self.with_paths_from_here(given)).collect())
            }
            _ => Err(self.fault(value.span(), "each further set-up is a [[vs]] table")),
        }
    }

    fn options(&self, keys: &DeTable, at_top: bool) -> Result<Vec<Given>> {
        let mut options = Vec::new();
        for (key, value) in keys {
            let name = key.get_ref().replace('_', "-");
            let of_setup = table::SETUP.iter().any(|option| option.about.name == name);
            let Some(about) = table::find(&name).filter(|_| at_top || of_setup) else {
                let what = if at_top { "scene" } else { "set-up" };
                let cause = format!(
                    "unknown key `{}`: the keys are the names of a {what}'s flags",
                    key.get_ref()
                );
                return Err(self.fault(key.span(), cause));
            };
            let several = about.arity == Arity::Repeated || matches!(about.name, "model" | "stage");
            let texts = texts(value.get_ref(), several).ok_or_else(|| {
                self.fault(key.span(), format!("`{name}` takes {}", about.value_name))
            })?;
            for text in texts {
                let given = Given {
                    name: about.name,
                    value: text.into(),
                    place: Some(self.place(key.span())),
                };
                options.extend(self.with_paths_from_here(given));
            }
        }
        Ok(options)
    }

    fn with_paths_from_here(&self, given: Given) -> Vec<Given> {
        let is_list =
            matches!(given.name, "model" | "lightmap") && !self.folder.join(&given.value).is_file();
        let mut values = if is_list { items(&given) } else { vec![given] };
        for given in values.iter_mut().filter(|given| given.is_path()) {
            given.value = self.folder.join(given.value.to_string_lossy().replace('\\', "/")).into();
        }
        values
    }
}

/// A value as the command line would have it. An array of numbers is one vector.
fn texts(value: &DeValue, several: bool) -> Option<Vec<String>> {
    let scalar = |value: &DeValue| match value {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Integer(number) => Some(number.to_string()),
        DeValue::Float(number) => Some(number.to_string()),
        DeValue::Boolean(switch) => Some(switch.to_string()),
        _ => None,
    };
    let DeValue::Array(list) = value else { return Some(vec![scalar(value)?]) };
    let list = || list.iter().map(Spanned::get_ref);
    if list().count() == 0 {
        several.then(|| vec![NO_VALUES.into()])
    } else if list().all(|item| item.is_integer() || item.is_float()) {
        Some(vec![list().map(scalar).collect::<Option<Vec<_>>>()?.join(",")])
    } else {
        let texts = list().map(|item| texts(item, false)).collect::<Option<Vec<_>>>()?;
        several.then(|| texts.concat())
    }
}

/// The text of a scene file in `folder` that gives `request` again.
pub fn write(request: &Request, folder: &Path) -> Result<String> {
    let mut text = format!("# Open it with: shadelab --scene FILE\nformat = {FORMAT}\n");
    text += &lines(&request.options, folder)?;
    for options in &request.versus {
        text += &format!("\n[[vs]]\n{}", lines(options, folder)?);
    }
    Ok(text)
}

fn lines(options: &[Given], folder: &Path) -> Result<String> {
    let mut text = String::new();
    for same in options.chunk_by(|a, b| a.name == b.name) {
        let name = same[0].name;
        let is_list = matches!(name, "model" | "stage");
        let all: Vec<Given> =
            if is_list { same.iter().flat_map(items).collect() } else { same.to_vec() };
        let values =
            all.iter().map(|given| toml_value(given, folder)).collect::<Result<Vec<_>>>()?;
        text += &match &values[..] {
            [one] => format!("{name} = {one}\n"),
            several => format!("{name} = [{}]\n", several.join(", ")),
        };
    }
    Ok(text)
}

fn toml_value(given: &Given, folder: &Path) -> Result<String> {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    if given.is_path() {
        let path = relative(Path::new(&given.value), folder)?;
        let text = path.to_str().ok_or_else(|| {
            anyhow!("a scene file cannot name {}, which is not Unicode", path.display())
        })?;
        let text = text.replace(std::path::MAIN_SEPARATOR, "/");
        // A file that is called "checker" or "auto" must not pass for that word.
        let is_word = text.is_empty() || !Given::new(given.name, &text).is_path();
        return Ok(quoted(&if is_word { format!("./{text}") } else { text }));
    }
    let text = given.value.to_string_lossy();
    // TOML's integers end at 2⁶³, and a node called "007" is no number.
    let is_number = |number: f64| number.abs() < 1e18 && number.to_string() == text;
    let is_bare = text.parse::<bool>().is_ok() || text.parse().is_ok_and(is_number);
    Ok(if is_bare { text.into() } else { quoted(&text) })
}

/// `path` as seen from `folder`.
fn relative(path: &Path, folder: &Path) -> Result<PathBuf> {
    // Links are followed only where `..` makes that necessary, so that one inside a project
    // still works when the project is moved.
    let (mut path, folder) = (std::path::absolute(path)?, canonicalize(folder)?);
    if path.components().any(|step| step == Component::ParentDir) || !path.starts_with(&folder) {
        let real_parent = path
            .parent()
            .zip(path.file_name())
            .and_then(|(parent, name)| Some(canonicalize(parent).ok()?.join(name)));
        path = real_parent.map_or_else(|| canonicalize(&path), Ok)?;
    }
    Ok(pathdiff::diff_paths(&path, &folder).unwrap_or(path))
}
