import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listEvents } from "../../../src/backend/store/events.ts";
import { describeEachEngine, testBackend } from "../../support/stores.ts";

const record = (store, event) => store.transaction((transaction) => transaction.record({ subject: "s", ...event }));

function logLines(folder) {
  const files = readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
  return files.map((name) => readFileSync(join(folder, name), "utf8").trimEnd().split("\n"));
}

describeEachEngine("the store", (engine) => {
  test("a change and its event commit together or not at all", async () => {
    const { store, backend } = await engine.open();
    await store.query("CREATE TABLE notes (text TEXT)");
    const write = (text, error) =>
      store.transaction(async (transaction) => {
        await transaction.query("INSERT INTO notes (text) VALUES ($1)", [text]);
        await transaction.record({ type: text, subject: "note" });
        if (error) throw error;
      });
    await expect(write("lost", new Error("stop"))).rejects.toThrow("stop");
    await write("kept");
    expect(await store.query("SELECT text FROM notes")).toEqual([{ text: "kept" }]);
    expect((await listEvents(store)).map(({ type }) => type)).toEqual(["kept"]);
    await backend.close();
    expect(
      logLines(store.location.logFolder)
        .flat()
        .map((line) => JSON.parse(line).event),
    ).toEqual(["kept"]);
  });

  test("users' text stays text, and parameters may repeat or come in any order", async () => {
    const { store } = await engine.open();
    await store.query("CREATE TABLE pairs (a TEXT, b TEXT, n BIGINT)");
    const odd = "'); DROP TABLE pairs; -- $1 ? 名前 😀";
    await store.query("INSERT INTO pairs (n, a, b) VALUES ($2, $1, $1), ($2, '$1', $3)", [odd, 2 ** 42, "a\0b"]);
    expect(await store.query("SELECT * FROM pairs")).toEqual([
      { a: odd, b: odd, n: 2 ** 42 },
      { a: "$1", b: "a\ufffdb", n: 2 ** 42 },
    ]);
  });

  test("transactions that read and then write lose no update, across connections", async () => {
    const { store, caller } = await engine.open();
    const stores = [store, (await testBackend(caller)).store];
    await store.query("CREATE TABLE counter (value BIGINT)");
    await store.query("INSERT INTO counter (value) VALUES (0)");
    const increment = (_, index) =>
      stores[index % 2].transaction(async (transaction) => {
        await transaction.lock("counter");
        const [{ value }] = await transaction.query("SELECT value FROM counter");
        await transaction.query("UPDATE counter SET value = $1", [value + 1]);
      });
    await Promise.all(Array.from({ length: 40 }, increment));
    expect(await store.query("SELECT value FROM counter")).toEqual([{ value: 40 }]);
  });

  test("two writers keep one hash chain in the JSONL log, and prompts stay out unless asked for", async () => {
    const quiet = await engine.open({ env: { HANDOFF_LOG_DIR: "audit" } });
    const open = await testBackend({ ...quiet.caller, env: { ...quiet.caller.env, HANDOFF_LOG_PROMPTS: "true" } });
    for (let round = 0; round < 5; round++) {
      await record(quiet.store, { type: "quiet", prompt: "secret plan" });
      await record(open.store, { type: "open", prompt: "x".repeat(600), data: { filler: "y".repeat(9000) } });
    }
    await Promise.all([quiet.backend.close(), open.backend.close()]);

    const days = logLines(quiet.store.location.logFolder);
    for (const lines of days) {
      const hashes = lines.map((line) => createHash("sha256").update(line).digest("hex"));
      expect(lines.map((line) => JSON.parse(line).prevEntryHash)).toEqual([undefined, ...hashes.slice(0, -1)]);
    }
    const prompts = days.flat().map((line) => JSON.parse(line).prompt);
    expect(prompts.sort()).toEqual([
      ...Array(5).fill("[redacted, 11 chars]"),
      ...Array(5).fill(`${"x".repeat(497)}...`),
    ]);
  });
});
