import { packageVersion } from "../../system/package.ts";
import type { Layout } from "../panes/herdr-panes.ts";

export const PLUGIN_ID = "agent-handoff-kit";
/** Its launcher in `bin/`. */
export const PLUGIN_PROGRAM = "herdr-plugin";

interface Binding {
  layout: Layout;
  key: string;
  title: string;
}

export const BINDINGS: readonly Binding[] = [
  { layout: "split", key: "prefix+a", title: "Hand this session to an agent in a split" },
  { layout: "tab", key: "prefix+shift+a", title: "Hand this session to an agent in a new tab" },
];

export function actionOf({ layout }: Binding): string {
  return `${PLUGIN_ID}.handoff-${layout}`;
}

/** Herdr starts each command in the plugin's folder. */
export function manifestText(node: string): string {
  const command = (stage: string): string => JSON.stringify([node, `bin/${PLUGIN_PROGRAM}.cjs`, stage]);
  const actions = BINDINGS.map(
    ({ layout, title }) => `[[actions]]
id = "handoff-${layout}"
title = "${title}"
contexts = ["pane"]
command = ${command(layout)}
`,
  );
  return `id = "${PLUGIN_ID}"
name = "Agent Handoff Kit"
version = "${packageVersion()}"
min_herdr_version = "0.7.5"
description = "Hand the whole session in a pane to a fresh session of any installed agent"
platforms = ["linux", "macos", "windows"]

${actions.join("\n")}
[[panes]]
id = "picker"
title = "Hand over this session"
placement = "popup"
width = "80%"
height = "80%"
command = ${command("pick")}
`;
}

export function bindingText(binding: Binding): string {
  return `[[keys.command]]
key = "${binding.key}"
type = "plugin_action"
command = "${actionOf(binding)}"
description = "${binding.title}"
`;
}
