// Installs the packed files in a project outside the checkout, and uses them there.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const project = fs.mkdtempSync(join(tmpdir(), "gatepost-"));
const manual = fs.readFileSync(join(root, "docs/node.md"), "utf8");
const blocks = (language) =>
  [...manual.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map((it) => it[1]);
// Without this variable, a test runner that we start would report to ours and not by its exit status.
const env = { ...process.env, NODE_TEST_CONTEXT: undefined };

function run(line, status = 0) {
  const done = spawnSync(line, { cwd: project, env, shell: true, encoding: "utf8" });
  assert.equal(done.status, status, `${line}\n${done.stdout}\n${done.stderr}`);
  return done.stdout;
}

after(() => fs.rmSync(project, { recursive: true }));
fs.cpSync(join(root, "node/test/project"), project, { recursive: true });
fs.writeFileSync(
  join(project, "package.json"),
  blocks("json")[0].replaceAll("example.com", "site.test"),
);
const packed = fs.readdirSync(join(root, "target/npm")).map((it) => join(root, "target/npm", it));
run(`npm install --offline --ignore-scripts --no-audit ${packed.map((it) => `"${it}"`).join(" ")}`);

test("the command passes on its output and its exit status", () => {
  fs.writeFileSync(join(project, "robots.txt"), "User-agent: *\nDisallow: /a");
  assert.match(run("npx --no gatepost robots test robots.txt --agent A /a", 1), /disallowed/);
  run("npx --no gatepost robots test missing/robots.txt", 2);
});

test("the command hands a request to stop to the binary", async () => {
  const script = join(project, "node_modules/gatepost/command.cjs");
  const server = spawn(process.execPath, [script, "mcp", "--no-cache", "--listen=0"]);
  const [line] = await once(server.stderr, "data");
  // Once it has answered, it is listening for signals too.
  await fetch(String(line).match(/http:\S+/)[0]);
  server.kill("SIGTERM");
  assert.deepEqual(await once(server, "exit"), [0, null]);
});

test("the library works", () => {
  run("node --test library.test.mjs robots-parser.test.cjs");
});

test("the manual's examples give what it says", () => {
  const examples = blocks("js").filter((code) => code.includes("; // "));
  assert.equal(examples.length, 3);
  for (const code of examples) {
    const asserted = code.replace(/^(.*); \/\/ (.*)$/gm, "assert.equal($1, $2);");
    fs.writeFileSync(
      join(project, "example.mjs"),
      `import assert from "node:assert/strict";\n${asserted}`,
    );
    run("node example.mjs");
  }
});

test("the types fit ESM and CommonJS", () => {
  fs.copyFileSync(join(project, "types.mts"), join(project, "types.cts"));
  run(
    `"${join(root, "node/node_modules/.bin/tsc")}" --strict --noEmit --module node20 types.mts types.cts`,
  );
});

test("a VitePress build runs generate and check", () => {
  run("npm install --no-audit vitepress@1");
  assert.match(run("npm run build"), /llms\.txt +present/);
  const built = (name) => fs.readFileSync(join(project, "docs/.vitepress/dist", name), "utf8");
  assert.match(
    built("llms.txt"),
    /^# Tea\n.*## Guide\n.*\[Brewing\]\(https:\/\/site\.test\/brewing\.html\.md\)/s,
  );
  assert.match(built("brewing.html.md"), /# Brewing\n.*```sh\nboil --degrees 80\n```/s);
});
