//! Every widget of the panel and the tour, operated with validation on. They are found through egui
//! itself, so a new one is tested without being listed here.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};
use egui::{Event, Id, Pos2, Rect, Shape, vec2};
use glam::{UVec2, uvec2};
use image::{GenericImageView, RgbImage};
use shadelab::gpu::format::Channels;
use shadelab::gpu::image::ImageDesc;
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Access, CommandBuffer, Device, Image};
use shadelab::options::{Pairing, Plan};
use shadelab::picture::overlay::Overlay;
use shadelab::picture::{Drawing, canvas, theme};
use shadelab::scene::{LightingStage, MeshSource};
use shadelab::window::lessons::LESSONS;
use shadelab::window::{Editor, Options, Wake};

use crate::support::Folder;

/// Tall enough that nothing has to be scrolled to.
const SIZE: UVec2 = uvec2(480, 1200);

#[derive(Clone, Debug)]
struct Widget {
    id: Id,
    /// The letters on it.
    words: String,
    at: Pos2,
    drags: bool,
}

struct Harness {
    editor: Editor,
    context: egui::Context,
    overlay: Overlay,
    canvas: Image,
    cmd: CommandBuffer,
    widgets: Vec<Widget>,
    time: f64,
    /// What each route starts from.
    plan: Plan,
}

fn plan() -> Plan {
    Plan::grid(&["blinn-phong"], &[LightingStage::Vertex, LightingStage::Pixel])
}

impl Harness {
    fn new(device: &Arc<Device>, folder: &Folder, plan: Plan) -> Self {
        let mut options = Options {
            contents: shadelab::import::contents(&plan.experiment(Pairing::ByModel), &[]).unwrap(),
            plan: plan.clone(),
            lesson: None,
            frames: None,
            paused: true,
            vsync: false,
            device: None,
            log: None,
            save_folder: folder.path(""),
            tell: |line| assert!(!line.starts_with("error"), "{line}"),
        };
        let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let desc = ImageDesc::new(
            Channels::Rgba.unorm(),
            vk::Extent2D { width: SIZE.x, height: SIZE.y },
            usage,
        );
        let wake: Wake = Arc::new(|| ());
        Self {
            editor: Editor::new(device, &mut options, Channels::Rgba, &wake).unwrap(),
            context: theme::context(),
            overlay: Overlay::new(device, desc.format).unwrap(),
            canvas: Image::new(device, "canvas", desc).unwrap(),
            cmd: CommandBuffer::new(device, "test").unwrap(),
            widgets: Vec::new(),
            time: 0.0,
            plan,
        }
    }

    /// Runs the interface alone, and lists its widgets.
    fn interact(&mut self, events: Vec<Event>) -> Drawing {
        // Long enough that no two clicks make a double one.
        self.time += 0.25;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(SIZE.x as f32, SIZE.y as f32)));
        let input =
            egui::RawInput { screen_rect, events, time: Some(self.time), ..Default::default() };
        let mut output = self.editor.interact(&self.context, input);
        let words_in = |rect: Rect| -> String {
            let texts = output.shapes.iter().filter_map(|clipped| match &clipped.shape {
                Shape::Text(text)
                    if rect.height() < 40.0
                        && rect.contains(text.visual_bounding_rect().center()) =>
                {
                    Some(text.galley.text())
                }
                _ => None,
            });
            texts.flat_map(str::chars).filter(char::is_ascii_alphabetic).collect()
        };
        self.widgets = self.context.viewport(|viewport| {
            let all = viewport.prev_pass.widgets.layers().flat_map(|(_, widgets)| widgets);
            let usable = all.filter(|it| {
                it.enabled && it.sense.interactive() && it.interact_rect.is_positive()
            });
            let widget = |it: &egui::WidgetRect| Widget {
                id: it.id,
                words: words_in(it.interact_rect),
                at: it.interact_rect.center(),
                drags: it.sense.senses_drag(),
            };
            usable.map(widget).collect()
        });
        Drawing::take(&self.context, &mut output)
    }

    /// A frame that is not looked at. It draws only if it has textures to send, which come only once.
    fn step(&mut self, events: Vec<Event>) {
        let drawing = self.interact(events);
        if !drawing.updates.is_empty() || !drawing.freed.is_empty() {
            self.draw(drawing);
        }
    }

    fn draw(&mut self, drawing: Drawing) {
        self.cmd.reset().unwrap();
        let (picture, layout) = self.editor.picture();
        picture.record(&self.cmd);
        let last_use = Access::discard(&[Access::COLOR_ATTACHMENT, Access::COPY_SOURCE]);
        // SAFETY: the canvas is discarded, and outlives the commands, which are waited for.
        unsafe {
            canvas::compose(&self.cmd, &self.canvas, last_use, Some((picture, layout)));
            self.overlay.record(&self.cmd, &self.canvas, drawing).unwrap();
        }
        self.cmd.submit().unwrap();
        self.cmd.wait().unwrap();
    }

    /// Waits for the picture to follow, and gives the whole frame.
    fn settle(&mut self) -> RgbImage {
        while self.editor.update(SIZE, 1.0).is_ok_and(|_| self.editor.is_busy()) {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        let drawing = self.interact(vec![Event::PointerGone]);
        self.draw(drawing);
        // SAFETY: `draw` leaves it this way.
        unsafe { self.canvas.download(Access::COLOR_ATTACHMENT) }.unwrap()
    }

    fn restart(&mut self, lesson: Option<usize>) {
        self.editor.restart(self.plan.clone(), lesson);
        self.context.memory_mut(|memory| {
            let options = memory.options.clone();
            *memory = Default::default();
            memory.options = options;
        });
        (0..2).for_each(|_| self.step(vec![Event::PointerGone]));
    }

    /// Clicks it, or drags it a little.
    fn operate(&mut self, widget: &Widget) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: Default::default(),
        };
        let end = widget.at + vec2(if widget.drags { -9.0 } else { 0.0 }, 0.0);
        self.step(vec![Event::PointerMoved(widget.at), button(widget.at, true)]);
        if widget.drags {
            self.step(vec![Event::PointerMoved(end)]);
        }
        self.step(vec![button(end, false)]);
        self.step(Vec::new());
    }
}

/// Operates every widget that can be reached from these `starts`, and returns the words on them.
/// Of those that show at once, only the ones with `wanted` words are operated.
fn operate_all(
    plan: Plan,
    starts: &[Option<usize>],
    wanted: fn(&str) -> bool,
    mut check: impl FnMut(&[Widget], &RgbImage),
) -> HashSet<String> {
    let (log, folder) = (ValidationLog::default(), Folder::new());
    let mut harness = Harness::new(&Device::headless(Some(&log)).unwrap(), &folder, plan);
    // Each widget is reached afresh, by the widgets that first revealed it.
    let mut routes: VecDeque<(Option<usize>, Vec<Widget>)> =
        starts.iter().map(|&start| (start, Vec::new())).collect();
    let mut known = HashSet::new();
    while let Some((start, route)) = routes.pop_front() {
        harness.restart(start);
        // A search's results outlast the restart, so the steps that led to them are not needed again.
        for step in &route {
            let last = &route[route.len() - 1];
            let found = harness
                .widgets
                .iter()
                .find(|it| it.id == last.id && it.words == last.words)
                .cloned();
            harness.operate(found.as_ref().unwrap_or(step));
            if found.is_some() {
                break;
            }
        }
        let frame = harness.settle();
        assert_eq!(log.count(), 0, "after {route:?}");
        check(&route, &frame);
        for widget in harness.widgets.iter().filter(|it| known.insert((it.id, it.words.clone()))) {
            if !route.is_empty() || wanted(&widget.words) {
                routes.push_back((start, [&route[..], std::slice::from_ref(widget)].concat()));
            }
        }
    }
    drop(harness);
    assert_eq!(log.count(), 0);
    known.into_iter().map(|(_, words)| words).collect()
}

#[test]
fn every_widget_of_the_panel_and_the_tour_works_and_leaves_the_text_whole() {
    let starts: Vec<Option<usize>> =
        [None].into_iter().chain((0..LESSONS.len()).map(Some)).collect();
    let (mut title, mut in_colour_pickers) = (None, 0);
    let words = operate_all(
        plan(),
        &starts,
        |_| true,
        |route, frame| {
            // The panel's title shows whether the font's texture has survived.
            let now = frame.view(SIZE.x - 296, 10, 90, 28).to_image();
            let title = title.get_or_insert(now.clone());
            if route.len() >= 3 && route[0].words == "Material" && route[1].words.is_empty() {
                assert!(now == *title, "after {route:?}");
                in_colour_pickers += 1;
            }
        },
    );
    assert!(in_colour_pickers >= 5, "{in_colour_pickers}");
    for expected in [
        "knot",
        "Unpin",
        "Addalight",
        "remove",
        "reset",
        "Next",
        "Lightingingammaspace",
        "Savescene",
        "Findcheaperlighting",
    ] {
        assert!(words.contains(expected), "{expected} is not among {words:?}");
    }
}

#[test]
fn every_widget_for_a_level_works() {
    let (folder, mut plan) = (Folder::new(), plan());
    folder.write("stage.gltf", crate::levels::stage(2, 10.0));
    plan.first.world.mesh.source = MeshSource::File(folder.path("stage.gltf"));
    let sections = |words: &str| matches!(words, "Nodes" | "Lights" | "Cameraandtransform");
    let words = operate_all(plan, &[None], sections, |_, _| ());
    for expected in ["only", "hide", "Thefileslights", "Editacopy", "Top", "file"] {
        assert!(words.contains(expected), "{expected} is not among {words:?}");
    }
}
