import asyncio
import dataclasses
import json
import pickle
import subprocess
import sysconfig
from pathlib import Path

import pytest

import gatepost

COMMAND = Path(sysconfig.get_path("scripts")) / "gatepost"
# The command has it from the example's gatepost.toml.
PUBLISHED_AT = "https://harbour-tea.example"


def test_the_library_and_the_command_give_one_report(example):
    report = gatepost.check(example, base_url=PUBLISHED_AT)
    assert report == asyncio.run(gatepost.check_async(str(example), base_url=PUBLISHED_AT))
    assert report == pickle.loads(pickle.dumps(report))
    printed = subprocess.check_output([COMMAND, "check", example, "--format=json"])
    assert dataclasses.asdict(report) == json.loads(printed) | {"passed": True}
    assert report.stances["GPTBot"].access == "blocked"


def test_options(example):
    assert not gatepost.check(example, deny="notes")
    assert gatepost.check(example, deny="notes", ignore="link-broken,link-disallowed").passed
    with pytest.raises(gatepost.InvalidArgument, match="link-broken"):
        gatepost.check(example, ignore=["link-brokn"])


def test_a_missing_path_is_not_looked_up():
    with pytest.raises(gatepost.Unreadable, match=r"site\.test"):
        gatepost.check(Path("site.test"))


def test_a_fault_of_a_live_site_is_a_finding(site):
    site.at("/robots.txt", status=503)
    report = gatepost.check("http://site.test", **site.network)
    assert (report.passed, report.robots.state, report.robots.status) == (False, "error", 503)


def test_the_command_has_the_version_and_the_exit_statuses(example):
    def status(*arguments):
        return subprocess.run([COMMAND, *arguments], capture_output=True, check=False).returncode

    version = subprocess.check_output([COMMAND, "--version"], text=True)
    assert version == f"gatepost {gatepost.__version__}\n"
    assert status("robots", "test", example, "--agent=GPTBot", "/") == 1
    assert status("check", "./missing") == 2
