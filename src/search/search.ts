// Finds rows for the checks of one gate. It reads the gate's source for edits, sifts them kind by kind until each check
// has one that trips it alone, and then makes that mistake again for each other part of the check.
import { isDeepStrictEqual } from 'node:util';
import { groupBy, pushTo, unique } from '../base/collections.js';
import type { Mutation } from '../mutate/change.js';
import type { Strategy, Trial } from '../strategies/strategy.js';
import type { Row } from '../table/model.js';
import type { Baseline } from '../verdict/baseline.js';
import { displacedCheck, reportedChecks } from '../verdict/coverage.js';
import { Catalogue, type Tree } from './edits/catalogue.js';
import { type Complaint, isAlone, linesIn, Listener, type Reaction, type Target } from './complaints.js';
import { type Edit, type Kind, KINDS } from './edits/edit.js';
import { checkSites, type Guard, readGuard, type Script } from './source/guard.js';
import { isCalled, type Miss, missesOf, nameOf } from './misses.js';
import type { GateKeys } from './naming.js';
import { openedFiles } from './opened.js';
import { inScope, isNewPart, otherParts, scopesOf } from './parts.js';
import { type FoundRow, type Hit, merged, Rows, type Setting } from './rows.js';
import { type Quest, Sieve } from './sieve.js';

const POOLS_OF_A_KIND = 10;
/** How often a check may fail with no row coming of it, before it is no longer followed up. */
const STRIKES = 6;
/** The search gives up on the checks that are left after this many runs with no new row. */
const PATIENCE = 250;

export interface Task extends Pick<Setting, 'baseline' | 'readerFor' | 'isFixed'> {
  scripts: Script[];
  tree: Tree;
  /** The gate's rows, each with one of its mutations. */
  rows: { row: Row; mutation?: Mutation }[];
  /** The checks that the gate's `checks` lists by name. */
  declared: string[];
  /** Only the check of this name or these words. */
  label?: string;
  isOutOfTime(): boolean;
  /** Is told of each new row, and of all that has been found so far. */
  onRow(row: FoundRow, found: Found): void;
  onStep(doing: string, runs: number): void;
}

export interface Found {
  rows: FoundRow[];
  keys: GateKeys;
  /** The names of the checks that are known from the start. */
  names?: string[];
  /** The files that the gate reads, if that could be told. */
  opened?: Set<string>;
}

export interface Searched extends Found {
  misses: Miss[];
  /** How many edits were at hand, in how many files. */
  tried: { edits: number; files: number };
  runs: number;
  isCutShort: boolean;
}

class Search implements Quest {
  private readonly listener: Listener;
  private readonly catalogue: Catalogue;
  private readonly sieve: Sieve;
  private readonly rows: Rows;
  private readonly edits: Edit[];
  /** The checks that are known before any is tripped. */
  private readonly known: Target[];
  /** Those that need no more than they have. */
  private readonly settled = new Set<Target>();
  /** Those that have a row, if only one that trips others too. */
  private readonly covered = new Set<Target>();
  private readonly strikes = new Map<Target, number>();
  private readonly refusals = new Map<Target, Miss['refusal']>();
  /** For each check, the edit that tripped the fewest others with it. */
  private readonly broad = new Map<Target, Hit>();
  /** For each check, the edits of its rows. */
  private readonly parts = new Map<Target, Edit[]>();
  private readonly names: string[];
  private lastFind = 0;

  constructor(
    private readonly task: Task,
    private readonly guard: Guard,
    private readonly opened: Set<string> | undefined,
  ) {
    const { baseline, tree, rows } = task;
    this.listener = new Listener(guard, baseline);
    this.catalogue = new Catalogue(guard, tree, opened);
    this.sieve = new Sieve(this.catalogue, this.listener);
    this.rows = new Rows({ ...task, guard, listener: this.listener, hasRows: rows.length > 0 });
    this.edits = this.catalogue.all();
    const listed = baseline.reader.gate.format === 'exit' ? [] : reportedChecks(baseline);
    this.known = [
      ...task.declared,
      ...listed.filter((label) => !baseline.skipOf(label, true)),
      ...checkSites(guard),
    ].filter((one) => this.isAsked(one));
    this.names = this.known.map((one) => nameOf(one, guard));
  }

  wants({ targets }: Complaint): boolean {
    const isOpen = (one: Target) => !this.settled.has(one) && (this.strikes.get(one) ?? 0) < STRIKES;
    return (
      targets.some((one) => this.isAsked(one)) && !targets.some((one) => this.isExempt(one)) && targets.some(isOpen)
    );
  }

  missed({ targets }: Complaint, strikes = 1): void {
    for (const one of targets) this.strikes.set(one, (this.strikes.get(one) ?? 0) + strikes);
  }

  isOver(): boolean {
    return this.task.isOutOfTime() || this.sieve.runs - this.lastFind > PATIENCE;
  }

  *take(edit: Edit, trial: Trial, reaction: Reaction): Strategy<void> {
    for (const one of reaction.complaints) {
      if (!this.wants(one)) continue;
      const hit = this.hitOf(edit, trial, reaction, one);
      const [target] = hit.complaint.targets.slice(-1) as [Target];
      if (!reaction.isRed) {
        this.refuse(hit, {
          verdict: 'unenforced',
          reason: 'it complained, and the gate exited 0',
          hint: 'have it set the exit code',
        });
        // Only a check that says it failed is sure to have meant it.
        this.missed(one, one.label ? STRIKES : 2);
      } else if (isAlone(reaction)) yield* this.save(hit, true);
      else {
        const best = this.broad.get(target)?.reaction.complaints.length ?? Infinity;
        if (reaction.complaints.length < best) this.broad.set(target, hit);
        this.missed(one);
      }
    }
  }

  *run(): Strategy<Searched> {
    const { task, sieve } = this;
    yield* this.tryOwnRows();
    const byKind = groupBy(this.edits, ({ kind }) => kind);
    for (const kind of Object.keys(KINDS) as Kind[]) {
      const open = this.known.filter((one) => !this.settled.has(one) && !this.isExempt(one));
      // Where the source does not tell the checks, only the gate can.
      if ((open.length === 0 && (this.known.length > 0 || task.rows.length > 0)) || this.isOver()) break;
      // A check that has only failed beside others may fail alone for another kind of edit.
      for (const target of this.broad.keys()) {
        this.strikes.set(target, Math.min(this.strikes.get(target) ?? 0, STRIKES - 1));
      }
      const sites = open.flatMap((one) =>
        typeof one === 'string' ? this.guard.sites.filter(({ pieces }) => pieces[0] === one) : one,
      );
      const nearness = ({ clues, file }: Edit) =>
        Math.max(
          0,
          ...sites.map(
            (site) =>
              2 * +clues.some((clue) => site.clues.has(clue)) + +[...site.clues].some(({ names }) => names?.(file)),
          ),
        );
      const edits = (byKind.get(kind) ?? []).map((edit) => ({ edit, nearness: nearness(edit) }));
      task.onStep(`trying edits of the kind "${kind}"`, sieve.runs);
      yield* sieve.siftAll(
        edits.sort((a, b) => b.nearness - a.nearness).map(({ edit }) => edit),
        this,
        POOLS_OF_A_KIND,
      );
    }
    for (const [target, edits] of this.parts) {
      task.onStep(`trying the other parts of ${nameOf(target, this.guard)}`, sieve.runs);
      yield* this.complete(target, edits);
    }
    for (const hit of this.broad.values()) {
      if (!hit.complaint.targets.every((one) => this.covered.has(one))) yield* this.save(hit, false);
    }
    const tried = {
      edits: this.edits.length,
      files: unique(this.edits.flatMap(({ file, step }) => (step.create ? [] : file))).length,
    };
    return {
      ...this.found,
      misses: missesOf(this.guard, this.known, this.covered, this.refusals, (one) => this.isExempt(one)),
      tried,
      runs: sieve.runs,
      isCutShort: task.isOutOfTime(),
    };
  }

  private get found(): Found {
    return { ...this.rows.found, opened: this.opened, names: this.names };
  }

  private hitOf(edit: Edit, trial: Trial, reaction: Reaction, about: Complaint): Hit {
    return { edit, trial, reaction, mutation: this.catalogue.mutationOf(edit)!, complaint: merged(reaction, about) };
  }

  /** A check's line of success may be worded otherwise than its failure. */
  private targetsOf({ label, targets }: Complaint, trial: Trial): Target[] {
    const success = displacedCheck(this.task.baseline, trial, label);
    return success === undefined ? targets : [...targets, success];
  }

  private *save(hit: Hit, alone: boolean): Strategy<boolean> {
    const saved = yield* this.rows.add(hit, alone);
    if (!('row' in saved)) {
      this.refuse(hit, saved);
      this.missed(hit.complaint, 2);
      return false;
    }
    for (const one of this.targetsOf(hit.complaint, hit.trial)) {
      [this.settled, this.covered].forEach((set) => set.add(one));
    }
    if (alone) pushTo(this.parts, hit.complaint.targets.at(-1)!, hit.edit);
    this.lastFind = this.sieve.runs;
    this.task.onRow(saved, this.found);
    return true;
  }

  private refuse(
    { complaint, edit, trial }: Hit,
    { verdict, reason, hint }: Omit<NonNullable<Miss['refusal']>, 'file'>,
  ): void {
    for (const one of this.targetsOf(complaint, trial)) {
      if (!this.refusals.has(one)) this.refusals.set(one, { verdict, reason, hint, file: edit.file });
    }
  }

  /** Sees which checks the table's rows trip. A row that this search would write may still lack some of its parts. */
  private *tryOwnRows(): Strategy<void> {
    const { rows, baseline, isOutOfTime, onStep } = this.task;
    for (let at = 0; at < rows.length && !isOutOfTime(); at += 4) {
      onStep('trying the rows that are there', this.sieve.runs);
      const batch = rows.slice(at, at + 4);
      for (const { row } of batch) {
        for (const label of row.targets.get(baseline.reader.gate.name)!) this.covered.add(label);
      }
      const runnable = batch.filter(({ mutation }) => mutation);
      const trials = yield runnable.map(({ mutation }) => ({ mutations: [mutation!] }));
      for (const [index, { row }] of runnable.entries()) {
        const reaction = this.listener.hear(trials[index]!, []);
        const targets = reaction.isRed ? reaction.complaints.flatMap((one) => this.targetsOf(one, trials[index]!)) : [];
        const isOwn = (one: Target) =>
          isAlone(reaction) ||
          [row.says, ...row.targets.get(baseline.reader.gate.name)!].some((words) => words && isCalled(one, words));
        for (const one of targets.filter(isOwn)) {
          (isAlone(reaction) ? [this.settled, this.covered] : [this.covered]).forEach((set) => set.add(one));
        }
        const edit = [...this.catalogue.of(row.files[0] ?? ''), ...this.edits].find(({ file, step }) =>
          isDeepStrictEqual([row.files, row.steps], [[file], [step]]),
        );
        if (edit && row.why === edit.why && reaction.isRed && reaction.complaints[0] && isAlone(reaction)) {
          pushTo(this.parts, merged(reaction, reaction.complaints[0]).targets.at(-1)!, edit);
        }
      }
    }
  }

  /** Finds a row for each other alternative, item and folder of a check. `found` grows with each. */
  private *complete(target: Target, found: Edit[]): Strategy<void> {
    if (!this.isAsked(target) && this.task.rows.length > 0) return;
    const { catalogue, sieve, edits: all } = this;
    const site = typeof target === 'string' ? undefined : target;
    const questFor = (isNew: (edit: Edit) => boolean): Quest => {
      const wants = ({ targets }: Complaint) => targets.includes(target);
      const take = (edit: Edit, trial: Trial, reaction: Reaction) => {
        const own = reaction.isRed && isAlone(reaction) && isNew(edit) && reaction.complaints.find(wants);
        const hit = own && this.hitOf(edit, trial, reaction, own);
        return hit && hit.complaint.targets.at(-1) === target ? this.save(hit, true) : undefined;
      };
      const giveUpAt = sieve.runs + 30;
      return {
        wants,
        *take(...tried) {
          yield* take(...tried) ?? [];
        },
        missed() {},
        isOver: () => this.task.isOutOfTime() || sieve.runs > Math.max(giveUpAt, this.lastFind + 30),
      };
    };
    const isNewMistake = (edit: Edit) => isNewPart(edit, found);
    const quest = questFor(isNewMistake);
    const { likely, possible } = otherParts(found, site, catalogue, all);
    yield* sieve.tryAgain(likely, quest);
    yield* sieve.siftAll(possible.filter(isNewMistake), quest, 3);

    const scopes = scopesOf(site, found[0]!, catalogue, this.guard);
    for (const scope of scopes) {
      const isBare = () => !found.some(({ file }) => scope.names!(file));
      for (const edit of isBare() ? inScope(scope, found[0]!, scopes, catalogue, all) : []) {
        if (isBare()) yield* sieve.tryAgain([edit], questFor(isBare));
      }
    }
  }

  private isAsked(target: Target): boolean {
    return this.task.label === undefined || isCalled(target, this.task.label);
  }

  private isExempt(target: Target): boolean {
    return this.task.baseline.reader.gate.exempt.some((name) =>
      typeof target === 'string' ? target === name : isCalled(target, name),
    );
  }
}

const usualOf = (baseline: Baseline): [string[], string[]] => [reportedChecks(baseline), linesIn(baseline.trial)];

export function* search(task: Task): Strategy<Searched> {
  const guard = readGuard(task.scripts, ...usualOf(task.baseline));
  task.onStep('seeing which files the gate reads', 0);
  return yield* new Search(task, guard, yield* openedFiles(task.tree, guard)).run();
}
