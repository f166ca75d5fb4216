import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { BOARDS } from "../../src/board/board.ts";
import { packageRoot } from "../../src/engine/load.ts";
import { folderOf } from "../support/helpers.ts";

const test = suite("release");
const imaged = BOARDS.ids().filter((id) => BOARDS.load(id).deviceTree);
const read = (path) => readFileSync(join(packageRoot, path), "utf8");
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

test("the workflow builds every board that has an image, and Imager's list gives each one's size and sums", () => {
  assert.equal(/for board in (.*);/.exec(read(".github/workflows/release.yml"))[1].split(" ").sort(), imaged);
  const packed = (id) => execFileSync("xz", { input: id.repeat(1000) });
  const folder = folderOf(Object.fromEntries(imaged.map((id) => [`pinna-${id}.img.xz`, packed(id)])));
  const list = JSON.parse(
    execFileSync(join(packageRoot, "scripts/imager-list"), [folder, "https://example.org/v1"]),
  ).os_list;
  assert.equal(
    list.map((entry) => [
      entry.url,
      entry.extract_size,
      entry.extract_sha256,
      entry.image_download_size,
      entry.image_download_sha256,
    ]),
    imaged.map((id) => [
      `https://example.org/v1/pinna-${id}.img.xz`,
      1000 * id.length,
      sha256(id.repeat(1000)),
      packed(id).length,
      sha256(packed(id)),
    ]),
  );
});

test("the unit's memory limit is above every board's, on the least memory that the board comes with", () => {
  const share = /^MemoryMax=(\d+)%$/m.exec(read("boards/debian/pinna.service"))[1] / 100;
  // In MB, less what the firmware and the kernel keep.
  for (const id of BOARDS.ids()) assert.ok(share * (/zero|pi-3/.test(id) ? 400 : 920) >= BOARDS.load(id).rssMb, id);
});

test.run();
