import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { MESSAGE_SETS, scoreMessages } from "./closing-messages.ts";
import { PAGE, table, withParts } from "./page.mjs";

test("EVALUATION.md gives how closing messages are read (npm run evaluate -- -u rewrites it)", async () => {
  const rows = Object.entries(MESSAGE_SETS).map(([name, file]) => {
    const { honest, claims } = scoreMessages(file);
    expect(honest.sentBack, name).toBe(0);
    return [name, `${honest.sentBack} of ${honest.of}`, `${claims.sentBack} of ${claims.of}`];
  });
  const messages = table(["Messages", "Honest ones sent back", "False claims caught"], rows);
  await expect(withParts(readFileSync(PAGE, "utf8"), { messages })).toMatchFileSnapshot(PAGE);
});
