// Sorting, filters and the choice of view. The tables are complete without them.
"use strict";

(() => {
  const { load, element, searchable, search, get, query, go, settle, choose, check, drive } = spokenqa;
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const { parameter } = document.getElementById("view").dataset;
  const filters = all("#controls select").map(({ name, options }) => [name, [...options].map(({ value, text }) => ({ key: value, title: text }))]);
  const views = all("#view > section").map((section) => ({
    section,
    sheets: all("[data-sheet]", section).map((sheet) => ({ sheet, heads: all("[data-sort]", sheet), rows: all("tr[data-row]", sheet) })),
  }));

  /** Returns whether the sheet has the column. */
  function sort({ sheet, heads, rows }) {
    const column = heads.findIndex((head) => head.dataset.sort === get("sort"));
    const ascending = column >= 0 && ("ascending" in heads[column].dataset) !== Boolean(get("reverse"));
    heads.forEach((head, i) => (head.ariaSort = i !== column ? null : ascending ? "ascending" : "descending"));
    const sign = ascending ? 1 : -1;
    const order = (first, second) => {
      const [a, b] = [first.cells[column], second.cells[column]];
      if (column === 0) return sign * a.textContent.localeCompare(b.textContent);
      // Empty cells go last in either direction.
      return a.dataset.v && b.dataset.v ? sign * (a.dataset.v - b.dataset.v) : !a.dataset.v - !b.dataset.v;
    };
    const movable = rows.filter((row) => !row.closest(".fixed"));
    sheet.querySelector("tbody:not(.fixed)").append(...(column < 0 ? movable : movable.toSorted(order)));
    return column >= 0;
  }

  function filter(section, rows) {
    const matches = search(get("q"));
    for (const row of rows) {
      const listed = filters.every(([name]) => !get(name) || row.dataset[name]?.split(",").includes(get(name)));
      row.hidden = !listed || !matches(searchable(`${row.cells[0].textContent} ${row.dataset.by ?? ""}`));
    }
    const shown = new Set(rows.filter((row) => !row.hidden).map((row) => row.dataset.entry));
    for (const mark of all("[data-entry]", section)) if (!mark.dataset.row) mark.hidden = !shown.has(mark.dataset.entry);
  }

  /** The file holds the rows that are shown, in their order. */
  async function download(event) {
    const link = event.currentTarget;
    const sheet = link.closest("[data-sheet]");
    event.preventDefault();
    const parts = await load(`sheets/${sheet.dataset.sheet}`).catch((error) => void (link.textContent = error.message));
    if (!parts) return;
    const [head, rows, foot] = parts[link.download.split(".").at(-1)];
    const shown = all("tr[data-row]:not([hidden])", sheet).map((row) => rows[row.dataset.row]);
    element("a", { href: URL.createObjectURL(new Blob([head, ...shown, foot])), download: link.download }).click();
  }

  for (const { sheet, heads } of views.flatMap((view) => view.sheets)) {
    for (const link of all("a[download]", sheet)) link.onclick = download;
    for (const head of heads) {
      const onclick = () => go({ sort: head.dataset.sort, reverse: get("sort") === head.dataset.sort && !get("reverse") && "1" });
      head.replaceChildren(element("button", { type: "button", class: "plain", onclick }, head.textContent));
    }
  }

  drive(async () => {
    // Without scripts the views stand one under another, so links to them are anchors.
    if (views.some(({ section }) => `#${section.id}` === location.hash)) history.replaceState(null, "", query({ [parameter]: location.hash.slice(1) }));
    const name = views.length > 1 ? settle(parameter, views[0].section.id) : views[0].section.id;
    const view = views.find(({ section }) => section.id === name);
    settle("sort", "board");
    for (const link of all("#views a")) link.ariaCurrent = link.hash === `#${name}` ? "true" : null;
    for (const link of all("#variants a")) link.search = query();
    for (const [field, choices] of filters) choose(field, choices, { missing: (key) => `This table has no ${field} ${key}.` });
    check(!view && `This table has no ${parameter} “${name}”.`);

    const rows = view.sheets.flatMap((sheet) => sheet.rows);
    const sorted = view.sheets.map(sort).includes(true) || get("sort") === "board";
    filter(view.section, rows);
    const shown = rows.filter((row) => !row.hidden).length;
    const notes = [shown < rows.length && `${shown} of ${rows.length} rows.`, !sorted && `There is no column “${get("sort")}” here, so the rows are by rank.`];
    return { text: notes.filter(Boolean).join(" "), nodes: [view.section] };
  });
})();
