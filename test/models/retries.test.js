import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { createWorld, PROTOCOLS, until } from "../support/world.js";
import { chunk, DONE, ofType } from "./support.js";

const never = () => new Promise(() => {});

describe.each(PROTOCOLS)("over %s", (protocol) => {
  test("overload and rate limits are tried again, after the wait that the provider asks for", async () => {
    const script = [
      { status: 529, error: "Overloaded" },
      { status: 429, error: "Slow down", headers: { "retry-after-ms": "42" } },
      { text: "Half", ending: { error: "Busy" } },
      "Done.",
    ];
    const { result, events, stderr } = await (await createWorld({ protocol, script })).prompt();
    expect(result).toMatchObject({ outcome: "completed", text: "Done." });
    expect(ofType(events, "retry_scheduled")).toMatchObject([
      { reason: "test answered 529: Overloaded" },
      { reason: "test answered 429: Slow down", delayMs: 42 },
      { reason: "test reported an error: Busy" },
    ]);
    expect(stderr).toContain("Overloaded");
  });

  test("a reply that is cut short is asked for again, with no text doubled and no call run", async () => {
    const half = { text: "Half", calls: [{ name: "bash", args: { command: "touch ran" } }] };
    const script = [{ ...half, ending: "eof" }, { ...half, ending: "drop" }, "Whole."];
    const world = await createWorld({ protocol, script });
    expect((await world.prompt()).result).toMatchObject({ outcome: "completed", text: "Whole." });
    expect(existsSync(world.path("ran"))).toBe(false);
    expect(world.model.requests[2].body).toEqual(world.model.requests[0].body);
  });

  test("a stream that goes silent is closed and tried again", async () => {
    const again = async () => (await until(() => world.model.requests[0].closed)) && { status: 400, error: "Enough" };
    const script = [{ text: "Half", ending: "hang" }, again];
    const world = await createWorld({ protocol, script, provider: { idleTimeoutMs: 100 } });
    const { events, result } = await world.prompt();
    expect(ofType(events, "retry_scheduled")[0].reason).toContain("providers.test.idleTimeoutMs");
    expect(result.error).toContain("Enough");
  });
});

test.each([
  ["a spent quota", { status: 429, error: { type: "insufficient_quota", message: "Spent" } }, "Add credit"],
  ["a wrong key", { status: 401, error: "Wrong key" }, "Wrong key"],
  ["a wait of weeks", { status: 429, headers: { "retry-after": "1209600" } }, "asks to wait"],
])("%s fails at once", async (_title, reply, words) => {
  const { code, result } = await (await createWorld({ script: [reply] })).prompt();
  expect(result).toMatchObject({ outcome: "failed", error: expect.stringContaining(words) });
  expect(code).toBe(1);
});

test.each(PROTOCOLS)("over %s, the attempts are the configured ones, and an SDK adds none", async (protocol) => {
  const config = { retry: { attempts: 3, baseDelayMs: 1 } };
  const world = await createWorld({ protocol, script: () => ({ status: 503, error: "Down" }), config });
  expect((await world.prompt()).code).toBe(1);
  expect(world.model.requests).toHaveLength(3);
});

test.each([
  ["no headers", never],
  ["headers alone", { raw: [], ending: "hang" }],
])("the wait for a first byte is bounded when the server sends %s", async (_title, reply) => {
  const config = { retry: { attempts: 1 } };
  const world = await createWorld({ script: [reply], provider: { firstByteTimeoutMs: 100 }, config });
  expect((await world.prompt()).result.error).toContain("providers.test.firstByteTimeoutMs");
});

test("a slow start and a stream of comments each outlast the idle timeout", async () => {
  // Time itself is the input here: both pauses are longer than the limit.
  async function* raw() {
    await Bun.sleep(700);
    for (let beat = 0; beat < 35; beat++, await Bun.sleep(20)) yield ": working\n\n";
    yield* [chunk({ content: "Done." }, "stop"), DONE];
  }
  const world = await createWorld({ script: [{ raw: raw() }], provider: { idleTimeoutMs: 500 } });
  expect((await world.prompt()).result.text).toBe("Done.");
});
