"""gatepost against Protego and urllib, from Python, on the real files of ../shared/data/robots."""

import json
import statistics
import time
import urllib.robotparser
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from protego import Protego

from gatepost import Robots

DATA = Path(__file__).resolve().parents[3] / "shared" / "data" / "robots"
ROUNDS = 5
# So that every parser reads the whole of each file.
NO_LIMIT = 1 << 28

Query = tuple[str, str]


@dataclass
class Case:
    text: str
    queries: list[Query]
    googles_answers: list[bool]


@dataclass
class Parser:
    parse: Callable[[str], Any]
    check: Callable[[Any, list[Query]], list[bool]]


@dataclass
class Round:
    parses: list[float]
    checks: list[float]
    agreed: int


def parse_by_urllib(text: str) -> urllib.robotparser.RobotFileParser:
    parser = urllib.robotparser.RobotFileParser()
    parser.parse(text.splitlines())
    return parser


PARSERS = {
    "Protego": Parser(
        lambda text: Protego.parse(text),
        lambda robots, queries: [robots.can_fetch(url, agent) for agent, url in queries],
    ),
    "urllib": Parser(
        parse_by_urllib,
        lambda robots, queries: [robots.can_fetch(agent, url) for agent, url in queries],
    ),
    "gatepost": Parser(
        lambda text: Robots.parse(text, max_bytes=NO_LIMIT),
        lambda robots, queries: [robots.is_allowed(agent, url) for agent, url in queries],
    ),
}


def load() -> list[Case]:
    """Anew for each round, since a `str` remembers its UTF-8 form once it has been asked."""
    asked = defaultdict(list)
    for line in (DATA / "queries.jsonl").read_bytes().splitlines():
        query = json.loads(line)
        asked[query["file"]].append(query)
    return [
        Case(
            (DATA / "files" / name).read_bytes().decode("utf-8-sig", "ignore"),
            [(query["agent"], query["url"]) for query in queries],
            [query["allowed"] for query in queries],
        )
        for name, queries in asked.items()
    ]


def measure(parser: Parser, cases: list[Case]) -> Round:
    result = Round([], [], 0)
    for case in cases:
        started = time.perf_counter()
        try:
            robots = parser.parse(case.text)
            parsed = time.perf_counter()
            answers = parser.check(robots, case.queries)
        except ValueError:
            # urllib raises on a few files, which then count as wrong and take no time.
            continue
        result.checks.append(time.perf_counter() - parsed)
        result.parses.append(parsed - started)
        result.agreed += sum(a == b for a, b in zip(answers, case.googles_answers, strict=True))
        del robots
    return result


def figures(rounds: list[Round]) -> list[float]:
    summaries: list[Callable[[list[float]], float]] = [sum, statistics.median]
    return [
        statistics.median(summary(times) for times in phase)
        for phase in ([each.parses for each in rounds], [each.checks for each in rounds])
        for summary in summaries
    ]


def main() -> None:
    rounds: dict[str, list[Round]] = defaultdict(list)
    for _ in range(ROUNDS):
        for name, parser in PARSERS.items():
            rounds[name].append(measure(parser, load()))
    cases = load()
    queries = sum(len(case.queries) for case in cases)
    print(
        f"{len(cases)} files and {queries} queries. Microseconds, and Protego's time over that.\n"
    )
    print(
        "| | Parse all | Median file | Check all | Median file | As Google |\n" + "|---" * 6 + "|"
    )
    for name, own in rounds.items():
        pairs = zip(figures(own), figures(rounds["Protego"]), strict=True)
        cells = [f"{seconds * 1e6:,.1f} ({peers / seconds:.1f}x)" for seconds, peers in pairs]
        print(f"| {name} | {' | '.join(cells)} | {own[0].agreed / queries:.1%} |")


if __name__ == "__main__":
    main()
