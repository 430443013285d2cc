/** A foreseen error, with a code that a workflow can act on. */
export class Failure extends Error {
  /**
   * @param {string} code
   * @param {string} setting The setting at fault.
   * @param {string} message
   */
  constructor(code, setting, message) {
    super(message);
    this.code = code;
    this.setting = setting;
  }
}

/**
 * Gives any error as the protocol's message `Failure`.
 * @param {unknown} error
 */
export function describeFailure(error) {
  if (error instanceof Failure)
    return { code: error.code, message: error.message, place: { setting: [error.setting] } };
  return { code: "failed", message: error instanceof Error ? error.message : String(error) };
}
