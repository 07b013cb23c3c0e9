// GitHub's REST replies as its reference documents them, for the repository acme/app, on loopback.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { scratchFolder } from "../../support/scratch.ts";

const documentation_url = "https://docs.github.com/rest";

/** Points the project at the mock. Its `origin` has a GitHub address, and pushes go to the bare repository `remote`. */
export async function mockGitHub(project) {
  const remote = project.at(scratchFolder());
  remote.git("init", "-q", "--bare", "--template=");
  const origin = `[remote "origin"]\nurl = git@github.com:acme/app.git\npushurl = ${remote.root}\n`;
  project.write({ ".git/config": project.read(".git/config") + origin });
  /** `failure`, as `[status, message, headers]`, answers every request while it is set. */
  const github = { remote, issues: {}, pulls: [], checkRuns: [], statuses: [], tokens: [], failure: undefined };

  /** `only` is the one commit that has checks, and `failing` a route that gives 403. */
  function checks(commit, key, all, query) {
    // A small push is unpacked into one file for each object.
    if (!existsSync(remote.path("objects", commit.slice(0, 2), commit.slice(2))))
      return [422, { message: `No commit found for SHA: ${commit}` }];
    const entries = (github.only ?? commit) === commit ? all : [];
    const [size, page] = [Number(query.get("per_page") ?? 30), Number(query.get("page") ?? 1)];
    return [200, { total_count: entries.length, [key]: entries.slice((page - 1) * size, page * size) }];
  }

  function answer(route, body, query) {
    if (github.failing?.test(route)) return [403, { message: "Resource not accessible by personal access token" }];
    if (route === "POST /graphql") {
      const pull = github.pulls.find(({ node_id }) => node_id === body.variables.id);
      if (github.graphqlError) return [200, { errors: [{ message: github.graphqlError }] }];
      if (body.query.includes("markPullRequestReadyForReview")) pull.draft = false;
      return [200, { data: {} }];
    }
    const [, kind, number] = /\/repos\/acme\/app\/(issues|pulls)\/(\d+)$/.exec(route) ?? [];
    if (kind === "issues" && github.issues[number]) {
      return [200, { number, html_url: `https://github.com/acme/app/issues/${number}`, ...github.issues[number] }];
    }
    if (kind === "pulls" && route.startsWith("PATCH"))
      return [200, Object.assign(github.pulls[number - 1], { body: body.body })];
    const [, commit, list] = /^GET \/repos\/acme\/app\/commits\/(\w+)\/(check-runs|status)$/.exec(route) ?? [];
    if (list === "check-runs") return checks(commit, "check_runs", github.checkRuns, query);
    if (list === "status") return checks(commit, "statuses", github.statuses, query);
    if (route === "GET /repos/acme/app/pulls") return [200, github.pulls];
    if (route !== "POST /repos/acme/app/pulls") return [404, { message: "Not Found", documentation_url }];
    if (github.pulls.length > 0 || !remote.git("branch", "--list", body.head)) {
      const errors = [{ resource: "PullRequest", field: "head", code: "invalid" }];
      return [422, { message: "Validation Failed", errors, documentation_url }];
    }
    github.pulls.push({
      ...body,
      number: 1,
      node_id: "PR_1",
      state: "open",
      html_url: "https://github.com/acme/app/pull/1",
    });
    return [201, github.pulls[0]];
  }

  const server = createServer(async (request, response) => {
    github.tokens.push(request.headers.authorization);
    const body = JSON.parse((await text(request)) || "{}");
    const [failed, message, headers] = github.failure ?? [];
    const route = `${request.method} ${request.url.split("?")[0]}`;
    const [status, reply] = failed
      ? [failed, { message, documentation_url }]
      : answer(route, body, new URLSearchParams(request.url.split("?")[1]));
    response.writeHead(status, { "content-type": "application/json; charset=utf-8", ...headers });
    response.end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  github.close = () => server.close().closeAllConnections();
  onTestFinished(() => void github.close());
  Object.assign(project.env, { GITHUB_API_URL: `http://127.0.0.1:${server.address().port}`, GH_TOKEN: "test-token" });
  return github;
}
