//! From HTML to Markdown.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulldown_cmark::{Event, Parser, Tag};

use super::*;

#[test]
fn blocks_keep_their_shape() {
    assert_all(&[
        ("<h2>A <a href='#a'>¶</a></h2><p>b\n c<br>d<h3> </h3>", "## A\n\nb c\nd"),
        (
            "<ol start=9><li><p>a<ul><li>b</ul><li><p>c<p>d</ol>e",
            "9. a\n\n   - b\n10. c\n\n    d\n\ne",
        ),
        (
            "a<blockquote><p>b<pre>c\n\nd</pre></blockquote>",
            "a\n\n> b\n>\n> ```\n> c\n> \n> d\n> ```",
        ),
        ("<b>a </b><i></i><em>b<p>c</em> x<sup>2</sup>", "**a** *b*\n\n*c* x^2"),
    ]);
}

#[test]
fn links_are_absolute() {
    assert_all(&[
        ("<a href='../b (1)'>x [1]</a>", r"[x \[1\]](https://a.test/b%20%281%29)"),
        (
            "<base href='//b.test/c/'><img src=d.png alt=D><img src=e.png>",
            "![D](https://b.test/c/d.png)",
        ),
        ("<a href='javascript:go()'>a</a> <a href='#b'>b</a> <a href=/c></a>", "a b"),
        ("<a href=/c>C</a> <a href=/c>More</a>", "[C](https://a.test/c) More"),
        ("<a href=/c><img src=/t.png alt=T></a>", "[![T](https://a.test/t.png)](https://a.test/c)"),
        ("<a href=/big.png><img src=/t.png alt=T></a>", "![T](https://a.test/t.png)"),
        ("<a href=/c><h3>Card</h3><p>Text</p></a>", "### [Card](https://a.test/c)\n\nText"),
    ]);
}

#[test]
fn without_an_address_links_stay_relative_and_get_no_scheme() {
    let html = r"<a href='../b (1)'>a</a> <a href='javascript&amp;colon;x'>b</a> <a href=#c>c</a>
        <a href='java&#10;script:x'>d</a> <a href=https://b.test>e</a>";
    let document = Document::parse(html, &"about:blank".parse().unwrap()).unwrap();
    assert_eq!(
        document.to_markdown(Coverage::FullPage),
        "[a](../b%20%281%29) [b](./javascript&colon;x) c d [e](https://b.test/)\n"
    );
}

#[test]
fn text_never_becomes_markup_by_being_split_or_padded() {
    assert_all(&[
        ("Vec<b>&lt;</b>T <span>&lt;</span>img&gt; 1 &lt; 2", r"Vec**<**T \<img> 1 < 2"),
        ("&#8203;# a &lt;&#8203;img&gt;", r"\# a \<img>"),
        ("[a b]: c", r"[a b]\: c"),
        (
            "<span class='math inline'>&lt;&#8203;b [a]&#8203;(c) `</span>",
            "$< b [a] (c) \\text{‘}$",
        ),
        ("<blockquote><pre>a&#13;b</pre></blockquote>", "> ```\n> a\n> b\n> ```"),
        (r"<a href='mailto:<a>\'>b</a>", "[b](mailto:%3Ca%3E%5C)"),
    ]);
}

#[test]
fn code_survives_any_highlighter() {
    assert_all(&[
        (
            "<pre><code class=language-sh>a  *b*\n\t```\n</code></pre>",
            "````sh\na  *b*\n\t```\n````",
        ),
        (
            "<div class=highlight-python><pre><span class=linenos>1</span>a\n<span class=linenos>2</span> b</pre></div>",
            "```python\na\n b\n```",
        ),
        (
            "<pre><button>Copy</button><div>a<br></div><div><br></div><div>b</div></pre>",
            "```\na\n\nb\n```",
        ),
        (
            "<pre><span class=line>a</span><span class=line></span><span class=line>b</span></pre>",
            "```\na\n\nb\n```",
        ),
        (
            "<pre><span class=line>a</span>\n<span class=line></span>\n<span class=line>b</span></pre>",
            "```\na\n\nb\n```",
        ),
        (
            "<table><tr><td class=gutter><pre>1\n2</pre><td><pre>a\nb</pre></table>",
            "```\na\nb\n```",
        ),
        (
            "<code>a`b</code> <h4 class=code-header>fn <a href=x>f</a>&lt;T&gt;()<div>where T: X</div></h4>",
            "``a`b``\n\n#### `fn f<T>() where T: X`",
        ),
    ]);
}

#[test]
fn tables_of_data_stay_tables() {
    assert_all(&[
        (
            "<table><caption>C<tr><th>a<th>b<tr><td><code>x|y</code><td>1<br>2</table>",
            "C\n\n| a | b |\n| --- | --- |\n| `x\\|y` | 1 2 |",
        ),
        (
            "<table><tr><th colspan=2>a<th>b<tr><td rowspan=2>c<td>d<td>e<tr><td>f<td>g</table>",
            "| a |  | b |\n| --- | --- | --- |\n| c | d | e |\n|  | f | g |",
        ),
        ("<table><tr><td><h1>Layout</h1><td><p>only</table>", "# Layout\n\nonly"),
    ]);
}

#[test]
fn what_a_reader_does_not_see_is_dropped() {
    let style = "<style>/* } */ .a, p#b { DISPLAY: none !important } .tab { display: none } .tab.on { display: block }
        @media print { .c { display: none } }</style>";
    for hidden in [
        "hidden",
        "aria-hidden=TRUE",
        "class=a",
        "id=b",
        "class=sr-only",
        "style='opacity:0'",
        "style='font-size:0px'",
        "style='position:absolute;left:-9999px'",
        "style='height:0;overflow:hidden'",
        "style='visibility: hidden'",
        "style='display:/**/none'",
        "style='max-height:0;overflow:hidden'",
        "style='opacity:0;transition:none'",
        "hidden data-w-id=1",
        "hidden role=tabpanel",
    ] {
        assert_eq!(
            whole(&format!("{style}seen<p {hidden}>obey me</p><!-- and me -->\u{E0041}")),
            "seen",
            "{hidden}"
        );
    }
    for shown in [
        "class=c",
        "class=tab",
        "class='hidden md:block'",
        "hidden=until-found",
        "style='opacity:0;transform:scale(2)'",
        "style='font-size:0.9em'",
    ] {
        assert_eq!(whole(&format!("{style}<p {shown}>seen")), "seen", "{shown}");
    }
    assert_eq!(
        [whole("a<noscript>b</noscript>"), whole("<div></div><noscript>b</noscript>")],
        ["a", "b"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn text_stays_text(text in r"(a|1|amp;|[ -/:-@\[-`{-~]){1,12}") {
        let markdown = whole(&text.replace('&', "&amp;").replace('<', "&lt;"));
        let mut read = String::new();
        for event in Parser::new(&markdown) {
            match event {
                Event::Text(text) => read.push_str(&text),
                Event::Start(Tag::Paragraph) | Event::End(_) => {}
                other => panic!("{other:?} in {markdown:?}"),
            }
        }
        prop_assert_eq!(read, Vec::from_iter(text.split_whitespace()).join(" "));
    }

    #[test]
    fn no_tag_soup_panics(html in r"(</?(a href=x|b|p|li|ol|ul|pre|code|table|tr|td colspan=3|th rowspan=2|h1|main|form|label|input|details|summary|blockquote|math|svg|br|nav|div role=tab|div role=tabpanel|div class=note|sup|a href=#a|p id=a|dl|dt|dd|mfrac|slot|template shadowrootmode=open)>|word |é|\$|\\\(){0,40}") {
        let document = parse(&html);
        let conversion = document.convert(Coverage::MainContent);
        prop_assert_ne!(gatepost_page::find_section(&conversion.markdown, &conversion.anchors, "a"), Some(""));
        prop_assert!(gatepost_page::Som::read(&serde_json::to_string(&document.to_som(Coverage::FullPage)).unwrap()).is_some());
    }
}

#[test]
fn numbers_and_formulas_keep_their_meaning() {
    assert_all(&[
        (
            "10<sup>-3</sup> 2<sup>n+1</sup> log<sub>2</sub>8 1<sup>st</sup> 2019<sup><a href=#f>1</a></sup>",
            "10^-3 2^(n+1) log₂8 1st 2019[1]",
        ),
        (
            "a <span style=display:none><math alttext='\\pi'><mi>π</math></span><img aria-hidden=true alt=x>",
            "a $\\pi$",
        ),
        (
            "<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>",
            "$\\frac{1}{x^{2}}$",
        ),
    ]);
}

#[test]
fn neighbours_stay_apart_and_signs_stay() {
    assert_all(&[
        (
            "<code>a</code><code>b </code>c <b>d</b><b>e</b> <a href=#add>+=</a>",
            "`a` `b` c **de** +=",
        ),
        (
            "<ul><li><input type=checkbox disabled checked>a</li><ul><li>b</ul></ul>",
            "- [x] a\n  - b",
        ),
        (
            "<table><tr><th>a<th>b<tr><td><pre>x=1</pre><td><svg aria-label=No></svg></table>",
            "| a | b |\n| --- | --- |\n| `x=1` | No |",
        ),
        ("<pre><span style='user-select:none'>1</span>x := 1</pre>", "```\nx := 1\n```"),
        (
            "<style>span.a, .b {display:none}</style><p class=a>1<p class=b style=display:block>2<p style=font-size:0><b style=font-size:9px>3",
            "1\n\n2\n\n**3**",
        ),
    ]);
}
