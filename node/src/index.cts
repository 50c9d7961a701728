/** What does this site tell automated clients, and is that answer real? */

import { fileURLToPath } from "node:url";
import { addon, call, type Job, type Outcome, pairs, translated } from "./native.cjs";
import type {
  CheckOptions,
  ConvertOptions,
  FetchOptions,
  Headers,
  NetworkOptions,
  OneOrMore,
  SearchOptions,
  Text,
} from "./options.cjs";
import type { LlmsTxt, Page, Report, SearchResults, Verdict } from "./results.cjs";

export { type ErrorCode, GatepostError } from "./error.cjs";
export type * from "./options.cjs";
export type * from "./results.cjs";
export { Robots } from "./robots.cjs";

/** Parses an llms.txt. Every link is kept, however it was written. */
export function parseLlmsTxt(body: Text): LlmsTxt {
  return JSON.parse(call(() => addon.parseLlms(body)));
}

/** Says whether a response really is the file, or is an error page, a bot challenge or the like. */
export function classify(
  body: Text,
  file: "robots" | "llms",
  response: { status?: number; headers?: Headers } = {},
): Verdict {
  const { status = 200, headers } = response;
  return JSON.parse(call(() => addon.classify(body, file, status, pairs(headers))));
}

/** Converts HTML or a PDF to Markdown, with no request. */
export function convert(body: Text, options: ConvertOptions = {}): Page {
  return JSON.parse(call(() => addon.convert(body, JSON.stringify(options))));
}

/** Fetches a page as Markdown, if the site allows it. */
export function fetch(url: string | URL, options: FetchOptions = {}): Promise<Page> {
  return run(options, (job, json) => job.fetch(String(url), json));
}

/** Gives the passages of a site that best answer a question, which may come in several phrasings. */
export function search(
  site: string | URL,
  question: OneOrMore,
  options: SearchOptions = {},
): Promise<SearchResults> {
  return run(options, (job, json) => job.search(String(site), [question].flat(), json));
}

/** Audits a domain, a URL, a folder or a file. A problem of the site is a finding, not an error. */
export function check(target: string | URL, options: CheckOptions = {}): Promise<Report> {
  const text = String(target);
  return run(options, (job, json) =>
    job.check(text.startsWith("file:") ? fileURLToPath(text) : text, json),
  );
}

async function run<T>(
  given: NetworkOptions,
  start: (job: Job, json: string) => Outcome,
): Promise<T> {
  const { signal, ...options } = given;
  const job = new addon.Job();
  const cancel = (): void => job.cancel();
  try {
    signal?.throwIfAborted();
    signal?.addEventListener("abort", cancel);
    const [json, body] = await start(job, JSON.stringify(options));
    return Object.assign(JSON.parse(json), body && { body });
  } catch (error) {
    throw signal?.aborted ? signal.reason : translated(error);
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}
