//! Weighs each shader's instructions by how often a frame runs it.

use std::f64::consts::SQRT_2;

use super::Inspected;
use super::shaders::Shader;
use super::usage::Usage;
use crate::scene::Experiment;

/// The instructions that one frame runs.
#[derive(Clone, Copy)]
struct Work {
    in_vertices: f64,
    in_pixels: f64,
    lanes: u64,
    triangles: u64,
}

impl Work {
    fn of(shaders: &[Shader], usage: &Usage) -> Option<Self> {
        let sum = |per_pixel: bool| -> Option<f64> {
            let own = shaders.iter().filter(|shader| shader.per_pixel == per_pixel);
            own.map(|shader| Some(shader.instructions? as f64 * shader.runs? as f64)).sum()
        };
        let lanes = usage.pipelines.iter().map(|used| used.lanes).sum();
        Some(Self {
            in_vertices: sum(false)?,
            in_pixels: sum(true)?,
            lanes,
            triangles: usage.triangles,
        })
    }

    fn total(self) -> f64 {
        self.in_vertices + self.in_pixels
    }

    /// The pixels a triangle at which the two would be equal: where both draw the same triangles,
    /// and one saves in its pixels what it spends in its vertices.
    fn break_even_px(self, other: Self) -> Option<f64> {
        let per_triangle = (self.in_vertices - other.in_vertices) / self.triangles as f64;
        let per_lane = (other.in_pixels - self.in_pixels) / self.lanes as f64;
        let (lanes, alike) = (
            per_triangle / per_lane,
            (self.lanes, self.triangles) == (other.lanes, other.triangles),
        );
        (alike && lanes > 0.0 && lanes.is_finite()).then(|| pixels_that_shade(lanes))
    }
}

/// The area of a triangle that shades so many `lanes` on average. A right-angled one of p pixels
/// touches quads of about p + 2√(2p) + 1 lanes, but a tiny one costs a whole quad for each pixel.
fn pixels_that_shade(lanes: f64) -> f64 {
    ((lanes + 1.0).sqrt() - SQRT_2).max(0.0).powi(2).max(lanes / 4.0)
}

/// Gives each set-up its own of the `compiled` pipelines, which are in the order of the `usages`.
pub(super) fn weigh(
    experiment: &Experiment,
    usages: &[Usage],
    compiled: Vec<Vec<Shader>>,
) -> Vec<Inspected> {
    let (mut compiled, mut first, mut setups) = (compiled.into_iter(), None, Vec::new());
    for (entry, usage) in experiment.entries().zip(usages) {
        let mut shaders = Vec::new();
        for (used, own) in usage.pipelines.iter().zip(&mut compiled) {
            let with_runs = |shader: Shader| Shader {
                runs: Some(if shader.per_pixel { used.lanes } else { used.vertex_runs }),
                ..shader
            };
            shaders.extend(own.into_iter().map(with_runs));
        }
        let work = Work::of(&shaders, usage);
        let both = work.zip(*first.get_or_insert(work));
        setups.push(Inspected {
            label: entry.label.clone(),
            estimate: both.map(|(own, first)| own.total() / first.total()),
            break_even_px: both.and_then(|(own, first)| own.break_even_px(first)),
            shaders,
        });
    }
    setups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_the_break_even_size_both_do_the_same_work() {
        let mut rng = fastrand::Rng::with_seed(13);
        for _ in 0..500 {
            let (per_triangle, per_lane) =
                (3000.0 * rng.f64().powi(4) + 0.1, 1.0 + 100.0 * rng.f64());
            let work = |vertex: f64, pixel: f64| Work {
                in_vertices: 50.0 * vertex,
                in_pixels: 700.0 * pixel,
                lanes: 700,
                triangles: 50,
            };
            let (gouraud, phong) = (work(40.0 + per_triangle, 5.0), work(40.0, 5.0 + per_lane));
            let pixels = phong.break_even_px(gouraud).unwrap();
            let lanes = (pixels + 2.0 * (2.0 * pixels).sqrt() + 1.0).min(4.0 * pixels);
            assert!((lanes * per_lane / per_triangle - 1.0).abs() < 1e-6);
            assert_eq!(phong.break_even_px(work(40.0, 5.0)), None);
        }
    }
}
