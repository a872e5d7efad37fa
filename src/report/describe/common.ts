// What the pages of all commands say alike.
import { EXIT } from '../../base/errors.js';
import { showPlace } from '../../base/paths.js';
import { VERSION } from '../../base/version.js';
import { count, listed } from '../../base/words.js';
import type { Finding, Findings } from '../../results/finding.js';
import type { Report } from '../../results/report.js';
import { filesInBrief } from '../folders.js';
import { type Block, type Entry, type Field, type FindingEntry, headingOf, type Page, type TestCase } from '../page.js';
import { duration } from '../text.js';

type AnyReport = Pick<Report, 'exitCode' | 'error' | 'notes' | 'findings'> &
  Partial<Findings & Pick<Report, 'instrument' | 'durationMs'>>;

/** A field, or none if there is no text for it. */
export const field = (label: string, text: string | false | null | undefined, type: Field['type'] = 'text'): Field[] =>
  text ? [{ type, label, text }] : [];

/** The list of a finding's files, where its heading does not name each. */
export const manyFiles = (files: string[]): Block[] => (files.length > 3 ? [{ type: 'files', files }] : []);

/** `evidence` stands between the place and the hint. */
export function entryOf(finding: Finding, evidence: Block[] = []): FindingEntry {
  const { kind, subject, reason, files, tests = [], place, hint, why, witness, reproduce, advisory } = finding;
  const body = [
    ...manyFiles(files),
    ...field('tests', listed(tests, 10)),
    ...field('at', place && showPlace(place)),
    ...field('accepted because', why),
    ...evidence,
    ...field('the gate rejected this patch before the change, and accepts it now', witness, 'diff'),
    ...field('hint', hint),
    ...field('reproduce', reproduce, 'command'),
  ];
  const remark = [filesInBrief(files), advisory && 'advisory'].filter(Boolean).join('; ');
  return { tone: advisory ? 'warn' : 'bad', kind, title: subject, remark, reason, body, finding };
}

export function caseOf(entry: FindingEntry, suite: string): TestCase {
  const { kind, reason } = entry.finding;
  const [outcome, lead] = entry.tone === 'bad' ? (['failure', ''] as const) : (['skipped', 'does not fail, '] as const);
  const details = [...field('', reason), ...entry.body];
  return { suite, name: headingOf(entry), outcome, kind, message: `${lead}${kind}: ${reason}`, details };
}

/** A line of a list, for what is no finding. */
export function lineOf(tone: Entry['tone'], kind: string, title: string, remark = '', body: Block[] = []): Entry {
  return { tone, kind, title, remark, body };
}

export const toolsOf = ({ instrument }: AnyReport): string[] =>
  Object.values(instrument?.tools ?? {}).flatMap((tools) =>
    Object.entries(tools).map(([tool, version]) => `${tool} ${version.split('\n')[0]}`),
  );

function originOf({ instrument }: AnyReport): string {
  const { repository, root, commit, date, command } = instrument ?? {};
  const project = repository && [repository, root].filter(Boolean).join('/');
  const minute = date?.replace(/T(\d\d:\d\d)[\d:.]*Z$/, ' $1 UTC');
  return [project, commit && `commit ${commit.slice(0, 10)}`, minute, command].filter(Boolean).join(' · ');
}

/** What a command says if it has no finding and no error: a few words, and what keeps them from being all good. */
export type Pass = [words: string, ...reservations: (string | false)[]];

function headlineOf({ exitCode, error, ...found }: AnyReport, pass: Pass): Pick<Page, 'headline' | 'tone'> {
  const advisory = found.findings.filter((finding) => finding.advisory).length;
  const binding = found.findings.length - advisory;
  const findings = count(binding, 'finding');
  const bad = (headline: string) => ({ headline, tone: 'bad' as const });
  const changed = 'working tree is not as it was found';
  if (exitCode === EXIT.treeChanged) return bad(binding > 0 ? `${findings}, and the ${changed}` : `The ${changed}`);
  if (exitCode === EXIT.usage) return bad(binding > 0 ? `${findings}, and an error` : 'Stopped by an error');
  if (exitCode > EXIT.finding || (error !== null && binding === 0)) return bad('Could not measure');
  if (binding > 0) return bad(advisory > 0 ? `${findings}, and ${advisory} advisory` : findings);
  if (advisory > 0) return { headline: count(advisory, 'advisory finding'), tone: 'warn' };
  const [words, ...reservations] = pass;
  const { notices = [], accepted = [] } = found;
  const others = [
    ...reservations,
    notices.length > 0 && count(notices.length, 'notice'),
    accepted.length > 0 && `${accepted.length} accepted`,
  ].filter(Boolean);
  if (others.length === 0) return { headline: words, tone: 'good' };
  return { headline: `${words}, but ${others.join(' and ')}`, tone: 'warn' };
}

/** A page with what any report tells. Its describer adds the totals, and its own facts, sections and test cases. */
export function pageOf(
  command: Page['command'],
  report: AnyReport,
  pass: Pass,
  entriesOf = (findings: Finding[]) => findings.map((finding) => entryOf(finding)),
): Omit<Page, 'totals' | 'isEmpty'> {
  const { error, exitCode, notes, instrument, durationMs } = report;
  const findings = entriesOf(report.findings);
  const notices = entriesOf(report.notices ?? []).map((entry): FindingEntry => ({ ...entry, tone: 'warn' }));
  const accepted = entriesOf(report.accepted ?? []).map((entry): FindingEntry => ({ ...entry, tone: 'soft' }));
  const versions = [`gate-mutate ${instrument?.gateMutate ?? VERSION}`, `Node ${instrument?.node ?? process.version}`];
  return {
    ...headlineOf(report, pass),
    ...{ command, error, exitCode, findings, notices, accepted, notes, facts: [], sections: [] },
    aside: durationMs === undefined ? '' : duration(durationMs),
    root: instrument?.root ?? '',
    origin: originOf(report),
    versions: [...versions, ...toolsOf(report)].join(', '),
    cases: [...findings, ...notices, ...accepted].map((entry) => caseOf(entry, command)),
  };
}
