// One question, with the judges' and the systems' answers marked in its context.
"use strict";

spokenqa.question = (() => {
  const { element } = spokenqa;
  const JUDGE_COLOURS = 4;
  const covers = (answer, at) => (answer ?? []).some((span) => Array.isArray(span) && span[0] <= at && at < span[1]);

  /** Each judge has a colour and a band of the line's height, so that agreement fills the line. */
  const bands = (votes) => `background:linear-gradient(${votes.map((vote, j) => (
    `${vote ? `var(--judge-${j % JUDGE_COLOURS})` : "transparent"} 0 ${(100 * (j + 1)) / votes.length}%`)).join()})`;

  /** Paragraphs of text, split at speaker markers, with every stretch marked by who chose it. */
  function marked(text, turns, judges = [], systems = []) {
    const edges = [...judges, ...systems].flat().filter(Array.isArray).flat();
    const markers = turns ? [...text.matchAll(new RegExp(turns, "gu"))] : [];
    return [null, ...markers].map((marker, i) => {
      const [from, to] = [marker ? marker.index + marker[0].length : 0, markers[i]?.index ?? text.length];
      const cuts = [...new Set([from, to, ...edges.filter((at) => from < at && at < to)])].sort((a, b) => a - b);
      const pieces = cuts.slice(0, -1).map((at, k) => {
        const votes = judges.map((answer) => covers(answer, at));
        const owners = [...votes.map((vote, j) => vote && `gold judge-${j}`), ...systems.map((answer, s) => covers(answer, at) && `by-${"ab"[s]}`)].filter(Boolean);
        const words = text.slice(at, cuts[k + 1]);
        return owners.length ? element("mark", { class: owners.join(" "), style: votes.includes(true) && bands(votes) }, words) : words;
      });
      const speaker = turns && element("span", { class: "speaker" }, `Speaker ${marker ? marker[1] : 0} `);
      return (marker || from < to) && element("p", {}, speaker, pieces);
    });
  }

  function quoted(context, answer, turns) {
    if (!answer?.length) return element("em", {}, answer ? "no answer" : "no prediction");
    const spans = answer.map((span) => (Array.isArray(span) ? context.slice(...span) : `${span} (not in the text)`));
    return spans.join(" … ").replace(turns ? new RegExp(turns, "gu") : /$^/, " ");
  }

  /** Scroll each context to the first mark that fits. */
  function reveal(selector) {
    for (const context of document.querySelectorAll(".context")) {
      const mark = context.querySelector(selector);
      if (mark) context.scrollTop = mark.offsetTop - 40;
    }
  }

  const fact = (name, value) => [element("dt", {}, name), element("dd", { tabindex: "0" }, value)];
  const legend = (name, owner, style) => element("button", { type: "button", class: `plain ${owner}`, style, onclick: () => reveal(`.${owner}`) }, name);
  const changed = (pieces, tag) => pieces.map(([text, differs]) => (differs ? element(tag, {}, text) : text));

  function asked(systems, turns) {
    const heard = systems.map(({ heard, item, name, track }) => (
      [heard ? `Heard by ${name}` : `${track.title}, transcribed`, heard ?? item.changes])).filter(([, changes]) => changes);
    if (!heard.length) return element("div", { class: "asked" }, marked(systems[0].item.question, turns));
    return element("dl", { class: "facts" },
      fact("Typed", changed(heard[0][1][0], "del")),
      [...new Map(heard)].map(([name, changes]) => fact(name, changed(changes[1], "ins"))));
  }

  /** Each of `systems` has its `scores` here, and where the text is published its `item`, `answer` and `heard`. */
  function draw(id, systems, { metrics, turns, title }, slices) {
    const head = element("p", { class: "quiet" }, id, slices.map((slice) => ` · ${slice.title}`));
    const scores = (system) => (system.scores[0] === null ? "no score" : metrics.map((label, m) => `${label} ${system.scores[m].toFixed(0)}`).join(", "));
    const { item } = systems[0];
    if (!item) {
      return [head, element("dl", { class: "facts" }, systems.map((system) => fact(system.name, [scores(system), system.abstains && ", abstained"]))),
        element("p", { class: "quiet" }, `The text of ${title} is not published. To see it on your own machine, run `, element("code", {}, "spokenqa build --with-text"), ".")];
    }
    const contexts = [...new Map(systems.map((system) => [system.item.context, system.item])).values()];
    const judges = item.judges.map((answer, j) => fact(legend(`Judge ${j + 1}`, `judge-${j}`, `background:var(--judge-${j % JUDGE_COLOURS})`), quoted(item.context, answer, turns)));
    return [
      head,
      asked(systems, turns),
      element("dl", { class: "facts" },
        judges.length ? judges : fact("Judges", quoted("", [])),
        systems.map((system, s) => fact(legend(system.name, `by-${"ab"[s]}`), [system.run && quoted(system.item.context, system.answer, turns), element("small", {}, scores(system))]))),
      contexts.map((own) => element("div", { class: "context", tabindex: "0", role: "group", "aria-label": "Context" },
        marked(own.context, turns, own.judges, systems.map((system) => (system.item.context === own.context ? system.answer : []))))),
    ];
  }

  return { draw, reveal };
})();
