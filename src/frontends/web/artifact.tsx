/** Artifacts, with their tables and charts. A file is only ever a picture or a download, and never a page. */
import type { VNode } from "preact";
import type { Artifact, ListedArtifact, Preview } from "../../protocol/artifacts.ts";
import { counted } from "../../protocol/describe.ts";
import { factsOf, formatValue, placeOf, typeNameOf } from "../interactive/artifact-words.ts";
import { oneLine } from "../interactive/format.ts";
import { useLoaded } from "./hooks.ts";
import { type LiveSession, useSession } from "./live-session.ts";
import { Markdown } from "./markdown.tsx";
import { Fold, Printed, Problem, sourceOf, Wide } from "./parts.tsx";

const LARGEST_PICTURE_BYTES = 10_000_000;
const SAVING_MS = 60_000;
const PICTURE_TYPES: Record<string, string> = {
  svg: "image/svg+xml",
  png: "image/png",
  jpg: "image/jpeg",
  jpeg: "image/jpeg",
};

/** A data address has no origin. A blob's has the page's, so a script in an SVG that is opened by itself could too. */
async function pictureOf({ server, client }: LiveSession, { path, seq, bytes }: ListedArtifact): Promise<string> {
  const type = PICTURE_TYPES[path.split(".").at(-1)?.toLowerCase() ?? ""];
  if (!type || bytes > LARGEST_PICTURE_BYTES) return "";
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([await server.download(client.sessionId, seq)], { type }));
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  return String(reader.result ?? "");
}

async function save({ server, client }: LiveSession, { path, seq }: ListedArtifact): Promise<void> {
  const file = new Blob([await server.download(client.sessionId, seq)], { type: "application/octet-stream" });
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: path.split("/").at(-1) }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

export function ArtifactCard({ artifact }: { artifact: Artifact }): VNode {
  const session = useSession();
  const { path, type, title, preview, origin } = artifact;
  // A later artifact may have taken its file's place.
  const listed = session.state.artifacts.find(
    (each) => each.path === path && each.origin.callId === origin.callId && each.origin.taskId === origin.taskId,
  );
  const drawn = useLoaded(async () => (listed && type === "chart" ? pictureOf(session, listed) : ""), [listed?.seq]);
  const picture = drawn.value || (preview?.kind === "chart" && preview.picture && sourceOf(preview.picture));
  const hasValues = preview?.kind === "chart" && preview.points.length > 0;
  const body = (): VNode | undefined =>
    preview?.kind === "text" && /\.md$/i.test(path) ? (
      <Markdown text={preview.text} />
    ) : (
      preview && <PreviewOf preview={preview} />
    );
  return (
    <div class="artifact">
      <div class="title-row">
        <div>
          <b>{oneLine(title)}</b>
          <p class="muted small clipped" title={path}>
            {[typeNameOf(artifact), ...factsOf(artifact), oneLine(placeOf(artifact, session.state.cwd))].join(" · ")}
          </p>
        </div>
        {listed && (
          <button type="button" onClick={() => session.attempt(save(session, listed))}>
            Download
          </button>
        )}
      </div>
      {picture && <img class="chart" src={picture} alt={`Chart: ${oneLine(title)}`} />}
      {picture ? hasValues && <Fold summary="Values">{body}</Fold> : body()}
      <Problem error={drawn.error} />
    </div>
  );
}

export function PreviewOf({ preview }: { preview: Preview }): VNode {
  if (preview.kind === "text") return <Printed text={preview.text} />;
  const { columns, rows, rowCount } =
    preview.kind === "table"
      ? preview
      : {
          columns: [
            { name: "Point", isNumeric: false },
            { name: "Value", isNumeric: true },
          ],
          rows: preview.points.map(({ label, value }) => [label, formatValue(value)]),
          rowCount: preview.pointCount,
        };
  const sideOf = (index: number): string | undefined => (columns[index]?.isNumeric ? "right" : undefined);
  const more = (rowCount ?? 0) - rows.length;
  return (
    <Wide label="Table">
      <table class="data">
        <thead>
          <tr>
            {columns.map(({ name }, index) => (
              <th class={sideOf(index)}>{oneLine(name)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell, index) => (
                <td class={sideOf(index)}>{cell === null ? <i class="muted">null</i> : oneLine(cell)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more > 0 && <p class="muted small">and {counted(more, "more row")}</p>}
    </Wide>
  );
}
