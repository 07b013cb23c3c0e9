import type { Command } from "./frame/command.ts";

/** Commands that load together. Each `.bundle.ts` is built and loaded only when one of its commands runs. */
export interface CommandSet {
  /** The heading in `--help --all`. Sets may share one. Plain `--help` lists only the commands of "The kit". */
  section: string;
  /** Each command's name and one-line summary. */
  summaries: Record<string, string>;
  load(): Promise<{ commands: Command[] }>;
}

/** In the order of `--help`: everyday commands first, the backend last. */
export const COMMAND_SETS: CommandSet[] = [
  {
    section: "The kit",
    summaries: { resume: "Show where the task stands, and which claims can be believed" },
    load: () => import("./commands/resume.bundle.ts"),
  },
  {
    section: "The kit",
    summaries: {
      init: "Start a task: create its four state files",
      add: "Add an item",
      verify: "Run an item's check, and mark it [x] if that passes",
      done: "Mark an item [~]: written, not yet verified",
      attest: "Mark an item [x] on someone's word",
      drop: "Remove an item, and record why",
      decide: "Record a decision",
      note: "Keep a fact for whoever comes next",
      checkpoint: "Save the next step, blockers and dead ends",
      handoff: "Finalise HANDOFF.md for whoever takes over",
      report: "Print what a reviewer needs to know, as markdown",
      finish: "Archive the task",
      demo: "Watch a short story in a temporary repository",
    },
    load: () => import("./commands/kit.bundle.ts"),
  },
  {
    section: "The kit",
    summaries: {
      install: "Add the skill, hooks, commands and MCP server to your agents",
      uninstall: "Remove exactly what install wrote",
      doctor: "Find what is broken in the set-up, and name the fix",
    },
    load: () => import("./commands/hosts.bundle.ts"),
  },
  {
    section: "The kit",
    summaries: {
      transfer: "Hand a whole session to a fresh one of any installed agent",
      recover: "Draft the state files from a session that never checkpointed",
    },
    load: () => import("./commands/sessions.bundle.ts"),
  },
  {
    section: "Called by other programs",
    summaries: { hook: "Answer a host's hook (hosts call this)" },
    load: () => import("./commands/hosts.bundle.ts"),
  },
  {
    section: "Called by other programs",
    summaries: { "merge-file": "Merge two versions of a state file (git calls this)" },
    load: () => import("./commands/kit.bundle.ts"),
  },
  {
    section: "Runs",
    summaries: { run: "Take the open items through agents, until each is verified" },
    load: () => import("./commands/run.bundle.ts"),
  },
  {
    section: "Runs",
    summaries: { status: "Show what needs you, then the task, jobs and the rest" },
    load: () => import("./commands/status.bundle.ts"),
  },
  {
    section: "Jobs",
    summaries: {
      "job run": "Hand work to another agent, in the background",
      "job list": "List the jobs, newest first",
      "job status": "Show where a job stands",
      "job result": "Show a job's reply, changed files and checks",
      "job wait": "Wait for a job to end, and show its result",
      "job logs": "Show what a job's agent is doing",
      "job diff": "Print the change that a job made, as a patch",
      "job cancel": "Stop a job and everything that it started",
      "job apply": "Bring an isolated job's change here, and check it",
      "job agents": "List the agents that can take a job",
      "job register": "Register a remote A2A agent, with its credentials",
      "job unregister": "Forget a remote agent and its credentials",
    },
    load: () => import("./commands/jobs.bundle.ts"),
  },
  {
    section: "Jobs",
    summaries: {
      "context export": "Print the task's state as a job context",
      "context import": "Start or extend a task from a job context",
    },
    load: () => import("./commands/jobs-context.bundle.ts"),
  },
  {
    section: "Teams",
    summaries: {
      "agent register": "Add an agent to the team, or change its role",
      "agent list": "List the team's agents",
      "task create": "Add a team task that an agent can own",
      "task list": "List the team tasks and their owners",
      "task show": "Show a team task",
      "task edit": "Change a team task's title, description, priority or state files",
      "task depend": "Make a team task wait for another",
      "task claim": "Become the owner of a ready team task",
      "task start": "Start a team task without owning it",
      "task release": "Give a team task up",
      "task block": "Mark a team task as blocked",
      "task unblock": "Let a blocked team task go on",
      "task review": "Mark a team task as ready for review",
      "task complete": "Mark a team task as completed",
      "task cancel": "Cancel a team task",
      "task reopen": "Reopen a completed or cancelled team task",
      "handoff create": "Offer a team task, with its state, to an agent or a role",
      "handoff list": "List the pending handoff records",
      "handoff show": "Show a handoff record",
      "handoff accept": "Accept a handoff record, and get its brief",
      "handoff reject": "Decline a handoff record",
      "handoff close": "Close a handoff record that no longer matters",
      events: "Show who changed what, and when",
    },
    load: () => import("./commands/teams.bundle.ts"),
  },
  {
    section: "People",
    summaries: {
      ask: "Ask a person; a job pauses until the answer comes",
      questions: "List the open questions, or show one",
      answer: "Answer a question, and resume the agent that asked",
      delegate: "Start a job for a configured target, here or in another repository",
    },
    load: () => import("./commands/people.bundle.ts"),
  },
  {
    section: "Across machines",
    summaries: {
      worker: "Take jobs from the pool, and send back patches",
      workers: "List the pool's workers",
    },
    load: () => import("./commands/worker.bundle.ts"),
  },
  {
    section: 'ChangeSets (the word "changeset" is optional)',
    summaries: {
      "changeset new": "Start a ChangeSet: a branch, a worktree and a task",
      "changeset import-issue": "Start a ChangeSet from a GitHub issue",
      "changeset list": "List the active ChangeSets",
      "changeset status": "Show one ChangeSet, or list them all",
      "changeset carry": "Have one agent implement it and another review it",
      "changeset submit": "Put a ChangeSet up for review",
      "changeset review": "Show its comments, checks and items",
      "changeset comment": "Add or resolve a review comment",
      "changeset request-changes": "Send it back to its author",
      "changeset approve": "Approve its latest commit, if every check passes",
      "changeset merge": "Merge an approved ChangeSet into its target branch",
      "changeset export": "Push its branch and open a pull request on GitHub",
      "changeset abandon": "Give a ChangeSet up",
    },
    load: () => import("./commands/changesets.bundle.ts"),
  },
  {
    section: "Upkeep",
    summaries: { prune: "Remove old jobs, logs and worktrees" },
    load: () => import("./commands/prune.bundle.ts"),
  },
  {
    section: "Workflows",
    summaries: {
      "workflow run": "Run a JavaScript file that drives many agents",
      "workflow list": "List the workflows in .claude/workflows",
    },
    load: () => import("./commands/workflows.bundle.ts"),
  },
];
