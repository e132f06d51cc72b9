// The choice that Compare and Browse share: a table, a protocol, a metric, and two systems that each have an input.
"use strict";

spokenqa.chooseSystems = (() => {
  const { get, refuse, choose, chooseIfSeveral, withdraw } = spokenqa;
  const HUMAN = { key: "Human", title: "Human" };
  const NOBODY = { key: "", title: "None" };
  const inSentence = (title) => title[0].toLowerCase() + title.slice(1);

  /** A run's name with its input, less any part of that which the name has already. */
  function withInput(run, track) {
    const parts = inSentence(track.title).split(", ").filter((part) => !run.title.endsWith(`, ${part}`));
    return parts.length ? `${run.title} (${parts.join(", ")})` : run.title;
  }

  /** Every result of a table as a `run` and its `track`, the best on the most usual input first. The judges come last. */
  function resultsOf(table) {
    const results = table.tracks.flatMap((track) => track.runs.map((run) => ({ run, track })));
    const judged = table.tracks.find((track) => track.people);
    return judged ? [...results, { run: HUMAN, track: judged }] : results;
  }

  function comparable(one, other) {
    if (one.run === HUMAN) return other.track.people;
    if (other.run === HUMAN) return one.track.people;
    return one.track.gold === other.track.gold;
  }

  /** The results that can stand beside A's. Its nearest rival comes first, and A itself last. */
  function rivalsOf(a, results) {
    const distance = (b) => {
      if (b === a) return 4;
      if (b.run === HUMAN) return 3;
      if (b.track === a.track) return 0;
      return b.run.key === a.run.key ? 1 : 2;
    };
    return results.filter((b) => comparable(a, b)).sort((x, y) => distance(x) - distance(y));
  }

  /** One of `offered`, by its entry and its input. Whichever of those the reader left open goes with the other. */
  function chooseSide(side, table, offered, { optional = false, beside = "" }) {
    const input = `${side}-input`;
    const entries = [...new Map(offered.map(({ run }) => [run.key, run])).values()];
    const listed = entries.toSorted((x, y) => (x === HUMAN) - (y === HUMAN) || x.title.localeCompare(y.title));
    const { run } = offered.find((result) => result.run !== HUMAN && result.track.input === get(input)) ?? offered[0];
    const known = resultsOf(table).some((result) => result.run.key === get(side));
    const entry = choose(side, optional ? [NOBODY, ...listed] : listed, {
      fallback: optional ? NOBODY : run,
      missing: (title) => (known ? `${title} cannot be scored on the same gold answers as ${beside}.` : `${table.title} has no entry ${title}.`),
    });
    const own = offered.filter((result) => result.run.key === entry.key);
    const exists = resultsOf(table).some((result) => result.track.input === get(input) && (entry === HUMAN || result.run.key === entry.key));
    const missing = (title) => (exists ? `${title} has different gold answers from the input of A, so their scores do not compare.` : `${entry.title} has no result on ${title}.`);
    if (entry === HUMAN && !get(side) && get(input)) refuse(input, missing);
    if (entry === NOBODY || entry === HUMAN) {
      withdraw(input);
      return own[0];
    }
    const inputs = own.map((result) => ({ key: result.track.input, title: result.track.title, result }));
    const inOrder = inputs.toSorted((x, y) => table.tracks.indexOf(x.result.track) - table.tracks.indexOf(y.result.track));
    return (table.inputs ? choose : chooseIfSeveral)(input, inOrder, { fallback: inputs[0], missing }).result;
  }

  function chooseSides(table, needsTwo) {
    // A comparison's report opens on the first two systems that its command named.
    const [first, next] = table.opening ?? [];
    const startingWith = (key, list) => list.toSorted((x, y) => (y.run.key === key) - (x.run.key === key));
    const results = startingWith(first, resultsOf(table));
    // Where the page picks A, it leaves the reader's B to B.
    const taken = ({ run, track }) => run.key === get("b") && ["", track.input].includes(get("b-input"));
    const b = results.find(taken);
    const free = (result) => !b || (result !== b && comparable(result, b));
    const a = chooseSide("a", table, get("a") ? results : results.toSorted((x, y) => !free(x) - !free(y)), {});
    const rivals = rivalsOf(a, results);
    const second = chooseSide("b", table, a.run.key === next ? rivals : startingWith(next, rivals), { optional: !needsTwo, beside: a.run.title });
    if (results.length < 2) withdraw("b");
    return second ? [a, second] : [a];
  }

  /** Each value of each slice. A way of slicing that two systems do not share says whose it is. */
  function slicesOf(systems) {
    const ways = new Map(systems.flatMap((system) => Object.entries(system.slices).map(([name, slice]) => {
      const shared = systems.every((other) => other.slices[name]?.of === slice.of);
      const owner = system.track.audio ? system.name : inSentence(system.track.title);
      return [shared ? name : `${name} of ${owner}`, { ...slice, title: slice.title + (shared ? "" : ` of ${owner}`) }];
    })));
    return [...ways].flatMap(([name, { title, values, of }]) => values.map((value, code) => (
      { key: `${name}=${value}`, title: `${title}: ${value}`, has: (i) => of.charCodeAt(i) - 48 === code })));
  }

  return async (need, { needsTwo }) => {
    const catalogue = await need("catalogue");
    if (!catalogue.length) {
      document.getElementById("controls").hidden = true;
      throw new Error("There are no entries yet.");
    }
    const suits = (table) => (needsTwo ? resultsOf(table).length > 1 : table.tracks[0].text);
    const table = choose("table", catalogue, { fallback: catalogue.find(suits), missing: (title) => `This site has no table ${title}.` });
    const protocols = table.protocols.map((key) => ({ key, title: key }));
    const asked = chooseIfSeveral("protocol", protocols, { missing: (title) => `${table.title} has no protocol ${title}.` }).key;
    const sides = chooseSides(table, needsTwo);
    const entered = sides.filter(({ run }) => run !== HUMAN);
    const { track: leading } = entered.find(({ track }) => !track.withheld) ?? entered[0] ?? sides[0];
    // A metric that ranks only closed-book systems gives way as soon as one had the passage.
    const metric = chooseIfSeveral("metric", table.metrics, {
      fallback: table.metrics.find(({ key }) => key === leading.metric),
      missing: (title) => `${table.title} has no metric ${title}.`,
    });
    const metrics = [metric, ...table.metrics.filter((other) => other !== metric)];

    const protocol = entered.length < sides.length ? leading.people[asked] : asked;
    const systems = await Promise.all(sides.map(async (side) => {
      const [run, track] = side.run === HUMAN ? [undefined, leading] : [side.run, side.track];
      const path = run ? `${track.key}/scores/${protocol}/${run.key}` : `${track.key}/human/${asked}`;
      const [own, slices] = await Promise.all([need(path), need(`${track.key}/slices`)]);
      const human = !run || run.human;
      const name = table.inputs && !human ? withInput(run, track) : side.run.title;
      const values = metrics.map(({ key }) => own.scores[key]);
      return { values, abstained: own.abstained, slices: { ...slices, ...own.slices }, name, run, track, human };
    }));
    const [first, second] = systems.map((system) => system.values[0]);
    /** A minus B on question i, by the chosen metric. It is null where one of them has no score. */
    const gap = (i) => (first[i] === null || (second?.[i] ?? null) === null ? null : first[i] - second[i]);
    return { table, protocol, metric, metrics: metrics.map(({ title }) => title), systems, gap, slices: slicesOf(systems) };
  };
})();
