// A session's to-do list. Each host has a tool of its own for it, or none, and then the model writes it in a reply.
import { type Fields, listOf, stringOf } from "../fields.ts";
import type { Todo, TodoChange } from "./types.ts";

const QUOTED = `"(?:[^"\\\\]|\\\\.)*"|'(?:[^'\\\\]|\\\\.)*'|\`[^\`]*\``;
const SCRIPTED_FIELD = new RegExp(`\\b(step|status)["']?\\s*:\\s*(${QUOTED})`, "g");
const SQL_TOKEN = /--.*|'(?:[^']|'')*'|\w+|[(),;=]/g;
const CHECKBOX = /^\s*(?:[-*]|\d+[.)]) \[(.)\] +(.+)/gm;
const LIST_ITEM = /^ ?(?:[-*]|\d+[.)、]) *(?![-*] ?$)(\S.*)/;
const PLAN_TITLE = /^(?:#+ |\*\*)?.{0,60}(?:\b(?:plan|to-?dos?|to do|remaining(?: \w+)?)|计划|待办)\**[:：]?\**\s*$/i;

export function todoChangeOf(name: string, input: Fields, output: string): TodoChange | undefined {
  switch (name.toLowerCase()) {
    case "todowrite":
    case "write_todos":
    case "update_plan":
      return wholeList(
        listOf(input.todos ?? input.plan).map((todo) =>
          todoOf(todo.content ?? todo.description ?? todo.step, todo.status),
        ),
      );
    case "taskcreate":
      return { todos: [{ ...todoOf(input.subject, "pending"), id: /#(\d+)/.exec(output)?.[1] }] };
    case "taskupdate":
      return { todos: [{ ...todoOf(input.subject, input.status), id: String(input.taskId) }] };
    case "exitplanmode":
      return planOf(stringOf(input.plan).split("\n"));
    case "exec":
      return scriptedPlan(stringOf(input.input));
    case "sql":
      return sqlChange(stringOf(input.query));
    default:
      return undefined;
  }
}

/** A checklist, or a list under a title such as "Plan:". */
export function todosInReply(reply: string): TodoChange | undefined {
  if (!reply.includes("\n")) return undefined;
  const text = reply.replace(/```.*?```/gs, "");
  const boxes = [...text.matchAll(CHECKBOX)].map(([, mark, words]) =>
    todoOf(words, /x/i.test(mark ?? "") ? "done" : "pending"),
  );
  if (boxes.length > 1) return { ...wholeList(boxes), isFromProse: true };
  const lines = text.split("\n").filter((line) => line.trim());
  const title = lines.findIndex((line, index) => PLAN_TITLE.test(line) && LIST_ITEM.test(lines[index + 1] ?? ""));
  if (title === -1) return undefined;
  const below = lines.slice(title + 1);
  const end = below.findIndex((line) => /^\S/.test(line) && !LIST_ITEM.test(line));
  return planOf(end === -1 ? below : below.slice(0, end));
}

/** Of a plan that has numbered steps, the other lists are background. */
export function planOf(lines: string[]): TodoChange | undefined {
  const listed = lines.filter((line) => LIST_ITEM.test(line) && !line.startsWith("**"));
  const numbered = listed.filter((line) => /^ ?\d/.test(line));
  const steps = (numbered.length > 0 ? numbered : listed).map((line) =>
    LIST_ITEM.exec(line)?.[1]?.replace(/^\[.\] |\*\*/g, ""),
  );
  return steps.length > 0
    ? { ...wholeList(steps.map((step) => todoOf(step, "pending"))), isFromProse: true }
    : undefined;
}

function wholeList(todos: Todo[]): TodoChange {
  return { isWhole: true, todos };
}

function todoOf(text: unknown, status: unknown): Todo {
  const word = stringOf(status);
  const state = /^(completed|done)$/.test(word) ? "done" : /^(cancell?ed|deleted)$/.test(word) ? "dropped" : "open";
  return { text: stringOf(text), state: word ? state : undefined };
}

/** Codex's default models call their tools from JavaScript. Only literals can be read from that. */
function scriptedPlan(script: string): TodoChange | undefined {
  if (!script.includes("tools.update_plan(")) return undefined;
  const fields = [...script.matchAll(SCRIPTED_FIELD)];
  const valuesOf = (name: string): string[] =>
    fields.flatMap(([, key, literal = ""]) => (key === name ? literal.slice(1, -1).replace(/\\(["'\\])/g, "$1") : []));
  const statuses = valuesOf("status");
  const todos = valuesOf("step").map((step, index) => todoOf(step, statuses[index] ?? "pending"));
  return todos.length > 0 ? wholeList(todos) : undefined;
}

/** Copilot CLI keeps its list in a table. These are the statements that its prompt teaches the model. */
function sqlChange(query: string): TodoChange | undefined {
  const statements: string[][] = [[]];
  for (const [token] of query.matchAll(SQL_TOKEN)) {
    if (token === ";") statements.push([]);
    else if (!token.startsWith("--")) statements.at(-1)?.push(token);
  }
  const todos = statements.flatMap((tokens): Todo[] => {
    // Each string becomes its position, so that no text can pass for SQL.
    const sql = tokens.map((token, index) => (token.startsWith("'") ? `#${index}` : token.toLowerCase())).join(" ");
    const textAt = (mark = ""): string | undefined =>
      tokens[Number(/#(\d+)/.exec(mark)?.[1])]?.slice(1, -1).replaceAll("''", "'");
    const [, columns, rows] = /^insert (?:or \w+ )?into todos \( (.+?) \) values \( (.+) \)/.exec(sql) ?? [];
    if (columns && rows) {
      return rows.split(" ) , ( ").map((row) => {
        const value = (name: string): string | undefined =>
          textAt(row.split(" , ")[columns.split(" , ").indexOf(name)]);
        return { ...todoOf(value("title"), value("status") ?? "pending"), id: value("id") };
      });
    }
    const [, action = "", ids = ""] =
      /^(update todos .*|delete from todos) where id (?:=|in) ([#\d (),]+)$/.exec(sql) ?? [];
    const status = action.startsWith("delete") ? "deleted" : textAt(/status = #\d+/.exec(action)?.[0]);
    return (ids.match(/#\d+/g) ?? []).map((id) => ({ ...todoOf("", status), id: textAt(id) }));
  });
  return todos.length > 0 ? { todos } : undefined;
}
