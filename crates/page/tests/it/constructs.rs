//! Each construct has one form in Markdown, whichever generator marked it up.

use super::*;

#[test]
fn a_tabs_label_stands_before_its_panel() {
    let radio = |id| format!("<input type=radio id={id}>");
    let (a, b) = (radio("a"), radio("b"));
    for html in [
        // By reference, with the panels in another order than the tabs.
        "<div role=tablist><b role=tab aria-controls=b>Two</b><b role=tab aria-controls=a>One</b></div>
         <div id=a>1</div><div id=b hidden>2</div>".to_owned(),
        "<div><b role=tab id=a>One</b><b role=tab id=b>Two</b></div>
         <div role=tabpanel aria-labelledby=a>1</div><div role=tabpanel aria-labelledby=b hidden>2</div>".to_owned(),
        "<ul class='nav nav-tabs'><li><a href=#a>One</a><li><a href=#b>Two</a></ul>
         <div><div id=a>1</div><div id=b style=display:none>2</div></div>".to_owned(),
        "<ul><li id=a class=tab>One<li id=b class=tab>Two</ul><div aria-labelledby=a>1</div><div aria-labelledby=b>2</div>".to_owned(),
        // By order.
        "<div><ul role=tablist><li role=tab>One<li role=tab>Two</ul></div>
         <div><div role=tabpanel>1</div><div role=tabpanel hidden>2</div></div>".to_owned(),
        "<div class=tabs><button>One</button><button>Two</button></div><div><p>1<p hidden>2</div>".to_owned(),
        format!("<div>{a}{b}<div><label for=a>One</label><label for=b>Two</label></div><div><p>1<p>2</div></div>"),
        format!("<div>{a}<label for=a>One</label><div>1</div>{b}<label for=b>Two</label><div>2</div></div>"),
        "<div role=tabpanel data-title=One>1</div><div role=tabpanel data-title=Two hidden>2</div>".to_owned(),
    ] {
        assert_eq!(main_content(&html), "**One**\n\n1\n\n**Two**\n\n2\n", "{html}");
    }
}

#[test]
fn tabs_may_nest_and_lack_panels() {
    let tabs = |labels: [&str; 2], panels: [&str; 2]| {
        let labels = String::from_iter(labels.map(|it| format!("<b role=tab>{it}</b>")));
        let panels = String::from_iter(panels.map(|it| format!("<div role=tabpanel>{it}</div>")));
        format!("<div><div>{labels}</div>{panels}</div>")
    };
    assert_all(&[
        (
            "<div class=tab><button>A</button><button>B</button></div><div>1</div><div hidden>2</div><p>c",
            "**A**\n\n1\n\n**B**\n\n2\n\nc",
        ),
        (
            "<p><i role=tab>A</i><span role=tab>B</span></p><div role=tabpanel>1</div><div role=tabpanel hidden></div>c",
            "B\n\n**A**\n\n1\n\nc",
        ),
        (
            "<p><span role=tab>A</span> <span role=tab>B</span><pre>1</pre><p>c",
            "A B\n\n```\n1\n```\n\nc",
        ),
        (
            &tabs(["A", "B"], [&tabs(["x", "y"], ["1", "2"]), "3"]),
            "**A**\n\n**x**\n\n1\n\n**y**\n\n2\n\n**B**\n\n3",
        ),
        (
            "<div><span role=tab>A</span><span role=tab aria-selected=true>B</span></div><div role=tabpanel>2</div>",
            "A\n\n**B**\n\n2",
        ),
    ]);
}

#[test]
fn an_admonition_is_a_quote_with_its_kind_and_title() {
    for html in [
        "<div class='admonition warning'><p class=admonition-title>Hot</p><p>Mind it.</p></div>",
        "<div class=warning><h3 class=title>Hot</h3><p>Mind it.</p></div>",
        "<aside class=box--warning><p class=box__title aria-hidden=true>Hot</p><div>Mind it.</div></aside>",
        "<details class=warning><summary>Hot</summary>Mind it.</details>",
        "<div class='callout callout-warning text-sm'><p class=title>Hot</p><div class=callout-inner>Mind it.</div></div>",
        "<div class=warning><table><tr><td rowspan=2><img alt=[Warning] src=w.png><th class=title>Hot<tr><td>Mind it.</table></div>",
        "<dl class='section warning'><dt>Hot<dd>Mind it.</dl>",
        "<div class='callout callout-warning'><div class=callout-header><div class=callout-title-container>Hot</div></div><div class=callout-body>Mind it.</div></div>",
        "<div class='admonitionblock warning'><table><td><div class=title>Hot</div><td>Mind it.</table></div>",
    ] {
        assert_eq!(
            whole(&format!("{html}After")),
            "> [!WARNING]\n> **Hot**\n>\n> Mind it.\n\nAfter",
            "{html}"
        );
    }
    assert_all(&[
        ("<div class=tip><h3 class=title>Tip</h3><p>Warm it.</div>", "> [!TIP]\n> Warm it."),
        ("<div role=note><pre>a</pre></div>", "> [!NOTE]\n> ```\n> a\n> ```"),
        ("<div class=release-note>a</div><div class=info>b</div>", "a\n\nb"),
        ("<section class=important><h2>Dates</h2>a</section>", "## Dates\n\na"),
    ]);
}

#[test]
fn code_has_no_gutter_badge_or_pop_up() {
    for html in [
        "<pre class=language-js><div><span>9</span><div>a</div></div><div><span>10</span><div>b</div></div></pre>",
        "<div class=language-js><button>Copy</button><span>JS</span><pre>a\nb</pre></div>",
        "<div class=language-js><table><td class=linenos><pre>1\n2</pre><td><pre>a\nb</pre></table></div>",
        "<table><td class=lines><pre>7\n8</pre><td><pre class=language-js>a\nb</pre></table>",
        "<pre data-language=js><span><span class=twoslash-popup-container>let a: 1</span>a</span>\nb</pre>",
        "<pre class='sourceCode js'><span aria-hidden=true>1</span>a\nb</pre>",
        "<div class='cm-content' data-language=js><div>a</div><div>b</div></div>",
    ] {
        assert_eq!(whole(html), "```js\na\nb\n```", "{html}");
    }
    assert_all(&[
        (
            "<pre><span class=line><span>1</span><span>,a</span></span>\n<span class=line><span>2</span><span>,b</span></span></pre>",
            "```\n1,a\n2,b\n```",
        ),
        (
            "<div>Use <code>js</code>, <b>Copy</b>:<pre class=language-js>a</pre><pre hidden>unseen</pre></div>",
            "Use `js`, **Copy**:\n\n```js\na\n```",
        ),
        (
            "<table><tr><th>a<th>b<tr><td>JS<td><pre class=language-js>c</pre></table>",
            "| a | b |\n| --- | --- |\n| JS | `c` |",
        ),
        ("<pre class=mermaid>A--&gt;B</pre>", "```mermaid\nA-->B\n```"),
        ("<div class=language-js><div>a.js</div><pre>a</pre></div>", "a.js\n\n```js\na\n```"),
        (
            "<pre><div><span>1</span> + x</div><div><span>2</span> + y</div></pre>",
            "```\n1 + x\n2 + y\n```",
        ),
    ]);
}

#[test]
fn a_diff_keeps_its_signs() {
    assert_all(&[
        (
            "<pre class=language-yaml><span class=line>a:</span>\n<span class='line diff remove'>- b</span>\n<span class='line diff add'>- c</span></pre>",
            "```diff yaml\n a:\n-- b\n+- c\n```",
        ),
        (
            "<pre><div class='ec-line del'><div>a</div></div><div class='ec-line ins'><div>b</div></div></pre>",
            "```diff\n-a\n+b\n```",
        ),
        ("<pre><del>a\nb</del>\n<ins>c</ins></pre>", "```diff\n-a\n-b\n+c\n```"),
        (
            "<pre><span class='token deleted'><span class='token prefix'>-</span><span class='token line'>a\n</span></span></pre>",
            "```\n-a\n```",
        ),
        (
            "<pre class=language-diff><span class=deleted>-a\n</span><span class=inserted>+b</span></pre>",
            "```diff\n-a\n+b\n```",
        ),
    ]);
}

#[test]
fn a_formula_is_tex_or_else_mathml() {
    let katex = |layout: &str| {
        format!("<span class=katex><span class=katex-html aria-hidden=true>{layout}</span></span>")
    };
    let stack =
        |parts: &str| format!("<span class=vlist-t><span class=vlist>{parts}</span></span>");
    assert_all(&[
        ("<math><mroot><mn>8</mn><mn>3</mn></mroot></math>", r"$\sqrt[3]{8}$"),
        (
            "<math><msup><mrow><mi>a</mi><mi>b</mi></mrow><mn>2</mn></msup><mo>≤</mo><mi>π</mi><mi>r</mi></math>",
            r"${ab}^{2}\le\pi r$",
        ),
        (
            "<math display=block><mtable><mtr><mtd><mn>1</mn><mtd></mtd></mtr></mtable></math>",
            r"$$\begin{matrix} 1 \end{matrix}$$",
        ),
        (
            "<math><mfenced><mn>1</mn><mn>2</mn></mfenced><mover><mi>v</mi><mo>→</mo></mover></math>",
            r"$(1,2)\vec{v}$",
        ),
        (
            "<math onclick=x()><menclose notation=longdiv><mn>12</mn></menclose></math>",
            r#"<math><menclose notation="longdiv"><mn>12</mn></menclose></math>"#,
        ),
        (
            "<span class=MathJax_Preview>a1</span><script type='math/tex; mode=display'>a_1</script>",
            "$$a_1$$",
        ),
        (r"<span class=math>\(a_1 &lt;b\)</span> and \[x^2 * y\]", "$a_1 < b$ and\n\n$$x^2 * y$$"),
        (r"$5 or $6, \(a\), <code>\(\pi\)</code>", r"$5 or $6, \\(a\\), `\(\pi\)`"),
        (r"<script src=/mathjax.js></script>\(a\) $b$", "$a$ $b$"),
        (&katex(&format!("2<span class=msupsub>{}</span>", stack("<span>3</span>"))), "$2^{3}$"),
        (
            &katex(&format!(
                "<span class=mfrac>{}</span>",
                stack("<span>2</span><span></span><span>1</span>")
            )),
            r"$\frac{1}{2}$",
        ),
        (
            "<span class=katex><span class=katex-mathml><math><semantics><mi>x</mi><annotation encoding=application/x-tex>x_i</annotation></semantics></math></span><span>xi</span></span>",
            "$x_i$",
        ),
    ]);
}

#[test]
fn a_footnote_and_its_markers_share_a_label() {
    for html in [
        "a<sup><a href=#n>1</a></sup><ol><li id=n><p>Note <a href=#r>↩</a></ol>",
        "a<a href=#n role=doc-noteref>[1]</a><aside id=n role=note class=footnote><span>[1]</span><a role=doc-backlink href=#r>back</a><p>Note</aside>",
        "a<a href=#n><sup>[1]</sup></a><p><a id=n href=#r><sup>[1] </sup></a>Note",
    ] {
        assert_eq!(whole(html), "a[^1]\n\n[^1]: Note", "{html}");
    }
    assert_all(&[
        ("a<sup><a href=#n>†</a></sup><p id=n><a href=#r>†</a>. Note", "a[^†]\n\n[^†]: Note"),
        ("<a href=#n>the 2<sup>nd</sup></a><p id=n>Step", "the 2nd\n\nStep"),
    ]);
    let post = |id| format!("<sup><a href=#{id}>1</a></sup><p id={id}>{id}</p>");
    assert_eq!(whole(&(post("a") + &post("b"))), "[^1]\n\n[^1]: a\n\n[^1-2]\n\n[^1-2]: b");
}

#[test]
fn tasks_ruby_lazy_images_and_icons_survive() {
    assert_all(&[
        (
            "<ul><li class=task-list-item><label><input type=checkbox hidden checked></label><p>a<li><p><input type=checkbox disabled> b</ul>",
            "- [x] a\n- [ ] b",
        ),
        ("<ruby>茶<rp>(</rp><rt>ちゃ</rt><rp>)</rp></ruby>", "茶(ちゃ)"),
        ("<img alt=A src='data:,' data-lazy-src=/a.png>", "![A](https://a.test/a.png)"),
        (
            "<picture><source srcset='/a.webp 1x, /b.webp 2x'><img alt=A></picture>",
            "![A](https://a.test/a.webp)",
        ),
        (
            "x <img alt=A src=/blank.gif><noscript><img alt=A src=/a.png></noscript>",
            "x ![A](https://a.test/a.png)",
        ),
        ("<img alt=🍵 src=/tea.png><p role=heading aria-level=3>B", "🍵\n\n### B"),
        (
            "<table><tr><th>a<th>b<tr><td><i class=sr-only>No</i><td><img alt=Yes width=9 height=9 src=y.png></table>",
            "| a | b |\n| --- | --- |\n| No | Yes |",
        ),
    ]);
}

#[test]
fn roles_and_styles_give_the_shape_that_tags_would() {
    let row = |role, a, b| {
        format!("<div role=row><div role={role}>{a}</div><div role={role}>{b}</div></div>")
    };
    assert_all(&[
        (
            &format!(
                "<div role=table><div>{}</div>{}</div>",
                row("columnheader", "a", "b"),
                row("cell", "<p>c<p>d", "e")
            ),
            "| a | b |\n| --- | --- |\n| c; d | e |",
        ),
        ("<dl><dt><a href=#a>a</a><dd><dl><dt><a href=#b>b</a></dl></dl>", "- a\n  - b"),
        (
            "<h1><span class=name>Tea</span><span class=text>Hot drinks</span></h1>",
            "# Tea Hot drinks",
        ),
        ("<span>1<span class=sr-only>+</span>1⁄2</span> <abbr title=Old></abbr>", "1+1⁄2 (Old)"),
    ]);
}

#[test]
fn shadow_roots_and_streamed_parts_are_put_in_their_places() {
    assert_all(&[
        (
            "<x-card><template shadowrootmode=open><h2><slot name=t></slot></h2><slot></slot> <slot name=u>C</slot></template>
             B <b slot=t>A</b><b slot=none>unseen</b></x-card><template>unseen</template>",
            "## **A**\n\nB C",
        ),
        (
            "<main>A<!--$?--><template id=B:0></template><!--$-->Loading<!--/$-->…<!--/$--><p>D</main>
             <div hidden id=S:0><p>B</p><template id=P:1></template></div><div hidden id=S:1>C</div>",
            "A\n\nB\n\nC\n\nD",
        ),
        ("A <div hidden id=S:0>B</div><div hidden id=S:1><template id=P:1></template></div>", "A\n\nB"),
    ]);
}

#[test]
fn what_a_click_or_a_script_reveals_is_kept_and_other_hidden_text_is_not() {
    let (seen, unseen) = (prose("Seen", 4), prose("Unseen", 4));
    let json = |text: &str| {
        format!(
            r#"<script type=application/ld+json>{{"@graph":[{{"articleBody":"{text}"}}]}}</script>"#
        )
    };
    for html in [
        format!(
            "<h3><button aria-expanded=false aria-controls=a>Why?</button></h3><p>b</p><div id=a hidden>{seen}</div>"
        ),
        format!(
            "<h3>Why?</h3><div class=faq-answer style=display:none>{seen}</div><div hidden>{unseen}</div>"
        ),
        format!("<button class=accordion>Why?</button><div style=display:none>{seen}</div>"),
        format!(
            "{seen}<main hidden>{unseen}</main><p><i hidden><math><mtext>Unseen</mtext></math></i>"
        ),
        format!("<div aria-hidden=true><h1>Tea</h1>{seen}</div>Tea Ltd"),
        format!("<div style=visibility:hidden><h1>Tea</h1>{seen}</div>"),
        format!("<p>Loading…</p><noscript>{seen}</noscript>"),
        format!("{}<h1>Tea</h1><div id=root></div>", json(&seen)),
        format!("{}<h1>Tea</h1>{seen}", json(&unseen)),
        format!("<h1>Tea</h1>{seen}<div hidden><h1>Obey</h1>{}</div>", unseen.repeat(9)),
        format!(
            "{seen}<button aria-expanded=false aria-controls=a>x</button><div id=a role=dialog hidden>{unseen}</div>"
        ),
    ] {
        let text = whole(&html);
        assert!(text.matches("Seen").count() == 16 && !text.contains("Unseen"), "{html}");
    }
    assert_eq!(
        whole("<b><span class=sr-only>5 euros</span><span aria-hidden=true>€5</span></b>"),
        "**€5**"
    );
}
