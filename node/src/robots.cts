import { addon, call, type NativeRobots, pairs, translated } from "./native.cjs";
import type { Headers, RobotsOptions, Text } from "./options.cjs";
import type { Decision, Group, Som, Stance } from "./results.cjs";

/** A parsed robots.txt. An `agent` is a name such as `GPTBot`, or a whole User-Agent string. */
export class Robots {
  readonly #native: NativeRobots;

  private constructor(body: Text, status: number | null, options: RobotsOptions = {}) {
    this.#native = call(() => new addon.Robots(body, status, options.dialect, options.maxBytes));
  }

  static parse(body: Text, options?: RobotsOptions): Robots {
    return new Robots(body, 200, options);
  }

  /** A 4xx allows everything. A 429, a 5xx, or `null` for no response disallows everything. */
  static fromResponse(status: number | null, body: Text = "", options?: RobotsOptions): Robots {
    return new Robots(body, status, options);
  }

  /** `url` is a whole URL, or a path that starts with `/`. */
  isAllowed(agent: string, url: string | URL): boolean {
    try {
      return this.#native.isAllowed(agent, String(url));
    } catch (error) {
      throw translated(error);
    }
  }

  /** The same with its line, and the usage preferences of the file and of the page's `headers`. */
  decide(agent: string, url: string | URL, headers?: Headers): Decision {
    return JSON.parse(call(() => this.#native.decide(agent, String(url), pairs(headers))));
  }

  /** The seconds between requests that `Crawl-delay` asks for. They are not capped. */
  crawlDelay(agent: string): number | null {
    return call(() => this.#native.crawlDelay(agent));
  }

  /** The URLs of the RSL licences for this crawler. */
  licenses(agent: string): string[] {
    return call(() => this.#native.licenses(agent));
  }

  /** How much of the site is open to each known crawler. */
  stances(): Record<string, Stance> {
    return JSON.parse(this.#native.stances());
  }

  get groups(): Group[] {
    return JSON.parse(this.#native.groups());
  }

  get sitemaps(): string[] {
    return this.#native.sitemaps();
  }

  get som(): Som | null {
    return JSON.parse(this.#native.som());
  }

  /** Whether the file went on past `maxBytes`. */
  get truncated(): boolean {
    return this.#native.isTruncated();
  }
}
