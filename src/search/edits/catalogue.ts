// The edits that the search may try on a tree. Each becomes a mutation here, and only if the safety module allows it.
import path from 'node:path';
import { toBytes } from '../../base/bytes.js';
import { asList, groupBy, pushTo, unique } from '../../base/collections.js';
import type { FileState } from '../../base/edit.js';
import { ancestors } from '../../base/paths.js';
import { hasTestName, isExecutable, isFixture, isLockFile, isProse, isVendored } from '../../files/kind.js';
import { type Mutation, toChange } from '../../mutate/change.js';
import { json } from '../../mutate/json-syntax.js';
import { editIn } from '../../mutate/pointer.js';
import { replaceIn } from '../../mutate/replace.js';
import { insert } from '../../mutate/steps.js';
import { Unapplied, withinTime } from '../../mutate/unapplied.js';
import { TABLE_FOLDER } from '../../table/find.js';
import type { StepDefinition } from '../../table/schema.js';
import { type Edit, mistakeOf, type Proposal, shown, type Subject, textOf } from './edit.js';
import { besideLink, creations, deletion, siblings } from './file-edits.js';
import { type Clue, type Guard, pathIn } from '../source/guard.js';
import { keyEdits } from './key-edits.js';
import { isManifest } from '../safety/manifests.js';
import { Safety } from '../safety/safety.js';
import { captures, growth, lineEdits, numbers, plantables, plants, removals, wholeFile } from './text-edits.js';

/** The project's files. Paths are relative to its root. */
export interface Tree {
  /** Sorted, and without those that git ignores. */
  files: string[];
  /** Gives null for a path that is free, and nothing for one that is neither that nor a small file of the list. */
  read(file: string): FileState | null | undefined;
  /** Whether the user wants rows for a path. */
  isWanted(file: string): boolean;
  /** The way from the repository's root to the project's. */
  root: string;
}

/** How many files of one folder and kind are looked into, for an edit that the first of them does not offer. */
const MOST_ALIKE = 6;
const MOST_GROUPS = 80;

/** A row lasts longest in a file near the top that is not hidden, and is no test or fixture. */
const rankOf = (file: string): number =>
  file.split('/').length +
  (hasTestName(file) || isFixture(file) ? 20 : 0) +
  (/(^|\/)\./.test(file) ? 3 : 0) +
  (isProse(file) ? 0 : 0.5);

const byDepth = (a: string, b: string): number => rankOf(a) - rankOf(b) || (a < b ? -1 : 1);

function textAfter(step: StepDefinition, text: string, file: string): string {
  if (step.append !== undefined) return insert(text, step.append, 'end');
  if (step.prepend !== undefined) return insert(text, step.prepend, 'start');
  if (step.replace) return replaceIn(text, step.replace, file);
  const [pointer, value] = Object.entries(step.set ?? {})[0] ?? asList(step.unset);
  return pointer === undefined ? (step.write ?? step.create ?? text) : editIn(json, text, file, pointer, value);
}

function stateAfter({ step, file, padding }: Edit, before: FileState | null): FileState | null {
  if (step.delete) return null;
  const mode = step.chmod ? parseInt(step.chmod, 8) : (before?.mode ?? 0o644);
  const text = padding ? textOf(before) + padding() : textAfter(step, textOf(before), file);
  return { kind: 'file', mode, content: toBytes(text) };
}

function isJson(state: FileState | null): boolean {
  try {
    return json.parse(textOf(state)) !== undefined;
  } catch {
    return false;
  }
}

export class Catalogue {
  /** The clues that name a file or a folder that is there. */
  readonly scopes: Clue[];
  private readonly safety: Safety;
  private readonly texts: [string, Clue[]][];
  private readonly byWord = new Map<string, Clue[]>();
  private readonly names: Set<string>;
  private readonly edits = new Map<string, Edit[]>();
  private readonly mutations = new Map<Edit, Mutation | undefined>();
  /** The files that the gate opens, lists or names, those that it treats alike together. */
  private readonly groups: string[][];

  /** `opened` are the files that the gate was seen to read. Without them, any may be. */
  constructor(
    private readonly guard: Guard,
    private readonly tree: Tree,
    private readonly opened = new Set(tree.files),
  ) {
    const code = [...opened].map((file) => ({ file, text: this.contentOf(file) }));
    this.safety = new Safety(
      guard.scripts.map(({ text }) => text),
      code.filter(({ file, text }) => isExecutable(file, text)),
    );
    this.texts = plantables(guard.clues);
    this.scopes = guard.clues.filter(({ names }) => names && tree.files.some(names));
    this.names = new Set(
      tree.files.flatMap((file) => [
        file,
        path.basename(file),
        ...asList(/[^/]*[-_][^/]*(?=\/[^/]*$)/.exec(file)?.[0]),
      ]),
    );
    for (const clue of guard.clues) {
      const words = clue.kind === 'number' ? [] : (clue.text.replace(/\0\w*\0/g, ' ').match(/[\w-]{2,}/g) ?? []);
      for (const word of unique([clue.text, ...(words.length <= 4 ? words : [])])) pushTo(this.byWord, word, clue);
    }
    const distinct = [...groupBy(this.scopes, ({ text }) => pathIn(text)).values()].map(([first]) => first!);
    const kindOf = (file: string) =>
      [
        path.extname(file),
        opened.has(file),
        file.includes('/') ? file.split('/')[0] : opened.size < 60 && file,
        ...distinct.map(({ names }) => +names!(file)),
      ].join();
    const isInReach = (file: string) => opened.has(file) || distinct.some(({ names }) => names!(file));
    const files = tree.files.filter(
      (file) => !file.startsWith(`${TABLE_FOLDER}/`) && !isVendored(file) && tree.isWanted(file) && isInReach(file),
    );
    const weight = ([file = '']: string[]) =>
      4 * +opened.has(file) + Math.min(3, distinct.filter(({ names }) => names!(file)).length);
    const groups = [...groupBy(files.sort(byDepth), kindOf).values()];
    const kept = new Set(groups.toSorted((a, b) => weight(b) - weight(a)).slice(0, MOST_GROUPS + distinct.length));
    this.groups = groups.filter((group) => kept.has(group));
  }

  /** Every edit, each made in one file of those that the gate treats alike. */
  all(): Edit[] {
    const ofGroups = this.groups.flatMap((files) => {
      const edits = files
        .slice(0, MOST_ALIKE)
        .flatMap((file, index) =>
          this.of(file).filter(({ clues, planted }) => index === 0 || (clues.length > 0 && planted === undefined)),
        );
      return [
        ...groupBy(edits, (edit) =>
          edit.kind === 'delete' && edit.clues.length < 2
            ? ''
            : edit.kind + mistakeOf(edit) + (edit.limit?.[0]?.text ?? ''),
        ).values(),
      ].map(([first]) => first!);
    });
    const edits = [...ofGroups, ...creations(this.guard.clues, this.tree.files, (clue) => this.foldersNear(clue))];
    return [...groupBy(edits, ({ file, step }) => file + JSON.stringify(step)).values()].map(([first]) => first!);
  }

  /** The edits of a file, and the new files that are like it. */
  of(file: string): Edit[] {
    if (!this.edits.has(file)) {
      this.edits.set(
        file,
        Array.from(this.propose(file), (one) => ({ file, clues: [], ...one })),
      );
    }
    return this.edits.get(file)!;
  }

  /** One file for each kind that a scope holds. */
  filesIn({ names }: Clue): string[] {
    return this.groups.flatMap((files) => files.find((file) => names!(file)) ?? []);
  }

  /** An edit's text in a new file beside its own, with an ending that the gate names and no file has yet. */
  withEnding(edit: Edit, ending: string): Edit[] {
    const file = path.join(path.dirname(edit.file), `stray${ending}`);
    const [create] = edit.planted === undefined ? [] : this.safety.additions(file, null, edit.planted);
    const why = `Adds a new ${ending} file with ${shown(edit.planted ?? '')}.`;
    return create === undefined ? [] : [{ ...edit, file, step: { create }, why }];
  }

  /** Gives nothing for an edit that is not allowed, or that cannot be made. */
  mutationOf(edit: Edit): Mutation | undefined {
    if (!this.mutations.has(edit)) this.mutations.set(edit, this.make(edit));
    return this.mutations.get(edit);
  }

  private make(edit: Edit): Mutation | undefined {
    const { file, step, planted } = edit;
    const before = this.tree.read(file);
    if (before === undefined || (before === null) !== (step.create !== undefined) || !this.tree.isWanted(file)) {
      return undefined;
    }
    try {
      const after = stateAfter(edit, before);
      // Broken JSON stops a gate before it gets to its check.
      if (step.replace && file.endsWith('.json') && isJson(before) && !isJson(after)) return undefined;
      const isSame = after && before && after.mode === before.mode && after.content.equals(before.content);
      if (isSame || !this.safety.allows({ file, before, after, planted })) return undefined;
      return { changes: [toChange({ path: path.join(this.tree.root, file), before, after })], env: {}, hide: [] };
    } catch (error) {
      if (error instanceof Unapplied) return undefined;
      throw error;
    }
  }

  private contentOf(file: string): string {
    const state = this.tree.read(file);
    return state?.kind === 'file' ? textOf(state) : '';
  }

  private *propose(file: string): Generator<Proposal> {
    const { clues, scripts } = this.guard;
    const state = this.tree.read(file);
    // The script that the gate starts with is not what it guards.
    if (!state || file === scripts.find((one) => one.file)?.file) return;
    const text = this.contentOf(file).replaceAll('\r\n', '\n');
    yield deletion(file, clues, text);
    if (state.kind === 'link') return yield besideLink(file);
    const isData = this.safety.isData(file, state);
    const subject: Subject = {
      ...{ file, text, isData, cluesFor: (word) => this.byWord.get(word) ?? [] },
      additions: (planted) => this.safety.additions(file, state, planted),
    };
    yield* siblings(subject);
    const isText = !text.includes('\0') && !isLockFile(file);
    // A gate can learn a file's size without opening it.
    const mayNotice = ({ kind }: Proposal) =>
      kind === 'chmod' ? state.mode & 0o100 : this.opened.has(file) || kind === 'empty' || kind === 'grow in bytes';
    yield* [...wholeFile(subject), ...(isText ? growth(subject, clues) : [])].filter(mayNotice);
    if (!this.opened.has(file) || !isText) return;
    yield* plants(subject, this.texts, clues);
    if (isData || isManifest(file) || /\.jsonc?$/.test(file)) yield* keyEdits(subject, clues, this.texts);
    if (!isData) return;
    if (!/\.jsonc?$/.test(file)) {
      yield* numbers(subject);
      const isName = (word: string) =>
        /[./_-]/.test(word) && (this.names.has(word) || this.names.has(path.basename(word)));
      yield* lineEdits(subject, isName);
    }
    try {
      yield* withinTime('a pattern of the gate', () => [
        ...(/\.jsonc?$/.test(file) ? [] : captures(subject, clues)),
        ...removals(subject, clues),
      ]);
    } catch (error) {
      if (!(error instanceof Unapplied)) throw error;
    }
  }

  /** The folders that are named by the checks that a clue belongs to. */
  private foldersNear(clue: Clue): string[] {
    const near = this.guard.sites.filter(({ clues }) => clues.has(clue)).flatMap(({ clues }) => [...clues]);
    const folders = this.scopes
      .filter((scope) => near.includes(scope))
      .flatMap((scope) => {
        const [file] = this.filesIn(scope);
        const folder = file && [...ancestors(path.dirname(file))].findLast((one) => one !== '.' && scope.names!(one));
        return folder ? [folder] : [];
      });
    return unique(folders).slice(0, 4);
  }
}
