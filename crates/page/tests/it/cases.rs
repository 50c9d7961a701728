//! The small pages of `../shared/cases/markdown`, each with its right result.

use gatepost_page::{decode_html, find_section};

use super::pages::shared;
use super::*;

/// The name of a case, a section of it or none, texts that it has in this order, and texts that it lacks.
type Case = (&'static str, &'static str, &'static [&'static str], &'static [&'static str]);

#[rustfmt::skip]
const CASES: [Case; 26] = [
    ("admonition-cuts-section", "Table locks", &["[!TIP]", "REST of"], &["Row locks"]),
    ("admonitions", "", &["> [!CAUTION]\n> **Danger**", "> [!WARNING]\n> **Old models**", "these.\n\nThis"], &[]),
    ("aria-hidden-main", "", &["# Brewing", "rolling boil"], &[]),
    ("charset", "", &["40 €"], &[]),
    ("comments-kept", "", &["# Tea", "rolling boil"], &["Reader"]),
    ("diff-lines", "", &["\n-litres: 1,\n+litres: 2,\n"], &[]),
    ("dt-anchor", "tea.steep", &["tea.steep(minutes)", "Waits."], &["boil"]),
    ("feed-wins", "", &["## Brewing black tea", "rolling boil"], &["story"]),
    ("footnotes-aside", "", &["NOTE-aside", "NOTE-outside"], &[]),
    ("gutter", "", &["```\nboil()\nsteep()\n```"], &[]),
    ("heading-class", "", &["## Descaling"], &[]),
    ("hidden-by-default", "", &["-details", "reuse", "-accordion", "-until-found", "-bootstrap", "yarn", "-tab"], &[]),
    ("icon-cells", "", &["| Export | No | Yes |\n| Sync | No | Yes |"], &[]),
    ("id-words-div", "", &["-filter-rules", "-cookie-", "-comments-", "-pagination", "-sharing-", "-plain2", "-table"], &[]),
    ("intro-lost", "", &["## 7.3. Brewing", "by default", "### Rules", "### Examples"], &[]),
    ("jsonld-body", "", &["# Brewing", "rolling boil"], &[]),
    ("link-list", "", &["extend it:\n\n- [Filters]", "- [Spouts]"], &[]),
    ("math-escaped", "", &[r"$$Q = \sum_{i=0}^{n} m_i * c_i$$", "$a_{1} < b_{2}$", "$x_{i}$"], &[]),
    ("math", "", &["$T_0 - kt$", "$x+1$", "$y=2$", r"$\sqrt[3]{8}$", r"1 & 2 \\ 3 & 4", r"$a_1 * b_2 \le \frac{x}{y}$"], &[]),
    ("mermaid-lang", "", &["```mermaid\n"], &[]),
    ("react-stream", "", &["# Brewing", "## Streamed"], &["Loading"]),
    ("script-shell", "", &[], &["JavaScript"]),
    ("section-wrong-method", "len", &["fn len", "Counts the cups."], &["truncate"]),
    ("sibling-section-lost", "", &["# kettle\n", "# kettle.errors", "BoilDry"], &[]),
    ("sphinx-backlink-headings", "", &["## Boiling", "## Steeping"], &[]),
    ("tabs", "", &["Linux", "rm -r", "Windows", "rd /s", "npm", "npm i", "pnpm", "pnpm add", "Mac", "brew", "Debian", "apt", "yarn", "yarn add", "bun", "bun add"], &["\nsh\n"]),
];

#[test]
#[ignore = "needs ../shared"]
fn each_case_gives_its_right_result() {
    for (name, section, wanted, unwanted) in CASES {
        let html = std::fs::read(shared(&format!("../cases/markdown/{name}.html"))).unwrap();
        let page = parse(&decode_html(&html, None)).convert(Coverage::MainContent);
        let text = match section {
            "" => &page.markdown,
            _ => find_section(&page.markdown, &page.anchors, section).unwrap(),
        };
        let rest = wanted.iter().try_fold(text, |rest, it| Some(rest.split_once(it)?.1));
        assert!(rest.is_some() && !unwanted.iter().any(|it| text.contains(it)), "{name}: {text}");
        assert_eq!(page.needs_script, name == "script-shell", "{name}");
    }
}
