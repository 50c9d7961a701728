//! Rules that an `Allow` cancels.

use gatepost_robots::Robots;

use crate::file;

#[test]
fn a_disallow_is_cancelled_only_if_the_tie_takes_all_its_paths() {
    for (rules, expected) in [
        ("Allow: / | Disallow: /", Some((3, 2))),
        ("Disallow: /a%7E | User-agent: * | Allow: /a~", Some((2, 4))),
        ("Disallow: / | Allow: /*", Some((2, 3))),
        ("Disallow: /a | Allow: /*", Some((2, 3))),
        ("Disallow: /a | Allow: /a | Allow: /a$", Some((2, 3))),
        ("Allow: / | Disallow: /*", None),
        ("Disallow: /a | Allow: /a$", None),
        ("Disallow: /a/ | Allow: /*b", None),
        ("Disallow: /ab | Allow: /*b | Disallow: /ab*", None),
        ("Disallow: | Allow:", None),
        ("Disallow: / | User-agent: FooBot | Allow: /", None),
    ] {
        let robots = Robots::parse(file(&format!("User-agent: * | {rules}")));
        let cancelled = robots.for_agent("*").cancelled_rules();
        let lines =
            Vec::from_iter(cancelled.iter().map(|it| (it.disallow.line(), it.allow.line())));
        assert_eq!(lines, Vec::from_iter(expected), "{rules}");
    }
}
