// npm run bench [-- AREA...]: runs each AREA.bench.ts and prints its rows as markdown. Exits 1 if a budget is missed.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus, loadavg, totalmem } from "node:os";

const areas = readdirSync(import.meta.dirname).flatMap((name) => /^(.+)\.bench\.ts$/.exec(name)?.[1] ?? []);
const wanted = process.argv.length > 2 ? process.argv.slice(2) : areas;
const unknown = wanted.find((area) => !areas.includes(area));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". The areas are: ${areas.join(", ")}.`);
  process.exit(2);
}

const memory = Math.round(totalmem() / 2 ** 30);
console.log(
  `Node ${process.versions.node}, ${process.platform} ${process.arch}, ${availableParallelism()} cores (${cpus()[0].model}), ${memory} GB; load ${loadavg()[0].toFixed(1)} at the start.`,
);
for (const area of wanted) {
  const rows = await (await import(`./${area}.bench.ts`)).measure();
  console.log(`\n### ${area}\n\n| Work | Budget | Measured |\n|---|---|---|`);
  for (const { work, budget, measured, met } of rows)
    console.log(`| ${work} | ${budget} | ${measured}${met ? "" : " **missed**"} |`);
  if (rows.some(({ met }) => !met)) process.exitCode = 1;
}
