// The page's files. They hold no data, so they need no token, and they name no other host.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Hono } from "hono";
import { importModule, packageRoot } from "../system/package.ts";

const FOLDER = join(packageRoot, "src/http/page");

const FILES = {
  "index.html": "text/html; charset=utf-8",
  "page.css": "text/css; charset=utf-8",
  "forms.css": "text/css; charset=utf-8",
  "tasks.css": "text/css; charset=utf-8",
  "icon.svg": "image/svg+xml",
};

let script: string | undefined;

export function addPage(app: Hono): void {
  for (const [name, type] of Object.entries(FILES)) {
    const path = name === "index.html" ? "/" : `/${name}`;
    app.get(path, (c) => c.body(readFileSync(join(FOLDER, name), "utf8"), 200, { "content-type": type }));
  }
  app.get("/page.js", async (c) => {
    script ??= await bundleScript();
    return c.body(script, 200, { "content-type": "text/javascript; charset=utf-8" });
  });
}

/** Like the programs, the script is bundled from source on first use. */
async function bundleScript(): Promise<string> {
  const { build } = (await importModule("esbuild")) as typeof import("esbuild");
  const { outputFiles } = await build({
    entryPoints: [join(FOLDER, "main.tsx")],
    bundle: true,
    write: false,
    format: "esm",
    target: "es2022",
    jsx: "automatic",
    jsxImportSource: "preact",
    logLevel: "silent",
  });
  return outputFiles[0]?.text ?? "";
}
