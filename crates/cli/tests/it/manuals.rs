//! Completions, man pages and colour.

use std::process::Command;

use crate::harness::*;

#[test]
fn bash_completes_a_flag_of_a_subcommand() {
    let script = run(&["completions", "bash"]).succeeded().stdout;
    let scratch = folder(&[("script", &script)]);
    let ask = "source ./script; COMP_WORDS=(gatepost robots test --dia); COMP_CWORD=3; _gatepost gatepost --dia test; echo $COMPREPLY";
    let answer = Command::new("bash").args(["-c", ask]).current_dir(&scratch).output().unwrap();
    assert_eq!(Run::from(answer).stdout, "--dialect\n");
}

#[test]
fn each_command_has_a_man_page() {
    let scratch = folder(&[]);
    run_in(scratch.path(), &["man", "--out=man1"], b"").succeeded();
    let page =
        |name: &str| std::fs::read_to_string(scratch.path().join("man1").join(name)).unwrap();
    assert_eq!(page("gatepost.1"), run(&["man"]).stdout);
    assert!(page("gatepost-census-run.1").contains(r"\-\-contact"));
}

#[test]
fn no_color_outranks_a_wish_for_colour() {
    for args in [&["check", "examples/site"][..], &["check", "./gone"], &["--help"]] {
        let has_colour = ["", "1"].map(|no_color| {
            let output = command_in(&project(), args)
                .env("CLICOLOR_FORCE", "1")
                .env("NO_COLOR", no_color)
                .output()
                .unwrap();
            [output.stdout, output.stderr].concat().contains(&0x1B)
        });
        assert_eq!(has_colour, [true, false], "{args:?}");
    }
}
