// Gives each finding of a run the place at which to mend it, and the command that shows it again.
import path from 'node:path';
import { asList, unique } from '../base/collections.js';
import { lstat, type Place, readText, resolveLinks, whyForbidden } from '../base/paths.js';
import { describeGate } from '../discover/discover.js';
import { FileFinder } from '../mutate/files.js';
import { fixedPartsOf } from '../output/messages.js';
import type { RunOptions } from '../project/options.js';
import type { Project } from '../project/project.js';
import type { Finding } from '../results/finding.js';
import { deriveFindings, type RunFinding, withoutResult } from '../results/findings.js';
import type { Report } from '../results/report.js';
import { commandFor } from '../results/reproduce.js';
import type { Gate, Table } from '../table/model.js';

/** In these findings a check did not do its work. Those of a row or a whole gate are mended in the table. */
const OF_A_CHECK = ['survived', 'unenforced', 'wrong-red', 'flaky', 'skipped', 'false-alarm', 'silent'];
const LARGEST_SCRIPT = 1_000_000;
const MOST_SOURCES = 500;
const COMMENT = /^\s*(#|\/\/|\/\*|\*\s|<!--)|\s(#|\/\/)\s/;

export interface Script {
  file: string;
  text: string;
  /** The gate's command leads to it. The other files of its `sources` may hold a label by chance. */
  isRun: boolean;
}

/** How surely a line defines the check, from 0 for the surest. `before` and `after` are the text around the label. */
function rankOf(before: string, after: string, { file, isRun }: Script): number {
  if (/[\p{L}\p{N}_./-]$/u.test(before) || /^([\p{L}\p{N}_/-]|\.\w)/u.test(after)) return Infinity;
  const isQuoted = /["'`]$/.test(before) && after[0] === before.at(-1);
  if (COMMENT.test(before)) return isRun ? 5 : Infinity;
  // A package.json names many scripts that this gate never runs.
  if (!isRun || file.endsWith('.json')) return isQuoted ? 3 : isRun ? 4 : Infinity;
  return isQuoted ? 0 : /^(["'`:]|\s*$)/.test(after) ? 1 : 2;
}

/** The line that most likely defines the check with this label. */
export function placeOfLabel(label: string, scripts: Script[]): Place | undefined {
  let best: { rank: number; place?: Place } = { rank: Infinity };
  for (const script of scripts.filter(({ text }) => text.includes(label))) {
    for (const [index, line] of script.text.split('\n').entries()) {
      const parts = line.slice(0, 1000).split(label);
      for (let at = 1; at < parts.length; at++) {
        const rank = rankOf(parts.slice(0, at).join(label), parts.slice(at).join(label), script);
        if (rank < best.rank) best = { rank, place: { file: script.file, line: index + 1 } };
      }
    }
  }
  return best.place;
}

/** The project's own files that a gate's command leads to, and then those that the gate lists. */
async function scriptsOf(gate: Gate, project: Project, table: Table): Promise<Script[]> {
  const finder = new FileFinder(project, table.exclude);
  const find = async (globs: string[]) => (globs.length > 0 ? (await finder.find(globs)).files : []);
  const declaring = typeof gate.checks === 'object' && 'files' in gate.checks ? gate.checks.files : [];
  const { stages } = await describeGate(project, gate);
  const run = new Set([...stages.flatMap(({ files }) => files), ...(await find(declaring))]);
  const listed = (await find(asList(gate.sources))).filter((file) => !table.files.includes(file));
  return unique([...run, ...listed.slice(0, MOST_SOURCES)]).flatMap((file) => {
    const real = resolveLinks(path.resolve(project.projectRoot, file));
    const stats = whyForbidden(project, file) ? undefined : lstat(real);
    const text = stats?.isFile() && stats.size <= LARGEST_SCRIPT && readText(real);
    return text ? { file, text, isRun: run.has(file) } : [];
  });
}

/** The flags that may have caused a finding. Those that only choose rows are left out, as the command names its row. */
function flagsOf({ strict, noSkips, staged, inPlace, fast, cold, trials, timeout, jobs }: RunOptions): string[] {
  const switches = { strict, 'no-skips': noSkips, staged, 'in-place': inPlace, fast, cold };
  return [
    ...Object.entries(switches).flatMap(([name, on]) => (on ? `--${name}` : [])),
    ...Object.entries({ trials, timeout, jobs }).flatMap(([name, value]) => (value ? [`--${name}`, `${value}`] : [])),
  ];
}

export async function findingsOfRun(
  report: Report,
  project: Project,
  table: Table,
  options: RunOptions,
): Promise<Finding[]> {
  const scripts = new Map<string, Script[]>();
  async function placeOf({ kind, subject, gate: name, place, result }: RunFinding): Promise<Place | undefined> {
    const gate = table.gates.get(name);
    const label = result ? (result.label ?? result.collateral[0]) : subject;
    if (!gate || !label || !OF_A_CHECK.includes(kind)) return place;
    // A script that cannot be read costs the finding its line, and must not cost the run its report.
    if (!scripts.has(name)) scripts.set(name, await scriptsOf(gate, project, table).catch(() => []));
    const [longest = label] = fixedPartsOf(label).sort((a, b) => b.length - a.length);
    const says = asList(result?.says);
    const texts = label === name ? [...says, longest] : [longest, ...says];
    return texts.map((text) => placeOfLabel(text, scripts.get(name) ?? [])).find(Boolean) ?? place;
  }

  const places = new Map<string, Place | undefined>();
  const findings: Finding[] = [];
  for (const finding of deriveFindings(report, options)) {
    const { kind, gate, subject, id } = finding;
    const key = JSON.stringify([kind, gate, subject, id]);
    if (!places.has(key)) places.set(key, await placeOf(finding));
    // Coverage is judged only when no row is named. An id that starts with a dash would be read as a flag.
    const names = id === undefined || id.startsWith('-') ? [] : [id];
    const reproduce = commandFor(options, ['run', ...names, ...flagsOf(options)]);
    findings.push({ ...withoutResult(finding), place: places.get(key), reproduce });
  }
  return findings;
}
