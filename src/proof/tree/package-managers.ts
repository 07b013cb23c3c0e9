// The tool that a project uses, by its lockfile. Of a language's rows, the first whose file exists counts.

export interface PackageManager {
  lockfile: string;
  install: string;
  test: string;
}

export const NODE_MANAGERS: PackageManager[] = [
  { lockfile: "pnpm-lock.yaml", install: "pnpm install", test: "pnpm test" },
  { lockfile: "yarn.lock", install: "yarn install", test: "yarn test" },
  { lockfile: "bun.lock", install: "bun install", test: "bun run test" },
  { lockfile: "bun.lockb", install: "bun install", test: "bun run test" },
  { lockfile: "package-lock.json", install: "npm install", test: "npm test" },
];

export const PYTHON_MANAGERS: PackageManager[] = [
  { lockfile: "uv.lock", install: "uv sync", test: "uv run pytest" },
  { lockfile: "poetry.lock", install: "poetry install", test: "poetry run pytest" },
];
