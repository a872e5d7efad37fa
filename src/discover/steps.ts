import { pushTo } from '../base/collections.js';
import type { RepoFiles } from '../shell/repo-files.js';
import { sequenceOf } from '../shell/sequence.js';
import type { Call, Script } from '../shell/state.js';
import { isKnown, UNKNOWN } from '../shell/unknown.js';
import { after, type Candidate, candidateOf, offline, piecesOfItem } from './pieces.js';
import { type Pipeline, runEveryStep, type Step, WINDOWS_SHELL } from './pipelines/pipeline.js';
import { isEveryday } from './purpose.js';
import { trace } from './survey.js';

/** Variables that are about the CI service or the look of its log. */
const ONLY_FOR_CI = /^(GITHUB_|RUNNER_|CI_|CI$)|COLOR|FORMAT|REPORTER/;

function candidateOfCall(call: Call, script: Script, files: RepoFiles): Candidate {
  const isPortable = (text: string) => isKnown(text) && !text.includes(files.location.repoRoot);
  const { text, usesBin } = offline(/[$`]/.test(call.written.join()) ? { ...call, written: [] } : call);
  const { cwd, place } = call;
  const candidate = candidateOf(
    { text, cwd, place, options: script.options },
    { files, isNamedCheck: false, usesBin },
    'command',
  );
  const variables = Object.entries(call.env).filter(
    ([name, value]) => !ONLY_FOR_CI.test(name) && isPortable(name + value) && /^[^/]/.test(value),
  );
  const [, refusal] =
    [
      [!isPortable(text) || !files.stat(cwd), 'it needs values or folders that only CI has'] as const,
      [/--shard\b/.test(text), 'it runs only a shard'] as const,
      [
        text.startsWith('git diff') && call.tested && !/\b(exit [1-9]|false)/.test(script.text),
        'it only asks whether files have changed',
      ] as const,
    ].find(([applies]) => applies) ?? [];
  if (!refusal) return { ...candidate, env: Object.fromEntries(variables) };
  const whole = { ...candidate.whole, isCheck: false, leaves: undefined, refusal };
  return { whole, pieces: [whole], env: {} };
}

/** Each command of a step or a hook is a candidate. What is built around one, such as `| tee log`, is left off. */
export function commandsIn(script: Script, files: RepoFiles): Candidate[] {
  // These tools only list what is wrong, and the shell around them makes that a failure.
  const listing = (sequenceOf(script) ?? []).filter(
    ({ name, text }) => !name?.includes('fmt') && /\b(go|sh)fmt\b/.test(text),
  );
  const calls = trace(script, files, false).calls.filter(
    ({ argv }) => listing.length === 0 || !/^(go|sh)fmt$/.test(argv[0]!),
  );
  const listers = listing.flatMap((item) => piecesOfItem(item, script, { files, isNamedCheck: false }));
  return [
    ...calls.map((call) => candidateOfCall(call, script, files)),
    ...listers.map((piece) => ({ whole: piece, pieces: [piece], env: {} })),
  ];
}

/** The variables that a step sets for later ones, if nothing about it is open. */
function variablesSetBy(step: Step, files: RepoFiles): string {
  if (!step.text.includes('GITHUB_ENV')) return '';
  const { written, isOpen } = trace(step, files, false);
  return isOpen ? '' : (written.get('GITHUB_ENV') ?? '');
}

/** A pipeline's steps, each once, by job. */
function stepsOf(pipelines: Pipeline[], files: RepoFiles, onUnread: () => void): Step[][] {
  const jobs = new Map<string, Step[]>();
  const seen = new Set<string>();
  for (const pipeline of pipelines) {
    const step = (one: Step) => {
      const job = `${pipeline.file} ${one.chain.filter((link) => link.startsWith('job ')).join()}`;
      const key = JSON.stringify([job, one.place, one.cwd, one.text]);
      const isRun = one.barrier?.status !== 'absent' && (!one.foreignShell || WINDOWS_SHELL.test(one.foreignShell));
      if (isRun && !seen.has(key)) pushTo(jobs, job, one);
      if (isRun) seen.add(key);
      return {
        failed: false,
        written: new Map([
          ['GITHUB_OUTPUT', UNKNOWN],
          ['GITHUB_ENV', variablesSetBy(one, files)],
        ]),
      };
    };
    const outside = ({ text }: { text?: string }) => {
      if (text === undefined) onUnread();
      return false;
    };
    runEveryStep(pipeline, { step, touches: () => true, outside, forgiven() {} });
  }
  return [...jobs.values()];
}

/** `onUnread` is told of a part that could run anything, such as another repository's workflow. */
export function pipelineSteps(pipelines: Pipeline[], files: RepoFiles, onUnread = () => {}): Candidate[] {
  return stepsOf(pipelines, files, onUnread).flatMap((steps) => {
    const job = steps[0]?.chain.findLast((link) => link.startsWith('job '))?.slice('job '.length);
    const candidates = steps.flatMap((step) => commandsIn(step, files));
    return candidates.map(({ whole, pieces, env }, index) => {
      // Of all that a job does to its machine, only builds and generated code are taken along.
      const builds = candidates
        .slice(0, index)
        .map((one) => one.whole)
        .filter((one) => !one.survey.programs.every(isEveryday));
      return { whole: after(builds, whole), pieces: pieces.map((piece) => after(builds, piece)), env, job };
    });
  });
}
