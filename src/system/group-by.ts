/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Value, Key>(values: Iterable<Value>, keyOf: (value: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const value of values) {
    const key = keyOf(value);
    if (!groups.get(key)?.push(value)) groups.set(key, [value]);
  }
  return groups;
}

/** The values that are left when each of `others` takes out the first with its key. */
export function unpaired<Value>(values: Value[], others: Value[], keyOf: (value: Value) => string): Value[] {
  const left = groupBy(others, keyOf);
  return values.filter((value) => left.get(keyOf(value))?.pop() === undefined);
}
