import path from 'node:path';
import { cached } from '../../../base/cached.js';
import { asList } from '../../../base/collections.js';
import { escaped, quote } from '../../../base/words.js';
import type { Asking, Cause, Questions, Rules } from '../../answers.js';
import { argumentsOf, fromRoot } from '../../asking.js';
import { causeAt, causesOf, switchedOff, whereWritten } from '../../causes.js';
import { setsOf } from '../../rules.js';
import { uncalled } from '../examples.js';
import { withModule } from '../module.js';
import { mypy } from './index.js';

/** The options that `strict` switches on, each with code that it rejects where that is short. */
const STRICT: Record<string, string | undefined> = {
  check_untyped_defs: uncalled('count: int = "planted"\nstr(count)', '()'),
  disallow_any_generics: uncalled('str(items)', '(items: list) -> None'),
  disallow_incomplete_defs: uncalled('str((one, two))', '(one: int, two) -> None'),
  disallow_untyped_defs: uncalled('str(one)', '(one)'),
  disallow_untyped_calls: uncalled('def inner():  # type: ignore\n    pass\n\ninner()'),
  warn_return_any: uncalled('return eval("1")', '() -> int'),
  warn_unused_ignores: uncalled('str(1)  # type: ignore'),
  strict_equality: uncalled('str(len("1") == str(1))'),
  warn_redundant_casts: uncalled('from typing import cast\n\nstr(cast(int, len("1")))'),
  disallow_subclassing_any: undefined,
  disallow_untyped_decorators: undefined,
  extra_checks: undefined,
  no_implicit_reexport: undefined,
};

/** `no_NAME` stands for the option NAME set to false. The rest are error codes. */
const OTHERS: Record<string, string | undefined> = {
  strict_optional: uncalled('count: int = None\nstr(count)'),
  no_implicit_optional: uncalled('str(count)', '(count: int = None) -> None'),
  no_ignore_missing_imports: uncalled('import planted_missing\n\nstr(planted_missing)'),
  warn_no_return: uncalled('if str(1):\n    return 1', '() -> int'),
  warn_unreachable: uncalled('return\nstr(1)'),
  disallow_any_explicit: undefined,
  disallow_any_expr: undefined,
  disallow_any_decorated: undefined,
  disallow_any_unimported: undefined,
};

const CODES: Record<string, string> = {
  assignment: uncalled('count: int = "planted"\nstr(count)'),
  'arg-type': uncalled('chr("planted")'),
  'attr-defined': uncalled('str(1).planted'),
  'call-arg': uncalled('chr()'),
  index: uncalled('len("1")[0]'),
  'name-defined': uncalled('str(planted_unknown)'),
  operator: uncalled('len("1") + "planted"'),
  'return-value': uncalled('return "planted"', '() -> int'),
  'union-attr': uncalled('text.upper()', '(text: "str | None") -> None'),
};

/** Python loads this before mypy starts. It has mypy read its own flags and settings, and ends there. */
const CODE = `
def interview():
    from mypy import config_parser, errorcodes, main, util, version
    sources, options = main.process_options(GIVEN["args"])
    files = {}
    for source in filter(lambda one: one.path and os.path.isfile(one.path), sources):
        own = options.clone_for_module(source.module)
        with open(source.path, errors="replace") as file:
            comments = util.get_mypy_comments(file.read())
        if comments:
            own = own.apply_changes(config_parser.parse_mypy_comments(comments, own)[0])
        is_on = lambda name: getattr(own, name[3:], True) is False if name.startswith("no_") else getattr(own, name, False)
        is_enabled = lambda code: code not in own.disabled_error_codes and (code.default_enabled or code in own.enabled_error_codes)
        codes = [code.code for code in errorcodes.error_codes.values() if is_enabled(code)]
        files[os.path.abspath(source.path)] = None if own.ignore_errors else " ".join([*filter(is_on, GIVEN["options"]), *codes])
    answer({"version": version.__version__, "settings": options.config_file, "exclude": options.exclude, "files": files})
    os._exit(0)

if os.path.basename(sys.argv[0]) in ("mypy", "-m"):
    interview()
`;

interface Answer {
  version: string;
  settings: string | null;
  exclude: string[];
  /** The files that it is given → their options and error codes, or null where errors are ignored. */
  files: Record<string, string | null>;
}

async function ask(asking: Asking) {
  const args = argumentsOf(asking);
  const given = { args, options: Object.keys({ ...STRICT, ...OTHERS }) };
  // If the module does not take over, mypy has nothing to do.
  const { answer } = await withModule<Answer>(asking, { name: 'sitecustomize', code: CODE, given }, ['--version']);
  return {
    ...answer,
    files: new Map(Object.entries(answer.files).map(([file, names]) => [fromRoot(asking, file), names])),
  };
}

export const questions: Questions = {
  async whyMissed(asking, files, rule) {
    const answer = await ask(asking);
    const settings = asList(answer.settings).map((file) => fromRoot(asking, file));
    const blame = (pattern: RegExp, rest: string): Cause => {
      const place = whereWritten(asking, settings, pattern);
      return place ? causeAt(place, rest) : { hint: `a setting or a flag of mypy ${rest}` };
    };
    const ignoresErrors = blame(/ignore_errors\s*=\s*true/i, 'sets ignore_errors for these modules');
    const disabled = blame(/disable_error_code/, `disables the error code ${rule}`);
    const excluded = cached((pattern) => blame(new RegExp(escaped(pattern)), `excludes ${quote(pattern)}`));
    // Other patterns may mean something else in Python.
    const excludes = answer.exclude.filter(
      (pattern) => /^[\w/.*^$|\\-]+$/.test(pattern) && !/^\*|\\[A-Z]|\*\*|\\$/.test(pattern),
    );
    const folder = fromRoot(asking, '.');
    return causesOf(files, (file) => {
      const names = answer.files.get(file);
      const comment = switchedOff(asking, mypy, file, (name) => name === rule);
      if (comment || names === null) return comment ?? ignoresErrors;
      if (names !== undefined) return rule === undefined || names.split(' ').includes(rule) ? undefined : disabled;
      const pattern = excludes.find((one) => new RegExp(one).test(path.relative(folder, file)));
      return pattern
        ? excluded(pattern)
        : {
            hint: 'these are not among the files that mypy is given, by its arguments and its "files" and "exclude" settings',
          };
    });
  },

  async rules(asking, files) {
    const answer = await ask(asking);
    const toRules = cached((names): Rules =>
      Object.fromEntries(
        names
          .split(' ')
          .map((name) => [name, { level: 'fails', ...(Object.hasOwn(STRICT, name) && { group: 'strict' }) }]),
      ),
    );
    const sets = setsOf(files, (file) => asList(answer.files.get(file)).map(toRules)[0]);
    return { sets, overall: {}, versions: { mypy: answer.version } };
  },

  example: (file, name) =>
    file.endsWith('.py') ? new Map(Object.entries({ ...STRICT, ...OTHERS, ...CODES })).get(name) : undefined,
};
