import type { Result } from './report.js';

export type RunEvent =
  /** Something that the user should know, such as what was left out and why. It is in the report too. */
  | { type: 'note'; text: string }
  /** What the run is busy with. */
  | { type: 'phase'; text: string }
  /** Counted in results. */
  | { type: 'progress'; done: number; total: number }
  /** Given in table order. A red closing baseline voids those that were given. */
  | { type: 'result'; result: Result };
