//! Levels of detail for lighting: how small a mesh must be for a cheaper set-up to look the same.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use anyhow::Result;
use glam::UVec2;
use serde::Serialize;

use super::judge::Judge;
use super::trials::SEARCH_VIEWS;
use crate::scene::Setup;

/// The smallest picture worth a level of detail.
const LEAST_HEIGHT: u32 = 12;
/// Each height that is tried, over the one before.
const SHRINK: f64 = 0.8;

/// A set-up that looks the same while the mesh is small.
#[derive(Clone, Debug, Serialize)]
pub struct Level {
    /// The height on screen of the mesh's bounding sphere, up to which it does.
    pub height_px: u32,
    /// The `--size` that shows it so with this camera.
    pub size: [u32; 2],
    /// What the set-up changes, in a few words.
    pub label: String,
    /// The same as a value for `--vs`.
    pub vs: String,
}

/// Judges set-ups at smaller sizes.
pub(super) struct Shrinker<'a> {
    full: &'a Judge,
    max_error: f64,
    /// By the picture's height.
    judges: BTreeMap<u32, Judge>,
}

impl<'a> Shrinker<'a> {
    pub fn new(full: &'a Judge, max_error: f64) -> Self {
        Self { full, max_error, judges: BTreeMap::new() }
    }

    /// `setup` at this `height`, and the same shape.
    pub fn at(setup: &Setup, height: u32) -> Setup {
        let full = setup.settings.size().as_dvec2();
        let width = (full.x * f64::from(height) / full.y).round().max(1.0);
        setup.changed(|it| it.settings.size = Some(UVec2::new(width as u32, height)))
    }

    /// The mesh's own height in a picture of this `height`.
    pub fn height_px(&self, height: u32) -> Result<u32> {
        let setup = &self.full.reference;
        let camera =
            self.full.lab_for(setup)?.assets(setup)?.content.fitted(setup)?.world.explicit_camera();
        Ok((f64::from(height) * camera.share_of_height(setup.world.radius())) as u32)
    }

    /// The greatest height of picture at which `setup` looks the same. The error does not fall evenly
    /// with the size, so this comes down from full size, and wants the next height to pass too.
    pub fn find(
        &mut self,
        setup: &Setup,
        proceed: &dyn Fn(f64) -> Result<()>,
    ) -> Result<Option<u32>> {
        let shrunk = |&height: &u32| {
            Some((f64::from(height) * SHRINK) as u32).filter(|&next| next >= LEAST_HEIGHT)
        };
        let mut passed = None;
        for height in std::iter::successors(shrunk(&setup.settings.size().y), shrunk) {
            proceed(0.0)?;
            let judge = match self.judges.entry(height) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(self.full.of_another(Self::at(&self.full.reference, height))?)
                }
            };
            let passes =
                judge.worst(&Self::at(setup, height), 0..SEARCH_VIEWS, self.max_error)?.patch
                    < self.max_error;
            if passes && passed.is_some() {
                break;
            }
            passed = passes.then_some(height);
        }
        Ok(passed)
    }
}
