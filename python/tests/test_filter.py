import datetime
import gzip
import json
import pickle
import subprocess
import sys

import pyarrow
import pyarrow.parquet
import pytest
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter

import gatepost
from gatepost.datatrove import RobotsFilter

CAPTURES = [
    ("tea.test", "2020", "User-agent: *\nDisallow:\n"),
    ("tea.test", "2024", "User-agent: GPTBot\nDisallow: /blog\n"),
    ("cups.test", "2020", "User-agent: *\nContent-Signal: ai-train=no\n"),
]
URLS = ["https://tea.test/", "https://tea.test/blog", "https://cups.test/", "https://new.test/"]


@pytest.fixture
def db(tmp_path):
    with open(tmp_path / "a.warc", "w", newline="") as archive:
        for host, year, body in CAPTURES:
            block = f"HTTP/1.1 200 OK\r\n\r\n{body}"
            archive.write(
                f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Date: {year}-06-01T00:00:00Z\r\n"
                f"WARC-Target-URI: https://{host}/robots.txt\r\n"
                f"Content-Length: {len(block)}\r\n\r\n{block}\r\n\r\n"
            )
    command = [sys.executable, "-m", "gatepost", "census", "import", "a.warc", "--db=a.db"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    return tmp_path / "a.db"


def test_a_url_is_decided_by_the_file_of_its_time(db):
    corpus_filter = pickle.loads(pickle.dumps(gatepost.CorpusFilter(db, ["CCBot", "GPTBot"])))
    latest = corpus_filter.decide("https://tea.test/blog")
    assert (bool(latest), latest.reason, latest.agent, latest.line) == (
        False,
        "disallowed",
        "GPTBot",
        2,
    )
    for earlier in [
        "2023-01-01",
        datetime.datetime(2023, 1, 1, tzinfo=datetime.timezone.utc),
        1.68e9,
    ]:
        assert corpus_filter.decide("https://tea.test/blog", earlier).decision == "keep"
    assert not gatepost.CorpusFilter(db, "GPTBot", unknown="drop").decide("https://new.test/")


def test_mistakes_are_named(db):
    with pytest.raises(gatepost.Unreadable, match="does not exist"):
        gatepost.CorpusFilter(db.with_name("none.db"), "GPTBot")
    with pytest.raises(gatepost.InvalidArgument, match="product token"):
        gatepost.CorpusFilter(db, "Mozilla/5.0 (compatible; GPTBot/1.2)")
    with pytest.raises(gatepost.InvalidArgument, match="one agent"):
        gatepost.CorpusFilter(db, [])


@pytest.mark.parametrize("compression", ["snappy", "zstd", "gzip", "lz4", "none"])
def test_parquet_rows_come_out_unchanged(db, tmp_path, compression):
    rows = [
        {
            "metadata": {"url": None if nth % 7 == 6 else URLS[nth % 4], "score": nth / 3},
            "tags": [[str(nth), None], []][: nth % 3] if nth % 5 else None,
            "date": datetime.datetime(2021 + nth % 8, 7, 1, tzinfo=datetime.timezone.utc),
            "flag": nth % 2 == 0,
        }
        for nth in range(3000)
    ]
    table = pyarrow.Table.from_pylist(rows)
    source, out = tmp_path / "in.parquet", tmp_path / "out.parquet"
    pyarrow.parquet.write_table(
        table, source, compression=compression, row_group_size=1100, data_page_size=500
    )
    corpus_filter = gatepost.CorpusFilter(db, "GPTBot")

    summary = corpus_filter.filter_file(source, out, date_column="date")
    closed = [row["metadata"]["url"] == URLS[1] and row["date"].year >= 2024 for row in rows]
    assert pyarrow.parquet.read_table(out).equals(table.filter([not it for it in closed]))
    assert summary.reasons["disallowed"].documents == summary.dropped.documents == sum(closed) > 0

    corpus_filter.filter_file(source, out, date_column="date", annotate=True)
    corpus_filter.filter_file(out, source, date_column="date", annotate=True)
    annotated = pyarrow.parquet.read_table(source).to_pylist()
    assert [row.pop("gatepost")["decision"] == "drop" for row in annotated] == closed
    assert annotated == rows


def test_the_hosts_to_probe_are_listed(db, tmp_path):
    (tmp_path / "urls").write_text("\n".join(URLS))
    counts = gatepost.list_hosts(tmp_path / "urls", tmp_path / "hosts", db=db)
    assert ((tmp_path / "hosts").read_text(), counts.answered) == ("new.test\n", 3)


def test_a_datatrove_pipeline_runs_the_step_in_two_processes(db, tmp_path):
    (tmp_path / "in").mkdir()
    for part in "ab":
        lines = [json.dumps({"text": "Tea.", "id": part + url, "url": url}) for url in URLS]
        (tmp_path / "in" / f"{part}.jsonl").write_text("\n".join(lines))
    step = RobotsFilter(
        db, "GPTBot", purpose="train-ai", exclusion_writer=JsonlWriter(str(tmp_path / "dropped"))
    )
    pipeline = [JsonlReader(str(tmp_path / "in")), step, JsonlWriter(str(tmp_path / "kept"))]
    executor = LocalPipelineExecutor(
        pipeline, tasks=2, workers=2, logging_dir=str(tmp_path / "logs")
    )
    stats = executor.run().stats[1]

    def metadata(folder, key):
        files = sorted((tmp_path / folder).iterdir())
        lines = b"".join(gzip.decompress(file.read_bytes()) for file in files).splitlines()
        return [json.loads(line)["metadata"][key] for line in lines]

    assert metadata("kept", "url") == [URLS[0], URLS[3]] * 2
    assert metadata("dropped", "filter_reason") == ["disallowed", "purpose"] * 2
    assert stats["unknown_not-in-census"].total == 2
