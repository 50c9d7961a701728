#!/usr/bin/env node
/** The `gatepost` command. It starts the binary, and ends as that does. */

import { spawn } from "node:child_process";
import { nativeFile } from "./platform.cjs";

const COULD_NOT_DO_THE_JOB = 2;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

function fail(error: unknown): never {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exit(COULD_NOT_DO_THE_JOB);
}

try {
  const child = spawn(nativeFile("gatepost"), process.argv.slice(2), { stdio: "inherit" });
  // A long job saves its work when it is asked to stop, so this process waits for it.
  for (const signal of SIGNALS) process.on(signal, () => child.kill(signal));
  child.on("error", fail);
  child.on("exit", (code, signal) => {
    process.exitCode = code ?? COULD_NOT_DO_THE_JOB;
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  });
} catch (error) {
  fail(error);
}
