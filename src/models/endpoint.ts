/** Where and how to reach one model. */

export const PROTOCOLS = ["anthropic", "openai-responses", "openai-chat"] as const;
export type Protocol = (typeof PROTOCOLS)[number];

export interface Endpoint {
  provider: string;
  protocol: Protocol;
  baseUrl: string;
  /** A local server needs none. */
  apiKey?: string;
  /** Where the key came from, such as "ANTHROPIC_API_KEY", so that an error can say what to mend. */
  keySource?: string;
  headers?: Record<string, string>;
  modelId: string;
  contextWindow?: number;
  maxOutputTokens?: number;
  timeouts: { firstByteMs: number; idleMs: number };
}
