// gatepost against robots-parser, from Node, on the real files of ../shared/data/robots.
// It uses what `node node/pack.mjs` built.

import fs from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

/**
 * @typedef {{ file: string, agent: string, url: string, allowed: boolean }} Query
 * @typedef {{ isAllowed(url: string, agent: string): boolean | undefined }} Parsed
 * @typedef {{ parse: number, check: number, agreed: number }} Round
 */

const ROUNDS = 7;
const ROBOTS_URL = "https://example.com/robots.txt";
// So that every parser reads the whole of each file.
const maxBytes = 1 << 28;
const data = new URL("../../../shared/data/robots/", import.meta.url);
const built = new URL("../../target/npm-build/node_modules/gatepost/", import.meta.url);
const require = createRequire(import.meta.url);
const [ours, theirs] = [fileURLToPath(new URL("robots-parser.cjs", built)), "robots-parser"].map(
  (it) => require(it),
);

/** @type {Record<string, (text: string) => Parsed>} */
const parsers = {
  "robots-parser": (text) => theirs(ROBOTS_URL, text),
  "gatepost/robots-parser": (text) => ours(ROBOTS_URL, text, { maxBytes }),
  "the same, in Google's dialect": (text) =>
    ours(ROBOTS_URL, text, { maxBytes, dialect: "google" }),
};
/** @type {Query[]} */
const queries = fs
  .readFileSync(new URL("queries.jsonl", data), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const names = [...new Set(queries.map((query) => query.file))];
const texts = names.map((name) => fs.readFileSync(new URL(`files/${name}`, data), "utf8"));
const fileOf = queries.map((query) => names.indexOf(query.file));

/** @type {(parse: (text: string) => Parsed) => Round} */
function measure(parse) {
  const start = performance.now();
  const parsed = texts.map(parse);
  const middle = performance.now();
  const agreed = queries.filter(
    ({ url, agent, allowed }, nth) => parsed[fileOf[nth]].isAllowed(url, agent) === allowed,
  );
  return { parse: middle - start, check: performance.now() - middle, agreed: agreed.length };
}

const rounds = Array.from({ length: ROUNDS }, () => Object.values(parsers).map(measure));
/** @type {(parser: number, key: keyof Round) => number} */
const median = (parser, key) =>
  rounds.map((round) => round[parser][key]).sort((a, b) => a - b)[ROUNDS >> 1];

console.log("| | Parse all | Check all | Answers unlike Google's |\n|---|---|---|---|");
for (const [nth, name] of Object.keys(parsers).entries()) {
  const cells = /** @type {const} */ (["parse", "check"]).map(
    (key) =>
      `${median(nth, key).toFixed(0)} ms (${(median(0, key) / median(nth, key)).toFixed(1)}x)`,
  );
  console.log(`| ${name} | ${cells.join(" | ")} | ${queries.length - median(nth, "agreed")} |`);
}
