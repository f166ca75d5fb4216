// Writes docs/openapi.json from the service's routes.
import { writeFileSync } from "node:fs";
import { openApiDocument } from "../src/service/http/openapi.ts";

writeFileSync(new URL("../docs/openapi.json", import.meta.url), `${JSON.stringify(openApiDocument(), null, 2)}\n`);
