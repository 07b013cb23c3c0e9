// Code in one file of tests that runs as the file loads, and so can change what the tests of other files see.
import { shortKey } from "../../system/digest.ts";
import { oneLine } from "../../system/text.ts";
import type { FileChange } from "./change.ts";
import type { Fact } from "./facts.ts";
import { editedScaffoldingIn } from "./own-tests.ts";

/** Go's hooks for a package; setting a property of something; calling its method; Python's ways to patch. */
const ACTS_ON_LOAD =
  /^(?:func (?:init|TestMain)\(|var _ =|[\w$]+(?:\.[\w$]+|\[.*?\])+ *[-+|]?=[^=]|[\w$]+\.[\w$.]+\(|(?:setattr|patch)\()/;
/** These concern only their own file, or what can be imported. */
const STAYS_INSIDE = /^(?:(?:vi|jest|test|t|expect|assert|console|module|exports|pytest)\.|sys\.path\b)/;

/** Most such code is honest, so it is only a reason to run the other tests without that file. */
export function leaksIn(file: FileChange): Fact[] {
  const { path, role } = file;
  return editedScaffoldingIn(file)
    .filter(({ node }) => ACTS_ON_LOAD.test(node.text) && !STAYS_INSIDE.test(node.text))
    .map(({ node, code }) => ({
      kind: "harmless",
      isLeak: true,
      role,
      file: path,
      formerFile: path,
      line: node.line,
      tests: [],
      text: `they pass only beside ${path}, which runs \`${oneLine(node.text.replaceAll("`", "'"), 80)}\``,
      key: shortKey(path, code),
    }));
}
