//! One function for each command.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde_json::json;
use shadelab::gpu::Instance;
use shadelab::gpu::adapter::{self, Adapter};
use shadelab::inspect::{self, Gpu};
use shadelab::lab::Lab;
use shadelab::measure::advice::{Engine, Question};
use shadelab::measure::axis::Axis;
use shadelab::measure::compare::Gate;
use shadelab::measure::diff::Side;
use shadelab::measure::sampler::Budget;
use shadelab::measure::{self, DeviceInfo, Header};
use shadelab::options::{Pairing, Plan, usage};
use shadelab::picture::canvas;
use shadelab::report::html::Figure;
use shadelab::report::{self, Report, output};
use shadelab::scene::lightmap::Encoding;
use shadelab::scene::{Experiment, LightingModel, parse};
use shadelab::window::{self, lessons};

use super::arguments::{
    Advise, Bench, Brdf, Compare, Diff, Figures, Inspect, Render, Sweep, Timed, View,
};
use super::outputs::Outputs;
use super::session::Session;
use super::{plans, terminal};

/// A `bare` call, with no command, still shows something where there is no display.
pub fn view(session: &Session, arguments: &View, bare: bool) -> Result<()> {
    let default = arguments.lesson.map_or_else(Plan::demo, lessons::plan);
    let plan = plans::presented(&arguments.scene, &arguments.presentation.0, default)?;
    canvas::arrange(&plan.experiment(Pairing::ByModel), plan.presentation).map_err(usage)?;
    let outputs =
        Outputs::new(&[], &[], arguments.json.as_deref())?.for_plan(&plan, &arguments.scene)?;
    let Some(display) = window::Display::open() else {
        ensure!(
            bare,
            "there is no display to open a window on: `shadelab render -o FILE.png` draws the same picture into a file"
        );
        return without_display(session, plan, &outputs);
    };
    // A bad file is found out before any window appears.
    let contents = shadelab::import::contents(&plan.experiment(Pairing::ByModel), &[])?;
    outputs.spare(contents.iter().flat_map(|content| &content.original.files))?;
    let (header, summary) = display.run(window::Options {
        plan,
        contents,
        lesson: arguments.lesson,
        frames: arguments.frames,
        paused: arguments.paused,
        vsync: !arguments.no_vsync,
        device: session.device.clone(),
        log: session.log.clone(),
        save_folder: PathBuf::new(),
        tell: terminal::note,
    })?;
    outputs.spare(&summary.files_read)?;
    outputs.deliver("", &report::json(&header, summary)?, no_files)
}

/// What the window would have shown, as a PNG and a table.
fn without_display(session: &Session, mut plan: Plan, outputs: &Outputs) -> Result<()> {
    terminal::note("note: there is no display, so the picture goes to a file");
    let lab = session.open_to_time(plan.experiment(Pairing::ByModel), outputs, false)?;
    let picture = canvas::render(&lab, plan.presentation)?;
    let path = output::write_new(Path::new(""), "png", &report::png(&picture)?)?;
    terminal::note(&format!("wrote {}", path.display()));
    // The report names the `bench` that repeats it, which takes no ways to look.
    plan.presentation = Default::default();
    let header = Header::new(&lab, plan.command(&["bench"]))?;
    time_passes(&lab, &header, Budget::AtMost(Duration::from_secs(3)), outputs, false)
}

pub fn render(session: &Session, arguments: &Render) -> Result<()> {
    let plan = plans::presented(&arguments.scene, &arguments.presentation.0, Plan::demo())?;
    let experiment = plan.experiment(Pairing::ByModel);
    canvas::arrange(&experiment, plan.presentation).map_err(usage)?;
    let outputs = Outputs::new(std::slice::from_ref(&arguments.output), &["png"], None)?;
    let outputs = outputs.for_plan(&plan, &arguments.scene)?;
    let lab = session.open(experiment, &outputs)?;
    outputs.deliver("", &[], |_| report::png(&canvas::render(&lab, plan.presentation)?))
}

pub fn bench(session: &Session, arguments: &Bench) -> Result<()> {
    let &Bench { time, fps, ref output, ref timed } = arguments;
    let plan = plans::grid(&timed.figures.scene, false)?;
    let experiment = plan.experiment(Pairing::ByModel);
    measure::timings::check_memory(&experiment).map_err(usage)?;
    let outputs = outputs(output, &["csv", "svg", "html"], &timed.figures, &plan)?;
    let lab = session.open_to_time(experiment, &outputs, timed.all_cores || fps)?;
    let words: &[&str] = if fps { &["bench", "--fps"] } else { &["bench"] };
    let header = timed_header(&lab, &plan, words, time, timed)?;
    if !fps {
        let budget = time.map_or(measure::bench::DEFAULT_BUDGET, Budget::Exactly);
        return time_passes(&lab, &header, budget, &outputs, timed.figures.details);
    }
    let time = time.unwrap_or(Duration::from_secs(6));
    let rates = measure::fps::run(&lab, time, &terminal::progress("counting")?)?;
    let report = report::bench::fps_report(&header, &rates);
    let json = report::json(&header, json!({ "results": rates }))?;
    outputs.deliver(&report.text(timed.figures.details), &json, |kind| match kind {
        "csv" => report::bench::fps_csv(&header, &rates),
        _ => chart_or_page(
            kind,
            report::bench::fps_svg(&header, &lab.experiment, &rates)?,
            &report,
            &lab,
        ),
    })
}

fn time_passes(
    lab: &Lab,
    header: &Header,
    budget: Budget,
    outputs: &Outputs,
    details: bool,
) -> Result<()> {
    let bench = measure::bench::run(lab, budget, &terminal::progress("timing")?)?;
    let report = report::bench::report(header, &lab.experiment, &bench);
    outputs.deliver(&report.text(details), &report::json(header, &bench)?, |kind| match kind {
        "csv" => report::bench::csv(header, &bench),
        _ => {
            chart_or_page(kind, report::bench::svg(header, &lab.experiment, &bench)?, &report, lab)
        }
    })
}

/// Returns whether every set-up kept to the limits.
pub fn compare(session: &Session, arguments: &Compare) -> Result<bool> {
    let &Compare { max_ratio, max_error, ref reference, time, ref output, ref timed } = arguments;
    let plan = plans::compared(&timed.figures.scene)?;
    let (experiment, gate) = (plan.experiment(Pairing::WithFirst), Gate { max_ratio, max_error });
    gate.check(&experiment, reference.is_some()).map_err(usage)?;
    measure::timings::check_memory(&experiment).map_err(usage)?;
    measure::diff::check_memory(&experiment, if output.is_empty() { 0 } else { 12 })
        .map_err(usage)?;
    let outputs = outputs(output, &["html", "md"], &timed.figures, &plan)?;
    let picture = read_reference(reference, &experiment, &outputs)?;
    let lab = session.open_to_time(experiment, &outputs, timed.all_cores)?;

    let mut words = vec!["compare".to_owned()];
    words.extend(max_ratio.map(|ratio| format!("--max-ratio={ratio}")));
    words.extend(max_error.map(|error| format!("--max-error={error}")));
    words.extend(reference_flag(reference));
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let header = with_nan_warnings(timed_header(&lab, &plan, &words, time, timed)?, &lab)?;
    let budget = time.map_or(gate.default_budget(), Budget::Exactly);
    let compared = measure::compare::run(
        &lab,
        picture.as_ref(),
        gate,
        budget,
        &terminal::progress("comparing")?,
    )?;
    let report = report::compare::report(&header, &lab.experiment, &compared);
    outputs.deliver(
        &report.text(timed.figures.details),
        &report::json(&header, &compared)?,
        |kind| match kind {
            "md" => Ok(report.markdown().into()),
            _ => {
                let figures =
                    compared.comparisons.iter().flat_map(|outcome| Figure::of_diff(&outcome.diff));
                report.html(
                    &report::bench::svg(&header, &lab.experiment, &compared.bench)?,
                    &figures.collect::<Vec<_>>(),
                )
            }
        },
    )?;
    Ok(compared.passed)
}

pub fn sweep(session: &Session, arguments: &Sweep) -> Result<()> {
    let Sweep { over, values, time, output, timed } = arguments;
    let plan = plans::grid(&timed.figures.scene, *over == Axis::Layers)?;
    let experiment = plan.experiment(Pairing::ByModel);
    over.check(&experiment).map_err(usage)?;
    let steps_for = |experiment: &Experiment| {
        let step = |value: &String| over.parse(value, experiment);
        let steps: Result<Vec<_>> = values.iter().map(step).collect();
        steps.map_err(|error| usage(error.context("--values")))
    };
    steps_for(&experiment)?;
    let outputs = outputs(output, &["csv", "svg", "html"], &timed.figures, &plan)?;
    let lab = session.open_to_time(experiment, &outputs, timed.all_cores)?;
    // The steps move the camera and count the lights, which may come from the mesh file.
    let explicit = lab.explicit()?;
    let steps = match values.is_empty() {
        true => over.default_steps(&explicit)?,
        false => steps_for(&explicit.experiment)?,
    };

    let proceed = terminal::stoppable_progress("sweeping")?;
    let budget = time.map_or(measure::sweep::DEFAULT_BUDGET, Budget::Exactly);
    let sweep = measure::sweep::run(&lab, *over, steps, budget, &proceed)?;
    drop(proceed);

    let (mut words, values) =
        (vec!["sweep", "--over", parse::name_of(&Axis::NAMED, *over)], values.join(","));
    if !values.is_empty() {
        words.extend(["--values", &values]);
    }
    let header = timed_header(&lab, &plan, &words, *time, timed)?;
    let report = report::sweep::report(&header, &lab.experiment, &sweep);
    outputs.deliver(
        &report.text(timed.figures.details),
        &report::json(&header, &sweep)?,
        |kind| match kind {
            "csv" => report::sweep::csv(&header, &sweep),
            _ => chart_or_page(
                kind,
                report::sweep::svg(&header, &lab.experiment, &sweep)?,
                &report,
                &lab,
            ),
        },
    )?;
    sweep.failure.map_or(Ok(()), |failure| bail!(failure))
}

pub fn diff(session: &Session, Diff { reference, output, figures }: &Diff) -> Result<()> {
    let plan = plans::diffed(&figures.scene, reference.is_some())?;
    let experiment = plan.experiment(Pairing::ByModel);
    if !output.is_empty() {
        report::diff::layout_of(&experiment).check().map_err(usage)?;
    }
    // The sheet has three cells a pair, each drawn, read back and encoded.
    measure::diff::check_memory(&experiment, if output.is_empty() { 0 } else { 3 * 14 })
        .map_err(usage)?;
    let outputs = outputs(output, &["png"], figures, &plan)?;
    let picture = read_reference(reference, &experiment, &outputs)?;
    let lab = session.open(experiment, &outputs)?;

    let flag = reference_flag(reference);
    let words: Vec<&str> = ["diff"].into_iter().chain(flag.as_deref()).collect();
    let header = with_nan_warnings(Header::new(&lab, plan.command(&words))?, &lab)?;
    let diffs = measure::diff::run(&lab, picture.as_ref())?;
    let json = report::json(&header, report::diff::json(&lab.experiment, &diffs))?;
    let text = report::diff::report(&header, &lab.experiment, &diffs).text(figures.details);
    outputs.deliver(&text, &json, |_| report::png(&report::diff::picture(&lab, &header, &diffs)?))
}

pub fn advise(session: &Session, arguments: &Advise) -> Result<()> {
    let &Advise { max_error, is_static, engine, budget, ref output, ref timed } = arguments;
    let mut plan = plans::advised(&timed.figures.scene)?;
    let experiment = plan.experiment(Pairing::ByModel);
    // The reference is kept in up to 60 views, and each finalist in one.
    measure::diff::check_memory(&experiment, 250).map_err(usage)?;
    let mut outputs = outputs(output, &["html"], &timed.figures, &plan)?;
    let lab = session.open_to_time(experiment, &outputs, timed.all_cores)?;

    let mut words = vec!["advise".to_owned(), format!("--max-error={max_error}")];
    words.extend(is_static.then(|| "--static".into()));
    words.extend(
        engine.map(|engine| format!("--engine={}", parse::name_of(&Engine::NAMED, engine))),
    );
    words.extend(budget.map(|ms| format!("--budget={ms}")));
    let header = timed_header(
        &lab,
        &plan,
        &words.iter().map(String::as_str).collect::<Vec<_>>(),
        None,
        timed,
    )?;
    let question = Question { max_error, is_static, engine, budget_ms: budget };
    let advice = measure::advice::run(
        &lab,
        &plan.first,
        question,
        &terminal::stoppable_progress("searching")?,
    )?;

    plan.versus.extend(
        advice.best.iter().filter(|best| !best.vs.is_empty()).map(|best| best.setup.clone()),
    );
    outputs.change_scene(&plan)?;
    let mut body = serde_json::to_value(&advice)?;
    (body["reason"], body["answer"]) =
        (report::advice::reason(&advice).into(), report::advice::sentence(&advice).into());
    let report = report::advice::report(&header, &advice);
    outputs.deliver(&report.text(timed.figures.details), &report::json(&header, body)?, |_| {
        report.html(&report::frontier::html(&advice)?, &[])
    })
}

pub fn inspect(session: &Session, Inspect { gpu, isa, figures }: &Inspect) -> Result<()> {
    let gpus = gpu
        .iter()
        .map(|name| Gpu::named(name).map_err(usage))
        .collect::<Result<Vec<_>>>()?
        .concat();
    if !gpus.is_empty() {
        Gpu::drivers_folder()?;
    }
    let plan = plans::compared(&figures.scene)?;
    let experiment = plan.experiment(Pairing::WithFirst);
    measure::diff::check_memory(&experiment, 8).map_err(usage)?;
    let outputs = outputs(&[], &[], figures, &plan)?;
    let lab = session.open(experiment, &outputs)?;
    ensure!(
        !gpus.is_empty() || inspect::can_inspect(lab.device()),
        "the driver of {} tells nothing of its compiled shaders: name other GPUs, as in `shadelab inspect --gpu all`",
        lab.device().adapter.name
    );
    let names = gpus.iter().map(|gpu| gpu.name).collect::<Vec<_>>().join(",");
    let mut words =
        if gpus.is_empty() { vec!["inspect"] } else { vec!["inspect", "--gpu", &names] };
    words.extend(isa.then_some("--isa"));
    let (header, targets) =
        (Header::new(&lab, plan.command(&words))?, inspect::run(&lab, &gpus, *isa)?);
    let code = if *isa { report::inspect::disassembly(&targets) } else { String::new() };
    let report = report::inspect::report(&header, &lab.experiment, &targets);
    let text = code + &report.text(figures.details);
    outputs.deliver(&text, &report::json(&header, json!({ "targets": targets }))?, no_files)?;
    ensure!(targets.iter().any(|target| target.error.is_none()), "no driver gave an answer");
    Ok(())
}

/// What `inspect` runs in a child process, on another GPU's driver.
pub fn compile_for_inspect(session: &Session) -> Result<()> {
    let answer = inspect::child::serve(&session.open_device()?, std::io::stdin())?;
    terminal::print(format!("\n{answer}\n").as_bytes())
}

pub fn brdf(session: &Session, Brdf { output, figures }: &Brdf) -> Result<()> {
    let mut plan = plans::grid(&figures.scene, false)?;
    let outputs = outputs(output, &["svg"], figures, &plan)?;
    // What a model reflects does not depend on the stage.
    plan.other_stages.clear();
    let lab = session.open(plan.experiment(Pairing::WithFirst), &outputs)?;
    let header = Header::new(&lab, plan.command(&["brdf"]))?;
    let mut models = Vec::new();
    for entry in lab.experiment.entries() {
        let name =
            if plan.versus.is_empty() { &entry.setup.settings.model.name } else { &entry.label };
        models.push(measure::brdf::run(&lab, &entry.setup, name)?);
    }
    let text = report::brdf::report(&header, &models).text(figures.details);
    let json = report::json(&header, json!({ "models": models }))?;
    outputs.deliver(&text, &json, |_| Ok(report::brdf::svg(&header, &models)?.into()))
}

pub fn devices(session: &Session, json: Option<&Path>) -> Result<()> {
    let outputs = Outputs::new(&[], &[], json)?;
    outputs.spare_other_files()?;
    let instance = Instance::new(&[], session.log.as_ref())?;
    let adapters = Adapter::list(&instance, None)?;
    let chosen = adapter::choose(&adapters, session.device.as_deref());
    // Where no device is usable, the list that says why matters most.
    let chosen_index = chosen.as_ref().ok().map(|chosen| chosen.index);
    let entry = |adapter: &Adapter| {
        report::devices::Entry::new(adapter, Some(adapter.index) == chosen_index)
    };
    let entries: Vec<_> = adapters.iter().map(entry).collect();
    let device = chosen_index.map(|index| DeviceInfo::new(&adapters[index]));
    let json =
        json!({ "schema": 1, "device": device, "scene": null, "warnings": [], "devices": entries });
    let text: String = entries.iter().map(ToString::to_string).collect();
    outputs.deliver(&text, format!("{json:#}\n").as_bytes(), no_files)?;
    chosen.map(drop)
}

pub fn model(name: &str) -> Result<()> {
    let encoding = Encoding::named(name).map(|encoding| encoding.file);
    let model = encoding.or_else(|_| LightingModel::named(name)).map_err(usage)?;
    if !model.is_lit() {
        return Err(usage("`unlit` has no `shade` function: start from `lambert`"));
    }
    terminal::print(model.source.as_bytes())
}

fn outputs(files: &[PathBuf], kinds: &[&str], figures: &Figures, plan: &Plan) -> Result<Outputs> {
    Outputs::new(files, kinds, figures.json.as_deref())?.for_plan(plan, &figures.scene)
}

fn read_reference(
    path: &Option<PathBuf>,
    experiment: &Experiment,
    outputs: &Outputs,
) -> Result<Option<Side>> {
    outputs.spare(path)?;
    path.as_ref().map(|path| Side::reference(path, experiment)).transpose()
}

fn reference_flag(path: &Option<PathBuf>) -> Option<String> {
    path.as_ref().map(|path| format!("--reference={}", path.display()))
}

/// Two pictures that are black with NaN look the same, and the reader must know why.
fn with_nan_warnings(mut header: Header, lab: &Lab) -> Result<Header> {
    for setup in lab.experiment.setups() {
        let warning = format!(
            "{} gives NaN or infinity for some directions, so its picture may be wrong",
            setup.settings.model.name
        );
        if !header.warnings.contains(&warning) && measure::brdf::gives_nan(lab, setup)? {
            header.warnings.push(warning);
        }
    }
    Ok(header)
}

fn timed_header(
    lab: &Lab,
    plan: &Plan,
    words: &[&str],
    time: Option<Duration>,
    timed: &Timed,
) -> Result<Header> {
    let seconds = time.map(|time| time.as_secs_f64().to_string());
    let mut words = words.to_vec();
    words.extend(timed.all_cores.then_some("--all-cores"));
    words.extend(seconds.iter().flat_map(|seconds| ["--time", seconds]));
    Header::new(lab, plan.command(&words))
}

fn chart_or_page(kind: &str, chart: String, report: &Report, lab: &Lab) -> Result<Vec<u8>> {
    if kind == "svg" { Ok(chart.into()) } else { report.html(&chart, &Figure::of_lab(lab)?) }
}

fn no_files(kind: &str) -> Result<Vec<u8>> {
    bail!("this command writes no .{kind} file")
}
