import type { StructuredPatch } from 'diff';
import { isRecord } from '../base/collections.js';
import type { GitMode } from '../base/edit.js';
import type { Place } from '../base/paths.js';
import type { StepDefinition, StepFunction } from './schema.js';

export { normalName } from '../base/words.js';
export type Command = string | string[];
export type Variables = Record<string, string | null>;

export type Step = Omit<StepDefinition, 'patch'> & { patch?: StructuredPatch[]; call?: StepFunction };

/** A column of a gate's matrix. A gate without one has a single column with no name. */
export interface Column {
  name: string | null;
  env: Variables;
}

export interface Gate {
  name: string;
  place: Place;
  /** Equal for gates that are written alike. */
  definition: string;
  /** For a gate that comes from an `each`, its file. */
  file?: string;
  run: Command;
  cwd: string;
  env: Variables;
  /** `text`, another generic format, or one of a tool's `formats`. */
  format: string;
  reportFile?: string;
  patterns: { failed?: RegExp; passed?: RegExp; skipped?: RegExp };
  red: 'exit' | 'output';
  checks: 'reported' | false | { files: string[]; pattern: string } | { run: Command };
  exempt: string[];
  timeout?: number;
  when?: string;
  git?: GitMode;
  sources?: string[];
  focus?: Command;
  columns: Column[];
  trials: number;
  advisory: boolean;
  versions: Record<string, string>;
}

export interface Row {
  id: string;
  place: Place;
  /** Equal for rows that are written alike. */
  definition: string;
  /** Gate name → the labels that must fail there. A control has none. */
  targets: Map<string, string[]>;
  files: string[];
  steps: Step[];
  /** The patch files that it reads, relative to the project root. */
  patchFiles: string[];
  together: boolean;
  fast: boolean;
  says?: string;
  also: string[];
  control: boolean;
  gap?: string | Record<string, string>;
  git?: GitMode;
  when?: string;
  trials?: number;
  why?: string;
}

export interface Table {
  files: string[];
  gates: Map<string, Gate>;
  rows: Row[];
  exclude: string[];
  keep: string[];
  jobs?: number;
  inPlace?: boolean;
}

/** Its gates then depend on which files there are, and not on its text alone. */
export const hasFamily = ({ gates }: Table): boolean => [...gates.values()].some(({ file }) => file !== undefined);

export const labelsOf = (row: Row): string[] => [...row.targets.values()].flat();

/** A gate or row as text, the same whatever the order of its keys or the kind of its file. */
export function definitionOf(value: unknown): string {
  return JSON.stringify(value, (_key, inner: unknown) => {
    if (typeof inner === 'function' || typeof inner === 'bigint') return String(inner);
    return isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner;
  });
}
