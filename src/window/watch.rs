//! Notices when a model's file is saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::Wake;

pub struct Watch {
    names: BTreeSet<PathBuf>,
    changed: Arc<AtomicBool>,
    _watcher: Option<RecommendedWatcher>,
    wake: Wake,
}

impl Watch {
    pub fn new(wake: &Wake) -> Self {
        Self { names: BTreeSet::new(), changed: Arc::default(), _watcher: None, wake: wake.clone() }
    }

    /// Watches the files with these names from now on, whether or not they exist.
    pub fn follow(&mut self, names: BTreeSet<PathBuf>) -> Result<()> {
        if names == self.names {
            return Ok(());
        }
        self.names = names;
        self.restart()
    }

    /// Whether a file has changed since the last call.
    pub fn take_change(&mut self) -> Result<bool> {
        let changed = self.changed.swap(false, Ordering::Relaxed);
        // A folder that was made again is a new one to the system. Whatever is written into it
        // before we watch it is still read, since the caller reads the files after this.
        if changed {
            self.restart()?;
        }
        Ok(changed)
    }

    /// Many editors save by renaming a new file over the old, and a folder may be deleted and made
    /// again, so we watch every folder on the way to a file.
    fn restart(&mut self) -> Result<()> {
        let files = self
            .names
            .iter()
            .flat_map(|name| [real_path(name), std::path::absolute(name).ok()])
            .flatten();
        let files: Vec<PathBuf> = files.collect();
        let on_the_way: BTreeSet<PathBuf> =
            files.iter().flat_map(|file| file.ancestors()).map(Path::to_owned).collect();
        let folders: Vec<PathBuf> =
            on_the_way.iter().filter(|path| path.is_dir()).cloned().collect();

        let (changed, wake) = (self.changed.clone(), self.wake.clone());
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Our own reading is an event too, and so is any change to what a folder lists.
            let matters = |event: Event| {
                let moves = event.kind.is_create() || event.kind.is_remove() || is_rename(&event);
                let hit = |path: &PathBuf| on_the_way.contains(path) && (moves || !path.is_dir());
                !event.kind.is_access() && event.paths.iter().any(hit)
            };
            if event.is_ok_and(matters) {
                changed.store(true, Ordering::Relaxed);
                wake();
            }
        })?;
        for folder in folders {
            let result = watcher.watch(&folder, RecursiveMode::NonRecursive);
            // A folder farther up may not be ours to read, or may be gone already.
            if folder.exists() && files.iter().any(|file| file.parent() == Some(&folder)) {
                result.with_context(|| {
                    format!("cannot watch {}", dunce::simplified(&folder).display())
                })?;
            }
        }
        self._watcher = Some(watcher);
        Ok(())
    }
}

fn is_rename(event: &Event) -> bool {
    matches!(event.kind, notify::EventKind::Modify(notify::event::ModifyKind::Name(_)))
}

/// `path` with the links resolved in as much of it as exists.
fn real_path(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.ancestors()
        .find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)))
}
