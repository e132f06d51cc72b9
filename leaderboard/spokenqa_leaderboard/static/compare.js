// Two entries side by side.
"use strict";

(() => {
  const { load, element, offer, drive, sliceValues, difference } = spokenqa;
  const form = document.getElementById("choose");
  const status = document.getElementById("status");
  const signed = (value) => (value <= -0.05 ? "−" : "+") + Math.abs(value).toFixed(1);

  const pValue = (p) => (p === undefined ? "–" : p < 0.001 ? "<0.001" : (Math.floor(1000 * p + 1e-9) / 1000).toFixed(3));
  const average = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

  function verdict({ mean, p }, runA, runB, board) {
    const metric = board.metrics[0];
    if (p === undefined) return `No verdict: it takes at least 6 ${board.groups}.`;
    if (p >= 0.05) return `These ${board.groups} cannot tell the two apart by ${metric}.`;
    const [ahead, behind] = mean > 0 ? [runA, runB] : [runB, runA];
    const lead = `${ahead.name} is ahead of ${behind.name} by ${Math.abs(mean).toFixed(1)} ${metric}`;
    const rivals = runA.track === runB.track && [runA, runB].every((run) => !run.track.unranked.includes(run.slug));
    return rivals && p >= runA.track.level
      ? `${lead} as one pair alone. The rank ranges allow for every pair in the table, and do not count this lead.`
      : `${lead}.`;
  }

  /** A way of slicing that two inputs do not share says whose it is. */
  function slicesOf(runs, slices) {
    const sides = runs.map((run, i) => ({ run, own: slices[i], other: slices[1 - i] }));
    sides.sort((first, second) => first.run.track.key.localeCompare(second.run.track.key));
    return Object.fromEntries(sides.flatMap(({ run, own, other }) => Object.entries(own).map(([name, slice]) => (
      [slice.of === other[name]?.of ? name : `${name} of ${run.track.title.toLowerCase()}`, slice]))));
  }

  function table(name, heads, rows) {
    const cell = (tag, content, i, scope) => element(tag, { class: i && "n", scope }, content);
    const row = (cells) => element("tr", {}, cells.map((content, i) => cell(i ? "td" : "th", content, i, !i && "row")));
    return element("div", { class: "scroll", tabindex: "0", role: "group", "aria-label": name },
      element("table", { class: "compact" },
        element("thead", {}, element("tr", {}, [name, ...heads].map((head, i) => cell("th", head, i, "col")))),
        element("tbody", {}, rows.map(row))));
  }

  function tally({ title, has }, a, b) {
    const gaps = a[0].map((value, i) => value - b[0][i]).filter((_, i) => has(i));
    const [wins, losses] = [gaps.filter((gap) => gap > 0).length, gaps.filter((gap) => gap < 0).length];
    const bar = (side, count) => element("span", { class: side, style: `width:${(100 * count) / gaps.length}%` });
    const bars = element("div", { class: "tally" }, bar("a", wins), bar("b", losses));
    return gaps.length > 0 && [title, gaps.length, signed(average(gaps)), wins, bars, losses];
  }

  drive(form, async (stale) => {
    const catalogue = await load("catalogue");
    if (!catalogue.length) throw new Error("There are no entries to compare yet.");
    const key = offer(form.elements.table, catalogue.map((board) => [board.key, board.title]));
    const board = catalogue.find((other) => other.key === key);
    const runs = board.tracks.toReversed().flatMap((track) => track.runs.map(([slug, name]) => (
      { track, slug, key: `${track.key}/${slug}`, name: board.tracks.length > 1 ? `${name} (${track.title.toLowerCase()})` : name })));
    const choices = runs.map((run) => [run.key, run.name]);
    const first = offer(form.elements.a, choices);
    const second = offer(form.elements.b, choices, (runs.find((run) => run.key !== first) ?? runs[0]).key);
    const [runA, runB] = [first, second].map((chosen) => runs.find((run) => run.key === chosen));
    const [a, b, slicesA, slicesB, groups] = await Promise.all([
      ...[runA, runB].map((run) => load(`${run.track.key}/scores/${run.slug}`)),
      ...[runA, runB].map((run) => load(`${run.track.key}/slices`)),
      load(`${runA.track.key}/groups`),
    ]);
    if (stale()) return;

    if (runA.track.gold !== runB.track.gold) {
      document.getElementById("result").replaceChildren();
      throw new Error("These two inputs have different gold answers, so their scores do not compare.");
    }
    const gaps = a.map((scores, m) => difference(scores.map((value, i) => value - b[m][i]), groups));
    status.textContent = verdict(gaps[0], runA, runB, board);
    if (runA.track !== runB.track) status.append(" They had different inputs.");
    const metrics = gaps.map(({ mean, low, high, p }, m) => {
      const interval = p === undefined ? "–" : `${signed(low)} to ${signed(high)}`;
      return [board.metrics[m], average(a[m]).toFixed(1), average(b[m]).toFixed(1), signed(mean), interval, pValue(p)];
    });
    const slices = [{ title: "All questions", has: () => true }, ...sliceValues(slicesOf([runA, runB], [slicesA, slicesB]))];
    document.getElementById("result").replaceChildren(
      table("Metric", ["A", "B", "A − B", "95% interval", "p"], metrics),
      element("h2", {}, "Wins and losses by slice"),
      table("Slice", ["Questions", `${board.metrics[0]}, A − B`, "A wins", "Share", "B wins"], slices.map((s) => tally(s, a, b)).filter(Boolean)));
  });
})();
