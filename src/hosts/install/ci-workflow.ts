// `install --ci`: the GitHub workflow that gates pull requests on check-state.
import { join } from "node:path";
import { KitError } from "../../system/errors.ts";
import { findRepository } from "../../system/repository.ts";
import type { InstallReport } from "./install.ts";
import { type Address, ownAddress } from "./own-address.ts";
import { reconcile } from "./reconcile.ts";
import { projectScope } from "./scope.ts";

const FILE = ".github/workflows/check-state.yml";
const GITHUB = "https://github.com/";

export async function installWorkflow(cwd: string, env: NodeJS.ProcessEnv, isDryRun: boolean): Promise<InstallReport> {
  if (!findRepository(cwd)) {
    throw new KitError("not_found", "--ci writes a workflow into a git repository, and this folder is in none.");
  }
  const scope = projectScope(cwd, env);
  const address = await ownAddress();
  const path = join(scope.project ?? cwd, FILE);
  const piece = { kind: "file", what: "workflow", path, content: workflowText(address) } as const;
  const changes = await reconcile(scope, () => new Map([["ci", [piece]]]), isDryRun);
  const steps = [
    !address.url && `In ${FILE}, put the GitHub account that holds agent-handoff-kit in place of OWNER.`,
    !address.commit && `In ${FILE}, put a full commit id of agent-handoff-kit in place of COMMIT.`,
    address.isUnpushed && `Push commit ${address.commit} to ${address.url}, or the workflow cannot fetch it.`,
    `Commit ${FILE}, and make check-state a required check in the branch's rules.`,
  ].filter((step) => typeof step === "string");
  return { hosts: [], changes, steps: changes.some(({ reason }) => reason) ? [] : steps };
}

export function workflowText({ url = `${GITHUB}OWNER/agent-handoff-kit`, commit = "COMMIT" }: Address): string {
  // `uses:` reaches only GitHub.
  const gate = url.startsWith(GITHUB)
    ? `- uses: ${url.slice(GITHUB.length)}@${commit}`
    : `  with: { fetch-depth: 0 }
      - run: npx --yes --ignore-scripts --package=git+${url}.git#${commit} check-state --strict --allow-missing --format github`;
  return `name: check-state
on: [pull_request, merge_group]
permissions:
  contents: read
jobs:
  check-state:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      ${gate}
`;
}
