/** Where something is written. The file is relative to the root; code tables have no line. */
export interface Place {
  file: string;
  line: number | null;
}

export const showPlace = ({ file, line }: Place): string => (line === null ? file : `${file}:${line}`);
