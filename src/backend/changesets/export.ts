import * as z from "zod";
import { KitError } from "../../system/errors.ts";
import { runGit, tryGit } from "../../system/git.ts";
import { oneLine } from "../../system/text.ts";
import { type Context, defineOperation } from "../operations/operation.ts";
import { actorOf, reachChangeSet, readChangeSet, withChangeSet } from "./access.ts";
import { asCaller } from "./branches.ts";
import {
  askGitHub,
  findToken,
  type GitHubClient,
  type GitHubRepository,
  loginAdvice,
  parseGitHubUrl,
} from "./github.ts";
import { refusal } from "./lifecycle.ts";
import { type ChangeSet, changeSetView, idInput, webAddressInput } from "./model.ts";
import { pullRequestBody } from "./pull-request-body.ts";
import { reviewOf } from "./review.ts";
import { change } from "./table.ts";

export const exportChangeSet = defineOperation({
  name: "export_change_set",
  description: "Push a ChangeSet's branch, and open or update its pull request on GitHub.",
  input: idInput.extend({
    remote: z.string().max(200).default("origin"),
    draft: z.boolean().default(false),
    dryRun: z.boolean().default(false),
  }),
  output: changeSetView.extend({ body: z.string() }),
  run: (context, { id, remote, draft, dryRun }) =>
    withChangeSet(context, id, async (changeSet) => {
      const { status, source_branch: branch, merge_commit } = changeSet;
      const isReady = status === "approved" || status === "merged";
      if (status === "abandoned") throw refusal(changeSet, "export");
      if (!isReady && !draft && !dryRun) {
        throw new KitError("refused", `${refusal(changeSet, "export").message}, or export it with --draft.`);
      }
      const review = await reviewOf(context, changeSet);
      const body = pullRequestBody(review);
      if (dryRun) return { ...changeSet, body };
      const uncommitted = review.check_runs.find(({ name, status }) => name === "committed" && status !== "passed");
      if (uncommitted)
        throw new KitError("refused", `The pull request would not match the work. ${uncommitted.output}`);
      const github = await gitHubRemote(context, changeSet, remote);

      // After a merge, its second parent is the approved commit with the task archived.
      await push(context, changeSet, remote, merge_commit ? `${merge_commit}^2` : review.head_commit);
      const fields = { remote_branch: branch, pushed_commit: review.head_commit };
      const pushed = await note(context, changeSet, "pushed", fields);
      const url = await openPullRequest(context, github, changeSet, body, draft).catch((error: KitError) => {
        throw new KitError(error.code, `${branch} was pushed, but its pull request was not saved. ${error.message}`);
      });
      return { ...(await note(context, pushed, "exported", { github_pr_url: url })), body };
    }),
});

export const changeSetPrBody = defineOperation({
  name: "change_set_pr_body",
  description: "The text of a ChangeSet's pull request: its verified, unverified and assumed work.",
  readOnly: true,
  routes: [{ method: "GET", path: "/change-sets/:id/pr-body", markdown: ({ body }) => body }],
  input: idInput,
  output: z.object({ body: z.string() }),
  run: async (context, { id }) => ({
    body: pullRequestBody(await reviewOf(context, await reachChangeSet(context, id))),
  }),
});

export const setChangeSetPrUrl = defineOperation({
  name: "set_change_set_pr_url",
  description: "Record a pull request that was opened some other way.",
  routes: [{ method: "PATCH", path: "/change-sets/:id/github-pr-url" }],
  input: idInput.extend({ url: webAddressInput }),
  output: changeSetView,
  run: async (context, { id, url }) =>
    note(context, await readChangeSet(context, id), "exported", { github_pr_url: url }),
});

async function note(
  context: Context,
  changeSet: ChangeSet,
  event: string,
  fields: Partial<ChangeSet>,
): Promise<ChangeSet> {
  const what = { event, actor: actorOf(context), fields };
  return (await context.store()).transaction((transaction) => change(transaction, changeSet, what));
}

async function gitHubRemote({ env }: Context, { repository }: ChangeSet, remote: string): Promise<GitHubRepository> {
  const written = await tryGit(repository, ["config", "--get", `remote.${remote}.url`]);
  if (!written) {
    throw new KitError(
      "not_found",
      `There is no remote "${oneLine(remote, 60)}". Add it, or name another with --remote.`,
    );
  }
  const expanded = (await tryGit(repository, ["remote", "get-url", "--", remote])) ?? "";
  const github = parseGitHubUrl(written, env) ?? parseGitHubUrl(expanded, env);
  if (!github) {
    throw new KitError(
      "invalid_input",
      `The remote "${remote}" is not on GitHub. Name another with --remote, or for GitHub Enterprise set GH_HOST.`,
    );
  }
  if (findToken(github, env)) return github;
  throw new KitError(
    "unauthorized",
    `A pull request needs a login, so nothing was pushed. Set ${loginAdvice(github)}.`,
  );
}

/** Never by force. */
async function push({ env }: Context, changeSet: ChangeSet, remote: string, commit: string): Promise<void> {
  const { repository, source_branch: branch } = changeSet;
  const args = ["push", "--quiet", "--", remote, `${commit}:refs/heads/${branch}`];
  const { exitCode, stderr } = await runGit(repository, args, asCaller(env));
  if (exitCode !== 0) throw new KitError("refused", `${branch} could not be pushed. Git says: ${stderr.trim()}`);
}

/** Exporting again brings the open pull request's text up to date, and without `draft` makes it ready for review. */
function openPullRequest(
  { env }: Context,
  github: GitHubRepository,
  { title, source_branch: head, target_branch: base }: ChangeSet,
  body: string,
  draft: boolean,
): Promise<string> {
  const { owner, repo } = github;
  return askGitHub(github, env, `the pull request in ${owner}/${repo}`, async (client) => {
    const search = { owner, repo, head: `${owner}:${head}`, base, state: "open" } as const;
    const [open] = (await client("GET /repos/{owner}/{repo}/pulls", search)).data;
    const created = { owner, repo, title: oneLine(title, 256), head, base, body, draft };
    const { data } = await (open
      ? client("PATCH /repos/{owner}/{repo}/pulls/{pull_number}", { owner, repo, pull_number: open.number, body })
      : client("POST /repos/{owner}/{repo}/pulls", created));
    if (open?.draft && !draft) await leaveDraft(client, open.node_id);
    return data.html_url;
  });
}

/** REST ignores `draft` on an existing pull request. GraphQL reports a failure with status 200. */
async function leaveDraft(client: GitHubClient, id: string): Promise<void> {
  const query =
    "mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { pullRequest { isDraft } } }";
  const baseUrl = client.endpoint.DEFAULTS.baseUrl.replace(/\/api\/v3$/, "/api");
  const { data } = await client("POST /graphql", { baseUrl, query, variables: { id } });
  const [error] = data.errors ?? [];
  if (error)
    throw new KitError("refused", `It is still a draft (${oneLine(error.message, 300)}). Mark it ready on GitHub.`);
}
