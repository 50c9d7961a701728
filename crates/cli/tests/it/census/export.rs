//! `census export`

use super::*;

#[test]
fn a_file_has_a_manifest_and_never_replaces_a_census() {
    let study = Study::of_numbered(3, |_, seen| serving(seen, llms_txt()));
    study.run(&[]);
    for (out, file, format) in [
        ("a.CSV", "a.CSV", "csv"),
        ("a", "a", "jsonl"),
        ("new/ --format=csv", "new/run.csv", "csv"),
    ] {
        study.read(&format!("export --out={out}"));
        assert_eq!(
            std::fs::read_to_string(study.file(file)).unwrap(),
            study.read(&format!("export --format={format}")).stdout
        );
        let mut check = Command::new("sha256sum");
        check
            .arg("--check")
            .arg(study.file(&format!("{file}.sha256")))
            .current_dir(study.file(file).parent().unwrap());
        assert!(check.output().unwrap().status.success());
    }
    study.try_read("export --out=run.db").assert_refused("is a database");
    study.try_read("export --out=gone/a.csv").assert_refused("check that its folder exists");
    assert_eq!(study.rows().len(), 3);
}

#[test]
fn bodies_are_optional() {
    let study = Study::of_numbered(1, |_, seen| serving(seen, Reply::empty(404)));
    study.run(&[]);
    assert_eq!(
        picked(&study.read("export --bodies").json_lines().into(), &["robots/body", "llms/body"]),
        json!([[ROBOTS, null]])
    );
    assert!(
        !study.export().stdout.contains("body")
            && !study.read("export --format=csv").stdout.contains("body")
    );
}

#[test]
fn a_closed_pipe_is_a_quiet_success_in_every_format() {
    let study = Study::of_numbered(200, |_, seen| serving(seen, llms_txt()));
    study.run(&[]);
    for format in ["jsonl", "csv", "parquet"] {
        let mut command = command_in(
            study.folder.path(),
            &["census", "export", "--db=run.db", "--format", format],
        );
        let (_, closed) = std::io::pipe().unwrap();
        assert_eq!(Run::from(command.stdout(closed).output().unwrap()).succeeded().stderr, "");
    }
}

#[test]
#[ignore = "needs Python with pyarrow"]
fn pyarrow_reads_parquet_and_csv_back_as_json_lines_has_them() {
    let web = Web::start(WebPlan::of(150));
    let study = Study::of_web(&web);
    study.run(&["--retries=0", "--full"]);
    let keys = [
        "domain",
        "rank",
        "listed",
        "llms/state",
        "llms/status",
        "llms/links",
        "llms_full/state",
        "robots/usage/train-ai",
        "stances/GPTBot/access",
    ];
    let columns = "domain rank listed llms_state llms_status llms_links llms_full_state robots_usage_train_ai stance_GPTBot";
    let script = "import json, sys, pyarrow.csv, pyarrow.parquet
options = dict(parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True), convert_options=pyarrow.csv.ConvertOptions(strings_can_be_null=True))
for table in pyarrow.parquet.read_table('a.parquet'), pyarrow.csv.read_csv('a.csv', **options):
    assert table.schema.field('probed_at').type.tz == 'UTC'
    print(json.dumps([list(row.values()) for row in table.select(sys.argv[1:]).to_pylist()]))";
    study.read("export --bodies --out=a.parquet");
    study.read("export --bodies --out=a.csv");
    let python = Command::new("python3")
        .args(["-c", script])
        .args(columns.split(' '))
        .current_dir(study.folder.path())
        .output();
    let expected = picked(&study.rows().into(), &keys);
    assert_eq!(Run::from(python.unwrap()).succeeded().json_lines(), [expected.clone(), expected]);
}
