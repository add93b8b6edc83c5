//! Mesh import, texture loading and cache ordering, through the public API.
#![cfg(feature = "lab")]

mod companions;
mod damage;
mod geometry;
mod gltf;
mod memory;
mod obj;
mod order;
mod ply;
mod stl;
mod support;
mod texture;
