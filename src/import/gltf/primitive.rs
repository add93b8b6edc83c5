//! Copies one glTF primitive into the mesh, in the pose that the file gives it at rest.

use anyhow::{Context, Result, bail, ensure};
use glam::{DAffine3, DMat4, DVec2, DVec3, DVec4};

use super::accessor::Accessor;
use super::container::Gltf;
use super::schema::{self, Document, item};
use crate::import::maps::{Map, Role, uv_sets};
use crate::import::raw::{Corner, RawMesh};
use crate::import::transform::Transform;

/// How a primitive joins its vertices.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Points,
    Lines,
    Triangles,
    Strip,
    Fan,
}

impl Mode {
    /// The codes are OpenGL's.
    pub fn of(primitive: &schema::Primitive) -> Result<Self> {
        Ok(match primitive.mode {
            Some(0) => Self::Points,
            Some(1..=3) => Self::Lines,
            Some(4) | None => Self::Triangles,
            Some(5) => Self::Strip,
            Some(6) => Self::Fan,
            Some(code) => bail!("{code} is not a primitive mode"),
        })
    }
}

/// How many triangles a primitive has, from the JSON alone.
pub fn triangle_count(document: &Document, primitive: &schema::Primitive) -> Result<u64> {
    let Some(&positions) = primitive.attributes.get("POSITION") else {
        return Ok(0);
    };
    let corners = item(&document.accessors, primitive.indices.unwrap_or(positions), "accessor")?;
    Ok(u64::from(match Mode::of(primitive)? {
        Mode::Points | Mode::Lines => 0,
        Mode::Triangles => corners.count / 3,
        Mode::Strip | Mode::Fan => corners.count.saturating_sub(2),
    }))
}

/// What a node adds to its mesh's shape.
pub struct Pose<'a> {
    /// How much of each morph target applies.
    pub weights: &'a [f64],
    /// The transform of each joint, if the node has a skin.
    pub joints: &'a [DMat4],
}

/// A primitive of triangles with its accessors open.
pub struct Primitive<'a> {
    mode: Mode,
    indices: Option<Accessor<'a>>,
    positions: Morphed<'a>,
    normals: Option<Morphed<'a>>,
    tangents: Option<Morphed<'a>>,
    uvs: Option<Accessor<'a>>,
    second_uvs: Option<Accessor<'a>>,
    colors: Option<Accessor<'a>>,
    joints: &'a [DMat4],
    /// Sets of four joint numbers and their four weights.
    influences: Vec<(Accessor<'a>, Accessor<'a>)>,
}

impl<'a> Primitive<'a> {
    pub fn open(
        gltf: &'a Gltf,
        source: &schema::Primitive,
        pose: &Pose<'a>,
        maps: &[Map],
    ) -> Result<Self> {
        let positions =
            Morphed::open(gltf, source, "POSITION", pose, 0)?.context("it has no POSITION")?;
        let count = positions.base.count;
        let attribute = |name: &str, components| {
            Accessor::attribute(gltf, &source.attributes, name, components, count)
        };
        let indices = source.indices.map(|index| Accessor::open(gltf, index, 1..=1)).transpose()?;
        ensure!(
            indices.as_ref().unwrap_or(&positions.base).has_data(),
            "its accessors have no data"
        );

        let mut influences = Vec::new();
        while !pose.joints.is_empty()
            && let Some(joints) = attribute(&format!("JOINTS_{}", influences.len()), 4..=4)?
            && let Some(weights) = attribute(&format!("WEIGHTS_{}", influences.len()), 4..=4)?
        {
            influences.push((joints, weights));
        }
        let normals = Morphed::open(gltf, source, "NORMAL", pose, count)?;
        // Tangents belong to the normals that they were made for.
        let needs_tangents = normals.is_some() && maps.iter().any(|map| map.role == Role::Normal);
        let tangents = if needs_tangents {
            Morphed::open(gltf, source, "TANGENT", pose, count)?
        } else {
            None
        };
        // Some exporters write a third coordinate, which nothing reads.
        let [uvs, second_uvs] =
            uv_sets(maps).map(|set| attribute(&format!("TEXCOORD_{set}"), 2..=4));
        let primitive = Self {
            mode: Mode::of(source)?,
            indices,
            positions,
            normals,
            tangents: tangents.filter(|list| list.base.components == 4),
            uvs: uvs?,
            second_uvs: second_uvs?,
            colors: attribute("COLOR_0", 3..=4)?,
            joints: pose.joints,
            influences,
        };
        primitive.check_whole()?;
        Ok(primitive)
    }

    /// Refuses the damage that would otherwise just leave triangles out.
    fn check_whole(&self) -> Result<()> {
        let positions = &self.positions.base;
        let normals = self.normals.as_ref().map(|normals| &normals.base);
        // A download that broke off leaves zeros to the end of the buffer. One flat triangle there
        // may be meant, and so may normals that are all zero.
        let zero_filled = self.indices.as_ref().is_some_and(|list| list.ends_in_zeros(6))
            || positions.ends_in_zeros(3)
            || normals.is_some_and(|list| list.ends_in_zeros(3) && !list.ends_in_zeros(list.count));
        ensure!(
            !zero_filled,
            "it is cut short or corrupt: zero bytes stand where the end of a buffer should be"
        );
        let others = [normals, self.uvs.as_ref(), self.colors.as_ref()].into_iter().flatten();
        if let (None, Some(count)) = (&self.indices, others.map(|list| list.count).min()) {
            ensure!(
                count == positions.count,
                "POSITION's count is too low: it has {} values, and the other attributes {count}",
                positions.count
            );
        }
        Ok(())
    }

    /// Adds one copy to the mesh.
    pub fn add_to(&self, mesh: &mut RawMesh, transform: DAffine3, material: u32) -> Result<()> {
        let transform = Transform::new(transform);
        let vertex_count = self.positions.base.count;
        let corner_count = self.indices.as_ref().map_or(vertex_count, |list| list.count);
        // Vertices that corners really share are added once each. Otherwise the list is a soup of
        // repeated positions, or a long one that other primitives use too, and corners add their own.
        let shared_count = if 2 * vertex_count <= corner_count { vertex_count } else { 0 };
        let shared: Vec<Corner> = (0..shared_count)
            .map(|index| self.add_vertex(mesh, index, &transform, RawMesh::add_position))
            .collect::<Result<_>>()?;
        let corner = |mesh: &mut RawMesh, at: usize| {
            let index = self.indices.as_ref().map_or(at, |list| list.get::<1>(at)[0] as usize);
            if let Some(&corner) = shared.get(index) {
                return Ok(corner);
            }
            ensure!(
                index < vertex_count,
                "vertex index {index} is out of range: the primitive has {vertex_count}"
            );
            self.add_vertex(mesh, index, &transform, RawMesh::add_repeated_position)
        };

        let first_triangle = mesh.triangle_count();
        if self.mode == Mode::Triangles {
            for at in (0..corner_count / 3).map(|triangle| 3 * triangle) {
                let corners = [corner(mesh, at)?, corner(mesh, at + 1)?, corner(mesh, at + 2)?];
                mesh.add_face(&corners, material)?;
            }
        } else {
            let corners: Vec<Corner> =
                (0..corner_count).map(|at| corner(mesh, at)).collect::<Result<_>>()?;
            if self.mode == Mode::Strip {
                mesh.add_strip(&corners, material)?;
            } else {
                for &[b, c] in corners[1..].array_windows() {
                    mesh.add_face(&[corners[0], b, c], material)?;
                }
            }
        }
        if transform.mirrors {
            (first_triangle..mesh.triangle_count()).for_each(|triangle| mesh.flip(triangle));
        }
        Ok(())
    }

    fn add_vertex(
        &self,
        mesh: &mut RawMesh,
        index: usize,
        transform: &Transform,
        add_position: impl Fn(&mut RawMesh, DVec3) -> Result<u32>,
    ) -> Result<Corner> {
        // glTF has a skinned vertex follow its joints alone, and not the mesh's node.
        let skinned = self.skin_transform(index)?.map(Transform::new);
        let transform = skinned.as_ref().unwrap_or(transform);
        let position = transform.point(self.positions.get(index));
        let mut corner = Corner::at(add_position(mesh, position)?);
        if let Some(normals) = &self.normals {
            corner.normal = mesh.normals.add(transform.normal(normals.get(index)));
        }
        if let Some(tangents) = &self.tangents {
            let [.., handedness] = tangents.base.get::<4>(index);
            corner.tangent = mesh.tangents.add(transform.tangent(tangents.get(index), handedness));
        }
        if let Some(uvs) = &self.uvs {
            corner.uv = mesh.uvs.add(DVec2::from(uvs.get(index)).as_vec2());
        }
        if let Some(uvs) = &self.second_uvs {
            corner.second_uv = mesh.second_uvs.add(DVec2::from(uvs.get(index)).as_vec2());
        }
        if let Some(colors) = &self.colors {
            let color = match colors.components {
                3 => colors.vector(index).extend(1.0),
                _ => DVec4::from(colors.get(index)),
            };
            corner.color = mesh.colors.add(color.as_vec4());
        }
        Ok(corner)
    }

    /// The weighted mean of a vertex's joints, if it has any.
    fn skin_transform(&self, index: usize) -> Result<Option<DAffine3>> {
        let (mut sum, mut total) = (DMat4::ZERO, 0.0);
        for (joints, weights) in &self.influences {
            for (joint, weight) in joints.get::<4>(index).into_iter().zip(weights.get::<4>(index)) {
                if weight > 0.0 {
                    sum += *item(self.joints, joint as usize, "joint")? * weight;
                    total += weight;
                }
            }
        }
        Ok((total > 0.0).then(|| DAffine3::from_mat4(sum / total)))
    }
}

/// An attribute with the weighted offsets of its morph targets.
struct Morphed<'a> {
    base: Accessor<'a>,
    offsets: Vec<(f64, Accessor<'a>)>,
}

impl<'a> Morphed<'a> {
    fn open(
        gltf: &'a Gltf,
        source: &schema::Primitive,
        name: &str,
        pose: &Pose,
        count: usize,
    ) -> Result<Option<Self>> {
        let Some(base) = Accessor::attribute(gltf, &source.attributes, name, 3..=4, count)? else {
            return Ok(None);
        };
        let mut offsets = Vec::new();
        for (target, &weight) in source.targets.iter().zip(pose.weights) {
            if weight != 0.0
                && let Some(list) = Accessor::attribute(gltf, target, name, 3..=4, base.count)?
            {
                offsets.push((weight, list));
            }
        }
        Ok(Some(Self { base, offsets }))
    }

    fn get(&self, index: usize) -> DVec3 {
        let offsets = self.offsets.iter().map(|(weight, list)| list.vector(index) * weight);
        self.base.vector(index) + offsets.sum::<DVec3>()
    }
}
