// The gates that `init` proposes, as far as they can be told from the project's files.
import path from 'node:path';
import { unique } from '../../base/collections.js';
import { UsageError } from '../../base/errors.js';
import type { Location } from '../../base/paths.js';
import { indent, kebab } from '../../base/words.js';
import { describeGate, discoverGates, type FoundGate, type LeftOut, type Stage } from '../../discover/discover.js';
import { RepoFiles } from '../../shell/repo-files.js';
import type { GateDefinition } from '../../table/schema.js';
import { sourcesFor } from '../sources.js';

export interface FirstGate {
  name: string;
  gate: GateDefinition & { run: string };
  /** The text of what it runs, as far as that is known. */
  script: string;
  tools: string[];
  /** The scripts and manifests that it uses. */
  files: string[];
  /** What it comes down to, where it has one stage: the command of a package script. */
  command?: string;
  /** Where it was found. */
  source: string;
}

type Part = Pick<FoundGate, 'name' | 'run' | 'cwd' | 'env' | 'format' | 'stages' | 'source'>;

/** A command without the setting of PATH that a stage of a package script starts with. */
export const withoutPath = (run: string): string => run.replace(/^(export )?PATH="[^"]*"( &&)? /, '');

/** A gate for each stage, since `a && b` names nothing and stops at its first failure. A script or make names its own. */
function partsOf(found: FoundGate): Part[] {
  const isScript = found.stages.some(({ files }) => files.some((file) => found.run.endsWith(file)));
  if (found.stages.length < 2 || found.format || isScript) return [found];
  const nameOf = ({ name, tools }: Stage) =>
    name && found.stages.filter((one) => one.name === name).length === 1 ? name : (tools.at(-1) ?? name ?? found.name);
  return found.stages.map((stage) => ({
    ...stage,
    source: found.source,
    name: kebab(`${nameOf(stage)} ${stage.cwd === found.cwd ? '' : path.basename(stage.cwd)}`) || found.name,
    stages: [stage],
  }));
}

/** The targets that a make target depends on are its checks, if they are spelt out. */
function checksOfMake({ run, cwd }: Part, location: Location): GateDefinition['checks'] {
  const files = new RepoFiles(location);
  const rules = files.makefileIn(path.resolve(location.projectRoot, cwd))?.rules;
  const target = run.split(/\s+/).find((word) => /^[\w/-]+$/.test(word) && rules?.has(word));
  if (target === undefined) return undefined;
  const { file } = rules!.get(target)!.place;
  const pattern = `(?<=^${target}[ \\t]*:[^#;\\n]*)(?<![\\w./-])([\\w./-]+)`;
  const needs = files.text(file)?.match(new RegExp(pattern, 'gm')) ?? [];
  return needs.length > 0 && needs.every((name) => rules!.has(name))
    ? { files: files.relative(file), pattern }
    : undefined;
}

async function toFirstGate(part: Part, name: string, location: Location): Promise<FirstGate> {
  const { run, cwd, env, format, stages } = part;
  const script = [run, ...stages.map((stage) => stage.script)].join('\n');
  const files = unique(stages.flatMap((stage) => stage.files));
  const checks = format === 'make' ? checksOfMake(part, location) : undefined;
  const gate = {
    run,
    ...(cwd !== '.' && { cwd }),
    ...(Object.keys(env).length > 0 && { env }),
    ...(format && { format }),
    ...(checks && { checks }),
    sources: await sourcesFor(location, { script, files }),
  };
  const command = stages.length === 1 ? withoutPath(stages[0]!.run) : undefined;
  return { name, gate, script, files, command, source: part.source, tools: stages.flatMap(({ tools }) => tools) };
}

const MOST_LISTED = 8;

export function leftOutLines(leftOut: LeftOut[]): string[] {
  const lines = leftOut.map(
    ({ command, source, reason }) => `${command.replace(/\n[^]*/, ' …')} (${source}): ${reason}`,
  );
  const rest = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more`] : [];
  return lines.length > 0
    ? ['Left out:', ...[...lines.slice(0, MOST_LISTED), ...rest].map((line) => indent(line))]
    : [];
}

/** `command` is the user's own choice, and is taken whole. */
export async function firstGates(
  location: Location,
  command?: string,
): Promise<{ gates: FirstGate[]; leftOut: LeftOut[] }> {
  const { gates: found, leftOut } =
    command === undefined
      ? await discoverGates(location)
      : { gates: [await describeGate(location, { name: 'gate', run: command })], leftOut: [] };
  const all: Part[] = command === undefined ? found.flatMap(partsOf) : found.map((one) => ({ ...one, run: command }));
  const parts = all.filter((part) => part === all.find(({ run, cwd }) => run === part.run && cwd === part.cwd));
  if (parts.length === 0) {
    throw new UsageError(
      [
        `Found no gate in ${location.projectRoot}: no CI step, verify.sh, package script, Makefile target or hook that checks it.`,
        ...leftOutLines(leftOut),
        "Name yours: npx gate-mutate init --gate 'COMMAND'",
      ].join('\n'),
    );
  }
  const gates: FirstGate[] = [];
  for (const part of parts) {
    let name = parts.length === 1 ? 'gate' : part.name;
    for (let number = 2; gates.some((one) => one.name === name); number++) name = `${part.name}-${number}`;
    gates.push(await toFirstGate(part, name, location));
  }
  return { gates, leftOut };
}
