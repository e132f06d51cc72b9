// The question browser: a list that can be filtered and sorted, and the question that is open.
"use strict";

(() => {
  const { element, signed, counted, searchable, search, get, go, settle, refuse, choose, drive, chooseSystems, question } = spokenqa;
  const PAGE = 10;
  const LIST_CONTROLS = ["table", "q", "slice", "show", "sort"];
  const searchables = new Map();

  /** Right, partly right and wrong are read off the score that is shown, so they add up to it. */
  function outcomes({ values: [scores], abstained, answers, human }) {
    const lacks = (i) => !human && Boolean(answers) && !answers[i].spans;
    return [
      { key: "right", title: "is right", has: (i) => scores[i] === 100, always: true },
      { key: "partly", title: "is partly right", has: (i) => scores[i] > 0 && scores[i] < 100 },
      { key: "wrong", title: "is wrong", has: (i) => scores[i] === 0, always: true },
      { key: "abstained", title: "abstained", has: (i) => abstained[i] === "1" },
      { key: "missing", title: "has no prediction", has: lacks },
    ].filter(({ has, always }) => always || scores.some((_, i) => has(i)));
  }

  /** Each filter, with how many of the `candidates` it lets through. */
  function filters({ systems, gap }, candidates) {
    const own = systems.flatMap((system, s) => outcomes(system).map(({ key, title, has }) => (
      { key: `${"ab"[s]}-${key}`, title: `${"AB"[s]} ${title}`, has })));
    const paired = [
      { key: "a-wins", title: "A wins", has: (i) => gap(i) > 0 },
      { key: "b-wins", title: "B wins", has: (i) => gap(i) < 0 },
      { key: "tie", title: "A and B tie", has: (i) => gap(i) === 0 },
    ];
    const all = [{ key: "", title: "All", has: () => true }, ...own, ...(systems.length > 1 ? paired : [])];
    return all.map((filter) => ({ ...filter, count: candidates.filter(filter.has).length }));
  }

  function orders({ systems, gap }) {
    const figures = [...systems.map((system, s) => ["ab"[s], "AB"[s], (i) => system.values[0][i]]), ...(systems.length > 1 ? [["gap", "A − B", gap]] : [])];
    return [{ key: "file", title: "As in the file", by: (i) => i }, ...figures.flatMap(([key, title, of]) => [
      { key: `${key}-low`, title: `${title}, lowest first`, by: (i) => of(i) ?? 1000 },
      { key: `${key}-high`, title: `${title}, highest first`, by: (i) => -(of(i) ?? -1000) },
    ])];
  }

  /** For each question: its id, every form of it, its gold answers, and what these systems heard and replied. */
  function searchTexts(ids, systems) {
    const key = systems.map(({ track, run }) => `${track.key}/${run?.key}`).join();
    function forms({ questions, answers }, i) {
      const { heard, reply, text } = answers?.[i] ?? {};
      return [...questions?.[i] ?? [], heard?.[1].map(([piece]) => piece).join(""), reply, text];
    }
    if (!searchables.has(key)) searchables.set(key, ids.map((id, i) => searchable([id, ...systems.flatMap((system) => forms(system, i))].join(" "))));
    return searchables.get(key);
  }

  async function open(id) {
    await go({ id });
    document.getElementById("question")?.scrollIntoView({ block: "nearest" });
  }

  function list(shown, current, ids, { metrics, systems, gap }) {
    const figure = (value, written = (score) => score.toFixed(0)) => element("td", { class: "n" }, value === null ? "–" : written(value));
    const heads = systems.length > 1 ? ["A", "B", "A − B"] : [metrics[0]];
    const row = (i) => {
      const text = systems[0].questions?.[i][0] || ids[i];
      return element("tr", { "aria-current": i === current && "true" },
        element("th", { scope: "row" }, element("button", { type: "button", class: "plain", id: `question-${i}`, onclick: () => open(ids[i]) }, text.length > 140 ? `…${text.slice(-140)}` : text)),
        systems.map((system) => figure(system.values[0][i])), systems.length > 1 && figure(gap(i), signed));
    };
    return element("table", { id: "questions", class: "compact" },
      element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "Question"), heads.map((head) => element("th", { scope: "col", class: "n" }, head)))),
      element("tbody", {}, shown.map(row)));
  }

  function pager(page, pages) {
    const button = (name, to) => element("button", { type: "button", id: name.toLowerCase(), disabled: to < 1 || to > pages, onclick: () => go({ page: to, id: "" }) }, name);
    return element("div", { class: "pager" }, button("Previous", page - 1), element("span", {}, `Page ${page} of ${counted(pages)}`), button("Next", page + 1));
  }

  /** The page of the list and the open question. Whichever of those the reader left open goes with the other. */
  function place(found, ids, table) {
    const pages = Math.max(1, Math.ceil(found.length / PAGE));
    let [current, page] = [ids.indexOf(get("id")), Number(get("page"))];
    if (get("id") && current < 0) refuse("id", (id) => `${table.title} has no question ${id}.`);
    if (!Number.isInteger(page) || page < 1 || page > pages) {
      if (get("page")) refuse("page", (number) => `This list has no page ${number}.`);
      page = 1 + Math.floor(Math.max(0, found.indexOf(current)) / PAGE);
    }
    if (current < 0) current = found[(page - 1) * PAGE];
    settle("id", ids[current]);
    settle("page", page);
    return { current, page, pages };
  }

  async function opened(need, i, ids, { table, metrics, systems, slices }) {
    const theirs = await Promise.all(systems.map(async (system) => ({
      ...system,
      item: system.track.text && (await need(`${system.track.key}/text/${Math.floor(i / table.perFile)}`))[i % table.perFile],
      answer: system.answers?.[i] ?? {},
      abstains: system.abstained[i] === "1",
      scores: system.values.map((scores) => scores[i]),
    })));
    return question.draw(ids[i], theirs, { ...table, metrics }, slices.filter((slice) => slice.has(i)));
  }

  async function loadTexts(need, system) {
    if (!system.track.text) return;
    system.questions = await need(`${system.track.key}/questions`);
    if (system.run) system.answers = await need(`${system.track.key}/answers/${system.run.key}`);
  }

  function summary(found, ids, { metrics, protocol, table, systems }) {
    const means = systems.map(({ values: [scores] }, s) => {
      const own = found.map((i) => scores[i]).filter((score) => score !== null);
      return own.length > 0 && `${"AB"[s]} scores ${(own.reduce((sum, score) => sum + score) / own.length).toFixed(1)}`;
    }).filter(Boolean);
    const count = `${counted(found.length)} of ${counted(ids.length)} questions.`;
    const by = table.protocols.length > 1 || systems.some(({ human }) => human) ? `, by the ${protocol} protocol` : "";
    return means.length ? `${count} On these, ${means.join(" and ")} ${metrics[0]}${by}.` : count;
  }

  const nothingFound = () => element("p", {}, "No question fits all of these. ",
    element("button", { type: "button", class: "action", onclick: () => go({ q: "", slice: "", show: "", page: "" }) }, "Show all questions"));

  drive(async (need) => {
    const chosen = await chooseSystems(need, { needsTwo: "comparison" in document.body.dataset });
    const { table, systems, slices } = chosen;
    const [ids] = await Promise.all([need(`${table.key}/ids`), ...systems.map((system) => loadTexts(need, system))]);
    const lacking = (what) => ({ missing: (title) => `There is no ${what} ${title} for this choice of systems.` });
    const slice = choose("slice", [{ key: "", title: "All", has: () => true }, ...slices], lacking("slice"));
    const [matches, texts] = [search(get("q")), get("q") && searchTexts(ids, systems)];
    const candidates = [...ids.keys()].filter((i) => slice.has(i) && (!texts || matches(texts[i])));
    const [filter, order] = [choose("show", filters(chosen, candidates), lacking("filter")), choose("sort", orders(chosen), lacking("order"))];
    const found = candidates.filter(filter.has).sort((i, j) => order.by(i) - order.by(j));
    const { current, page, pages } = place(found, ids, table);
    const listed = found.length ? [list(found.slice((page - 1) * PAGE, page * PAGE), current, ids, chosen), pager(page, pages)] : nothingFound();
    const outside = !found.includes(current) && element("p", { class: "quiet" }, "The open question is not among those listed.");
    const article = current !== undefined && element("article", { id: "question", "aria-label": "The open question" }, outside, await opened(need, current, ids, chosen));
    return {
      text: summary(found, ids, chosen),
      nodes: [element("div", { class: "browser" }, element("div", {}, listed), article)],
      after: () => question.reveal("mark"),
    };
  }, { resets: (name) => (LIST_CONTROLS.includes(name) ? { page: "", id: "" } : { page: "" }) });
})();
