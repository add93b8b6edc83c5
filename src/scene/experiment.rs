//! An experiment is a list of set-ups, and the pairs of them to compare. The grid, the window and
//! every measurement take one.

use super::{LightingStage, Setup};

/// Tells one set-up of an experiment from the others. Each result carries its set-up's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SetupId(pub usize);

/// A set-up in an experiment.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Its identity.
    pub id: SetupId,
    /// What tells it from all the others, such as "phong, pixel".
    pub label: String,
    /// What tells it from the others of its group, such as "pixel".
    pub name: String,
    /// The set-up.
    pub setup: Setup,
}

impl Entry {
    /// Its name in a sentence.
    pub fn phrase(&self) -> &str {
        let stage = self.setup.settings.stage;
        if self.name == stage.name() { stage.phrase() } else { &self.name }
    }
}

/// Set-ups that are compared with the first of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// The baseline, and then the candidates.
    pub entries: Vec<Entry>,
}

impl Group {
    /// What the others are compared with.
    pub fn baseline(&self) -> &Entry {
        &self.entries[0]
    }

    /// Whether all have one lighting model.
    pub fn shares_model(&self) -> bool {
        self.entries
            .iter()
            .all(|it| it.setup.settings.model == self.baseline().setup.settings.model)
    }
}

/// Two set-ups to compare.
#[derive(Clone, Copy, Debug)]
pub struct Pair<'a> {
    /// The one to beat.
    pub baseline: &'a Entry,
    /// The other.
    pub candidate: &'a Entry,
}

/// At least one group, of at least one set-up.
#[derive(Clone, Debug, PartialEq)]
pub struct Experiment {
    /// The groups.
    pub groups: Vec<Group>,
}

impl Experiment {
    /// One group of `setups`, each with its label.
    pub fn of(setups: impl IntoIterator<Item = (String, Setup)>) -> Self {
        let entry = |(index, (label, setup)): (usize, (String, Setup))| Entry {
            id: SetupId(index),
            name: label.clone(),
            label,
            setup,
        };
        Self {
            groups: vec![Group { entries: setups.into_iter().enumerate().map(entry).collect() }],
        }
    }

    /// `setup` at each of the `stages`.
    pub fn of_stages(setup: &Setup, stages: &[LightingStage]) -> Self {
        let at = |&stage: &LightingStage| {
            (stage.name().to_owned(), setup.changed(|it| it.settings.stage = stage))
        };
        Self::of(stages.iter().map(at))
    }

    /// All of its set-ups, in order.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.groups.iter().flat_map(|group| &group.entries)
    }

    /// The same, without their names.
    pub fn setups(&self) -> impl Iterator<Item = &Setup> + Clone {
        self.entries().map(|entry| &entry.setup)
    }

    /// The first set-up.
    pub fn first(&self) -> &Entry {
        self.groups[0].baseline()
    }

    /// The set-up that a result of this experiment is about.
    pub fn entry(&self, id: SetupId) -> &Entry {
        self.entries().find(|entry| entry.id == id).expect("the id is from this experiment")
    }

    /// The pairs to compare.
    pub fn pairs(&self) -> impl Iterator<Item = Pair<'_>> + Clone {
        self.groups.iter().flat_map(|group| {
            group.entries[1..]
                .iter()
                .map(|candidate| Pair { baseline: group.baseline(), candidate })
        })
    }

    /// A copy, with the same `change` made to every set-up.
    pub fn changed(&self, change: impl Fn(&mut Setup)) -> Self {
        let mut copy = self.clone();
        let entries = copy.groups.iter_mut().flat_map(|group| &mut group.entries);
        entries.for_each(|entry| change(&mut entry.setup));
        copy
    }
}
