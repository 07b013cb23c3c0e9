import { posix } from "node:path";
import picomatch from "picomatch";
import { relativePath } from "../../system/files.ts";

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
  const pattern = glob.slice(negation.length);
  const fromRoot = posix.isAbsolute(pattern)
    ? relativePath(root, pattern)
    : posix.join(relativePath(root, cwd), pattern);
  return negation + fromRoot.replace(/\/$/, "").replace(/^\.?$/, "**");
}
