/** Forgiving access to a host's JSON, by dotted path. A missing or mistyped field reads as empty. */

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function field(value: unknown, path: string): unknown {
  return path
    .split(".")
    .reduce((parent, key) => (typeof parent === "object" && parent ? Reflect.get(parent, key) : undefined), value);
}

export function textAt(value: unknown, path: string): string {
  const found = field(value, path);
  return typeof found === "string" ? found : "";
}

/** The total of the counts at these paths. */
export function countAt(value: unknown, ...paths: string[]): number {
  return paths.reduce((total, path) => {
    const found = field(value, path);
    return typeof found === "number" && Number.isFinite(found) && found > 0 ? total + found : total;
  }, 0);
}

/** The items of a list, or the values of an object. */
export function itemsAt(value: unknown, path: string): unknown[] {
  const found = field(value, path);
  return typeof found === "object" && found ? Object.values(found) : [];
}
