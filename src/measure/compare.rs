//! Each later set-up against the first: its time, its error, and whether it passes the limits.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::bench::{self, Bench, Timing};
use super::diff::{self, Diff, Side};
use super::flip::{DEFAULT_MAX_ERROR, Flip};
use super::sampler::Budget;
use super::statistics::Interval;
use super::verdict::Verdict;
use crate::lab::Lab;
use crate::options::Plan;
use crate::scene::Experiment;

/// What a candidate must keep to.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Gate {
    /// It fails if even the low end of its ratio is above this.
    pub max_ratio: Option<f64>,
    /// It fails if its worst patch is above this.
    pub max_error: Option<f64>,
}

impl Gate {
    /// How long to sample, unless the user says.
    pub fn default_budget(&self) -> Budget {
        // Without a limit, a run of two set-ups stays under 5 seconds. With one, a noisy CI runner
        // needs longer, or a wide interval would let a slower shader through.
        Budget::AtMost(Duration::from_secs(if self.max_ratio.is_some() { 12 } else { 3 }))
    }

    /// Refuses limits that `experiment` could never be held to.
    pub fn check(&self, experiment: &Experiment, has_reference: bool) -> Result<()> {
        let has_pair = experiment.pairs().next().is_some();
        ensure!(
            has_pair || has_reference,
            "there is only one set-up, and nothing to compare it with: add --vs \"FLAGS\", a second --model or --stage, or --reference FILE.png"
        );
        ensure!(
            has_pair || self.max_ratio.is_none(),
            "--max-ratio needs two set-ups to time: add --vs \"FLAGS\""
        );
        let same_sizes = experiment
            .pairs()
            .all(|it| it.baseline.setup.settings.size() == it.candidate.setup.settings.size());
        ensure!(
            same_sizes || has_reference || self.max_error.is_none(),
            "--max-error needs pictures of one size, and these set-ups differ in --size"
        );
        Ok(())
    }

    /// The error below which two pictures look the same.
    pub fn error_threshold(&self) -> f64 {
        self.max_error.unwrap_or(DEFAULT_MAX_ERROR)
    }

    /// Whether `ratio` fails. One that could not be measured does, since it proves nothing.
    pub fn is_too_slow(&self, ratio: Option<Interval>) -> bool {
        self.max_ratio.is_some_and(|most| ratio.is_none_or(|ratio| ratio.low > most))
    }

    /// Whether `flip` fails.
    pub fn is_too_different(&self, flip: Option<Flip>) -> bool {
        self.max_error.is_some_and(|most| flip.is_none_or(|flip| flip.patch > most))
    }
}

/// One set-up's figures, and how to see it.
#[derive(Clone, Debug, Serialize)]
pub struct Timed {
    /// The command that draws it.
    pub command: String,
    /// Its figures.
    #[serde(flatten)]
    pub timing: Timing,
}

/// One candidate's result.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// The label of the first set-up, or the name of the reference if that is all there is.
    pub baseline: String,
    /// The candidate's label.
    pub candidate: String,
    /// Its time over the first set-up's.
    pub ratio: Option<Interval>,
    /// Its time less the first set-up's.
    pub difference_ms: Option<Interval>,
    /// The same ratio for their drawing alone.
    pub draw_ratio: Option<Interval>,
    /// What that allows us to say.
    pub verdict: Option<Verdict>,
    /// Its error, unless the pictures differ in size.
    pub flip: Option<Flip>,
    /// Whether that error is below the threshold.
    pub looks_same: Option<bool>,
    /// Whether it keeps to the gate.
    pub passed: bool,
    /// The pictures.
    #[serde(skip)]
    pub diff: Diff,
}

/// All that `compare` found.
#[derive(Clone, Debug, Serialize)]
pub struct Compared {
    /// Each set-up.
    pub setups: Vec<Timed>,
    /// Each candidate.
    pub comparisons: Vec<Outcome>,
    /// The limits.
    #[serde(flatten)]
    pub gate: Gate,
    /// Whether every candidate keeps to them.
    pub passed: bool,
    /// The name of the picture that the errors were taken against, if one was given.
    pub reference: Option<String>,
    /// The timings in full. JSON gets only their control.
    #[serde(rename = "control", serialize_with = "control_of")]
    pub bench: Bench,
}

fn control_of<S: serde::Serializer>(bench: &Bench, out: S) -> Result<S::Ok, S::Error> {
    bench.control.serialize(out)
}

/// Times and draws the lab's experiment, which has one group.
pub fn run(
    lab: &Lab,
    reference: Option<&Side>,
    gate: Gate,
    budget: Budget,
    proceed: &dyn Fn(f64) -> Result<()>,
) -> Result<Compared> {
    let diffs = diff::run(lab, reference)?;
    let bench = bench::run(lab, budget, proceed)?;
    let outcome = |diff: Diff| {
        let timed = diff.candidate.id.and_then(|id| bench.comparison(id));
        let (ratio, flip) =
            (timed.and_then(|it| it.ratio), diff.error.as_ref().map(|error| error.flip));
        Outcome {
            baseline: timed
                .map_or(&diff.baseline.name, |it| &lab.experiment.entry(it.ids[0]).label)
                .clone(),
            candidate: diff
                .candidate
                .id
                .map(|id| lab.experiment.entry(id).label.clone())
                .unwrap_or_default(),
            ratio,
            difference_ms: timed.and_then(|it| it.difference_ms),
            draw_ratio: timed.and_then(|it| it.draw_ratio),
            verdict: timed.map(|it| it.verdict),
            flip,
            looks_same: flip.map(|flip| flip.patch <= gate.error_threshold()),
            passed: !gate.is_too_slow(ratio) && !gate.is_too_different(flip),
            diff,
        }
    };
    let comparisons: Vec<Outcome> = diffs.into_iter().map(outcome).collect();
    let timed = |timing: &Timing| Timed {
        command: Plan::of(&lab.experiment.entry(timing.id).setup).command(&[
            "render",
            "-o",
            "setup.png",
        ]),
        timing: timing.clone(),
    };
    Ok(Compared {
        setups: bench.results.iter().map(timed).collect(),
        passed: comparisons.iter().all(|outcome| outcome.passed),
        comparisons,
        gate,
        reference: reference.map(|side| side.name.clone()),
        bench,
    })
}
