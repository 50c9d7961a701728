"""Usage: protego_filter.py EXPORT URLS AGENT,… Prints the URLs that Protego allows to all."""

import functools
import json
import sys

from protego import Protego


def main(export: str, urls: str, agents: str) -> None:
    with open(export) as rows:
        bodies = {row["domain"]: row["robots"]["body"] or "" for row in map(json.loads, rows)}

    @functools.cache
    def parser(host: str) -> Protego:
        return Protego.parse(bodies.get(host, ""))

    tokens = agents.split(",")
    with open(urls) as lines:
        for line in lines:
            robots, url = parser(line.split("/", 3)[2]), line.rstrip()
            for token in tokens:
                if not robots.can_fetch(url, token):
                    break
            else:
                sys.stdout.write(line)


if __name__ == "__main__":
    main(*sys.argv[1:])
