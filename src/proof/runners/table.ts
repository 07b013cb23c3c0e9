import { cargo, ctest, dotnet, gradle, maven } from "./compiled.ts";
import { goJson, goPackages, goVerbose } from "./go.ts";
import { bun, deno, jest, mocha, vitest } from "./javascript.ts";
import { nodeTest } from "./node-test.ts";
import { playwright } from "./playwright.ts";
import { pytest, unittest } from "./python.ts";
import type { Runner } from "./runner.ts";
import { bats, phpunit, rspec } from "./scripting.ts";

export const RUNNERS: Runner[] = [
  nodeTest,
  vitest,
  jest,
  mocha,
  playwright,
  bun,
  deno,
  pytest,
  unittest,
  goVerbose,
  goJson,
  goPackages,
  cargo,
  maven,
  gradle,
  ctest,
  dotnet,
  rspec,
  bats,
  phpunit,
];
