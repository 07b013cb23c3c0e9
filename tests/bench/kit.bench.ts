import { statSync } from "node:fs";
import { join } from "node:path";
import { launcherPath, packageRoot } from "../../src/system/package.ts";
import { itemText, lengthenLog, sampleTask } from "./sample-tasks.ts";
import { inScratchFolder, limitRow, median, peakMegabytes, ratioRow, timeOnce, timeOverNode } from "./timing.ts";

const CHECK_STATE = [process.execPath, launcherPath("check-state"), "--strict"];
const AGENT_HANDOFF = [process.execPath, launcherPath("agent-handoff")];
const RESUME = [...AGENT_HANDOFF, "resume"];

// What any tool in Node pays to compare a hash with the working tree.
const FLOOR = [
  process.execPath,
  "-e",
  'require("crypto").createHash("sha256").digest(); require("child_process").execFile("git", ["ls-files", "-smo"], () => {})',
];

const bothCommands = (project, label, budget, resumeBudget = budget) => [
  ratioRow(`\`check-state\`, ${label}`, timeOverNode(project, CHECK_STATE), budget),
  ratioRow(`\`resume\`, ${label}`, timeOverNode(project, RESUME), resumeBudget),
];

export function measure() {
  return inScratchFolder(async (folder) => {
    const project = await sampleTask(folder, "ordinary");
    const rows = [
      ratioRow("For comparison: Node that makes one hash and has git list the files", timeOverNode(project, FLOOR)),
      ...bothCommands(project, "20 items", 3.5, 4),
    ];
    rows.push(...bothCommands(await sampleTask(folder, "large", { files: 5000 }), "5,000 files", 5));

    const withThousand = timeOverNode(lengthenLog(project, 1000), CHECK_STATE).milliseconds;
    rows.push(...bothCommands(lengthenLog(project, 10_000), "10,000 entries", 8));
    const growth = timeOverNode(project, CHECK_STATE).milliseconds / withThousand;
    const peak = Math.max(peakMegabytes(project, CHECK_STATE), peakMegabytes(project, RESUME));
    rows.push(
      limitRow("Peak memory, 10,000 entries", peak, 150, " MB"),
      limitRow("Time for 10,000 entries over 1,000", +growth.toFixed(1), 12, "×"),
    );

    const small = await sampleTask(folder, "small", { items: 6 });
    rows.push(
      limitRow("Brief for a six-item task", Buffer.byteLength(timeOnce(small, RESUME).stdout), 1500, " bytes"),
      limitRow("`SKILL.md`", statSync(join(packageRoot, "SKILL.md")).size, 3500, " bytes"),
      ...hugeOutput(small),
      hugePlan(small),
    );
    return rows;
  });
}

function hugeOutput(project) {
  const before = project.read("EVIDENCE_LOG.md").length;
  const command = [
    ...AGENT_HANDOFF,
    "verify",
    "1",
    "--why=To print a gigabyte",
    "--",
    "sh",
    "-c",
    "yes 'ok 1 - a test that says a great deal' | head -c 1073741824; node test.cjs",
  ];
  const peak = peakMegabytes(project, command, { stdout: "ignore" });
  return [
    limitRow("Peak memory of `verify` on 1 GB of output", peak, 150, " MB"),
    limitRow("The entry that it leaves", project.read("EVIDENCE_LOG.md").length - before, 2000, " bytes"),
  ];
}

/** The last item is an unsupported [x], so a check that stopped early would pass and end the benchmark. */
function hugePlan(project) {
  const [tenth, whole] = [100_000, 1_000_000].map((bytes) => {
    const items = Array.from({ length: bytes / 60 }, (_, index) => `- [ ] ${itemText(index + 100_000)}`);
    project
      .write({
        "TASK_STATE.md": `## Goal\n\nImport everything.\n\n## Progress\n\n${items.join("\n")}\n- [x] Ticked by hand\n`,
      })
      .commit();
    return median([1, 2, 3].map(() => timeOnce(project, CHECK_STATE, { exitCode: 1 }).milliseconds));
  });
  const measured = `${(whole / tenth).toFixed(1)}× (${(whole / 1000).toFixed(1)} s)`;
  return { work: "Time for a 1 MB `TASK_STATE.md` over 0.1 MB", budget: "12×", measured, met: whole / tenth <= 12 };
}
