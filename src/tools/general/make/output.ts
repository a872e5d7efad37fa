import { DEATH_CODES } from '../../../base/signals.js';
import { detached, type Mark } from '../../../output/diagnostic.js';
import type { ToolOutput } from '../../../output/known-tools.js';
import { MOST_HELD, type Shape } from '../../../output/line-reader.js';

/**
 * `make[1]: *** [Makefile:5: target] Error 1`, in any language, and perhaps after a line that a recipe left unfinished.
 * An ignored failure has no stars. Before GNU Make 4.2 there is no file and line.
 */
const FAILURE = /make(?:\[(\d+)\])? ?[:：] ?(\*\*\* )?\[(?:[^\]]*?:\d+ ?[:：] ?|<builtin> ?[:：] ?)?(.+)\] (.+)$/;
/** In place of an exit code there may be a signal's name, as `Killed` or `Killed: 9`. */
const EXIT_CODE = /^[^:\d]*(\d+)/;

/** The targets that failed. They are held, as a target that runs make again is reported after those of that run. */
export function targets(): { read(line: string): Mark[] | undefined; end(): Mark[] } {
  const held: { target: Mark; depth: number }[] = [];
  const end = () => held.splice(0).map(({ target }) => target);
  return {
    read(line) {
      const [, level, stars, check, ending] = (line.includes('make') && FAILURE.exec(line)) || [];
      if (check === undefined) return undefined;
      const depth = Number(level ?? 0);
      const inner = held.slice(held.findLastIndex((one) => one.depth <= depth) + 1).map(({ target }) => target);
      const code = EXIT_CODE.exec(ending!)?.[1];
      const diedItself = code === undefined || DEATH_CODES.includes(Number(code));
      const killed =
        diedItself || (inner.some((one) => one.skip === 'killed') && !inner.some((one) => one.status === 'failed'));
      const ignored = !stars || ending!.includes('(ignored)');
      const target = detached<Mark>({
        check,
        status: killed ? 'skipped' : 'failed',
        kind: 'mark',
        text: line,
        skip: killed ? 'killed' : undefined,
        within: [],
      });
      for (const one of inner) one.within!.push(target.check);
      for (const one of ignored ? [...inner, target] : []) {
        Object.assign(one, { status: 'warned', warning: 'tolerated' });
      }
      held.push({ target, depth });
      return held.length < MOST_HELD ? [] : end();
    },
    end,
  };
}

/** In other text, a target may be a mere wrapper of the checks, unless a row has its name. */
const labelledTargets: Shape = {
  sign: /^.*make(?:\[\d+\])? ?[:：]/,
  keyword: '] ',
  reader({ isLabel }) {
    const reader = targets();
    const labelled = (found: Mark[]) => found.filter(({ check }) => isLabel(check));
    return {
      read(line) {
        const found = reader.read(line);
        return found && labelled(found);
      },
      end: () => labelled(reader.end()),
    };
  },
};

export const output: ToolOutput = { shapes: [labelledTargets], wrapperLines: [/^\S*make(?:\[\d+\])?: /] };
