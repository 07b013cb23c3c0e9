// The command with which a project usually runs its tests, by its manifest.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { findProgram } from "../system/find-program.ts";
import { readContent } from "./change/change.ts";
import { parseManifest } from "./change/manifest.ts";
import { NODE_MANAGERS, type PackageManager, PYTHON_MANAGERS } from "./tree/package-managers.ts";

export interface UsualChecks {
  /** The nearest folder, from `start` up to `root`, that has any. */
  folder: string;
  commands: string[];
}

export function usualChecks(start: string, root: string, env: NodeJS.ProcessEnv): UsualChecks {
  const commands = commandsIn(start, root, env);
  return commands[0] || start === root || dirname(start) === start
    ? { folder: start, commands }
    : usualChecks(dirname(start), root, env);
}

function commandsIn(folder: string, root: string, env: NodeJS.ProcessEnv): string[] {
  const has = (name: string): boolean => existsSync(join(folder, name));
  const firstOf = (managers: PackageManager[], usual: string): string =>
    managers.find(
      ({ lockfile, test }) =>
        (has(lockfile) || existsSync(join(root, lockfile))) && findProgram(test.split(" ", 1), env),
    )?.test ?? usual;
  const scripts = parseManifest("package.json", readContent(join(folder, "package.json")).text)?.scripts;
  const script = String(Object(scripts).test ?? "no test specified");
  const isPython = [
    "pyproject.toml",
    "pytest.ini",
    "pytest.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "conftest.py",
    "requirements.txt",
  ].some(has);
  const python = has(".venv/bin/python") ? ".venv/bin/python" : process.platform === "win32" ? "python" : "python3";
  return [
    !script.includes("no test specified") && firstOf(NODE_MANAGERS, "npm test"),
    isPython && (has(".venv") ? `${python} -m pytest` : firstOf(PYTHON_MANAGERS, `${python} -m pytest`)),
    has("go.mod") && "go test ./...",
    has("Cargo.toml") && "cargo test",
    has("pom.xml") && `${has("mvnw") ? "./mvnw" : "mvn"} test`,
    (has("build.gradle") || has("build.gradle.kts")) && `${has("gradlew") ? "./gradlew" : "gradle"} test`,
  ].flatMap((command) => command || []);
}
