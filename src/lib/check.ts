/** The result of one `doctor` check. A failure's `detail` says how to fix it, and holds no secret. */
export interface CheckResult {
  name: string;
  ok: boolean;
  /** A warning is worth reading, but the daemon works despite it, so the check is still `ok`. */
  warning?: boolean;
  detail: string;
}
