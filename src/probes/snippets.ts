// The probes, as data. The first entry that suits a file is the one that is planted in it.
import type { ProbeName } from '../table/schema.js';
import { exemptionOf, hasTestName, holdsTests, isAmongTests, isGenerated, isShipped } from '../files/kind.js';
import type { Language, SourceFile } from '../files/language.js';

/**
 * Text to add at the end of a file. In it, NAME is a name of that file's own, FILE its path, NOTE what starts a comment
 * and KEY a made-up key. A fault does nothing when the file is run, unless that is the fault.
 */
export interface Snippet {
  probe: ProbeName;
  languages: Language[];
  suits?: (file: SourceFile) => boolean;
  fault: string;
  /** Harmless, and laid out like the fault in lines that are no shorter, so that a formatter treats both alike. */
  twin?: string;
  /** The name of the test that it plants. */
  label?: string;
  /** It goes before the line that this matches, if there is one. */
  before?: RegExp;
}

const SCRIPTS: Language[] = ['javascript', 'typescript'];
const CODE: Language[] = [...SCRIPTS, 'declarations', 'python', 'shell', 'go', 'rust'];
const COMMENTED: Language[] = [...CODE, 'yaml'];
const COMMENT = 'NOTE Planted.\n';

/** Broken settings stop a tool instead of testing it, and a fixture may be meant not to parse. */
const mustParse = (file: SourceFile): boolean => exemptionOf(file) === undefined;
const isSource = (file: SourceFile): boolean => isShipped(file.path) && !/^(scripts?|tools)\//.test(file.path);
const has = (pattern: RegExp) => (file: SourceFile) =>
  (isAmongTests(file.path) || holdsTests(file)) && pattern.test(file.text);
const lines = (line: (index: number) => string): string =>
  Array.from({ length: 400 }, (_, index) => line(index)).join('');

const failingTest = (call: string): Snippet => ({
  probe: 'test',
  languages: SCRIPTS,
  suits: has(new RegExp(`^\\s*(await |void )?${call}(\\.\\w+)*[(\`]`, 'm')),
  fault: `${call}('planted failure (FILE)', () => {\n  throw new Error('planted');\n});\n`,
  twin: `${call}('planted success (FILE)', () => {\n  void new Error('harmless');\n});\n`,
  label: 'planted failure',
});

export const SNIPPETS: Snippet[] = [
  {
    probe: 'syntax',
    languages: [...SCRIPTS, 'declarations', 'go', 'rust', 'python'],
    suits: mustParse,
    fault: '= ) planted (\n',
    twin: COMMENT,
  },
  { probe: 'syntax', languages: ['shell'], suits: mustParse, fault: 'fi done )\n', twin: COMMENT },
  { probe: 'syntax', languages: ['json'], suits: mustParse, fault: '} planted {\n' },
  { probe: 'syntax', languages: ['yaml'], suits: mustParse, fault: '] planted: "\n', twin: COMMENT },

  {
    probe: 'type',
    languages: ['typescript'],
    fault: 'const NAME: number = true;\nObject(NAME);\n',
    twin: 'const NAME: unknown = true;\nObject(NAME);\n',
  },
  {
    probe: 'type',
    languages: ['javascript'],
    fault: '/** @type {number} */\nconst NAME = true;\nObject(NAME);\n',
    twin: '/** @type {boolean} */\nconst NAME = true;\nObject(NAME);\n',
  },
  {
    probe: 'type',
    languages: ['declarations'],
    fault: 'declare const NAME: NoSuch;\n',
    twin: 'declare const NAME: unknown;\n',
  },
  {
    probe: 'type',
    languages: ['python'],
    fault: 'NAME: int = True / 2\n',
    twin: 'NAME: float = True / 2\n',
  },
  { probe: 'type', languages: ['go'], fault: 'var _ int = "planted"\n', twin: 'var _ string = "planted"\n' },
  {
    probe: 'type',
    languages: ['rust'],
    fault: 'const _: u32 = "planted";\n',
    twin: 'const _: &str = "planted";\n',
  },

  // Several common rules at once, as a project may have switched any one of them off.
  {
    probe: 'lint',
    languages: SCRIPTS,
    fault: `function NAME() {
  debugger;
  var unused = [];
  let same = Date.now();
  if (same == same) {
    console.log(eval('1'));
  }
}
Object(NAME);
`,
    twin: `function NAME() {
  Object(1);
  const list = [Date];
  const time = Date.now();
  if (time > list.length) {
    Object(list, 'harmless');
  }
}
Object(NAME);
`,
  },
  {
    probe: 'lint',
    languages: ['declarations'],
    fault: 'declare var NAME: Function | any | {};\n',
    twin: 'declare let NAME: number | string | null;\n',
  },
  {
    probe: 'lint',
    languages: ['python'],
    fault: `def NAME(items: object = []) -> None:
    import os

    try:
        unused = items == None
    except:
        pass
`,
    twin: `def NAME(items: object = None) -> None:
    import os

    try:
        os.fspath(str(items is None))
    except OSError:
        return
`,
  },
  {
    probe: 'lint',
    languages: ['shell'],
    fault: 'NAME() {\n  cd $1\n  [ $2 = x ]\n  echo $@\n}\n',
    twin: 'NAME() {\n  ls "$1"\n  [ "$2" = x ]\n  echo "$@"\n}\n',
    // At the end, it would become the command whose exit code the script returns.
    before: /^[^#\s]/m,
  },
  {
    probe: 'lint',
    languages: ['go'],
    fault: 'func _(a int) int {\n\ta = a\n\treturn a\n\treturn 0\n}\n',
    twin: 'func _(a int) int {\n\ta += 2\n\ta *= a + 1\n\treturn a\n}\n',
  },
  {
    probe: 'lint',
    languages: ['rust'],
    fault: 'fn _NAME(a: u8) -> bool {\n    let unused = 1;\n    return a == a;\n}\n',
    twin: 'fn _NAME(a: u8) -> bool {\n    let largest = 1;\n    a > largest + 1\n}\n',
  },
  {
    probe: 'lint',
    languages: ['markdown'],
    fault: '#Planted with [an empty link]()\n',
    twin: 'Planted with no link at all in it.\n',
  },

  { probe: 'format', languages: COMMENTED, fault: 'NOTE Planted.  \n\n\n\n', twin: COMMENT },
  { probe: 'format', languages: ['markdown'], fault: '\n\n\nPlanted. \n\n\n', twin: 'Planted.\n' },
  { probe: 'format', languages: ['json'], fault: '  \n\n' },

  failingTest('test'),
  failingTest('it'),
  {
    probe: 'test',
    languages: SCRIPTS,
    suits: ({ path }) => /\.(test|spec)\.\w+$/.test(path),
    fault: "throw new Error('planted');\n",
    twin: "void new Error('harmless');\n",
  },
  {
    probe: 'test',
    languages: ['python'],
    suits: (file) => (hasTestName(file.path) || holdsTests(file)) && /^\s*(async )?def test/m.test(file.text),
    fault:
      "class TestPlanted(__import__('unittest').TestCase):\n    def test_planted_failure(self) -> None:\n        self.assertTrue(False, 'FILE')\n",
    twin: "class TestPlanted(__import__('unittest').TestCase):\n    def test_planted_success(self) -> None:\n        self.assertFalse(False, 'FILE')\n",
    label: 'test_planted_failure',
    before: /^if __name__ == /m,
  },
  {
    probe: 'test',
    languages: ['go'],
    suits: has(/^func Test\w*\(\w+ \*testing\.T\)/m),
    fault: 'func Test_NAME(t *testing.T) {\n\tt.Error("FILE")\n}\n',
    twin: 'func Test_NAME(t *testing.T) {\n\tt.Log("harmless")\n}\n',
  },
  {
    probe: 'test',
    languages: ['rust'],
    suits: ({ text }) => /^\s*#\[(\w+::)?test\b/m.test(text),
    fault: '#[test]\nfn planted_failure() {\n    assert_eq!(1 + 1, 3);\n}\n',
    twin: '#[test]\nfn planted_success() {\n    assert_eq!(1 + 1, 2);\n}\n',
    label: 'planted_failure',
  },

  { probe: 'secret', languages: [...COMMENTED, 'settings'], fault: 'NOTE KEY\n', twin: 'NOTE FILLER\n' },
  { probe: 'secret', languages: ['markdown'], fault: 'KEY\n', twin: 'FILLER\n' },

  {
    probe: 'coverage',
    languages: SCRIPTS,
    suits: isSource,
    fault: `function NAME() {\n${lines((index) => `  Object(${index});\n`)}}\nObject(NAME);\n`,
    twin: COMMENT,
  },
  {
    probe: 'coverage',
    languages: ['python'],
    suits: isSource,
    fault: `def NAME() -> None:\n${lines((index) => `    str(${index})\n`)}`,
    twin: COMMENT,
  },

  { probe: 'drift', languages: COMMENTED, suits: isGenerated, fault: 'NOTE Edited by hand.\n' },
  { probe: 'drift', languages: ['markdown'], suits: isGenerated, fault: 'Edited by hand.\n' },
];
