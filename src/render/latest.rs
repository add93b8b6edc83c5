//! A small cache for what is slow to make and large to keep.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

/// The values that were last used, newest first.
pub(super) struct Latest<K, V>(Mutex<Vec<(K, Arc<V>)>>);

impl<K, V> Default for Latest<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq, V> Latest<K, V> {
    /// Not locked while making, so that no thread waits for work that another is about to give up.
    pub fn get_or_make(
        &self,
        key: K,
        most: usize,
        make: impl FnOnce() -> Result<V>,
    ) -> Result<Arc<V>> {
        let list = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = list().iter().find(|(old, _)| *old == key).map(|(_, value)| value.clone());
        let value = known.map_or_else(|| make().map(Arc::new), Ok)?;
        let mut list = list();
        list.retain(|(old, _)| *old != key);
        list.insert(0, (key, value.clone()));
        list.truncate(most);
        Ok(value)
    }
}
