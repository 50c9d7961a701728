/** Finds the package that has the native parts for this machine. */

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A name such as `gatepost-linux-x64`. */
export function platformPackage(): string {
  return `gatepost-${process.platform}-${process.arch}${usesMusl() ? "-musl" : ""}`;
}

export function nativeFile(name: "gatepost" | "gatepost.node"): string {
  const file = name === "gatepost" && process.platform === "win32" ? "gatepost.exe" : name;
  try {
    return join(dirname(require.resolve(`${platformPackage()}/package.json`)), file);
  } catch (cause) {
    const remedy = "install it beside gatepost, and do not omit optional dependencies";
    throw new Error(`the package ${platformPackage()} is missing; ${remedy}`, { cause });
  }
}

function usesMusl(): boolean {
  if (process.platform !== "linux") return false;
  try {
    return readFileSync("/proc/self/maps", "latin1").includes("ld-musl-");
  } catch {
    return false;
  }
}
