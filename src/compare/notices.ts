// What a reviewer should know of a change although no trial shows a loss: new suppressions, and what could not be compared.
import path from 'node:path';
import { unique } from '../base/collections.js';
import { listed, quote, shorten } from '../base/words.js';
import { isLockFile, isProse } from '../files/kind.js';
import { languageOf } from '../files/language.js';
import { faultsOf, isSettingsOf, reads, toolFor } from '../tools/index.js';
import { suppressionsIn } from '../tools/suppressions.js';
import type { Change } from './change.js';
import type { Notice } from './loss.js';
import type { Side } from './side.js';

export function newSuppressions(head: Side, change: Change, read: (file: string) => string | undefined): Notice[] {
  const commands = unique(head.rules.map(({ tool }) => tool));
  // A suppression that was removed somewhere has only moved.
  const removed = change.hunks.flatMap((hunk) => hunk.removed);
  const hasMoved = (text: string) => {
    const at = removed.findIndex((line) => line.includes(text));
    return at !== -1 && removed.splice(at, 1).length > 0;
  };
  return [...change.files.values()].flatMap(({ file, hunks }) => {
    const language = isProse(file) ? undefined : languageOf(file, '');
    const tools = language
      ? unique(commands.filter((command) => reads([command], language)).flatMap((command) => toolFor(command) ?? []))
      : [];
    const isAdded = (line: number) => hunks.some((hunk) => line >= hunk.line && line < hunk.line + hunk.added.length);
    const found = tools.flatMap((tool) =>
      suppressionsIn(tool, read(file) ?? '').map((one) => ({ ...one, tool: tool.name })),
    );
    return [...new Map(found.map((one) => [one.line, one])).values()]
      .filter(({ line, text }) => isAdded(line) && !hasMoved(text))
      .map(({ tool, line, scope, rules, text }): Notice => {
        const what = rules.length > 0 ? listed(rules) : tool;
        const reason = `a new comment switches ${what} off for ${scope === 'file' ? 'the whole file' : 'a line'}: ${shorten(text, 120)}`;
        return { kind: 'suppression', subject: tool, reason, files: [file], place: { file, line } };
      });
  });
}

/** The packages that a tool's rules come from, and whose entries in a lock file or a manifest have changed. */
function changedPackages(versions: Record<string, string>, change: Change): string[] {
  const manifests = [...change.files.values()].filter(
    ({ file }) => isLockFile(file) || /^(package\.json|pyproject\.toml|requirements.*\.txt)$/.test(path.basename(file)),
  );
  const lines = manifests
    .flatMap(({ hunks }) => hunks.flatMap(({ added, removed }) => [...added, ...removed]))
    .filter((line) => /\d\.\d/.test(line));
  const words = new Set(lines.flatMap((line) => line.match(/(@[\w.-]+\/)?[a-z][\w.-]*?(?=-\d+\.\d|[^\w.-]|$)/g) ?? []));
  return Object.keys(versions).filter((name) => words.has(name));
}

/** `settings` are the changed files that say what the gate does. */
export function notCompared(base: Side, head: Side, change: Change, settings: string[]): Notice[] {
  const notice = (subject: string, reason: string, files: string[] = [], kind: Notice['kind'] = 'rule'): Notice => ({
    kind,
    subject,
    reason,
    files,
  });
  const notices = unique(head.rules.map(({ tool }) => tool)).flatMap((tool) => {
    const answers = [...base.rules, ...head.rules].filter((one) => one.tool === tool);
    const module = toolFor(tool);
    const isOwn = (file: string) => module && isSettingsOf({ ...module, sharedSettings: [], ignoreFiles: [] }, file);
    const mentionsIt = (file: string) =>
      module &&
      isSettingsOf(module, file) &&
      change.files
        .get(file)
        ?.hunks.some(({ added, removed }) => [...added, ...removed].some((line) => line.includes(tool)));
    const own = settings.filter((file) => isOwn(file) || mentionsIt(file));
    const error = answers.find((one) => one.error !== undefined)?.error;
    if (error !== undefined && settings.length > 0) {
      return notice(tool, `its rules could not be read, so they were not compared: ${shorten(error, 400)}`, own);
    }
    const hasRules =
      faultsOf([tool]).some((fault) => fault === 'lint' || fault === 'type') || faultsOf([tool]).length === 0;
    if (hasRules && own.length > 0 && answers.every(({ value }) => !value)) {
      return notice(tool, `its settings changed, and it cannot be asked for its rules, so they were not compared`, own);
    }
    const packages = unique(answers.flatMap(({ value }) => changedPackages(value?.versions ?? {}, change)));
    const reason = `the version of ${listed(packages)} changed. Both sides were measured with what is installed now, so rules that come from there were not compared`;
    return packages.length > 0 ? notice(tool, reason, settings.filter(isLockFile)) : [];
  });
  const replaced = unique(
    base.rules.flatMap(({ tool, value }) =>
      value?.sets.length && !head.rules.some((one) => one.tool === tool) ? tool : [],
    ),
  );
  const untested = unique(
    [...base.tests, ...head.tests].flatMap(({ tool, error }) =>
      error === undefined ? [] : `${quote(tool)}: ${shorten(error, 400)}`,
    ),
  );
  return [
    ...notices,
    ...replaced.map((tool) =>
      notice(tool, 'the gate no longer runs it, so its rules were not compared with those of any other tool'),
    ),
    ...untested.map((text) => notice('tests', `the tests that ran could not be read from ${text}`, [], 'test')),
  ];
}
