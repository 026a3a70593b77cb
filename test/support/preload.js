import { afterEach } from "bun:test";
import { cleanUp } from "./world.js";

afterEach(cleanUp);
