//! Options as they were given, still as text, and how they are applied.

use std::ffi::OsString;
use std::fmt;

use anyhow::{Error, Result};

use super::option::{Arity, NO_VALUES, SceneOption};
use super::table;

/// An error in how the program was called, and not in a file that it read.
#[derive(Debug)]
pub struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// Marks `error` as one of [`Usage`].
pub fn usage(error: impl fmt::Display) -> Error {
    Error::msg(Usage(format!("{error:#}")))
}

/// One value of one option.
#[derive(Clone, Debug, PartialEq)]
pub struct Given {
    /// The option's name.
    pub name: &'static str,
    /// Its value. A switch has `true`.
    pub value: OsString,
    /// Where it was written, such as `scene.toml:4`, unless that is the command line itself.
    pub place: Option<String>,
}

impl Given {
    /// A value from the command line.
    pub fn new(name: &'static str, value: impl Into<OsString>) -> Self {
        Self { name, value: value.into(), place: None }
    }

    /// Whether the value names a file or a folder.
    pub fn is_path(&self) -> bool {
        table::find(self.name).is_some_and(|about| (about.is_path)(&self.value))
    }

    /// Words an `error` in this value, with its place.
    pub(super) fn blame(&self, error: Error) -> Error {
        // A model is read as soon as it is named, and a fault in its file is not one of usage.
        if self.name == "model" && self.is_path() {
            return match &self.place {
                Some(place) => error.context(place.clone()),
                None => error,
            };
        }
        let place = self.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        usage(format!("{place}--{} {}: {error:#}", self.name, self.value.display()))
    }
}

/// All that one command line or one scene file says about the set-ups.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// The options of the first set-up, and of the presentation.
    pub options: Vec<Given>,
    /// For each further set-up, the options that it changes in the first.
    pub versus: Vec<Vec<Given>>,
}

impl Request {
    /// Whether it gives the option called `name`.
    pub fn names(&self, name: &str) -> bool {
        self.options.iter().any(|given| given.name == name)
    }

    /// Drops the options that only say how the set-ups are shown.
    pub fn forget_presentation(&mut self) {
        self.options
            .retain(|given| table::PRESENTATION.iter().all(|it| it.about.name != given.name));
    }
}

/// Applies to `target` those of the `given` values that belong to `options`.
pub(super) fn apply<'a, T: 'static>(
    options: impl IntoIterator<Item = &'a SceneOption<T>> + Clone,
    given: &[Given],
    target: &mut T,
) -> Result<()> {
    let values_of =
        |option: &'a SceneOption<T>| given.iter().filter(|it| it.name == option.about.name);
    // Lists are all emptied first, since two options may fill the same one.
    for option in options.clone().into_iter().filter(|option| values_of(option).count() > 0) {
        option.clear(target);
    }
    for option in options {
        for given in values_of(option) {
            option.set(target, &given.value).map_err(|error| given.blame(error))?;
        }
    }
    Ok(())
}

/// The values that [`apply`] needs to turn `from` into `to`.
pub(super) fn difference<'a, T: Clone + 'static>(
    options: impl IntoIterator<Item = &'a SceneOption<T>> + Clone,
    from: &T,
    to: &T,
) -> Vec<Given> {
    let (mut now, mut needed) = (from.clone(), Vec::new());
    let differs = |option: &SceneOption<T>, now: &T| option.get(now) != option.get(to);
    for option in options.clone().into_iter().filter(|option| differs(option, from)) {
        option.clear(&mut now);
    }
    for option in options {
        let mut values = option.get(to);
        // Where another option has emptied a shared list, this one must fill its part again.
        if !(differs(option, &now) || (values.is_empty() && differs(option, from))) {
            continue;
        }
        // One option may reset another, as --mesh does --triangles. A model would be read again.
        if option.about.arity == Arity::One && option.about.name != "model" {
            let _ = option.set(&mut now, &values[0]);
        }
        if values.is_empty() {
            values.push(NO_VALUES.into());
        }
        needed.extend(values.into_iter().map(|value| Given::new(option.about.name, value)));
    }
    // "--light none" is not needed beside a point light, which empties the list by itself.
    if needed.iter().any(|given| given.name.ends_with("light") && given.value != NO_VALUES) {
        needed.retain(|given| !(given.name.ends_with("light") && given.value == NO_VALUES));
    }
    needed
}
