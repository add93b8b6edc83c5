//! Which lights should stay per pixel.

use anyhow::Result;

use super::judge::Judge;
use super::levels::Shrinker;
use super::trials::SEARCH_VIEWS;
use crate::scene::{Content, Light, LightingStage, Setup};

/// Each light is tried in every view, so the pictures are kept this small.
const MOST_HEIGHT: u32 = 240;

/// A set-up's lights in the order in which they should be done per pixel.
pub struct LightOrder {
    /// As they rank in the set-up.
    given: Vec<Light>,
    best: Vec<Light>,
}

impl LightOrder {
    /// Moves each light in turn to the vertices, to see which are missed most.
    pub fn find(judge: &Judge, content: &Content) -> Result<Self> {
        let explicit = content.explicit(&judge.reference)?;
        let given: Vec<Light> = explicit.world.ranked_lights().copied().collect();
        let small = Shrinker::at(&explicit, explicit.settings.size().y.min(MOST_HEIGHT))
            .changed(|it| it.settings.shadows = false);
        let judge = judge.of_another(small.clone())?;
        let loss = |index: usize| -> Result<f64> {
            let kind = given[index].kind;
            if explicit.world.lights_of(kind).count() == 1 {
                return Ok(0.0);
            }
            // As the last of its kind. Any later kinds can only follow it to the vertices.
            let (mut lights, last) = (given.clone(), given.iter().rposition(|it| it.kind == kind));
            lights.swap(index, last.unwrap_or(index));
            let moved = small.changed(|Setup { world, settings }| {
                world.set_lights(lights);
                (settings.stage, settings.pixel_lights) =
                    (LightingStage::Mixed, last.map(|it| it as u32));
            });
            Ok(judge.worst(&moved, 0..SEARCH_VIEWS, f64::MAX)?.patch)
        };
        let mut losses: Vec<(Light, f64)> = (0..given.len())
            .map(|index| Ok((given[index], loss(index)?)))
            .collect::<Result<_>>()?;
        // The kinds keep their rank, and the light that casts the shadows its place.
        let fixed = usize::from(explicit.has_shadows());
        losses[fixed..]
            .sort_by(|a, b| (a.0.kind as u8).cmp(&(b.0.kind as u8)).then(b.1.total_cmp(&a.1)));
        Ok(Self { given, best: losses.into_iter().map(|(light, _)| light).collect() })
    }

    /// How many lights there are.
    pub fn count(&self) -> usize {
        self.given.len()
    }

    /// Has `setup` do the best `count` lights per pixel. They are named only if they are not first.
    pub fn put_first(&self, count: usize, setup: &mut Setup) {
        if !self.best[..count].iter().all(|light| self.given[..count].contains(light)) {
            setup.world.set_lights(self.best.clone());
        }
        setup.settings.pixel_lights = Some(count as u32);
    }
}
