import type { GitMode } from '../base/edit.js';
import type { Mutant } from '../mutate/plan.js';
import { FORMATS } from '../output/formats/index.js';
import type { Reader } from '../output/observation.js';
import type { RunOptions } from '../project/options.js';
import type { Gate, Row, Table, Variables } from '../table/model.js';
import type { Baseline } from '../verdict/baseline.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Session } from './session.js';
import { type Order, type Recorded, runTrial } from './trial.js';

/** A mutant as it is shown to one gate in one column. It has a result for each label. */
export interface Task {
  mutant: Mutant;
  lane: Lane;
  /** A control has one, which is null. */
  labels: (string | null)[];
  /** The place of its first result in the report. */
  slot: number;
}

const BASELINE_MS = 60 * 60 * 1000;
const LEAST_MS = 20_000;

async function readerOf(gate: Gate, rows: Row[]): Promise<Reader> {
  const labels = new Set(rows.flatMap((row) => row.targets.get(gate.name) ?? []));
  return { gate, format: await FORMATS[gate.format](), labels };
}

/** One gate in one column of its matrix, with its baseline and its tasks. */
export class Lane {
  readonly gate: Gate;
  tasks: Task[] = [];
  /** Where its baseline was green. */
  workspaces: Workspace[] = [];
  baseline?: Baseline;
  /** The longest that a baseline took. */
  baselineMs = 0;
  /** How many mutants each workspace has held. */
  readonly held = new Map<Workspace, number>();

  constructor(
    readonly session: Session,
    readonly reader: Reader,
    readonly column: Gate['columns'][number],
    readonly options: RunOptions,
  ) {
    this.gate = reader.gate;
  }

  static async all(session: Session, table: Table, gates: Gate[], options: RunOptions): Promise<Lane[]> {
    const readers = await Promise.all(gates.map((gate) => readerOf(gate, table.rows)));
    return readers.flatMap((reader) => reader.gate.columns.map((column) => new Lane(session, reader, column, options)));
  }

  /** For messages. */
  get title(): string {
    const gate = this.gate.name === 'gate' ? 'the gate' : `the gate "${this.gate.name}"`;
    return this.column.name === null ? gate : `${gate} in column "${this.column.name}"`;
  }

  /** The variables that commands beside the gate get too. */
  get env(): Variables {
    return { ...this.gate.env, ...this.column.env };
  }

  trialsOf(row?: Row): number {
    return this.options.trials ?? row?.trials ?? this.gate.trials;
  }

  gitOf(row: Row): GitMode {
    return row.git ?? this.gate.git ?? (this.session.setup.inPlace ? 'none' : 'commit');
  }

  /** With no mutants, this is a baseline. */
  run(workspace: Workspace, mutants: Mutant[], instead: Partial<Order> = {}): Promise<Recorded> {
    const seconds = this.options.timeout ?? this.gate.timeout;
    const byDefault = mutants.length === 0 ? BASELINE_MS : Math.max(LEAST_MS, 5 * this.baselineMs);
    this.held.set(workspace, (this.held.get(workspace) ?? 0) + mutants.length);
    return runTrial(this.session, workspace, {
      reader: this.reader,
      command: this.gate.run,
      env: this.column.env,
      timeoutMs: seconds === undefined ? byDefault : seconds * 1000,
      mutants,
      git: mutants[0] ? this.gitOf(mutants[0].row) : 'none',
      ...instead,
    });
  }

  /** Works through items in all of its workspaces at once, while `goOn` allows. */
  async spread<T>(
    items: T[],
    work: (item: T, workspace: Workspace) => Promise<void>,
    goOn: () => boolean,
  ): Promise<void> {
    let next = 0;
    const job = async (workspace: Workspace) => {
      while (next < items.length && goOn()) await work(items[next++]!, workspace);
    };
    await this.session.together(this.workspaces.map(job));
  }
}
