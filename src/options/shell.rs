//! Options to and from the words of a shell: a POSIX one, or on Windows the Command Prompt.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::option::Arity;
use super::{Given, Request, table, usage};
use crate::scene::quote::{posix_quoted, quoted};

/// Reads the value of one `--vs`. `place` names it in errors.
pub fn parse_versus(text: &str, place: &str) -> Result<Vec<Given>> {
    let parse = || -> Result<Vec<Given>> {
        let mut words = split(text)?.into_iter();
        let mut options = Vec::new();
        while let Some(word) = words.next() {
            let flag = word
                .strip_prefix("--")
                .with_context(|| format!("`{word}` is not a flag, such as --msaa 4"))?;
            let (name, attached) =
                flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let Some(option) = table::SETUP.iter().find(|option| option.about.name == name) else {
                bail!("--{name} is not a flag of one set-up: --help lists those under Scene");
            };
            let value = match attached {
                Some(value) => value.to_owned(),
                None if option.about.arity == Arity::Switch => "true".into(),
                None => words.next().with_context(|| format!("--{name} needs a value"))?,
            };
            let mut given =
                Given { name: option.about.name, value: value.into(), place: Some(place.into()) };
            ensure!(
                option.about.arity == Arity::Repeated
                    || options.iter().all(|it: &Given| it.name != name),
                "--{name} is given twice: each further set-up needs a --vs of its own"
            );
            // The outer quotes have kept the shell from doing this.
            if let (Ok(rest), Some(home)) =
                (Path::new(&given.value).strip_prefix("~"), std::env::home_dir())
            {
                given.value = home.join(rest).into();
            }
            options.push(given);
        }
        Ok(options)
    };
    parse().map_err(|error| usage(error.context(place.to_owned())))
}

fn split(text: &str) -> Result<Vec<String>> {
    // A shell would take the # of a colour for a comment, so it is hidden while we split.
    let text = with_forward_slashes(text).replace('#', "\0");
    let words = shlex::split(&text).context("a quote is never closed")?;
    Ok(words.into_iter().map(|word| word.replace('\0', "#")).collect())
}

/// In `--vs` a backslash would escape the next character, and Windows takes either slash in a path.
fn with_forward_slashes(text: &str) -> String {
    if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() }
}

/// The flags that give `request` again, as a program gets them.
pub fn arguments(request: &Request) -> Vec<OsString> {
    let mut arguments = flags(&request.options);
    for options in &request.versus {
        arguments.extend(["--vs".into(), versus(options).into()]);
    }
    arguments
}

/// The value of `--vs` that gives these `options`.
pub fn versus(options: &[Given]) -> String {
    let word = |word: OsString| posix_quoted(&with_forward_slashes(&word.to_string_lossy()));
    flags(options).into_iter().map(word).collect::<Vec<_>>().join(" ")
}

fn flags(options: &[Given]) -> Vec<OsString> {
    let mut words = Vec::new();
    for given in options {
        let mut flag = OsString::from(format!("--{}", given.name));
        let is_name = table::find(given.name).is_some_and(|it| it.value_name.starts_with("NAME"));
        if table::find(given.name).is_some_and(|about| about.arity == Arity::Switch)
            && given.value == "true"
        {
            words.push(flag);
        } else if given.value == "false"
            || ((is_name || given.is_path()) && given.value.as_encoded_bytes().starts_with(b"-"))
        {
            // Apart, the value would pass for a flag.
            flag.extend([OsStr::new("="), &given.value]);
            words.push(flag);
        } else {
            words.extend([flag, given.value.clone()]);
        }
    }
    words
}

/// `shadelab`, then `words`, then the flags of `request`, as one line for a shell.
pub fn command(words: &[&str], request: &Request) -> String {
    let own = ["shadelab"].iter().chain(words).map(OsString::from);
    own.chain(arguments(request)).map(|word| quoted(&word)).collect::<Vec<_>>().join(" ")
}
