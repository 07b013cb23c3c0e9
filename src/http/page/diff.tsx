import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type FilePatch, inReadingOrder } from "../../proof/tree/patch.ts";
import type { Tone } from "./parts.tsx";

const MOST_LINES = 2000;
const MOST_OPEN_FILES = 20;
const KIND_LABELS = { code: "", binary: "binary file", lockfile: "lockfile", state: "state file" };

export function Diff({ patch = "", isCut }: { patch: string | undefined; isCut?: boolean }): VNode | null {
  const files = useMemo(() => inReadingOrder(patch), [patch]);
  if (files.length === 0) return null;
  return (
    <>
      <h4>Diff</h4>
      {files.map((file, index) => (
        <FileDiff key={file.path} file={file} startsOpen={file.kind === "code" && index < MOST_OPEN_FILES} />
      ))}
      {isCut && <p class="warn">The diff is too long, and the rest is left out.</p>}
    </>
  );
}

function FileDiff({ file: { path, kind, text }, startsOpen }: { file: FilePatch; startsOpen: boolean }): VNode {
  const [isOpen, setOpen] = useState(startsOpen);
  const all = text.trimEnd().split("\n");
  const firstHunk = all.findIndex((line) => line.startsWith("@@"));
  const lines = kind === "binary" || firstHunk < 0 ? [] : all.slice(firstHunk);
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  const facts = [
    KIND_LABELS[kind],
    ...(text.match(/(?<=\n)(new(?= file)|deleted(?= file)|rename from .*|new mode \d+)/g) ?? []),
    lines.length > 0 && `+${count("+")} −${count("-")}`,
  ];
  const heading = (
    <span>
      <span class="path">{path}</span> <span class="facts">{facts.filter(Boolean).join(" · ")}</span>
    </span>
  );
  if (lines.length === 0) return <p class="file">{heading}</p>;
  return (
    <details class="file" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{heading}</summary>
      {isOpen && (
        <pre>
          {lines.slice(0, MOST_LINES).map((line, index) => (
            <span key={index} class={`line ${TONES[line.charAt(0)] ?? ""}`}>{`${line}\n`}</span>
          ))}
          {lines.length > MOST_LINES && `[… ${lines.length - MOST_LINES} more lines cut …]`}
        </pre>
      )}
    </details>
  );
}

const TONES: Record<string, Tone> = { "+": "good", "-": "bad", "@": "quiet", "\\": "quiet" };
