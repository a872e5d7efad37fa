// Apart from paths.ts, since the library's public types must not need those of Node.

/** Where something is written. The file is relative to the project root; code tables have no line. */
export interface Place {
  file: string;
  line: number | null;
}
