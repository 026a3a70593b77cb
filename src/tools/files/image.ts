/**
 * Images that every provider takes. One bad image in the history would fail each later request, so what is sent is
 * always decoded and encoded afresh, never the file's own bytes.
 */
import { ToolError } from "../../core/tool.ts";
import type { ImagePart } from "../../protocol/content.ts";
import { messageOf } from "../../protocol/describe.ts";
import type { ToolResult } from "../../protocol/events.ts";
import { sizeInWords } from "../results.ts";
import { readUpTo } from "./open.ts";
import type { Located } from "./paths.ts";

const MAX_IMAGE_FILE_BYTES = 50_000_000;
const MAX_PIXELS = 100_000_000;
const MAX_SIDE = 2000;
const MAX_BASE64_LENGTH = 5_000_000;
const JPEG_QUALITIES = [85, 50];
const SIGNATURE = /^(\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP)/s;
const SIGNATURE_BYTES = 12;

export const isImage = (start: Buffer): boolean => SIGNATURE.test(start.toString("latin1", 0, SIGNATURE_BYTES));

export async function showImage({ path, name }: Located, signal: AbortSignal): Promise<ToolResult> {
  const bytes = await readUpTo(path, MAX_IMAGE_FILE_BYTES, signal);
  if (!bytes) throw new ToolError(`${name} is over ${sizeInWords(MAX_IMAGE_FILE_BYTES)}, the limit for images.`);
  try {
    const image = new Bun.Image(bytes, { maxPixels: MAX_PIXELS });
    const { width, height, format } = await image.metadata();
    image.resize(MAX_SIDE, MAX_SIDE, { fit: "inside", withoutEnlargement: true });
    const part = await encode(image, format === "jpeg");
    const size = `${width}×${height}`;
    const scaling = Math.max(width, height) > MAX_SIDE ? `, shown at ${image.width}×${image.height}` : "";
    const caption = { type: "text", text: `${name} is an image of ${size} pixels${scaling}.` } as const;
    return { status: "ok", content: [caption, part], summary: `image, ${size}` };
  } catch (error) {
    throw new ToolError(`${name} starts like an image, but cannot be shown: ${messageOf(error)}`);
  }
}

/** PNG keeps text sharp, so it comes first for all but photographs. */
async function encode(image: Bun.Image, isPhoto: boolean): Promise<ImagePart> {
  if (!isPhoto) {
    const data = await image.png().toBase64();
    if (data.length < MAX_BASE64_LENGTH) return { type: "image", mediaType: "image/png", data };
  }
  for (const quality of JPEG_QUALITIES) {
    const data = await image.jpeg({ quality }).toBase64();
    if (data.length < MAX_BASE64_LENGTH) return { type: "image", mediaType: "image/jpeg", data };
  }
  throw new Error(`it does not compress to ${sizeInWords(MAX_BASE64_LENGTH)}`);
}
