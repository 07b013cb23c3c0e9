/** Runs `read` once for each object, and forgets the result with the object. */
export function oncePer<Key extends object, Result>(read: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => {
    if (!results.has(key)) results.set(key, read(key));
    return results.get(key) as Result;
  };
}
