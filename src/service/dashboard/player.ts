// Plays the robot's recordings. They are fetched first, because an audio element cannot send the token.
import { explain, toast } from "./actions.ts";
import { call, send } from "./api.ts";
import { createStore } from "./store.ts";

const BYTES_A_SECOND = 32_000;
/** For the speaker's delay and the room's echo. */
const TAIL_SECONDS = 0.8;

/** The path of the recording that is playing. */
export const playing = createStore<string | undefined>(undefined);

const audio = new Audio();
audio.addEventListener("ended", () => playing.set(undefined));

/** The robot would otherwise hear the phone, and count that as a sound or a take. */
function announce(seconds: number): Promise<unknown> {
  return call("POST", "playback", { seconds: seconds + TAIL_SECONDS });
}

/** Plays a recording, or stops it if it is playing. */
export async function togglePlaying(path: string): Promise<void> {
  const stopping = playing.get() === path;
  URL.revokeObjectURL(audio.src);
  audio.removeAttribute("src");
  // Safari lets an element play later only if it was loaded during the tap itself.
  audio.load();
  playing.set(stopping ? undefined : path);
  try {
    const blob = stopping ? undefined : await (await send("GET", path)).blob();
    await announce((blob?.size ?? 0) / BYTES_A_SECOND);
    if (!blob || playing.get() !== path) return;
    audio.src = URL.createObjectURL(blob);
    await audio.play();
  } catch (error) {
    if (playing.get() !== path) return;
    playing.set(undefined);
    const text = error instanceof DOMException ? "The browser would not play that. Tap it again." : explain(error);
    toast.set({ text, kind: "failed" });
  }
}
