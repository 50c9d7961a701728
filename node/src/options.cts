/** The types of arguments. Each option is the command line's flag of the same name, in camel case. */

/** Bytes may be in any encoding. */
export type Text = string | Uint8Array;
/** The headers of `fetch` or `node:http`, a plain object, or pairs. */
export type Headers =
  Iterable<readonly [string, string]> | Record<string, string | string[] | undefined>;
export type Purpose = "train-ai" | "ai-use" | "search";
export type OneOrMore = string | readonly string[];

export interface RobotsOptions {
  /** Whose reading of the file to follow. The default is `rfc9309`. */
  dialect?: "rfc9309" | "google" | "1994";
  /** The rest of a longer file is ignored, as crawlers do. The default is 512,000. */
  maxBytes?: number;
}

export interface NetworkOptions {
  /** Non-public addresses that may be requested, such as `127.0.0.1`. */
  allowNet?: OneOrMore;
  cacert?: OneOrMore;
  connectTo?: OneOrMore;
  dns?: OneOrMore;
  /** A proxy's URL, or `env` for those of the environment. */
  proxy?: string;
  proxyDns?: boolean;
  retries?: number;
  /** In seconds, for one request. */
  timeout?: number;
  userAgent?: string;
  signKey?: string;
  signatureAgent?: string;
  signatureForm?: "draft" | "cloudflare";
  /** Aborting it ends the call's requests, and rejects the promise with its reason. */
  signal?: AbortSignal;
}

export interface ClientOptions extends NetworkOptions {
  /** The name by which robots.txt addresses you, such as `MyBot`. */
  agent?: string;
  /** What the content is for. A page is refused if its site disallows that use. */
  purpose?: Purpose;
  /** A folder in which robots.txt and llms.txt are kept between runs. */
  cacheDir?: string;
  /** The longest `Crawl-delay` or `Retry-After` to wait for, in seconds. */
  maxWait?: number;
  /** Such as `Authorization: Bearer …`. It goes only to the URL's own origin, or to `headerOrigin`. */
  header?: OneOrMore;
  headerOrigin?: string;
}

/** Which part of a page to give. */
export interface PartOptions {
  /** Keep navigation, sidebars and footer. */
  fullPage?: boolean;
  section?: string;
  query?: OneOrMore;
  outline?: boolean;
  outlineDepth?: number;
  maxTokens?: number;
  startIndex?: number;
}

export interface ConvertOptions extends PartOptions {
  /** The page's URL, against which its links are resolved. */
  url?: string | URL;
}

export interface FetchOptions extends ClientOptions, PartOptions {
  prefer?: "markdown" | "som" | "html";
  form?: "markdown" | "raw" | "som";
}

export interface SearchOptions extends ClientOptions {
  maxTokens?: number;
  maxPages?: number;
}

export interface CheckOptions extends NetworkOptions {
  baseUrl?: string | URL;
  concurrency?: number;
  /** The mildest findings that make `passed` false. */
  deny?: "errors" | "warnings" | "notes";
  external?: boolean;
  ignore?: OneOrMore;
  ignoreUrl?: OneOrMore;
  maxChars?: number;
  maxLinks?: number;
  maxPages?: number;
}
