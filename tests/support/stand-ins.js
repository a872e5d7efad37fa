// Shell scripts that catch the audit's probes and print what the real tools print, and start in a few milliseconds.
// Each reads src/ in its folder, and leaves the first letter of its name in $OUTSIDE/trials. Asked a question, it fails.
const standIn = (letter, findings) => `#!/bin/sh
case "$*" in *--showConfig* | *--listFiles* | *--file-info* | *--print-config*) exit 9 ;; esac
printf ${letter} >>"$OUTSIDE/trials"
! ${findings} | grep .
`;

export const STAND_INS = {
  '../outside/bin/tsc': standIn(
    't',
    `grep -rn ': number = true' src | sed "s/:\\([0-9]*\\):.*/(\\1,7): error TS2322: Type 'boolean' is not assignable to type 'number'./"`,
  ),
  '../outside/bin/eslint': standIn(
    'e',
    `grep -rn debugger "$PWD/src" | awk -F: '{ print $1; print "  " $2 ":3  error  Unexpected debugger statement  no-debugger" }'`,
  ),
  '../outside/bin/prettier': standIn(
    'p',
    `grep -rl 'Planted[.]  $' src | awk '{ print "[warn] " $0 } END { if (NR) print "[warn] Code style issues found in " NR " files. Run Prettier with --write to fix." }'`,
  ),
};

/** Puts the tools in a sandbox's ../outside/bin first on its PATH. */
export function withOwnTools(box) {
  box.env.PATH = `${box.outside}/bin:${box.env.PATH}`;
  return box;
}
