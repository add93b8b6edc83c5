//! An open window: turns winit's events into egui's input, and decides when to draw.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Serialize;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::controls::Controls;
use super::job::Job;
use super::screen::Screen;
use super::workbench::Workbench;
use super::{Options, Wake};
use crate::gpu::memory;
use crate::import;
use crate::measure::{Header, Lab};
use crate::picture::{Drawing, theme};
use crate::shader::live;

/// How a run of the window went.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// Frames shown.
    pub frames: u64,
    /// Frames a second, from the first to the last. `None` for a single frame.
    pub fps: Option<f64>,
    /// From asking for the window to the end of its first frame.
    pub first_frame_s: Option<f64>,
    /// Device memory in use at the end.
    pub device_bytes: u64,
}

pub struct App {
    screen: Screen,
    workbench: Workbench,
    controls: Controls,
    egui: egui_winit::State,
    window: Arc<Window>,
    /// When to draw next, if nothing happens before.
    pub next_frame: Option<Instant>,
    hidden: bool,
    opened: Instant,
    first_frame: Option<Instant>,
    frames: u64,
    most_frames: Option<u64>,
    warm_up: Option<Job<()>>,
    wake: Wake,
}

impl App {
    pub fn new(event_loop: &ActiveEventLoop, options: &Options, wake: &Wake) -> Result<Self> {
        let opened = Instant::now();
        let controls = Controls::new(options);
        let attributes = Window::default_attributes().with_title("shadelab");
        let attributes = match controls.window_size(&options.scene) {
            Some(size) => attributes.with_inner_size(LogicalSize::new(size.x, size.y)),
            None => attributes.with_inner_size(LogicalSize::new(1280, 720)),
        };
        // A bad file is found out before any window appears.
        let content = import::content(&options.scene, None)?;
        let window =
            Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let screen = Screen::new(window.clone(), options)?;
        let lab = Lab::new(&screen.device, options.scene.clone(), content)?;
        let workbench = Workbench::new(lab, screen.channels, wake, options.tell)?;

        let context = theme::context();
        let scale = window.scale_factor() as f32;
        let max_side =
            screen.device.adapter.properties.limits.max_image_dimension2_d.min(2048) as usize;
        let egui = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            &*window,
            Some(scale),
            None,
            Some(max_side),
        );
        Ok(Self {
            screen,
            workbench,
            controls,
            egui,
            window,
            next_frame: Some(opened),
            hidden: false,
            opened,
            first_frame: None,
            frames: 0,
            most_frames: options.frames,
            warm_up: None,
            wake: wake.clone(),
        })
    }

    pub fn handle(&mut self, event: &WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.controls.quit = true,
            WindowEvent::Occluded(hidden) => self.hidden = *hidden,
            _ => {}
        }
        if self.egui.on_window_event(&self.window, event).repaint {
            self.next_frame = Some(Instant::now());
        }
        Ok(())
    }

    pub fn request_frame(&mut self) {
        self.next_frame = None;
        self.window.request_redraw();
    }

    pub fn is_done(&self) -> bool {
        self.controls.quit || self.most_frames.is_some_and(|most| self.frames >= most)
    }

    fn draw(&mut self) -> Result<()> {
        let Self { screen, workbench, controls, egui, window, .. } = self;
        let size = window.inner_size();
        if self.hidden || window.is_minimized() == Some(true) || size.width == 0 || size.height == 0
        {
            // Not every desktop tells us when a window comes back, so we look now and then.
            self.next_frame = Some(Instant::now() + Duration::from_millis(250));
            return Ok(());
        }
        let mut delay = Duration::ZERO;
        let drawn = screen.begin_frame(window, controls.vsync)?;
        if drawn {
            // The input is read only now, after all waiting, so that the frame is fresh.
            let context = egui.egui_ctx().clone();
            let mut layout = controls.layout;
            let mut output = context
                .run_ui(egui.take_egui_input(window), |ui| layout = controls.show(ui, workbench));
            let drawing = Drawing::take(&context, &mut output);
            egui.handle_platform_output(window, output.platform_output);
            let delays = output.viewport_output.values().map(|viewport| viewport.repaint_delay);
            delay = delays.min().unwrap_or(Duration::MAX);
            screen.draw(window, &mut workbench.picture, &workbench.lab.scene, &layout, drawing)?;
        }
        if drawn && self.first_frame.is_none() {
            self.screen.finish()?;
            self.first_frame = Some(Instant::now());
            self.warm_up = Some(Job::start(&self.wake, live::warm_up));
        }
        self.frames += u64::from(drawn);
        // A window that is counting its frames must reach the end, even when paused.
        let delay = if self.most_frames.is_some() { Duration::ZERO } else { delay };
        self.next_frame = Instant::now().checked_add(delay);
        Ok(())
    }

    pub fn close(mut self) -> Result<(Header, Summary)> {
        self.screen.finish()?;
        let since_first =
            self.first_frame.filter(|_| self.frames > 1).map(|first| first.elapsed().as_secs_f64());
        let summary = Summary {
            frames: self.frames,
            fps: since_first.map(|seconds| (self.frames - 1) as f64 / seconds),
            first_frame_s: self.first_frame.map(|first| (first - self.opened).as_secs_f64()),
            device_bytes: memory::bytes_in_use(&self.screen.device),
        };
        Ok((Header::new(&self.workbench.lab, &["view"]), summary))
    }
}
