/**
 * Takes all that Spark puts out. The whole of it is the log. The task's output is only what the job's code prints and what
 * Tiller has to say, so that neither the model nor the user has to read through Spark's chatter and stacks.
 */
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Masker } from "../core/masking.ts";
import { JobOutput } from "../jobs/job-output.ts";
import { readOutput } from "../jobs/output-log.ts";
import { formatBytes } from "../protocol/describe.ts";
import type { Watch } from "../tools/process/runner.ts";
import { isEvidence, JVM_FRAME, LOGGED, rootCause, TRACEBACK } from "./root-cause.ts";
import { previewIn, type TablePreview } from "./sql.ts";

const LONGEST_LINE = 256_000;
const LONGEST_EVIDENCE = 4000;
const MOST_EVIDENCE_LINES = 2000;
const PIECE_BYTES = 1_000_000;
/** Lines of Spark's that can reach `stdout`: PySpark's, and on Livy the JVM's. A job's own logging is output. */
const OF_SPARK =
  /^(\d\d\/\d\d\/\d\d [\d:]{8} [A-Z]{4,5} \S+: |\{"ts":"[^"]*","level":"\w+","msg":|\{"ts": .*"logger": "\w+QueryContextLogger")/;
const LACKS_JAVA = /^JAVA_HOME is not set$|\/spark-class: line \d+: .*java: No such file/;
const KILLED = /Master removed our application: KILLED|application has exited unexpectedly with state KILLED/;

type Channel = "stdout" | "stderr";

export class JobLog {
  readonly appIds = new Set<string>();
  /** Where the driver has said that its page is. */
  ui?: string;
  /** Whether the driver has heard that its application was killed. */
  isKilled = false;
  /** Whether Spark's launcher has given up for that reason. */
  lacksJava = false;
  preview?: TablePreview;
  readonly #whole: JobOutput;
  readonly #shown: JobOutput;
  readonly #evidence: Record<Channel, string[]> = { stdout: [], stderr: [] };
  #uiHost = "127.0.0.1";
  #isInStack = false;

  constructor(
    private readonly folder: string,
    private readonly id: string,
    private readonly masker: Masker,
  ) {
    this.#whole = new JobOutput(folder, `log-${id}`, masker);
    this.#shown = new JobOutput(folder, id, masker);
  }

  get cause(): string[] {
    return rootCause(this.#evidence.stdout, this.#evidence.stderr);
  }

  /** Gives `watch` what takes a program's two channels. */
  async following<T>(watch: (channels: Pick<Watch, "onStdout" | "onStderr">) => Promise<T>): Promise<T> {
    const [onStdout, onStderr] = [this.#splitter("stdout"), this.#splitter("stderr")];
    try {
      return await watch({ onStdout, onStderr });
    } finally {
      await Promise.all([onStdout(), onStderr()]);
    }
  }

  /** Returns something to wait for before adding more, in a flood. */
  addLine(raw: string, channel: Channel): Promise<void> | undefined {
    const line = this.masker.text(raw);
    const preview = previewIn(line);
    this.preview = preview ?? this.preview;
    if (preview) return undefined;
    this.#learnFrom(line.slice(0, LONGEST_EVIDENCE), channel);
    const bytes = Buffer.from(`${line}\n`);
    if (channel === "stdout" && this.#isPrinted(line)) void this.#shown.add(bytes);
    return this.#whole.add(bytes);
  }

  note(text: string): void {
    for (const output of [this.#whole, this.#shown]) output.note(this.masker.text(text));
  }

  say(lines: string[]): void {
    void this.#shown.add(Buffer.from(lines.map((line) => `${line}\n`).join("")));
  }

  async saveAs(path: string): Promise<void> {
    this.#whole.close();
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, "", { mode: 0o600 });
    for (let [from, hasMore] = [0, true]; hasMore; ) {
      const piece = await readOutput(this.folder, `log-${this.id}`, { from, maxBytes: PIECE_BYTES, isLatest: false });
      const gap = piece.start > from ? `\n[${formatBytes(piece.start - from)} is left out here.]\n` : "";
      appendFileSync(path, gap + piece.text);
      [from, hasMore] = [piece.next, piece.hasMore && piece.next > from];
    }
  }

  close(): void {
    for (const output of [this.#whole, this.#shown]) output.close();
  }

  /** Without bytes, the channel has closed. */
  #splitter(channel: Channel): (bytes?: Uint8Array) => Promise<void> | undefined {
    const decoder = new TextDecoder();
    let rest = "";
    return (bytes) => {
      const lines = (rest + decoder.decode(bytes, { stream: Boolean(bytes) })).split(/\r?\n/);
      rest = bytes || !lines.at(-1) ? (lines.pop() ?? "").slice(0, LONGEST_LINE) : "";
      return lines.map((line) => this.addLine(line, channel)).findLast(Boolean);
    };
  }

  #learnFrom(line: string, channel: Channel): void {
    const host = /Start Jetty ([\w.-]+):\d+ for SparkUI/.exec(line)?.[1];
    const port = /started service 'SparkUI' on port (\d+)/.exec(line)?.[1];
    const appId = /Connected to Spark cluster with app ID ([\w-]+)/.exec(line)?.[1];
    // What a job prints to stdout may be anybody's data.
    if (channel === "stderr") {
      if (host && host !== "0.0.0.0") this.#uiHost = host;
      if (port) this.ui = `http://${this.#uiHost}:${port}`;
      if (appId) this.appIds.add(appId);
      this.lacksJava ||= !this.ui && LACKS_JAVA.test(line);
    }
    this.isKilled ||= LOGGED.test(line) && KILLED.test(line);
    const evidence = this.#evidence[channel];
    if (isEvidence(line) && evidence.push(line) > 2 * MOST_EVIDENCE_LINES) evidence.splice(0, MOST_EVIDENCE_LINES);
  }

  #isPrinted(line: string): boolean {
    const isStack = line.endsWith(TRACEBACK) || JVM_FRAME.test(line);
    this.#isInStack = isStack || (this.#isInStack && /^(\s|$|Caused by: |Driver stacktrace:)/.test(line));
    return !this.#isInStack && !OF_SPARK.test(line);
  }
}
