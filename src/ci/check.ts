// The statuses and findings of `ci`.
import { asList, groupBy } from '../base/collections.js';
import type { Location, Place } from '../base/paths.js';
import { listed } from '../base/words.js';
import type { Branches } from '../discover/pipelines/pipeline.js';
import { sortOut, allowedAt } from '../results/accept.js';
import type { GateStatus } from '../results/ci.js';
import type { Finding, Findings } from '../results/finding.js';
import { RepoFiles } from '../shell/repo-files.js';
import type { Check } from './checks.js';
import type { PipelineGate } from './gates.js';
import { type Ci, judgeCheck, judgeEach, judgeGate, readCi } from './judged.js';
import type { Judgement } from './status.js';
import { ownArguments, type Target } from './target.js';
import { aggregator, untriggered } from './wiring.js';

export interface PipelineReport extends Findings {
  gates: GateStatus[];
  notes: string[];
  /** For each configuration file that could not be read, a message with its line. The notes do not repeat these. */
  errors: string[];
}

export interface PipelineOptions {
  branches?: Branches;
  /** Notices, accepted findings and `unknown` gates count as findings. */
  strict?: boolean;
  /** The command that shows each finding again. */
  reproduce?: string;
  /** Those that finding the gates has read. */
  files?: RepoFiles;
}

/** One line of the report: a gate, or with no table a check. */
interface Entry {
  name: string;
  judged: Judgement;
  watched: string[];
  /** What its faults count as. An advisory gate has none. */
  faults?: 'findings' | 'notices';
}

const nameOf = ({ name, cwd, kind }: Check, { files }: Ci): string =>
  kind === 'guard' || kind === 'guess' || files.relative(cwd) === '.' ? name : `${name} in ${files.relative(cwd)}`;

function faultsOf({ name, judged, watched }: Entry, ci: Ci, strict = false): Finding[] {
  const { status, place, reason, hint, routes } = judged;
  const faults =
    status === 'enforced'
      ? [...untriggered(routes, watched, ci.simulation), ...aggregator(routes)]
      : status !== 'unknown' || strict
        ? [{ kind: status, files: [], place, reason, hint }]
        : [];
  return faults.map((fault) => ({ ...fault, subject: name, gate: name }));
}

/** Several tools behind one line are one finding, and so is one tool that no job runs in several packages. */
function merged(findings: Finding[]): Finding[] {
  const causeOf = (one: Finding) =>
    one.kind === 'unknown'
      ? one
      : JSON.stringify([one.kind, one.place, one.files, one.place ? one.hint : one.subject.split(' in ')[0]]);
  return [...groupBy(findings, causeOf).values()].map((alike) => ({
    ...alike[0]!,
    subject: listed(alike.map(({ subject }) => subject)),
  }));
}

/** The checks that CI runs and no entry stands for: a program whose failure is dropped, or a check that the table lacks. */
function noticesOf(others: Check[], ci: Ci): Finding[] {
  return others.flatMap((check): Finding[] => {
    const isOther = check.kind === 'other';
    // For a program that is not known, the first call and pipeline that may lose its failure are enough.
    const losing = (run: Target) => ci.overviews.find((overview) => ci.simulation.mayAlwaysLose(overview, run));
    const runs = isOther ? asList(check.runs.find(losing)) : check.runs;
    const overviews = isOther ? runs.flatMap((run) => losing(run) ?? []) : ci.overviews;
    if (runs.length === 0) return [];
    const { status, place, reason, hint, target } = judgeCheck({ runs }, { ...ci, overviews });
    const common = { subject: nameOf(check, ci), files: [], place };
    if (status === 'unenforced') return [{ ...common, kind: status, reason, hint }];
    if (isOther || check.kind === 'guess' || status === 'absent') return [];
    const adding = 'add it as a gate, so that a row can show that it fails';
    return [
      {
        ...common,
        kind: 'unlisted',
        reason: `CI runs \`${target.label}\`, and no gate of the table does`,
        hint: adding,
      },
    ];
  });
}

function entriesOf(gates: PipelineGate[], ci: Ci): { entries: Entry[]; others: Check[] } {
  const { files, checks } = ci;
  if (gates.every(({ isOffered }) => isOffered)) {
    const judged = [...judgeEach(gates, ci)];
    const entries = judged.map(([check, one]): Entry => ({
      name: nameOf(check, ci),
      judged: one,
      watched: check.files.map((file) => files.relative(file)),
      faults: check.kind === 'guess' ? 'notices' : 'findings',
    }));
    return { entries, others: checks.filter(({ key }) => !judged.some(([check]) => check.key === key)) };
  }
  const judged = gates.map((gate) => ({ gate, ...judgeGate(gate, ci) }));
  const entries = judged.map(({ gate: { name, watched = [], advisory }, ...one }): Entry => ({
    ...{ name, watched, judged: one },
    faults: advisory ? undefined : 'findings',
  }));
  const held = new Set(judged.flatMap(({ inner }) => inner).flatMap(({ key, kind }) => (kind === 'other' ? [] : key)));
  const isGate = ({ key }: Check) =>
    held.has(key) || judged.some(({ inner }) => inner.length === 1 && inner[0]?.key === key);
  return { entries, others: gates.some(({ isInTable }) => isInTable) ? checks.filter((one) => !isGate(one)) : [] };
}

/**
 * Tells for each gate whether its failure fails the pipeline on a pull request or a push. It only reads files.
 * It gives undefined if the repository has no GitHub workflow and no .gitlab-ci.yml.
 */
export function checkPipelines(
  location: Location,
  gates: PipelineGate[],
  { branches, strict, reproduce, files = new RepoFiles(location) }: PipelineOptions = {},
): PipelineReport | undefined {
  const ci = readCi(files, branches);
  if (!ci) return undefined;
  const { found, overviews, checks } = ci;
  const { entries, others } = entriesOf(gates, ci);
  const shown = ({ file, line }: Place): Place => ({ file: files.relative(file), line });
  const steps = overviews.flatMap((overview) => [...overview.steps.values()]);
  // A gate that is absent belongs beside another check.
  const beside = checks.find(({ kind }) => kind === 'tool')?.runs[0]?.program?.commands?.[0]?.place;
  const fallback = beside ?? steps.at(-1)?.step.place ?? { file: found[0]!, line: 1 };
  const finished = (one: Finding): Finding => ({ ...one, place: shown(one.place ?? fallback), reproduce });
  const faults = (kind: Entry['faults']) =>
    entries.flatMap((entry) => (entry.faults === kind ? faultsOf(entry, ci, strict) : []));
  const [findings, notices] = [faults('findings'), [...faults('notices'), ...noticesOf(others, ci)]];
  const whyAccepted = ({ place }: Finding) => allowedAt(place, (file) => files.text(files.absolute(file)));

  const runsItself =
    steps.some(({ seen }) => seen.programs.some(ownArguments)) ||
    found.some((file) => /^[^#\n]*(run:|npx|exec) .*gate-mutate/m.test(files.text(file) ?? ''));
  return {
    gates: entries.map(({ name, judged: { status, place, reason } }) => ({
      ...{ gate: name, status },
      ...{ place: place ? shown(place) : null, reason },
    })),
    ...sortOut(
      {
        findings: (gates.every(({ isOffered }) => isOffered) ? merged(findings) : findings).map(finished),
        notices: merged(notices)
          .map(finished)
          .filter((notice) => strict || !whyAccepted(notice)),
      },
      strict ? () => undefined : whyAccepted,
      strict,
    ),
    notes: [
      ...(runsItself ? [] : ['No job runs gate-mutate, so CI will not notice when a check stops being able to fail.']),
      'Which jobs must pass before a merge is set on the CI service, and cannot be read from here.',
    ],
    errors: ci.errors.map(({ place, message }) => `${files.show(place)}: ${message}`),
  };
}
