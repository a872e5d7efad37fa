import { isRecord } from '../base/collections.js';

/** A gate or row as text, the same whatever the order of its keys or the kind of its file. */
export function definitionOf(value: unknown): string {
  return JSON.stringify(value, (_key, inner: unknown) => {
    if (typeof inner === 'function' || typeof inner === 'bigint') return String(inner);
    return isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner;
  });
}
