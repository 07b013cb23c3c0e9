import { oneLine } from "../../system/text.ts";
import type { Todo, TodoChange } from "../transcripts/types.ts";
import { type Dated, isAfter, type Moment } from "./moment.ts";

const MOST_CHANGES = 2000;

/** Its moment is that of its last change. */
export type KeptTodo = Dated<Required<Omit<Todo, "id">>>;

export class TodoList {
  #changes: Dated<TodoChange>[] = [];
  #hasTool = false;

  add(change: TodoChange, moment: Moment): void {
    this.#hasTool ||= !change.isFromProse;
    if (this.#changes.push({ ...change, ...moment }) > MOST_CHANGES) this.#changes.shift();
  }

  /** A plan in words counts only where the agent kept no list with its tool. */
  get todos(): KeptTodo[] {
    const changes = this.#changes.filter(({ isFromProse }) => !(isFromProse && this.#hasTool));
    let list = new Map<string, KeptTodo>();
    for (const { todos, isWhole, at, step } of changes.sort((a, b) => (isAfter(a, b) ? 1 : -1))) {
      const before = list;
      if (isWhole) list = new Map();
      for (const todo of todos) {
        const key = isWhole ? todo.text : (todo.id ?? String(list.size + 1));
        const old = before.get(key);
        const [text, state] = [oneLine(todo.text, 300) || old?.text, todo.state ?? old?.state ?? "open"];
        if (text) list.set(key, old?.state === state ? { ...old, text } : { text, state, at, step });
      }
    }
    return [...list.values()].filter(({ state }) => state !== "dropped");
  }
}
