const DETAIL = / \(|: | - /g;

/** Each label that a reported name matches, longest first: the name, and all that comes before a detail. */
export function stemsOf(name: string): string[] {
  // This runs for each marked line, and matchAll copies its pattern each time.
  if (name.search(DETAIL) === -1) return [name];
  const stems = Array.from(name.matchAll(DETAIL), ({ index }) => name.slice(0, index).trimEnd());
  return [name, ...stems.slice(0, 20).reverse()];
}

export const matches = (name: string, label: string): boolean =>
  name.startsWith(label) && stemsOf(name).includes(label);
