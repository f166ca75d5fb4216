// A backup is the file that `pinna export` writes and `pinna import` reads.
import { createReadStream, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import * as v from "valibot";
import { PinnaError } from "../../../errors.ts";
import { LIMITS } from "../../../limits.ts";
import type { Pinna } from "../../../pinna.ts";
import { isFull, makeFolder, removeFiles } from "../../../store/files.ts";
import { about } from "../../messages.ts";
import { type Binary, type Endpoint, endpoint } from "./endpoint.ts";

const TAR: Binary = { mediaType: "application/x-tar" };
const SPOOLED = "backup.pinna";

/** Lends `work` a path in the store, since /tmp may be in memory. What a crash left there goes too. */
async function withSpool<Result>(ear: Pinna, work: (path: string) => Promise<Result>): Promise<Result> {
  const folder = join(ear.folder, "spool");
  await makeFolder(folder, 0o700);
  try {
    return await work(join(folder, SPOOLED));
  } catch (error) {
    throw isFull(error) ? new PinnaError("bad-store", "the robot's disk has no room for the backup") : error;
  } finally {
    removeFiles(folder, (name) => name === SPOOLED);
  }
}

export const BACKUP: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/api/backup",
    summary: "All taught sounds and ignored examples as one file",
    reply: TAR,
    limit: "backup",
    handle: ({ ear }, { exchange: { response } }) =>
      withSpool(ear, async (path) => {
        await ear.export(path);
        response.writeHead(200, {
          "content-type": TAR.mediaType,
          "content-length": statSync(path).size,
          "content-disposition": 'attachment; filename="sounds.pinna"',
        });
        // A failure halfway closes the connection, which is how the client learns of it.
        await pipeline(createReadStream(path), response).catch(() => {});
      }),
  }),
  endpoint({
    method: "POST",
    path: "/api/backup",
    summary: "Adds the examples of a backup that the store lacks. It removes and renames nothing",
    body: TAR,
    reply: v.object({ added: about(v.number(), "The number of examples") }),
    limit: "backup",
    handle: ({ ear }, { exchange }) =>
      withSpool(ear, async (path) => {
        await writeFile(path, exchange.body(LIMITS.bundleBytes, { patient: true }));
        return { added: await ear.import(path) };
      }),
  }),
];
