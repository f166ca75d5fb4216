import { spawn } from "node:child_process";
import { once } from "node:events";
import { type Command, Option } from "commander";
import { PinnaError } from "../../errors.ts";
import type { TeachReport } from "../../runtime/teaching.ts";
import type { Group } from "../../service/messages.ts";
import { ServiceClient } from "../../service/socket.ts";
import { labelText, printReport } from "../describe.ts";
import { type CommonOptions, command, openPinna } from "../options.ts";
import { note, print } from "../terminal.ts";

const MOST_PLAYED = 3;

interface UnknownOptions extends CommonOptions {
  ignore?: boolean;
  play?: boolean;
  recent?: boolean;
}

function list(groups: Group[], options: UnknownOptions): void {
  if (groups.length === 0)
    note(options.recent ? "Nothing has been heard yet." : "No unknown sound has come twice yet.");
  for (const { id, sounds } of groups) {
    const { time = "", label, best } = sounds[sounds.length - 1];
    const name = label === null ? "unknown" : labelText(label);
    const what = options.recent ? name : `heard ${sounds.length} times${best === null ? "" : `, closest to "${best}"`}`;
    print(options, { id, sounds }, `${id}  ${new Date(time).toLocaleString()}  ${what}`);
  }
}

async function play(service: ServiceClient, ids: number[]): Promise<void> {
  for (const id of ids.slice(-MOST_PLAYED)) {
    // The robot must not hear its own speaker as one more of the group.
    await service.json("POST", "/api/mute", { seconds: 4 });
    const wav = await service.send("GET", `/api/heard?id=${id}`);
    const player = spawn("aplay", ["-q"], { stdio: ["pipe", "ignore", "inherit"] });
    wav.pipe(player.stdin.on("error", () => {}));
    if ((await once(player, "close"))[0] !== 0)
      throw new Error("aplay could not play it; the dashboard plays it on your phone");
  }
}

async function unknown(
  id: string | undefined,
  label: string | undefined,
  options: UnknownOptions,
  command: Command,
): Promise<void> {
  const actions = [label, options.ignore, options.play].filter((given) => given !== undefined).length;
  if (actions !== (id === undefined ? 0 : 1))
    command.error("error: give an id with one of a label, --ignore and --play, or nothing to list them");
  if (id !== undefined && !/^\d+$/.test(id)) command.error("error: give the id first, which is a number");
  const { folder } = await openPinna(options);
  const service = await ServiceClient.find(folder);
  if (!service) throw new Error(`no service is running on ${folder}; \`pinna serve\` starts one`);
  const groups: Group[] = options.recent
    ? (await service.json<Group["sounds"]>("GET", "/api/recent")).map((sound) => ({ id: sound.id, sounds: [sound] }))
    : await service.json("GET", "/api/unknown");
  if (id === undefined) return list(groups, options);

  const ids = groups
    .map(({ sounds }) => sounds.map((sound) => sound.id))
    .find((members) => members.includes(Number(id)));
  if (!ids) throw new PinnaError("no-such-sound", `no ${options.recent ? "recent sound" : "group"} has the id ${id}`);
  if (options.play) return play(service, ids);
  printReport(options, await service.json<TeachReport>("POST", "/api/learn", { ids, label: label ?? null }));
}

export function addUnknown(program: Command): void {
  command(program, "unknown [id] [label]", "list the groups of unknown sounds that the service heard, or name one")
    .addOption(new Option("--ignore", "never give this sound a name").conflicts("play"))
    .option("--play", "play it on the robot's speaker")
    .option("--recent", "work on single recent sounds instead, to correct a wrong detection")
    .action(unknown);
}
