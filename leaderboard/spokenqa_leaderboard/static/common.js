// What every page shares: data loaded on demand, state kept in the URL, and elements built from text.
"use strict";

const spokenqa = (() => {
  const loaded = new Map();
  const pending = new Map();

  /** Data files are scripts that call this, because pages opened from file:// may not fetch. */
  const provide = (name, value) => loaded.set(name, value);

  function load(name) {
    if (loaded.has(name)) return Promise.resolve(loaded.get(name));
    if (!pending.has(name)) {
      pending.set(name, new Promise((resolve, reject) => {
        const script = element("script", { src: `data/${name}.js` });
        script.onload = () => resolve(loaded.get(name));
        script.onerror = () => {
          pending.delete(name);
          reject(new Error(`Could not load data/${name}.js.`));
        };
        document.head.append(script);
      }));
    }
    return pending.get(name);
  }

  /** Strings become text nodes, so nothing here is ever parsed as markup. */
  function element(tag, attributes = {}, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) if (value) node.setAttribute(name, value);
    node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
    return node;
  }

  const state = new URLSearchParams(location.search);

  function remember(changes) {
    for (const [name, value] of Object.entries(changes)) value ? state.set(name, value) : state.delete(name);
    history.replaceState(null, "", state.size ? `?${state}` : location.pathname);
  }

  /** Fill a select with [value, text] pairs, and return the value that the URL asks for, or the fallback. */
  function offer(select, choices, fallback = choices[0]?.[0]) {
    const wanted = state.get(select.name);
    select.replaceChildren(...choices.map(([value, text]) => new Option(text, value)));
    select.value = choices.some(([value]) => value === wanted) ? wanted : fallback;
    return select.value;
  }

  /** Show a form, and draw now and after each change. `draw` gets a test of whether its turn is over. */
  function drive(form, draw, reset = {}) {
    let turn = 0;
    function redraw() {
      const own = ++turn;
      return Promise.resolve(draw(() => own !== turn)).catch((error) => {
        document.getElementById("status").textContent = error.message;
      });
    }
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", ({ target }) => {
      remember({ ...reset, [target.name]: target.value });
      redraw();
    });
    form.hidden = false;
    redraw();
    return redraw;
  }

  /** Each value of each slice, as a name and a test of whether question `i` has it. */
  const sliceValues = (slices) =>
    Object.entries(slices).flatMap(([name, { values, of }]) =>
      values.map((value, code) => ({
        key: `${name}=${value}`,
        title: `${name.replace("wer_", "WER_").replace("yes_no", "yes/no").replaceAll("_", " ")}: ${value}`,
        has: (i) => of.charCodeAt(i) - 48 === code,
      })));

  return { provide, load, element, state, remember, offer, drive, sliceValues };
})();
