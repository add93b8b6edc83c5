//! Whether the timing can be trusted on this machine: do intervals hold from run to run, is a copy
//! of a shader called the same, and is a planted difference of 2% found?
//!
//!     cargo bench --bench trust [-- RUNS [SCENE FLAGS]]
//!
//! Each run is a process of its own, as a user's are.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use shadelab::measure::statistics::{Interval, median};
use shadelab::scene::LightingModel;

fn main() -> Result<()> {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let runs: usize =
        arguments.first().map_or(Ok(40), |runs| runs.parse()).context("give a number of runs")?;
    let scene: Vec<&str> = arguments.iter().skip(1).map(String::as_str).collect();

    intervals("alone", runs, &scene)?;
    let busy = AtomicBool::new(true);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while busy.load(Ordering::Relaxed) {
                std::hint::spin_loop()
            }
        });
        let result = intervals("beside a busy core", runs, &scene);
        busy.store(false, Ordering::Relaxed);
        result
    })?;

    let folder = tempfile::tempdir()?;
    let copy = folder.path().join("copy.glsl");
    std::fs::write(&copy, &*LightingModel::named("ggx")?.source)?;
    gate(
        "a copy of ggx",
        runs,
        &[&["--model", "ggx", "--model", &copy.to_string_lossy()], &scene[..]].concat(),
    )?;
    gate(
        "51 layers against 50",
        runs,
        &["--size", "120x90", "--layers", "50", "--vs", "--layers 51"],
    )
}

/// The JSON of one run.
fn shadelab(command: &[&str], flags: &[&str]) -> Result<Value> {
    let output = Command::new(env!("CARGO_BIN_EXE_shadelab"))
        .args(command)
        .args(flags)
        .args(["--json", "-"])
        .output()?;
    ensure!(
        matches!(output.status.code(), Some(0 | 3)),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn interval(json: &Value, path: &str) -> Result<Interval> {
    let end = |end: &str| {
        json.pointer(&format!("{path}/{end}"))
            .and_then(Value::as_f64)
            .context("a figure is missing")
    };
    Ok(Interval { estimate: end("estimate")?, low: end("low")?, high: end("high")? })
}

fn intervals(condition: &str, runs: usize, scene: &[&str]) -> Result<()> {
    let run = |_| shadelab(&["bench", "--model", "blinn-phong", "--time", "2"], scene);
    let all: Vec<Value> = (0..runs).map(run).collect::<Result<_>>()?;
    println!("{runs} runs {condition}:");
    for (name, path) in
        [("the control", "/control/ratio"), ("pixel/vertex", "/comparisons/0/ratio")]
    {
        let found: Vec<Interval> =
            all.iter().map(|json| interval(json, path)).collect::<Result<_>>()?;
        let middle =
            median(&found.iter().map(|it| it.estimate).collect::<Vec<_>>()).context("no runs")?;
        let farthest =
            found.iter().map(|it| (it.estimate / middle - 1.0).abs()).fold(0.0, f64::max);
        let holding = found.iter().filter(|it| it.holds(middle)).count();
        println!(
            "  {name}: {holding} intervals hold the median {middle:.3}, and the farthest estimate is {:.1}% off",
            100.0 * farthest
        );
    }
    Ok(())
}

fn gate(candidate: &str, runs: usize, flags: &[&str]) -> Result<()> {
    let run = |_| shadelab(&["compare", "--max-ratio", "1.005"], flags);
    let all: Vec<Value> = (0..runs).map(run).collect::<Result<_>>()?;
    let called = |verdict: &str| {
        all.iter().filter(|json| json["comparisons"][0]["verdict"] == verdict).count()
    };
    let failed = all.iter().filter(|json| json["passed"] == false).count();
    println!(
        "{runs} runs of {candidate}: {} slower, {} faster; --max-ratio 1.005 failed {failed}",
        called("slower"),
        called("faster")
    );
    Ok(())
}
