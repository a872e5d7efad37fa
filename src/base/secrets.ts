// A gate's output is judged as it was printed. Secrets are masked afterwards, in all that is shown or kept.
import { isRecord } from './collections.js';

export const MASK = '***';

const SECRET_WORD =
  /TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|AUTHORIZATION|WEBHOOK|(API|ACCESS|PRIVATE|SIGNING)_?KEY|(^|_)(PASS|PW|AUTH|PAT|JWT|DSN|COOKIE|SALT)(_|$)|_PWD$|(^|_)KEYS?$/;
/** `SSH_AUTH_SOCK` and `TOKEN_FILE` say where a secret is, and are none themselves. */
const PLACE_WORD = /_(FILE|PATH|DIR|SOCK)$/;

/** Whether a name such as `NPM_TOKEN`, `db.password` or `apiKey` says that its value is secret. */
export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/\W/g, '_')
    .toUpperCase();
  return SECRET_WORD.test(words) && !PLACE_WORD.test(words);
}

/** Shorter text cannot be told from ordinary output. */
const SHORTEST = 4;
/** A secret this short is masked only as a whole word, so that `test` leaves `latest` alone. */
const SHORT = 8;
const SWITCH = /^(true|false|none|null)$/i;
const URL_LOGIN = /:\/\/([^\s/:@]*)(?::([^\s/@]+))?@/g;
const HEADER = /\bauthorization: \w+ ([^\s"']+)/gi;
const ASSIGNMENT = /^(?:export\s+)?["']?(.+?)["']?\s*[=:]\s*(?:"(.*)"|'(.*)'|(\S+(?: [^\s#]\S*)*))/;
/** One of several on a line, as in JSON with no line breaks. */
const PAIR = /(?<![\w.-])([\w.-]{1,100})["']?\s*[=:]\s*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|([^\s"',;&{}[\]]+))/g;
/** More than a word or a number, as a host, an address or a path is. */
const isParticular = (text: string): boolean => text.length >= SHORT && !/^[a-z]+$|^[\d.]+$/i.test(text);
/** Long, with letters and digits and no space, as a generated key is. */
const looksGenerated = (text: string): boolean => /^\S{12,}$/.test(text) && /\d/.test(text) && /[a-z]/i.test(text);

/** The keys under which results, events and errors hold what a gate or a tool has said. */
const SAID = new Set(
  'output said reason hint text message error notes warning warnings red why subject check checks collateral rules tests'.split(
    ' ',
  ),
);

/** Of the first characters at a position. It lets one pass over a log look for all secrets at once. */
const hashAt = (text: string, at: number): number =>
  (text.charCodeAt(at) * 29791 +
    text.charCodeAt(at + 1) * 961 +
    text.charCodeAt(at + 2) * 31 +
    text.charCodeAt(at + 3)) &
  0xfffff;

const isWordAt = (text: string, at: number): boolean => /\w/.test(text[at] ?? '');

/** The secrets that one run knows of. */
export class Secrets {
  private readonly known = new Set<string>();
  private readonly byStart: string[][] = [];
  private starts?: Uint8Array;
  private readonly variables = new Set<string>();
  /** The length of the longest. It is 0 while there is none. */
  longest = 0;

  /** Takes the values of variables with a secret's name, and the password of a URL in any variable. */
  addVariables(env: Record<string, string | null | undefined>): void {
    for (const [name, value] of Object.entries(env)) {
      if (!value || this.variables.has(`${name}=${value}`)) continue;
      this.variables.add(`${name}=${value}`);
      if (isSecretName(name)) this.addValue(value);
      this.addLogins(value);
    }
  }

  /** Takes each line of a file, and the values in it that a program may print by themselves. In settings, those are nearly all. */
  addContent(content: string, isSettings = false): void {
    for (const line of content.split('\n').map((one) => one.trim())) {
      // A line such as `},` or `else` says nothing, and is in any output.
      if (line.length >= 6 && /[\p{L}\p{N}]/u.test(line)) this.add(line);
    }
    this.addAssigned(content, isSettings ? isParticular : looksGenerated);
  }

  /** Takes the values in a text that have a secret's name or that `isSecret` picks, and the passwords of URLs. */
  addAssigned(content: string, isSecret?: (value: string) => boolean): void {
    for (const line of content.split('\n')) {
      const whole = ASSIGNMENT.exec(line.trim().slice(0, 4096));
      for (const [, name = '', ...values] of whole ? [whole, ...line.matchAll(PAIR)] : []) {
        const value = values.find(Boolean);
        if (value && (isSecretName(name) || isSecret?.(value))) this.addValue(value);
      }
    }
    this.addLogins(content);
  }

  /** Takes the passwords and tokens of URLs such as `https://me:token@host/`, and of headers. */
  private addLogins(text: string): void {
    for (const [, user = '', password] of text.matchAll(URL_LOGIN)) {
      if (password ?? looksGenerated(user)) this.addValue(password ?? user);
    }
    for (const [, token = ''] of text.matchAll(HEADER)) this.addValue(token);
  }

  /** Whether masking would change this text. Such text must not be written to a table. */
  areIn(text: string): boolean {
    return this.mask(text) !== text;
  }

  /** Whether a word may be a part of a secret, as the name in `NAME=value` is. */
  haveWord(word: string): boolean {
    return [...this.known].some((secret) => secret.includes(word));
  }

  mask(text: string): string {
    const { starts } = this;
    if (!starts) return text;
    let [masked, done] = ['', 0];
    for (let at = 0; at + SHORTEST <= text.length; at++) {
      if (starts[hashAt(text, at)] === 0) continue;
      const end = at + this.lengthAt(text, at);
      if (end === at || end <= done) continue;
      // Secrets that overlap become one mask.
      if (at >= done) masked += text.slice(done, at) + MASK;
      done = end;
    }
    return masked + text.slice(done);
  }

  /** The same data, with what a gate has said in it masked. Paths, labels, verdicts and class instances stay. */
  maskIn<T>(data: T): T {
    // An object that stands in two places is still one object afterwards.
    const done = new Map<object, unknown>();
    const visit = (value: unknown, isSaid: boolean): unknown => {
      if (typeof value === 'string') return isSaid ? this.mask(value) : value;
      if (value instanceof Error) {
        return Object.assign(value, { message: this.mask(value.message), stack: this.mask(value.stack ?? '') });
      }
      if (Array.isArray(value)) {
        const items = value.map((item) => visit(item, isSaid));
        return items.every((item, index) => Object.is(item, value[index])) ? value : items;
      }
      if (!isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
      if (done.has(value)) return done.get(value);
      done.set(value, value);
      const entries = Object.entries(value).map(([key, inner]) => [key, visit(inner, SAID.has(key))] as const);
      if (entries.some(([key, inner]) => !Object.is(inner, value[key]))) done.set(value, Object.fromEntries(entries));
      return done.get(value);
    };
    return this.starts ? (visit(data, false) as T) : data;
  }

  private addValue(value: string): void {
    if (SWITCH.test(value) || value.length < SHORTEST) return;
    for (const line of value.split('\n')) this.add(line.trim());
    if (value.length < SHORT) return;
    this.add(encodeURIComponent(value.toWellFormed()));
    this.add(Buffer.from(value).toString('base64').replace(/=+$/, ''));
  }

  private add(secret: string): void {
    // Messages quote text as JSON does.
    for (const form of [secret, JSON.stringify(secret).slice(1, -1)]) {
      if (form.length < SHORTEST || this.known.has(form)) continue;
      this.known.add(form);
      (this.starts ??= new Uint8Array(0x100000))[hashAt(form, 0)] = 1;
      (this.byStart[hashAt(form, 0)] ??= []).push(form);
      this.longest = Math.max(this.longest, form.length);
    }
  }

  /** How much of the text from here on is a secret, or the start of one that `shorten` has cut off. */
  private lengthAt(text: string, at: number): number {
    const ahead = text.slice(at, at + this.longest);
    const start = ahead.slice(0, Math.max(0, ahead.indexOf('…')));
    const isCut = start.length >= SHORTEST;
    let length = 0;
    for (const secret of this.byStart[hashAt(text, at)] ?? []) {
      const isPartOfWord = secret.length < SHORT && (isWordAt(text, at - 1) || isWordAt(text, at + secret.length));
      if (ahead.startsWith(secret) && !isPartOfWord) length = Math.max(length, secret.length);
      else if (isCut && secret.startsWith(start)) length = Math.max(length, start.length);
    }
    return length;
  }
}
