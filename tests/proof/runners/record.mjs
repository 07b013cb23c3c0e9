// `node record.mjs [TOY...]` rewrites samples/ from the real runners, which must be on the PATH.
// @playwright/test and nx must also be found from the folder in TMPDIR.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { TOYS } from "./toys.mjs";

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

for (const toy of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TOYS)) {
  const { files, runs, kept = {} } = TOYS[toy];
  const cwd = mkdtempSync(join(tmpdir(), "toy-"));
  const { PATH, HOME } = process.env;
  const neutral = (text) =>
    text
      .replaceAll(cwd, "/project")
      .replaceAll(tmpdir(), "/tools")
      .replaceAll(HOME, "/home/me")
      .replaceAll(`"${hostname()}"`, '"host"')
      .replace(/^(?:\S+ )?\s+at .*\n/gm, "");
  for (const [name, text] of Object.entries(files)) write(join(cwd, name), text);
  for (const [run, command] of Object.entries(runs)) {
    const env = { PATH, HOME, LANG: "C.UTF-8", DO_NOT_TRACK: "1", DENO_NO_UPDATE_CHECK: "1" };
    const { stdout } = spawnSync("bash", ["-c", `exec 2>&1; ${command}`], { cwd, env, encoding: "utf8" });
    const sample = join(import.meta.dirname, "samples", `${toy}-${run}`);
    write(`${sample}.txt`, neutral(stdout));
    for (const name of kept[run] ? readdirSync(join(cwd, kept[run])) : []) {
      if (name.endsWith(".xml")) write(join(sample, name), neutral(readFileSync(join(cwd, kept[run], name), "utf8")));
    }
  }
  rmSync(cwd, { recursive: true });
}
