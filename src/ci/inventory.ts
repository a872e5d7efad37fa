// What CI does with each check on a pull request, as plain data that can be kept and compared with another commit's.
import { type Location, type Place, isInside } from '../base/paths.js';
import type { Branches } from '../discover/pipelines/pipeline.js';
import { isProse } from '../files/kind.js';
import { languageOf } from '../files/language.js';
import { RepoFiles } from '../shell/repo-files.js';
import { reads } from '../tools/index.js';
import type { Check } from './checks.js';
import { offeredGates } from './gates.js';
import { judgeEach, readCi } from './judged.js';
import type { Status } from './status.js';
import { aggregator, untriggered } from './wiring.js';

/** Paths are relative to the project root. */
export interface PipelineCheck {
  /** `ruff check in .` for a tool, and the path for a script. Flags, script names and lines are no part of it. */
  key: string;
  /** A tool's command, a script's path, or a program that is not known. */
  name: string;
  kind: 'tool' | 'script' | 'other';
  cwd: string;
  command: string;
  /** From the event down to the command: `pull_request`, `job check`, `npm run typecheck`, `tsc`. Empty if none is seen. */
  chain: string[];
  /** On a pull request. A check that only a push to a named branch runs is `absent`. */
  status: Status;
  reason: string;
  hint?: string;
  /** For a fault, where to mend it. Otherwise the step that runs it. */
  place: Place | null;
  /** Each place that calls it, as `status` speaks of only one. */
  runs: { command: string; status: Status }[];
  /** Which of the given files, among those that it reads, start no job that runs it. */
  untriggered?: { files: string[]; place: Place };
  /** Set if a job that gathers results stays green when it fails. */
  aggregator?: { reason: string; place: Place };
}

export interface InventoryOptions {
  /** From `branchesOf` of the user's repository. Both sides of a comparison need the same. */
  branches?: Branches;
  /** The files to hold against path filters. */
  files?: string[];
}

/** Every check that CI runs or the project offers. It gives undefined if there is no CI configuration. */
export async function pipelineChecks(
  location: Location,
  { branches, files: given = [] }: InventoryOptions = {},
): Promise<PipelineCheck[] | undefined> {
  const files = new RepoFiles(location);
  const all = readCi(files, branches);
  if (!all) return undefined;
  const ci = { ...all, overviews: all.overviews.filter(({ pipeline }) => pipeline.occasion !== 'named branch') };
  const shown = ({ file, line }: Place): Place => ({ file: files.relative(file), line });
  const portable = (text: string) => text.replaceAll(`${location.projectRoot}/`, '').replaceAll(location.repoRoot, '.');
  const isRead = ({ kind, name, cwd }: Check, file: string) => {
    const language = languageOf(file, '');
    if (kind !== 'tool') return !isProse(file);
    return language !== undefined && reads([name], language) && isInside(cwd, files.absolute(file));
  };

  return Array.from(judgeEach(await offeredGates(location, files), ci), ([check, judged]): PipelineCheck => {
    const { status, place, chain = [], routes, hint } = judged;
    const runs = (judged.runs ?? check.runs.map((target) => ({ target, status }))).map((run) => ({
      command: portable(run.target.label),
      status: run.status,
    }));
    const watched = given.filter((file) => isRead(check, file));
    const [filter] = status === 'enforced' ? untriggered(routes, watched, ci.simulation) : [];
    const [gatherer] = status === 'enforced' ? aggregator(routes) : [];
    return {
      key: check.key,
      name: check.name,
      kind: check.kind === 'guard' || check.kind === 'guess' ? 'script' : check.kind,
      cwd: files.relative(check.cwd),
      command: (runs.find((run) => run.status === status) ?? runs[0])?.command ?? check.name,
      chain: chain.map(portable),
      status,
      reason: portable(judged.reason).replace(' on a pull request or a push', ' on a pull request'),
      ...(hint && { hint: portable(hint) }),
      place: place ? shown(place) : null,
      runs,
      ...(filter && { untriggered: { files: filter.files, place: shown(filter.place) } }),
      ...(gatherer && { aggregator: { reason: portable(gatherer.reason), place: shown(gatherer.place) } }),
    };
  });
}
