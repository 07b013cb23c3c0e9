// What `resume` and the start hook say of unsaved work.
import { type BriefSection, fitBrief } from "../../kit/brief/fit.ts";
import { findDate } from "../../kit/state/dates.ts";
import type { Project } from "../../kit/state/find.ts";
import type { State } from "../../kit/state/load.ts";
import { oneLine } from "../../system/text.ts";
import { checkpointTime } from "../activity/moment.ts";
import { type CallingAgent, callersIn } from "../transcripts/callers.ts";
import { hasReader } from "../transcripts/stores.ts";
import { findUnsaved, readOrRemark, type Unsaved } from "./find-unsaved.ts";
import { notesSince, type Search, searchIn } from "./notes.ts";
import { section, unsavedSections, wordsSection } from "./sections.ts";

interface Asker {
  env: NodeJS.ProcessEnv;
  /** The agent that will read this. By default, the one whose shell this is. */
  callers?: CallingAgent[] | "unknown" | undefined;
  /** Its context has just been compacted, which its transcript may not show yet. */
  isAfterCompaction?: boolean | undefined;
}

/** The sections for a task's brief. */
export async function unsavedForTask(state: State, asker: Asker, uncommitted?: string[]): Promise<BriefSection[]> {
  const { env, callers = callersIn(env), isAfterCompaction } = asker;
  // A job is given its share of the task, and must not take up its sender's work.
  if (env.AGENT_HANDOFF_JOB_ID) return [];
  const remarks: string[] = [];
  const search: Search = {
    cwd: state.task.root,
    quick: { depth: "sample" },
    since: checkpointTime(state),
    verifiedAt: findDate(state.evidence.newest(1)[0]?.time ?? ""),
    hasTask: true,
    uncommitted,
    env,
    remark: (text: string) => void remarks.push(text),
  };
  const { other, own } = await findUnsaved(search, callers);
  const earlier = other ? undefined : cutOffBeforeInit(state);
  const isSaved = savedIn(state);
  const unsaved = other ?? earlier;
  const sections = unsaved ? unsavedSections(unsaved, !earlier, isSaved) : [];
  const reading = own && (await readOrRemark(own, search));
  if (reading && (isAfterCompaction || reading.activity.wasCompacted)) {
    // The agent has its own summary, but that often drops what the user ruled out.
    const { goal, requests } = reading.account;
    const isShown = (text: string): boolean => isSaved(text) || Boolean(unsaved?.account.requests.includes(text));
    sections.unshift(wordsSection("The user said in this session", [goal, ...requests], isShown));
  }
  const lines = remarks.slice(0, 2).map((remark) => oneLine(remark, 200));
  return [...sections, section(2, "Unsaved work may be missing here:", "remarks", lines)];
}

/** Until it is recovered, or until the first checkpoint, whose writer has been told of it. */
function cutOffBeforeInit(state: State): Unsaved | undefined {
  // The note is saved a moment after the task.
  const notes = notesSince(state.task.root, checkpointTime(state) - 2000);
  const account = notes.find(({ passedOver }) => passedOver && passedOver.startedAs === state.lastUpdated);
  return account ? { account, presence: "gone", hasTranscript: hasReader(account.host) } : undefined;
}

/** The same where no task could be chosen, as a text of its own. */
export async function unsavedWithoutTask(
  project: Project,
  { env, callers = callersIn(env) }: Asker,
  budget: number,
): Promise<(Unsaved & { text: string; isCutOff: boolean; since: number }) | undefined> {
  if (env.AGENT_HANDOFF_JOB_ID) return undefined;
  const search = searchIn(project, env);
  const { other } = await findUnsaved(search, callers);
  if (!other) return undefined;
  const sections = unsavedSections(other, search.hasTask, (text) => text === "");
  const { kind } = other.account.ending;
  const isCutOff = kind === "error" || (kind === "unfinished" && other.presence !== "running");
  return {
    ...other,
    isCutOff,
    since: search.since,
    text: fitBrief("# The last session in this project\n", sections, budget).text,
  };
}

function savedIn({ goal = "", request = "", notes, doNot, scope, items }: State): (text: string) => boolean {
  const plain = (text: string): string =>
    oneLine(text)
      .toLowerCase()
      .replace(/[`*_]|[.!。]$/g, "");
  const saved = plain([goal, request, ...notes, ...doNot, ...scope, ...items.map(({ claim }) => claim)].join("\n"));
  return (text) => saved.includes(plain(text));
}
