// Sorting, filters and the choice of view. The tables are complete without them.
"use strict";

(() => {
  const { load, element, searchable, search, get, query, go, settle, refuse, choose, drive } = spokenqa;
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

  function filter(section, rows, wanted) {
    const matches = search(get("q"));
    for (const row of rows) {
      // A row that has no such field, as the judges have no size, is there for reference and stays.
      const listed = wanted.every(([name, key]) => !key || (row.dataset[name]?.split(",").includes(key) ?? true));
      row.hidden = !listed || !matches(searchable(`${row.cells[0].textContent} ${row.dataset.by ?? ""}`));
    }
    const hidden = new Set(rows.filter((row) => row.hidden).map((row) => row.dataset.entry));
    for (const mark of all("[data-entry]", section)) if (!mark.dataset.row) mark.hidden = hidden.has(mark.dataset.entry);
  }

  /** The file holds the rows that are shown, in their order. */
  async function download(event) {
    const link = event.currentTarget;
    const sheet = link.closest("[data-sheet]");
    event.preventDefault();
    const parts = await load(`sheets/${sheet.dataset.sheet}`).catch((error) => void (link.textContent = error.message));
    if (!parts) return;
    const [head, rows, foot, rowsABlock, divider] = parts[link.download.split(".").at(-1)];
    const shown = all("tr[data-row]:not([hidden])", sheet).map((row, i) => (i && i % rowsABlock === 0 ? divider : "") + rows[row.dataset.row]);
    element("a", { href: URL.createObjectURL(new Blob([head, ...shown, foot])), download: link.download }).click();
  }

  for (const { sheet, heads } of views.flatMap((view) => view.sheets)) {
    for (const link of all("a[download]", sheet)) link.onclick = download;
    for (const head of heads) {
      const onclick = () => go({ sort: head.dataset.sort, reverse: get("sort") === head.dataset.sort && !get("reverse") && "1" });
      head.replaceChildren(element("button", { type: "button", class: "plain", onclick }, head.textContent));
    }
  }

  // Without scripts the views stand one under another, so links to them are anchors. Following one would scroll.
  const viewAt = (hash) => views.find(({ section }) => `#${section.id}` === hash);
  for (const link of all("a[href^='#']").filter(({ hash }) => viewAt(hash))) {
    link.onclick = (event) => {
      event.preventDefault();
      go({ [parameter]: link.hash.slice(1) });
    };
  }

  function chooseView() {
    const wanted = viewAt(`#${get(parameter)}`);
    if (get(parameter) && !wanted) refuse(parameter, (name) => `This table has no ${parameter} ${name}. This shows its usual one instead.`);
    const view = wanted ?? views[0];
    if (views.length > 1) settle(parameter, view.section.id);
    for (const link of all("#views a")) link.ariaCurrent = link.hash === `#${view.section.id}` ? "true" : null;
    return view;
  }

  drive(async () => {
    const view = chooseView();
    const wanted = filters.map(([name, choices]) => [name, choose(name, choices, { missing: (title) => `This table has no ${name} ${title}.` }).key]);
    const sorted = view.sheets.map(sort).includes(true);
    if (!sorted && !["", "board"].includes(get("sort"))) refuse("sort", (column) => `There is no column ${column} here, so the rows are by rank.`);
    settle("sort", sorted ? get("sort") : "board");
    settle("reverse", sorted && get("reverse"));
    // Another table keeps this one's view only if the reader chose it.
    for (const link of all("#variants a")) link.search = query({ [parameter]: get(parameter) && view.section.id });

    const rows = view.sheets.flatMap((sheet) => sheet.rows);
    filter(view.section, rows, wanted);
    const shown = rows.filter((row) => !row.hidden).length;
    return { text: shown < rows.length ? `${shown} of ${rows.length} rows.` : "", nodes: [view.section] };
  });
  if (viewAt(location.hash)) go({ [parameter]: location.hash.slice(1) }, { replace: true });
})();
