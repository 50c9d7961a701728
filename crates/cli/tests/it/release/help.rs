use std::collections::HashMap;

use super::*;

#[test]
fn every_command() {
    let (mut text, mut first_with) = (String::new(), HashMap::new());
    let mut commands = vec![String::new()];
    while let Some(name) = commands.pop() {
        let words = Vec::from_iter(name.split_whitespace().chain(["--help"]));
        let help =
            Run::from(command_in(&project(), &words).env("COLUMNS", "100").output().unwrap())
                .succeeded()
                .stdout;
        let listed = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .take_while(|line| !line.is_empty());
        let below = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
        let below = Vec::from_iter(below.filter(|word| !["", "help"].contains(word)));
        commands.extend(below.iter().rev().map(|word| format!("{name} {word}")));

        text += &format!("$ gatepost{name} --help\n\n");
        for section in sections(&help) {
            let first = first_with.entry(section.clone()).or_insert(name.clone());
            match section.starts_with("Network:") && *first != name {
                true => text += &format!("Network: as for{first}\n\n"),
                false => text += &section,
            }
        }
        text += "\n";
    }
    insta::assert_snapshot!(text);
}

/// Each begins at a line with no indent.
fn sections(help: &str) -> Vec<String> {
    let mut sections = vec![String::new()];
    for line in help.lines().map(str::trim_end) {
        sections.extend(line.starts_with(char::is_alphabetic).then(String::new));
        *sections.last_mut().unwrap() += &format!("{line}\n");
    }
    sections
}
