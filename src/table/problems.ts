import { UsageError } from '../base/errors.js';
import { type Place, showPlace } from '../base/paths.js';
import { count, indent } from '../base/words.js';

export type KeyPath = readonly PropertyKey[];

/** Records a problem at a key below the gate or row that is being read. */
export type Complain = (at: KeyPath, message: string, about?: 'key' | 'value') => void;

const MOST_SHOWN = 100;

/** Gathers what is wrong with a table, so that all of it is reported at once. */
export class Problems {
  private readonly found: { place: Place; message: string }[] = [];

  get size(): number {
    return this.found.length;
  }

  add(place: Place, message: string): void {
    this.found.push({ place, message });
  }

  throwIfAny(): void {
    if (this.size === 0) return;
    const lines = this.found
      .sort((a, b) => a.place.file.localeCompare(b.place.file) || (a.place.line ?? 0) - (b.place.line ?? 0))
      .slice(0, MOST_SHOWN)
      .map(({ place, message }) => `${showPlace(place)}: ${message}`);
    if (this.size > MOST_SHOWN) lines.push(`and ${this.size - MOST_SHOWN} more`);
    throw new UsageError(`The table has ${count(this.size, 'error')}:\n${indent(lines.join('\n'))}`);
  }
}
