const SLICE_MS = 5;

let sliceEnd = 0;

/** Long work asks this often, and if so awaits `breathe`, so that a write's checkpoint or a time limit gets its turn. */
export const needsBreath = (): boolean => performance.now() > sliceEnd;

export async function breathe(): Promise<void> {
  await new Promise(setImmediate);
  sliceEnd = performance.now() + SLICE_MS;
}
