/** A function that works out its value for each text once. */
export function cached<T>(read: (key: string) => T): (key: string) => T {
  const values = new Map<string, T>();
  return (key) => (values.has(key) ? values : values.set(key, read(key))).get(key)!;
}
