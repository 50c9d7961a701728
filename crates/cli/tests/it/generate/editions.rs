//! Which language and version the main llms.txt lists, and where the others go.

use super::*;

/// The pages `boil` and `pour` in each folder, with that folder's text before their title.
fn copies(folders: &[(&str, &str)]) -> TempDir {
    site_of(folders.iter().flat_map(|(folder, head)| {
        ["boil", "pour"]
            .map(|name| (format!("{folder}{name}.html"), format!("{head}{}", html(name, folder))))
    }))
}

/// The folder whose pages the main llms.txt lists, and the other indexes with their names.
fn editions(site: &TempDir) -> (String, Vec<String>) {
    let report = generate(site.path(), &[]).succeeded().json();
    let main = outline(site.path(), "llms.txt").concat();
    let listed = Vec::from_iter(main.split(' ').filter_map(|path| path.strip_suffix("boil")));
    let others =
        report["editions"].as_object().unwrap().iter().map(|(file, name)| format!("{file} {name}"));
    (listed.join(" "), others.collect())
}

#[track_caller]
fn assert_editions(site: &TempDir, main: &str, others: &[&str]) {
    let (found_main, found_others) = editions(site);
    assert_eq!(
        (&*found_main, &Vec::from_iter(found_others.iter().map(String::as_str))[..]),
        (main, others)
    );
}

const EN: &str = "<html lang=en>";
const FR: &str = "<html lang=fr>";

#[test]
fn the_default_language_is_found_by_each_kind_of_evidence() {
    let french = [r#"fr/llms.txt "French""#];
    assert_editions(&copies(&[("", EN), ("fr/", FR)]), "/", &french);
    assert_editions(&copies(&[("", ""), ("fr/", "")]), "/", &french);
    assert_editions(&copies(&[("", EN), ("fr/", EN)]), "/", &french);
    assert_editions(&copies(&[("en/", EN), ("fr/", FR)]), "/en/", &french);
    assert_editions(
        &copies(&[("", EN), ("francais/", FR)]),
        "/",
        &[r#"francais/llms.txt "French""#],
    );
    assert_editions(
        &copies(&[("docs/en/", ""), ("docs/pt_BR/", "")]),
        "/docs/en/",
        &[r#"docs/pt_BR/llms.txt "Portuguese (pt-br)""#],
    );
    let to_french = "<link rel=alternate hreflang=x-default href=/fr/boil.html>";
    assert_editions(
        &copies(&[("en/", to_french), ("fr/", to_french)]),
        "/fr/",
        &[r#"en/llms.txt "English""#],
    );
    let redirected = copies(&[("de/", ""), ("en/", "")]);
    std::fs::write(
        redirected.path().join("index.html"),
        "<meta http-equiv=refresh content='0; url=de/'>",
    )
    .unwrap();
    assert_editions(&redirected, "/de/", &[r#"en/llms.txt "English""#]);
}

#[test]
fn the_current_version_is_found_by_each_kind_of_evidence() {
    let old = [r#"docs/1.9/llms.txt "version 1.9""#];
    assert_editions(&copies(&[("docs/", ""), ("docs/1.9/", "")]), "/docs/", &old);
    assert_editions(&copies(&[("docs/1.10/", ""), ("docs/1.9/", "")]), "/docs/1.10/", &old);
    assert_editions(
        &copies(&[("en/latest/", EN), ("en/stable/", EN)]),
        "/en/stable/",
        &[r#"en/latest/llms.txt "version latest""#],
    );
    let newer = [r#"v3/llms.txt "version v3""#];
    let banner = "<div class=version-banner>This version is not yet released.</div>";
    assert_editions(&copies(&[("v2/", ""), ("v3/", banner)]), "/v2/", &newer);
    assert_editions(
        &copies(&[("v2/", ""), ("v3/", "<link rel=canonical href=/v2/boil.html>")]),
        "/v2/",
        &newer,
    );
    let marked = |version| format!("<meta name=docsearch:version content={version}>");
    assert_editions(
        &copies(&[("", &marked("2")), ("classic/", &marked("1"))]),
        "/",
        &[r#"classic/llms.txt "version classic""#],
    );
}

#[test]
fn folders_that_only_look_like_languages_or_versions_stay_in_the_main_index() {
    assert_editions(&copies(&[("sdk/cs/", EN), ("sdk/pl/", EN)]), "/sdk/cs/ /sdk/pl/", &[]);
    assert_editions(&copies(&[("lesson/1/", ""), ("lesson/2/", "")]), "/lesson/1/ /lesson/2/", &[]);
    let notes = ["1.0", "2.0"].map(|it| (format!("releases/{it}/index.html"), html(it, "")));
    assert_editions(&site_of(notes), "", &[]);
}

#[test]
fn the_policy_overrules_each_choice() {
    let site = copies(&[("docs/", EN), ("docs/1.0/", EN), ("fr/docs/", FR), ("fr/docs/1.0/", FR)]);
    let french = [r#"fr/docs/1.0/llms.txt "French, version 1.0""#, r#"fr/llms.txt "French""#];
    assert_editions(&site, "/docs/", &[r#"docs/1.0/llms.txt "version 1.0""#, french[0], french[1]]);
    assert_eq!(
        outline(site.path(), "llms.txt").last().unwrap(),
        "Optional: /docs/1.0/llms.txt /fr/llms.txt"
    );
    assert!(!read(site.path(), "llms-full.txt").contains("1.0"));

    set_policy(site.path(), "language = 'FR'\nversion-folders = []");
    assert_editions(&site, "/fr/docs/ /fr/docs/1.0/", &[r#"llms-en.txt "English""#]);
    assert!(!site.path().join("fr/llms.txt").exists());
    set_policy(site.path(), "version = 'v1.0'\nexclude = ['/fr/']");
    assert_editions(&site, "/docs/1.0/", &[r#"docs/llms-default.txt "version default""#]);
    set_policy(site.path(), "version = '7'");
    assert!(
        generate(site.path(), &[]).json()["notes"][0].as_str().unwrap().contains("no such version")
    );

    let site = copies(&[("blue/", ""), ("green/", "")]);
    set_policy(site.path(), "version-folders = ['/blue/', '/green/']\nversion = 'blue'");
    assert_editions(&site, "/blue/", &[r#"green/llms.txt "version green""#]);
}

#[test]
fn a_twin_of_an_old_version_keeps_its_banner_and_points_to_its_own_index() {
    let site = copies(&[
        ("", ""),
        ("1.0/", "<header><p class=version-warning>Version 1.0 is retired.</header>"),
    ]);
    generate(site.path(), &[]).succeeded();
    let start = "# boil\n\n> Index of all pages (version 1.0): <https://a.test/1.0/llms.txt>\n\nVersion 1.0 is retired.\n";
    let twin = read(site.path(), "1.0/boil.html.md");
    assert!(twin.starts_with(start), "{twin}");
}

#[cfg(unix)]
#[test]
fn the_version_that_the_home_page_leads_to_is_current() {
    let redirect = |to| format!("<meta http-equiv=refresh content='0; url={to}'>");
    let (linked, redirected) =
        (copies(&[("2.0/", ""), ("3.0/", "")]), copies(&[("2.0/", ""), ("3.0/", "")]));
    std::os::unix::fs::symlink("2.0", linked.path().join("latest")).unwrap();
    std::fs::create_dir(redirected.path().join("latest")).unwrap();
    std::fs::write(redirected.path().join("latest/index.html"), redirect("../2.0/")).unwrap();
    for site in [linked, redirected] {
        std::fs::write(site.path().join("index.html"), redirect("latest/")).unwrap();
        std::fs::write(site.path().join("2.0/index.html"), html("Home", "")).unwrap();
        assert_editions(&site, "/2.0/", &[r#"3.0/llms.txt "version 3.0""#]);
    }
}

#[test]
fn pre_releases_series_and_frameworks_are_told_from_the_current_version() {
    assert_editions(
        &copies(&[("1.0/", ""), ("2.0rc1/", "")]),
        "/1.0/",
        &[r#"2.0rc1/llms.txt "version 2.0rc1""#],
    );
    assert_editions(
        &copies(&[("lessons/1.1/", ""), ("lessons/1.2/", "")]),
        "/lessons/1.1/ /lessons/1.2/",
        &[],
    );
    assert_editions(
        &copies(&[("next/", ""), ("vue/", ""), ("edge/", "")]),
        "/edge/ /next/ /vue/",
        &[],
    );
    let parts = copies(&[("cli/1.0/", ""), ("cli/2.0/", ""), ("web/1.0/", ""), ("web/3.0/", "")]);
    assert_editions(
        &parts,
        "/cli/2.0/ /web/3.0/",
        &[r#"cli/1.0/llms.txt "version 1.0 of cli""#, r#"web/1.0/llms.txt "version 1.0 of web""#],
    );
}

#[test]
fn translations_beside_their_originals_get_an_index_of_their_own() {
    let names = [("boil", EN), ("pour", EN), ("boil.fr", FR), ("pour.fr", FR)];
    let site = site_of(
        names.map(|(name, head)| (format!("{name}.html"), format!("{head}{}", html(name, "")))),
    );
    assert_editions(&site, "/", &[r#"llms-fr.txt "French""#]);
    assert_eq!(outline(site.path(), "llms-fr.txt"), ["Overview: /boil.fr /pour.fr"]);
}
