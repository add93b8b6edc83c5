//! Two ways to group numbered things in linear time.

/// Items sorted by a small whole key: a counting sort.
pub struct Buckets {
    items: Vec<u32>,
    ends: Vec<u32>,
}

impl Buckets {
    /// Sorts `(key, item)` pairs whose keys are below `key_count`, keeping their order otherwise.
    pub fn new(key_count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut cursors = vec![0; key_count];
        for (key, _) in pairs.clone() {
            cursors[key as usize] += 1;
        }
        let mut total = 0;
        for cursor in &mut cursors {
            total += std::mem::replace(cursor, total);
        }
        let mut items = vec![0; total as usize];
        for (key, item) in pairs {
            let cursor = &mut cursors[key as usize];
            items[*cursor as usize] = item;
            *cursor += 1;
        }
        Self { items, ends: cursors }
    }

    /// The items of each key in turn.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&end| &self.items[std::mem::replace(&mut start, end as usize)..end as usize])
    }
}

/// Sets that can be joined: union-find.
#[derive(Default)]
pub struct Sets {
    parents: Vec<u32>,
}

impl Sets {
    /// Starts again with `count` sets of one member each.
    pub fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count as u32);
    }

    /// The lowest member of this member's set.
    #[inline]
    pub fn root(&mut self, mut member: usize) -> usize {
        while self.parents[member] as usize != member {
            // Skipping a generation keeps the paths short.
            self.parents[member] = self.parents[self.parents[member] as usize];
            member = self.parents[member] as usize;
        }
        member
    }

    #[inline]
    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b)] = a.min(b) as u32;
    }
}
