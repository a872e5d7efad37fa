import path from 'node:path';
import type { Diagnostic } from '../output/diagnostic.js';
import type { Observation } from '../output/observation.js';

const MOST = 100_000;

/** A failing test names its own file, whichever file was broken, so it cannot be told from its echo. */
const keyOf = ({ check, place, text, kind }: Diagnostic): string | undefined =>
  !place || kind === 'test' ? undefined : `${check}\n${path.basename(place.file)}\n${text}`;

/** The failures that trials drew in the files that they broke. A gate that keeps its logs may print them again. */
export class Echoes {
  private readonly seen = new Set<string>();

  remember(failure: Diagnostic, trial: Observation): void {
    const key = keyOf(failure);
    if (key && this.seen.size < MOST && trial.isBroken(failure.place!.file)) this.seen.add(key);
  }

  /** Whether a failure repeats one of them, in a file that is whole in this trial. */
  repeats(failure: Diagnostic, trial: Observation): boolean {
    const key = keyOf(failure);
    return key !== undefined && this.seen.has(key) && !trial.isBroken(failure.place!.file);
  }
}
