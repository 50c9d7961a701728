//! `census export`

use super::*;

#[test]
fn a_file_has_a_manifest_and_never_replaces_a_census() {
    let fixture = Fixture::of_numbered(3, |_, seen| serving(seen, llms_txt()));
    fixture.run(&[]);
    for (out, file, format) in [
        ("a.CSV", "a.CSV", "csv"),
        ("a", "a", "jsonl"),
        ("new/ --format=csv", "new/run.csv", "csv"),
    ] {
        fixture.read(&format!("export --out={out}"));
        assert_eq!(
            std::fs::read_to_string(fixture.file(file)).unwrap(),
            fixture.read(&format!("export --format={format}")).stdout
        );
        let mut check = Command::new("sha256sum");
        check
            .arg("--check")
            .arg(fixture.file(&format!("{file}.sha256")))
            .current_dir(fixture.file(file).parent().unwrap());
        assert!(check.output().unwrap().status.success());
    }
    fixture.try_read("export --out=run.db").assert_refused("is a database");
    fixture.try_read("export --out=gone/a.csv").assert_refused("check that its folder exists");
    assert_eq!(fixture.rows().len(), 3);
}

#[test]
fn bodies_are_optional() {
    let fixture = Fixture::of_numbered(1, |_, seen| serving(seen, Reply::empty(404)));
    fixture.run(&[]);
    assert_eq!(
        picked(&fixture.read("export --bodies").json_lines().into(), &["robots/body", "llms/body"]),
        json!([[ROBOTS, null]])
    );
    assert!(
        !fixture.export().stdout.contains("body")
            && !fixture.read("export --format=csv").stdout.contains("body")
    );
}

#[test]
fn a_closed_pipe_is_a_quiet_success_in_every_format() {
    let fixture = Fixture::of_numbered(200, |_, seen| serving(seen, llms_txt()));
    fixture.run(&[]);
    for format in ["jsonl", "csv", "parquet"] {
        let mut command = command_in(
            fixture.folder.path(),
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
    let fixture = Fixture::of_web(&web);
    fixture.run(&["--retries=0", "--full"]);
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
    fixture.read("export --bodies --out=a.parquet");
    fixture.read("export --bodies --out=a.csv");
    let python = Command::new("python3")
        .args(["-c", script])
        .args(columns.split(' '))
        .current_dir(fixture.folder.path())
        .output();
    let expected = picked(&fixture.rows().into(), &keys);
    assert_eq!(Run::from(python.unwrap()).succeeded().json_lines(), [expected.clone(), expected]);
}
