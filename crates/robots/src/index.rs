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
    /// Breadth first, so that a node's children are neighbours.
    nodes: Vec<Node>,
    /// The byte that leads to each node, padded for a full vector load.
    branches: Vec<u8>,
    /// Rule numbers, sorted by literal start.
    rules: Vec<u32>,
}

#[derive(Default)]
struct Node {
    /// The bytes that must follow the one that leads here.
    label: Span,
    children: Range<u32>,
    /// The rules whose literal start ends here.
    rules: Range<u32>,
}

impl Trie {
    fn build(tables: &Tables, group: Range<usize>) -> Self {
        let mut entries: Vec<(&[u8], u32)> = group
            .map(|rule| (literal_start(&tables.rules[rule], &tables.text), rule as u32))
            .collect();
        entries.sort();
        let mut trie = Self {
            nodes: Vec::new(),
            branches: vec![0],
            rules: entries.iter().map(|entry| entry.1).collect(),
        };
        // For each node, the entries below it and how many bytes of them lead there.
        let mut pending = vec![(0..entries.len(), 0)];
        while let Some((below, depth)) = pending.get(trie.nodes.len()).cloned() {
            let ((first, first_rule), (last, _)) = (entries[below.start], entries[below.end - 1]);
            let shared = depth
                + first[depth..].iter().zip(&last[depth..]).take_while(|(a, b)| a == b).count();
            let ending = entries[below.clone()].partition_point(|entry| entry.0.len() == shared);
            let first_child = pending.len() as u32;
            let mut start = below.start + ending;
            while start < below.end {
                let branch = entries[start].0[shared];
                let end = start
                    + entries[start..below.end].partition_point(|entry| entry.0[shared] == branch);
                pending.push((start..end, shared + 1));
                trie.branches.push(branch);
                start = end;
            }
            let offset = tables.rules[first_rule as usize].pattern.start as usize;
            trie.nodes.push(Node {
                label: Span::new(offset + depth..offset + shared),
                children: first_child..pending.len() as u32,
                rules: below.start as u32..(below.start + ending) as u32,
            });
        }
        trie.branches.extend([0; scan::LANES]);
        trie.nodes.shrink_to_fit();
        trie
    }

    /// Calls `visit` with each rule whose literal start is a prefix of `path`.
    #[inline]
    pub(crate) fn for_each_candidate(
        &self,
        text: &[u8],
        mut path: &[u8],
        mut visit: impl FnMut(usize),
    ) {
        let mut node = &self.nodes[0];
        loop {
            if node.label.len > 0 && !glob::has_prefix(path, node.label.of(text)) {
                return;
            }
            node.rules.clone().for_each(|at| visit(self.rules[at as usize] as usize));
            let Some((&branch, rest)) = path[node.label.len as usize..].split_first() else {
                return;
            };
            let end = node.children.end as usize;
            let child = scan::byte(
                &self.branches[..end + scan::LANES],
                node.children.start as usize,
                branch,
            );
            if child >= end {
                return;
            }
            (node, path) = (&self.nodes[child], rest);
        }
    }
}

fn literal_start<'a>(rule: &RuleSlot, text: &'a [u8]) -> &'a [u8] {
    let pattern = rule.pattern.of(text);
    match rule.shape {
        Shape::Prefix => pattern,
        Shape::Glob => &pattern[..scan::any_of(pattern, 0, *b"*$$")],
        Shape::QuerySeparators => &pattern[..scan::any_of(pattern, 0, *b"*$?")],
    }
}
