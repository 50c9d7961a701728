use super::*;

fn words(rng: &mut fastrand::Rng, count: usize) -> String {
    let word = |_| String::from_iter((0..6).map(|_| rng.lowercase()));
    Vec::from_iter((0..count).map(word)).join(" ")
}

fn links(rng: &mut fastrand::Rng, domain: &str, count: usize) -> String {
    let link = |_| {
        format!("- [{}](https://{domain}/{}): {}\n", words(rng, 2), words(rng, 1), words(rng, 6))
    };
    (0..count).map(link).collect()
}

/// The sizes of the clusters among 40 files that `write` makes of a domain and a shop's name.
fn sizes(write: impl Fn(&mut fastrand::Rng, &str, &str) -> String) -> Vec<usize> {
    let (mut rng, mut clusters) = (fastrand::Rng::with_seed(7), Clusters::<usize>::default());
    for _ in 0..40 {
        let (domain, name) = (format!("{}.test", words(&mut rng, 1)), words(&mut rng, 2));
        let text = write(&mut rng, &domain, &name);
        *clusters.place(&domain, &text, &LlmsTxt::parse(&text)) += 1;
    }
    clusters.at_least(2).collect()
}

#[test]
fn a_short_template_is_seen_through_names_and_numbers() {
    let template = |rng: &mut fastrand::Rng, domain: &str, name: &str| {
        format!(
            "# {name} | Shop\n\n> {name} has {} goods. Write to {name} today.\n\n## Pages\n\n- [About {name}](https://www.{domain}/about)\n",
            rng.u32(..)
        )
    };
    assert_eq!(sizes(template), [40]);
}

#[test]
fn a_template_is_seen_through_each_sites_own_links() {
    let boilerplate = words(&mut fastrand::Rng::with_seed(1), 60);
    let template = |rng: &mut fastrand::Rng, domain: &str, name: &str| {
        format!(
            "# {name}\n\n> {}\n\n{boilerplate}\n\n## Goods\n\n{}",
            words(rng, 8),
            links(rng, domain, 80)
        )
    };
    assert_eq!(sizes(template), [40]);
}

#[test]
fn files_that_share_only_the_format_are_not_alike() {
    for count in [0, 1, 30] {
        let own = |rng: &mut fastrand::Rng, domain: &str, name: &str| {
            format!(
                "# {name}\n\n> {}\n\n## Docs\n\n{}\n## Optional\n",
                words(rng, 10),
                links(rng, domain, count)
            )
        };
        assert_eq!(sizes(own), [0; 0]);
    }
    assert_eq!(sizes(|_, _, name| format!("# {name}\n")), [0; 0]);
    assert_eq!(sizes(|_, _, _| "# My site\n".to_owned()), [40]);
}

#[test]
fn a_template_survives_the_dropping_of_small_clusters() {
    let (mut rng, mut clusters) = (fastrand::Rng::with_seed(7), Clusters::<usize>::default());
    let template = words(&mut rng, 30);
    for text in
        [template.clone(), template.clone()].into_iter().chain((0..9).map(|_| words(&mut rng, 30)))
    {
        *clusters.place("a.test", &text, &LlmsTxt::parse(&text)) += 1;
    }
    for _ in 10..MAX_CLUSTERS {
        clusters.add_cluster(Cluster { leader: Default::default(), size: 1, members: 1 });
    }
    for text in [words(&mut rng, 30), template] {
        *clusters.place("a.test", &text, &LlmsTxt::parse(&text)) += 1;
    }
    assert_eq!(clusters.clusters.len(), MAX_CLUSTERS / 2 + 1);
    assert_eq!(Vec::from_iter(clusters.at_least(2)), [3]);
}
