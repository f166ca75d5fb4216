// A new Debian 13 in a folder, and clones of this repository to try in it. It needs root.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../src/engine/load.ts";
import { scratch } from "./helpers.ts";
import { sh } from "./machine.ts";

/** Only what is committed. */
export function cloneAt(revision, folder = scratch()) {
  sh(
    `git clone --quiet --no-local . '${folder}' && git -C '${folder}' checkout --quiet "$(git rev-parse ${revision})"`,
    packageRoot,
  );
  return folder;
}

/** `run` gives what a script prints inside. Its mounts and processes end with it. */
export function newDebian(packages) {
  const folder = join(scratch(), "root");
  sh(`mmdebstrap --quiet --variant=apt --include=${packages} trixie '${folder}' && cp /etc/hosts '${folder}/etc'`);
  // It reaches npm's registry in the way that this machine does.
  const env = {
    PATH: "/usr/local/bin:/usr/sbin:/usr/bin",
    LANG: "C.UTF-8",
    npm_config_registry: sh("npm config get registry").trim(),
  };
  if (process.env.NODE_EXTRA_CA_CERTS) {
    env.NODE_EXTRA_CA_CERTS = "/etc/ssl/extra.pem";
    cpSync(process.env.NODE_EXTRA_CA_CERTS, join(folder, env.NODE_EXTRA_CA_CERTS), { dereference: true });
  }
  // Mounted over the old root, so that programs inside can make namespaces of their own, which a chroot forbids.
  const enter =
    'mount --bind "$0" "$0" && cd "$0" && mount -t proc proc proc && mount --rbind /dev dev && mount --move . / && exec chroot . "$@"';
  const run = (script, user = "root") =>
    execFileSync(
      "unshare",
      [
        "--mount",
        "--pid",
        "--fork",
        "--kill-child",
        "sh",
        "-c",
        enter,
        folder,
        "runuser",
        "-u",
        user,
        "--",
        "bash",
        "-euc",
        `cd\n${script}`,
      ],
      { env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: 1 << 26 },
    );
  return { folder, run };
}
