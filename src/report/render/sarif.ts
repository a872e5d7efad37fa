// SARIF 2.1.0, with every property that GitHub's code scanning requires.
import path from 'node:path';
import { digest } from '../../base/bytes.js';
import { unique } from '../../base/collections.js';
import type { Place } from '../../base/paths.js';
import { VERSION } from '../../base/version.js';
import { shorten } from '../../base/words.js';
import { type FindingEntry, headingOf, type Page } from '../page.js';
import { toJson, visible } from '../text.js';
import { detailsOf, placeOf } from './plain.js';

/** GitHub rejects a file with more. */
const MOST_RESULTS = 25_000;

const MEANINGS: Record<string, string> = {
  survived: 'A check let a fault through',
  unenforced: 'A check can fail without blocking the change',
  uncovered: 'A check has no row that shows it can fail',
  blind: 'A tool does not catch a fault in some files',
  dead: 'A tool catches no fault',
  absent: 'The pipeline does not run a gate',
  reach: 'The change takes files out of a check',
  rule: 'The change turns a rule off or down',
  threshold: 'The change loosens a limit',
  test: 'A test no longer counts after the change',
  pipeline: 'A failure no longer blocks a pull request',
  row: 'The change weakens a row of the table',
  suppression: 'The change adds a comment that switches a rule off',
};

function locationOf({ file, line }: Place, root: string) {
  const uri = path.join(root, file).toWellFormed().split('/').map(encodeURIComponent).join('/');
  return { physicalLocation: { artifactLocation: { uri }, region: { startLine: line ?? 1 } } };
}

/** SARIF reads `[text](target)` in a message as a link. */
const messageOf = (text: string) => ({ text: visible(shorten(text, 4000)).replace(/\[([^[\]]*)\]\(/g, '\\[$1\\](') });

export function toSarif({ command, root, error, findings, notices, accepted }: Page): string {
  const ruleOf = (kind: string) => `${command}/${kind.replaceAll(' ', '-')}`;
  const seen = new Map<string, number>();
  /** It leaves out lines and counts, so that an alert stays the same one when the code around it changes. */
  const fingerprintOf = ({ finding: { kind, subject, gate, probe, id } }: FindingEntry, file: string) => {
    const hash = digest(JSON.stringify([kind, subject, gate, probe, command === 'compare' && id, file])).slice(0, 16);
    seen.set(hash, (seen.get(hash) ?? 0) + 1);
    return `${hash}:${seen.get(hash)}`;
  };
  const entries = [...findings, ...notices, ...accepted].slice(0, MOST_RESULTS);
  const results = entries.map((entry) => {
    const { kind, why } = entry.finding;
    // GitHub rejects a result that has no location.
    const place = placeOf(entry) ?? { file: '.', line: null };
    return {
      ruleId: ruleOf(kind),
      level: entry.tone === 'bad' ? 'error' : entry.tone === 'warn' ? 'warning' : 'note',
      message: messageOf(
        `${headingOf(entry)}\n${detailsOf({ ...entry, body: entry.body.filter(({ type }) => type !== 'path') })}`,
      ),
      locations: [locationOf(place, root)],
      partialFingerprints: { primaryLocationLineHash: fingerprintOf(entry, place.file) },
      ...(entry.tone === 'soft' && { suppressions: [{ kind: 'external', justification: why }] }),
    };
  });
  const rules = unique(entries.map(({ finding }) => finding.kind)).map((kind) => {
    const description = { text: MEANINGS[kind] ?? `A finding of the kind "${kind}"` };
    const help = { text: 'The message says what was seen, and gives the command that shows it again.' };
    return { id: ruleOf(kind), shortDescription: description, fullDescription: description, help };
  });
  const invocation = {
    executionSuccessful: error === null,
    ...(error !== null && { toolExecutionNotifications: [{ level: 'error', message: messageOf(error) }] }),
  };
  const run = {
    tool: { driver: { name: 'gate-mutate', semanticVersion: VERSION, rules } },
    // Each command and project has its own category, so that one upload does not close the alerts of another.
    automationDetails: { id: `${path.join('gate-mutate', command, root)}/` },
    invocations: [invocation],
    results,
  };
  return toJson({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] });
}
