use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use image::RgbImage;
use serde_json::Value;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub const SHADELAB: &str = env!("CARGO_BIN_EXE_shadelab");

/// `program` on one of Mesa's GPU drivers, over a stand-in for the hardware that runs nothing.
pub fn on_gpu(name: &str, program: impl AsRef<Path>) -> Command {
    shadelab::inspect::Gpu::named(name).unwrap()[0].command(program.as_ref()).unwrap()
}

/// An OBJ file's one triangle.
pub const TRIANGLE: &str = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";

/// An empty folder to run shadelab in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn image(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    /// Writes a PNG of one colour.
    pub fn paint(&self, name: &str, color: [u8; 3]) {
        self.write(name, "");
        RgbImage::from_pixel(2, 2, image::Rgb(color)).save(self.path(name)).unwrap();
    }

    /// shadelab with validation and no display.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(SHADELAB);
        command.arg("--validate").args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    pub fn run(&self, arguments: &str) -> String {
        succeeded(self.command(arguments).output().unwrap())
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json -"))).unwrap()
    }

    pub fn render(&self, flags: &str) -> RgbImage {
        self.run(&format!("render -o out.png {flags}"));
        self.image("out.png")
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, status: i32, cause: &str) -> String {
        refused(self.command(arguments), status, cause)
    }
}

#[track_caller]
pub fn succeeded(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn refused(mut command: Command, status: i32, cause: &str) -> String {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(status), "{command:?}: {message}");
    assert!(message.contains(cause), "{command:?}: {message}");
    assert!(!message.contains("validation:") && output.stdout.is_empty(), "{message}");
    message
}

pub fn distance(a: [u8; 3], b: [u8; 3]) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()
}

/// How many pixels differ by more than `tolerance`.
pub fn differing(a: &RgbImage, b: &RgbImage, tolerance: u8) -> usize {
    assert_eq!(a.dimensions(), b.dimensions());
    a.pixels().zip(b.pixels()).filter(|(a, b)| distance(a.0, b.0) > tolerance).count()
}

#[track_caller]
pub fn number(json: &Value, pointer: &str) -> f64 {
    json.pointer(pointer)
        .and_then(Value::as_f64)
        .unwrap_or_else(|| panic!("no {pointer} in {json}"))
}

/// The estimate of an interval, which must lie between its ends.
pub fn estimate(interval: &Value) -> f64 {
    let [low, estimate, high] =
        ["low", "estimate", "high"].map(|key| interval[key].as_f64().unwrap());
    assert!(low <= estimate && estimate <= high, "{interval}");
    estimate
}

/// Every file under a folder of the project that has this extension.
pub fn files(folder: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let entries =
        std::fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let nested =
        entries.flat_map(|path| if path.is_dir() { files(path, extension) } else { vec![path] });
    nested.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}
