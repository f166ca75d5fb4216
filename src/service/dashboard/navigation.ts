// The screen is named after the # of the address, so that Back and a reload do what is expected.
import { createStore } from "./store.ts";

export const TABS = { listen: "Listen", sounds: "Sounds", robot: "Robot" };
export type Screen = keyof typeof TABS | "teach";

function named(): Screen {
  return ([...Object.keys(TABS), "teach"].find((name) => location.hash === `#${name}`) ?? "listen") as Screen;
}

export const screen = createStore(named());

addEventListener("hashchange", () => {
  screen.set(named());
  scrollTo(0, 0);
});

export function go(to: Screen): void {
  location.hash = to;
  screen.set(to);
}
