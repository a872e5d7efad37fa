import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** A throwaway project without git, for code that only reads. A content that is no text is written as JSON. */
export function folderWith(t, files) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gm-')));
  t.after(() => fs.rmSync(root, { recursive: true }));
  for (const [file, content] of Object.entries(files)) {
    const text = typeof content === 'string' ? content : JSON.stringify(content, null, 2);
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  return { projectRoot: root, repoRoot: root };
}
