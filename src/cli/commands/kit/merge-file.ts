import { runMergeDriver } from "../../../kit/merge/driver.ts";
import { defineCommand } from "../../frame/command.ts";

export const mergeFile = defineCommand({
  name: "merge-file",
  usage: "<BASE> <OURS> <THEIRS> <PATH>",
  details:
    "`install --merge-driver` sets this up. The result replaces OURS.\n" +
    "It exits 3 and changes nothing if a person has to decide.",
  options: {},
  async run({ args: [base = "", ours = "", theirs = "", path = ""], io }) {
    const remarks = await runMergeDriver({ cwd: io.cwd, env: io.env, base, ours, theirs, path });
    return { json: { remarks }, text: "", remarks };
  },
});
