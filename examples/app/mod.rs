//! The event loop of steps 2 and 9. There is no Vulkan here: winit opens a window, and we draw
//! into it again and again until it is closed.

use std::sync::Arc;

use anyhow::{Result, ensure};
use shadelab::gpu::validation::ValidationLog;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

pub trait Draw: Sized {
    fn new(window: Arc<Window>, log: &ValidationLog) -> Result<Self>;
    fn draw(&mut self) -> Result<()>;
}

struct App<R> {
    log: ValidationLog,
    renderer: Option<R>,
    error: Option<anyhow::Error>,
}

impl<R: Draw> ApplicationHandler for App<R> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let attributes = Window::default_attributes().with_title("shadelab: a window");
        let open = || R::new(Arc::new(event_loop.create_window(attributes)?), &self.log);
        match open() {
            Ok(renderer) => self.renderer = Some(renderer),
            Err(error) => {
                self.error = Some(error);
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let (WindowEvent::RedrawRequested, Some(renderer)) = (&event, &mut self.renderer) {
            self.error = renderer.draw().err();
        }
        if event == WindowEvent::CloseRequested || self.error.is_some() {
            self.renderer = None;
            event_loop.exit();
        }
    }
}

pub fn run<R: Draw>() -> Result<()> {
    let mut app = App::<R> { log: ValidationLog::default(), renderer: None, error: None };
    EventLoop::new()?.run_app(&mut app)?;
    ensure!(app.log.count() == 0, "the validation layer found mistakes");
    app.error.map_or(Ok(()), Err)
}
