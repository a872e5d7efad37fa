// The English in which scripts say how a check went.
import type { Status } from '../diagnostic.js';

export const NOUN = '(?:check|step|rule|test|hook|job|task|script|stage|gate|target)';

/** Names for the gate as a whole, which fails when any check does. */
export const WHOLE_GATE = String.raw`${NOUN}s?|verify|verification|validation|ci|command|run|commit|pre-commit|husky|all|\S+\.sh`;
export const IS_WHOLE_GATE = new RegExp(`^(?:${WHOLE_GATE})(?: checks)?$`, 'i');

const PROBLEMS = '(?:error|problem|failure|violation|issue|finding|offen[cs]e)s?';
const SOME = String.raw`(?:[1-9]\d*|an?|some)`;
const FAILED = [
  'fail(?:ed|ure)?|errored|errors?|fatal|violat(?:ed|ion)|not ok|did not pass|[❌✗✖✘×]',
  String.raw`exit(?:ed)?(?: with)?(?: exit)?(?: code| status)? \(?[1-9]\d*`,
  String.raw`(?:(?:found|reported|detected) (?:${SOME} )?|${SOME} )(?:\w+ )?${PROBLEMS}|[1-9]\d* (?:\w+ )?failed`,
].join('|');
const WARNED = String.raw`(?:found )?(?:${SOME} )?(?:warn(?:ings?|ed)?|note|notice|info|hint|tip|help|debug|deprecated)|⚠`;
const PASSED = [
  'ok|okay|pass(?:ed|es)?|succe(?:ss|ssful|eded)|clean|done|fine|good|green|up.to.date|[✓✔✅]',
  `all (?:\\w+ ){0,2}(?:good|clear|clean|ok|fine|passed)|(?:found )?(?:no|0) (?:\\w+ )?(?:${PROBLEMS}|failed)`,
].join('|');
const NOT_RUN =
  "skip(?:ped|ping)?|(?:not|never|did not|didn't|will not|won't|could not|cannot) (?:be )?(?:run|ran|start(?:ed)?|reached|executed|checked|attempted)|cancell?ed|aborted|blocked|(?:dependenc|prerequisite|upstream|earlier|previous)\\w* (?:\\w+ )?(?:failed|failure)";
const SKIPPED = [
  NOT_RUN,
  'failed to (?:run|start|load|launch)|disabled|pending|waiting|queued|ignored|cached|killed|timed out|interrupted|n/a',
  'nothing to|no (?:\\w+ )?files|not (?:installed|configured|enabled|applicable|needed)|(?:command )?not found$',
].join('|');

const BEFORE = String.raw`^(?: ${NOUN}s?)?(?: \([^()]*\))?[\s:.…=>→|—–-]+(?:(?:has|is|was) |(?:status|result)[:=] ?)?[[(]?`;
/** A verdict ends its sentence or goes on to a reason. `lint error count` and `lint failed?` give none. */
const AFTER = String.raw`\ufe0f?(?=$|\s*[^\w\s?/-]| - | +(?:with|on|in|for|at|after|because|due|found|detected|\d))`;
const verdict = (words: string, after = AFTER) => new RegExp(`${BEFORE}(?:${words})${after}`, 'iu');

const VERDICTS: [Status, RegExp][] = [
  ['skipped', verdict(SKIPPED, String.raw`(?![\w-])`)],
  ['passed', verdict(PASSED)],
  ['failed', verdict(FAILED)],
  ['warned', verdict(WARNED)],
];
const SHOUTED = /^[\s:.…=|-]+(?:FAIL(?:ED)?|ERROR) /;
export const ANY_VERDICT = verdict([SKIPPED, PASSED, FAILED, WARNED].join('|'), '');
const COUNT_OF_NONE = /^[\s:=]*(?:0|none|false|no)\s*(?:$|[,;)])/i;
const EXCUSED = /\b(?:ignored|ignoring|non-?(?:blocking|fatal)|allowed to fail|advisory|as expected|retrying)\b/i;

const WAS_NOT_RUN = new RegExp(
  String.raw`(?: [([]|: | [-—] )(?:${NOT_RUN})(?:$|[)\]:,;]| (?:because|as|since|by|due|\())`,
  'i',
);
/** Whether the detail after a failed check's name says that it did not run, as ` (blocked by build)` does. */
export const saysNotRun = (detail: string): boolean => WAS_NOT_RUN.test(detail);

/** The status that follows a check's name, as in ` failed`, `: OK` or `... skipped`. */
export function statusOfVerdict(rest: string): Status | undefined {
  for (const [status, shape] of ANY_VERDICT.test(rest) ? VERDICTS : []) {
    const match = shape.exec(rest);
    if (!match) continue;
    if (status !== 'failed') return status;
    const after = rest.slice(match[0].length);
    if (saysNotRun(after)) return 'skipped';
    return COUNT_OF_NONE.test(after) ? 'passed' : EXCUSED.test(after) ? 'warned' : 'failed';
  }
  return SHOUTED.test(rest) ? 'failed' : undefined;
}

/** A remark that tells what is being done, or what the reader might do. */
const NARRATION =
  /^(?:(?:re-?)?(?:check|scann?|runn?|lint|test|read|look|us|start|process|load|validat|verify|inspect|analy[sz]|examin|format|build|compil|writ|watch|finish|complet|search|consider|visit|select|open)(?:ing|ed)|checks|runs|scans|ran|read|wrote|will|would|see|run|try|use|to|for|if|you|please)\b/i;
/** A value in an object that is being shown. */
const DATA = /^["'`{[].*["'`,{[]$/;
const ALL_WELL = new RegExp(`(?:^|\\W)(?<!not )(?:${PASSED}|${SKIPPED}|unchanged)(?: found)?\\W*$`, 'iu');
const DID_NOT_RUN = new RegExp(`\\b(?:${SKIPPED})\\b`, 'i');
const DENIAL = /\b(?:no|0|zero|none|nothing|without)\b/i;
const COMPLAINT =
  /\b(?:errors?|fail(?:ed|ures?)|missing|must|invalid|forbidden|not allowed|too \w+|exceeds?|broken|bad|wrong|stale|out of date|mismatch|differs?|unexpected|violat\w+|(?:found|detected)(?! \d))\b/i;

/**
 * The status of words that follow `NAME: ` and give no verdict. They fail the check if they complain, or say something
 * of `brokenFile`. If they might mean either, they count as a warning does.
 */
export function statusOfRemark(said: string, brokenFile: string | undefined): Status | undefined {
  if (NARRATION.test(said) || DATA.test(said) || ALL_WELL.test(said) || (!brokenFile && DID_NOT_RUN.test(said))) {
    return undefined;
  }
  if (DENIAL.test(said.replace(/\bno-/g, '')) || /\bwarn/i.test(said)) return 'warned';
  const isSentence = brokenFile !== undefined && /\p{L}{2}/u.test(said.replace(brokenFile, '').replace(/\(.*\)/, ''));
  return isSentence || COMPLAINT.test(said) ? 'failed' : 'warned';
}
