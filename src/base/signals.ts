/** A shell reports a child that died of SIGILL, ABRT, BUS, FPE, KILL, SEGV or TERM with one of these. */
export const DEATH_CODES = [132, 134, 135, 136, 137, 139, 143];
