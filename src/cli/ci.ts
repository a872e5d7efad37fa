import { UsageError } from '../base/errors.js';

export async function ciCommand(): Promise<number> {
  throw new UsageError('ci is not built yet.');
}
