/** Takes the place of the package robots-parser: its methods and return values, with gatepost's answers. */

import { addon, type NativeRobots } from "./native.cjs";
import type { RobotsOptions, Text } from "./options.cjs";

class Robot {
  readonly #native: NativeRobots;

  constructor(url: string | URL, contents?: Text | null, options: RobotsOptions = {}) {
    this.#native = new addon.Robots(contents || "", 200, options.dialect, options.maxBytes);
    this.#native.setUrl(String(url));
  }

  /** It is `undefined` for a URL with another scheme, host or port than the file's. */
  isAllowed(url: string | URL, ua?: string): boolean | undefined {
    const line = this.#line(url, ua);
    return line === null ? undefined : line >= 0;
  }

  /** As in robots-parser, it is true for a URL that the file is not for. */
  isDisallowed(url: string | URL, ua?: string): boolean | undefined {
    return !this.isAllowed(url, ua);
  }

  /** Whether a group that names the crawler disallows the URL. The group for `*` does not count. */
  isExplicitlyDisallowed(url: string | URL, ua: string): boolean | undefined {
    const line = this.#line(url, ua);
    return line === null ? undefined : line < 0 && this.#native.isNamed(ua || "*");
  }

  /** The line of the rule that decides, from 1, or -1 if none does. */
  getMatchingLineNumber(url: string | URL, ua?: string): number {
    return Math.abs(this.#line(url, ua) ?? 0) || -1;
  }

  getCrawlDelay(ua?: string): number | undefined {
    return this.#native.crawlDelay(ua || "*") ?? undefined;
  }

  getSitemaps(): string[] {
    return this.#native.sitemaps();
  }

  getPreferredHost(): string | null {
    return this.#native.host();
  }

  #line(url: string | URL, ua?: string): number | null {
    return this.#native.matchingLine(ua || "*", String(url));
  }
}

function robotsParser(url: string | URL, contents?: Text | null, options?: RobotsOptions): Robot {
  return new Robot(url, contents, options);
}

export = robotsParser;
