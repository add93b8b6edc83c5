//! The commands and their own flags.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Args, Parser, Subcommand};
use shadelab::measure::advice::Engine;
use shadelab::measure::axis::Axis;
use shadelab::measure::flip::DEFAULT_MAX_ERROR;
use shadelab::scene::parse;
use shadelab::window::lessons;

use super::flags::{Options, SceneFlags, named};

const EXAMPLES: &str = "Examples:
  shadelab                                   open the demo
  shadelab --lesson 1                        take the tour
  shadelab render --model all -o models.png  draw every model at both stages
  shadelab bench --mesh statue.glb           time your own mesh
  shadelab compare --model ggx,fast.glsl     is it quicker, and does it look the same?
  shadelab compare --vs \"--msaa 4\"           the same for any other change
  shadelab sweep --over triangles --model ggx -o sweep.html
  shadelab advise --mesh statue.glb          the cheapest lighting that looks the same
  shadelab inspect --gpu all                 count instructions on GPUs that you do not have
  shadelab model phong > my.glsl && shadelab --model my.glsl";

/// Shows and times per-vertex against per-pixel lighting, in Vulkan. With no command, `view`.
#[derive(Parser)]
#[command(name = "shadelab", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// The device to use, by index or by part of its name [default: the strongest]
    #[arg(long, global = true, value_name = "INDEX|NAME")]
    pub device: Option<String>,
    /// Run the Khronos validation layer, and fail on any message from it
    #[arg(long, global = true)]
    pub validate: bool,
    #[command(flatten)]
    pub view: View,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open the lighting lab in a window
    View(View),
    /// Draw the picture into a PNG, with no window
    Render(Render),
    /// Time each set-up, with GPU timestamps
    Bench(Bench),
    /// Hold each set-up against the first: its time, its error, and a gate for CI
    Compare(Compare),
    /// Time the set-ups along one axis, and find where they cross
    Sweep(Sweep),
    /// Measure how different the set-ups look
    Diff(Diff),
    /// Find the cheapest lighting that looks the same
    Advise(Advise),
    /// Show each set-up's shaders as a GPU's own compiler sees them, even one that you do not have
    Inspect(Inspect),
    #[command(name = shadelab::inspect::child::COMMAND, hide = true)]
    CompileForInspect,
    /// Plot a model's lobes, and test its energy and reciprocity
    Brdf(Brdf),
    /// List the Vulkan devices and what they support
    Devices {
        /// Write the list as JSON; `-` is standard output
        #[arg(long, value_name = "FILE|-")]
        json: Option<PathBuf>,
    },
    /// Print the GLSL of a built-in model or lightmap encoding, to start your own from
    Model {
        /// Its name, such as blinn-phong or rgbm
        name: String,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Default, PartialEq)]
pub struct View {
    /// Exit after this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// Open a step of the tour, by number or name
    #[arg(long, value_name = "N|NAME", value_parser = lessons::find)]
    pub lesson: Option<usize>,
    /// Start with the lights still
    #[arg(long)]
    pub paused: bool,
    /// Do not wait for the display between frames
    #[arg(long)]
    pub no_vsync: bool,
    /// On exit, write the frame rate and the last scene as JSON; `-` is standard output
    #[arg(long, value_name = "FILE|-")]
    pub json: Option<PathBuf>,
    #[command(flatten)]
    pub scene: SceneFlags,
    #[command(flatten)]
    pub presentation: Options<true>,
}

#[derive(Args)]
pub struct Render {
    /// The PNG to write
    #[arg(short, long, value_name = "FILE.png")]
    pub output: PathBuf,
    #[command(flatten)]
    pub scene: SceneFlags,
    #[command(flatten)]
    pub presentation: Options<true>,
}

/// What every command that reports figures takes.
#[derive(Args)]
pub struct Figures {
    /// Print more columns, and how they were measured
    #[arg(long)]
    pub details: bool,
    /// Write the figures as JSON; `-` is standard output, with nothing else
    #[arg(long, value_name = "FILE|-")]
    pub json: Option<PathBuf>,
    #[command(flatten)]
    pub scene: SceneFlags,
}

/// What every command that times takes.
#[derive(Args)]
pub struct Timed {
    /// Let a CPU driver use every core, as when it draws; its figures then vary from run to run
    #[arg(long)]
    pub all_cores: bool,
    #[command(flatten)]
    pub figures: Figures,
}

#[derive(Args)]
pub struct Bench {
    /// Sample for this long, all set-ups together [default: until ±0.5%, or 8]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_hyphen_values = true)]
    pub time: Option<Duration>,
    /// Count whole frames a second instead
    #[arg(long)]
    pub fps: bool,
    /// Also write a .csv, .svg or .html file; repeatable
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    #[command(flatten)]
    pub timed: Timed,
}

#[derive(Args)]
pub struct Sweep {
    /// What to vary
    #[arg(long, value_name = "AXIS", value_parser = named(&Axis::NAMED))]
    pub over: Axis,
    /// The places to measure; for size, heights or WxH
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', allow_hyphen_values = true)]
    pub values: Vec<String>,
    /// Sample each point for this long [default: until ±0.5%, or 3]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_hyphen_values = true)]
    pub time: Option<Duration>,
    /// Also write a .csv, .svg or .html file; repeatable
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    #[command(flatten)]
    pub timed: Timed,
}

#[derive(Args)]
pub struct Compare {
    /// Exit with 3 where a set-up surely takes more than this many times as long as the first
    #[arg(long, value_name = "RATIO", value_parser = positive, allow_hyphen_values = true)]
    pub max_ratio: Option<f64>,
    /// Exit with 3 where the FLIP error of a set-up's worst patch is above this
    #[arg(long, value_name = "ERROR", value_parser = error_limit, allow_hyphen_values = true)]
    pub max_error: Option<f64>,
    /// Take the error against this picture, in place of the first set-up's
    #[arg(long, value_name = "FILE.png")]
    pub reference: Option<PathBuf>,
    /// Sample for this long, all set-ups together [default: until ±0.5%, or 3; 12 with --max-ratio]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_hyphen_values = true)]
    pub time: Option<Duration>,
    /// Also write a page, or a table for a pull request; repeatable
    #[arg(short, long, value_name = "FILE.html|.md")]
    pub output: Vec<PathBuf>,
    #[command(flatten)]
    pub timed: Timed,
}

#[derive(Args)]
pub struct Diff {
    /// Take the error against this picture, in place of the first set-up's
    #[arg(long, value_name = "FILE.png")]
    pub reference: Option<PathBuf>,
    /// Also write both pictures and a heat map of the error
    #[arg(short, long, value_name = "FILE.png")]
    pub output: Vec<PathBuf>,
    #[command(flatten)]
    pub figures: Figures,
}

#[derive(Args)]
pub struct Advise {
    /// The FLIP error that the worst patch of every view must stay below
    #[arg(long, value_name = "ERROR", default_value_t = DEFAULT_MAX_ERROR, value_parser = share, allow_hyphen_values = true)]
    pub max_error: f64,
    /// The lights never move against the mesh, so they may be baked
    #[arg(long = "static")]
    pub is_static: bool,
    /// Try only what this engine can be set to, and say where
    #[arg(long, value_parser = named(&Engine::NAMED))]
    pub engine: Option<Engine>,
    /// Choose the best-looking set-up whose pass takes at most this long
    #[arg(long, value_name = "MS", value_parser = positive, allow_hyphen_values = true)]
    pub budget: Option<f64>,
    /// Also write a page with a plot of time against error, and each set-up's worst view
    #[arg(short, long, value_name = "FILE.html")]
    pub output: Vec<PathBuf>,
    #[command(flatten)]
    pub timed: Timed,
}

#[derive(Args)]
pub struct Inspect {
    /// steam-deck, adreno-618, adreno-740, apple-m1, geforce-ampere or all [default: your own device]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub gpu: Vec<String>,
    /// Also give each shader's disassembly
    #[arg(long)]
    pub isa: bool,
    #[command(flatten)]
    pub figures: Figures,
}

#[derive(Args)]
pub struct Brdf {
    /// Also write the lobes and the energy as a chart
    #[arg(short, long, value_name = "FILE.svg")]
    pub output: Vec<PathBuf>,
    #[command(flatten)]
    pub figures: Figures,
}

fn seconds(text: &str) -> Result<Duration> {
    parse::numbers::<1>(text)?;
    let seconds: f64 = text.trim().parse()?;
    ensure!((1e-6..=86_400.0).contains(&seconds), "give a time above 0, of at most a day");
    Ok(Duration::from_secs_f64(seconds))
}

fn share(text: &str) -> Result<f64> {
    let share: f64 = text.trim().parse()?;
    ensure!(share > 0.0 && share <= 1.0, "give a number above 0, of at most 1");
    Ok(share)
}

/// Unlike a threshold, a limit may be 0: that asks for the very same picture.
fn error_limit(text: &str) -> Result<f64> {
    let limit: f64 = text.trim().parse()?;
    ensure!((0.0..=1.0).contains(&limit), "give a number from 0 to 1");
    Ok(limit)
}

fn positive(text: &str) -> Result<f64> {
    let number: f64 = text.trim().parse()?;
    ensure!(number > 0.0 && number.is_finite(), "give a number above 0");
    Ok(number)
}
