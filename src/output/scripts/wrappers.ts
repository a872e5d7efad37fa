/** What npm, pnpm, yarn, turbo, nx and make add when a command that they ran has failed, whichever that was. */
const WRAPPERS = [
  /^npm (?:error|ERR!|warn|notice)|^[>$] |^error Command failed|^info Visit |^Exit status \d/,
  /^\s*(?:ELIFECYCLE|ERR_PNPM_\w+|WARN|NX|Tasks:|Cached:|Time:|Failed:|Summary:|•)\s/,
  /^(?:Failed|Done|Failed tasks:|- \S+:\S+|\/.*:|\S+ \S+\$ .*|cache (?:hit|miss|bypass)\b.*|::(?:end)?group::.*)$/,
  /^\s*ERROR\s+(?:run failed|\S+@\S* \S+: `)|^\S+#\S+: +(?:ERROR|WARNING) +command |^ERROR: command finished with error/,
  /^(?:ERROR:|error: script) "\S+" exited with/,
  /^\S*make(?:\[\d+\])?: /,
];

export const isWrapperLine = (line: string): boolean => WRAPPERS.some((shape) => shape.test(line));
