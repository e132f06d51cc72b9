// One question: what each system heard and replied, its verdict, and every answer marked in the context.
"use strict";

spokenqa.question = (() => {
  const { element } = spokenqa;
  const JUDGE_COLOURS = 4;
  /** An answer of more characters than this is not repeated under a reply that is the same. */
  const LONG_ANSWER = 120;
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
    const aside = turns ? " (not in the text)" : "";
    const spans = answer.map((span) => (Array.isArray(span) ? context.slice(...span) : span + aside));
    return spans.join(" … ").replace(turns ? new RegExp(turns, "gu") : /$^/, " ");
  }

  /** Scroll each context to the first mark that fits. */
  function reveal(selector) {
    for (const context of document.querySelectorAll(".context")) {
      const mark = context.querySelector(selector);
      if (mark) context.scrollTop = mark.offsetTop - 40;
    }
  }

  const fact = (name, value) => [element("dt", {}, name), element("dd", {}, value)];
  const legend = (name, owner, style) => element("button", { type: "button", class: `plain ${owner}`, style, onclick: () => reveal(`.${owner}`) }, name);
  const changed = (pieces, tag) => pieces.map(([text, differs]) => (differs ? element(tag, {}, text) : text));

  /** A player for a clip, which says so if its file is gone. */
  function player(address, name) {
    const onerror = ({ target }) => target.replaceWith(element("em", {}, `The clip ${decodeURIComponent(address)} is not beside this report.`));
    return element("audio", { controls: "controls", preload: "metadata", src: address, "aria-label": name, onerror });
  }

  /** The question as typed, with the words marked that the first of these systems did not get. */
  function asked(systems, turns) {
    const changes = systems.map(({ answer, item }) => answer.heard ?? item.changes).find(Boolean);
    const { question, options } = systems[0].item;
    const text = changes && question ? element("p", {}, changed(changes[0], "del")) : marked(question, turns);
    return element("div", { class: "asked" }, text, options.length > 0 && element("p", {}, options.join("\n")));
  }

  function verdict({ scores: [score] }) {
    if (score === null) return false;
    if (score === 100) return element("span", { class: "tag best" }, "right");
    return element("span", { class: score ? "tag" : "tag warn" }, score ? "partly right" : "wrong");
  }

  function scoresOf({ scores, abstains, item }, metrics) {
    if (scores[0] === null) return "No score, since that takes two judges";
    return metrics.map((label, m) => `${label} ${scores[m].toFixed(0)}`).join(", ") + (abstains && !item ? ", abstained" : "");
  }

  /** The way from the question to one system's verdict. */
  function trail({ item, answer, human, scores }, { metrics, turns }) {
    if (human) return fact("Answers", "Each judge's, scored against the others'");
    const heard = answer.heard ?? item.changes;
    const isWhole = answer.text?.length > LONG_ANSWER && answer.text === answer.reply?.trim();
    const spoken = answer.replyClip && player(answer.replyClip, "The spoken reply");
    const written = answer.reply !== undefined && (answer.reply ? element("div", { class: "wrapped" }, answer.reply) : element("em", {}, "empty"));
    return [
      answer.clip && fact("Clip", player(answer.clip, "The question as it was heard")),
      heard && fact("Heard", changed(heard[1], "ins")),
      (spoken || written) && fact("Reply", [written, spoken]),
      fact("Answer", isWhole ? element("em", {}, "the whole reply") : quoted(item.context, answer.spans, turns)),
      answer.reason && fact("Verdict", `${scores[metrics.indexOf("Correct")] ? "Correct" : "Not correct"}: ${answer.reason}`),
    ];
  }

  function systemPart(system, s, table) {
    const marks = system.item?.context && !system.human;
    return element("section", { class: "system" },
      element("p", {}, element("strong", {}, marks ? legend(system.name, `by-${"ab"[s]}`) : system.name), " ", verdict(system), element("small", {}, scoresOf(system, table.metrics))),
      system.item && element("dl", { class: "facts" }, trail(system, table)),
      system.answer.remarks && element("p", { class: "quiet" }, system.answer.remarks.join(" ")));
  }

  function goldPart({ judges, context }, turns) {
    if (!judges.length) return fact("Gold", quoted("", []));
    return judges.map((answer, j) => {
      const name = (turns ? "Judge" : "Gold") + (judges.length > 1 ? ` ${j + 1}` : "");
      return fact(context ? legend(name, `judge-${j}`, `background:var(--judge-${j % JUDGE_COLOURS})`) : name, quoted(context, answer, turns));
    });
  }

  const unpublished = (title) => [
    element("p", {}, `The text of ${title} is not published, because this site has no licence to republish it. To read it beside these answers, build the site for yourself in a clone of the board:`),
    element("pre", { class: "wrapped" }, element("code", {}, "spokenqa build --with-text -o private-site")),
  ];

  /** Each of `systems` has its `scores` here, and where the text is published its `item` and `answer`. */
  function draw(id, systems, table, slices) {
    const head = element("p", { class: "quiet" }, id, slices.map((slice) => ` · ${slice.title}`));
    const parts = systems.map((system, s) => systemPart(system, s, table));
    if (!systems[0].item) return [head, parts, unpublished(table.title)];
    const contexts = [...new Map(systems.map(({ item }) => [item.context, item])).values()].filter(({ context }) => context);
    return [
      head,
      asked(systems, table.turns),
      element("dl", { class: "facts" }, goldPart(systems[0].item, table.turns)),
      parts,
      contexts.map((own) => element("div", { class: "context", tabindex: "0", role: "group", "aria-label": "Context" },
        marked(own.context, table.turns, own.judges, systems.map(({ item, answer }) => (item.context === own.context ? answer.spans : []))))),
    ];
  }

  return { draw, reveal };
})();
