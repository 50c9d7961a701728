//! The tree of a site's pages while it is built, and the branches that it ends as.

use std::collections::{HashMap, VecDeque};

use super::folders::title_of_folder;
use super::menus::Item;

pub(super) const ROOT: usize = 0;
/// Deeper pages are put beside their parent, which bounds every walk of the tree.
const MAX_DEPTH: usize = 16;

/// A page, a named group of pages, or both.
pub(crate) struct Branch {
    /// The group's name in a menu, or its folder's.
    pub label: Option<String>,
    pub page: Option<usize>,
    pub placement: Placement,
    pub children: Vec<Branch>,
}

/// What gave a page its place in the tree.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum Placement {
    /// The largest menu, or a table of contents that it leads to.
    MainMenu,
    OtherMenu,
    #[default]
    Folder,
}

#[derive(Default)]
struct Node {
    label: Option<String>,
    page: Option<usize>,
    placement: Placement,
    parent: usize,
    depth: usize,
    /// Which menu added it.
    part: usize,
    children: Vec<usize>,
}

pub(super) struct Tree {
    nodes: Vec<Node>,
    node_of_page: HashMap<usize, usize>,
}

impl Default for Tree {
    fn default() -> Self {
        Self { nodes: vec![Node::default()], node_of_page: HashMap::new() }
    }
}

impl Tree {
    pub(super) fn has(&self, page: usize) -> bool {
        self.node_of_page.contains_key(&page)
    }

    /// Adds what the tree lacks of `items`, and appends each page that is met to `met`, with its node.
    pub(super) fn add_items(
        &mut self,
        items: &[Item],
        parent: usize,
        part: usize,
        met: &mut VecDeque<(usize, usize)>,
    ) {
        let placement = if part == 0 { Placement::MainMenu } else { Placement::OtherMenu };
        for item in items {
            let label = (!item.children.is_empty()).then(|| item.label.clone());
            let new = Node { page: item.page, placement, part, ..Node::default() };
            let node = match self.find(item) {
                // A sidebar often ends with a link into another part, whose own sidebar knows better.
                Some(node)
                    if self.is_top_leaf(node)
                        && ![ROOT, node].contains(&parent)
                        && self.nodes[node].part != part =>
                {
                    self.nodes[node].page = None;
                    self.add(new, parent)
                }
                Some(node) => node,
                None => self.add(new, parent),
            };
            self.nodes[node].label = self.nodes[node].label.take().or(label);
            met.extend(item.page.map(|page| (page, node)));
            self.add_items(&item.children, node, part, met);
        }
    }

    /// A group without a page is known by its name and one of its pages, since two parts of a site
    /// may each have a group called Guides.
    fn find(&self, item: &Item) -> Option<usize> {
        if let Some(page) = item.page {
            return self.node_of_page.get(&page).copied();
        }
        let known = item.pages().into_iter().filter_map(|page| self.node_of_page.get(&page));
        known
            .flat_map(|&node| self.chain(node))
            .find(|&it| self.nodes[it].label.as_ref() == Some(&item.label))
    }

    fn is_top_leaf(&self, node: usize) -> bool {
        self.nodes[node].parent == ROOT && self.nodes[node].children.is_empty()
    }

    /// The node, and then its ancestors below the root.
    fn chain(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&it| Some(self.nodes[it].parent))
            .take_while(|&it| it != ROOT)
    }

    fn add(&mut self, node: Node, parent: usize) -> usize {
        let parent =
            if self.nodes[parent].depth == MAX_DEPTH { self.nodes[parent].parent } else { parent };
        let id = self.nodes.len();
        self.node_of_page.extend(node.page.map(|page| (page, id)));
        self.nodes.push(Node { parent, depth: self.nodes[parent].depth + 1, ..node });
        self.nodes[parent].children.push(id);
        id
    }

    /// Puts the parts that have a sidebar of their own in the order in which the home page links to them.
    pub(super) fn order_parts(&mut self, home_ranks: &HashMap<usize, usize>) {
        let mut ranks = HashMap::<usize, usize>::new();
        for (page, &rank) in home_ranks {
            if let Some(top) = self.node_of_page.get(page).and_then(|&node| self.chain(node).last())
            {
                ranks
                    .entry(self.nodes[top].part)
                    .and_modify(|it| *it = rank.min(*it))
                    .or_insert(rank);
            }
        }
        let mut top = std::mem::take(&mut self.nodes[ROOT].children);
        top.sort_by_key(|&node| ranks.get(&self.nodes[node].part).unwrap_or(&usize::MAX));
        self.nodes[ROOT].children = top;
    }

    /// Puts each page with the others of its folder. A folder's index page must come before the rest.
    pub(super) fn add_by_folders<'p>(
        &mut self,
        pages: impl Iterator<Item = (usize, &'p [String])>,
        paths: &HashMap<usize, &'p [String]>,
    ) {
        let mut folders = self.nodes_of_folders(paths);
        for (page, path) in pages {
            let found = (1..=path.len())
                .rev()
                .find_map(|depth| Some((depth, *folders.get(&path[..depth])?)));
            let (depth, mut parent) = found.unwrap_or((0, ROOT));
            if depth == path.len() && parent != ROOT && self.nodes[parent].page.is_none() {
                self.nodes[parent].page = Some(page);
                continue;
            }
            for depth in depth + 1..path.len() {
                let label = Some(title_of_folder(&path[depth - 1]));
                parent = self.add(Node { label, ..Node::default() }, parent);
                folders.insert(&path[..depth], parent);
            }
            let node = self.add(Node { page: Some(page), ..Node::default() }, parent);
            folders.entry(path).or_insert(node);
        }
    }

    /// For each folder, the node of its index page, or else the lowest node above all its pages.
    fn nodes_of_folders<'p>(
        &self,
        paths: &HashMap<usize, &'p [String]>,
    ) -> HashMap<&'p [String], usize> {
        let placed = self.nodes.iter().enumerate();
        let placed =
            Vec::from_iter(placed.filter_map(|(node, it)| Some((node, *paths.get(&it.page?)?))));
        let mut folders = HashMap::new();
        for &(node, path) in &placed {
            let parent = self.nodes[node].parent;
            for depth in 1..path.len() {
                let common = folders.entry(&path[..depth]).or_insert(parent);
                let shared =
                    self.chain(*common).find(|&above| self.chain(node).any(|it| it == above));
                *common = shared.unwrap_or(ROOT);
            }
        }
        folders.retain(|_, node| *node != ROOT);
        folders.extend(placed.into_iter().map(|(node, path)| (path, node)));
        folders
    }

    pub(super) fn into_branches(mut self) -> Vec<Branch> {
        self.take_branch(ROOT).children
    }

    fn take_branch(&mut self, node: usize) -> Branch {
        let Node { label, page, placement, children, .. } = std::mem::take(&mut self.nodes[node]);
        let children = children.into_iter().map(|child| self.take_branch(child));
        let children = children.filter(|it| it.page.is_some() || !it.children.is_empty()).collect();
        Branch { label, page, placement, children }
    }
}

impl Branch {
    /// Its pages in order, each with its depth below it and the way in which it was placed.
    pub(crate) fn pages(&self) -> Vec<(usize, usize, Placement)> {
        let (mut pages, mut pending) = (Vec::new(), vec![(self, 0)]);
        while let Some((branch, depth)) = pending.pop() {
            pages.extend(branch.page.map(|page| (page, depth, branch.placement)));
            pending.extend(branch.children.iter().rev().map(|child| (child, depth + 1)));
        }
        pages
    }
}
