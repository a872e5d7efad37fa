// What the pages of all commands say alike.
import { EXIT } from '../../base/errors.js';
import { showPlace } from '../../base/paths.js';
import { count, listed } from '../../base/words.js';
import type { Finding, Findings } from '../../results/finding.js';
import type { Report } from '../../results/report.js';
import { filesInBrief } from '../folders.js';
import { type Block, type Entry, type Field, type FindingEntry, headingOf, type Page, type TestCase } from '../page.js';
import { duration } from '../text.js';

export type AnyReport = Pick<Report, 'ok' | 'exitCode' | 'error' | 'notes'> &
  Partial<Pick<Report, 'instrument' | 'durationMs'>>;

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
export const lineOf = (tone: Entry['tone'], kind: string, title: string, remark = '', body: Block[] = []): Entry => ({
  tone,
  kind,
  title,
  remark,
  body,
});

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

/** What a describer knows of its page. */
interface Own
  extends Pick<Page, 'command' | 'totals' | 'isEmpty'>, Partial<Pick<Page, 'facts' | 'sections' | 'cases'>> {
  found: Findings;
  /** Makes the entries of one list of findings. */
  entriesOf: (findings: Finding[]) => FindingEntry[];
  /** The headline if there is no finding and no error, and what keeps that from being all good. */
  passed: string;
  reservation?: string | false;
}

function headlineOf(
  { exitCode, error }: AnyReport,
  { found, passed, reservation }: Own,
): Pick<Page, 'headline' | 'tone'> {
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
  const others = [
    reservation,
    found.notices.length > 0 && count(found.notices.length, 'notice'),
    found.accepted.length > 0 && `${found.accepted.length} accepted`,
  ].filter(Boolean);
  return others.length > 0
    ? { headline: `${passed}, but ${others.join(' and ')}`, tone: 'warn' }
    : { headline: passed, tone: 'good' };
}

/** A run lists its own test cases. For the other commands, each finding is added to theirs. */
export function pageOf(report: AnyReport, own: Own): Page {
  const { error, exitCode, notes, instrument, durationMs } = report;
  const { command, totals, isEmpty, found, entriesOf, facts = [], sections = [], cases = [] } = own;
  const findings = entriesOf(found.findings);
  const notices = entriesOf(found.notices).map((entry) => ({ ...entry, tone: 'warn' as const }));
  const accepted = entriesOf(found.accepted).map((entry) => ({ ...entry, tone: 'soft' as const }));
  const ofFindings =
    command === 'run' ? [] : [...findings, ...notices, ...accepted].map((entry) => caseOf(entry, command));
  const ofError = field('', error).map((details): TestCase => ({
    ...{ suite: 'gate-mutate', name: 'the run', outcome: 'error', kind: `exit ${exitCode}` },
    ...{ message: details.text.split('\n')[0], details: [details] },
  }));
  const versions = instrument
    ? [`gate-mutate ${instrument.gateMutate}`, `Node ${instrument.node}`, ...toolsOf(report)]
    : [];
  return {
    ...{
      command,
      ...headlineOf(report, own),
      totals,
      error,
      isEmpty,
      facts,
      findings,
      notices,
      accepted,
      notes,
      sections,
    },
    aside: durationMs === undefined ? '' : duration(durationMs),
    root: instrument?.root ?? '',
    origin: originOf(report),
    versions: versions.join(', '),
    cases: [...ofFindings, ...cases, ...ofError],
  };
}
