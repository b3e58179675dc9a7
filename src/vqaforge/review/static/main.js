// The frame around every screen: signing in, the tabs, progress, undo and skipping.

import { Refusal, get, post, recall, remember, requestId } from "./api.js";
import { choiceScreen } from "./choice.js";
import { decideScreen } from "./decide.js";
import { button, count, fill, h, press, toast } from "./dom.js";
import { guidelines, showHelp } from "./guide.js";
import { listenForKeys } from "./keys.js";
import { resultsScreen } from "./results.js";
import { verifyScreen } from "./verify.js";
import { writeScreen } from "./write.js";

const TABS = {
  choice: ["Review", "shift+q", choiceScreen],
  write: ["Write", "shift+w", writeScreen],
  verify: ["Answer", "shift+a", verifyScreen],
  decide: ["Decide", "shift+d", decideScreen],
  results: ["Results", "shift+r"],
};
const [bar, main] = ["bar", "screen"].map((id) => document.getElementById(id));
let session, tab, item, screen;
let [busy, sending, active, withSkipped] = [false, false, false, false];

// One thing at a time, so that no key lands on an item that its reviewer has not seen.
async function exclusively(work) {
  if (busy) return undefined;
  main.ariaBusy = busy = true;
  try {
    return await work();
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) signIn(error);
    else toast(error.message, true);
    if (error.status === 410) await load({}).catch(() => {});
    return undefined;
  } finally {
    main.ariaBusy = busy = false;
  }
}

const load = async (wish) => show(await post("next", { task: tab, skipped: withSkipped, ...wish }));

function send(action) {
  sending = true;
  return post("act", { item: item.key, action, request: requestId() }).finally(() => (sending = false));
}

// What the screens may do.
const app = {
  ask: (path, body = {}) => post(path, { item: item.key, ...body }),
  act: (action) => exclusively(() => send(action)),
  next: (wish = {}) => exclusively(() => load(wish)),
  // Hand in some actions, then show the next item; with `stay`, this one again.
  submit: (actions, said, { stay = false, saved = () => {} } = {}) =>
    exclusively(async () => {
      for (const action of [actions].flat()) {
        await send(action);
        saved(action);
      }
      toast(said);
      await load(stay ? { item: item.key } : {});
    }),
  undo: (action = null) =>
    exclusively(async () => {
      show(await post("undo", { action, request: requestId() }));
      toast("Undone");
    }),
  footer: (skip = "Skip") => [
    h(".row.spread.foot", {}, h("code", { title: "Its id" }, item.id), button(skip, "s", skipItem, ".quiet")),
    guidelines(tab, session.tested),
  ],
};

function skipItem() {
  withSkipped = false;
  app.submit({ kind: "skip" }, "Left for others");
}

function show(shown) {
  const same = shown.item && shown.task === tab && shown.item.key === item?.key && screen?.update;
  [tab, item, session.progress] = [shown.task, shown.item, shown.progress];
  drawBar();
  if (same) return screen.update(shown);
  if (!item) screen = { element: nothingLeft() };
  else if (item.fault) screen = { element: h(".notice", {}, h("p", {}, item.fault), app.footer()) };
  else screen = TABS[tab][2](shown, app);
  fill(main, screen.element);
  main.dataset.item = item?.id ?? "";
  scrollTo(0, 0);
  screen.shown?.();
}

function open(name) {
  return exclusively(async () => {
    [tab, item, withSkipped] = [name, null, false];
    sessionStorage.setItem("vqaforge-tab", name);
    if (name !== "results") return load({});
    const results = await get("results");
    session.progress = results.progress;
    drawBar();
    fill(main, resultsScreen(results));
    main.dataset.item = "";
  });
}

function nothingLeft() {
  const { total, complete, left, skipped } = session.progress[tab];
  let why = tab === "decide" ? "Ties, rival edits and flagged options come here." : "This task has no items yet.";
  if (total) why = complete === total ? "Every item is complete." : "The rest need other reviewers.";
  if (left) why = "Others hold the last ones. Any that they leave will come back.";
  const others = Object.keys(session.progress).filter((name) => name !== tab && session.progress[name].left);
  const again = () => ((withSkipped = true), app.next());
  return h(
    ".notice",
    {},
    h("h1", {}, tab === "decide" ? "Nothing to decide" : "Nothing left for you here"),
    h("p", {}, why),
    h(
      ".row",
      {},
      button("Look again", "l", () => app.next()),
      skipped > 0 && button(`Show the ${count(skipped)} that you skipped`, "k", again),
      others.map((name) => button(`Go to ${TABS[name][0]}`, TABS[name][1], () => open(name), ".primary")),
    ),
  );
}

function drawBar() {
  const tabs = [...Object.keys(session.progress), "results"].map((name) => {
    const left = session.progress[name]?.left;
    const label = [TABS[name][0], left > 0 && h("span.badge", { title: "Left for you" }, count(left))];
    const element = button(label, TABS[name][1], () => open(name), ".tab");
    press(element, name === tab);
    return element;
  });
  const { total, complete, mine } = session.progress[tab] ?? {};
  const told = total > 0 && `${count(complete)} of ${count(total)} complete · ${count(mine)} by you`;
  fill(
    bar,
    h("strong.release", { title: session.release }, session.release),
    h("nav", {}, tabs),
    h(".progress", {}, told && [h("progress", { max: total, value: complete }), h("span", {}, told)]),
    h(
      ".row",
      {},
      button("Undo", "u", () => app.undo(), ".quiet"),
      button("Keys", "?", showHelp, ".quiet"),
      session.byToken ? h("bdi.who", {}, session.reviewer) : button(h("bdi", {}, session.reviewer), "shift+n", askName, ".quiet.who"),
    ),
  );
}

function signIn(refusal) {
  if (!refusal.byToken) return askName();
  fill(bar);
  fill(main, h(".notice", {}, h("h1", {}, "You need your link"), h("p", {}, refusal.message)));
}

function askName() {
  const input = h("input", { type: "text", value: recall("name"), required: true, maxLength: 60, dir: "auto" });
  const onsubmit = (event) => {
    event.preventDefault();
    remember("name", input.value);
    start();
  };
  const about = "Your name is kept with what you do. Give the same one each time.";
  const form = [h("label.field", {}, h("span", {}, "Your name"), input), h("button.primary", {}, "Start")];
  item = null;
  fill(bar);
  fill(main, h("form.notice", { onsubmit }, h("h1", {}, "vqaforge review"), h("p", {}, about), form));
  input.select();
}

async function start() {
  const token = /token=([\w-]+)/.exec(location.hash)?.[1];
  if (token) {
    remember("token", token);
    history.replaceState(null, "", location.pathname);
  }
  if (!(session = await exclusively(() => get("session")))) return recall("name") && !main.childElementCount && askName();
  document.title = `${session.release} · vqaforge review`;
  const tasks = Object.keys(session.progress);
  const last = sessionStorage.getItem("vqaforge-tab");
  return open([...tasks, "results"].includes(last) ? last : (tasks.find((one) => session.progress[one].total) ?? tasks[0]));
}

// An item stays with a reviewer who is at work on it, and lapses if they have left.
function hold() {
  if (active && item && !busy) app.ask("hold").catch(() => {});
  active = false;
  setTimeout(hold, Math.min(60, (session?.lapse ?? 1) * 15) * 1000);
}

for (const kind of ["keydown", "pointermove", "wheel"]) addEventListener(kind, () => (active = true), { passive: true });
addEventListener("hashchange", start);
addEventListener("beforeunload", (event) => sending && event.preventDefault());
listenForKeys(() => busy);
start().then(hold);
