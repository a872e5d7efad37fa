import fs from 'node:fs';
import path from 'node:path';
import { isRecord, unique } from '../base/collections.js';
import { messageOf, UsageError } from '../base/errors.js';
import { readText } from '../base/paths.js';

const UMBRELLAS = ['verify', 'gate', 'check', 'ci', 'validate'];
const CHECKS = /^(lint|type-?check|types|tsc|(format|fmt|prettier)[:-]check|check[:-].*|test)$/;
const NO_CHECK = /no test specified|gate-mutate|--(write|fix|watch)\b/;
const CALL = /\b(?:npm|pnpm|yarn)(?: run(?:-script)?)?(?: (?:-s|--silent))? ([\w:.-]+)/g;

function scriptsOf(projectRoot: string): Map<string, string> {
  const text = readText(path.join(projectRoot, 'package.json')) ?? '{}';
  try {
    const { scripts } = JSON.parse(text.trim()) as { scripts?: unknown };
    return new Map(Object.entries(isRecord(scripts) ? scripts : {}).map(([name, body]) => [name, String(body)]));
  } catch (error) {
    throw new UsageError(`package.json cannot be read: ${messageOf(error)}`);
  }
}

export interface PackageScripts {
  manager: string;
  /** The names of the scripts that check the package. */
  gates: string[];
  /** A command with each call of a script replaced by what that runs. */
  expand(command: string): string;
}

export function packageScripts(projectRoot: string): PackageScripts {
  const scripts = scriptsOf(projectRoot);
  const has = (file: string) => fs.existsSync(path.join(projectRoot, file));

  const expand = (command: string, seen: string[] = []): string =>
    command.replace(CALL, (call, name: string) =>
      scripts.has(name) && !seen.includes(name) ? expand(scripts.get(name)!, [...seen, name]) : call,
    );

  /** A script that only chains others stands for them, unless one builds what the next needs. */
  function split(name: string, seen: string[] = []): string[] {
    const parts = scripts
      .get(name)!
      .split('&&')
      .map((part) => new RegExp(`^\\s*${CALL.source}\\s*$`).exec(part)?.[1]);
    const chains = parts.every(
      (part) => part !== undefined && scripts.has(part) && !seen.includes(part) && !/build|gen/.test(part),
    );
    return chains ? parts.flatMap((part) => split(part!, [...seen, name])) : [name];
  }

  const umbrella = UMBRELLAS.find((name) => scripts.has(name));
  const starts = umbrella ? [umbrella] : [...scripts.keys()].filter((name) => CHECKS.test(name));
  return {
    manager: has('pnpm-lock.yaml') ? 'pnpm' : has('yarn.lock') ? 'yarn' : 'npm',
    gates: unique(starts.flatMap((name) => split(name))).filter(
      (name) => name === umbrella || !NO_CHECK.test(scripts.get(name)!),
    ),
    expand,
  };
}
