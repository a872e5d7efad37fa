// Lines such as `::error file=a.js,line=2,title=no-var::message`, which some tools add by themselves on GitHub.
import { finding, placeAt, type Rule, statusOfSeverity } from '../diagnostic.js';

const ANNOTATION = /^::(error|warning|notice) (.*?)::/;

const unescaped = (value: string): string => value.replace(/%(?:25|2C|3A|0A|0D)/g, decodeURIComponent);

/** An annotation as a finding whose check is its title. */
export function annotationIn(line: string, tool?: string): Rule | undefined {
  const [, severity, properties] = ANNOTATION.exec(line) ?? [];
  if (properties === undefined) return undefined;
  const values = new Map(
    Array.from(properties.matchAll(/(?:^|,)(\w+)=([^,]*)/g), ([, key, value]) => [key, unescaped(value!)]),
  );
  const place = placeAt(values.get('file'), values.get('line'));
  return finding(tool, values.get('title') ?? '', statusOfSeverity(severity), line, place);
}
