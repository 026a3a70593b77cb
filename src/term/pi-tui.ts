/** The one door to pi-tui. Its modules are imported singly, since its index would load screens that Tiller does not use. */
export { Editor } from "@earendil-works/pi-tui/dist/components/editor.js";
export { decodePrintableKey, parseKey } from "@earendil-works/pi-tui/dist/keys.js";
export { StdinBuffer } from "@earendil-works/pi-tui/dist/stdin-buffer.js";
export { CURSOR_MARKER, FAKE_CURSOR_END, FAKE_CURSOR_START, type TUI } from "@earendil-works/pi-tui/dist/tui.js";
