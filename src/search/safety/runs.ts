// Whether a script runs what it reads from a file of data. It is told from the script's text, and errs towards yes.
import path from 'node:path';
import picomatch from 'picomatch';
import { escapeRegex } from '../source/patterns.js';

const COMMENT = /^\s*(?:(?:#|\/\/).*|\/\*\*?\s[^]*?\*\/)/gm;
const COMMAND_START = String.raw`(?:^|[;&|({!]|\b(?:then|do|else|if|sudo|xargs(?: -\S+)*) )\s*[@-]?`;
const INTERPRETER = String.raw`(?<![\w.$-])(?:(?:ba|da|z|k)?sh|node|python[\d.]*|ruby|perl|php)`;
/** `sh steps.txt`, `. ./limits.txt` and `awk -f rules.txt`. The first group has the flags. */
const RUNS_FILE = new RegExp(
  String.raw`(?:${COMMAND_START}(?:\.|source|include)|${INTERPRETER}|\b(?:make|awk|sed) -f)\s+((?:-\w+\s+)*)("[^"]*"|\S+)`,
  'g',
);
/** A variable, or the output of a command, that stands where a program does. */
const RUNS_VALUE = /(?:^|[;&|]|\b(?:then|do|else|if))\s*[@!]?\s*()"?(\$+\{?\w+\}?|\$+\(.*?\))"?(?=[\s;]|$)/g;
/** A call whose command is spelled out, and is no interpreter. */
const READER = '(?:git|grep|rg|diff|ls|find)';
const FIXED_COMMAND = String.raw`\s*(?:\[?["']${READER}["'],|'${READER} [^'$|]*'\s*[,)]|"${READER} [^"$|]*"\s*[,)])`;
/** A line that runs any text that it is given or that is piped into it. */
const RUNS_TEXT = new RegExp(
  [
    String.raw`${COMMAND_START}(?:eval|exec) `,
    String.raw`(?<![\w.$-])(?:ba|da|z|k)?sh -\w*c\b`,
    String.raw`\|\s*(?:\S*/|env )?${INTERPRETER}(?: -\w*)*\s*(?:$|[;&|)>"']|\d>)|${INTERPRETER}(?: -\w*)*\s*<(?!<[^<])`,
    String.raw`(?<![.\w])(?:eval|exec|Function)\(`,
    String.raw`\b(?:exec(?:File)?Sync|execFile|spawn(?:Sync)?|system|popen|(?:runpy|vm|subprocess)\.\w+)\((?!${FIXED_COMMAND})`,
  ].join('|'),
);
/** `eval "$2"` does not run a file that the command in `$2` merely names. */
const RUNS_VARIABLE = /(?:eval|sh -\w*c) +"\$\{?[\w@*]+\}?"/g;
const DELETES = new RegExp(String.raw`${COMMAND_START}rm |\b(?:rmtree|rmSync|unlink(?:Sync)?|os\.remove)\(`);
const GETS_VALUE =
  /(?:^|[;&|{]|\b(?:const|let|var|local|export|if))\s*(\w+)\s*[:+]?=(?!=)|\bfor\s*\(?(?:const |let )?(\w+)|\bas (\w+)|\bread (?:-\w+ )*(\w+)|\((\w+)\)? =>/g;
const FUNCTION = /\b(?:function|def) +(\w+) *(?:\((.*?)\)|\{)|^\s*(\w+) *\(\) *\{|\b(\w+) = (?:async )?\((.*?)\) =>/gm;
/** A line with one of these may take the content of a file, and not only its name. */
const READS = /[(`<|]/;
/** Nothing in the name of such a file says that it holds no commands. */
const PLAIN_TEXT = /\.(te?xt|example|sample|properties)$|(^|\/)[^.]+$/;

const anyOf = (patterns: Iterable<string>): RegExp => new RegExp([...patterns].join('|') || '(?!)');
/** `sh -n` only parses its file. */
const started = (line: string) =>
  [...line.matchAll(RUNS_FILE), ...line.matchAll(RUNS_VALUE)].filter(([all]) => !/^\w*sh -n /.test(all));
/** The names of a function's parameters, without their types and defaults. */
const namesIn = (parameters: string): string[] => parameters.replace(/(?<!\{[^}]*)[:=][^,]*/g, '').match(/\w+/g) ?? [];
/** `$here/lib.sh` is another file than the one in `$here`. */
const variable = (name: string): string => String.raw`(?<![\w-])${name}\b(?!=|\}?"?/\w)`;

export class Runs {
  /** It runs some text or file that its source does not spell out. */
  readonly runsUnknown: boolean;
  private readonly lines: string[];
  private readonly deletes: boolean;
  private readonly globs: [glob: string, matches: (file: string) => boolean][];

  constructor(private readonly script: string) {
    // In `while read line; do … done < file` the file is named at the other end.
    const loops = Array.from(
      script.matchAll(/\bwhile\b(.*\bread\b.*)(?=[^]*?\bdone\s*<(.*))/g),
      ([, head, tail]) => `${head} <${tail}`,
    );
    const code = script.replace(COMMENT, '').replace(/(?<=[([,|]) *\\?\n|\\\n(?=\s*\|)/g, ' ');
    this.lines = [...code.split('\n'), ...loops];
    const isUnknown = ([, , word = '']: RegExpMatchArray) => /[$*]|\{\}/.test(word) && !/\/[\w.-]+"?;?$/.test(word);
    this.runsUnknown = this.lines.some((line) => RUNS_TEXT.test(line) || started(line).some(isUnknown));
    this.deletes = this.lines.some((line) => DELETES.test(line));
    const globs = new Set(this.runsUnknown || this.deletes ? code.match(/[\w./-]*\*[\w.*/-]*/g) : []);
    this.globs = [...globs]
      .filter((glob) => /\w/.test(glob))
      .map((glob) => [glob, picomatch(`**/${glob.replace(/^\.?\//, '')}`, { dot: true })]);
  }

  /** Whether it runs what a file holds or deletes what that lists, also by way of its variables and functions. */
  runsContentOf(file: string): boolean {
    const folders = PLAIN_TEXT.test(file) ? file.split('/').slice(0, -1) : [];
    const globs = this.globs.flatMap(([glob, matches]) => (matches(file) ? glob : []));
    /** Patterns for what stands for the file's path, and for what stands for its content. */
    const paths = new Set([
      ...[path.basename(file), ...globs].filter((one) => this.script.includes(one)).map(escapeRegex),
      ...folders.filter((one) => this.script.includes(one)).map((one) => variable(escapeRegex(one))),
    ]);
    const contents = new Set<string>();
    const functions = paths.size > 0 ? [...this.script.matchAll(FUNCTION)].map((one) => one.filter(Boolean)) : [];
    for (let known = 0; known < paths.size + contents.size;) {
      known = paths.size + contents.size;
      const [held, content] = [anyOf([...paths, ...contents]), anyOf(contents)];
      const isSubstituted = (text: string) =>
        content.test(text) || (text.match(/\$\([^)]*|`[^`]*`/g) ?? []).some((one) => held.test(one));
      for (const line of this.lines.filter((one) => held.test(one))) {
        const rest = line.replace(RUNS_VARIABLE, (command) => (content.test(command) ? command : ''));
        if ((content.test(line) || READS.test(line)) && (RUNS_TEXT.test(rest) || DELETES.test(rest))) return true;
        // `node -e "require('./a.json')"` reads the file, where `node -e "$(cat a.json)"` runs it.
        const isRun = ([, flags = '', word = '']: RegExpMatchArray) =>
          /-\w*[cep] +$/.test(flags) ? isSubstituted(word) : held.test(word === '{}' ? line : word);
        if (started(line).some(isRun)) return true;
        for (const match of line.matchAll(GETS_VALUE)) {
          const [name, given] = [match.slice(1).find(Boolean)!, line.slice(match.index).replace(/; *do .*/, '')];
          const isPath = (match[1] ?? match[2]) && !content.test(given) && !READS.test(given);
          if (/[a-z]/i.test(name)) (isPath ? paths : contents).add(variable(name));
        }
        for (const [definition = '', name, parameters] of functions) {
          if (line.includes(definition) || !new RegExp(`(?<![\\w.$-])${name}[( ]`).test(line)) continue;
          if (parameters) for (const one of namesIn(parameters)) contents.add(variable(one));
          else (isSubstituted(line.replace(/'[^']*'/g, '')) ? contents : paths).add(String.raw`\$\{?[1-9@*]`);
        }
      }
    }
    return false;
  }
}
