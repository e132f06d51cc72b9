// The question browser: each question with the judges' and the chosen systems' answers marked in its context.
"use strict";

(() => {
  const { load, element, state, remember, offer, drive, sliceValues } = spokenqa;
  const form = document.getElementById("choose");
  const part = (id) => document.getElementById(id);
  const PAGE = 12;
  const RIGHT = 50;
  const ONE = { "": ["Anyone", () => true], a: ["A is right", (a) => a], "not-a": ["A is wrong", (a) => !a] };
  const TWO = {
    ...ONE,
    both: ["Both", (a, b) => a && b],
    "only-a": ["Only A", (a, b) => a && !b],
    "only-b": ["Only B", (a, b) => !a && b],
    neither: ["Neither", (a, b) => !a && !b],
  };

  /** Paragraphs of text, split at speaker markers, with every stretch marked by who chose it. */
  function marked(text, turns, judges = [], systems = []) {
    const covers = (answer, at) => (answer ?? []).some((span) => Array.isArray(span) && span[0] <= at && at < span[1]);
    const edges = [...judges, ...systems].flat().filter(Array.isArray).flat();
    const markers = turns ? [...text.matchAll(new RegExp(turns, "gu"))] : [];
    return [null, ...markers].map((marker, i) => {
      const [from, to] = [marker ? marker.index + marker[0].length : 0, markers[i]?.index ?? text.length];
      const cuts = [...new Set([from, to, ...edges.filter((at) => from < at && at < to)])].sort((a, b) => a - b);
      const pieces = cuts.slice(0, -1).map((at, k) => {
        const votes = judges.filter((answer) => covers(answer, at)).length;
        const classes = [votes && "gold", ...systems.map((answer, s) => covers(answer, at) && `by-${"ab"[s]}`)].filter(Boolean);
        const words = text.slice(at, cuts[k + 1]);
        return classes.length ? element("mark", { class: classes.join(" "), style: votes && `--share:${votes / judges.length}` }, words) : words;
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

  const fact = (name, value, style) => [element("dt", {}, element("span", { class: style }, name)), element("dd", { tabindex: "0" }, value)];
  const changed = (pieces, tag) => pieces.map(([text, differs]) => (differs ? element(tag, {}, text) : text));

  function detail(id, item, board, systems) {
    const heard = systems.filter((system) => system.heard);
    const changes = heard[0]?.heard ?? item.changes;
    const asked = changes
      ? element("dl", { class: "facts" },
        fact("Typed", changed(changes[0], "del")),
        heard.length
          ? heard.map((system) => fact(`Heard by ${system.name}`, changed(system.heard[1], "ins")))
          : fact("Transcribed", changed(changes[1], "ins")))
      : element("div", {}, marked(item.question, board.turns));
    return [
      element("p", { class: "quiet" }, id),
      asked,
      element("dl", { class: "facts" },
        item.judges.length ? item.judges.map((answer, i) => fact(`Judge ${i + 1}`, quoted(item.context, answer, board.turns), "gold")) : fact("Judges", quoted("", [])),
        systems.map(({ name, answer, score }, s) => fact(`${name}, ${board.metrics[0]} ${score.toFixed(0)}`, quoted(item.context, answer, board.turns), `by-${"ab"[s]}`))),
      element("div", { class: "context", tabindex: "0", role: "group", "aria-label": "Context" },
        marked(item.context, board.turns, item.judges, systems.map((system) => system.answer))),
    ];
  }

  async function choose() {
    const tracks = (await load("catalogue")).flatMap((board) =>
      board.tracks.filter((track) => track.text).toReversed().map((track) => ({ ...track, board })));
    if (!tracks.length) throw new Error("This site has no questions that it may show.");
    const title = ({ board, title }) => (board.tracks.length > 1 ? `${board.title}, ${title.toLowerCase()}` : board.title);
    const key = offer(form.elements.track, tracks.map((track) => [track.key, title(track)]));
    const track = tracks.find((other) => other.key === key);
    const slugs = [offer(form.elements.a, track.runs), offer(form.elements.b, [["", "None"], ...track.runs])].filter(Boolean);
    const [questions, slices, ...systems] = await Promise.all([
      load(`${key}/questions`),
      load(`${key}/slices`),
      ...slugs.map(async (slug) => ({
        name: new Map(track.runs).get(slug),
        ...(await load(`${key}/answers/${slug}`)),
        scores: (await load(`${key}/scores/${slug}`))[0],
      })),
    ]);
    return { track, questions, slices: sliceValues(slices), systems };
  }

  function matching({ questions, slices, systems }) {
    const key = offer(form.elements.slice, [["", "All"], ...slices.map((slice) => [slice.key, slice.title])]);
    const slice = slices.find((other) => other.key === key);
    const tests = systems.length > 1 ? TWO : ONE;
    const [, test] = tests[offer(form.elements.right, Object.entries(tests).map(([value, [text]]) => [value, text]))];
    const words = (state.get("q") ?? "").trim().toLowerCase();
    return [...questions.keys()].filter((i) => (!slice || slice.has(i))
      && test(...systems.map((system) => system.scores[i] >= RIGHT))
      && questions[i].join(" ").toLowerCase().includes(words));
  }

  form.elements.q.value = state.get("q") ?? "";
  const redraw = drive(form, async (stale) => {
    const chosen = await choose();
    if (stale()) return;
    const { track, questions, systems } = chosen;
    const found = matching(chosen);
    const place = Math.max(0, found.findIndex((i) => questions[i][0] === state.get("id")));
    const [current, first] = [found[place], place - (place % PAGE)];
    const items = found.length && await load(`${track.key}/text/${Math.floor(current / track.board.perFile)}`);
    if (stale()) return;
    part("status").textContent = `${found.length.toLocaleString("en")} of ${questions.length.toLocaleString("en")} questions`;
    part("browser").hidden = !found.length;
    if (!found.length) return;

    const open = (i) => () => {
      remember({ id: questions[i][0] });
      return redraw();
    };
    part("questions").replaceChildren(...found.slice(first, first + PAGE).map((i) => {
      const button = element("button", { type: "button", "aria-current": i === current && "true" }, questions[i][1] || questions[i][0]);
      button.onclick = () => open(i)().then(() => part("questions").querySelector("[aria-current]").focus());
      return element("li", {}, button);
    }));
    for (const [id, target] of [["previous", found[first - PAGE]], ["next", found[first + PAGE]]]) {
      Object.assign(part(id), { disabled: target === undefined, onclick: open(target) });
    }
    const theirs = systems.map(({ name, answers, heard, scores }) => (
      { name, answer: answers[current], heard: heard?.[current], score: scores[current] }));
    part("question").replaceChildren(...detail(questions[current][0], items[current % track.board.perFile], track.board, theirs));
  }, { id: null });
})();
