//! A radix trie over the literal starts of a large group's rules.
//!
//! Building one costs about as much as thirty plain scans, so a file gets its tries only once it
//! has been asked that often. They are per group, not per agent, which keeps memory linear when
//! many agents share many rules.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::table::{RuleSlot, Shape, Span, Tables};
use crate::{glob, scan};

/// A smaller group is scanned as fast as its trie is walked.
pub(crate) const MIN_RULES: usize = 24;
const ASKS_BEFORE_BUILDING: u32 = 30;

#[derive(Default)]
pub(crate) struct LazyIndex {
    asks: AtomicU32,
    tries: OnceLock<Box<[Option<Box<Trie>>]>>,
}

impl LazyIndex {
    /// Counts one more question to a large group, and gives its trie once that has been earned.
    #[inline]
    pub(crate) fn trie(&self, tables: &Tables, group: usize) -> Option<&Trie> {
        if self.tries.get().is_none()
            && self.asks.fetch_add(1, Ordering::Relaxed) < ASKS_BEFORE_BUILDING
        {
            return None;
        }
        let tries = self.tries.get_or_init(|| {
            (0..tables.groups.len())
                .map(|group| tables.rules_of(group))
                .map(|rules| {
                    (rules.len() >= MIN_RULES).then(|| Box::new(Trie::build(tables, rules)))
                })
                .collect()
        });
        tries[group].as_deref()
    }
}

impl Clone for LazyIndex {
    /// A copy earns its own index.
    fn clone(&self) -> Self {
        Self::default()
    }
}

pub(crate) struct Trie {
    /// The root first.
    nodes: Vec<Node>,
    /// For each node, its child for every byte from its lowest branch to its highest; 0 for none.
    /// Patterns are ASCII, so that is 128 entries at most.
    children: Vec<u32>,
    /// Rule numbers, sorted by literal start.
    rules: Vec<u32>,
}

struct Node {
    /// The bytes that must follow the one that leads here.
    label: Span,
    /// The rules whose literal start ends here.
    rules: Range<u32>,
    first_child: u32,
    lowest_branch: u8,
    branches: u8,
}

impl Trie {
    fn build(tables: &Tables, group: Range<usize>) -> Self {
        let mut entries: Vec<(&[u8], u32)> = group
            .map(|rule| (literal_start(&tables.rules[rule], &tables.text), rule as u32))
            .collect();
        entries.sort();
        let mut trie = Self {
            nodes: Vec::new(),
            children: Vec::new(),
            rules: entries.iter().map(|entry| entry.1).collect(),
        };
        // For each node, the entries below it and how many bytes of them lead there.
        let mut pending = vec![(0..entries.len(), 0)];
        while let Some((below, depth)) = pending.get(trie.nodes.len()).cloned() {
            let ((first, first_rule), (last, _)) = (entries[below.start], entries[below.end - 1]);
            let shared = depth
                + first[depth..].iter().zip(&last[depth..]).take_while(|(a, b)| a == b).count();
            let ending = below.start
                + entries[below.clone()].partition_point(|entry| entry.0.len() == shared);
            let (first_child, lowest_branch) = (
                trie.children.len(),
                entries[ending..below.end].first().map_or(0, |entry| entry.0[shared]),
            );
            let mut start = ending;
            for run in
                entries[ending..below.end].chunk_by(|one, other| one.0[shared] == other.0[shared])
            {
                trie.children
                    .resize(first_child + usize::from(run[0].0[shared] - lowest_branch), 0);
                trie.children.push(pending.len() as u32);
                pending.push((start..start + run.len(), shared + 1));
                start += run.len();
            }
            let offset = tables.rules[first_rule as usize].pattern.start as usize;
            trie.nodes.push(Node {
                label: Span::new(offset + depth..offset + shared),
                rules: below.start as u32..ending as u32,
                first_child: first_child as u32,
                lowest_branch,
                branches: (trie.children.len() - first_child) as u8,
            });
        }
        trie.nodes.shrink_to_fit();
        trie.children.shrink_to_fit();
        trie
    }

    /// Calls `visit` with each rule whose literal start is a prefix of `path`.
    #[inline(always)]
    pub(crate) fn for_each_candidate(
        &self,
        text: &[u8],
        mut path: &[u8],
        mut visit: impl FnMut(usize),
    ) {
        let mut node = &self.nodes[0];
        loop {
            if node.label.len > 0 {
                if !glob::has_prefix(path, node.label.of(text)) {
                    return;
                }
                path = &path[node.label.len as usize..];
            }
            node.rules.clone().for_each(|at| visit(self.rules[at as usize] as usize));
            let Some((byte, rest)) = path.split_first() else { return };
            let branch = byte.wrapping_sub(node.lowest_branch);
            let child = if branch < node.branches {
                self.children[node.first_child as usize + usize::from(branch)]
            } else {
                0
            };
            if child == 0 {
                return;
            }
            (node, path) = (&self.nodes[child as usize], rest);
        }
    }
}

fn literal_start<'a>(rule: &RuleSlot, text: &'a [u8]) -> &'a [u8] {
    let pattern = rule.pattern.of(text);
    match rule.shape {
        Shape::Prefix => pattern,
        Shape::Glob | Shape::QueryGlob => &pattern[..scan::any_of(pattern, 0, *b"*$$")],
        Shape::QuerySeparators => &pattern[..scan::any_of(pattern, 0, *b"*$?")],
    }
}
