/** The broker did not start, or refused a call with this HTTP status. */
export class MusterError extends Error {
  override name = "MusterError";
  readonly status: number | undefined;

  constructor(reason: string, status?: number) {
    super(reason);
    this.status = status;
  }
}
