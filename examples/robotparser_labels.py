"""Reads a census's robots.txt files with Python's own parser, for `census crosscheck --labels`.

gatepost census export --db run.db --bodies | python3 robotparser_labels.py GPTBot CCBot > labels.csv
"""

import csv
import json
import sys
from urllib.robotparser import RobotFileParser


def main(tokens: list[str]) -> None:
    labels = csv.writer(sys.stdout)
    labels.writerow(["domain", *tokens])
    for line in sys.stdin.buffer:
        row = json.loads(line)
        if row["robots"]["state"] == "present":
            parser = RobotFileParser()
            parser.parse(row["robots"]["body"].split("\n"))
            answers = [parser.can_fetch(token, "/") for token in tokens]
            labels.writerow([row["domain"], *answers])


if __name__ == "__main__":
    main(sys.argv[1:])
