import doctest

import gatepost


def test_the_examples_of_the_manual_and_the_package(example, monkeypatch):
    monkeypatch.chdir(example.parents[1])
    manual = doctest.testfile("docs/python.md", module_relative=False, encoding="utf-8")
    for failed, attempted in manual, doctest.testmod(gatepost):
        assert failed == 0 < attempted
