/** The providers that need no config. */
import type { Protocol } from "./endpoint.ts";

export interface BuiltInProvider {
  title: string;
  protocol: Protocol;
  baseUrl: string;
  /** The variable that moves it elsewhere. */
  baseUrlEnv: string;
  /** Only a hosted provider has a key, and models that are known in advance: the first is its default. */
  apiKeyEnv?: string;
  models?: string[];
}

export const BUILT_IN_PROVIDERS: Record<string, BuiltInProvider> = {
  anthropic: {
    title: "Anthropic",
    protocol: "anthropic",
    baseUrl: "https://api.anthropic.com",
    baseUrlEnv: "ANTHROPIC_BASE_URL",
    apiKeyEnv: "ANTHROPIC_API_KEY",
    models: ["claude-sonnet-5-6", "claude-opus-5-6", "claude-haiku-5-5"],
  },
  openai: {
    title: "OpenAI",
    protocol: "openai-responses",
    baseUrl: "https://api.openai.com/v1",
    baseUrlEnv: "OPENAI_BASE_URL",
    apiKeyEnv: "OPENAI_API_KEY",
    models: ["gpt-6.2-sol", "gpt-6.3-astra", "gpt-6-luna"],
  },
  ollama: { title: "Ollama", protocol: "openai-chat", baseUrl: "http://127.0.0.1:11434/v1", baseUrlEnv: "OLLAMA_HOST" },
  llamacpp: {
    title: "llama.cpp",
    protocol: "openai-chat",
    baseUrl: "http://127.0.0.1:8080/v1",
    baseUrlEnv: "LLAMACPP_BASE_URL",
  },
  lmstudio: {
    title: "LM Studio",
    protocol: "openai-chat",
    baseUrl: "http://127.0.0.1:1234/v1",
    baseUrlEnv: "LMSTUDIO_BASE_URL",
  },
};

export function baseUrlOf({ baseUrl, baseUrlEnv, apiKeyEnv }: BuiltInProvider): string {
  const given = process.env[baseUrlEnv]?.trim().replace(/\/+$/, "");
  if (!given || apiKeyEnv) return given || baseUrl;
  // A local server is often named by its host alone, as Ollama's own tools allow.
  const address = given.includes("://")
    ? given
    : `http://${given}${/:\d+$/.test(given) ? "" : `:${new URL(baseUrl).port}`}`;
  return address.endsWith("/v1") ? address : `${address}/v1`;
}
