import { KitError } from "../../system/errors.ts";
import type { Call } from "../operations/operation.ts";
import { askGitHub, parseGitHubUrl } from "./github.ts";
import type { ChangeSetView } from "./model.ts";
import { newChangeSet } from "./operations.ts";

/** The issue is read with the caller's own access, also where `call` reaches a server. */
export async function importIssue(
  call: Call,
  env: NodeJS.ProcessEnv,
  url: string,
  targetBranch?: string,
): Promise<ChangeSetView> {
  const found = parseGitHubUrl(url.replace(/^([\w-]+\/[\w.-]+)#(\d+)$/, "github.com/$1/issues/$2"), env);
  const number = /^\/issues\/(\d+)\/?(?:[?#].*)?$/.exec(found?.rest ?? "")?.[1];
  if (!found || !number) {
    throw new KitError(
      "invalid_input",
      "That is not a GitHub issue's address. Give https://github.com/OWNER/REPO/issues/NUMBER, " +
        "and for GitHub Enterprise set GH_HOST.",
    );
  }
  const { owner, repo } = found;
  const name = `${owner}/${repo}#${number}`;
  const { data: issue } = await askGitHub(found, env, `the issue ${name}`, (client) =>
    client("GET /repos/{owner}/{repo}/issues/{issue_number}", { owner, repo, issue_number: Number(number) }),
  );
  if (issue.pull_request) throw new KitError("invalid_input", `${name} is a pull request. Give an issue's address.`);
  if (typeof issue.title !== "string") {
    throw new KitError("unavailable", `The reply about ${name} is not GitHub's. Check GITHUB_API_URL and any proxy.`);
  }
  const body = issue.body?.replaceAll("\r\n", "\n") ?? "";
  const specContent = `# ${issue.title}\n\nFrom ${issue.html_url}\n\n${body}`;
  return call(newChangeSet, { title: issue.title, githubIssueUrl: issue.html_url, specContent, targetBranch });
}
