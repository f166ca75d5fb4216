import { readFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { packageRoot } from "../../src/engine/load.ts";
import { openApiDocument } from "../../src/service/http/openapi.ts";
import { ENDPOINTS } from "../../src/service/http/routes.ts";

const test = suite("OpenAPI");
const read = (name) => readFileSync(join(packageRoot, "docs", name), "utf8");

test("docs/openapi.json is what the routes give, and its references lead somewhere", () => {
  const [text, document] = [read("openapi.json"), JSON.parse(read("openapi.json"))];
  const fresh = JSON.stringify(openApiDocument());
  assert.ok(JSON.stringify(document) === fresh, "it is stale: run node --import tsx scripts/openapi.ts");
  const references = [...text.matchAll(/"\$ref": "#\/(.*)"/g)].map(([, path]) => path);
  assert.ok(references.length > ENDPOINTS.length);
  for (const path of references)
    assert.ok(
      path.split("/").reduce((part, key) => part?.[key], document),
      path,
    );
});

test("docs/api.md names every call, and no other", () => {
  const named = new Set([...read("api.md").matchAll(/`([A-Z]+ \/api\/[\w/]+)`/g)].map(([, call]) => call));
  assert.equal([...named].sort(), ENDPOINTS.map(({ method, path }) => `${method} ${path}`).sort());
});

test.run();
