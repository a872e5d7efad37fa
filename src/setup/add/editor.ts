import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { toText } from '../../base/bytes.js';
import { ABSENT, ignoreErrno, UsageError } from '../../base/errors.js';
import { KnownFiles } from '../../git/known-files.js';
import type { StepDefinition } from '../../table/schema.js';
import { Scratch } from '../../workspace/scratch.js';
import { smallestEdit } from './smallest-edit.js';

/** Lets the user break a scratch copy of a file, and gives the steps that do the same. */
export async function stepsFromEditor(file: string, repoRoot: string): Promise<StepDefinition[]> {
  if (await new KnownFiles(repoRoot).isIgnored(file)) {
    throw new UsageError(
      `Git ignores ${path.relative(repoRoot, file)}, so it may hold secrets, and an edit would copy its lines into the table. ` +
        'Give the mutation with --append, --find and --with, or --delete.',
    );
  }
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const original = ignoreErrno(ABSENT, () => fs.readFileSync(file));
  const scratch = new Scratch(repoRoot);
  try {
    // Under its own name, so that the editor knows its language.
    const copy = path.join(fs.mkdtempSync(path.join(scratch.folder, 'edit-')), path.basename(file));
    fs.writeFileSync(copy, original ?? '');
    const { failed } = await execa('/bin/sh', ['-c', `${editor} "$1"`, 'sh', copy], {
      stdio: 'inherit',
      reject: false,
    });
    if (failed) throw new UsageError(`The editor (${editor}) failed. Set EDITOR, or give the mutation with flags.`);
    const edited = toText(fs.readFileSync(copy));
    if (original) return smallestEdit(toText(original), edited);
    return edited ? [{ create: edited }] : [];
  } finally {
    scratch.close();
  }
}
