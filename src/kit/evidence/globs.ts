import { join, parse, resolve, sep } from "node:path";
import picomatch from "picomatch";
import { followLinks, isInside, relativePath } from "../../system/files.ts";

/** Patterns as a shell or a test runner takes them. */
export function matcherOf(patterns: string | string[]): (path: string) => boolean {
  const isMatch = picomatch(patterns, { dot: true });
  return (path) => isMatch(path);
}

/** A pattern also matches what lies below the folder that it names, and a leading `!` leaves files out. */
export function globMatcher(globs: string[]): (path: string) => boolean {
  const below = (glob: string): string[] => [glob, `${glob}/**`];
  const wanted = globs.filter((glob) => glob[0] !== "!");
  const ignore = globs.filter((glob) => glob[0] === "!").flatMap((glob) => below(glob.slice(1)));
  const isMatch = picomatch(wanted.length > 0 ? wanted.flatMap(below) : "**", { dot: true, ignore });
  return (path) => isMatch(path) || wanted.includes(path);
}

/** Turns a pattern as typed in `cwd` into one from the repository's root. */
export function globFromRoot(glob: string, cwd: string, root: string): string {
  const negation = glob[0] === "!" ? "!" : "";
  // Elsewhere than on Windows, a backslash may also keep a bracket from being special.
  const pattern = glob.slice(negation.length).replace(sep === "\\" ? /\\/g : /\\(?![[\](){}!+@?])/g, "/");
  const fromRoot = asSpeltOnDisk(resolve(cwd, pattern), followLinks(root));
  return negation + fromRoot.replace(/\/$/, "").replace(/^\.?$/, "**");
}

/** Follows the links that lead into the repository, as macOS's /tmp does, and mends the case where the disk ignores it. */
function asSpeltOnDisk(path: string, realRoot: string): string {
  let spelt = parse(path).root;
  for (const name of path.slice(spelt.length).split(sep)) {
    const next = join(spelt, name);
    const real = followLinks(next);
    spelt = !isInside(realRoot, spelt) || real.toLowerCase() === next.toLowerCase() ? real : next;
  }
  return relativePath(realRoot, spelt);
}
