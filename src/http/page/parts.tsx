// The pieces that every panel is made of. Users' text only ever becomes a text node.
import { type ComponentChildren, h, type VNode } from "preact";
import { useState } from "preact/hooks";
import type { Loaded } from "./hooks.ts";
import { Unreachable } from "./session.ts";

export type Tone = "good" | "bad" | "warn" | "busy" | "quiet";

interface PanelProps<Data, Shown = Data[]> {
  title: string;
  loaded: Loaded<Data[]>;
  /** What would put something here. */
  empty: string;
  children(shown: Shown): ComponentChildren;
  footer?: ComponentChildren;
}

export function Panel<Data>({ title, loaded: { data, error }, empty, children, footer }: PanelProps<Data>): VNode {
  const id = title.toLowerCase().replace(" ", "-");
  return (
    <section class="panel" id={id} aria-labelledby={`${id}-title`}>
      <h2 id={`${id}-title`}>{title}</h2>
      <Problem text={error instanceof Unreachable ? undefined : error?.message} />
      {!data && !error && <p class="empty">Loading…</p>}
      {data && (data.length > 0 ? children(data) : <Words as="p" class="empty" text={empty} />)}
      {footer}
    </section>
  );
}

export function RowsPanel<Data>({ children: row, ...panel }: PanelProps<Data, Data>): VNode {
  return <Panel {...panel}>{(all) => <ul class="rows">{all.map(row)}</ul>}</Panel>;
}

export function Problem({ text }: { text: string | undefined }): VNode | null {
  return text ? <Words as="p" class="problem" role="alert" text={text} /> : null;
}

interface WordsProps {
  text: string;
  as?: "span" | "p" | "li";
  class?: string;
  role?: "alert";
}

/** Messages and items put commands between backticks. */
export function Words({ text, as = "span", ...attributes }: WordsProps): VNode {
  const parts = text
    .split(/`([^`\n]+)`/)
    .map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
  return h(as, attributes, parts) as VNode;
}

export function Badge({ tone, children }: { tone: Tone; children: string }): VNode {
  return <span class={`badge ${tone}`}>{children.replaceAll("_", " ")}</span>;
}

interface HeadlineProps {
  title: string;
  /** Those that are not there are left out. */
  facts: (string | false | null | undefined)[];
  badge?: VNode;
}

export function Headline({ title, facts, badge }: HeadlineProps): VNode {
  return (
    <span class="headline">
      <Words class="title" text={title} />
      {badge}
      <span class="facts">{facts.filter(Boolean).join(" · ")}</span>
    </span>
  );
}

/** A row that opens. What is inside exists, and loads, only while it is open. */
export function Row({ children, ...headline }: HeadlineProps & { children: ComponentChildren }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          <Headline {...headline} />
        </summary>
        {isOpen && <div class="inside">{children}</div>}
      </details>
    </li>
  );
}

/** Browsers let the keyboard reach it whenever it scrolls. */
export function Output({ label, children }: { label: string; children: ComponentChildren }): VNode | null {
  if (!children) return null;
  return (
    <>
      <h4>{label}</h4>
      <pre>{children}</pre>
    </>
  );
}

export function Lines({ label, lines }: { label: string; lines: string[] | undefined }): VNode | null {
  if (!lines?.length) return null;
  return (
    <>
      <h4>{label}</h4>
      <ul class="lines">
        {lines.map((line) => (
          <Words as="li" key={line} text={line} />
        ))}
      </ul>
    </>
  );
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86_400)} days`;
}

/** A hand-written time that is no date stays as it is. */
export function ago(time: string): string {
  const ms = Date.now() - Date.parse(time);
  if (Number.isNaN(ms)) return time;
  return ms < 60_000 ? "just now" : `${duration(ms)} ago`;
}
