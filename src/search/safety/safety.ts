// Decides whether the search may make an edit. Its text comes from the gate's own source, which may hold a command that
// deletes a home folder as test data, and the gate may run any script of the project. So nothing that it writes is run.
import { cached } from '../../base/cached.js';
import type { FileState } from '../../base/edit.js';
import { isExecutable } from '../../files/kind.js';
import { TABLE_FOLDER } from '../../table/find.js';
import { allTools } from '../../tools/index.js';
import { textOf } from '../edits/edit.js';
import type { Script } from '../source/guard.js';
import { additionsTo, endsOpen, exitsOf } from './inert.js';
import { changesOnlyDescription, changesOnlySettings, RUNS } from './manifests.js';
import { Runs } from './runs.js';

/** Only these are known to be data. A file of any other kind is taken to be code. */
const DATA =
  /\.(mdc?|markdown|txt|text|rst|adoc|csv|tsv|jsonc?|jsonl|ya?ml|toml|xml|svg|html?|css|po|properties|log|png|jpe?g|gif|ico|pdf|example|sample|sha256|cff)$|(^|\/)(README|LICEN[CS]E|NOTICE|COPYING|AUTHORS|CHANGELOG|VERSION|CODEOWNERS|\.(git|docker|npm)ignore|\.(nvmrc|editorconfig|gitkeep|(node|python)-version))$/i;
/** Of a kind that is data, and still run or installed. */
const RECIPE =
  /(^|\/)((requirements|constraints)[^/]*\.txt|CMakeLists\.txt|(pom|build)\.xml|(Cargo|pyproject)\.toml|[^/]*(compose|pipelines?)\b[^/]*\.ya?ml|[^/]*[.-]lock\.\w+|\.[^/]*(hooks|ci)\/.*)$/;
const SETTINGS = /\.(jsonc?|ya?ml|toml|xml|properties)$/i;
/** What a browser, or a gate that tests examples, runs of a page. */
const IN_A_PAGE =
  /<script\b[^]*?(<\/script>|$)|<script|\son\w+\s*=\s*("[^"]*"|'[^']*'|\S*)|javascript:\S*|<\?|<%|^[ \t]*>>> .*/gi;
const EXAMPLES = /(```|~~~)[^]*?(\1|$)/g;
const TESTS_EXAMPLES = /```|~~~|`\{3|doc-?test|mdsh|mdbook/;
const testsExamples = (script: string): boolean =>
  TESTS_EXAMPLES.test(script) || allTools().some((tool) => tool.testsExamples?.test(script));
/** A line such as `=======`, which is no command in any language. */
const RULER = /^([<=>-])\1+ ?$/;
const PLAIN_NAME = /^(?!-)[\w.@+-]+( [\w.-]+)?~?$/;
const RESERVED = new RegExp(`^(\\.\\.?|\\.git|node_modules|\\.venv|${TABLE_FOLDER})$`, 'i');

/** An edit, with the derived text that it adds if there is any. The path is relative to the project root. */
export interface Proposed {
  file: string;
  before: FileState | null;
  after: FileState | null;
  planted?: string;
}

export class Safety {
  private readonly isRunByScript = cached((file) => this.scripts.some((script) => script.runsContentOf(file)));
  private readonly endsOpen = cached((file) => cached((text) => endsOpen(file, text)));
  private readonly runnable: RegExp[];
  private readonly scripts: Runs[];
  /** The gate runs something that its source does not spell out, which could be any file. */
  private readonly runsUnknown: boolean;

  /** `own` are the texts of the gate's command and scripts. `opened` is the other code that it reads, and so may run. */
  constructor(own: string[], opened: Script[] = []) {
    this.runnable = own.some(testsExamples) ? [IN_A_PAGE, EXAMPLES] : [IN_A_PAGE];
    this.scripts = own.map((text) => new Runs(text));
    this.runsUnknown = this.scripts.some(({ runsUnknown }) => runsUnknown);
    const mayRun = opened.filter(({ file = '' }) => this.runsUnknown || /\.sh$|makefile$|^[^.]*$/i.test(file));
    this.scripts.push(...mayRun.map(({ text }) => new Runs(text)));
  }

  /** Whether a file may be changed at will, as nothing runs it. */
  isData(file: string, state: FileState | null): boolean {
    const text = textOf(state);
    if (!DATA.test(file) || RECIPE.test(file) || isExecutable(file, text, state?.mode)) return false;
    return !(SETTINGS.test(file) && RUNS.test(text)) && !this.isRunByScript(file);
  }

  /** What may be appended to a file so that it holds a text. Where the gate might run data, that gets a comment too. */
  additions(file: string, state: FileState | null, planted: string): string[] {
    const text = textOf(state);
    if (!this.isData(file, state) || /\.(ya?ml|toml)$/.test(file)) return additionsTo(file, text, planted);
    if (this.runsUnknown && !RULER.test(planted)) return additionsTo('plain.txt', text, planted);
    return [`${text === '' || text.endsWith('\n') ? '' : '\n'}${planted}\n`];
  }

  allows({ file, before, after, planted }: Proposed): boolean {
    if (file.split('/').some((name) => RESERVED.test(name) || (!before && !PLAIN_NAME.test(name)))) return false;
    if (after?.kind === 'link') return false;
    // A link is only ever deleted, and not one that leads to code.
    if (before?.kind === 'link') return !after && [file, textOf(before)].every((one) => this.isData(one, null));
    const [old, now] = [textOf(before), textOf(after)];
    if (after && (after.mode & ~(before?.mode ?? 0o644)) !== 0) return false;
    const isAddition = () => {
      const added = now.startsWith(old) && planted !== undefined ? now.slice(old.length).replaceAll('\r\n', '\n') : '';
      return added !== '' && this.additions(file, before, planted!).some((one) => added.replaceAll(one, '') === '');
    };
    if (this.isData(file, before) && this.isData(file, after)) {
      const isKey = !now.startsWith(old) && /^[\w@/-]*$/.test(planted ?? '');
      if (this.runsUnknown && planted !== undefined && !isKey && !isAddition()) return false;
      return !after || this.runnable.every((part) => String(old.match(part) ?? '') === String(now.match(part) ?? ''));
    }
    if (!after) return false;
    if (old === now || (!before && now === '\n')) return true;
    // A script that runs a list or settings may not take them for the language that their name says.
    if ((DATA.test(file) || !isExecutable(file, old)) && this.isRunByScript(file)) return false;
    if (exitsOf(file, old).some(({ text }) => text === now) || changesOnlyDescription(file, old, now)) return true;
    if (/\.jsonc?$/.test(file) && !RECIPE.test(file) && !isExecutable(file, old) && changesOnlySettings(old, now)) {
      return true;
    }
    return !this.isData(file, before) && !this.endsOpen(file)(old) && isAddition();
  }
}
