// A check often lints before it tests. That would cost each experiment its time, and refuse a break before any test saw it.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { followLinks } from "../../system/files.ts";
import type { Change } from "../change/change.ts";
import type { Version } from "../places/place.ts";

const PACKAGED =
  "eslint biome oxlint oxfmt xo standard prettier stylelint markdownlint tsd tstyche attw publint knip size-limit".split(
    " ",
  );
const LINTING_STEP =
  /(?<=^|&&)\s*(?:(?:uv|poetry) run |python3? -m )?(?:ruff|flake8|mypy|pyright|pylint|black|isort|go vet|gofmt|golangci-lint|staticcheck|cargo (?:clippy|fmt)|(?:npx )?tsc --noEmit)\b[^&|;'"]*(?=&&|$)/g;

/** The same check, with each linter that it names made to do nothing. */
export function withoutLinters(
  { root, folder, named }: Change,
  command: string | string[],
): { command: string | string[]; versions: Version[] } {
  const programs = PACKAGED.filter((name) => named.has(name) && process.platform !== "win32");
  const paths = programs.flatMap((name) =>
    [...new Set(["", folder])].map((each) => posix.join(each, "node_modules/.bin", name)),
  );
  return {
    command: typeof command === "string" && command.includes("&&") ? command.replace(LINTING_STEP, " true ") : command,
    // Behind a linked folder, the stand-in would hide all the other packages.
    versions: paths
      .filter((path) => existsSync(join(root, path)) && followLinks(join(root, path, "..")) === join(root, path, ".."))
      .map((path) => ({ path, text: "#!/bin/sh\n" })),
  };
}
