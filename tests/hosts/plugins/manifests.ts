// The files that make this repository a plugin, from the host table and package.json.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { formatReply } from "../../../src/hosts/hooks/protocol.ts";
import { hookEntries } from "../../../src/hosts/install/hook-pieces.ts";
import { findHost, HOSTS } from "../../../src/hosts/table.ts";
import { FILE_NAMES, PLACES, TASKS_FOLDER } from "../../../src/kit/state/find.ts";
import { repositoryRoot } from "../../support/scratch.ts";

const { name, version, description, license } = JSON.parse(readFileSync(join(repositoryRoot, "package.json"), "utf8"));
const owner = { name: `${name} contributors` };
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** Each has a hooks file of its own: Claude Code would run a shared `hooks/hooks.json` on top of its own. */
const PLUGINS = {
  claude: { folder: ".claude-plugin", rootVariable: "CLAUDE_PLUGIN_ROOT" },
  // Codex finds a SKILL.md in the root by this spelling only.
  codex: { folder: ".codex-plugin", rootVariable: "PLUGIN_ROOT", skills: "./." },
  copilot: { folder: ".github/plugin", rootVariable: "PLUGIN_ROOT", skills: "./" },
};

/** One manifest serves every system. On Windows, Claude Code runs a hook in Git Bash, and the others have a field. */
function hooksText(id, rootVariable) {
  const host = findHost(id);
  const hooks = {};
  const bin = `\${${rootVariable}}/bin`;
  const direct = `node "${bin}/plugin.cjs"`;
  const nodeFinder = `/bin/sh "${bin}/find-node.sh" --plugin`;
  const onWindows = id === "codex" ? direct : undefined;
  for (const { name, entry } of hookEntries(host, { direct, nodeFinder, onWindows })) {
    hooks[name] = [...(hooks[name] ?? []), entry];
  }
  return json({ version: host.hooks.form === "copilot" ? 1 : undefined, hooks });
}

/** What `bin/loader/before-set-up.cjs` needs to know, since it cannot load the source. */
function hookFacts() {
  const hosts = HOSTS.map((host) => {
    const { folder, variable = null, below = null } = host.home;
    const reply = formatReply(host, "start", { text: "TEXT" });
    return { id: host.id, home: { folder, variable, below }, file: host.hooks.file, reply };
  });
  const files = [FILE_NAMES.state, FILE_NAMES.handoff, FILE_NAMES.evidence];
  return { files, places: PLACES, tasksFolder: TASKS_FOLDER, hosts };
}

export function manifests() {
  const files = {
    // Codex and Copilot CLI read this one too.
    ".claude-plugin/marketplace.json": json({
      name,
      description,
      owner,
      plugins: [{ name, description, source: "./" }],
    }),
    "bin/loader/hook-facts.json": json(hookFacts()),
  };
  for (const [id, { folder, rootVariable, skills }] of Object.entries(PLUGINS)) {
    const hooks = `${folder}/hooks.json`;
    files[`${folder}/plugin.json`] = json({
      name,
      version,
      description,
      author: owner,
      license,
      skills,
      hooks: `./${hooks}`,
    });
    files[hooks] = hooksText(id, rootVariable);
  }
  return files;
}
