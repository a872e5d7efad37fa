import { needs } from './tools.js';

export const WITHOUT_ROOT = needs('a way to drop root', '[ "$(id -u)" != 0 ] || command -v setpriv');

/** Put before a command, it makes permissions hold for root too. */
export const AS_USER = process.getuid() === 0 ? 'setpriv --bounding-set=-dac_override,-dac_read_search ' : '';
