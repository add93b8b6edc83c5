//! A real X server with a window manager, and a program running on it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use image::RgbImage;

use crate::support::succeeded;

/// Windows draw flat out, so they take turns.
static TURN: Mutex<()> = Mutex::new(());

/// Waits for `attempt` to give something. The limit only ends a test that has already failed.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(90), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(60));
    }
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Desktop {
    program: Process,
    _manager: Process,
    _server: Process,
    display: String,
    pub window: String,
    _turn: MutexGuard<'static, ()>,
}

impl Desktop {
    /// Starts `program`, and waits until its window has the keyboard and shows something.
    pub fn open(program: Command) -> Self {
        let mut desktop = Self::start(program);
        let active = || {
            desktop
                .tool("xdotool", "getactivewindow")
                .output()
                .ok()
                .filter(|it| it.status.success())
        };
        desktop.window = succeeded(eventually("a window", active)).trim().to_owned();
        assert!(desktop.xdotool("getwindowname WINDOW").contains("shadelab"));
        desktop.until("a first frame", |screen| screen.pixels().any(|pixel| pixel[0] > 150));
        desktop
    }

    /// Runs a `program` that ends by itself.
    pub fn run(program: Command) {
        Self::start(program).wait();
    }

    fn start(mut program: Command) -> Self {
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-noreset", "-screen", "0", "1400x900x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = Process(xvfb.spawn().expect("Xvfb is missing: run scripts/setup --tests"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        let display = format!(":{}", number.trim());
        let tool = |name: &str| {
            let mut command = Command::new(name);
            command.env("DISPLAY", &display);
            command
        };
        let manager =
            Process(tool("openbox").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        let xdotool = |words: &[&str]| {
            tool("xdotool").args(words).output().ok().filter(|output| output.status.success())
        };
        eventually("a window manager", || xdotool(&["get_desktop"]));
        xdotool(&["mousemove", "1399", "899"]);
        let program = Process(
            program.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").spawn().unwrap(),
        );
        Self {
            program,
            _manager: manager,
            _server: server,
            display,
            window: String::new(),
            _turn: turn,
        }
    }

    fn tool(&self, name: &str, arguments: &str) -> Command {
        let mut command = Command::new(name);
        command
            .env("DISPLAY", &self.display)
            .args(shlex::split(&arguments.replace("WINDOW", &self.window)).unwrap());
        command
    }

    /// Runs xdotool, with `WINDOW` standing for the program's window.
    pub fn xdotool(&self, arguments: &str) -> String {
        succeeded(self.tool("xdotool", arguments).output().unwrap())
    }

    /// Waits for a screenshot of the window that passes `test`.
    #[track_caller]
    pub fn until(&self, what: &str, mut test: impl FnMut(&RgbImage) -> bool) -> RgbImage {
        eventually(what, || {
            let output =
                // If the window has gone, `import` waits for a click.
self.tool("timeout", "20 import -silent -window WINDOW -quality 11 png24:-").output().unwrap();
            Some(image::load_from_memory(&output.stdout).ok()?.into_rgb8()).filter(&mut test)
        })
    }

    pub fn clipboard(&self) -> String {
        String::from_utf8(self.tool("xclip", "-o -selection clipboard").output().unwrap().stdout)
            .unwrap()
    }

    /// Closes the window as its close button would. Success includes validation's silence.
    pub fn close(mut self) {
        // A window manager that has only just started can miss a key.
        let mut last_press = None::<Instant>;
        eventually("an exit", || {
            if last_press.is_none_or(|last| last.elapsed() > Duration::from_secs(10)) {
                self.xdotool("key alt+F4");
                last_press = Some(Instant::now());
            }
            self.program.0.try_wait().unwrap()
        });
        self.wait();
    }

    fn wait(mut self) {
        assert!(eventually("an exit", || self.program.0.try_wait().unwrap()).success());
    }
}
