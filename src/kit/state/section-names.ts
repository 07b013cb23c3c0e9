import type { Document } from "../markdown/document.ts";

/** The headings and labels that name each section, best first. The first is the one that we write. */
export const SECTION_NAMES = {
  goal: [
    ...["Goal", "Goals", "Objective", "Objectives", "Current objective", "Current goal", "Main goal", "Task goal"],
    ...["Primary goal", "Overall goal", "Project goal", "Main objective", "Mission"],
    ...["目标", "核心目标", "当前目标", "任务目标", "总目标", "目標", "目的"],
    ...["ゴール", "목표", "Цель", "Цели", "Текущая цель"],
    ...["Ziel", "Ziele", "Objetivo", "Objetivos", "Objectif", "Objectifs", "Obiettivo", "Doel", "Cel", "Мета"],
    ...["Hedef", "Amaç", "Tujuan", "Mục tiêu", "الهدف", "लक्ष्य", "উদ্দেশ্য", "เป้าหมาย", "מטרה", "هدف"],
  ],
  nextStep: [
    ...["Immediate Next Step", "Immediate next steps", "Immediate next action", "Next Step", "Next action"],
    ...["Resume here", "Next Steps", "Next actions", "Best next step", "Best next steps", "Next up", "Next"],
    ...["下一步", "立即下一步", "下一步行动", "下一步计划", "后续步骤", "次のステップ", "다음 단계"],
    ...["Следующий шаг", "Следующие шаги", "Nächster Schritt", "Nächste Schritte", "Siguiente paso", "Próximo paso"],
    ...["Próximos pasos", "Próximo passo", "Próximos passos", "Prochaine étape", "Prochaines étapes"],
  ],
  scope: ["Scope", "范围", "範圍", "范围界定", "Область", "Umfang", "Alcance", "Escopo"],
  phase: ["Current Phase", "Phase", "当前阶段", "阶段", "Текущий этап", "Этап"],
  progress: ["Progress", "Checklist", "Tasks", "Items", "Todo", "进度", "進度", "进展", "Прогресс", "Fortschritt"],
  blockers: [
    ...["Blockers", "Blocker", "Current blockers", "Open blockers", "Blocked", "Blocked by", "Blocking issues"],
    ...["阻塞", "阻塞项", "阻塞点", "阻碍", "当前阻塞", "ブロッカー", "Блокеры", "Bloqueos", "Bloqueios"],
  ],
  doNot: ["Do NOT", "Don't", "Don'ts", "Do not do", "禁止", "禁止事项", "不要", "不要做", "Не делать", "Нельзя"],
  deadEnds: ["Dead Ends", "Dead end", "Failed approaches", "What didn't work", "死胡同", "失败的尝试", "Тупики"],
  lastUpdated: ["Last Updated", "Last update", "Updated", "最后更新", "最近更新", "更新时间", "最終更新", "Обновлено"],
  fromTo: ["Handoff From / To", "From / To"],
  legend: [
    ...["Format", "Entry format", "Legend", "Status legend", "Status markers", "Markers", "Marker legend", "Template"],
    ...["Entry template", "Schema", "Легенда", "Формат"],
    ...["图例", "格式", "记录格式", "条目格式", "状态标记", "标记说明"],
  ],
  entries: ["Entries", "Log", "Records", "Decisions", "Evidence", "记录", "条目", "Записи"],
} as const satisfies Record<string, readonly string[]>;

export type SectionKind = keyof typeof SECTION_NAMES;

export interface SectionName {
  kind: SectionKind;
  /** 0 for the best name of its kind. */
  rank: number;
}

const BY_NAME = new Map<string, SectionName>(
  Object.entries(SECTION_NAMES).flatMap(([kind, names]) =>
    names.map((name, rank): [string, SectionName] => [squeeze(name), { kind: kind as SectionKind, rank }]),
  ),
);

const NEXT_STEP = [
  "\\bnext (?:\\S+ ){0,2}(?:step|action|task|move|priorit(?:y|ie)|thing|session|agent)s?\\b|\\bup next\\b|\\bnext up\\b",
  "\\b(?:what|where)\\b.{0,30}\\bnext\\W*$|^\\W*(?:to )?do (?:this )?next\\b|\\b(?:pick up|start|continue|resume) (?:from )?here\\b",
  "\\b(?:where|how) to (?:resume|continue|pick up)\\b|\\b(?:nächste|naechste|weitere)[rn]? (?:schritt|vorgehen)|als nächstes",
  "pr[oó]xim[oa]s? (?:pass?o|etapa|a[cç])|siguientes? (?:paso|acci)|pasos? siguiente|pasos a seguir|prochaines? (?:[ée]tape|action)",
  "[ée]tapes? suivante|prossim[oia] (?:pass|azion)|pass[oi] successiv|volgende stap|vervolgstap|(?:następn|kolejn|dalsz)[ye] krok",
  "nästa steg|næste skridt|neste steg|další krok|sonraki ad[ıi]m|langkah (?:selanjutnya|berikutnya)|bước (?:tiếp theo|kế tiếp)",
  "(?:следующ|дальнейш|наступн)\\S* (?:шаг|действ|крок)|что дальше|下一步|下一个?步骤|接下来|接下來|后续(?:步骤|工作|计划|行动)|後續步驟",
  "次の(?:ステップ|アクション|作業|手順|一手)|次にやる|ネクスト(?:ステップ|アクション)|다음 ?(?:단계|작업|할 ?일)",
  "الخطو(?:ة|ات) (?:التالية|القادمة)|अगल[ाे] (?:क़?दम|चरण)|পরবর্তী (?:ধাপ|পদক্ষেপ)|ขั้นตอน(?:ถัด|ต่อ)ไป|הצעד הבא|(?:گام|قدم) بعدی",
].join("|");
const GOAL = "^\\W*(?:[\\w']+ ){0,2}(?:goal|objective)s?(?: (?:of|for) .*)?\\W*$";
const NOT_CURRENT = /\b(?:non|not|no|old|previous|earlier|past|done|completed|superseded|stretch|future|later)\b/i;

/** A heading that has a name among other words. It counts only in a file that has no filled section of that kind. */
export function resemblesSection(title: string, kind: "goal" | "nextStep"): boolean {
  const words = title
    .slice(0, 200)
    .normalize("NFC")
    .toLowerCase()
    .replace(/[\s*_-]+/g, " ")
    .trim();
  return new RegExp(kind === "goal" ? GOAL : NEXT_STEP).test(words) && !NOT_CURRENT.test(words);
}

export function recogniseOwn(title: string, headings: Document["headings"]): SectionName | undefined {
  const isTitle = (name: string): boolean => (squeeze(name) || name) === (squeeze(title) || title);
  const kind = Object.keys(headings).find((key) => headings[key]?.some(isTitle));
  return kind ? { kind: kind as SectionKind, rank: -1 } : undefined;
}

/** Sees through numbering, emoji, emphasis, letter case, a bracketed suffix and a second language. */
export function recogniseSection(title: string): SectionName | undefined {
  if (title.length > 200) return undefined;
  const bare = title.replace(
    /^[^a-zA-Z\u00c0-\u1fff\u3040-\ud7af]*(?:(?:[一二三四五六七八九十]+|[IVX]+|[A-H])[、.)）]\s*)?/,
    "",
  );
  const whole = BY_NAME.get(squeeze(bare));
  if (whole) return whole;
  const [lead = ""] = bare.split(/[(（[【:：]| [-–—] /);
  for (const candidate of [lead, ...lead.split(/[/|｜·]|(?<=[a-z]) (?=[\u3040-\ud7af])/)]) {
    const name = BY_NAME.get(squeeze(candidate));
    if (name) return name;
  }
  return undefined;
}

function squeeze(title: string): string {
  // A Unicode class takes a millisecond to compile, so punctuation, symbols and emoji are given as ranges.
  return (/[^ -~]/.test(title) ? title.normalize("NFC") : title)
    .toLowerCase()
    .replace(/[^a-z\d\u00c0-\u1fff\u3040-\ud7af]+/g, "");
}

const LABEL =
  /^([^:：\r\n`\\[]{1,40}?)(?:\*\*|__)?\s?[:：](?:\*\*|__)?[ \t]*|^(?:\*\*|__)([^*\r\n]{1,40})(?:\*\*|__)[ \t]*$/;

/** A label in place of a heading: `Goal: …`, `**Goal:** …`, `**Goal**: …`, or `**Goal**` alone. */
export function recogniseLabel(line: string): (SectionName & { length: number }) | undefined {
  const match = LABEL.exec(line);
  const name = match && recogniseSection(match[1] ?? match[2] ?? "");
  return match && name ? { ...name, length: match[0].length } : undefined;
}
