import { UsageError } from '../base/errors.js';

export async function auditCommand(): Promise<number> {
  throw new UsageError('audit is not built yet.');
}
