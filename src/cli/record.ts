/** `--record FILE`: a tape that cannot be started stops the launch, and one that breaks later is only reported. */
import { warn } from "../frontends/print/output.ts";
import type { SessionClient } from "../protocol/client.ts";
import { messageOf } from "../protocol/describe.ts";
import { type Recording, recordTape } from "../tape/record.ts";
import { SetupError } from "../workspace/user-files.ts";

export async function startRecording(client: SessionClient, path: string, secrets: string[]): Promise<Recording> {
  const recording = await recordTape(client, path, secrets).catch((error) => {
    throw new SetupError(messageOf(error));
  });
  return {
    follow: (next) => recording.follow(next),
    stop: () => recording.stop().catch(async (error) => void (await warn(messageOf(error)))),
  };
}
