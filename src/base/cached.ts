/** Computes each key's value once. Further arguments are no part of the key. An object is not kept alive by its value. */
export function cached<T, K = string, More extends unknown[] = []>(
  compute: (key: K, ...more: More) => T,
): (key: K, ...more: More) => T {
  const [ofValues, ofObjects] = [new Map<K, T>(), new WeakMap() as Map<K, T>];
  return (key, ...more) => {
    const known = key instanceof Object ? ofObjects : ofValues;
    return known.get(key) ?? ((known.has(key) ? known : known.set(key, compute(key, ...more))).get(key) as T);
  };
}
