// The SD image on an emulated Pi 3 with a Zero 2 W's memory. QEMU is handed the kernel, so the Pi's firmware is not run.
import { execFileSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../src/engine/arrays.ts";
import { packageRoot } from "../../src/engine/load.ts";
import { withSettings } from "../../src/service/settings-file.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { scratch, soundFolder, until, writeWav } from "../support/helpers.ts";
import { boot, newKey, PATIENCE_SECONDS, sh } from "../support/machine.ts";

const test = suite("the SD image");
const [cwd, key] = [scratch(), newKey()];
const BOOT = "-i card.img@@4M";
const WIFI = { wifi: "Café; 2", "wifi-password": " a\\b #c=d;e", "wifi-country": "de" };
/** NetworkManager takes QEMU's USB adapter for a cable between two computers, and would ask for no address. */
const USB_NETWORK =
  "f /run/NetworkManager/system-connections/usb.nmconnection 0600 - - - [connection]\\nid=usb\\ntype=ethernet";
const megabytes = (name) => Math.round(statSync(join(cwd, name)).size / 1e6);
const systemChecksum = () =>
  sh(
    "read -r start size < <(partx -g -o START,SECTORS -n 2 card.img); dd if=card.img bs=1M skip=$((start / 2048)) count=$((size / 2048)) status=none | sha1sum",
    cwd,
  );
const pi = {};

async function powerOn(online = false) {
  // QEMU's Pi restarts as soon as its watchdog is armed.
  const append = `${sh("cat cmdline.txt", cwd)} console=ttyAMA0 mem=512M systemd.watchdog_sec=0 systemd.set_credential_binary=tmpfiles.extra:${btoa(USB_NETWORK)}`;
  const system = [
    "-kernel",
    sh("ls vmlinuz*", cwd),
    "-initrd",
    sh("ls initrd*", cwd),
    "-dtb",
    "bcm2837-rpi-3-b.dtb",
    "-append",
    append,
  ];
  const devices = ["-drive", "file=card.img,format=raw,if=sd", "-device", "usb-net,netdev=net"];
  Object.assign(pi, await boot(["-M", "raspi3b", ...system, ...devices], { cwd, user: "robot", key, online }));
  await pi.retry(() => pi.get("/healthz"), "the service");
}

const identity = () => pi.ssh("sudo cat /boot/firmware/pinna-status.txt /etc/ssh/*.pub /etc/machine-id");
const sounds = async () =>
  (await (await pi.get("/api/sounds", pi.token)).json()).sounds.map(({ label, clips }) => `${label} ${clips.length}`);

/** ALSA's loopback card stands in for a microphone that is plugged in after the boot. */
async function hears(name) {
  await pi.ssh("sudo modprobe snd-aloop");
  await pi.retry(async () => (await (await pi.get("/healthz")).json()).microphone !== "deaf", "the microphone");
  const recent = async () => (await pi.get("/api/recent", pi.token)).json();
  const before = (await recent()).length;
  const wav = readFileSync(
    writeWav(
      join(cwd, "played.wav"),
      concat([new Float32Array(16000), everydaySound(name, 9), new Float32Array(16000)]),
    ),
  );
  await pi.ssh("cat >/tmp/played.wav && aplay -q -B 2000000 -D plughw:CARD=Loopback,DEV=0 /tmp/played.wav", wav);
  await until(async () => (await recent()).length > before, "the sound", 120);
  assert.is((await recent())[0].label, name);
}

test("one command builds it, with no password, token or host key in it", () => {
  const flags = ["--board", "pi-3", "--out", "card.img.xz", "--ssh-key", `${key.path}.pub`];
  execFileSync(join(packageRoot, "scripts/image"), flags, { cwd, stdio: "inherit" });
  sh(
    `xz -dk card.img.xz && mcopy ${BOOT} '::vmlinuz*' '::initrd*' ::bcm2837-rpi-3-b.dtb ::cmdline.txt ::pinna.txt .`,
    cwd,
  );
  console.log(`The image is ${megabytes("card.img.xz")} MB, and ${megabytes("card.img")} MB on the card`);
  const inSystem = (request) => sh(`debugfs -R '${request}' 'card.img?offset=${260 << 20}' 2>/dev/null`, cwd);
  assert.match(inSystem("ls /etc/ssh"), "sshd_config");
  assert.not.match(inSystem("ls /etc/ssh") + inSystem("ls /etc/pinna"), /ssh_host|token/);
  assert.equal(inSystem("cat /etc/shadow").match(/^(root|robot):[^:]*/gm), ["root:*", "robot:!"]);
  pi.checksum = systemChecksum();
});

test("it boots with the settings as Notepad saves them, fills the card, and guards its dashboard", async () => {
  const path = join(cwd, "pinna.txt");
  const text = withSettings(readFileSync(path, "utf8"), {
    name: "rover",
    microphone: "plughw:CARD=Loopback,DEV=1",
    ...WIFI,
  });
  writeFileSync(path, `\uFEFF${text.replaceAll("\n", "\r\n")}`);
  sh(`mcopy -o ${BOOT} pinna.txt :: && truncate -s 4G card.img`, cwd);
  await powerOn();
  [, pi.token] = /rover\.local:7466\/#token=(\w+)/.exec(sh(`mtype ${BOOT} ::pinna-status.txt`, cwd));
  assert.equal([(await pi.get("/api/status")).status, (await pi.get("/api/status", pi.token)).status], [401, 200]);
  assert.match(
    await pi.ssh("busctl call org.freedesktop.Avahi / org.freedesktop.Avahi.Server GetHostNameFqdn"),
    '"rover.local"',
  );
  assert.ok(Number(await pi.ssh("df -m --output=avail /var/lib/pinna | tail -1")) > 2000);
  assert.is(await pi.ssh("systemctl is-system-running --wait || systemctl --failed"), "running");
});

test("it joins the Wi-Fi network, on the kernel's simulated radios", async () => {
  const network = `network={\nssid="${WIFI.wifi}"\npsk="${WIFI["wifi-password"]}"\nmode=2\nfrequency=2412\nkey_mgmt=WPA-PSK\nproto=RSN\n}\n`;
  await pi.ssh("cat >/tmp/router.conf && sudo modprobe mac80211_hwsim && sudo ip netns add router", network);
  await pi.ssh(
    "sudo iw phy phy1 set netns name router && sudo ip netns exec router wpa_supplicant -B -i wlan1 -c /tmp/router.conf",
  );
  await pi.retry(async () => /authorized:\s+yes/.test(await pi.ssh("sudo iw dev wlan0 station dump")), "Wi-Fi");
  assert.match(await pi.ssh("sudo iw reg get"), "country DE");
  await pi.ssh("sudo pkill -f '^wpa_supplicant -B' && sudo modprobe -r mac80211_hwsim");
});

test("the command line teaches the service, which recognises a sound from a microphone that came late", async () => {
  await pi.ssh(
    "mkdir sounds && tar -x -C sounds",
    execFileSync("tar", ["-c", "-C", soundFolder(["doorbell", "keys", "knock"], 12), "."]),
  );
  await pi.ssh("for name in doorbell keys; do pinna teach $name sounds/$name/[0-3].wav; done");
  assert.equal(await sounds(), ["doorbell 4", "keys 4"]);
  await hears("doorbell");
  const { rssMb, simd, board } = await (await pi.get("/api/status", pi.token)).json();
  assert.equal([simd, board], ["neon", "Raspberry Pi 3"]);
  console.log(`The service's RSS is ${Math.round(rssMb)} MB\n${await pi.ssh("free -m")}`);
});

test("the power is pulled in the middle of teaching, and every earlier sound is still there", async () => {
  const before = await identity();
  await pi.ssh("pinna teach knock sounds/knock/0.wav");
  // The moment is after the new clips have reached the card, and before the manifest names them.
  const clips = "$(ls /var/lib/pinna/clips/*/*.wav | wc -l)";
  const teaching = pi.startSsh(
    `pinna teach knock sounds/knock & until [ ${clips} -gt 9 ]; do sleep .05; done; echo writing; wait`,
  );
  await until(() => teaching.lines.includes("writing"), "teaching", PATIENCE_SECONDS);
  await pi.pullPower();
  assert.equal(teaching.lines, ["writing"]);

  await powerOn(true);
  assert.equal(await sounds(), ["doorbell 4", "keys 4", "knock 1"]);
  assert.match(await pi.ssh("getent hosts deb.debian.org"), "debian");
  assert.is(await identity(), before);
  assert.is(await pi.ssh("systemctl is-enabled ssh"), "enabled");
  await pi.ssh("pinna teach knock sounds/knock/[1-3].wav");
  await hears("keys");
  assert.not.match(await pi.ssh("pinna doctor || true"), /FAULT (clips|store)/);
  assert.is(await pi.ssh("systemctl is-system-running --wait; systemctl show -P NRestarts pinna"), "running\n0");
  await pi.pullPower();
  assert.is(systemChecksum(), pi.checksum);
  sh("dd if=card.img of=boot.part bs=1M skip=4 count=256 status=none && fsck.vfat -n boot.part", cwd);
});

test.run();
