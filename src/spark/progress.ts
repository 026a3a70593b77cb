/** How far an application has got, from Spark's own API. A port can pass to another application, so the page must prove to be ours. */
import { counted } from "../protocol/describe.ts";
import type { TaskProgress } from "../protocol/tasks.ts";
import { at, requestJson } from "./http.ts";
import { NAME_KEY, type Plan } from "./plan.ts";

const TIMEOUT_MS = 3000;

interface SparkJob {
  jobId: number;
  status: string;
  stageIds: number[];
  numTasks: number;
  numActiveTasks: number;
  numCompletedTasks: number;
  numSkippedTasks: number;
  numFailedTasks: number;
  numCompletedStages: number;
  numSkippedStages: number;
}

export class ProgressReader {
  #proven?: { ui: string; appId: string; path: string };

  constructor(private readonly plan: Plan) {}

  get appId(): string | undefined {
    return this.#proven?.appId;
  }

  /** Undefined while the page does not answer, or is another's. */
  async read(ui: string): Promise<TaskProgress | undefined> {
    try {
      if (!/^https?:\/\//.test(ui)) return undefined;
      if (this.#proven?.ui !== ui) await this.#prove(ui);
      return this.#proven && { ...progressOf(await this.#get(ui, `${this.#proven.path}/jobs`)), link: ui };
    } catch {
      this.#proven = undefined;
      return undefined;
    }
  }

  async #prove(ui: string): Promise<void> {
    this.#proven = undefined;
    const [app] = await this.#get<{ id: string; attempts?: { attemptId?: string }[] }[]>(ui, "applications?limit=1");
    if (!app) return;
    const ids = [app.id, app.attempts?.[0]?.attemptId].flatMap((id) => (id ? encodeURIComponent(id) : []));
    const path = `applications/${ids.join("/")}`;
    const { sparkProperties } = await this.#get<{ sparkProperties: string[][] }>(ui, `${path}/environment`);
    if (sparkProperties.some(([key, value]) => key === NAME_KEY && value === this.plan.name))
      this.#proven = { ui, appId: app.id, path };
  }

  #get<T>(ui: string, path: string): Promise<T> {
    const { caFile } = this.plan.target;
    return requestJson(at(ui, `api/v1/${path}`), { signal: AbortSignal.timeout(TIMEOUT_MS), caFile });
  }
}

/** Nobody knows how many actions the code has still to run, so the bar is for those that run now. */
function progressOf(jobs: SparkJob[]): TaskProgress {
  const running = jobs.filter(({ status }) => status === "RUNNING");
  const label = jobs.length > 0 ? `${counted(jobs.length, "action")} done` : "in the driver";
  if (running.length === 0) return { label, done: 0, total: 0 };
  const sum = (count: (job: SparkJob) => number): number => running.reduce((all, job) => all + count(job), 0);
  const [stages, total] = [sum((job) => job.stageIds.length), sum((job) => job.numTasks)];
  const stage = Math.min(stages, sum((job) => job.numCompletedStages + job.numSkippedStages) + 1);
  const [action, failed] = [Math.max(...running.map(({ jobId }) => jobId)) + 1, sum((job) => job.numFailedTasks)];
  const done = Math.min(
    total,
    sum((job) => job.numCompletedTasks + job.numSkippedTasks),
  );
  const parts = [
    `action ${action}, stage ${stage} of ${stages}`,
    done + sum((job) => job.numActiveTasks) === 0 ? "waiting for an executor" : `${done} of ${counted(total, "task")}`,
    ...(failed > 0 ? [`${failed} failed`] : []),
  ];
  return { label: parts.join(", "), done, total };
}
