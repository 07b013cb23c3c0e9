import { KitError } from "../../system/errors.ts";
import { fieldsOf, listOf, stringOf, textAt } from "../fields.ts";
import { herdr } from "./herdr-client.ts";

export type Layout = "split" | "tab";

interface Pane {
  /** These are empty where Herdr reports none. */
  agent: string;
  /** An id or a path. Herdr knows it only after `herdr integration install KIND`. */
  session: string;
  cwd: string;
  workspace: string;
}

export async function readPane(id: string, env: NodeJS.ProcessEnv): Promise<Pane> {
  const pane = fieldsOf((await herdr(["pane", "get", id], env)).pane);
  return {
    agent: stringOf(pane.agent),
    session: textAt(pane, "agent_session.value"),
    cwd: stringOf(pane.foreground_cwd) || stringOf(pane.cwd),
    workspace: stringOf(pane.workspace_id),
  };
}

/** Returns the id of a new pane beside the source, or in a new tab of the source's workspace. */
export async function createPane(layout: Layout, source: string, cwd: string, env: NodeJS.ProcessEnv): Promise<string> {
  const common = ["--no-focus", "--cwd", cwd];
  const pane =
    layout === "split"
      ? (await herdr(["pane", "split", "--pane", source, "--direction", "right", ...common], env)).pane
      : await createTab((await readPane(source, env)).workspace, common, env);
  const id = stringOf(fieldsOf(pane).pane_id);
  if (id && id !== source) return id;
  throw new KitError("unavailable", "Herdr did not name a new pane. Check that `herdr status` shows 0.7.5 or later.");
}

async function createTab(workspace: string, options: string[], env: NodeJS.ProcessEnv): Promise<unknown> {
  const created = await herdr(["tab", "create", "--workspace", workspace, ...options], env);
  if (created.root_pane) return created.root_pane;
  const tab = fieldsOf(created.tab).tab_id;
  const { panes } = await herdr(["pane", "list", "--workspace", workspace], env);
  return listOf(panes).find((pane) => tab && pane.tab_id === tab);
}
