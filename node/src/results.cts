/** The types of results. Their keys are those of the command line's JSON. */

import type { Purpose } from "./options.cjs";

export type Usage = Record<Purpose, "allow" | "disallow" | "unknown">;
export type State = "present" | "absent" | "blocked" | "error" | "skipped" | "unreachable";

/** One `Content-Usage`, `Content-Signal` or rule of the training opt-out. */
export interface Statement {
  source: string;
  field: string;
  line: number | null;
  path: string | null;
  text: string;
}

export interface Decision {
  url: string;
  allowed: boolean;
  /** The rule that decided, and its line. */
  rule: string | null;
  line: number | null;
  /** The first line of the group that the crawler obeys. */
  group: number | null;
  basis: string;
  usage: Usage;
  usage_sources: Record<Purpose, Statement | null>;
  usage_statements: Statement[];
  usage_vocabulary: string;
}

/** How much of a site is open to a crawler, and whether robots.txt names it. */
export interface Stance {
  access: "allowed" | "partial" | "blocked";
  named: boolean;
}

export interface Group {
  line: number;
  agents: string[];
  rules: { allow: boolean; pattern: string; line: number }[];
}

/** Where a site offers its pages as JSON in the Semantic Object Model. */
export interface Som {
  endpoint: string;
  format: string | null;
  scope: string;
  freshness: number;
  token_budget: number | null;
}

export interface Link {
  title: string;
  /** As written, so it may be relative. */
  url: string;
  notes: string | null;
  line: number;
  form: "item" | "inline" | "bare";
}

export interface LlmsTxt {
  title: string | null;
  summary: string | null;
  details: string | null;
  base_url: string | null;
  /** The links above the first section. */
  top_links: Link[];
  sections: { name: string; line: number; optional: boolean; links: Link[] }[];
  /** Where the file departs from the format. */
  departures: { kind: string; line: number }[];
}

export interface Verdict {
  state: State;
  reason: string;
  /** Who made the answer, where a mark shows it. */
  kind: string | null;
  kind_guessed: boolean;
}

export interface Passage {
  /** With the anchor of the passage's heading. */
  url: string;
  title: string | null;
  headings: string[];
  content: string;
  tokens: number;
  usage: Usage;
  closed_to: Purpose[];
}

export interface Page {
  url: string;
  final_url: string;
  content_url: string;
  allowed: true;
  source: string;
  route: string;
  content: string;
  title: string | null;
  lang: string | null;
  canonical: string | null;
  /** Whether the HTML is only a shell that a script would fill. */
  needs_script: boolean;
  /** What was left out, and anything else to know. */
  notes: string[];
  tokens: number;
  total_tokens: number;
  tokens_saved: number | null;
  /** If the content was cut, the `startIndex` of the next part. */
  next_index: number | null;
  llms_txt: string | null;
  status: number | null;
  content_type: string | null;
  etag: string | null;
  last_modified: string | null;
  usage: Usage;
  usage_statements: Statement[];
  usage_vocabulary: string;
  tdm_reservation: boolean | null;
  tdm_policy: string | null;
  noai: boolean;
  noimageai: boolean;
  noindex: boolean;
  no_ai_training: boolean;
  no_ai_grounding: boolean;
  licenses: string[];
  /** The passages that the content holds, if there was a `query`. */
  results?: Passage[];
  /** The file itself, if it is not text and `form` was `raw`. */
  body?: Uint8Array;
}

export interface SearchResults {
  /** The best comes first. */
  results: Passage[];
  searched: { source: string; url: string; pages: number; known_pages: number; fetched: string[] };
  notes: string[];
}

export interface Finding {
  rule: string;
  severity: "error" | "warning" | "note";
  url: string;
  path: string | null;
  line: number | null;
  message: string;
  help: string;
  link: string | null;
}

export interface FileSummary {
  state: State;
  reason: string;
  status: number | null;
  error: string | null;
  final_url: string | null;
  kind: string | null;
  url: string | null;
  path: string | null;
}

export interface UseSummary {
  use: Purpose;
  answer: "yes" | "no" | "partly" | "unstated";
  agree: boolean;
  signals: { name: string; says: string; line: number | null; description: string }[];
}

export interface Report {
  /** Whether no finding is as severe as `deny`. */
  passed: boolean;
  findings: Finding[];
  robots: FileSummary;
  llms: FileSummary;
  more_llms: FileSummary[];
  links: { total: number; checked: number; unconfirmed: number; ignored: number; indexes: number };
  stances: Record<string, Stance>;
  uses: UseSummary[];
  twins_compared: number;
  sampled: string[];
  in_baseline: number;
}
