/** Tells what kind of error a provider sent, in any protocol, whether as an HTTP status or inside a stream. */
import type { ModelErrorKind } from "../core/model.ts";

export interface ProviderError {
  status: number;
  /** The provider's own words. */
  message: string;
  /** Its type, codes and parameter, which are steadier than its words. */
  labels: string;
}

const QUOTA =
  /insufficient_quota|billing_error|spend_limit|usage_limit_exceeded|credit.balance|insufficient balance|exceeded_current_quota/i;
const OVERFLOW =
  /context_length_exceeded|exceed_context_size|prompt is too long|maximum context length|exceeds? (the )?(available )?context|range of input length|exceeded model token limit|input token count.*exceeds/i;
const REASONING =
  /signature|`(redacted_)?thinking`.* block|encrypted.content|reasoning_(content|details)|type 'reasoning'|not persisted/i;
const IMAGES = /image|multi-?modal|\bvision\b/i;
/** Local servers report these as faults of their own. */
const IMAGES_AS_SERVER_FAULT = /image input|(decode|load|process) image/i;

/** An error inside a stream has no status, so it gets the one that its labels stand for. */
const IMPLIED_STATUSES: [RegExp, number][] = [
  [/rate_limit|slow_down/, 429],
  [/authentication|invalid_api_key/, 401],
  [/permission/, 403],
  [/not_found/, 404],
  [/request_too_large/, 413],
  [/invalid|bad_?request|policy|image/i, 400],
];

const fieldsOf = (value: unknown): Record<string, unknown> => Object(value);
const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

export function readError(body: unknown, httpStatus?: number): ProviderError {
  const outer = Array.isArray(body) ? body[0] : body;
  const error = fieldsOf(outer).error ?? outer;
  const { message, detail, type, code, param, details, metadata } = fieldsOf(error);
  const labels = [type, code, param, fieldsOf(details).error_code].filter(isText).join(" ");
  // A gateway keeps the words of the service behind it in `metadata.raw`.
  const words = [error, message, detail, fieldsOf(metadata).raw].filter(isText).join(": ");
  const statusInCode = /^[45]\d\d$/.test(String(code)) ? Number(code) : undefined;
  const status = httpStatus ?? statusInCode ?? IMPLIED_STATUSES.find(([words]) => words.test(labels))?.[1] ?? 500;
  return { status, labels, message: words || (error ? JSON.stringify(error) : "") };
}

export function kindOf({ status, message, labels }: ProviderError, modelId: string, headers?: Headers): ModelErrorKind {
  // A model's name may hold any word, such as "vision".
  const said = `${labels} ${message.replaceAll(modelId, "")}`;
  if (status === 402 || QUOTA.test(said)) return "quota";
  if (status === 401 || status === 403) return "auth";
  if (status !== 429 && OVERFLOW.test(said)) return "overflow";
  if ([400, 404, 415, 422].includes(status)) {
    if (REASONING.test(said)) return "reasoning";
    if (IMAGES.test(said)) return "images";
  }
  if (status === 413 || (status === 500 && IMAGES_AS_SERVER_FAULT.test(said))) return "images";
  const advice = headers?.get("x-should-retry");
  const mayPass = advice ? advice === "true" : status >= 500 || [408, 409, 429].includes(status);
  return mayPass ? "transient" : "rejected";
}

export function askedWaitMs(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const milliseconds = Number.parseFloat(headers.get("retry-after-ms") ?? "");
  const readings = [milliseconds, Number(after || Number.NaN) * 1000, Date.parse(after) - Date.now()];
  const wait = readings.find(Number.isFinite);
  return wait !== undefined && wait > 0 ? wait : undefined;
}
