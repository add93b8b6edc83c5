//! What an option is: a name, some help, and a way to read and write one field as text.

use std::ffi::{OsStr, OsString};

use anyhow::Result;

use super::value::Value;

/// How many values a flag takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// None: naming it turns it on.
    Switch,
    /// One.
    One,
    /// One each time that it is named.
    Repeated,
}

/// What the command line and scene files need to know about an option.
#[derive(Clone, Debug)]
pub struct Description {
    /// The flag without its dashes, and the key in a scene file.
    pub name: &'static str,
    /// What `--help` calls its value.
    pub value_name: &'static str,
    /// What `--help` says of it.
    pub help: &'static str,
    /// How many values it takes.
    pub arity: Arity,
    /// All the words that it can be, if it is one of a few.
    pub choices: Vec<&'static str>,
    /// Whether a value names a file or a folder.
    pub is_path: fn(&OsStr) -> bool,
}

type Getter<T> = Box<dyn Fn(&T) -> Vec<OsString> + Send + Sync>;
type Setter<T> = Box<dyn Fn(&mut T, &OsStr) -> Result<()> + Send + Sync>;

/// One option of a `T`.
pub struct SceneOption<T> {
    /// Its name and help.
    pub about: Description,
    get: Getter<T>,
    set: Setter<T>,
    /// For a repeated option: empties the list that its values go into. Options may share one.
    clear: fn(&mut T),
}

/// A field of `T`, to read and to write.
pub(super) type Field<T, V> = (fn(&T) -> &V, fn(&mut T) -> &mut V);

/// The [`Field`] at a path such as `world.camera.fov`.
macro_rules! field {
    ($($name:ident).+) => { (|it| &it.$($name).+, |it| &mut it.$($name).+) };
}
pub(super) use field;

impl<T: 'static> SceneOption<T> {
    /// An option that is one field.
    pub(super) fn new<V: Value + 'static>(
        name: &'static str,
        value_name: &'static str,
        (read, write): Field<T, V>,
        help: &'static str,
    ) -> Self {
        let arity = if value_name.is_empty() { Arity::Switch } else { Arity::One };
        Self {
            about: Description {
                name,
                value_name,
                help,
                arity,
                choices: V::choices(),
                is_path: V::is_path,
            },
            get: Box::new(move |it| vec![read(it).text()]),
            set: Box::new(move |it, text| V::parse(text).map(|value| *write(it) = value)),
            clear: |_| (),
        }
    }

    /// An option whose values make up a list. `add` adds one.
    pub(super) fn repeated(
        name: &'static str,
        value_name: &'static str,
        get: fn(&T) -> Vec<OsString>,
        add: fn(&mut T, &OsStr) -> Result<()>,
        clear: fn(&mut T),
        help: &'static str,
    ) -> Self {
        let (arity, choices) = (Arity::Repeated, Vec::new());
        let about = Description { name, value_name, help, arity, choices, is_path: |_| false };
        Self { about, get: Box::new(get), set: Box::new(add), clear }
    }

    /// The same option, for which there is more to do than to parse a value and store it.
    pub(super) fn set_by(self, set: fn(&mut T, &OsStr) -> Result<()>) -> Self {
        Self { set: Box::new(set), ..self }
    }

    /// The same option, whose value is written in words of its own.
    pub(super) fn written_by(self, text: fn(&T) -> OsString) -> Self {
        Self { get: Box::new(move |it| vec![text(it)]), ..self }
    }

    /// The same option, whose values are all paths.
    pub(super) fn of_paths(mut self) -> Self {
        self.about.is_path = |text| text != NO_VALUES;
        self
    }

    /// Its values in `target`: one, unless it is repeated.
    pub fn get(&self, target: &T) -> Vec<OsString> {
        (self.get)(target)
    }

    /// Sets it in `target`, or adds to its list.
    pub(super) fn set(&self, target: &mut T, text: &OsStr) -> Result<()> {
        if self.about.arity == Arity::Repeated && text == NO_VALUES {
            return Ok(());
        }
        (self.set)(target, text)
    }

    /// Makes way for the values that are about to be given.
    pub(super) fn clear(&self, target: &mut T) {
        (self.clear)(target);
    }
}

/// Stands for an empty list, as in `--light none`.
pub(super) const NO_VALUES: &str = "none";
