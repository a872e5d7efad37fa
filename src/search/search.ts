// Finds rows for the checks of one gate. It reads the gate's source for edits, sifts them kind by kind until each check
// has one that trips it alone, and then makes that mistake again for each other part of the check.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { asList, groupBy, pushTo, unique } from '../base/collections.js';
import type { Mutation } from '../mutate/change.js';
import type { Strategy, Trial } from '../strategies/strategy.js';
import type { Row } from '../table/model.js';
import { displacedCheck, reportedChecks } from '../verdict/coverage.js';
import { Catalogue, type Tree } from './edits/catalogue.js';
import { type Complaint, isAlone, linesIn, Listener, type Reaction, type Target } from './complaints.js';
import { type Edit, type Kind, KINDS } from './edits/edit.js';
import { isCalled, Ledger, type Miss, type Refusal, STRIKES } from './ledger.js';
import { likelierThan, nearestFirst } from './likelihood.js';
import type { GateKeys } from './naming.js';
import { openedFiles } from './opened.js';
import { inNewFiles, inScope, isNewPart, otherParts, scopesOf } from './parts.js';
import { type FoundRow, type Hit, Rows, type Setting } from './rows.js';
import { AT_ONCE, type Quest, Sieve } from './sieve.js';
import { checkSites, type Guard, readGuard, type Script, type Site } from './source/guard.js';

const POOLS_OF_A_KIND = 10;
/** The search gives up on the checks that are left after this many runs with no new row. */
const PATIENCE = 250;
/** The same, for the other parts of one check. */
const PATIENCE_FOR_PARTS = 30;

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
  /** The edits on which the gate failed without a word. They can have no row, as a crash looks the same. */
  silent: Pick<Edit, 'file' | 'why'>[];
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
  private readonly ledger: Ledger;
  private readonly edits: Edit[];
  /** For each check, the edit that tripped the fewest others with it. */
  private readonly broad = new Map<Target, Hit>();
  /** For each check, the edits of its rows. */
  private readonly parts = new Map<Target, Edit[]>();
  /** The files in which any added line fails the gate, with no message to tell one such failure from another. */
  private readonly pinned = new Set<string>();
  /** The items of a list are looked for in the same files, so only the first that a complaint prints is tried in each. */
  private readonly firstItems = new Map<Site, Site>();
  private readonly laterItems = new Set<Target>();
  private lastFind = 0;

  constructor(
    private readonly task: Task,
    private readonly guard: Guard,
    private readonly opened: Set<string> | undefined,
  ) {
    const { baseline, tree, rows } = task;
    this.listener = new Listener(guard, baseline, tree.files);
    this.catalogue = new Catalogue(guard, tree, opened);
    this.sieve = new Sieve(this.catalogue, this.listener);
    this.rows = new Rows({ ...task, guard, listener: this.listener, hasRows: rows.length > 0 });
    this.edits = this.catalogue.all();
    const known = [
      ...task.declared,
      ...this.listener.listed.filter((label) => !baseline.skipOf(label, true)),
      ...checkSites(guard),
      ...guard.sites.filter(({ role, clues }) => role === 'target' && clues.size > 0),
    ];
    this.ledger = new Ledger(guard, known, baseline.reader.gate.exempt, task.label);
  }

  wants(complaint: Complaint): boolean {
    return this.ledger.wants(complaint);
  }

  missed({ targets }: Complaint): void {
    this.ledger.strike(targets);
  }

  skips({ file }: Edit): boolean {
    return this.pinned.has(file);
  }

  isOver(): boolean {
    return this.task.isOutOfTime() || this.sieve.runs - this.lastFind > PATIENCE;
  }

  *take(edit: Edit, trial: Trial, reaction: Reaction): Strategy<void> {
    for (const complaint of reaction.complaints) {
      if (!this.wants(complaint) || this.skips(edit)) continue;
      const hit = { edit, trial, reaction, complaint, mutation: this.catalogue.mutationOf(edit)! };
      const target = complaint.targets.at(-1)!;
      if (!reaction.isRed) {
        const [reason, hint] = ['it complained, and the gate exited 0', 'have it set the exit code'];
        // Only a check that says it failed is sure to have meant it.
        this.refuse(hit, { verdict: 'unenforced', reason, hint }, complaint.label ? STRIKES : 2);
      } else if (isAlone(reaction)) {
        const likelier = likelierThan(edit, complaint, this.edits).filter((one) => this.catalogue.mutationOf(one));
        const quest = this.questFor(target, () => this.wants(complaint));
        for (const one of likelier.slice(0, 2)) if (this.wants(complaint)) yield* this.sieve.tryAgain([one], quest);
        if (this.wants(complaint)) yield* this.save(hit);
      } else {
        const best = this.broad.get(target)?.reaction.complaints.length ?? Infinity;
        if (reaction.complaints.length < best) this.broad.set(target, hit);
        this.missed(complaint);
      }
    }
  }

  *run(): Strategy<Searched> {
    const { task, sieve, ledger } = this;
    yield* this.tryOwnRows();
    const byKind = groupBy(this.edits, ({ kind }) => kind);
    for (const kind of Object.keys(KINDS) as Kind[]) {
      // Where the source does not tell the checks, only the gate can.
      if ((ledger.open.length === 0 && (ledger.known.length > 0 || task.rows.length > 0)) || this.isOver()) break;
      // A check that has only failed beside others may fail alone for another kind of edit.
      ledger.forgive(this.broad.keys());
      task.onStep(`trying edits of the kind "${kind}"`, sieve.runs);
      yield* sieve.siftAll(nearestFirst(byKind.get(kind) ?? [], ledger.open, this.guard), this, POOLS_OF_A_KIND);
    }
    for (const [target, edits] of this.parts) {
      task.onStep(`trying the other parts of ${ledger.nameOf(target)}`, sieve.runs);
      if (ledger.isAsked(target) || task.rows.length === 0) yield* this.complete(target, edits);
    }
    for (const hit of this.broad.values()) if (!ledger.isCovered(hit.complaint.targets)) yield* this.save(hit);
    const files = unique(this.edits.flatMap(({ file, step }) => (step.create ? [] : file)));
    return {
      ...{ ...this.found, misses: ledger.misses, runs: sieve.runs, isCutShort: task.isOutOfTime() },
      silent: [...groupBy(sieve.silent, ({ file }) => file).values()].map(([first]) => first!),
      tried: { edits: this.edits.length, files: files.length },
    };
  }

  private get found(): Found {
    const names = this.ledger.known.map((one) => this.ledger.nameOf(one));
    return { ...this.rows.found, opened: this.opened, names };
  }

  /** A check's line of success may be worded otherwise than its failure. */
  private targetsOf({ label, targets }: Complaint, trial: Trial): Target[] {
    const success = displacedCheck(this.task.baseline, trial, label);
    return success === undefined ? targets : [...targets, success];
  }

  private *save(hit: Hit): Strategy<void> {
    const { edit, complaint, trial } = hit;
    const alone = isAlone(hit.reaction);
    const isInTable = this.task.rows.some(({ row }) => isEditOf(row, edit));
    const saved = isInTable ? undefined : yield* this.rows.add(hit);
    if (saved && !('row' in saved)) return this.refuse(hit, saved, 2);
    this.ledger.cover(this.targetsOf(complaint, trial), true);
    if (alone) this.addPart(edit, complaint);
    this.lastFind = this.sieve.runs;
    if (saved) this.task.onRow(saved, this.found);
  }

  private addPart(edit: Edit, { targets, site, outer, label }: Complaint): void {
    if (outer && site && !this.firstItems.has(outer)) this.firstItems.set(outer, site);
    if (outer && site && this.firstItems.get(outer) !== site) this.laterItems.add(site);
    pushTo(this.parts, targets.at(-1)!, edit);
    if (edit.kind === 'touch' && !site && !label) this.pinned.add(edit.file);
  }

  private refuse(
    { complaint, edit, trial }: Hit,
    { verdict, reason, hint }: Omit<Refusal, 'file'>,
    strikes: number,
  ): void {
    this.ledger.refuse(this.targetsOf(complaint, trial), { verdict, reason, hint, file: edit.file });
    this.ledger.strike(complaint.targets, strikes);
  }

  /** Sees which checks the table's rows trip. A row that this search would write may still lack some of its parts. */
  private *tryOwnRows(): Strategy<void> {
    const { rows, baseline, isOutOfTime, onStep } = this.task;
    const labelsOf = (row: Row) => row.targets.get(baseline.reader.gate.name)!;
    for (const { row } of rows) this.ledger.cover(labelsOf(row), false);
    const runnable = rows.filter(({ mutation }) => mutation);
    for (let at = 0; at < runnable.length && !isOutOfTime(); at += AT_ONCE) {
      onStep('trying the rows that are there', this.sieve.runs);
      const batch = runnable.slice(at, at + AT_ONCE);
      const trials = yield batch.map(({ mutation }) => ({ mutations: [mutation!] }));
      for (const [index, { row }] of batch.entries()) {
        const edit = [...this.catalogue.of(row.files[0] ?? ''), ...this.edits].find((one) => isEditOf(row, one));
        const reaction = this.listener.hear(trials[index]!, asList(edit?.planted));
        const [complaints, alone] = [reaction.isRed ? reaction.complaints : [], isAlone(reaction)];
        const isOwn = (one: Target) =>
          alone || [...asList(row.says), ...labelsOf(row)].some((words) => isCalled(one, words));
        this.ledger.cover(complaints.flatMap((one) => this.targetsOf(one, trials[index]!)).filter(isOwn), alone);
        if (edit && row.why === edit.why && complaints[0] && alone) this.addPart(edit, complaints[0]);
      }
    }
  }

  /** Saves each edit that trips a check alone, or one other too if `mayTripAnother`, while `isNew` says that it adds something. */
  private questFor(target: Target, isNew: (edit: Edit) => boolean, mayTripAnother = false): Quest {
    const { sieve, catalogue, task } = this;
    const wants = ({ targets }: Complaint) => targets.includes(target);
    const save = (hit: Hit) => this.save(hit);
    const start = sieve.runs;
    return {
      wants,
      *take(edit, trial, reaction) {
        const complaint = reaction.complaints.find(({ targets }) => targets.at(-1) === target);
        const isNarrow = isAlone(reaction) || (mayTripAnother && reaction.complaints.length === 2);
        if (!complaint || !reaction.isRed || !isNarrow || !isNew(edit)) return;
        yield* save({ edit, trial, reaction, complaint, mutation: catalogue.mutationOf(edit)! });
      },
      missed() {},
      isOver: () => task.isOutOfTime() || sieve.runs > Math.max(start, this.lastFind) + PATIENCE_FOR_PARTS,
    };
  }

  /** Finds a row for each other alternative, item and folder of a check. `found` grows with each. */
  private *complete(target: Target, found: Edit[]): Strategy<void> {
    const { catalogue, sieve, guard, edits: all } = this;
    const [site, first] = [typeof target === 'string' ? undefined : target, found[0]!];
    const isNewMistake = (edit: Edit) => isNewPart(edit, found);
    const quest = this.questFor(target, isNewMistake);
    const { likely, possible } = otherParts(found, site, catalogue, all);
    yield* sieve.tryAgain(likely, quest);
    yield* sieve.siftAll(possible.filter(isNewMistake), quest, 3);
    // An item that cannot be broken alone, such as a required page that others link to, still needs its row.
    yield* sieve.tryAgain(likely, this.questFor(target, isNewMistake, true));
    if (this.laterItems.has(target)) return;

    const scopes = scopesOf(site, first, catalogue, guard);
    for (const scope of scopes) {
      const isBare = () => !found.some(({ file }) => scope.names!(file));
      for (const edit of isBare() ? inScope(scope, first, scopes, catalogue, all) : []) {
        if (isBare()) yield* sieve.tryAgain([edit], this.questFor(target, isBare));
      }
    }
    const isNewEnding = (edit: Edit) => !found.some(({ file }) => path.extname(file) === path.extname(edit.file));
    yield* sieve.tryAgain(
      inNewFiles(site, first, catalogue, guard).filter(isNewEnding),
      this.questFor(target, isNewEnding),
    );
  }
}

const isEditOf = ({ files, steps }: Row, { file, step }: Edit): boolean =>
  isDeepStrictEqual([files, steps], [[file], [step]]);

export function* search(task: Task): Strategy<Searched> {
  const guard = readGuard(task.scripts, reportedChecks(task.baseline), linesIn(task.baseline.trial));
  task.onStep('seeing which files the gate reads', 0);
  return yield* new Search(task, guard, yield* openedFiles(task.tree, guard)).run();
}
