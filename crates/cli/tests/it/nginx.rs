//! Real files from a real server, over TLS.

use gatepost_testweb::Nginx;

use crate::harness::*;

#[test]
#[ignore = "needs nginx and ../shared"]
fn real_files_on_nginx_over_tls() {
    let root = folder(&[("index.html", "<html><title>Home</title>")]);
    std::fs::copy(shared("robots/files/de2025_www.lego.com.txt"), root.path().join("robots.txt"))
        .unwrap();
    std::fs::copy(shared("bodies/files/0092-vintagekilo.com.txt"), root.path().join("llms.txt"))
        .unwrap();
    let check = |directives: &str| {
        let nginx = Nginx::serve("site.test", root.path(), directives);
        let (connect_to, cacert) = (
            format!("site.test:443:{}", nginx.address),
            nginx.authority.pem_file().to_str().unwrap(),
        );
        run(&[
            "check",
            "site.test",
            "--no-external",
            "--format=json",
            "--connect-to",
            &connect_to,
            "--cacert",
            cacert,
        ])
    };
    let count = |run: &Run, prefix: &str| {
        run.findings().iter().filter(|finding| finding.starts_with(prefix)).count()
    };

    let plain = check("gzip on; gzip_types text/plain; gzip_min_length 1; expires 7d;");
    assert_eq!(
        [&plain.json()["robots"]["state"], &plain.json()["llms"]["state"]],
        ["present", "present"]
    );
    let expected = [
        ("error link-broken", 6),
        ("error llms-title", 1),
        ("warning charset", 1),
        ("warning cache-lifetime", 2),
    ];
    assert_eq!(expected.map(|(prefix, _)| (prefix, count(&plain, prefix))), expected);

    // The sixth link is to /home, for which the home page is the right answer.
    let app = check(
        "charset utf-8; location / { try_files $uri /index.html; } if ($http_user_agent ~ GPTBot) { return 403; }",
    );
    let expected =
        [("error link-soft-404", 5), ("warning charset", 0), ("note crawler-refused", 2)];
    assert_eq!(expected.map(|(prefix, _)| (prefix, count(&app, prefix))), expected);
}
