// The question browser: a list that can be filtered and sorted, and the question that is open.
"use strict";

(() => {
  const { element, signed, counted, searchable, search, get, go, settle, choose, check, drive, chooseSystems, question } = spokenqa;
  const PAGE = 10;
  const searchables = new Map();
  let lastOpened = get("id") ? null : undefined;

  function outcome({ values, abstained, answers }, metrics, i) {
    if (values[0][i] === null || answers?.[i] === null) return "missing";
    if (abstained[i] === "1") return "abstained";
    if (values[metrics.indexOf("EM")]?.[i] === 100) return "exact";
    return values.some((scores) => scores[i] > 0) ? "partly" : "wrong";
  }

  function filters({ table, systems, gap }) {
    const kinds = { exact: "is exact", partly: "is partly right", wrong: "is wrong", abstained: "abstained", missing: "has no prediction" };
    const own = systems.flatMap((system, s) => Object.entries(kinds)
      .filter(([kind]) => kind !== "missing" || system.answers?.includes(null))
      .map(([kind, words]) => ({ key: `${"ab"[s]}-${kind}`, title: `${"AB"[s]} ${words}`, has: (i) => outcome(system, table.metrics, i) === kind })));
    const paired = [
      { key: "a-wins", title: "A wins", has: (i) => gap(i) > 0 },
      { key: "b-wins", title: "B wins", has: (i) => gap(i) < 0 },
      { key: "tie", title: "A and B tie", has: (i) => gap(i) === 0 },
    ];
    return [{ key: "", title: "All", has: () => true }, ...own, ...(systems.length > 1 ? paired : [])];
  }

  function orders({ systems, gap }) {
    const figures = [...systems.map((system, s) => ["ab"[s], "AB"[s], (i) => system.values[0][i]]), ...(systems.length > 1 ? [["gap", "A − B", gap]] : [])];
    return [{ key: "file", title: "As in the file", by: (i) => i }, ...figures.flatMap(([key, title, of]) => [
      { key: `${key}-low`, title: `${title}, lowest first`, by: (i) => of(i) ?? 1000 },
      { key: `${key}-high`, title: `${title}, highest first`, by: (i) => -(of(i) ?? -1000) },
    ])];
  }

  /** Every form of each question that these systems had, with its id. */
  function searchTexts(ids, systems) {
    const key = systems.map(({ track, run }) => `${track.key}/${run?.key}`).join();
    const forms = ({ questions, heard }, i) => [...questions?.[i] ?? [], heard?.[i][1].map(([text]) => text).join("")];
    if (!searchables.has(key)) searchables.set(key, ids.map((id, i) => searchable([id, ...systems.flatMap((system) => forms(system, i))].join(" "))));
    return searchables.get(key);
  }

  function list(shown, ids, { table, systems, gap }) {
    const figure = (value, written = (score) => score.toFixed(0)) => element("td", { class: "n" }, value === null ? "–" : written(value));
    const heads = systems.length > 1 ? ["A", "B", "A − B"] : [table.metrics[0]];
    const row = (i) => {
      const text = systems[0].questions?.[i][0] || ids[i];
      return element("tr", { "aria-current": ids[i] === get("id") && "true" },
        element("th", { scope: "row" }, element("button", { type: "button", class: "plain", id: `question-${i}`, onclick: () => go({ id: ids[i] }) }, text.length > 140 ? `…${text.slice(-140)}` : text)),
        systems.map((system) => figure(system.values[0][i])), systems.length > 1 && figure(gap(i), signed));
    };
    return element("table", { id: "questions", class: "compact" },
      element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "Question"), heads.map((head) => element("th", { scope: "col", class: "n" }, head)))),
      element("tbody", {}, shown.map(row)));
  }

  function pager(page, pages) {
    const button = (name, to) => element("button", { type: "button", id: name.toLowerCase(), disabled: !(to >= 1 && to <= pages), onclick: () => go({ page: to }) }, name);
    const known = Number.isInteger(page) && page >= 1 && page <= pages;
    return element("div", { class: "pager" }, button("Previous", known ? page - 1 : pages),
      element("span", {}, known ? `Page ${page} of ${counted(pages)}` : `There is no page “${get("page")}”`), button("Next", known ? page + 1 : 1));
  }

  async function opened(need, i, ids, { table, systems, slices }) {
    if (i < 0) return get("id") && element("p", { class: "notice" }, `${table.title} has no question “${get("id")}”.`);
    const theirs = await Promise.all(systems.map(async (system) => ({
      ...system,
      item: system.track.text && (await need(`${system.track.key}/text/${Math.floor(i / table.perFile)}`))[i % table.perFile],
      answer: system.answers?.[i],
      heard: system.heard?.[i],
      abstains: system.abstained[i] === "1",
      scores: system.values.map((scores) => scores[i]),
    })));
    return question.draw(ids[i], theirs, table, slices.filter((slice) => slice.has(i)));
  }

  drive(async (need) => {
    const chosen = await chooseSystems(need, { needsTwo: false });
    const { table, protocol, systems, slices } = chosen;
    const [ids] = await Promise.all([need(`${table.key}/ids`), ...systems.filter(({ track }) => track.text).map(async (system) => (
      Object.assign(system, { questions: await need(`${system.track.key}/questions`) }, system.run && await need(`${system.track.key}/answers/${system.run.key}`))))]);
    const lacking = (what) => ({ missing: (key) => `There is no ${what} ${key} for this choice of systems.` });
    const slice = choose("slice", [{ key: "", title: "All", has: () => true }, ...slices], lacking("slice"));
    const [filter, order] = [choose("show", filters(chosen), lacking("filter")), choose("sort", orders(chosen), lacking("order"))];
    check();
    const [matches, texts] = [search(get("q")), get("q") && searchTexts(ids, systems)];
    const found = [...ids.keys()].filter((i) => slice.has(i) && filter.has(i) && (!texts || matches(texts[i]))).sort((i, j) => order.by(i) - order.by(j));
    const current = ids.indexOf(settle("id", ids[found[0]]));
    const page = Number(settle("page", 1 + Math.floor(Math.max(0, found.indexOf(current)) / PAGE)));
    const outside = current >= 0 && !found.includes(current) && element("p", { class: "quiet" }, "The open question is not among those listed.");
    const article = element("article", { id: "question", "aria-label": "The open question" }, outside, await opened(need, current, ids, chosen));
    const rows = page >= 1 ? found.slice((page - 1) * PAGE, page * PAGE) : [];
    return {
      text: `${counted(found.length)} of ${counted(ids.length)} questions. Scores are ${table.metrics[0]}, by the ${protocol} protocol.`,
      nodes: [element("div", { class: "browser" }, element("div", {}, found.length > 0 && [list(rows, ids, chosen), pager(page, Math.ceil(found.length / PAGE))]), article)],
      after() {
        question.reveal("mark");
        if (lastOpened !== undefined && lastOpened !== get("id")) article.scrollIntoView({ block: "nearest" });
        lastOpened = get("id");
      },
    };
  }, { resets: { page: null } });
})();
