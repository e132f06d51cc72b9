// Two systems side by side.
"use strict";

(() => {
  const { element, signed, counted, query, drive, chooseSystems, difference } = spokenqa;
  const pValue = (p) => (p === undefined ? "–" : p < 0.001 ? "<0.001" : (Math.floor(1000 * p + 1e-9) / 1000).toFixed(3));
  const average = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

  function verdict(gaps, { table, protocol, metric: chosen, metrics, systems: [a, b] }) {
    const [{ mean, p }, metric] = [gaps[0], chosen.title];
    if (a.run === b.run) return `A and B are both ${a.name}.`;
    if (p === undefined) return `No verdict: it takes at least 6 ${table.groups}.`;
    const lead = (gap, label) => `${(gap > 0 ? a : b).name} is ahead of ${(gap > 0 ? b : a).name} by ${Math.abs(gap).toFixed(1)} ${label}`;
    const rivals = a.track === b.track && chosen.key === a.track.metric && [a, b].every(({ run }) => run && !run.trained);
    const main = p >= 0.05 ? `These ${table.groups} cannot tell the two apart by ${metric}.`
      : rivals && p >= a.track.levels[protocol]
        ? `${lead(mean, metric)} as one pair alone. The rank ranges allow for every pair in the table, and do not count this lead.`
        : `${lead(mean, metric)}.`;
    const dissenting = gaps.map((gap, m) => m > 0 && gap.p < 0.05 && (p >= 0.05 || gap.mean * mean < 0) && `But ${lead(gap.mean, metrics[m])}.`);
    return [main, ...dissenting.filter(Boolean)].join(" ");
  }

  function grid(name, heads, rows) {
    const cell = (tag, content, i, scope) => element(tag, { class: i && "n", scope }, content);
    const row = (cells) => element("tr", {}, cells.map((content, i) => cell(i ? "td" : "th", content, i, !i && "row")));
    return element("div", { class: "scroll", tabindex: "0", role: "group", "aria-label": name },
      element("table", { class: "compact" },
        element("thead", {}, element("tr", {}, [name, ...heads].map((head, i) => cell("th", head, i, "col")))),
        element("tbody", {}, rows.map(row))));
  }

  const tested = ({ mean, low, high, p }) => [
    [element(p < 0.05 ? "strong" : "span", {}, signed(mean)), p !== undefined && element("small", {}, `${signed(low)} to ${signed(high)}`)],
    pValue(p),
  ];

  function sliceRow({ key, title, has }, scored, gap, groups) {
    const questions = scored.filter(has);
    if (!questions.length) return false;
    const gaps = questions.map(gap);
    const link = (text, show) => element("a", { href: `browse.html${query({ slice: key, show })}` }, text);
    const [wins, losses] = [gaps.filter((value) => value > 0), gaps.filter((value) => value < 0)];
    return [
      [link(title), element("small", {}, `${counted(gaps.length)} questions`)],
      ...tested(difference(gaps, questions.map((i) => groups[i]))),
      link(counted(wins.length), "a-wins"),
      link(counted(losses.length), "b-wins"),
    ];
  }

  function about({ table, protocol, systems }, questions) {
    const mark = (run) => (run?.trained || run?.tuned) && element("span", { class: "tag warn" }, `${run.trained ? "trained" : "tuned"} on this split`);
    const named = ({ name, run, track }) => (run ? element("a", { href: `entries/${run.key}/index.html#${track.key}` }, name) : name);
    const people = systems.some(({ run }) => !run);
    return [
      element("dl", { class: "facts" }, systems.map((system, s) => [element("dt", {}, "AB"[s]), element("dd", {}, named(system), " ", mark(system.run), system.run?.latency && element("small", {}, system.run.latency))])),
      element("p", { class: "quiet" },
        `${table.title}, by the ${protocol} protocol, on ${counted(questions)} questions`,
        people ? [" that have two judges or more. To be above the human row is ", element("a", { href: "method.html#people" }, "not superhuman"), "."] : ".",
        !people && systems[0].track !== systems[1].track && " They had different inputs."),
    ];
  }

  drive(async (need) => {
    const chosen = await chooseSystems(need, { needsTwo: true });
    const { table, metrics, systems, gap, slices } = chosen;
    const groups = await need(`${table.key}/groups`);
    const scored = [...groups.keys()].filter((i) => gap(i) !== null);
    const [a, b] = systems.map((system) => system.values.map((values) => scored.map((i) => values[i])));
    const gaps = a.map((values, m) => difference(values.map((value, i) => value - b[m][i]), scored.map((i) => groups[i])));
    const overall = gaps.map((found, m) => [metrics[m], average(a[m]).toFixed(1), average(b[m]).toFixed(1), ...tested(found)]);
    const rows = [{ title: "All questions", has: () => true }, ...slices].map((slice) => sliceRow(slice, scored, gap, groups));
    return {
      text: verdict(gaps, chosen),
      nodes: [
        ...about(chosen, scored.length),
        grid("Metric", ["A", "B", "A − B", "p"], overall),
        element("h2", {}, "By slice"),
        element("p", { class: "quiet" }, `Bold gaps have an interval that excludes 0. By chance alone, up to one slice in 20 will. An interval takes at least 6 ${table.groups}. `,
          element("a", { href: "method.html#terms" }, "What the slices mean"), "."),
        grid("Slice", [`${metrics[0]}, A − B`, "p", "A wins", "B wins"], rows.filter(Boolean)),
      ],
    };
  });
})();
