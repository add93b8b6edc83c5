//! Notices when a model's file is saved.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::Wake;

#[derive(Default)]
pub struct Watch {
    names: Vec<String>,
    saved: Arc<AtomicBool>,
    _watcher: Option<RecommendedWatcher>,
}

impl Watch {
    /// Watches the files with these names from now on.
    pub fn follow(&mut self, names: Vec<String>, wake: &Wake) -> Result<()> {
        if names == self.names {
            return Ok(());
        }
        let files: BTreeSet<PathBuf> = names.iter().flat_map(std::fs::canonicalize).collect();
        *self = Self { names, ..Default::default() };
        // Many editors save by renaming a new file over the old, so we watch the folder.
        let folders: BTreeSet<PathBuf> =
            files.iter().filter_map(|file| Some(file.parent()?.to_owned())).collect();
        let (saved, wake) = (self.saved.clone(), wake.clone());
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Our own reading is an event too.
            if event.is_ok_and(|event| {
                !event.kind.is_access() && event.paths.iter().any(|path| files.contains(path))
            }) {
                saved.store(true, Ordering::Relaxed);
                wake();
            }
        })?;
        for folder in folders {
            watcher
                .watch(&folder, RecursiveMode::NonRecursive)
                .with_context(|| format!("cannot watch {}", folder.display()))?;
        }
        self._watcher = Some(watcher);
        Ok(())
    }

    /// Whether a file has changed since the last call.
    pub fn take_change(&self) -> bool {
        self.saved.swap(false, Ordering::Relaxed)
    }
}
