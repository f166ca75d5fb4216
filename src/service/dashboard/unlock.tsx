import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { codeOf } from "../../errors.ts";
import { explain } from "./actions.ts";
import { call, hasToken, setToken } from "./api.ts";
import { connect } from "./connection.ts";
import { Card, Switch } from "./controls.tsx";

const WRONG = "That token is not the right one.";

/** It stays on the page, with what was typed, until the robot has accepted a token. */
export function Unlock(): JSX.Element {
  const [typed, setTyped] = useState("");
  const [visible, setVisible] = useState(false);
  const [fault, setFault] = useState(hasToken() ? "The token that this browser has is not the right one." : "");
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    setToken(typed);
    call("GET", "status").then(connect, (error) => setFault(codeOf(error) === "unauthorised" ? WRONG : explain(error)));
  };
  return (
    <main class="narrow">
      <Card title="This robot needs its token">
        <form class="stack" onSubmit={submit}>
          <label class="field">
            Token
            <input
              {...(visible ? { type: "text" } : { type: "password" })}
              value={typed}
              required
              autocomplete="current-password"
              autocapitalize="none"
              spellcheck={false}
              onInput={(event) => setTyped(event.currentTarget.value)}
            />
          </label>
          <Switch title="Show what I type" value={visible} onChange={async (on) => setVisible(on)} />
          <button type="submit" class="primary">
            Unlock
          </button>
          <p class="fault" role="alert">
            {fault}
          </p>
        </form>
        <p class="hint">On a Pinna card, the token is in the file pinna-status.txt on the boot partition.</p>
      </Card>
    </main>
  );
}
