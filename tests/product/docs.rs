//! The docs' links, code references, exercises and commands.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::desktop::Desktop;
use crate::support::{Folder, ROOT, TRIANGLE, files, succeeded};

fn pages() -> Vec<(PathBuf, String)> {
    let paths = files("docs", "md").into_iter().chain([Path::new(ROOT).join("README.md")]);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn every_link_leads_somewhere_and_names_real_code() {
    let mut checked = 0;
    for (path, page) in pages() {
        for (at, _) in page.match_indices("](") {
            let (label, link) =
                (page[..at].rsplit('[').next().unwrap(), page[at + 2..].split(')').next().unwrap());
            if link.starts_with("https://") {
                continue;
            }
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{path:?}: {link}");
            let text = std::fs::read_to_string(&target).unwrap_or_default();
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(['`', '?', ','], "")
                    .replace(' ', "-")
            };
            assert!(
                anchor.is_empty()
                    || text.lines().any(|line| line.starts_with('#') && slug(line) == anchor),
                "{path:?}: {link}"
            );
            if label.starts_with('`') && !file.ends_with(".md") {
                let words: Vec<&str> = [&text, file]
                    .iter()
                    .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'))
                    .collect();
                assert!(
                    label.trim_matches('`').split("::").all(|name| words.contains(&name)),
                    "{path:?}: {label}"
                );
                checked += 1;
            }
        }
    }
    assert!(checked > 30);
}

#[test]
fn every_exercise_still_applies() {
    let pages = pages();
    let exercises: Vec<&str> = pages.iter().flat_map(|(_, page)| blocks(page, "diff")).collect();
    assert!(exercises.len() >= 8);
    for exercise in exercises {
        let (file, edit) = exercise.strip_prefix("--- ").unwrap().split_once('\n').unwrap();
        let removed: Vec<&str> = edit.lines().filter_map(|line| line.strip_prefix('-')).collect();
        if !removed.is_empty() {
            let code = std::fs::read_to_string(Path::new(ROOT).join(file)).unwrap();
            assert_eq!(code.matches(&removed.join("\n")).count(), 1, "{exercise}");
        }
    }
}

#[test]
fn every_command_runs() {
    let mut count = 0;
    for (_, page) in pages() {
        let folder = Folder::new();
        ["model.obj", "lod1.obj"].iter().for_each(|name| folder.write(name, TRIANGLE));
        folder.write("fast.glsl", folder.run("model ggx"));
        for line in blocks(&page, "sh")
            .flat_map(str::lines)
            .filter_map(|line| line.strip_prefix("shadelab "))
        {
            // Small and brief, since only the words are on trial.
            let brief = match line.split(' ').next().unwrap() {
                "compare" if line.contains("--size") || line.contains("--reference") => {
                    "--time 0.01"
                }
                "bench" | "sweep" | "compare" => "--size 48x36 --time 0.01",
                "diff" | "advise" => "--size 48x36",
                "view" => "--frames 2",
                _ => "",
            };
            let mut shell = Command::new("sh");
            let script = format!("\"$0\" --validate {line} {brief}");
            shell
                .args(["-c", &script, env!("CARGO_BIN_EXE_shadelab")])
                .current_dir(folder.path(""));
            if line.starts_with("view") {
                Desktop::run(shell);
            } else {
                let output = shell.output().unwrap();
                // So brief a run may be too short to pass a gate.
                if !(line.contains("--max-ratio") && output.status.code() == Some(3)) {
                    succeeded(output);
                }
            }
            count += 1;
        }
        for scene in blocks(&page, "toml") {
            folder.write("page.toml", scene);
            folder.render("--scene page.toml --size 16x16");
        }
        for model in blocks(&page, "glsl") {
            folder.write("page.glsl", model);
            folder.render("--model page.glsl --size 16x16");
        }
    }
    assert!(count > 15);
}

#[test]
fn every_flag_is_in_the_reference() {
    let (folder, reference) = (
        Folder::new(),
        std::fs::read_to_string(Path::new(ROOT).join("docs/reference.md")).unwrap(),
    );
    for command in [
        "view", "render", "bench", "compare", "inspect", "sweep", "diff", "advise", "brdf",
        "devices",
    ] {
        let help = folder.run(&format!("{command} --help"));
        let flags =
            help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help");
        flags.for_each(|flag| {
            assert!(reference.contains(flag.split([',', '[', ']']).next().unwrap()), "{flag}")
        });
    }
}

/// The guide's code blocks that say where they are from, as in "```rust examples/plain.rs".
fn excerpts() -> Vec<(String, String)> {
    let mut pages = pages();
    pages.retain(|(path, _)| path.parent().unwrap().ends_with("guide"));
    pages.sort();
    let excerpt = |block: &str| {
        let (heading, code) = block.split_once('\n')?;
        Some((heading.split_once(' ')?.1.to_owned(), code.to_owned()))
    };
    pages
        .iter()
        .flat_map(|(_, page)| page.split("```").skip(1).step_by(2))
        .filter_map(excerpt)
        .collect()
}

fn source(file: &str) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(file)).unwrap()
}

#[test]
fn every_excerpt_matches_its_source() {
    let unindented = |code: &str| code.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let excerpts = excerpts();
    assert!(excerpts.len() > 40);
    for (from, code) in excerpts {
        match from.as_str() {
            // The reader's crate has our versions, under another name and with other features.
            "Cargo.toml" => {
                for line in code.split_once("[dependencies]\n").unwrap().1.lines() {
                    let through_version: String = line.split_inclusive('"').take(2).collect();
                    assert!(source(&from).contains(&through_version), "{line}");
                }
            }
            // Registers and counts change with the shaders, so only the operations are held.
            "steam-deck" => {
                let listing = Folder::new()
                    .run("inspect --gpu steam-deck --model lambert --isa --size 16x16");
                for operation in code.lines().filter_map(|line| line.split(' ').next()) {
                    let operation = operation.trim_end_matches("_e32").trim_end_matches("_e64");
                    assert!(listing.contains(operation), "{operation}");
                }
            }
            file => {
                assert!(unindented(&source(file)).contains(&unindented(&code)), "{file}:\n{code}")
            }
        }
    }
}

#[test]
fn the_guide_has_every_line_of_the_plain_example_in_order() {
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with("//");
    let excerpts = excerpts();
    for file in ["examples/plain.rs", "shaders/examples/plain.vert", "shaders/examples/plain.frag"]
    {
        let quoted = excerpts.iter().filter(|(from, _)| from == file);
        let mut quoted = quoted.flat_map(|(_, code)| code.lines()).filter(is_code);
        for line in source(file).lines().filter(is_code) {
            assert_eq!(quoted.next(), Some(line), "{file}");
        }
        assert_eq!(quoted.next(), None, "{file}");
    }
}
