import { isDeepStrictEqual } from 'node:util';
import { asList, isRecord } from '../../base/collections.js';
import { UNKNOWN } from '../../shell/unknown.js';

type Leg = Record<string, unknown>;

/** GitHub refuses a larger matrix. */
const MOST_LEGS = 256;
const MOST_COMBINATIONS = 4096;

const holds = (value: unknown, wanted: unknown): boolean =>
  isRecord(wanted) && isRecord(value)
    ? Object.entries(wanted).every(([key, inner]) => holds(value[key], inner))
    : isDeepStrictEqual(value, wanted);

/** The combinations of a matrix, by GitHub's rules for `include` and `exclude`. Past the limit, the first ones. */
export function legsOf(matrix: unknown): Leg[] {
  if (matrix === undefined) return [{}];
  if (!isRecord(matrix)) return [{ [UNKNOWN]: UNKNOWN }];
  const { include, exclude, ...axes } = matrix;
  let legs: Leg[] = Object.keys(axes).length > 0 ? [{}] : [];
  for (const [name, values] of Object.entries(axes)) {
    const list = asList(values).slice(0, MOST_LEGS);
    const kept = legs.slice(0, Math.ceil(MOST_COMBINATIONS / list.length));
    legs = kept.flatMap((leg) => list.map((value) => ({ ...leg, [name]: value })));
  }
  legs = legs.filter((leg) => !asList(exclude).some((one) => holds(leg, one))).slice(0, MOST_LEGS);
  const added: Leg[] = [];
  for (const entry of asList(include).map((one): Leg => (isRecord(one) ? one : { [UNKNOWN]: UNKNOWN }))) {
    const fits = (leg: Leg) => Object.keys(axes).every((name) => !(name in entry) || holds(leg[name], entry[name]));
    if (!legs.some(fits)) added.push(entry);
    legs = legs.map((leg) => (fits(leg) ? { ...leg, ...entry } : leg));
  }
  return [...legs, ...added].slice(0, MOST_LEGS);
}
