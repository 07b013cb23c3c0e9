import { spawnSync } from "node:child_process";
import { request } from "@octokit/request";
import { isKitError, KitError, messageOf } from "../../system/errors.ts";
import { findProgram } from "../../system/find-program.ts";
import { isHeaderValue, networkReason, parseHttpUrl } from "../../system/network.ts";
import { oneLine } from "../../system/text.ts";

export interface GitHubRepository {
  host: string;
  owner: string;
  repo: string;
}

export type GitHubClient = typeof request;

/** What Octokit throws. */
interface RequestFailure {
  cause?: unknown;
  response?: { status: number; headers: Record<string, string | undefined> };
}

const PUBLIC_HOST = "github.com";
const TIMEOUT_MS = 30_000;

/** From a web address or a git remote, with whatever follows the repository's name. Only known hosts get a token. */
export function parseGitHubUrl(url: string, env: NodeJS.ProcessEnv): (GitHubRepository & { rest: string }) | undefined {
  const pattern = /^(?:[a-z]+:\/\/)?(?:[^@/]+@)?([\w.-]+)(?::\d+(?=\/))?[:/](\w[\w-]*)\/([\w.-]+?)(?:\.git)?(\/.*)?$/i;
  const [, given = "", owner, repo, rest = ""] = pattern.exec(url.trim()) ?? [];
  const host = given.toLowerCase().replace(/^(www|ssh)\.github\.com$/, PUBLIC_HOST);
  const isKnown = host === PUBLIC_HOST || host === env.GH_HOST?.toLowerCase();
  return isKnown && owner && repo && !/^\.+$/.test(repo) ? { host, owner, repo, rest } : undefined;
}

/** GitHub runs these hosts itself, each for one company. */
const isTenant = (host: string): boolean => host.endsWith(".ghe.com");

function tokenVariables(host: string): string[] {
  return host === PUBLIC_HOST || isTenant(host)
    ? ["GH_TOKEN", "GITHUB_TOKEN"]
    : ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
}

/** The variables and their order are those of `gh`, whose own login is the last resort. */
export function findToken({ host }: GitHubRepository, env: NodeJS.ProcessEnv): string | undefined {
  const given = tokenVariables(host).map((name) => env[name]);
  const token = (given.find(Boolean) ?? tokenOfGh(host, env))?.trim();
  if (!token || isHeaderValue(token)) return token || undefined;
  throw new KitError("invalid_input", "The GitHub token holds characters that no token has. Copy it again.");
}

function tokenOfGh(host: string, env: NodeJS.ProcessEnv): string | undefined {
  const gh = findProgram(["gh"], env);
  const options = { env, timeout: 10_000, windowsHide: true };
  return gh && spawnSync(gh, ["auth", "token", "--hostname", host], options).stdout?.toString();
}

export function loginAdvice({ host }: GitHubRepository): string {
  return `${tokenVariables(host)[0]}, or run \`gh auth login\``;
}

/** Runs requests for one repository. `subject` names what they are about, for the errors. */
export async function askGitHub<Result>(
  repository: GitHubRepository,
  env: NodeJS.ProcessEnv,
  subject: string,
  work: (client: GitHubClient) => Promise<Result>,
): Promise<Result> {
  const { host } = repository;
  const usual = host === PUBLIC_HOST || isTenant(host) ? `https://api.${host}` : `https://${host}/api/v3`;
  const baseUrl = parseHttpUrl(env.GITHUB_API_URL || usual, "GITHUB_API_URL").href.replace(/\/$/, "");
  const token = findToken(repository, env);
  const headers = { "user-agent": "agent-handoff-kit", ...(token && { authorization: `Bearer ${token}` }) };
  try {
    return await work(request.defaults({ baseUrl, headers, request: { signal: AbortSignal.timeout(TIMEOUT_MS) } }));
  } catch (error) {
    throw isKitError(error) ? error : explain(error, subject, baseUrl, loginAdvice(repository), token !== undefined);
  }
}

function explain(error: unknown, subject: string, baseUrl: string, login: string, hasToken: boolean): KitError {
  const { response, cause }: RequestFailure = Object(error);
  if (!response) {
    const reason = networkReason(cause ?? error);
    return new KitError(
      "unavailable",
      `Cannot reach GitHub at ${baseUrl}: ${reason}. Check the network and try again.`,
    );
  }
  const { status, headers } = response;
  const said = oneLine(messageOf(error), 300);
  const isLimited = status === 429 || (status === 403 && (headers["retry-after"] || /rate limit/i.test(said)));
  if (isLimited) {
    const more = hasToken ? "" : ` For a higher limit, set ${login}.`;
    return new KitError("unavailable", `GitHub's rate limit is reached. Try again ${retryTime(headers)}.${more}`);
  }
  if (status === 404 || status === 410) {
    const access = hasToken ? "and that the token may read it" : `and for a private repository set ${login}`;
    return new KitError("not_found", `GitHub cannot find ${subject} (${status}). Check the address, ${access}.`);
  }
  if (status === 401 || status === 403) {
    return new KitError("unauthorized", `GitHub denied access to ${subject} (${status}: ${said}). Set ${login}.`);
  }
  if (status >= 500) return new KitError("unavailable", `GitHub failed with status ${status}. Try again later.`);
  return new KitError("refused", `GitHub refused ${subject} (${status}: ${said}). Correct that and try again.`);
}

function retryTime(headers: Record<string, string | undefined>): string {
  const [seconds, reset] = [Number(headers["retry-after"]), Number(headers["x-ratelimit-reset"])];
  if (seconds > 0) return `in ${seconds} seconds`;
  const hasReset = headers["x-ratelimit-remaining"] === "0" && reset > 0;
  return hasReset ? `after ${new Date(reset * 1000).toISOString()}` : "in a minute";
}
