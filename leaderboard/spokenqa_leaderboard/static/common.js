// What every page shares: data loaded on demand, elements built from text, search, and copy buttons.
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
        script.onload = script.onerror = () => {
          pending.delete(name);
          loaded.has(name) ? resolve(loaded.get(name)) : reject(new Error(`Could not load data/${name}.js.`));
        };
        document.head.append(script);
      }));
    }
    return pending.get(name);
  }

  /** Strings become text nodes, so nothing here is ever parsed as markup. `on…` attributes are handlers. */
  function element(tag, attributes = {}, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (name.startsWith("on")) node[name] = value;
      else if (value) node.setAttribute(name, value);
    }
    node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
    return node;
  }

  const signed = (value) => (value <= -0.05 ? "−" : "+") + Math.abs(value).toFixed(1);
  const counted = (count) => count.toLocaleString("en");

  /** The letters that Unicode does not take apart, as people type them on a keyboard that lacks them. */
  const PLAIN = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ŧ: "t", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };

  /** Text as it is searched: its words, without case, accents or punctuation. */
  function searchable(text) {
    const bare = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^\0-\x7f]/g, (letter) => PLAIN[letter] ?? letter);
    return ` ${bare.replace(/[^\p{L}\p{N}]+/gu, " ")}`;
  }

  /** A test for searchable text. Each word of the query must start a word there, however the two are spaced. */
  function search(query) {
    const words = query.split(/\s+/).map((word) => searchable(word).replaceAll(" ", "")).filter(Boolean);
    const pattern = (word) => new RegExp(` ${[...word].join(" ?")}`, "u");
    const [whole, each] = [pattern(words.join("")), words.map(pattern)];
    return (text) => whole.test(text) || each.every((word) => word.test(text));
  }

  // A site that was built without its address learns it from where it is served.
  for (const block of location.protocol.startsWith("http") ? document.querySelectorAll("[data-badge]") : []) {
    const here = new URL(".", location).href;
    block.replaceWith(element("pre", { tabindex: "0" }, element("code", {}, `[![spokenqa](${here}badge.svg)](${here})`)));
  }
  for (const block of document.querySelectorAll("pre")) {
    const button = element("button", { type: "button", class: "copy", "aria-live": "polite" }, "Copy");
    button.onclick = () => Promise.resolve().then(() => navigator.clipboard.writeText(block.textContent)).then(
      () => (button.textContent = "Copied"),
      () => { getSelection().selectAllChildren(block); button.textContent = "Selected"; });
    button.onblur = () => (button.textContent = "Copy");
    block.before(button);
  }

  return { provide, load, element, signed, counted, searchable, search };
})();
