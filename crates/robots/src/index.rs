//! A radix trie over the literal prefixes of a large group's rules.
//!
//! Building one costs about as much as sixty plain scans, so a file gets its tries only after that many checks.
//! They are per group, not per agent, which keeps memory linear when many agents share many rules.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use smallvec::SmallVec;

use crate::table::{RuleSlot, Shape, Span, Tables};
use crate::{glob, scan};

/// A smaller group is scanned as fast as its trie is walked.
pub(crate) const MIN_RULES: usize = 24;
const CHECKS_BEFORE_BUILDING: u32 = 60;

#[derive(Default)]
pub(crate) struct LazyIndex {
    checks: AtomicU32,
    tries: OnceLock<Box<[Option<Box<Trie>>]>>,
}

impl LazyIndex {
    /// Counts one check of a large group, and returns its trie once there have been enough checks to build it.
    #[inline]
    pub(crate) fn trie(&self, tables: &Tables, group: usize) -> Option<&Trie> {
        if self.tries.get().is_none()
            && self.checks.fetch_add(1, Ordering::Relaxed) < CHECKS_BEFORE_BUILDING
        {
            return None;
        }
        let tries = self.tries.get_or_init(|| {
            let groups = (0..tables.groups.len()).map(|group| tables.rules_of(group));
            groups
                .map(|it| (it.len() >= MIN_RULES).then(|| Box::new(Trie::build(tables, it))))
                .collect()
        });
        tries[group].as_deref()
    }
}

impl Clone for LazyIndex {
    /// A copy starts without an index, and builds its own.
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A double array: a node's child for a byte lies at its `base` plus that byte, so each step down
/// is one load. The children of different nodes interleave.
pub(crate) struct Trie {
    /// The root is the first node.
    nodes: Vec<Node>,
    /// Rule numbers, sorted by literal start.
    rules: Vec<u32>,
}

#[derive(Clone, Default)]
struct Node {
    /// One more than the parent's index, or 0 for a free slot.
    parent: u32,
    base: u32,
    /// The bytes that must follow the one that leads here.
    label: Span,
    /// The rules whose literal start ends here.
    rules: Range<u32>,
}

impl Trie {
    fn build(tables: &Tables, group: Range<usize>) -> Self {
        let entry = |rule: usize| (literal_start(&tables.rules[rule], &tables.text), rule as u32);
        let mut entries: Vec<(&[u8], u32)> = group.map(entry).collect();
        entries.sort();
        let root = Node { parent: u32::MAX, ..Node::default() };
        let mut trie =
            Self { nodes: vec![root], rules: entries.iter().map(|entry| entry.1).collect() };
        // A node's slot, the entries below it, and how many bytes of them lead there.
        let mut pending = vec![(0, 0..entries.len(), 0)];
        while let Some((slot, below, depth)) = pending.pop() {
            let ((first, first_rule), (last, _)) = (entries[below.start], entries[below.end - 1]);
            let shared = depth
                + first[depth..].iter().zip(&last[depth..]).take_while(|(a, b)| a == b).count();
            let ending = below.start
                + entries[below.clone()].partition_point(|entry| entry.0.len() == shared);
            let runs =
                entries[ending..below.end].chunk_by(|one, other| one.0[shared] == other.0[shared]);
            let branches: SmallVec<[(u8, usize); 16]> =
                runs.map(|run| (run[0].0[shared], run.len())).collect();
            let base = trie.free_base(&branches);
            let mut start = ending;
            for (byte, len) in branches {
                let child = base + usize::from(byte);
                trie.nodes.resize(trie.nodes.len().max(child + 1), Node::default());
                trie.nodes[child].parent = slot as u32 + 1;
                pending.push((child, start..start + len, shared + 1));
                start += len;
            }
            let offset = tables.rules[first_rule as usize].pattern.start as usize;
            let node = &mut trie.nodes[slot];
            node.base = base as u32;
            node.label = Span::new(offset + depth..offset + shared);
            node.rules = below.start as u32..ending as u32;
        }
        trie.nodes.shrink_to_fit();
        trie
    }

    /// Looks only near the end, which keeps building linear and neighbours close.
    fn free_base(&self, branches: &[(u8, usize)]) -> usize {
        const WINDOW: usize = 160;
        let is_free = |slot: usize| self.nodes.get(slot).is_none_or(|node| node.parent == 0);
        let mut bases = self.nodes.len().saturating_sub(WINDOW)..self.nodes.len();
        let fits =
            |base: &usize| branches.iter().all(|(byte, _)| is_free(base + usize::from(*byte)));
        bases.find(fits).unwrap_or(self.nodes.len())
    }

    /// Calls `visit` with each rule whose literal start is a prefix of `path`.
    #[inline(always)]
    pub(crate) fn for_each_candidate(
        &self,
        text: &[u8],
        mut path: &[u8],
        mut visit: impl FnMut(usize),
    ) {
        let (mut slot, mut node) = (0, &self.nodes[0]);
        loop {
            if node.label.len > 0 {
                if !glob::has_prefix(path, node.label.of(text)) {
                    return;
                }
                path = &path[node.label.len as usize..];
            }
            node.rules.clone().for_each(|at| visit(self.rules[at as usize] as usize));
            let Some((&byte, rest)) = path.split_first() else { return };
            let next = node.base as usize + usize::from(byte);
            let child = self.nodes.get(next).filter(|child| child.parent as usize == slot + 1);
            let Some(child) = child else { return };
            (slot, node, path) = (next, child, rest);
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
