// Decides whether the search may make an edit. Its text comes from the gate's own source, which may hold a command that
// deletes a home folder as test data, and the gate may run any script of the project. So nothing that it writes is run.
import path from 'node:path';
import picomatch from 'picomatch';
import { cached } from '../../base/cached.js';
import type { FileState } from '../../base/edit.js';
import { isExecutable } from '../../files/kind.js';
import { TABLE_FOLDER } from '../../table/find.js';
import { allTools } from '../../tools/index.js';
import { textOf } from '../edits/edit.js';
import { additionsTo, endsOpen, exitsOf } from './inert.js';
import { changesOnlyDescription, changesOnlySettings, RUNS } from './manifests.js';
import { escapeRegex } from '../source/patterns.js';

/** Only these are known to be data. A file of any other kind is taken to be code. */
const DATA =
  /\.(md|markdown|txt|text|rst|adoc|csv|tsv|jsonc?|jsonl|ya?ml|toml|xml|svg|html?|css|po|properties|log|png|jpe?g|gif|ico|pdf|example|sample|sha256|cff)$|(^|\/)(README|LICEN[CS]E|NOTICE|COPYING|AUTHORS|CHANGELOG|VERSION|CODEOWNERS|\.(git|docker|npm)ignore|\.(nvmrc|editorconfig|gitkeep|(node|python)-version))$/i;
/** Of a kind that is data, and still run or installed. */
const RECIPE =
  /(^|\/)((requirements|constraints)[^/]*\.txt|CMakeLists\.txt|(pom|build)\.xml|(Cargo|pyproject)\.toml|[^/]*(compose|pipelines?)\b[^/]*\.ya?ml|[^/]*[.-]lock\.\w+|\.[^/]*(hooks|ci)\/.*)$/;
const SETTINGS = /\.(jsonc?|ya?ml|toml|xml|properties)$/i;
/** What a browser, or a gate that tests examples, runs of a page. */
const IN_A_PAGE =
  /<script\b[^]*?(<\/script>|$)|<script|\son\w+\s*=\s*("[^"]*"|'[^']*'|\S*)|javascript:\S*|<\?|<%|^[ \t]*>>>.*/gi;
const EXAMPLES = /(```|~~~)[^]*?(\1|$)/g;
const TESTS_EXAMPLES = /```|~~~|`\{3|doc-?test|mdsh|mdbook/;
const testsExamples = (script: string): boolean =>
  TESTS_EXAMPLES.test(script) || allTools().some((tool) => tool.testsExamples?.test(script));
/** A line of a script that runs or deletes what follows, or what is piped into it. */
const RUNS_NEXT_WORD =
  /(?:^|[;&|({!]|\b(?:then|do|else|if))\s*[@-]?(?:\.|source|include|(?:ba|da|z)?sh|node|python3?|ruby|perl)\s+(?:-\w+\s+)*("[^"]*"|\S+)/g;
/** A variable, or the output of a command, that stands where a program does. */
const RUNS_VALUE = /(?:^|[;&|]|\b(?:then|do|else|if))\s*[@!]?\s*"?(\$\{?\w+\}?|\$\(.*?\))"?(?=[\s;]|$)/g;
const COMMAND_START = String.raw`(?:^|[;&|({]|\b(?:then|do|else|sudo|xargs(?: -\S+)*) )\s*[@-]?`;
/** With a fixed program that is no interpreter, and no shell, the rest are mere arguments. */
const NO_FIXED_PROGRAM = String.raw`(?!\s*\[?["'](?:git|grep|rg|diff|ls)["'],)`;
const RUNS_LINE = new RegExp(
  [
    String.raw`${COMMAND_START}(?:eval|exec|rm|(?:ba|da|z)?sh(?= -c|\s*$))\b`,
    String.raw`(?<![.\w])(?:eval|exec|Function)\(`,
    String.raw`\b(?:exec(?:File)?Sync|execFile|spawn(?:Sync)?|system|popen|rmtree|rmSync|(?:runpy|vm|subprocess)\.\w+)\(${NO_FIXED_PROGRAM}`,
  ].join('|'),
);
const GETS_VALUE =
  /(?:^|[;&|]|\b(?:const|let|var|local|export|if))\s*(\w+)\s*[:+]?=(?!=)|\bfor\s*\(?(?:const |let )?(\w+)|\bas (\w+)|\bread (?:-\w+ )*(\w+)/g;
const PLAIN_NAME = /^(?!-)[\w.@+-]+( [\w.-]+)?$/;
const RESERVED = new RegExp(`^(\\.\\.?|\\.git|node_modules|\\.venv|${TABLE_FOLDER})$`, 'i');

/** An edit, with the derived text that it adds if there is any. The path is relative to the project root. */
export interface Proposed {
  file: string;
  before: FileState | null;
  after: FileState | null;
  planted?: string;
}

/** Whether a script runs what a file holds, as `. ./limits.txt` does, also by way of its variables. */
function runsContentOf(script: string, file: string): boolean {
  const name = path.basename(file);
  const globs = (script.match(/[\w./-]*\*[\w.*/-]*/g) ?? []).filter(
    (glob) => /\w/.test(glob) && picomatch(`**/${glob.replace(/^\.?\//, '')}`, { dot: true })(file),
  );
  const holders = new Set([name, ...globs].filter((one) => script.includes(one)).map(escapeRegex));
  // In `while read line; do … done < file` the file is named at the other end.
  const loops = Array.from(
    script.matchAll(/\bwhile\b(.*\bread\b.*)(?=[^]*?\bdone\s*<(.*))/g),
    ([, head, tail]) => `${head} ${tail}`,
  );
  const lines = holders.size > 0 ? [...script.split('\n'), ...loops] : [];
  for (let known = 0; known < holders.size;) {
    known = holders.size;
    const held = new RegExp([...holders].join('|'));
    for (const line of lines.filter((one) => held.test(one) && !/^\s*(#|\/\/)/.test(one))) {
      if (
        RUNS_LINE.test(line) ||
        [...line.matchAll(RUNS_NEXT_WORD), ...line.matchAll(RUNS_VALUE)].some(([, word]) => held.test(word!))
      ) {
        return true;
      }
      for (const match of line.matchAll(GETS_VALUE)) {
        const variable = match.slice(1).find(Boolean)!;
        if (/[a-z]/i.test(variable)) holders.add(`(?<![\\w-])${variable}\\b(?!=)`);
      }
    }
  }
  return false;
}

export class Safety {
  private readonly isRunByScript = cached((file) => this.scripts.some((script) => runsContentOf(script, file)));
  private readonly endsOpen = cached((file) => cached((text) => endsOpen(file, text)));
  private readonly runnable: RegExp[];

  /** `scripts` are the texts of the gate's command and of the scripts that it may run. */
  constructor(private readonly scripts: string[]) {
    this.runnable = scripts.some(testsExamples) ? [IN_A_PAGE, EXAMPLES] : [IN_A_PAGE];
  }

  /** Whether a file may be changed at will, as nothing runs it. */
  isData(file: string, state: FileState | null): boolean {
    const text = textOf(state);
    if (!DATA.test(file) || RECIPE.test(file) || isExecutable(file, text, state?.mode)) return false;
    return !(SETTINGS.test(file) && RUNS.test(text)) && !this.isRunByScript(file);
  }

  allows({ file, before, after, planted }: Proposed): boolean {
    if (file.split('/').some((name) => RESERVED.test(name) || (!before && !PLAIN_NAME.test(name)))) return false;
    if (after?.kind === 'link') return false;
    // A link is only ever deleted, and not one that leads to code.
    if (before?.kind === 'link') return !after && [file, textOf(before)].every((one) => this.isData(one, null));
    const [old, now] = [textOf(before), textOf(after)];
    if (after && (after.mode & ~(before?.mode ?? 0o644)) !== 0) return false;
    if (this.isData(file, before) && this.isData(file, after)) {
      return !after || this.runnable.every((part) => String(old.match(part) ?? '') === String(now.match(part) ?? ''));
    }
    if (!after) return false;
    if (old === now || (!before && now === '\n')) return true;
    // A script that runs a file of data may not take it for the language that its name says.
    if (DATA.test(file) && this.isRunByScript(file)) return false;
    if (exitsOf(file, old).some(({ text }) => text === now) || changesOnlyDescription(file, old, now)) return true;
    if (/\.jsonc?$/.test(file) && !RECIPE.test(file) && !isExecutable(file, old) && changesOnlySettings(old, now)) {
      return true;
    }
    if (planted === undefined || !now.startsWith(old) || this.endsOpen(file)(old)) return false;
    return additionsTo(file, old, planted).includes(now.slice(old.length).replaceAll('\r\n', '\n'));
  }
}
