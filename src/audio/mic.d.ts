declare module "mic" {
  import type { Readable } from "node:stream";

  export default function mic(options: { device: string; rate: string; channels: string; bitwidth: string }): {
    start(): void;
    stop(): void;
    resume(): void;
    getAudioStream(): Readable;
  };
}
