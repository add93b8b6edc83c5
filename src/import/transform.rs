//! Moves a node's vertices into the world.

use glam::{DAffine3, DMat3, DVec3, Vec3, Vec4};

/// A transform for points, with those for normals and tangents.
pub struct Transform {
    points: DAffine3,
    normals: DMat3,
    /// A mirror turns counter-clockwise into clockwise, and a right hand into a left.
    pub mirrors: bool,
}

impl Transform {
    pub fn new(points: DAffine3) -> Self {
        // The cofactors are the inverse transpose times the determinant, and exist even for a
        // transform that flattens the mesh.
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = points.matrix3;
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let mirrors = points.matrix3.determinant() < 0.0;
        Self { points, normals: if mirrors { -cofactors } else { cofactors }, mirrors }
    }

    #[inline]
    pub fn point(&self, point: DVec3) -> DVec3 {
        self.points.transform_point3(point)
    }

    #[inline]
    pub fn normal(&self, normal: DVec3) -> Vec3 {
        (self.normals * normal).normalize_or_zero().as_vec3()
    }

    /// The sign of `handedness` says on which side the bitangent lies.
    #[inline]
    pub fn tangent(&self, tangent: DVec3, handedness: f64) -> Vec4 {
        let sign = if (handedness < 0.0) == self.mirrors { 1.0 } else { -1.0 };
        self.points.transform_vector3(tangent).normalize_or_zero().as_vec3().extend(sign)
    }
}
