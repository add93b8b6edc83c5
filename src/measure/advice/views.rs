//! The views from which a set-up is judged. A highlight can hide between vertices, so one is not enough.

use std::f64::consts::PI;

use anyhow::Result;
use glam::{DQuat, DVec3, Quat};

use crate::scene::{Camera, CameraChoice, Content, LightKind, Setup};

/// Steps of this angle never repeat, so no symmetry of a mesh makes two views alike.
const GOLDEN_ANGLE: f64 = PI * 0.763_932_022_500_21;

/// More would leave no view for looking round.
const MOST_FILE_CAMERAS: usize = 6;

/// One way to see a set-up.
#[derive(Clone, Debug)]
pub enum View {
    /// The user's own.
    Own,
    /// With the mesh turned under its lights.
    Turned(Quat),
    /// From another camera, with the mesh and the lights where they are.
    From(CameraChoice),
}

impl View {
    /// `setup`, whose mesh is `content`, in this view.
    pub fn of(&self, setup: &Setup, content: &Content) -> Result<Setup> {
        match self {
            Self::Own => Ok(setup.clone()),
            Self::Turned(turn) => content.turned(setup, *turn),
            Self::From(camera) => Ok(setup.changed(|it| it.world.camera = camera.clone())),
        }
    }
}

/// How the views are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Motion {
    /// A prop turns under its lights.
    MeshTurns,
    /// The lights belong to the mesh, and the camera goes round both.
    CameraOrbits,
    /// The camera stands in a level, and looks round.
    CameraLooksRound,
}

impl Motion {
    /// What suits `setup`. A mesh is a level if the camera or a lamp is inside it, or it has lights
    /// or a camera of its own in use.
    pub fn choose(setup: &Setup, content: &Content, is_static: bool) -> Result<Self> {
        let (world, lights) = (&setup.world, content.lights(setup));
        let mut lamps = lights.iter().filter(|light| light.kind != LightKind::Directional);
        let has_lamp_inside = lamps.any(|lamp| content.surrounds(world, lamp.vector.as_dvec3()));
        Ok(if content.surrounds(world, content.camera(world)?.eye) {
            Self::CameraLooksRound
        } else if is_static
            || has_lamp_inside
            || world.file_lights
            || world.camera.from_file.is_some()
        {
            Self::CameraOrbits
        } else {
            Self::MeshTurns
        })
    }

    /// So many views, the user's own first. In a level, the file's cameras come next.
    pub fn views(self, setup: &Setup, content: &Content, count: usize) -> Result<Vec<View>> {
        let (camera, mut views) = (content.camera(&setup.world)?, vec![View::Own]);
        if self != Self::MeshTurns {
            let of_file = |index: usize| CameraChoice {
                from_file: Some(index.to_string()),
                ..Default::default()
            };
            views.extend(
                (0..content.original.rig.cameras.len().min(MOST_FILE_CAMERAS))
                    .map(of_file)
                    .map(View::From),
            );
        }
        let steps = 1..=count.saturating_sub(views.len());
        views.extend(steps.map(|step| self.view(camera, step as f64)));
        Ok(views)
    }

    fn view(self, camera: Camera, step: f64) -> View {
        // The tilts spread evenly from -1 to 1, however many steps are taken.
        let (around, tilt) =
            (step * GOLDEN_ANGLE, 2.0 * (step * std::f64::consts::SQRT_2).fract() - 1.0);
        let (up, right) = (camera.up.normalize_or(DVec3::Y), camera.orientation() * DVec3::X);
        let turn = |degrees_up: f64| {
            DQuat::from_axis_angle(up, around)
                * DQuat::from_axis_angle(right, degrees_up.to_radians())
        };
        let ahead = camera.target - camera.eye;
        match self {
            // Highlights depend on the roll too, since the lights do not turn with the mesh.
            Self::MeshTurns => View::Turned(
                (DQuat::from_rotation_z(2.0 * PI * step * 3_f64.sqrt())
                    * DQuat::from_rotation_x(tilt.asin())
                    * DQuat::from_rotation_y(around))
                .as_quat(),
            ),
            Self::CameraOrbits => {
                // It only rises, so that a floor is never seen from underneath.
                let headroom =
                    (85.0 - (-camera.forward()).dot(up).asin().to_degrees()).clamp(0.0, 45.0);
                let eye = camera.target - turn(-headroom * (tilt + 1.0) / 2.0) * ahead;
                View::From(Camera { eye, ..camera }.into())
            }
            Self::CameraLooksRound => View::From(
                Camera { target: camera.eye + turn(25.0 * tilt) * ahead, ..camera }.into(),
            ),
        }
    }
}
