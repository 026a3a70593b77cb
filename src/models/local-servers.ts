import * as z from "zod";

const PROBE_TIMEOUT_MS = 1000;

const ModelList = z.object({ data: z.array(z.object({ id: z.string() })) });

/** The chat models of an OpenAI-compatible server, or none if nothing like one answers there in time. */
export async function listServerModels(baseUrl: string): Promise<string[]> {
  try {
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    const response = await fetch(`${baseUrl}/models`, { signal, proxy: false, redirect: "error" });
    const ids = ModelList.parse(await response.json()).data.map((model) => model.id);
    return ids.filter((id) => !/embed/i.test(id));
  } catch {
    return [];
  }
}
