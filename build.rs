//! Compiles the common shader variants to SPIR-V, and writes the tables that embed it in the binary.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, process, thread};

#[path = "src/shader/compiler.rs"]
mod compiler;
#[path = "src/shader/needs.rs"]
mod needs;
#[expect(dead_code, reason = "the rarer variants are compiled at run time")]
#[path = "src/shader/variant.rs"]
mod variant;

use compiler::{Compiler, Source};
use needs::Needs;
use variant::{Features, Variant};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// A variant, and the model to compile it with.
type Job<'a> = (Variant, Option<Source<'a>>);

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    if let Err(error) = build() {
        // The compiler's own lines, which begin with the file and the line.
        eprintln!("{error}");
        process::exit(1);
    }
}

fn build() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let files = read_folder("shaders")?;
    let sources: Vec<Source> = files.iter().map(|(path, text)| Source { path, text }).collect();
    let jobs = list_jobs(&sources)?;
    let share = jobs.len().div_ceil(thread::available_parallelism()?.get());
    let spirv: Result<Vec<String>> = thread::scope(|scope| {
        let (sources, out) = (&sources, &out);
        let start = |jobs| scope.spawn(move || compile_all(sources, jobs, out));
        let workers: Vec<_> = jobs.chunks(share).map(start).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().expect("a compile thread panicked"))
            .collect()
    });

    let row = |name: &str, text: &str| format!("({name:?}, {text:?}),\n");
    let glsl: String = sources.iter().map(|source| row(source.path, source.text)).collect();
    let models: String =
        sources.iter().filter_map(|source| Some(row(model_name(source)?, source.text))).collect();
    for (file, rows) in [("spirv.rs", spirv?.concat()), ("glsl.rs", glsl), ("models.rs", models)] {
        fs::write(out.join(file), format!("&[\n{rows}]"))?;
    }
    Ok(())
}

/// Every shader that an example can ask for, or a built-in model in a scene with no rarer features.
fn list_jobs<'a>(sources: &[Source<'a>]) -> Result<Vec<Job<'a>>> {
    let compiler = Compiler::new()?;
    let mut jobs: BTreeSet<Job> = BTreeSet::new();
    for &model in sources.iter().filter(|source| model_name(source).is_some()) {
        let needs =
            Needs::from_probe(&compiler.compile(sources, &variant::probe(), Some(model))?);
        let mut variants = vec![variant::probe(), variant::brdf()];
        variants.extend(variant::deferred_lighting(Some(needs), Features::default()));
        for features in Features::embedded() {
            variants.extend(variant::vertex_lit(needs, features));
            variants.extend(variant::pixel_lit(needs, features));
        }
        for variant in variants {
            let model = variant.includes_model.then_some(model);
            jobs.insert((variant, model));
        }
    }

    let mut unlit = variant::deferred_lighting(None, Features::default()).to_vec();
    for features in Features::embedded() {
        unlit.extend(variant::unlit(features));
        unlit.extend(variant::deferred_geometry(features));
    }
    for file in sources.iter().filter_map(|source| source.path.strip_prefix("shaders/")) {
        let stands_alone = file.starts_with("lab/") || file.starts_with("examples/");
        if stands_alone && (file.ends_with(".vert") || file.ends_with(".frag")) {
            unlit.push(Variant::plain(file));
        }
    }
    jobs.extend(unlit.into_iter().map(|variant| (variant, None)));
    Ok(jobs.into_iter().collect())
}

/// Writes a `.spv` file for each job, and returns their rows of the table.
fn compile_all(sources: &[Source], jobs: &[Job], out: &Path) -> Result<String> {
    let compiler = Compiler::new()?;
    let mut rows = String::new();
    for (variant, model) in jobs {
        let name = variant.name(model.as_ref().and_then(model_name).unwrap_or_default());
        let path = out.join(format!("{name}.spv"));
        fs::create_dir_all(path.parent().unwrap_or(out))?;
        fs::write(&path, compiler.compile(sources, variant, *model)?)?;
        rows += &format!("({name:?}, include_bytes!({path:?})),\n");
    }
    Ok(rows)
}

fn model_name<'a>(source: &Source<'a>) -> Option<&'a str> {
    source.path.strip_prefix("shaders/models/")?.strip_suffix(".glsl")
}

/// The path and text of each shader under `folder`, leaving out editors' backups.
fn read_folder(folder: &str) -> Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let path = format!("{folder}/{name}");
        let is_shader =
            [".glsl", ".vert", ".frag", ".comp"].iter().any(|kind| name.ends_with(kind));
        if Path::new(&path).is_dir() {
            files.extend(read_folder(&path)?);
        } else if is_shader && !name.starts_with('.') {
            files.push((path.clone(), fs::read_to_string(&path)?));
        }
    }
    files.sort();
    Ok(files)
}
