import { createHash } from 'node:crypto';

const UTF8_OR_STRAY_BYTE =
  /((?:[\xc2-\xdf][\x80-\xbf]|\xe0[\xa0-\xbf][\x80-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]{2}|\xed[\x80-\x9f][\x80-\xbf]|\xf0[\x90-\xbf][\x80-\xbf]{2}|[\xf1-\xf3][\x80-\xbf]{3}|\xf4[\x80-\x8f][\x80-\xbf]{2}){1,4096})|[\x80-\xff]/g;
const STRAY_BASE = 0xdc00;

/** UTF-8 that loses nothing: any other byte becomes a lone surrogate, which `toBytes` turns back. */
export function toText(bytes: Buffer): string {
  return bytes
    .toString('latin1')
    .replace(UTF8_OR_STRAY_BYTE, (match, utf8?: string) =>
      utf8 ? Buffer.from(utf8, 'latin1').toString() : String.fromCharCode(STRAY_BASE + match.charCodeAt(0)),
    );
}

export function toBytes(text: string): Buffer {
  const parts = text.split(/([\udc80-\udcff]+)/u);
  // Latin-1 keeps the low byte of each surrogate, which is the byte that it stands for.
  return Buffer.concat(parts.map((part, index) => Buffer.from(part, index % 2 ? 'latin1' : 'utf8')));
}

export const digest = (content: string | Uint8Array): string => createHash('sha256').update(content).digest('hex');
