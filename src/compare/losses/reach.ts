// Files in which the base caught a fault and the head does not.
import path from 'node:path';
import { type Inventory, type Planted, verdictOf } from '../../audit/inventory.js';
import { asList, groupBy } from '../../base/collections.js';
import { ancestors } from '../../base/paths.js';
import { isAmongTests, isProse, isShipped } from '../../files/kind.js';
import { FAULTS } from '../../results/audit.js';
import type { ProbeName } from '../../table/schema.js';
import type { Change } from '../change/change.js';
import type { Loss } from './loss.js';

const DATA = ['json', 'yaml', 'toml'];

/** What the head must catch, going by what the base did. */
export class Expectations {
  private readonly byFile: Map<string, Planted>;
  private readonly caught: Map<string, Planted[]>;
  private readonly byFolder: Map<string, Planted[]>;

  constructor(
    private readonly base: Inventory,
    private readonly change: Change,
  ) {
    this.byFile = new Map(base.plants.map((plant) => [`${plant.probe}\n${plant.file}`, plant]));
    this.caught = groupBy(
      base.plants.filter((plant) => this.wasCaught(plant)),
      ({ probe, language }) => `${probe}\n${language}`,
    );
    this.byFolder = groupBy(base.plants, ({ probe, language, file }) => `${probe}\n${language}\n${path.dirname(file)}`);
  }

  hasAny(probe: ProbeName): boolean {
    return [...this.caught.keys()].some((key) => key.startsWith(`${probe}\n`));
  }

  /** The plant of the base which shows that one of the head should be caught: the same file's, or for a new file one of its language. */
  of({ probe, file, language, excuse }: Planted): Planted | undefined {
    const before = this.change.inBase(file);
    // Whether a test minds a broken data file says what that file is for, and not how far a check reaches.
    const isTestData = probe === 'syntax' && DATA.includes(language) && isAmongTests(file);
    if (isTestData && before !== file) return undefined;
    const own = this.byFile.get(`${probe}\n${before}`);
    if (own || before === file) return own && this.wasCaught(own) ? own : undefined;
    if (excuse) return undefined;
    // A new test, example or page among others of its kind that were never checked takes nothing away.
    const neighbours = [...ancestors(path.dirname(file))]
      .map((folder) => this.byFolder.get(`${probe}\n${language}\n${folder}`))
      .find(Boolean);
    const isUsual =
      probe !== 'test' &&
      (!isShipped(file) || isProse(file) || DATA.includes(language)) &&
      !neighbours?.some((one) => this.wasCaught(one));
    return isUsual ? undefined : this.caught.get(`${probe}\n${language}`)?.[0];
  }

  private wasCaught(plant: Planted): boolean {
    return verdictOf(plant, this.base.stages) === 'caught';
  }
}

const NOT_CAUGHT: Loss['what'] = ['is no longer caught', 'are no longer caught'];
const ONLY_REPORTED: Loss['what'] = [
  'is still reported, but no longer fails the gate',
  'are still reported, but no longer fail the gate',
];
const NOT_IN_NEW_FILE: Loss['what'] = [
  'is caught in other files of this language, but not',
  'are caught in other files of this language, but not',
];

/** What a pattern that leaves this file out is likely to hold: its path, that of a folder above it, or their names. */
export function cluesToFolders(file: string): string[] {
  const paths = [...ancestors(file)].filter((one) => one !== '.');
  return [...paths, ...paths.map((one) => path.basename(one))];
}

/** `head` holds the plants that were tried. One that no stage was there to look at got through. */
export function lostReach(base: Inventory, head: Inventory, change: Change): Loss[] {
  const expectations = new Expectations(base, change);
  const red = head.stages.filter(({ baseline }) => baseline === 'red');
  return head.plants.flatMap((plant): Loss[] => {
    const verdict = verdictOf(plant, head.stages) ?? 'missed';
    const earlier = verdict === 'missed' || verdict === 'unenforced' ? expectations.of(plant) : undefined;
    const catcher = earlier?.seen.find((seen) => seen.verdict === 'caught');
    const stage = base.stages.find(({ name }) => name === catcher?.stage);
    if (!earlier || !stage) return [];
    // What a stage that is red in the head would have caught is not known.
    if (red.some(({ name }) => name === stage.name) || (red.length > 0 && plant.seen.length === 0)) return [];
    const { probe, file } = plant;
    const cause = plant.seen.find((seen) => seen.cause)?.cause;
    const isNew = change.inBase(file) === undefined;
    const what = verdict === 'unenforced' ? ONLY_REPORTED : isNew ? NOT_IN_NEW_FILE : NOT_CAUGHT;
    const [check] = catcher?.labels ?? [];
    const clues = [...cluesToFolders(file), ...asList(check), `*${path.extname(file)}`];
    const tool = stage.tools[probe]?.[0] ?? stage.title;
    const nowWarns = verdict === 'unenforced';
    return [
      {
        kind: 'reach',
        tool,
        name: FAULTS[probe],
        what,
        check,
        files: [file],
        fault: { probe },
        clues,
        nowWarns,
        ...cause,
      },
    ];
  });
}
