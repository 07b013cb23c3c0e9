// What a brief says, in the order in which a successor needs it.
import { basename } from "node:path";
import { firstError } from "../../proof/runners/first-error.ts";
import { relativePath } from "../../system/files.ts";
import { groupBy } from "../../system/group-by.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { listSome, oneLine, plural } from "../../system/text.ts";
import type { Assessment } from "../check/assess.ts";
import { type ItemStatus, isComplete, isVerified, statusOfItem, type TaskView } from "../check/task-view.ts";
import type { Belief } from "../evidence/belief.ts";
import { describeGrade } from "../evidence/grade.ts";
import type { InFlightRun } from "../evidence/in-flight.ts";
import type { Support } from "../evidence/support.ts";
import type { Evidence, EvidenceLog } from "../state/evidence-log.ts";
import { FILE_NAMES, type FileKind } from "../state/find.ts";
import { fieldSource } from "../state/log-fields.ts";
import { type Item, MARKERS, type Marker } from "../state/model.ts";
import type { Changes } from "./changes.ts";
import { type Checkout, describeCheckout } from "./checkout.ts";
import type { BriefSection } from "./fit.ts";
import { newestDecisions } from "./newest.ts";
import { otherSections } from "./other-sections.ts";

export interface BriefFacts {
  assessment: Assessment;
  view: TaskView;
  checkout: Checkout | undefined;
  changes: Changes | undefined;
  inFlight: InFlightRun[];
  notices: string[];
  unsavedWork: BriefSection[];
}

const NEWEST_EVIDENCE = 5;

export function briefSections(facts: BriefFacts): BriefSection[] {
  const { assessment, view, checkout, changes, inFlight, notices, unsavedWork } = facts;
  const { state, supports, beliefs, findings } = assessment;
  const section = (
    tier: number,
    title: string,
    noun: string,
    file: FileKind,
    lines: (string | undefined)[],
  ): BriefSection => ({
    tier,
    title,
    noun,
    file: relativePath(state.task.root, state.task.files[file]),
    lines: lines.flatMap((line) => (line ? [oneLine(redactSecrets(line))] : [])),
  });
  const inline = (...parts: Parameters<typeof section>): BriefSection => ({ ...section(...parts), isInline: true });
  const marked = (marker: Marker): string[] =>
    state.items
      .filter((item) => item.marker === marker)
      .map((item) => describeOpenItem(item, state.evidence.latestFailure(item.claim)));
  const having = (wanted: ItemStatus): Support[] =>
    supports.filter(({ item }) => statusOfItem(item, assessment) === wanted);
  const believed = supports.filter(({ item }) => isVerified(statusOfItem(item, assessment)));
  const drift = view.items.some(({ standing }) => standing === "drifted")
    ? "; drifted means that only other files changed"
    : "";
  const describe = (support: Support): string => describeDone(support, beliefs.get(support.item));
  const byItem = groupBy(findings, ({ item }) => item);
  const rulesAgainst = (item: Item): string => listSome(byItem.get(item)?.map(({ rule }) => rule) ?? ["unsupported"]);
  const ticked = having("unsupported").map(({ item }) => `${item.number}. ${item.claim} (${rulesAgainst(item)})`);
  const stale = having("stale").map(describeStale);
  const waived = [...beliefs].flatMap(([{ number, claim }, belief]) =>
    belief.grade === "waived" ? `${number}. ${claim} (${describeGrade(belief)})` : [],
  );
  const passed = believed.filter(({ passes }) => passes.length > 0).map(describe);
  const attested = believed.filter(({ passes }) => passes.length === 0).map(describe);
  const newest = state.evidence.newest(NEWEST_EVIDENCE).map((entry) => describeEvidence(entry, state.evidence));
  const otherErrors = findings.filter(
    ({ severity, item, rule }) =>
      (severity === "error" && !item) || rule === "item-dropped" || rule === "section-repeated",
  );
  const failures = new Set(
    state.items.flatMap(({ marker, claim }) =>
      marker === "verified" ? [] : (state.evidence.latestFailure(claim) ?? []),
    ),
  );
  const { decisions, isOrdered } = newestDecisions(state);
  const decided = decisions.map(({ id, text, why }) => `${id ? `${id} ` : ""}${text}${why ? ` (why: ${why})` : ""}`);
  const isDone = isComplete(view.progress);
  // A goal that ends by quoting the request's start gets all of it, so that it is not read twice.
  const [, lead, start] = /^([^"]*)"(.+)…"$/.exec(state.goal ?? "") ?? [];
  const goalWithRequest = start && state.request?.startsWith(start) ? `${lead}"${state.request}"` : undefined;

  return [
    inline(0, "Goal:", "goal", "state", [goalWithRequest ?? state.goal ?? "(none is written)"]),
    inline(0, "Next step:", "next step", "handoff", [view.nextStep ?? (isDone ? "none" : "(none is written)")]),
    inline(1, "The user asked:", "request", "state", [goalWithRequest ? undefined : state.request]),
    inline(1, "Status:", "status", "state", [
      `${view.summary}.${isDone ? " Unless the next step says otherwise, only `agent-handoff finish` is left." : ""}`,
    ]),
    inline(2, "Phase:", "phase", "state", [state.phase]),
    inline(2, "Scope:", "scope", "state", [state.scope.join("; ").replaceAll(".; ", ". ")]),
    inline(1, "Git:", "git status", "state", [checkout && describeCheckout(checkout)]),
    inline(2, "Set-up:", "set-up", "state", [state.setup && `\`${state.setup}\``]),
    inline(1, "Default check:", "default check", "state", [state.defaultCheck && `\`${state.defaultCheck}\``]),
    section(1, "Attention:", "notices", "state", [
      ...notices,
      ...inFlight.map(describeInFlight),
      ...otherErrors.map(({ rule, path, line, problem }) => `${basename(path)}:${line} ${rule}: ${problem}`),
    ]),
    ...unsavedWork,
    section(1, "Do NOT:", "Do NOT", "handoff", state.doNot),
    section(1, "Dead ends (do not retry):", "dead ends", "handoff", state.deadEnds),
    section(1, "Blockers:", "blockers", "state", view.blockers),
    section(1, "Ticked but NOT verified (treat as [~]):", "failing [x]", "state", ticked),
    section(1, "Stale, so NOT verified now (`agent-handoff verify --stale`):", "stale [x]", "state", stale),
    section(1, "Failing now:", "failures", "evidence", [...failures].map(describeFailure)),
    section(1, "Waived (a reason cleared a warning):", "waivers", "decisions", waived),
    section(1, "Written, NOT verified:", "[~]", "state", marked("completed")),
    section(1, "Assumptions to confirm:", "[?]", "state", marked("assumption")),
    { ...section(2, "Pending:", "pending", "state", [...marked("pending"), ...marked("other")]), reserved: 3 },
    { ...section(3, "Notes:", "notes", "handoff", state.notes), reserved: 3, keepsEnds: true },
    ...(["state", "handoff"] as const).map((file): BriefSection => {
      const others = otherSections(state, file);
      const lines = others.map(({ name, text }) => `${name}: ${text}`);
      const names = others.map(({ name }) => oneLine(redactSecrets(name), 30));
      return { ...section(3, `Also in ${FILE_NAMES[file]}:`, "sections", file, lines), names, reserved: 2 };
    }),
    section(3, "Since the last checkpoint:", "git changes", "state", changes ? describeChanges(changes) : []),
    section(3, `Done (do not redo${drift}):`, "[x]", "state", passed),
    section(3, "Done on someone's word:", "attested [x]", "state", attested),
    section(3, "Said to be done, with no recorded run:", "reported [x]", "state", having("reported").map(describe)),
    {
      ...section(3, isOrdered ? "Decisions, newest first:" : "Decisions:", "decisions", "decisions", decided),
      reserved: isOrdered ? 1 : 2,
      keepsEnds: !isOrdered,
    },
    section(3, "Newest evidence:", "evidence entries", "evidence", newest),
  ];
}

function describeFailure({ id, command, action, result, fields }: Evidence): string {
  return `${id} ${command ? `\`${oneLine(command, 50)}\`` : action}: ${firstError(fieldSource(fields, "output") ?? "") ?? result}`;
}

function describeOpenItem(item: Item, failure: Evidence | undefined): string {
  const { number, marker, claim, verifyStep, notes, annotations } = item;
  // The default check is given once, above.
  const hasOwnStep = verifyStep && annotations.some(({ kind }) => kind === "verify");
  const details = [failure && `last run FAILED, ${failure.id}`, hasOwnStep && `VERIFY: ${verifyStep}`].filter(Boolean);
  const line = `${number}. ${marker === "other" ? "[unknown marker]" : MARKERS[marker]} ${claim}`;
  return [details.length > 0 ? `${line} (${details.join("; ")})` : line, ...notes].join("; ");
}

function describeStale({ item, passes }: Support): string {
  const pass = passes.find(({ freshness }) => freshness.level === "stale");
  return `${item.number}. ${item.claim} (stale: ${listSome(pass?.freshness.changed ?? []) || "the code"} changed since \`${pass?.best.command}\` passed)`;
}

/** The claim stands beside its command, since only a reader can judge whether the one tests the other. */
function describeDone({ item, passes, relied }: Support, belief: Belief | undefined): string {
  const standing = belief?.standing;
  const run = passes.at(-1)?.best;
  const word = relied.findLast(({ kind }) => kind === "attested") ?? relied.at(-1);
  const label = standing === "unchecked" ? "staleness unknown" : standing;
  const basis = run
    ? `${label}: \`${run.command}\`, ${run.id}`
    : standing === "attested"
      ? `attested by ${word?.attestedBy}, ${word?.id}`
      : `only reported, ${word?.id}`;
  // A waiver has a section of its own, further up.
  const grade = belief?.grade === "waived" ? " waived" : run && belief ? ` ${describeGrade(belief, 2)}` : "";
  return `${item.number}. [x] ${item.claim} (${basis})${grade}`;
}

function describeEvidence(entry: Evidence, log: EvidenceLog): string {
  const { id, kind, outcome, command, action, result, attestedBy, tests } = entry;
  if (log.isEdited(entry)) return `${id} was edited and cannot be believed`;
  if (kind === "attested") return `${id} attested by ${attestedBy}: ${oneLine(result || action, 100)}`;
  if (kind === "typed")
    return `${id} typed by hand${outcome === "passed" ? "" : `, ${outcome}`}: ${oneLine([action, result].filter(Boolean).join(": "), 120)}`;
  return `${id} \`${command}\` ${outcome === "passed" ? "passed" : `FAILED (${result})`}${tests === undefined ? "" : `, ${plural(tests.passed, "test")} ok`}`;
}

function describeInFlight({ command, startedAt, claims, mayBeRunning }: InFlightRun): string {
  const fate = mayBeRunning ? "may still be running" : "was killed, so its result is unknown";
  return `In flight: \`${command}\` for "${claims[0]}" started ${startedAt} and ${fate}`;
}

function describeChanges({ commits, files }: Changes): string[] {
  return [
    ...(commits.length > 0 ? [`Commits: ${listSome(commits.map((subject) => `"${oneLine(subject, 60)}"`))}`] : []),
    ...(files?.length === 0 ? [] : [`Changed: ${files ? listSome(files, 8) : "the code"}`]),
  ];
}
