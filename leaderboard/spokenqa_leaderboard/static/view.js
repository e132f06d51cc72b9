// The state of a page. What the reader chose is kept, and where it cannot be, the page says so and picks another.
// Whatever the page picked, it picks again after each change. The address holds both, so a link shows the same view.
"use strict";

Object.assign(spokenqa, (() => {
  const form = document.getElementById("controls");
  const [status, view] = ["status", "view"].map((id) => document.getElementById(id));
  const notice = spokenqa.element("div", { id: "changed", role: "status" });
  status.before(notice);

  /** All that a link names counts as the reader's choice. */
  const restored = () => ({ ...(history.state?.chosen ?? Object.fromEntries(new URLSearchParams(location.search))) });
  let chosen = restored();
  /** What the view that is being drawn shows, and why it could not keep some choices. Both go by name. */
  let [shown, refused] = [{}, {}];
  const titles = new Map();
  let redraw;

  /** The reader's choice, or "" if there is none. */
  const get = (name) => chosen[name] ?? "";

  /** This view's query, with some changes. An empty value is left out. */
  const query = (changes = {}) => `?${new URLSearchParams(Object.entries({ ...shown, ...changes }).filter(([, value]) => value))}`;

  function go(changes, { replace = false } = {}) {
    for (const [name, value] of Object.entries(changes)) chosen[name] = value ? String(value) : "";
    history[replace ? "replaceState" : "pushState"]({ chosen }, "", query(changes));
    return redraw();
  }

  /** Put a value into the address. */
  const settle = (name, value) => (shown[name] = value);

  /** Give up the reader's choice. `why` takes its quoted title, and returns a sentence. */
  function refuse(name, why) {
    refused[name] = why(`“${titles.get(`${name}=${get(name)}`) ?? get(name)}”`);
  }

  /** Fill a select with choices that have a `key` and a `title`. Returns the reader's, or else `fallback`. */
  function choose(name, choices, { fallback = choices[0], missing }) {
    const select = form.elements[name];
    const wanted = get(name) && choices.find((choice) => choice.key === get(name));
    const choice = wanted || fallback;
    if (get(name) && !wanted) refuse(name, (title) => `${missing(title)} This shows “${choice.title}” instead.`);
    for (const { key, title } of choices) titles.set(`${name}=${key}`, title);
    select.replaceChildren(...choices.map(({ key, title, count }) => new Option(count === undefined ? title : `${title} (${spokenqa.counted(count)})`, key)));
    select.value = settle(name, choice.key);
    select.closest("label").hidden = choices.length < 2;
    return choice;
  }

  /** Hide a select that has no meaning in this view. */
  const withdraw = (name) => void (form.elements[name].closest("label").hidden = true);

  /** Like `choose`, for a control that the address names only where there is a choice. */
  function chooseIfSeveral(name, choices, options) {
    const choice = choose(name, choices, options);
    if (choices.length < 2) settle(name, "");
    return choice;
  }

  function show({ text, nodes = [], failed = false }) {
    status.textContent = text;
    status.classList.toggle("notice", failed);
    if (nodes.length !== view.childElementCount || nodes.some((node, i) => node !== view.children[i])) view.replaceChildren(...nodes);
  }

  /** Say which choices were given up, and write the view into the address. */
  function commit() {
    const reasons = Object.values(refused).join(" ");
    notice.replaceChildren(...(reasons ? [spokenqa.element("p", { class: "notice" }, reasons)] : []));
    for (const name of Object.keys(refused)) delete chosen[name];
    history.replaceState({ chosen }, "", query() + location.hash);
  }

  /**
   * Draw now and after each change. `draw` gets a loader, and returns the status `text`, the `nodes` and `after`.
   * `resets` takes the name of a control, and gives the choices that a change of it undoes.
   */
  function drive(draw, { resets = () => ({}) } = {}) {
    let turn = 0;
    let typing = false;
    redraw = async () => {
      const [own, focused] = [++turn, document.activeElement.id];
      const need = async (name) => {
        const value = await spokenqa.load(name);
        if (own !== turn) throw new Error("A later view has taken over.");
        return value;
      };
      [shown, refused] = [{}, {}];
      view.ariaBusy = "true";
      for (const field of form.querySelectorAll("input")) {
        if (field.value !== settle(field.name, get(field.name))) field.value = get(field.name);
      }
      const waiting = setTimeout(() => {
        if (own !== turn) return;
        view.style.minHeight = `${view.offsetHeight}px`;
        show({ text: "Loading…" });
      }, 150);
      const drawn = await draw(need).catch((error) => ({ text: error.message, failed: true }));
      clearTimeout(waiting);
      if (own !== turn) return;
      if (drawn.failed) shown = { ...chosen, ...shown };
      show(drawn);
      commit();
      // A shorter view must not pull the page up from under the reader.
      view.style.minHeight = scrollY ? `${Math.max(0, innerHeight - view.getBoundingClientRect().top)}px` : "";
      view.ariaBusy = null;
      if (document.activeElement === document.body) document.getElementById(focused)?.focus({ preventScroll: true });
      drawn.after?.();
    };
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", ({ target }) => {
      view.style.minHeight = `${view.offsetHeight}px`;
      // A search is one step back, however many keys it took.
      go({ ...resets(target.name), [target.name]: target.value }, { replace: typing && target.type === "search" });
      typing = target.type === "search";
    });
    form.addEventListener("focusout", () => (typing = false));
    addEventListener("popstate", () => {
      // A link to a part of this page changes no choice.
      if (history.state || location.search !== query().replace(/^\?$/, "")) chosen = restored();
      redraw();
    });
    form.hidden = false;
    redraw();
  }

  return { get, query, go, settle, refuse, choose, chooseIfSeveral, withdraw, drive };
})());
