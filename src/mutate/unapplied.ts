/** A mutation that cannot be made. Its row gets the verdict of this name. */
export class Unapplied extends Error {
  constructor(
    reason: string,
    readonly hint?: string,
  ) {
    super(reason);
  }
}
