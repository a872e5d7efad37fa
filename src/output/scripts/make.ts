import { detached, type Diagnostic, type Mark } from '../diagnostic.js';
import { type LineReader, MOST_HELD, type Shape, TAKEN } from '../line-reader.js';

/** A shell reports a child that died of SIGILL, ABRT, BUS, FPE, KILL, SEGV or TERM with one of these. */
export const DEATH_CODES = [132, 134, 135, 136, 137, 139, 143];

/**
 * `make[1]: *** [Makefile:5: target] Error 1`, in any language, and perhaps after a line that a recipe left unfinished.
 * An ignored failure has no stars. Before GNU Make 4.2 there is no file and line.
 */
const FAILURE = /make(?:\[(\d+)\])? ?[:：] ?(\*\*\* )?\[(?:[^\]]*?:\d+ ?[:：] ?|<builtin> ?[:：] ?)?(.+)\] (.+)$/;
/** In place of an exit code there may be a signal's name, as `Killed` or `Killed: 9`. */
const EXIT_CODE = /^[^:\d]*(\d+)/;

/** The targets that failed. They are held, as a target that runs make again is reported after those of that run. */
export function targets(): LineReader {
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
      for (const one of ignored ? [...inner, target] : [])
        Object.assign(one, { status: 'warned', warning: 'tolerated' });
      held.push({ target, depth });
      return held.length < MOST_HELD ? TAKEN : end();
    },
    end,
  };
}

/** In other text, a target may be a mere wrapper of the checks, unless a row has its name. */
export const labelledTargets: Shape = ({ isLabel }) => {
  const reader = targets();
  const labelled = (found: Diagnostic[]) => found.filter(({ check }) => isLabel(check));
  return {
    read(line, next) {
      const found = reader.read(line, next);
      return found && labelled(found);
    },
    end: () => labelled(reader.end!()),
  };
};
