//! Groups near-identical files in one pass, in bounded memory. Each file is compared only with the
//! first file of a cluster (its leader), so that a cluster cannot drift from one text to another.

mod sketch;

use std::cmp::Reverse;
use std::collections::HashMap;

use gatepost_llms::LlmsTxt;

use self::sketch::Sketch;

const MIN_SIMILARITY: f64 = 0.5;
/// At this many clusters the smaller half is dropped. A common template has recurred by then.
const MAX_CLUSTERS: usize = 50_000;

struct Cluster<T> {
    leader: [Sketch; 2],
    size: usize,
    members: T,
}

/// `T` holds whatever the caller records about a cluster's members.
#[derive(Default)]
pub(super) struct Clusters<T> {
    clusters: Vec<Cluster<T>>,
    /// Maps each key of a leader's sketch to its cluster, for whole files and for prose.
    index: [HashMap<u32, u32>; 2],
}

impl<T: Default> Clusters<T> {
    /// Adds the file to a similar cluster or to a new one, and returns that cluster's members.
    pub(super) fn place(&mut self, domain: &str, text: &str, file: &LlmsTxt) -> &mut T {
        let sketches = Sketch::both(domain, text, file);
        let place = self.largest_similar(&sketches).unwrap_or_else(|| {
            if self.clusters.len() == MAX_CLUSTERS {
                self.forget_smaller_half();
            }
            self.add_cluster(Cluster { leader: sketches, size: 0, members: T::default() })
        });
        self.clusters[place].size += 1;
        &mut self.clusters[place].members
    }

    /// Returns the members of each cluster that has at least `size` files.
    pub(super) fn at_least(self, size: usize) -> impl Iterator<Item = T> {
        self.clusters.into_iter().filter(move |it| it.size >= size).map(|it| it.members)
    }

    fn largest_similar(&self, sketches: &[Sketch; 2]) -> Option<usize> {
        let like = |nth: usize| {
            let index = &self.index[nth];
            let places = sketches[nth].keys().filter_map(|key| Some(*index.get(&key)? as usize));
            places.filter(move |&place| {
                self.clusters[place].leader[nth].similarity(&sketches[nth]) >= MIN_SIMILARITY
            })
        };
        like(0).chain(like(1)).max_by_key(|&place| (self.clusters[place].size, Reverse(place)))
    }

    fn add_cluster(&mut self, cluster: Cluster<T>) -> usize {
        let place = self.clusters.len();
        for (index, sketch) in self.index.iter_mut().zip(&cluster.leader) {
            for key in sketch.keys() {
                // A single-file cluster gives up its key, or near misses could hide a real
                // template.
                let holder = index.entry(key).or_insert(place as u32);
                if self.clusters.get(*holder as usize).is_some_and(|holder| holder.size == 1) {
                    *holder = place as u32;
                }
            }
        }
        self.clusters.push(cluster);
        place
    }

    fn forget_smaller_half(&mut self) {
        let mut clusters = std::mem::take(&mut self.clusters);
        // Among clusters of equal size the newest stay, since they have had the least time to grow.
        clusters.reverse();
        clusters.sort_by_key(|cluster| Reverse(cluster.size));
        self.index.iter_mut().for_each(HashMap::clear);
        for cluster in clusters.into_iter().take(MAX_CLUSTERS / 2) {
            self.add_cluster(cluster);
        }
    }
}

#[cfg(test)]
mod tests;
