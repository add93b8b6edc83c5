//! One function for each command.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde_json::json;
use shadelab::gpu::Instance;
use shadelab::gpu::adapter::{self, Adapter};
use shadelab::measure::axis::Axis;
use shadelab::measure::sampler::Budget;
use shadelab::measure::sweep::Interrupted;
use shadelab::measure::{self, DeviceInfo, Header, Lab};
use shadelab::picture::canvas;
use shadelab::report::{self, Report, output};
use shadelab::scene::{LightingModel, LightingStage, Scene, parse};
use shadelab::window::{self, lessons};

use super::arguments::{Advise, Bench, Brdf, Diff, Figures, Render, Sweep, Timed, View};
use super::session::{Outputs, Session};
use super::{terminal, usage};

/// A `bare` call, with no command, still shows something where there is no display.
pub fn view(session: &Session, arguments: &View, bare: bool) -> Result<()> {
    let base = arguments.lesson.map_or_else(Scene::default, lessons::scene);
    let scene = arguments.scene.over(arguments.look.over(base))?;
    let outputs = Outputs::check(&[], &[], arguments.json.as_deref())?;
    let Some(display) = window::Display::open() else {
        ensure!(
            bare,
            "there is no display to open a window on: `shadelab render -o FILE.png` draws the same picture into a file"
        );
        return without_display(session, scene, &outputs);
    };
    let (header, summary) = display.run(window::Options {
        scene,
        lesson: arguments.lesson,
        frames: arguments.frames,
        paused: arguments.paused,
        vsync: !arguments.no_vsync,
        device: session.device.clone(),
        log: session.log.clone(),
        tell: terminal::note,
    })?;
    outputs.deliver("", &report::json(&header, summary)?, no_files)
}

/// What the window would have shown, as a PNG and a table.
fn without_display(session: &Session, scene: Scene, outputs: &Outputs) -> Result<()> {
    terminal::note("note: there is no display, so the picture goes to a file");
    let mut lab = session.open_to_time(scene, false)?;
    let picture = canvas::render(&lab.pipelines, &lab.assets, &lab.scene)?;
    let path = output::write_new("png", &report::png(&picture)?)?;
    terminal::note(&format!("wrote {}", path.display()));
    // The report names the `bench` that repeats it, which takes no ways to look.
    lab.scene.look = Default::default();
    let budget = Budget::AtMost(Duration::from_secs(3));
    time_passes(&lab, &Header::new(&lab, &["bench"]), budget, outputs)
}

pub fn render(session: &Session, arguments: &Render) -> Result<()> {
    let scene = arguments.scene.over(arguments.look.over(Scene::default()))?;
    canvas::layout_of(&scene).check().map_err(usage)?;
    let outputs = Outputs::check(std::slice::from_ref(&arguments.output), &["png"], None)?;
    let lab = session.open(scene)?;
    outputs.deliver("", &[], |_| {
        report::png(&canvas::render(&lab.pipelines, &lab.assets, &lab.scene)?)
    })
}

pub fn bench(session: &Session, arguments: &Bench) -> Result<()> {
    let &Bench { time, fps, ref timed } = arguments;
    let scene = timed.figures.scene.over(Scene::default())?;
    let outputs = timed_outputs(timed)?;
    let lab = session.open_to_time(scene, timed.all_cores || fps)?;
    let words: &[&str] = if fps { &["bench", "--fps"] } else { &["bench"] };
    let header = timed_header(&lab, words, time, timed);
    if !fps {
        let budget = time.map_or(measure::bench::DEFAULT_BUDGET, Budget::Exactly);
        return time_passes(&lab, &header, budget, &outputs);
    }
    let time = time.unwrap_or(Duration::from_secs(6));
    let rates = measure::fps::run(&lab, time, &terminal::progress("counting")?)?;
    let text = report::bench::fps_report(&header, &rates);
    outputs.deliver(
        &text.to_string(),
        &report::json(&header, json!({ "results": rates }))?,
        |kind| match kind {
            "csv" => report::bench::fps_csv(&header, &rates),
            _ => chart_or_page(kind, report::bench::fps_svg(&header, &rates)?, &text, &lab),
        },
    )
}

fn time_passes(lab: &Lab, header: &Header, budget: Budget, outputs: &Outputs) -> Result<()> {
    let bench = measure::bench::run(lab, budget, &terminal::progress("timing")?)?;
    let text = report::bench::report(header, &bench);
    outputs.deliver(&text.to_string(), &report::json(header, &bench)?, |kind| match kind {
        "csv" => report::bench::csv(header, &bench),
        _ => chart_or_page(kind, report::bench::svg(header, &bench)?, &text, lab),
    })
}

pub fn sweep(session: &Session, arguments: &Sweep) -> Result<()> {
    let Sweep { over, values, time, timed } = arguments;
    let mut base = Scene::default();
    if *over == Axis::Layers {
        base.stages = vec![LightingStage::Pixel, LightingStage::Deferred];
    }
    let scene = timed.figures.scene.over(base)?;
    let step = |value: &String| {
        over.parse(value, &scene).map_err(|error| usage(error.context("--values")))
    };
    let steps: Vec<_> = values.iter().map(step).collect::<Result<_>>()?;
    let outputs = timed_outputs(timed)?;
    let lab = session.open_to_time(scene, timed.all_cores)?;
    let steps = if steps.is_empty() { over.default_steps(&lab)? } else { steps };

    let stop = Arc::new(AtomicBool::new(false));
    let pressed = stop.clone();
    ctrlc::set_handler(move || {
        // A second Ctrl-C does not wait.
        if pressed.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
    })?;
    let progress = terminal::progress("sweeping")?;
    let proceed = move |share: f64| {
        if stop.load(Ordering::Relaxed) { bail!(Interrupted) } else { progress(share) }
    };
    let budget = time.map_or(measure::sweep::DEFAULT_BUDGET, Budget::Exactly);
    let sweep = measure::sweep::run(&lab, *over, steps, budget, &proceed)?;
    drop(proceed);

    let (mut words, values) =
        (vec!["sweep", "--over", parse::name_of(&Axis::NAMED, *over)], values.join(","));
    if !values.is_empty() {
        words.extend(["--values", &values]);
    }
    let header = timed_header(&lab, &words, *time, timed);
    let text = report::sweep::report(&header, &lab.scene, &sweep);
    outputs.deliver(&text.to_string(), &report::json(&header, &sweep)?, |kind| match kind {
        "csv" => report::sweep::csv(&header, &sweep),
        _ => chart_or_page(kind, report::sweep::svg(&header, &lab.scene, &sweep)?, &text, &lab),
    })?;
    sweep.failure.map_or(Ok(()), |failure| bail!(failure))
}

pub fn diff(session: &Session, arguments: &Diff) -> Result<()> {
    let scene = one_model(&arguments.figures, &arguments.output)?;
    let outputs = Outputs::check(&arguments.output, &["png"], arguments.figures.json.as_deref())?;
    let lab = session.open(scene)?;
    let (header, model) = (Header::new(&lab, &["diff"]), &lab.scene.models[0].name);
    let diff = measure::flip::compare(&lab)?;
    let json = report::json(
        &header,
        json!({ "model": model, "flip": diff.flip, "covered_pixels": diff.covered_pixels }),
    )?;
    let text = report::diff::report(&header, model, &diff).to_string();
    outputs.deliver(&text, &json, |_| report::png(&report::diff::picture(&lab, &diff)?))
}

pub fn advise(session: &Session, arguments: &Advise) -> Result<()> {
    let scene = one_model(&arguments.figures, &arguments.output)?;
    let outputs = Outputs::check(&arguments.output, &["html"], arguments.figures.json.as_deref())?;
    let lab = session.open(scene)?;
    let header = Header::new(&lab, &["advise", "--max-error", &arguments.max_error.to_string()]);
    let (advice, worst) =
        measure::advice::run(&lab, arguments.max_error, &terminal::progress("weighing")?)?;
    let mut body = serde_json::to_value(&advice)?;
    body["reason"] = report::advice::reason(&advice).into();
    let text = report::advice::report(&header, &advice);
    outputs.deliver(&text.to_string(), &report::json(&header, body)?, |_| {
        text.html("", &report::diff::picture(&lab, &worst)?)
    })
}

pub fn brdf(session: &Session, arguments: &Brdf) -> Result<()> {
    let scene = arguments.figures.scene.over(Scene::default())?;
    let outputs = Outputs::check(&arguments.output, &["svg"], arguments.figures.json.as_deref())?;
    let lab = session.open(scene)?;
    let header = Header::new(&lab, &["brdf"]);
    let models = lab
        .scene
        .models
        .iter()
        .map(|model| measure::brdf::run(&lab, model))
        .collect::<Result<Vec<_>>>()?;
    let text = report::brdf::report(&header, &models).to_string();
    let json = report::json(&header, json!({ "models": models }))?;
    outputs.deliver(&text, &json, |_| Ok(report::brdf::svg(&header, &models)?.into()))
}

pub fn devices(session: &Session, json: Option<&Path>) -> Result<()> {
    let outputs = Outputs::check(&[], &[], json)?;
    let instance = Instance::new(&[], session.log.as_ref())?;
    let adapters = Adapter::list(&instance, None)?;
    let chosen = adapter::choose(&adapters, session.device.as_deref());
    // Where no device is usable, the list that says why matters most.
    let chosen_index = chosen.as_ref().ok().map(|chosen| chosen.index);
    let entry = |adapter: &Adapter| {
        report::devices::Entry::new(adapter, Some(adapter.index) == chosen_index)
    };
    let entries: Vec<_> = adapters.iter().map(entry).collect();
    let json = json!({ "schema": 1, "device": chosen_index.map(|index| DeviceInfo::new(&adapters[index])), "scene": null, "devices": entries });
    let text: String = entries.iter().map(ToString::to_string).collect();
    outputs.deliver(&text, format!("{json:#}\n").as_bytes(), no_files)?;
    chosen.map(drop)
}

pub fn model(name: &str) -> Result<()> {
    let model = LightingModel::named(name).map_err(usage)?;
    if !model.is_lit() {
        return Err(usage("`unlit` has no `shade` function: start from `lambert`"));
    }
    terminal::print(model.source.as_bytes())
}

/// The scene of `diff` or `advise`, whose `outputs` hold three cells side by side.
fn one_model(figures: &Figures, outputs: &[PathBuf]) -> Result<Scene> {
    let scene = figures
        .scene
        .over(Scene { models: vec![LightingModel::named("blinn-phong")?], ..Default::default() })?;
    if scene.models.len() > 1 {
        return Err(usage("this command works on one model: name one with --model"));
    }
    if scene.stages.contains(&LightingStage::Deferred) {
        return Err(usage(
            "this command compares per vertex with per pixel, and not the deferred stage",
        ));
    }
    if !outputs.is_empty() {
        report::diff::layout_of(&scene).check().map_err(usage)?;
    }
    Ok(scene)
}

fn timed_outputs(timed: &Timed) -> Result<Outputs> {
    Outputs::check(&timed.output, &["csv", "svg", "html"], timed.figures.json.as_deref())
}

fn timed_header(lab: &Lab, words: &[&str], time: Option<Duration>, timed: &Timed) -> Header {
    let seconds = time.map(|time| time.as_secs_f64().to_string());
    let mut words = words.to_vec();
    words.extend(timed.all_cores.then_some("--all-cores"));
    words.extend(seconds.iter().flat_map(|seconds| ["--time", seconds]));
    Header::new(lab, &words)
}

fn chart_or_page(kind: &str, chart: String, text: &Report, lab: &Lab) -> Result<Vec<u8>> {
    if kind == "svg" {
        return Ok(chart.into());
    }
    let scene = Scene { size: None, ..lab.scene.clone() };
    text.html(&chart, &canvas::render(&lab.pipelines, &lab.assets, &scene)?)
}

fn no_files(kind: &str) -> Result<Vec<u8>> {
    bail!("this command writes no .{kind} file")
}
