// One rule for state. The address holds the whole view, defaults included. A control changes only what it names.
// What cannot be shown is said, and never replaced.
"use strict";

Object.assign(spokenqa, (() => {
  const form = document.getElementById("controls");
  const [status, view] = ["status", "view"].map((id) => document.getElementById(id));
  let problems = [];
  let redraw;

  const get = (name) => new URLSearchParams(location.search).get(name) ?? "";

  /** This view's query, with some changes. An empty value is left out. */
  function query(changes = {}) {
    const state = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) value ? state.set(name, value) : state.delete(name);
    return `?${state}`;
  }

  function go(changes, { replace = false } = {}) {
    history[replace ? "replaceState" : "pushState"](null, "", query(changes));
    return redraw();
  }

  /** The address's value. Where it has none, the default is written into it. */
  function settle(name, fallback) {
    if (!get(name) && fallback) history.replaceState(null, "", query({ [name]: fallback }) + location.hash);
    return get(name);
  }

  /** Fill a select with choices that have a `key` and a `title`, and return the address's. Without it, `check` stops. */
  function choose(name, choices, { fallback = choices[0], missing }) {
    const [select, key] = [form.elements[name], settle(name, fallback?.key)];
    const chosen = choices.find((choice) => choice.key === key);
    if (!chosen) problems.push(missing(`“${key}”`));
    const offered = chosen ? choices : [{ key, title: `${key} (not here)` }, ...choices];
    select.replaceChildren(...offered.map((choice) => new Option(choice.title, choice.key)));
    select.value = key;
    select.closest("label").hidden = offered.length < 2;
    return chosen;
  }

  const withdraw = (name) => void (form.elements[name].closest("label").hidden = true);

  function check(problem) {
    if (problem) problems.push(problem);
    if (problems.length) throw new Error([...new Set(problems)].join(" "));
  }

  function show({ text, nodes = [], failed = false }) {
    status.textContent = text;
    status.classList.toggle("notice", failed);
    if (nodes.length !== view.childElementCount || nodes.some((node, i) => node !== view.children[i])) view.replaceChildren(...nodes);
  }

  /** Draw now and after each change. `draw` gets a loader, and returns the status `text`, the `nodes` and `after`. */
  function drive(draw, { resets = {} } = {}) {
    let turn = 0;
    let typing = false;
    redraw = async () => {
      const [own, focused] = [++turn, document.activeElement.id];
      const need = async (name) => {
        const value = await spokenqa.load(name);
        if (own !== turn) throw new Error("A later view has taken over.");
        return value;
      };
      problems = [];
      for (const field of form.querySelectorAll("input")) if (field.value !== get(field.name)) field.value = get(field.name);
      const waiting = setTimeout(() => {
        if (own !== turn) return;
        view.style.minHeight = `${view.offsetHeight}px`;
        show({ text: "Loading…" });
      });
      const drawn = await draw(need).catch((error) => ({ text: error.message, failed: true }));
      clearTimeout(waiting);
      if (own !== turn) return;
      show(drawn);
      view.style.minHeight = "";
      if (document.activeElement === document.body) document.getElementById(focused)?.focus({ preventScroll: true });
      drawn.after?.();
    };
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", ({ target }) => {
      // A search is one step back, however many keys it took.
      go({ ...resets, [target.name]: target.value }, { replace: typing && target.type === "search" });
      typing = target.type === "search";
    });
    form.addEventListener("focusout", () => (typing = false));
    addEventListener("popstate", redraw);
    form.hidden = false;
    redraw();
  }

  return { get, query, go, settle, choose, withdraw, check, drive };
})());
