//! An open window: turns winit's events into egui's input, and decides when to draw.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use glam::{UVec2, uvec2};
use serde::Serialize;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::job::Job;
use super::screen::Screen;
use super::viewer::arrangement_of;
use super::{Editor, Options, Wake, interface};
use crate::gpu::memory;
use crate::measure::Header;
use crate::picture::{Drawing, Layout, theme};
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
    /// The files that were opened in it, which no output may replace.
    #[serde(skip)]
    pub files_read: Vec<PathBuf>,
}

pub struct App {
    screen: Screen,
    editor: Editor,
    egui: egui_winit::State,
    window: Arc<Window>,
    /// When to draw next, if nothing happens before.
    pub next_frame: Option<Instant>,
    hidden: bool,
    /// How much the interface is enlarged for the window's size.
    zoom: f32,
    opened: Instant,
    first_frame: Option<Instant>,
    frames: u64,
    most_frames: Option<u64>,
    warm_up: Option<Job<()>>,
    wake: Wake,
}

impl App {
    pub fn new(event_loop: &ActiveEventLoop, options: &mut Options, wake: &Wake) -> Result<Self> {
        let opened = Instant::now();
        let size = window_size(options);
        let attributes = Window::default_attributes()
            .with_title("shadelab")
            .with_inner_size(LogicalSize::new(size.x, size.y));
        let window =
            Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let screen = Screen::new(window.clone(), options)?;
        let editor = Editor::new(&screen.device, options, screen.channels, wake)?;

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
            editor,
            egui,
            window,
            next_frame: Some(opened),
            hidden: false,
            zoom: 1.0,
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
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.editor.state.quit = true,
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
        self.editor.state.quit || self.most_frames.is_some_and(|most| self.frames >= most)
    }

    /// One frame, from top to bottom.
    fn draw(&mut self) -> Result<()> {
        let Self { screen, editor, egui, window, .. } = self;
        let size = uvec2(window.inner_size().width, window.inner_size().height);
        if self.hidden || window.is_minimized() == Some(true) || size.min_element() == 0 {
            // Not every desktop tells us when a window comes back, so we look now and then.
            self.next_frame = Some(Instant::now() + Duration::from_millis(250));
            return Ok(());
        }
        // 1. Wait for the GPU, and for an image of the window.
        if !screen.begin_frame(window, editor.state.vsync)? {
            self.next_frame = Some(Instant::now());
            return Ok(());
        }
        // 2. Bring the picture up to what the user asked for in the last frame.
        let context = egui.egui_ctx().clone();
        let zoom = interface::zoom_for(size.as_vec2() / window.scale_factor() as f32);
        // Only on a change, so that the user's own Ctrl + and Ctrl - stay in force.
        if std::mem::replace(&mut self.zoom, zoom) != zoom {
            context.options_mut(|options| options.zoom_factor = zoom);
        }
        let wait = editor.update(size, egui_winit::pixels_per_point(&context, window))?;

        // 3. Lay out the interface, which takes in the user's latest input.
        let mut output = editor.interact(&context, egui.take_egui_input(window));
        let drawing = Drawing::take(&context, &mut output);
        egui.handle_platform_output(window, output.platform_output);

        // 4. Record, submit and present.
        let (picture, layout) = editor.picture();
        screen.draw(window, picture, layout, drawing)?;

        let delays = output.viewport_output.values().map(|viewport| viewport.repaint_delay);
        // A window that is counting its frames must reach the end, even when paused.
        let counting = self.most_frames.map(|_| Duration::ZERO);
        let delay = delays.chain(wait).chain(counting).min().unwrap_or(Duration::MAX);
        self.next_frame = Instant::now().checked_add(delay);
        self.count_frame()
    }

    /// Frames count from the first that shows what the user asked for.
    fn count_frame(&mut self) -> Result<()> {
        if self.editor.has_started && self.first_frame.is_none() {
            self.screen.finish()?;
            self.first_frame = Some(Instant::now());
            self.warm_up = Some(Job::start(&self.wake, live::warm_up));
        }
        self.frames += u64::from(self.editor.has_started);
        Ok(())
    }

    pub fn close(mut self) -> Result<(Header, Summary)> {
        self.screen.finish()?;
        let shown = &self.editor.viewer.shown;
        let named = self.editor.files.opened.iter().chain(shown.lab.mesh_files()).cloned();
        let since_first =
            self.first_frame.filter(|_| self.frames > 1).map(|first| first.elapsed().as_secs_f64());
        let summary = Summary {
            frames: self.frames,
            fps: since_first.map(|seconds| (self.frames - 1) as f64 / seconds),
            first_frame_s: self.first_frame.map(|first| (first - self.opened).as_secs_f64()),
            device_bytes: memory::bytes_in_use(&self.screen.device),
            files_read: named.chain(shown.plan.files()).collect(),
        };
        Ok((Header::new(&shown.lab, shown.sized_plan.command(&["view"]))?, summary))
    }
}

/// The window's first size in points: one that fits the cells, if the plan gives them a size.
fn window_size(Options { plan, lesson, .. }: &Options) -> UVec2 {
    if plan.first.settings.size.is_none() {
        return uvec2(1280, 720);
    }
    let side = interface::side_width(lesson.is_some(), f32::INFINITY);
    let at_zoom = |zoom: f32| {
        Layout::new(&arrangement_of(plan), zoom).size() + uvec2((side * zoom).round() as u32, 0)
    };
    // The labels grow with the window, and the window with its labels. That soon settles.
    (0..4).fold(at_zoom(1.0), |size, _| at_zoom(interface::zoom_for(size.as_vec2())))
}
