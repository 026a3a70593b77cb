/**
 * `tiller __spark`: the process that sees one Spark job through. That it may have been submitted is on disk before it is,
 * and from then on it is only ever looked up by its name. Its end is written once the cluster has confirmed it.
 */
import { rmSync, statSync } from "node:fs";
import { Masker } from "../core/masking.ts";
import { abortable } from "../core/waiting.ts";
import { JobFolder } from "../jobs/job-folder.ts";
import { formatDuration, messageOf } from "../protocol/describe.ts";
import type { TaskProgress } from "../protocol/tasks.ts";
import { type Cluster, type End, NotStarted, type Sighting } from "./cluster.ts";
import { clusterFor } from "./clusters/index.ts";
import { JobLog } from "./job-log.ts";
import { describeTarget, PLAN_FILE, type Plan, type SparkOrder, type SparkState } from "./plan.ts";
import { withPreviews } from "./previews.ts";
import { ProgressReader } from "./progress.ts";
import { MOST_ARTIFACTS, previewLines, type Result, resultsOf } from "./results.ts";

const STOP_LOOK_MS = 100;
/** Looks start at the shortest pause, for what ends at once, and slow down. */
const PAUSE_MS = { shortest: 100, longest: 1000 };
const PROGRESS_MS = 1000;
const RETRY_PAUSES_MS = [1000, 3000, 9000];
/** For a submission whose answer was lost, to show up under its name. */
const APPEARING_MS = 30_000;
const KILL_AGAIN_MS = 5000;
/** For a cluster that does not answer, or does not confirm a kill. */
const PATIENCE_MS = 30 * 60_000;
/** For a disk that is full. */
const SAVING_TRIES = 600;
const SAVING_PAUSE_MS = 1000;

const NEVER_RAN = "None of its code ran, so it is safe to submit again.";
const MAY_HAVE_WRITTEN =
  "It was not run again, since it may have written data. Check what it writes before you submit it again.";

export async function runSparkSupervisor(): Promise<number> {
  await new Supervisor(await Bun.stdin.json()).run();
  return 0;
}

const saying = (label: string): TaskProgress => ({ label, done: 0, total: 0 });

class Supervisor {
  readonly #folder: JobFolder;
  readonly #plan: Plan;
  readonly #log: JobLog;
  readonly #cluster: Cluster;
  readonly #progress: ProgressReader;
  readonly #stopping = new AbortController();
  #state: SparkState;
  #progressedAt = 0;
  /** Until then, a cluster that does not know the application may just not have got to it. */
  #mayAppearUntil = 0;
  #killing?: { since: number; askedAt: number };

  constructor(private readonly order: SparkOrder) {
    const { root, id, env, authorization, secrets } = order;
    this.#folder = new JobFolder(root, id);
    this.#folder.keepPulse();
    const [plan, record] = [this.#folder.read<Plan>(PLAN_FILE), this.#folder.record];
    if (!plan || !record) throw new Error(`The job ${id} has been deleted.`);
    this.#plan = plan;
    this.#state = this.#folder.state;
    const masker = new Masker([...secrets, ...(authorization?.split(" ").slice(1) ?? [])]);
    this.#log = new JobLog(record.outputFolder, id, masker);
    for (const appId of this.#state.appIds ?? []) this.#log.appIds.add(appId);
    this.#cluster = clusterFor({ plan, env, authorization, log: this.#log });
    this.#progress = new ProgressReader(plan);
    const heedStop = (): unknown => this.#folder.isStopAsked && this.#stopping.abort();
    heedStop();
    setInterval(heedStop, STOP_LOOK_MS);
  }

  async run(): Promise<void> {
    // Tiller waits for this, and from then on the job does not need it.
    Bun.write(Bun.stdout, "\n").catch(() => {});
    const end = await this.#keep().catch((error): End => {
      this.#log.note(messageOf(error));
      if (this.#state.isSubmitted) return { outcome: "lost", summary: "its supervisor failed" };
      return { outcome: "failed", summary: "it did not start" };
    });
    const results = await this.#report(end).catch((error) => {
      this.#log.note(`Its results could not be listed: ${messageOf(error)}`);
      return [];
    });
    this.#log.close();
    const artifacts = results.map((result) => ({ ...result, origin: { tool: "spark", taskId: this.order.id } }));
    const state = { artifacts, progress: undefined, end: { ...end, endedAt: Date.now() } };
    for (let tries = 0; tries < SAVING_TRIES && !this.#save(state); tries++) await Bun.sleep(SAVING_PAUSE_MS);
    await this.#cluster.tidy?.().catch(() => {});
    // A jar is large. A job that is lost may still need its code.
    const { codeFolder } = this.#plan;
    if (codeFolder && end.outcome !== "lost") rmSync(codeFolder, { recursive: true, force: true });
  }

  async #keep(): Promise<End> {
    const [{ turn }, { name, target }] = [this.order, this.#plan];
    if (turn) {
      const isSubmitted = (await this.#waitForTurn(turn)) && (await this.#submit());
      return isSubmitted ? this.#watch() : { outcome: "killed", summary: "before it started" };
    }
    this.#log.note(`Attached again to ${name}. Some of its output may repeat, or be missing.`);
    // The last supervisor's request may still be on its way.
    if (target.livy) this.#mayAppearUntil = (this.#state.startedAt ?? 0) + APPEARING_MS;
    return this.#watch();
  }

  /** Resolves with whether its turn came before a stop did. */
  async #waitForTurn({ ahead, limit }: NonNullable<SparkOrder["turn"]>): Promise<boolean> {
    let left = ahead.map((id) => new JobFolder(this.order.root, id));
    for (; !this.#stopping.signal.aborted; await Bun.sleep(STOP_LOOK_MS)) {
      left = left.filter(({ state }) => !state.end);
      if (left.length < limit) return true;
    }
    return false;
  }

  /** Resolves with whether it may have been submitted before a stop came. */
  async #submit(): Promise<boolean> {
    const { signal } = this.#stopping;
    for (let tries = 0; !signal.aborted; tries++) {
      if (!this.#save({ isSubmitted: true, startedAt: Date.now() })) {
        this.#state.isSubmitted = false;
        throw new Error("The attempt could not be recorded, so it was not made. Is the disk full?");
      }
      try {
        await this.#cluster.submit(signal);
        this.#log.note(`Submitted as ${this.#plan.name} to ${describeTarget(this.#plan.target)}`);
        return true;
      } catch (error) {
        if (!(error instanceof NotStarted)) {
          this.#log.note(`${messageOf(error)} It may have started even so, and is looked up by its name.`);
          this.#mayAppearUntil = Date.now() + APPEARING_MS;
          return true;
        }
        this.#save({ isSubmitted: false });
        const pause = RETRY_PAUSES_MS[tries];
        if (signal.aborted) break;
        if (!error.mayPass || !pause) throw error;
        this.#log.note(`It did not start, and is tried again in ${formatDuration(pause)}: ${error.message}`);
        await abortable(Bun.sleep(pause), signal).catch(() => {});
      }
    }
    return false;
  }

  async #watch(): Promise<End> {
    let silentSince: number | undefined;
    for (let pause = PAUSE_MS.shortest; ; pause = Math.min(PAUSE_MS.longest, pause * 1.5)) {
      const sighting = await this.#cluster.look().catch((error) => {
        if (!silentSince) this.#log.note(`The cluster does not say how it stands: ${messageOf(error)}`);
        return undefined;
      });
      silentSince = sighting ? undefined : (silentSince ?? Date.now());
      if (sighting?.kind === "active") this.#mayAppearUntil = 0;
      if (sighting?.kind === "ended" || (sighting?.kind === "absent" && Date.now() >= this.#mayAppearUntil))
        return this.#judge(sighting);
      if (Date.now() - Math.min(silentSince ?? Infinity, this.#killing?.since ?? Infinity) > PATIENCE_MS)
        return {
          outcome: "lost",
          summary: `the cluster does not confirm its end, so ${this.#plan.name} may still run`,
        };
      if (await this.#killIfDue()) pause = PAUSE_MS.shortest;
      await this.#showProgress(sighting);
      await Bun.sleep(pause);
    }
  }

  /** Resolves with whether it has asked for a kill just now. */
  async #killIfDue(): Promise<boolean> {
    const isLate = Date.now() > (this.#state.startedAt ?? 0) + this.#plan.timeoutMs;
    const killedFor = this.#state.killedFor ?? (this.#stopping.signal.aborted ? "stop" : isLate && "timeout");
    if (!killedFor || Date.now() - (this.#killing?.askedAt ?? 0) < KILL_AGAIN_MS) return false;
    const isFirst = !this.#killing;
    this.#save({ killedFor });
    await this.#cluster.kill().catch((error) => {
      if (isFirst) this.#log.note(`The kill has not worked, and will be repeated: ${messageOf(error)}`);
    });
    this.#killing = { since: this.#killing?.since ?? Date.now(), askedAt: Date.now() };
    return true;
  }

  async #showProgress(sighting?: Sighting): Promise<void> {
    if (this.#log.appIds.size > (this.#state.appIds?.length ?? 0)) this.#save({ appIds: [...this.#log.appIds] });
    if (Date.now() - this.#progressedAt < PROGRESS_MS) return;
    const [before, ui] = [this.#state.progress, sighting?.kind === "active" ? sighting.ui : undefined];
    const read = ui && !this.#killing ? await this.#progress.read(ui) : undefined;
    if (this.#progress.appId) this.#log.appIds.add(this.#progress.appId);
    const waiting = this.#killing ? "waiting for the cluster to confirm" : !sighting && "the cluster does not answer";
    const progress = waiting ? saying(waiting) : (read ?? (before?.link ? before : saying("submitted")));
    this.#progressedAt = Date.now();
    if (!Bun.deepEquals(progress, before)) this.#save({ progress });
  }

  /** What was told to end may have exited with 0 half done, so it never counts as a success. */
  #judge(sighting: Exclude<Sighting, { kind: "active" }>): End {
    const { killedFor } = this.#state;
    if (killedFor && sighting.kind === "ended") this.#log.note(`Its end is confirmed: ${sighting.summary}`);
    if (killedFor === "stop") return { outcome: "killed", summary: "stopped" };
    if (killedFor) return { outcome: "failed", summary: `timed out after ${formatDuration(this.#plan.timeoutMs)}` };
    if (sighting.kind === "absent")
      return { outcome: "lost", summary: `nothing is found under its name, ${this.#plan.name}, to say how it ended` };
    const { outcome, summary, neverRan } = sighting;
    if (neverRan) this.#state.isSubmitted = false;
    if (outcome !== "killed" && this.#log.isKilled) return { outcome: "killed", summary: "by somebody else" };
    return { outcome, summary };
  }

  async #report({ outcome }: End): Promise<Result[]> {
    const [log, { logFile, title, output }] = [this.#log, this.#plan];
    const keepLog = (): Promise<void> => log.saveAs(logFile).then(() => log.note(`The whole log is ${logFile}`));
    if (!this.#state.isSubmitted) {
      log.note(NEVER_RAN);
      return [];
    }
    if (outcome === "succeeded") {
      const found = resultsOf(this.#plan, log.preview);
      const results = found.slice(0, MOST_ARTIFACTS);
      if (log.preview) log.say(previewLines(log.preview));
      for (const { type, path } of results) log.note(`It made the ${type} ${path}`);
      if (found.length > results.length)
        log.note(`Only the first ${results.length} are listed. All are in ${output?.folder}`);
      await keepLog();
      return withPreviews(results);
    }
    const cause = outcome === "failed" && !this.#state.killedFor ? log.cause : [];
    if (cause.length > 0) log.say(["", "The cause:", ...cause]);
    await keepLog();
    if (resultsOf(this.#plan).length > 0) log.note(`What it left in ${output?.folder} may be incomplete.`);
    log.note(MAY_HAVE_WRITTEN);
    const preview = cause.length > 0 ? ({ kind: "text", text: cause.join("\n") } as const) : undefined;
    return [{ path: logFile, type: "log", title: `Log of ${title}`, bytes: statSync(logFile).size, preview }];
  }

  /** Returns whether it is on disk. What is not goes with the next. */
  #save(change: Partial<SparkState>): boolean {
    this.#state = { ...this.#state, ...change };
    try {
      this.#folder.save(this.#state);
      return true;
    } catch (error) {
      // Nobody is left to tell of an end, once the job's folder has been deleted.
      return Boolean(change.end) && (error as NodeJS.ErrnoException).code === "ENOENT";
    }
  }
}
