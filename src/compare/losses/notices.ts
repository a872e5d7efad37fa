// What a reviewer should know of a change although no trial shows a loss: new suppressions, and what could not be compared.
import path from 'node:path';
import { groupBy, unique } from '../../base/collections.js';
import { listed, quote, shorten } from '../../base/words.js';
import { isLockFile, isProse } from '../../files/kind.js';
import { languageOf } from '../../files/language.js';
import { faultsOf, isSettingsOf, reads, toolFor } from '../../tools/index.js';
import { suppressionsIn } from '../../tools/suppressions.js';
import type { Change } from '../change/change.js';
import type { Notice } from './loss.js';
import type { Side } from '../sides/side.js';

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

/** Whether a changed file is the tool's own settings, or a shared one in which a changed line names the tool. */
function isAbout(command: string, file: string, change: Change): boolean {
  const tool = toolFor(command);
  if (!tool || !isSettingsOf(tool, file)) return false;
  const lines = change.files.get(file)?.hunks.flatMap(({ added, removed }) => [...added, ...removed]) ?? [];
  const program = command.replace(/ .*/, '');
  return tool.settings?.test(path.basename(file)) || lines.some((line) => line.includes(program));
}

/** Why the rules of one tool were not compared, or not all of them. `answers` are those of both sides. */
function rulesNotCompared(tool: string, answers: Side['rules'], change: Change, settings: string[]): Notice[] {
  const notice = (reason: string, files: string[]): Notice[] => [{ kind: 'rule', subject: tool, reason, files }];
  const own = settings.filter((file) => isAbout(tool, file, change));
  const error = answers.find((one) => one.error !== undefined)?.error;
  if (error !== undefined) {
    // A tool that a runner installs for itself is often not on the PATH, which matters only if its settings changed.
    const matters = answers.every(({ isIndirect }) => isIndirect) ? own.length > 0 : settings.length > 0;
    return matters ? notice(`its rules could not be read, so they were not compared: ${shorten(error, 400)}`, own) : [];
  }
  const faults = faultsOf([tool]);
  const hasRules = faults.length === 0 || faults.includes('lint') || faults.includes('type');
  if (hasRules && own.length > 0 && answers.every(({ value }) => !value)) {
    return notice('its settings changed, and it cannot be asked for its rules, so they were not compared', own);
  }
  const packages = unique(answers.flatMap(({ value }) => changedPackages(value?.versions ?? {}, change)));
  const reason = `the version of ${listed(packages)} changed. Both sides were measured with what is installed now, so rules that come from there were not compared`;
  return packages.length > 0 ? notice(reason, settings.filter(isLockFile)) : [];
}

/** `settings` are the changed files that say what the gate does. */
export function notCompared(base: Side, head: Side, change: Change, settings: string[]): Notice[] {
  const answers = groupBy([...base.rules, ...head.rules], ({ tool }) => tool);
  const inHead = new Set(head.rules.map(({ tool }) => tool));
  const ofRules = [...answers].flatMap(([tool, own]): Notice[] => {
    if (inHead.has(tool)) return rulesNotCompared(tool, own, change, settings);
    const reason = 'the gate no longer runs it, so its rules were not compared with those of any other tool';
    return own.some(({ value }) => value?.sets.length) ? [{ kind: 'rule', subject: tool, reason, files: [] }] : [];
  });
  const unread = [...base.tests, ...head.tests].flatMap(({ tool, error }) =>
    error === undefined ? [] : `the tests that ran could not be read from ${quote(tool)}: ${shorten(error, 400)}`,
  );
  return [
    ...ofRules,
    ...unique(unread).map((reason): Notice => ({ kind: 'test', subject: 'tests', reason, files: [] })),
  ];
}
