import { asList, isRecord } from '../base/collections.js';
import { type Location, type Place, whyForbidden } from '../base/paths.js';
import { quote } from '../base/words.js';
import { type Command, definitionOf, type Gate, normalName } from './model.js';
import type { Complain, KeyPath } from './problems.js';
import type { GateDefinition } from './schema.js';

export interface Reading {
  location: Location;
  place: Place;
  complain: Complain;
}

export function checkPaths(at: KeyPath, files: string | string[] | undefined, reading: Reading): void {
  for (const file of asList(files).filter((entry) => !entry.startsWith('!'))) {
    const why = whyForbidden(reading.location, file);
    if (why) reading.complain(at, `${quote(file)} ${why}`);
  }
}

function checksOf({ checks, format }: GateDefinition, reading: Reading): Gate['checks'] {
  if (checks === undefined) return format === 'tap' || format === 'junit' ? false : 'reported';
  if (typeof checks !== 'object') return checks;
  const { files, pattern, run } = checks;
  checkPaths(['checks', 'files'], files, reading);
  if (files && pattern && !run) return { files: asList(files), pattern };
  if (run && !files && !pattern) return { run };
  reading.complain(['checks'], 'needs either both "files" and "pattern", or "run" alone');
  return false;
}

export function toGate(name: string, written: Command | GateDefinition, reading: Reading): Gate {
  const gate = (isRecord(written) ? written : { run: written }) as GateDefinition;
  const { format = 'text', red = 'exit' } = gate;
  if (gate.run === undefined) reading.complain(['run'], 'is missing; add it as text or a list');
  checkPaths(['cwd'], gate.cwd, reading);
  checkPaths(['reportFile'], gate.reportFile, reading);
  if (format === 'exit') {
    for (const key of ['fail', 'pass', 'skip', 'reportFile'] as const) {
      if (gate[key]) reading.complain([key], 'does not go with "format: exit", which reads no names; remove one');
    }
    if (red === 'output') reading.complain(['red'], 'cannot be "output" with "format: exit"; remove one');
  }
  const columns = Object.entries(gate.matrix ?? {}).map(([column, env]) => ({ name: column, env }));
  if (gate.matrix && columns.length === 0) reading.complain(['matrix'], 'has no column; add one or remove the key');
  const compile = (pattern?: string) => (pattern === undefined ? undefined : new RegExp(pattern));
  return {
    name,
    place: reading.place,
    definition: definitionOf(gate),
    run: gate.run ?? '',
    cwd: gate.cwd ?? '.',
    env: gate.env ?? {},
    format,
    reportFile: gate.reportFile,
    patterns: { failed: compile(gate.fail), passed: compile(gate.pass), skipped: compile(gate.skip) },
    red,
    checks: checksOf(gate, reading),
    exempt: Object.keys(gate.exempt ?? {}).map(normalName),
    timeout: gate.timeout,
    when: gate.when,
    git: gate.git,
    sources: gate.sources === undefined ? undefined : asList(gate.sources),
    focus: gate.focus,
    columns: gate.matrix ? columns : [{ name: null, env: {} }],
    trials: gate.trials ?? 1,
    advisory: gate.advisory ?? false,
    versions: gate.versions ?? {},
  };
}
