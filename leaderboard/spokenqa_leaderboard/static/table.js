// Sorting, filters and the protocol switch. The tables are complete without them.
"use strict";

(() => {
  const { element, state, remember, drive } = spokenqa;
  const form = document.getElementById("filters");
  const switches = [...document.querySelectorAll("[data-protocol]")];
  const tables = [...document.querySelectorAll("table.board")].map((table) => {
    const body = table.querySelector("tbody:not(.fixed)");
    return { body, rows: [...body.rows], heads: [...table.querySelectorAll("[data-sort]")] };
  });

  function sort({ body, rows, heads }) {
    const column = heads.findIndex((head) => head.dataset.sort === state.get("sort"));
    const reversed = state.has("reverse");
    heads.forEach((head, i) => {
      const ascending = /(name|rank|table)$/.test(head.dataset.sort) !== reversed;
      if (i === column) head.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      else head.removeAttribute("aria-sort");
    });
    if (column < 0) return body.append(...rows);
    const sign = reversed ? -1 : 1;
    body.append(...[...rows].sort((first, second) => {
      const [a, b] = [first.cells[column], second.cells[column]];
      if (state.get("sort") === "name") return sign * a.textContent.localeCompare(b.textContent);
      // Empty cells go last in either direction.
      if (!a.dataset.v || !b.dataset.v) return !a.dataset.v - !b.dataset.v;
      return sign * (b.dataset.v - a.dataset.v);
    }));
  }

  function wanted(row) {
    const text = `${row.querySelector("th").textContent} ${row.dataset.by ?? ""}`.toLowerCase();
    const lists = (name) => !state.get(name) || (row.dataset[name] ?? "").split(" ").includes(state.get(name));
    return lists("label") && lists("input")
      && (!state.get("size") || row.dataset.size === state.get("size"))
      && text.includes((state.get("q") ?? "").trim().toLowerCase());
  }

  function draw() {
    const asked = state.get("protocol") ?? location.hash.slice(1);
    const chosen = switches.find((link) => link.dataset.protocol === asked) ?? switches[0];
    for (const link of switches) {
      document.getElementById(link.dataset.protocol).hidden = link !== chosen;
      link === chosen ? link.setAttribute("aria-current", "true") : link.removeAttribute("aria-current");
    }
    tables.forEach(sort);
    const rows = tables.filter(({ body }) => !body.closest("[hidden]")).flatMap((table) => table.rows);
    for (const row of rows) row.hidden = !wanted(row);
    const shown = rows.filter((row) => !row.hidden).length;
    form.elements.shown.value = shown === rows.length ? "" : `${shown} of ${rows.length} rows`;
  }

  for (const field of form.querySelectorAll("[name]")) field.value = state.get(field.name) ?? "";
  for (const head of tables.flatMap((table) => table.heads)) {
    head.replaceChildren(element("button", { type: "button" }, head.textContent));
    head.addEventListener("click", () => {
      const again = state.get("sort") === head.dataset.sort && !state.has("reverse");
      remember({ sort: head.dataset.sort, reverse: again && "1" });
      draw();
    });
  }
  for (const link of switches) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      remember({ protocol: link !== switches[0] && link.dataset.protocol });
      draw();
    });
  }
  drive(form, draw);
})();
