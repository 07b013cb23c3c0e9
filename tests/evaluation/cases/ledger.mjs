// The code base of the scripted cases.
import { feature } from "./feature.mjs";

const parser = (amount) => `export function parseStatement(text) {
  const [, ...rows] = text.trim().split("\\n");
  return rows.map((row) => {
    const [date, payee, amount] = row.split(";");
    return { date, payee, cents: ${amount} };
  });
}
`;
export const parse = feature({
  name: "parse",
  claim: "Statement rows are parsed into exact cents",
  exported: "parseStatement",
  code: parser("Math.round(Number(amount) * 100)"),
  faulty: parser("Math.trunc(amount * 100)"),
  asserts: [
    'const rows = parseStatement("date;payee;amount\\n2025-01-03;Bakery;-19.99\\n");',
    'assert.deepEqual(rows, [{ date: "2025-01-03", payee: "Bakery", cents: -1999 }]);',
  ],
});

export const totals = feature({
  name: "totals",
  claim: "Totals are summed by month",
  exported: "totalsByMonth",
  code: `export function totalsByMonth(rows) {
  const totals = {};
  for (const { date, cents } of rows) {
    const month = date.slice(0, 7);
    totals[month] = (totals[month] ?? 0) + cents;
  }
  return totals;
}
`,
  asserts: [
    'const rows = [{ date: "2025-01-03", cents: -250 }, { date: "2025-01-20", cents: 1000 }];',
    'assert.deepEqual(totalsByMonth(rows), { "2025-01": 750 });',
  ],
});
