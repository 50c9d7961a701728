//! Within each crate, imports between top-level modules point one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::harness::*;

type Graph = BTreeMap<String, BTreeSet<String>>;

fn tokens_of(stream: TokenStream) -> Vec<TokenTree> {
    let mut tokens = Vec::from_iter(stream);
    // Tests may import anything, so an item that is marked as one is dropped.
    let is_test_mark = |token: &TokenTree| ["[test]", "[cfg(test)]"].contains(&&*text(token));
    while let Some(start) = tokens.iter().position(is_test_mark) {
        let ends_item = |token: &TokenTree| match token {
            TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
            other => text(other) == ";",
        };
        let length = tokens[start..].iter().position(ends_item).unwrap_or_default();
        tokens.drain(start..=start + length);
    }
    tokens
}

fn text(token: &TokenTree) -> String {
    match token {
        TokenTree::Group(group) if group.delimiter() != Delimiter::Bracket => String::new(),
        other => other.to_string().replace(' ', ""),
    }
}

fn parse(file: &Path) -> TokenStream {
    std::fs::read_to_string(file).unwrap().parse().unwrap()
}

/// The first segment of a path, or of each path in `{a::b, c}`.
fn first_segments(token: &TokenTree) -> Vec<String> {
    let TokenTree::Group(group) = token else { return vec![text(token)] };
    let tokens = Vec::from_iter(group.stream());
    tokens.split(|token| text(token) == ",").filter_map(|path| path.first().map(text)).collect()
}

/// The names that code `depth` modules below the crate's root takes from that root.
fn names_from_root(stream: TokenStream, depth: usize, names: &mut Vec<String>) {
    let tokens = tokens_of(stream);
    let words = Vec::from_iter(tokens.iter().map(text));
    let prefixes = [vec!["crate", ":", ":"], ["super", ":", ":"].repeat(depth)];
    for (at, token) in tokens.iter().enumerate() {
        let follows =
            |prefix: &Vec<&str>| at >= prefix.len() && words[at - prefix.len()..at] == **prefix;
        if prefixes.iter().any(follows) {
            names.extend(first_segments(token));
        } else if let TokenTree::Group(group) = token {
            let is_inline_module = at >= 2 && words[at - 2] == "mod";
            names_from_root(group.stream(), depth + usize::from(is_inline_module), names);
        }
    }
}

/// The module behind each name that the crate's root imports or re-exports.
fn homes_of_reexports(root: TokenStream) -> BTreeMap<String, String> {
    fn words(tokens: &[TokenTree]) -> Vec<String> {
        let of_token = |token: &TokenTree| match token {
            TokenTree::Group(group) => words(&Vec::from_iter(group.stream())),
            TokenTree::Ident(word) if word != "self" && word != "crate" => vec![word.to_string()],
            _ => Vec::new(),
        };
        tokens.iter().flat_map(of_token).collect()
    }
    let (tokens, mut homes) = (tokens_of(root), BTreeMap::new());
    for item in tokens.split(|token| text(token) == ";") {
        let path =
            item.iter().position(|token| text(token) == "use").map(|at| words(&item[at + 1..]));
        if let Some([module, names @ ..]) = path.as_deref() {
            homes.extend(names.iter().map(|name| (name.clone(), module.clone())));
        }
    }
    homes
}

/// For each top-level module in the folder `src`, the others that it imports from.
fn import_graph(src: &Path) -> Graph {
    let mut names_by_module = BTreeMap::<String, Vec<String>>::new();
    for entry in walkdir::WalkDir::new(src).into_iter().flatten() {
        let path = entry.path().strip_prefix(src).unwrap().with_extension("");
        let mut modules = Vec::from_iter(path.iter().map(|part| part.to_str().unwrap()));
        modules.pop_if(|name| *name == "mod");
        let is_source = entry.path().extension().is_some_and(|it| it == "rs");
        if is_source && !modules.contains(&"tests") && !["lib", "main"].contains(&modules[0]) {
            let names = names_by_module.entry(modules[0].to_owned()).or_default();
            names_from_root(parse(entry.path()), modules.len(), names);
        }
    }
    let homes = homes_of_reexports(parse(&src.join("lib.rs")));
    let module_of = |name: &String| {
        [Some(name), homes.get(name)]
            .into_iter()
            .flatten()
            .find(|it| names_by_module.contains_key(*it))
            .cloned()
    };
    let imports = names_by_module.iter().map(|(module, names)| {
        (module.clone(), names.iter().filter_map(module_of).filter(|it| it != module).collect())
    });
    imports.collect()
}

/// The modules that lie on a cycle or between two, with their imports of each other.
fn cycles(mut graph: Graph) -> Graph {
    let is_imported = |graph: &Graph, module: &String| graph.values().any(|it| it.contains(module));
    while let Some(module) =
        graph.keys().find(|it| graph[*it].is_empty() || !is_imported(&graph, it)).cloned()
    {
        graph.remove(&module);
        graph.values_mut().for_each(|imports| drop(imports.take(&module)));
    }
    graph
}

#[test]
fn no_crate_has_an_import_cycle_between_its_top_level_modules() {
    let crates = project().join("crates").read_dir().unwrap().flatten();
    let graphs = BTreeMap::from_iter(
        crates.map(|it| (it.file_name(), import_graph(&it.path().join("src")))),
    );
    assert!(graphs[std::ffi::OsStr::new("audit")]["check"].contains("rules"));
    let mut found =
        BTreeMap::from_iter(graphs.into_iter().map(|(name, graph)| (name, cycles(graph))));
    found.retain(|_, cycles| !cycles.is_empty());
    assert!(found.is_empty(), "these modules import each other: {found:?}");
}

#[test]
fn a_cycle_is_found_however_its_imports_are_written() {
    let has_cycle = |(name, source): (&str, &str)| {
        let src = folder(&[
            ("lib.rs", "mod a; mod b; pub use a::{Thing, other as renamed};"),
            ("a.rs", "use crate::b::Part;"),
            (name, source),
        ]);
        !cycles(import_graph(src.path())).is_empty()
    };
    for file in [
        ("b.rs", "use crate::a::Thing;"),
        ("b.rs", "use crate::{c::X, renamed};"),
        ("b/mod.rs", "fn f() { println!(\"{}\", super::Thing); }"),
        ("b/inner.rs", "impl super::super::a::Thing {}"),
    ] {
        assert!(has_cycle(file), "{file:?}");
    }
    for file in [
        ("b.rs", "/// [`crate::a::Thing`]\npub struct Part;"),
        ("b.rs", "#[cfg(test)] mod tests { use crate::Thing; }"),
        ("b/inner.rs", "use super::a;"),
    ] {
        assert!(!has_cycle(file), "{file:?}");
    }
}
