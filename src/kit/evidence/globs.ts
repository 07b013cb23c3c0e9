import picomatch from "picomatch";

/** A pattern also matches what lies below the folder that it names, and a leading `!` leaves files out. */
export function globMatcher(globs: string[]): (path: string) => boolean {
  const below = (glob: string): string[] => [glob, `${glob}/**`];
  const wanted = globs.filter((glob) => glob[0] !== "!");
  const ignore = globs.filter((glob) => glob[0] === "!").flatMap((glob) => below(glob.slice(1)));
  const isMatch = picomatch(wanted.length > 0 ? wanted.flatMap(below) : "**", { dot: true, ignore });
  return (path) => isMatch(path) || wanted.includes(path);
}
