/** Does `work` once for each `key`. The other arguments must follow from the key. */
export function remembering<Key extends object, Rest extends unknown[], Result>(
  work: (key: Key, ...rest: Rest) => Result,
): (key: Key, ...rest: Rest) => Result {
  const results = new WeakMap<Key, Result>();
  return (key, ...rest) => {
    if (!results.has(key)) results.set(key, work(key, ...rest));
    return results.get(key) as Result;
  };
}
