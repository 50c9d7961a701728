import { fetch, type Page, Robots } from "gatepost";
import robotsParser from "gatepost/robots-parser";

export const page: Promise<Page> = fetch("site.test", { purpose: "ai-use", maxTokens: 1 });
export const allowed: boolean = Robots.parse("").decide("A", "/", new Headers()).allowed;
export const line: number = robotsParser("/robots.txt", "").getMatchingLineNumber("/");
// @ts-expect-error: there is no such purpose
fetch("site.test", { purpose: "resale" });
