/** `npm run bench [NAME]`: measures the real executable, on a pseudo-terminal and against a scripted model. */
import { cleanUp } from "../test/support/world.js";
import { checkpoints } from "./checkpoints.js";
import { commandOverhead } from "./command-overhead.js";
import { edits } from "./edits.js";
import { fileCompletion } from "./file-completion.js";
import { growth } from "./growth.js";
import { longSession } from "./long-session.js";
import { harderCsv, queries } from "./query.js";
import { resume } from "./resume.js";
import { server } from "./server.js";
import { sessionPicker } from "./session-picker.js";
import { setUp } from "./set-up.js";
import { tasks } from "./tasks.js";

const BENCHMARKS = {
  growth,
  longSession,
  resume,
  sessionPicker,
  setUp,
  tasks,
  server,
  edits,
  fileCompletion,
  commandOverhead,
  checkpoints,
  query: queries,
  harderCsv,
};

for (const [name, measure] of Object.entries(BENCHMARKS)) {
  if (!name.toLowerCase().includes(process.argv[2]?.toLowerCase() ?? "")) continue;
  console.log(name);
  console.table(await measure().finally(cleanUp));
}
process.exit(0);
