// Part of `npm run lint`. Biome sees only cycles of files, in static imports; this also sees folders, `import()` and `require`.
import { readdirSync } from "node:fs";
import { buildSync } from "esbuild";

const sources = ["src", "bin"].flatMap((folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => /(?<!\.d)\.(?:tsx?|[cm]?js)$/.test(name))
    .map((name) => `${folder}/${name}`),
);

// esbuild drops type-only imports. With every import external, it reads each file once and follows nothing.
const { inputs } = buildSync({
  entryPoints: sources.map((file) => ({ in: file, out: file })),
  bundle: true,
  external: ["*"],
  format: "esm",
  outdir: "unused",
  write: false,
  metafile: true,
  logLevel: "error",
}).metafile;

/** An import counts between the two neighbours, files or folders, where the paths part. */
const edges = new Map();
for (const [file, { imports }] of Object.entries(inputs)) {
  for (const { path } of imports.filter((entry) => entry.path.startsWith("."))) {
    const target = new URL(path, `file:///${file}`).pathname.slice(1);
    const [from, to] = [file.split("/"), target.split("/")];
    const depth = from.findIndex((part, index) => part !== to[index]) + 1;
    if (depth === 0) continue;
    const [importer, imported] = [from, to].map((parts) => parts.slice(0, depth).join("/"));
    if (!edges.has(importer)) edges.set(importer, new Map());
    edges.get(importer).set(imported, `${file} imports ${target}`);
  }
}

const finished = new Set();
function visit(trail) {
  const node = trail.at(-1);
  for (const next of edges.get(node)?.keys() ?? []) {
    if (trail.includes(next)) report([...trail.slice(trail.indexOf(next)), next]);
    else if (!finished.has(next)) visit([...trail, next]);
  }
  finished.add(node);
}

function report(cycle) {
  const steps = cycle.slice(1).map((node, index) => `  ${edges.get(cycle[index]).get(node)}`);
  console.error([`Import cycle: ${cycle.join(" -> ")}`, ...steps].join("\n"));
  process.exitCode = 1;
}

for (const node of edges.keys()) if (!finished.has(node)) visit([node]);
