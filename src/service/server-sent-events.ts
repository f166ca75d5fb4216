// Reads server-sent events, for the command line and the dashboard alike. A browser's EventSource cannot send a token.
import { PinnaError } from "../errors.ts";

export async function* messagesIn<Message>(chunks: AsyncIterable<string>): AsyncGenerator<Message> {
  let partial = "";
  for await (const chunk of chunks) {
    const lines = (partial + chunk).split("\n");
    partial = lines.pop() as string;
    for (const line of lines.filter((each) => each.startsWith("data: "))) {
      const message = JSON.parse(line.slice(6));
      if (message.type === "error") throw new PinnaError(message.code, message.error);
      yield message;
    }
  }
}
