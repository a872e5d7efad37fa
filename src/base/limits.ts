const MB = 1024 * 1024;

export const LIMITS = {
  tableBytes: 10 * MB,
  results: 100_000,
  mutatedFileBytes: 100 * MB,
  outputBytes: 256 * MB,
  filesToCopy: 1_000_000,
  /** Of the files that a reset may need. */
  savedBytes: 100 * MB,
  /** Of all warm copies together. */
  warmBytes: 5000 * MB,
  /** Of all the base commits that `compare` keeps. */
  compareCacheBytes: 100 * MB,
} as const;

export const megabytes = (bytes: number): string => `${Math.ceil(bytes / MB)} MB`;
