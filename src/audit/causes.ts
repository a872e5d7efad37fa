// The likely cause of a finding. These are guesses from the settings, and no verdict rests on them.
import path from 'node:path';
import { groupBy, unique } from '../base/collections.js';
import { ancestors, type Place, showPlace } from '../base/paths.js';
import { quote } from '../base/words.js';
import { git, joinNul, splitNul } from '../git/git.js';
import type { Project } from '../project/project.js';
import type { StageResult } from './measure.js';
import type { Plant } from './plants.js';
import { readSettings, settingsOf, type Stage, toolsFor } from './stages.js';

export interface Cause {
  hint: string;
  place?: Place;
}

const SWITCHED_OFF =
  /@ts-nocheck|eslint-disable\s*\*\/|biome-ignore-all|(ruff|flake8): *noqa *$|mypy: *ignore-errors|fmt: *off|shellcheck disable=all/m;

export class Causes {
  constructor(private readonly project: Project) {}

  /** The cause that most of the files share. */
  async of(kind: 'blind' | 'dead' | 'unenforced', result: StageResult, plants: Plant[]): Promise<Cause> {
    const { stage, seen, lostBy } = result;
    if (kind === 'unenforced') {
      const labels = unique(plants.flatMap((plant) => seen.get(plant)?.labels.slice(0, 1) ?? []));
      if (lostBy) {
        return { hint: `${stage.shown} fails, and ${lostBy} loses its exit code: look for ";", a pipe or "|| true"` };
      }
      return {
        hint: `${labels[0] ?? 'the check'} only warns there, or a pipe or "|| true" loses the exit code; make it an error`,
      };
    }
    if (plants.every((plant) => seen.get(plant)?.onlyRemoval)) {
      return {
        hint: '"git diff" does not see a file that was made again and is untracked; use "git status --porcelain"',
      };
    }
    const tools = toolsFor(stage, plants[0]!.probe);
    const settings = settingsOf(this.project, stage.cwd, tools.length > 0 ? tools : stage.tools);
    const ignored = await this.ignoredBy(
      settings.filter((file) => file.endsWith('ignore')),
      plants,
    );
    const sample = plants
      .slice(0, 200)
      .map((plant) => ignored.get(plant.file) ?? this.causeFor(plant, stage, settings));
    const groups = [...groupBy(sample, ({ hint }) => hint).values()].sort((a, b) => b.length - a.length);
    return {
      ...groups[0]![0]!,
      hint: groups
        .slice(0, 2)
        .map(([first]) => first!.hint)
        .join('; '),
    };
  }

  private causeFor({ probe, file, language }: Plant, stage: Stage, settings: string[]): Cause {
    const switchedOff = SWITCHED_OFF.exec(this.read(file))?.[0];
    if (switchedOff) {
      return { hint: `a comment in the file switches the tool off: ${switchedOff.replace(/\s*\*\/$/, '')}` };
    }
    if (probe === 'test' && /\b(test|it|describe)\.only\(/.test(this.read(file))) {
      return { hint: 'an ".only" in the file keeps its other tests from running' };
    }
    if (/(^|\s)[^\s"']*\*\*/.test(stage.script)) {
      return { hint: 'the shell reads an unquoted ** as *, so it reaches one depth only; put the glob in quotes' };
    }

    if (!path.extname(file)) {
      return { hint: 'most tools pass over a file with no extension unless it is named to them' };
    }

    const configs = settings.filter((one) => !one.endsWith('ignore'));
    const named = configs.filter((one) => stage.script.includes(path.basename(one)));
    const find = (pattern: RegExp) => this.find([...named, ...configs], pattern);
    const at = (place: Place | undefined, hint: string): Cause | undefined =>
      place && { place, hint: `${showPlace(place)} ${hint}` };
    const isCompiler = probe === 'type' && stage.tools.some((tool) => tool.endsWith('tsc'));
    const compilerCause = () => {
      if (find(/"references"/) && !/\s(-b|--build)\b/.test(stage.script)) {
        const empty = at(
          find(/"(files|include)"\s*:\s*\[\s*\]/),
          'lists no file, and only "tsc -b" follows "references"',
        );
        if (empty) return empty;
      }
      if (language === 'javascript' && !find(/"checkJs"\s*:\s*true/)) {
        return { hint: 'tsc checks JavaScript only with "checkJs": true in tsconfig.json' };
      }
      return language === 'declarations'
        ? at(
            find(/"skipLibCheck"\s*:\s*true/),
            'sets "skipLibCheck", which hides the errors of your own .d.ts files too',
          )
        : undefined;
    };
    const mention = () => {
      for (const part of [...ancestors(file), `*${path.extname(file)}`].filter((one) => one !== '.')) {
        const escaped = part.replace(/[^\w/]/g, '\\$&');
        const place = find(new RegExp(`(ignore|exclude|omit|!)[^\\]]{0,300}?["'!/]${escaped}(/[*/]*)?["']`, 'i'));
        if (place) return at(place, `leaves out ${part}`);
      }
      return undefined;
    };
    return (
      (isCompiler ? compilerCause() : undefined) ??
      mention() ??
      (isCompiler
        ? at(find(/"(include|files)"\s*:/), 'says which files are compiled, and these are not among them')
        : undefined) ?? {
        hint: `the paths in ${quote(stage.unknown ? stage.shown : stage.script.trim().split('\n').at(-1)!.trim())}, or the tool's settings, do not reach these files`,
      }
    );
  }

  /** File → the line of an ignore file that matches it, as git reads such files. */
  private async ignoredBy(ignoreFiles: string[], plants: Plant[]): Promise<Map<string, Cause>> {
    const causes = new Map<string, Cause>();
    const { projectRoot, repository } = this.project;
    for (const file of repository ? ignoreFiles : []) {
      const source = path.resolve(projectRoot, file);
      const args = [
        '-c',
        `core.excludesFile=${source}`,
        '--no-literal-pathspecs',
        'check-ignore',
        '--no-index',
        '-v',
        '-z',
        '--stdin',
      ];
      const fields = splitNul(
        await git({ repoRoot: projectRoot }, args, joinNul(plants.map((plant) => plant.file))).catch(() => ''),
      );
      for (let at = 0; at < fields.length; at += 4) {
        const [from, line, pattern, matched] = fields.slice(at, at + 4) as [string, string, string, string];
        const place = { file, line: Number(line) };
        if (from === source && !pattern.startsWith('!')) {
          causes.set(matched, { place, hint: `${showPlace(place)} ignores ${pattern}` });
        }
      }
    }
    return causes;
  }

  /** Where a pattern's first match ends, outside comments. */
  private find(files: string[], pattern: RegExp): Place | undefined {
    for (const file of files) {
      const text = this.read(file).replace(/^\s*?(\/\/|\/\*|#).*/gm, (comment) => comment.replace(/[^\n]/g, ''));
      const match = pattern.exec(text);
      if (match) return { file, line: text.slice(0, match.index + match[0].length).split('\n').length };
    }
    return undefined;
  }

  private read(file: string): string {
    return readSettings(this.project, file);
  }
}
