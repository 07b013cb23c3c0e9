// A bundle of its own, because an ordinary check never needs the glob library.
export { globMatcher } from "./globs.ts";
