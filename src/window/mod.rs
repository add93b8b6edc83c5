//! The lighting lab in a window. This is the only user of winit.
//!
//! The interface changes only plain data, the `EditorState`, and returns the actions that it cannot
//! take by itself. The [`Editor`] takes those, and brings the GPU's objects up to date before the
//! next frame. Start reading at `App::draw`.

mod advisor;
mod app;
mod displayed;
mod editor;
mod files;
mod interface;
mod job;
mod keys;
pub mod lessons;
mod live_cost;
mod lobes;
mod navigation;
mod panel;
mod plots;
mod rings;
mod screen;
mod state;
mod tour;
mod viewer;
mod viewport;
mod watch;
mod widgets;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use self::app::App;
pub use self::{app::Summary, editor::Editor, job::has_left_threads_running};
use crate::gpu::validation::ValidationLog;
use crate::measure::Header;
use crate::options::Plan;
use crate::scene::Content;

/// Asks for a frame, from any thread.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// How the window starts.
pub struct Options {
    /// What it shows first.
    pub plan: Plan,
    /// The meshes and images of that.
    pub contents: Vec<Content>,
    /// The step of the tour to open, counted from 0.
    pub lesson: Option<usize>,
    /// Exit after this many frames.
    pub frames: Option<u64>,
    /// Whether the lights start still.
    pub paused: bool,
    /// Whether frames wait for the display.
    pub vsync: bool,
    /// The device to use, by index or name.
    pub device: Option<String>,
    /// Where validation reports, if it runs.
    pub log: Option<ValidationLog>,
    /// Where pictures and scenes are saved. An empty path is the current folder.
    pub save_folder: PathBuf,
    /// Receives a line for the terminal.
    pub tell: fn(&str),
}

/// A connection to the desktop.
pub struct Display(EventLoop<()>);

impl Display {
    /// Connects, or returns `None` where there is no display.
    pub fn open() -> Option<Self> {
        EventLoop::new().ok().map(Self)
    }

    /// Runs the window until it is closed, and says how that went.
    pub fn run(self, options: Options) -> Result<(Header, Summary)> {
        let proxy = self.0.create_proxy();
        let wake: Wake = Arc::new(move || proxy.send_event(()).unwrap_or_default());
        let mut handler = Handler { options, wake, app: None, outcome: None };
        self.0.run_app(&mut handler)?;
        handler.outcome.context("the window closed before it had opened")?
    }
}

struct Handler {
    options: Options,
    wake: Wake,
    app: Option<App>,
    outcome: Option<Result<(Header, Summary)>>,
}

impl Handler {
    fn fail(&mut self, event_loop: &ActiveEventLoop, error: anyhow::Error) {
        (self.app, self.outcome) = (None, Some(Err(error)));
        event_loop.exit();
    }
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.app.is_none() {
            match App::new(event_loop, &mut self.options, &self.wake) {
                Ok(app) => self.app = Some(app),
                Err(error) => self.fail(event_loop, error),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(app) = self.app.as_mut().filter(|_| !event_loop.exiting()) else { return };
        match app.handle(&event) {
            Ok(()) if app.is_done() => event_loop.exit(),
            Ok(()) => {}
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        self.app.iter_mut().for_each(|app| app.next_frame = Some(Instant::now()));
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, _: StartCause) {
        event_loop.set_control_flow(ControlFlow::Wait);
    }

    /// Sleeps until a frame is due, which is never while the lab is paused and untouched.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(app) = &mut self.app else { return };
        match app.next_frame {
            Some(due) if due > Instant::now() => {
                event_loop.set_control_flow(ControlFlow::WaitUntil(due))
            }
            Some(_) => app.request_frame(),
            None => {}
        }
    }

    /// The surface must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(app) = self.app.take() {
            self.outcome = Some(app.close());
        }
    }
}
