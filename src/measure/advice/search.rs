//! Looks for the cheapest set-up that looks the same.
//!
//! Each trial costs a new pipeline, so there can be only a few dozen. The search is greedy: it keeps
//! each change that saves time and still looks the same. As an early change may use up the error that
//! a better one needs, it then starts again from each one that was left out. If its result fails in
//! views that it has not seen, it searches again with those too.

use std::collections::BTreeMap;

use anyhow::Result;

use super::engine::Engine;
use super::levers::{Lever, edge_lengths};
use super::light_order::LightOrder;
use super::trials::{Outcome, Trial, Trials};
use super::{deferred, reference_of};
use crate::lab::Lab;
use crate::render::{Target, overdraw};
use crate::scene::lightmap::BakeTarget;
use crate::scene::{LightingStage, Setup};

/// How often one stage is tried on some of the materials.
const MATERIAL_TRIALS: usize = 8;
/// Materials with a smaller share of the shaded lanes are not worth a trial.
const LEAST_SHARE: f64 = 0.04;

/// The most lights that are tried per pixel beside baked ones.
const MOST_UNBAKED: usize = 3;

/// The splits that are tried add one triangle for so many pixels. Beyond the last, the vertices
/// would cost what the pixels save.
const PIXELS_AN_ADDED_TRIANGLE: [usize; 3] = [64, 16, 4];

struct Search<'a, 'b> {
    trials: &'a mut Trials<'b>,
    lights: LightOrder,
    levers: Vec<Lever>,
    /// Each material's name and its share of the shaded lanes, the largest first.
    materials: Vec<(String, f64)>,
}

/// Fills `trials`. They are of use even if an error cuts the search short.
pub fn run(lab: &Lab, trials: &mut Trials, may_bake: bool) -> Result<()> {
    let (judge, reference) = (trials.judge, trials.all[0].clone());
    let content = &lab.assets(&reference.setup)?.content;
    let mut search = Search {
        lights: LightOrder::find(judge, content)?,
        materials: material_shares(lab, &reference.setup)?,
        levers: Lever::all_for(&reference.setup, content, lab.device().adapter.optional.float16)?,
        trials,
    };
    let pixels = lab.coverage(&reference.setup)?.pixels as usize;
    let lengths = edge_lengths(&content.mesh, PIXELS_AN_ADDED_TRIANGLE.map(|each| pixels / each));
    loop {
        search.change_shaders(&reference)?;
        if may_bake {
            search.bake(lab, &search.trials.best())?;
        }
        search.split_edges(&search.trials.best(), &lengths)?;
        search.move_materials(&search.trials.best())?;
        search.defer(&reference)?;
        if !search.trials.learn_from_check()? {
            return search.try_the_cheapest(&reference);
        }
    }
}

impl Search<'_, '_> {
    /// Tries the stages and the levers, in either order.
    fn change_shaders(&mut self, reference: &Trial) -> Result<()> {
        // Culling comes first, since it halves what a light costs at the vertices.
        let is_culling = |lever: &Lever| matches!(lever, Lever::FrontFaces);
        let (culling, mut levers): (Vec<_>, Vec<_>) =
            self.levers.iter().cloned().partition(is_culling);
        let (base, _) = self.pull(reference.clone(), &culling)?;
        let staged = self.move_lights(&base)?;

        let is_fitted = |lever: &Lever| matches!(lever, Lever::Model(_, Some(_)));
        let is_dear =
            !matches!(reference.setup.settings.model.name.as_str(), "lambert" | "blinn-phong");
        if is_dear && !levers.iter().any(is_fitted) {
            self.levers.push(Lever::fit_blinn_phong(self.trials.judge, &staged.setup)?);
            levers.extend(self.levers.last().cloned());
        }
        let (first, left_out) = self.pull(staged.clone(), &levers)?;
        // Without the stages' error, these may pass, and gain more than the stages did.
        if staged.setup != base.setup {
            levers.retain(|it| it.pulled(&first.setup) == first.setup);
            let (start, _) = self.pull(base.clone(), &left_out)?;
            if start.setup != base.setup {
                let start = self.move_lights(&start)?;
                self.pull(start, &levers)?;
            }
        }
        Ok(())
    }

    /// Pulls each lever that helps. Also returns those that would save time but look different.
    fn pull(&mut self, mut best: Trial, levers: &[Lever]) -> Result<(Trial, Vec<Lever>)> {
        let mut left_out = Vec::new();
        for lever in levers {
            match self.trials.attempt(&best, lever.pulled(&best.setup))? {
                Outcome::Passed(trial) => best = *trial,
                Outcome::Failed => left_out.push(lever.clone()),
                Outcome::NoGain => {}
            }
        }
        Ok((best, left_out))
    }

    /// `setup` with only so many of its lights per pixel.
    fn with_pixel_lights(&self, setup: &Setup, count: usize, highlights: bool) -> Setup {
        setup.changed(|it| {
            (it.settings.stage, it.settings.vertex_highlights) =
                (if count == 0 { LightingStage::Vertex } else { LightingStage::Mixed }, highlights);
            match count {
                0 => {
                    let own = &self.trials.judge.reference.world;
                    (it.settings.pixel_lights, it.world.lights, it.world.file_lights) =
                        (None, own.lights.clone(), own.file_lights)
                }
                _ => self.lights.put_first(count, it),
            }
        })
    }

    /// The fewest lights below `enough` that `setup` can do per pixel and still beat `from`.
    fn fewest_pixel_lights(
        &mut self,
        from: &Trial,
        setup: &Setup,
        mut enough: usize,
    ) -> Result<(Trial, usize)> {
        let (mut best, mut too_few) = (from.clone(), None::<usize>);
        // Few are usually enough, so the count doubles until it is, and is then halved down.
        while too_few.map_or(0, |count| count + 1) < enough {
            let count =
                too_few.map_or(0, |count| (2 * count).min((count + enough) / 2).max(count + 1));
            match self.trials.attempt(from, self.with_pixel_lights(setup, count, true))? {
                Outcome::Passed(trial) => (best, enough) = (*trial, count),
                Outcome::Failed => too_few = Some(count),
                Outcome::NoGain => enough = count,
            }
        }
        Ok((best, enough))
    }

    /// Moves as many lights as it can to the vertices, given that `from` has them all per pixel.
    fn move_lights(&mut self, from: &Trial) -> Result<Trial> {
        let (mut best, enough) =
            self.fewest_pixel_lights(from, &from.setup, self.lights.count())?;
        // Where vertices are many, it can pay to drop their highlights and do one more light per pixel.
        let mut counts = vec![1, enough, enough + 1];
        counts.retain(|&count| {
            count < self.lights.count() && (count >= enough || self.trials.engine.is_some())
        });
        counts.dedup();
        for count in counts {
            if let Outcome::Passed(trial) =
                self.trials.attempt(&best, self.with_pixel_lights(&from.setup, count, false))?
            {
                best = *trial;
            }
        }
        Ok(best)
    }

    /// Bakes all the lights, or all but a few whose highlights matter.
    fn bake(&mut self, lab: &Lab, from: &Trial) -> Result<()> {
        let mut best = from.clone();
        for (target, _) in BakeTarget::NAMED.into_iter().rev() {
            for count in 0..self.lights.count().min(MOST_UNBAKED + 1) {
                let baked = self.with_pixel_lights(&from.setup, count, true).changed(|it| {
                    it.settings.stage = LightingStage::Baked;
                    (it.settings.bake.target, it.settings.bake.lightmap) = (target, Vec::new());
                });
                if lab.pipelines.check_baking(&baked).is_err() {
                    return Ok(());
                }
                match self.trials.attempt(&best, baked)? {
                    Outcome::Passed(trial) => best = *trial,
                    Outcome::Failed => continue,
                    Outcome::NoGain => {}
                }
                break;
            }
        }
        Ok(())
    }

    /// Where triangles are large, smaller ones let more of the lights be done at the vertices.
    fn split_edges(&mut self, from: &Trial, lengths: &[f32]) -> Result<()> {
        let mut best = from.clone();
        for &length in lengths {
            let settings = &best.setup.settings;
            let per_pixel = match settings.stage {
                LightingStage::Vertex | LightingStage::Baked => break,
                LightingStage::Mixed => settings.pixel_lights() as usize,
                _ => self.lights.count(),
            };
            let fine = best.setup.changed(|it| it.world.mesh.max_edge = Some(length));
            best = self.fewest_pixel_lights(&best, &fine, per_pixel)?.0;
        }
        Ok(())
    }

    /// Where pixels are drawn over, a G-buffer lights each only once. That changes the picture so
    /// little that it is kept even if it is not the best, in case the best fails its check.
    fn defer(&mut self, reference: &Trial) -> Result<()> {
        let own = &reference.setup.world;
        let plain = reference_of(&self.trials.best().setup).changed(|it| {
            (it.world.mesh, it.world.lights) = (own.mesh.clone(), own.lights.clone());
            it.world.file_lights = own.file_lights;
        });
        deferred(&plain).map_or(Ok(()), |setup| self.trials.attempt(reference, setup).map(drop))
    }

    /// Gives a cheaper stage to each material that can bear it.
    fn move_materials(&mut self, from: &Trial) -> Result<()> {
        let is_per_pixel =
            matches!(from.setup.settings.stage, LightingStage::Pixel | LightingStage::Mixed);
        if self.materials.len() < 2 || !is_per_pixel {
            return Ok(());
        }
        let mut setup = self.lower(from.setup.clone(), LightingStage::Vertex)?;
        self.trials.attempt(from, setup.clone())?;
        // All share one count of per-pixel lights, so the others may do better with one light or all.
        let settings = &from.setup.settings;
        if self.lights.count() > 1
            && (settings.stage == LightingStage::Pixel || settings.pixel_lights() > 1)
        {
            self.lights.put_first(1, &mut setup);
            setup.settings.stage = LightingStage::Pixel;
            let setup = self.lower(setup, LightingStage::Mixed)?;
            self.trials.attempt(from, setup)?;
        }
        Ok(())
    }

    /// Tries `stage` on the materials that have none of their own: on half of them, and where that
    /// fails, on half of that half.
    fn lower(&self, mut setup: Setup, stage: LightingStage) -> Result<Setup> {
        let has_none =
            |(name, _): &&(String, f64)| setup.settings.stage_for(name) == setup.settings.stage;
        let free: Vec<(String, f64)> = self.materials.iter().filter(has_none).cloned().collect();
        let share = |group: &[(String, f64)]| group.iter().map(|(_, share)| share).sum::<f64>();
        let mut groups = vec![&free[..]];
        for _ in 0..MATERIAL_TRIALS {
            groups.sort_by(|a, b| share(a).total_cmp(&share(b)));
            let Some(group) = groups.pop().filter(|group| share(group) >= LEAST_SHARE) else {
                break;
            };
            let lowered = setup.changed(|it| {
                group.iter().for_each(|(name, _)| it.settings.set_stage_of(name, Some(stage)))
            });
            if !self.trials.allows(&lowered)? {
                break;
            }
            if self.trials.look_at(&lowered)?.patch < self.trials.max_error {
                setup = lowered;
            } else if group.len() > 1 {
                let middle = (1..group.len())
                    .find(|&count| share(&group[..count]) >= share(group) / 2.0)
                    .unwrap_or(group.len() - 1);
                groups.extend([&group[..middle], &group[middle..]]);
            }
        }
        Ok(setup)
    }

    /// The far end of the frontier, for a tight budget.
    fn try_the_cheapest(&mut self, reference: &Trial) -> Result<()> {
        let is_drastic = |lever: &&Lever| {
            matches!(
                lever,
                Lever::Model(_, None) | Lever::NoMap("normal" | "roughness" | "occlusion")
            )
        };
        let bare = self
            .levers
            .iter()
            .filter(is_drastic)
            .fold(reference.setup.clone(), |setup, lever| lever.pulled(&setup));
        for count in 0..self.lights.count().min(2) {
            let setup =
                self.with_pixel_lights(&bare, count, self.trials.engine != Some(Engine::Urp));
            if self.trials.allows(&setup)? {
                return self.trials.attempt(reference, setup).map(drop);
            }
        }
        self.trials.attempt(reference, bare).map(drop)
    }
}

fn material_shares(lab: &Lab, setup: &Setup) -> Result<Vec<(String, f64)>> {
    let pass = lab.pass(&Target::new(lab.device(), Lab::target_desc(&setup.settings))?, setup)?;
    let parts = &pass.assets().content.mesh.parts;
    if parts.len() < 2 || overdraw::check(lab.device()).is_err() {
        return Ok(Vec::new());
    }
    let (lanes, mut shares) =
        (overdraw::count(&lab.pipelines, &pass, setup)?, BTreeMap::<String, f64>::new());
    for (part, &own) in parts.iter().zip(&lanes.of_parts) {
        *shares.entry(part.material.name.clone()).or_default() +=
            own as f64 / lanes.total().max(1) as f64;
    }
    let mut shares = Vec::from_iter(shares);
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(shares)
}
