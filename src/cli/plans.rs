//! Each command's own defaults for its set-ups.

use anyhow::{Result, ensure};
use shadelab::measure::advice;
use shadelab::options::{Given, Plan, Request, usage};
use shadelab::scene::LightingStage::{self, Deferred, Pixel, Vertex};

use super::flags::SceneFlags;

/// For the commands that show pictures.
pub fn presented(flags: &SceneFlags, presentation: &[Given], default: Plan) -> Result<Plan> {
    default.with(&flags.requests(presentation)?)
}

/// For the commands that measure. A scene file's ways to look mean nothing to them.
fn measured(requests: &[Request], default: Plan) -> Result<Plan> {
    let mut requests = requests.to_vec();
    requests.iter_mut().for_each(Request::forget_presentation);
    default.with(&requests)
}

/// The demo's grid, or with `deferred` its models per pixel and deferred.
pub fn grid(flags: &SceneFlags, deferred: bool) -> Result<Plan> {
    let mut default = Plan::demo();
    if deferred {
        default.set_stages(vec![Pixel, Deferred]);
    }
    measured(&flags.requests(&[])?, default)
}

fn one_model(stages: &[LightingStage]) -> Plan {
    Plan::grid(&["blinn-phong"], stages)
}

/// One model at both stages, or several models per pixel.
pub fn compared(flags: &SceneFlags) -> Result<Plan> {
    let requests = flags.requests(&[])?;
    let mut plan = measured(&requests, one_model(&[Vertex, Pixel]))?;
    if !plan.other_models.is_empty() && !requests.iter().any(|request| request.names("stage")) {
        plan.set_stages(vec![Pixel]);
    }
    Ok(plan)
}

/// One model at both stages, which is also what a set-up with nothing to differ from gets.
pub fn diffed(flags: &SceneFlags, has_reference: bool) -> Result<Plan> {
    let mut plan = measured(&flags.requests(&[])?, one_model(&[Vertex, Pixel]))?;
    if plan.count() == 1 && !has_reference {
        ensure!(
            plan.first.settings.stage != Deferred,
            usage("there is only one set-up: add a second, as in --stage pixel,deferred")
        );
        plan.set_stages(vec![Vertex, Pixel]);
    }
    Ok(plan)
}

/// The reference of `advise`. A scene file's further set-ups may be its earlier advice, and are left out.
pub fn advised(flags: &SceneFlags) -> Result<Plan> {
    let mut requests = flags.requests(&[])?;
    ensure!(
        requests.last().is_none_or(|typed| typed.versus.is_empty()),
        usage("this command works on one set-up: `compare` takes --vs")
    );
    requests.iter_mut().for_each(|request| request.versus.clear());
    let plan = measured(&requests, one_model(&[Pixel]))?;
    ensure!(
        plan.other_models.is_empty(),
        usage("this command works on one model: name one with --model")
    );
    ensure!(
        !plan.stages().contains(&Deferred),
        usage(
            "this command starts from per pixel, and does not try the deferred stage: `compare` does"
        )
    );
    Ok(Plan::of(&advice::reference_of(&plan.first)))
}
