//! Mesh import, texture loading and cache ordering, through the public API.
#![cfg(feature = "lab")]

mod companions;
mod compression;
mod damage;
mod fbx;
mod geometry;
mod gltf;
mod maps;
mod memory;
mod mtl;
mod nodes;
mod obj;
mod order;
mod ply;
mod stl;
mod support;
mod texture;
