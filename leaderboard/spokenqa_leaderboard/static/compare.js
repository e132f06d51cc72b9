// Two entries side by side. The build ships their resampled means, and this page only subtracts them.
"use strict";

(() => {
  const { load, element, offer, drive, sliceValues } = spokenqa;
  const form = document.getElementById("choose");
  const status = document.getElementById("status");
  const signed = (value) => (value <= -0.05 ? "−" : "+") + Math.abs(value).toFixed(1);

  function difference(a, b) {
    const gaps = Float64Array.from(a.resampled, (value, i) => (value - b.resampled[i]) / 1000).sort();
    const [low, high] = [0.025, 0.975].map((share) => {
      const at = share * (gaps.length - 1);
      return gaps[Math.floor(at)] + (at % 1) * (gaps[Math.ceil(at)] - gaps[Math.floor(at)]);
    });
    return { mean: a.mean - b.mean, low, high };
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
    const gaps = a.questions.map((value, i) => value - b.questions[i]).filter((_, i) => has(i));
    const [wins, losses] = [gaps.filter((gap) => gap > 0).length, gaps.filter((gap) => gap < 0).length];
    const bar = (side, count) => element("span", { class: side, style: `width:${(100 * count) / gaps.length}%` });
    const mean = gaps.reduce((sum, gap) => sum + gap, 0) / (100 * gaps.length);
    const bars = element("div", { class: "tally" }, bar("a", wins), bar("b", losses));
    return gaps.length > 0 && [title, gaps.length, signed(mean), wins, bars, losses];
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
    const [a, b, slicesA, slicesB] = await Promise.all([
      ...[runA, runB].map((run) => load(`${run.track.key}/scores/${run.slug}`)),
      ...[runA, runB].map((run) => load(`${run.track.key}/slices`)),
    ]);
    if (stale()) return;

    const main = difference(a.metrics[0], b.metrics[0]);
    const [ahead, behind] = main.mean > 0 ? [runA, runB] : [runB, runA];
    status.textContent = board.resampled && (main.low > 0 || main.high < 0)
      ? `${ahead.name} is ahead of ${behind.name} by ${Math.abs(main.mean).toFixed(1)} ${board.metric}.`
      : `These ${board.groups} cannot tell the two apart.`;
    if (runA.track !== runB.track) status.append(" They had different inputs.");
    const metrics = a.metrics.map((ours, i) => {
      const { mean, low, high } = difference(ours, b.metrics[i]);
      const interval = board.resampled ? `${signed(low)} to ${signed(high)}` : "–";
      return [ours.label, ours.mean.toFixed(1), b.metrics[i].mean.toFixed(1), signed(mean), interval];
    });
    const slices = [{ title: "All questions", has: () => true }, ...sliceValues({ ...slicesB, ...slicesA })];
    document.getElementById("result").replaceChildren(
      table("Metric", ["A", "B", "A − B", "95% interval"], metrics),
      element("h2", {}, "Wins and losses by slice"),
      table("Slice", ["Questions", `${board.metric}, A − B`, "A wins", "Share", "B wins"], slices.map((s) => tally(s, a, b)).filter(Boolean)));
  });
})();
