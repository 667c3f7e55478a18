/** One line of `doctor`. A failure's `detail` says how to fix it, and holds no secret. */
export interface Check {
  name: string;
  ok: boolean;
  detail: string;
}
