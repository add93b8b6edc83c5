//! Chooses the nodes that are drawn, by their names.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use wildmatch::WildMatchPattern;

use super::Options;

/// Only `*` is a wildcard.
type Pattern = WildMatchPattern<'*', '\0'>;

/// The user's choice of nodes, and the names that the file has offered so far.
pub struct Selection {
    wanted: Vec<Pattern>,
    unwanted: Vec<Pattern>,
    names: Vec<String>,
    known: HashSet<String>,
}

/// One node of a file's tree.
pub struct Node {
    pub name: String,
    /// An earlier node.
    pub parent: Option<usize>,
    pub has_mesh: bool,
}

impl Selection {
    pub fn new(options: &Options) -> Self {
        let patterns = |names: &[String]| names.iter().map(|name| Pattern::new(name)).collect();
        Self {
            wanted: patterns(&options.nodes),
            unwanted: patterns(&options.without_nodes),
            names: Vec::new(),
            known: HashSet::new(),
        }
    }

    /// Whether to draw a mesh that lies under these names, from the root down.
    pub fn draws(&mut self, path: &[&str]) -> bool {
        for &name in path {
            if !name.is_empty() && !self.known.contains(name) {
                self.known.insert(name.to_owned());
                self.names.push(name.to_owned());
            }
        }
        let any_matches = |patterns: &[Pattern]| {
            patterns.iter().any(|pattern| path.iter().any(|name| pattern.matches(name)))
        };
        (self.wanted.is_empty() || any_matches(&self.wanted)) && !any_matches(&self.unwanted)
    }

    /// The numbers of the nodes whose meshes are drawn.
    pub fn of_tree(&mut self, nodes: &[Node]) -> Vec<usize> {
        let is_drawn = |&number: &usize| {
            let upward = std::iter::successors(Some(number), |&node| nodes[node].parent);
            let mut path = Vec::from_iter(upward.map(|node| nodes[node].name.as_str()));
            path.reverse();
            self.draws(&path)
        };
        (0..nodes.len()).filter(|&number| nodes[number].has_mesh).filter(is_drawn).collect()
    }

    /// The names on offer. A choice that matches none of them is an error.
    pub fn into_names(self, any_drawn: bool) -> Result<Vec<String>> {
        for pattern in self.wanted.iter().chain(&self.unwanted) {
            ensure!(!self.names.is_empty(), "it has no node \"{pattern}\", nor any named node");
            ensure!(
                self.names.iter().any(|name| pattern.matches(name)),
                "it has no node \"{pattern}\". Its nodes are: {}",
                self.names.join(", ")
            );
        }
        ensure!(any_drawn || self.unwanted.is_empty(), "every node with triangles is left out");
        Ok(self.names)
    }
}
