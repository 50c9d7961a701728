/** Loads the addon of `crates/node`. Its options and results are JSON. */

import { GatepostError } from "./error.cjs";
import type { Headers, Text } from "./options.cjs";
import { nativeFile } from "./platform.cjs";

type Pairs = [string, string][];

export interface NativeRobots {
  isAllowed(agent: string, url: string): boolean;
  decide(agent: string, url: string, headers: Pairs): string;
  crawlDelay(agent: string): number | null;
  licenses(agent: string): string[];
  sitemaps(): string[];
  host(): string | null;
  isTruncated(): boolean;
  stances(): string;
  groups(): string;
  som(): string;
  setUrl(url: string): void;
  matchingLine(agent: string, url: string): number | null;
  isNamed(agent: string): boolean;
}

/** The result, and the bytes of a binary file. */
export type Outcome = Promise<[string, Uint8Array | null]>;

export interface Job {
  cancel(): void;
  fetch(url: string, options: string): Outcome;
  search(site: string, phrasings: readonly string[], options: string): Outcome;
  check(target: string, options: string): Outcome;
}

interface Addon {
  Robots: new (body: Text, status: number | null, dialect?: string, max?: number) => NativeRobots;
  Job: new () => Job;
  parseLlms(body: Text): string;
  classify(body: Text, file: string, status: number, headers: Pairs): string;
  convert(body: Text, options: string): string;
  setPdfWorker(program: string): void;
}

export const addon: Addon = require(nativeFile("gatepost.node"));
addon.setPdfWorker(nativeFile("gatepost"));

/** The addon's own errors have JSON for a message. Any other is about an argument's type. */
export function translated(error: unknown): GatepostError {
  const text = error instanceof Error ? error.message : String(error);
  if (!text.startsWith("{")) return new GatepostError("InvalidArgument", text);
  const { class: code, message, attributes } = JSON.parse(text);
  return Object.assign(new GatepostError(code, message), attributes);
}

export function call<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw translated(error);
  }
}

export function pairs(headers: Headers = []): Pairs {
  const entries = Symbol.iterator in headers ? [...headers] : Object.entries(headers);
  return entries.flatMap(([name, values]) =>
    [values ?? []].flat().map((value): [string, string] => [name, String(value)]),
  );
}
