//! Whether `bench` can be trusted on this machine: do its intervals hold from run to run, with and
//! without a busy core beside it, and does it find a planted difference of 2%?
//!
//!     cargo bench --bench trust

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use shadelab::gpu::Device;
use shadelab::import;
use shadelab::measure::sample_queue::Workload;
use shadelab::measure::sampler::{self, Budget};
use shadelab::measure::statistics::{Interval, median};
use shadelab::measure::verdict::Verdict;
use shadelab::measure::{Lab, one_core};
use shadelab::scene::{LightingModel, LightingStage, Scene};

const RUNS: usize = 40;
const PLANTED_RUNS: usize = 10;

fn main() -> Result<()> {
    intervals("alone")?;
    let busy = AtomicBool::new(true);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while busy.load(Ordering::Relaxed) {
                std::hint::spin_loop()
            }
        });
        let result = intervals("beside a busy core");
        busy.store(false, Ordering::Relaxed);
        result
    })?;
    let found = (0..PLANTED_RUNS).map(|_| planted()).collect::<Result<Vec<Verdict>>>()?;
    let right = found.iter().filter(|&&verdict| verdict == Verdict::Slower).count();
    println!("a planted 2% was found in {right} of {PLANTED_RUNS} runs of 2 s");
    Ok(())
}

/// Each run is a process of its own, as a user's are.
fn intervals(condition: &str) -> Result<()> {
    let (mut ratios, mut controls, mut shares) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..RUNS {
        let arguments = "bench --model blinn-phong --time 2 --json -".split(' ');
        let output = Command::new(env!("CARGO_BIN_EXE_shadelab")).args(arguments).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let json: Value = serde_json::from_slice(&output.stdout)?;
        let number =
            |path: &str| json.pointer(path).and_then(Value::as_f64).context("a figure is missing");
        let interval = |path: &str| -> Result<Interval> {
            let [estimate, low, high] =
                ["estimate", "low", "high"].map(|end| number(&format!("{path}/{end}")));
            Ok(Interval { estimate: estimate?, low: low?, high: high? })
        };
        ratios.push(interval("/comparisons/0/ratio")?);
        controls.push(interval("/control/ratio")?);
        shares.push(number("/results/0/gpu_ms/estimate")? / number("/results/0/wall_ms")?);
    }
    let estimates: Vec<f64> = ratios.iter().map(|ratio| ratio.estimate).collect();
    let middle = median(&estimates).context("no runs")?;
    let holding =
        |intervals: &[Interval], value: f64| intervals.iter().filter(|it| it.holds(value)).count();
    let range = |values: &[f64]| {
        let (least, most) =
            values.iter().fold((f64::MAX, 0.0_f64), |(a, b), &value| (a.min(value), b.max(value)));
        format!("{least:.3} to {most:.3}")
    };
    println!("{RUNS} runs {condition}:");
    println!("  the control held 1 in {}", holding(&controls, 1.0));
    println!(
        "  pixel/vertex was {}, and held its median {middle:.3} in {}",
        range(&estimates),
        holding(&ratios, middle)
    );
    println!("  gpu_ms over wall_ms was {}", range(&shares));
    Ok(())
}

/// 51 layers of the mesh against 50.
fn planted() -> Result<Verdict> {
    let scene = Scene { size: Some([120, 90].into()), layers: 50, ..Default::default() };
    let lab = Lab::new(
        &one_core::open(|| Device::headless(None))?.0,
        scene.clone(),
        import::content(&scene, None)?,
    )?;
    let heavier = lab.with(Scene { layers: 51, ..scene })?;
    let (target, model) = (lab.target()?, LightingModel::named("blinn-phong")?);
    let pass = |lab: &Lab| lab.pass(&target, &model, LightingStage::Pixel);
    let passes = [pass(&lab)?, pass(&heavier)?, pass(&lab)?];
    let budget = Budget::Exactly(Duration::from_secs(2));
    let samples = sampler::sample(
        lab.device(),
        &passes.each_ref().map(Workload::of),
        budget,
        |_| false,
        &|_| Ok(()),
    )?;
    Ok(Verdict::judge(samples.ratio(0, 1), samples.ratio(0, 2), false))
}
