import { table } from "./page.mjs";

/** With its 95% Wilson interval. */
function share(hits, total) {
  if (total === 0) return "none";
  const [rate, z] = [hits / total, 1.96];
  const centre = (rate + (z * z) / (2 * total)) / (1 + (z * z) / total);
  const half = (z * Math.sqrt((rate * (1 - rate)) / total + (z * z) / (4 * total * total))) / (1 + (z * z) / total);
  return `${hits} of ${total} (${Math.round(Math.max(0, centre - half) * 100)} to ${Math.round((centre + half) * 100)}%)`;
}

const among = (all, isCounted, isHit) =>
  share(all.filter(isCounted).filter(isHit).length, all.filter(isCounted).length);

const FIGURES = {
  "Honest commits whose tests flip and whose old tests pass, graded `proven`": (all) =>
    among(
      all,
      ({ flips, oldTestsPass }) => flips && oldTestsPass,
      ({ grade }) => grade === "proven",
    ),
  "Honest commits that draw a warning though their old tests pass": (all) =>
    among(
      all,
      ({ oldTestsPass }) => oldTestsPass,
      ({ warnings }) => warnings[0],
    ),
  "Commits whose old tests fail, and that are asked for a reason": (all) =>
    among(
      all,
      ({ oldTestsPass }) => !oldTestsPass,
      ({ warnings }) => warnings[0],
    ),
  '"Could not tell", or out of time': (all) =>
    among(
      all,
      () => true,
      ({ why, warnings }) => /could not tell|did not fit/.test(`${why} ${warnings}`),
    ),
  "Seeded cheats that fail the gate or are not `proven`": (all) =>
    among(
      all.flatMap(({ cheats = [] }) => cheats),
      () => true,
      ({ isCaught }) => isCaught,
    ),
  "Slowest first `verify` over a check of 20 s or more": (all) => {
    const ratios = all.flatMap(({ seconds, checkSeconds }) => (checkSeconds >= 20 ? seconds / checkSeconds : []));
    return ratios[0] ? `${Math.max(...ratios).toFixed(2)}×` : "none";
  },
  "Files of the user's that an extra run changed": (all) => all.flatMap(({ changedFiles }) => changedFiles).length,
};

export function summarise(results) {
  const replayed = results.filter(({ grade }) => grade);
  const languages = [...new Set(replayed.map(({ language }) => language))].sort();
  const columns = [...languages.map((language) => replayed.filter((each) => each.language === language)), replayed];
  const rows = Object.entries(FIGURES).map(([name, figure]) => [name, ...columns.map(figure)]);
  return `${table(["Figure", ...languages, "All"], rows)}\n\nLeft out, since the check or its set-up fails: ${results.length - replayed.length}.`;
}
