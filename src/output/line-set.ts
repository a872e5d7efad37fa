/** 53 bits, so that among a million lines, one look-up in nine thousand million finds a line that is not there. */
function hashOf(text: string): number {
  let [low, high] = [0x811c9dc5, 0x9e3779b9];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    low = Math.imul(low ^ code, 0x01000193);
    high = Math.imul((high ^ code) + (high >>> 15), 0x5bd1e995);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** A set of lines that takes eight bytes for each. A sweep may break every file of a project, and strings would hold all their text. */
export class LineSet {
  private hashes = new Float64Array(64);
  private size = 0;
  private isSorted = true;

  add(line: string): void {
    if (this.size === this.hashes.length) {
      const larger = new Float64Array(2 * this.size);
      larger.set(this.hashes);
      this.hashes = larger;
    }
    this.hashes[this.size++] = hashOf(line);
    this.isSorted = false;
  }

  has(line: string): boolean {
    if (!this.isSorted) this.hashes.subarray(0, this.size).sort();
    this.isSorted = true;
    const hash = hashOf(line);
    let [start, end] = [0, this.size];
    while (start < end) {
      const middle = (start + end) >>> 1;
      const found = this.hashes[middle] as number;
      if (found === hash) return true;
      if (found < hash) start = middle + 1;
      else end = middle;
    }
    return false;
  }
}
