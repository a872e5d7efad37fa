/** Computes each key's value once. */
export function cached<T, K = string>(compute: (key: K) => T): (key: K) => T {
  const known = new Map<K, T>();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key) as T;
}
