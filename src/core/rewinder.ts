/** Takes files and conversation back to before a prompt. The log loses nothing: the next event just has an earlier parent. */
import type { Command } from "../protocol/client.ts";
import type { FilesPreview, RewindPoint, Rewinds, RewindTarget } from "../protocol/rewind.ts";
import type { Journal } from "./journal.ts";
import type { SessionSetup } from "./session-setup.ts";

const NOTHING: FilesPreview = {
  edits: { files: [], conflicts: [] },
  commands: { files: [], conflicts: [] },
  cannotUndo: [],
};

export class Rewinder implements Rewinds {
  constructor(
    private readonly journal: Journal,
    private readonly setup: SessionSetup,
  ) {}

  async points(): Promise<RewindPoint[]> {
    return this.journal.branch.points.toReversed();
  }

  async preview(to: RewindTarget): Promise<FilesPreview> {
    const { ids } = this.#locate(to);
    return ids.length === 0 ? NOTHING : (await this.setup.loadCheckpoints()).preview(ids);
  }

  async rewind({ to, files, keep = [], conversation }: Extract<Command, { type: "rewind" }>): Promise<void> {
    const { journal } = this;
    if (journal.state.run || journal.state.waiting.length > 0) throw new Error("Stop the run before you rewind.");
    const { ids, parent, prompt } = this.#locate(to);
    const takesFiles = files !== "none" && ids.length > 0;
    const options = { includesCommands: files === "all", keep };
    const checkpoint = takesFiles ? await (await this.setup.loadCheckpoints()).revert(ids, options) : undefined;
    const moves = to === "redo" ? journal.facts.lastRewind?.conversation === true : conversation;
    const event = {
      type: "rewound",
      from: journal.state.seq,
      prompt,
      conversation: moves,
      files: files !== "none",
      checkpoint,
    } as const;
    // The settings stay as they are, whatever they were on that branch.
    await journal.recordAfter(moves ? parent : journal.state.seq, event, {
      type: "settings_changed",
      settings: journal.state.settings,
    });
  }

  /** The sets of changes to take back, and the event that the conversation would go on from. */
  #locate(to: RewindTarget): { ids: string[]; parent: number; prompt?: string } {
    const { facts, branch } = this.journal;
    if (to === "redo") {
      if (!facts.lastRewind) throw new Error("There is no rewind to take back.");
      const { checkpoint, from } = facts.lastRewind;
      return { ids: checkpoint ? [checkpoint] : [], parent: from };
    }
    const point = branch.points.find(({ seq }) => seq === to);
    if (!point) throw new Error("That prompt is not on the way to where the conversation is now.");
    return {
      ids: facts.checkpoints.filter(({ seq }) => seq > to).map(({ id }) => id),
      parent: to - 1,
      prompt: point.text,
    };
  }
}
