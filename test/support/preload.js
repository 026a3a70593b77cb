import { cleanUpAfterEachTest } from "./world.js";

cleanUpAfterEachTest();
