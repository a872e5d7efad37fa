const MB = 1024 * 1024;

export const LIMITS = {
  tableBytes: 10 * MB,
  results: 100_000,
  mutatedFileBytes: 100 * MB,
  outputBytes: 256 * MB,
  filesToCopy: 1_000_000,
} as const;

export const megabytes = (bytes: number): string => `${Math.ceil(bytes / MB)} MB`;
