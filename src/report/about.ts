// What the reports of a run and of an audit say alike.
import { EXIT } from '../base/errors.js';
import type { Report } from '../results/report.js';

/** The keys that every report has. */
export type AnyReport = Pick<Report, 'ok' | 'exitCode' | 'error' | 'notes' | 'tree' | 'instrument' | 'durationMs'>;

export type Tone = 'good' | 'warn' | 'bad' | 'soft';

/** The outcome in a few words, given the words for its findings, if it has any, and for a pass. */
export function headline({ exitCode, error }: AnyReport, findings: string | undefined, passed: string): string {
  const changed = 'working tree is not as it was found';
  if (exitCode === EXIT.treeChanged) return findings ? `${findings}, and the ${changed}` : `The ${changed}`;
  if (error !== null) return exitCode === EXIT.usage ? 'Nothing was run' : 'Could not measure';
  return findings ?? passed;
}

export const toolsOf = ({ instrument }: AnyReport): string[] =>
  Object.values(instrument.tools).flatMap((tools) =>
    Object.entries(tools).map(([tool, version]) => `${tool} ${version.split('\n')[0]}`),
  );

export function instrumentOf(report: AnyReport): string {
  const { gateMutate, node } = report.instrument;
  return `With ${[`gate-mutate ${gateMutate}`, `Node ${node}`, ...toolsOf(report)].join(', ')}.`;
}

/** Where, when and how the report was made. Empty for a report that does not say. */
export function originOf({ instrument }: AnyReport): string {
  const { repository, root, commit, date, command } = instrument;
  const project = repository && [repository, root].filter(Boolean).join('/');
  const minute = date?.replace(/T(\d\d:\d\d)[\d:.]*Z$/, ' $1 UTC');
  return [project, commit && `commit ${commit.slice(0, 10)}`, minute, command].filter(Boolean).join(' · ');
}
