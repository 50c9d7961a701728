// Builds the npm package and this machine's platform package into target/npm.
//
//   --debug      builds without optimisation, which is quicker
//   --main-only  builds no Rust, for when target/npm has the platform packages already

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const root = fileURLToPath(new URL("..", import.meta.url));
const tools = join(root, "node");
const packed = join(root, "target", "npm");
// The packages are laid out as if installed, so that the benchmark can load them.
const staging = join(root, "target", "npm-build", "node_modules");
const { values: flags } = parseArgs({
  options: { debug: { type: "boolean" }, "main-only": { type: "boolean" } },
});
const version = fs.readFileSync(join(root, "Cargo.toml"), "utf8").match(/^version = "(.*)"/m)?.[1];

/** @type {(program: string, args: string[], cwd: string) => string} */
function run(program, args, cwd) {
  // On Windows, npm is a script that only a shell can start.
  const shell = program === "npm" && process.platform === "win32";
  return execFileSync(program, args, {
    cwd,
    shell,
    encoding: "utf8",
    maxBuffer: 1 << 28,
    stdio: ["ignore", "pipe", "inherit"],
  });
}

/** @type {(name: string, manifest: object) => void} */
function pack(name, manifest) {
  const folder = join(staging, name);
  const common = { name, version, license: "MIT OR Apache-2.0" };
  fs.writeFileSync(
    join(folder, "package.json"),
    JSON.stringify({ ...common, ...manifest }, null, 2),
  );
  for (const file of ["LICENSE-APACHE", "LICENSE-MIT"]) {
    fs.copyFileSync(join(root, file), join(folder, file));
  }
  const file = run("npm", ["pack", "--silent", "--pack-destination", "../../../npm"], folder);
  console.log(join(packed, file.trim()));
}

/** @type {(name: string) => void} */
function packPlatform(name) {
  const build = "build --locked -p gatepost -p gatepost-node --features gatepost-node/addon";
  const args = [...build.split(" "), "--message-format=json-render-diagnostics"];
  const messages = run("cargo", flags.debug ? args : [...args, "--release"], root).trim();
  const built = messages.split("\n").map((line) => JSON.parse(line));
  const binary = built.find((it) => it.executable).executable;
  const library = built.find((it) => it.target?.name === "gatepost_node").filenames[0];
  fs.mkdirSync(join(staging, name));
  fs.copyFileSync(binary, join(staging, name, basename(binary)));
  fs.copyFileSync(library, join(staging, name, "gatepost.node"));
  pack(name, {
    description: "The native parts of gatepost for one platform",
    os: [process.platform],
    cpu: [process.arch],
    libc: process.platform === "linux" ? [name.endsWith("-musl") ? "musl" : "glibc"] : undefined,
    // Yarn must unpack the package, since its binary is run from the disk.
    preferUnplugged: true,
  });
}

function packMain() {
  // Only the platforms that were packed are named, so that npm never looks for one on a registry.
  const ending = `-${version}.tgz`;
  const files = fs.readdirSync(packed).filter((it) => it.endsWith(ending));
  const platforms = files
    .map((it) => it.slice(0, -ending.length))
    .filter((it) => it !== "gatepost");
  fs.copyFileSync(join(root, "docs", "node.md"), join(staging, "gatepost", "README.md"));
  pack("gatepost", {
    description:
      "robots.txt, llms.txt and a polite fetcher: what does this site tell automated clients?",
    keywords: ["robots.txt", "llms.txt", "crawler", "markdown"],
    engines: { node: ">=20" },
    bin: { gatepost: "command.cjs" },
    main: "index.cjs",
    types: "index.d.cts",
    typesVersions: { "*": { "robots-parser": ["robots-parser.d.cts"] } },
    exports: {
      ".": { import: "./index.mjs", require: "./index.cjs" },
      "./robots-parser": "./robots-parser.cjs",
      "./package.json": "./package.json",
    },
    optionalDependencies: Object.fromEntries(platforms.map((name) => [name, version])),
  });
}

fs.rmSync(staging, { recursive: true, force: true });
fs.mkdirSync(packed, { recursive: true });
run("npm", ["ci", "--silent", "--include=dev"], tools);
run("npm", ["exec", "--", "tsc"], tools);
if (!flags["main-only"]) {
  const platform = createRequire(import.meta.url)(join(staging, "gatepost", "platform.cjs"));
  packPlatform(platform.platformPackage());
}
packMain();
