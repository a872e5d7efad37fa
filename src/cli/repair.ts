import { UsageError } from '../base/errors.js';

export async function repairCommand(): Promise<number> {
  throw new UsageError('repair is not built yet.');
}
